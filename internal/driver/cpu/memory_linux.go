package cpu

import (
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

func mapPages(bytes int) ([]byte, error) {
	return syscall.Mmap(-1, 0, bytes, syscall.PROT_READ|syscall.PROT_WRITE, syscall.MAP_PRIVATE|syscall.MAP_ANON)
}

func unmapPages(pages []byte) error { return syscall.Munmap(pages) }

// pointer converts an address outside the Go heap.
func pointer[A ~uint64 | ~uintptr](address A) unsafe.Pointer {
	return *(*unsafe.Pointer)(unsafe.Pointer(&address))
}
