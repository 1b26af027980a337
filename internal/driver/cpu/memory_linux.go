package cpu

import (
	"errors"
	"syscall"
	"unsafe"
)

func installedMemory() int {
	var info syscall.Sysinfo_t
	if syscall.Sysinfo(&info) != nil {
		return 0
	}
	return int(info.Totalram) * int(info.Unit)
}

// mapPages maps whole pages, between two margins that can only be read.
func mapPages(bytes, margin int) ([]byte, error) {
	page := syscall.Getpagesize()
	bytes = (bytes + page - 1) / page * page
	mapping, err := syscall.Mmap(-1, 0, bytes+2*margin, syscall.PROT_READ, syscall.MAP_PRIVATE|syscall.MAP_ANON)
	if err != nil {
		return nil, err
	}
	if err := syscall.Mprotect(mapping[margin:][:bytes], syscall.PROT_READ|syscall.PROT_WRITE); err != nil {
		return nil, errors.Join(err, unmapPages(mapping))
	}
	return mapping, nil
}

func unmapPages(pages []byte) error { return syscall.Munmap(pages) }

// pointer converts an address outside the Go heap.
func pointer[A ~uint64 | ~uintptr](address A) unsafe.Pointer {
	return *(*unsafe.Pointer)(unsafe.Pointer(&address))
}
