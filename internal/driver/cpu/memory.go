package cpu

import (
	"cmp"
	"fmt"
	"slices"
	"sync"
	"unsafe"

	"github.com/go-cugl/cugl/internal/driver"
	"github.com/go-cugl/cugl/internal/hostmem"
)

type allocation struct {
	base    driver.Ptr
	pages   []byte // the capacity runs to the end of the mapping
	mapping []byte
	kind    driver.MemoryType
	context uintptr
}

var heap struct {
	sync.Mutex
	sorted  []allocation
	used    int
	granted int // what may still be allocated before the system is asked again
}

// grant comes before mapping, since the kernel would give more than it has, and kill
// the process later. It needs the heap's lock.
func grant(bytes int) error {
	if bytes > heap.granted {
		_, room := hostmem.ForMapping(int64(heap.used))
		free := min(installedMemory()-heap.used, int(room.Bytes))
		if bytes > free {
			return fmt.Errorf("%w: %v", driver.ErrOutOfMemory, room)
		}
		heap.granted = min(free, bytes+hostmem.Small/2)
	}
	heap.granted -= bytes
	return nil
}

// search finds the first allocation that starts at or after p.
func search(p driver.Ptr) (int, bool) {
	return slices.BinarySearchFunc(heap.sorted, p, func(a allocation, p driver.Ptr) int { return cmp.Compare(a.base, p) })
}

// containing needs the heap's lock.
func containing(p driver.Ptr) (a allocation, found bool) {
	if i, _ := search(p + 1); i > 0 {
		a = heap.sorted[i-1]
	}
	return a, p-a.base < driver.Ptr(len(a.pages))
}

func (c *Context) allocate(bytes int, kind driver.MemoryType) (driver.Ptr, error) {
	heap.Lock()
	defer heap.Unlock()
	if err := grant(bytes); err != nil {
		return 0, err
	}
	margin := 0
	if len(heap.sorted) < mostWithMargins {
		margin = marginBytes
	}
	mapping, err := mapPages(bytes+len(tripwire), margin)
	if err != nil {
		return 0, fmt.Errorf("%w: %w", driver.ErrOutOfMemory, err)
	}
	pages := mapping[margin:][:bytes]
	copy(mapping[margin+bytes:], tripwire)
	base := driver.Ptr(uintptr(unsafe.Pointer(&mapping[margin])))
	i, _ := search(base)
	heap.sorted = slices.Insert(heap.sorted, i, allocation{base, pages, mapping, kind, c.handle})
	heap.used += bytes
	return base, nil
}

func (c *Context) Alloc(bytes int) (driver.Ptr, error) { return c.allocate(bytes, driver.DeviceMemory) }

func (c *Context) AllocHost(bytes int, _ driver.HostFlags) (unsafe.Pointer, driver.Ptr, error) {
	p, err := c.allocate(bytes, driver.PinnedMemory)
	return pointer(p), p, err
}

func (c *Context) FreeHost(p unsafe.Pointer) error { return c.Free(driver.Ptr(uintptr(p))) }

func (c *Context) Free(p driver.Ptr) error {
	heap.Lock()
	defer heap.Unlock()
	i, found := search(p)
	if !found {
		return driver.ErrInvalid
	}
	a := heap.sorted[i]
	heap.sorted = slices.Delete(heap.sorted, i, i+1)
	heap.used -= len(a.pages)
	return unmapPages(a.mapping)
}

func (c *Context) MemInfo() (free, total int, err error) {
	heap.Lock()
	defer heap.Unlock()
	total = installedMemory()
	room, _ := hostmem.ForMapping(int64(heap.used))
	return min(total-heap.used, int(room.Bytes)), total, nil
}

func (c *Context) Describe(p driver.Ptr) (driver.PointerInfo, error) {
	heap.Lock()
	defer heap.Unlock()
	a, found := containing(p)
	if !found {
		return driver.PointerInfo{}, nil
	}
	info := driver.PointerInfo{Type: a.kind, Context: a.context, Device: p, Base: a.base, Size: len(a.pages)}
	if a.kind == driver.PinnedMemory {
		info.Host = p
	}
	return info, nil
}
