package core

import (
	"errors"
	"slices"
	"sync"

	"github.com/go-cugl/cugl/internal/driver"
)

// Recycle has memory and arrays that are closed from now on kept for the next allocation
// of their shape, since a driver takes milliseconds over a large one. Each call frees those
// that have lain idle since the call before. The first must not overlap any other use of d.
func (d *Device) Recycle() error {
	return d.Use(func(c driver.Context) error {
		r, is := c.(*recycler)
		if !is {
			d.context = &recycler{Context: c, lent: map[uintptr]blockShape{}}
			return nil
		}
		r.mu.Lock()
		defer r.mu.Unlock()
		err := r.release(func(b block) bool { return b.stale })
		for i := range r.idle {
			r.idle[i].stale = true
		}
		return err
	})
}

// recycler is a context whose idle blocks count as free, and give way when memory runs out.
type recycler struct {
	driver.Context
	mu   sync.Mutex
	lent map[uintptr]blockShape
	idle []block
}

type blockShape struct {
	bytes int
	array driver.ArrayDesc // zero for linear memory
}

type block struct {
	blockShape
	handle uintptr
	stale  bool
}

func (r *recycler) Alloc(bytes int) (driver.Ptr, error) {
	return borrow(r, blockShape{bytes: bytes}, func() (driver.Ptr, error) { return r.Context.Alloc(bytes) })
}

func (r *recycler) CreateArray(desc driver.ArrayDesc) (driver.Array, error) {
	shape := blockShape{texels(desc.Size) * desc.Channels * desc.Scalar.Size(), desc}
	return borrow(r, shape, func() (driver.Array, error) { return r.Context.CreateArray(desc) })
}

func (r *recycler) Free(p driver.Ptr) error           { return giveBack(r, p, r.Context.Free) }
func (r *recycler) DestroyArray(a driver.Array) error { return giveBack(r, a, r.Context.DestroyArray) }

func borrow[H driver.Ptr | driver.Array](r *recycler, shape blockShape, allocate func() (H, error)) (handle H, err error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if i := slices.IndexFunc(r.idle, func(b block) bool { return b.blockShape == shape }); i >= 0 {
		handle = H(r.idle[i].handle)
		r.idle = slices.Delete(r.idle, i, i+1)
	} else if handle, err = allocate(); errors.Is(err, driver.ErrOutOfMemory) {
		if err = r.release(anyBlock); err == nil {
			handle, err = allocate()
		}
	}
	if err == nil {
		r.lent[uintptr(handle)] = shape
	}
	return handle, err
}

func giveBack[H driver.Ptr | driver.Array](r *recycler, handle H, free func(H) error) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	shape, lent := r.lent[uintptr(handle)]
	if !lent { // it is older than the recycler
		return free(handle)
	}
	delete(r.lent, uintptr(handle))
	r.idle = append(r.idle, block{blockShape: shape, handle: uintptr(handle)})
	return nil
}

func anyBlock(block) bool { return true }

// release frees the idle blocks that are chosen. It needs the lock.
func (r *recycler) release(chosen func(block) bool) (err error) {
	r.idle = slices.DeleteFunc(r.idle, func(b block) bool {
		switch {
		case !chosen(b):
			return false
		case b.array == driver.ArrayDesc{}:
			err = errors.Join(err, r.Context.Free(driver.Ptr(b.handle)))
		default:
			err = errors.Join(err, r.Context.DestroyArray(driver.Array(b.handle)))
		}
		return true
	})
	return err
}

func (r *recycler) MemInfo() (free, total int, err error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	free, total, err = r.Context.MemInfo()
	for _, b := range r.idle {
		free += b.bytes
	}
	return free, total, err
}

func (r *recycler) Close() error {
	r.mu.Lock()
	defer r.mu.Unlock()
	return errors.Join(r.release(anyBlock), r.Context.Close())
}
