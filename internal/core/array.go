package core

import (
	"errors"
	"fmt"
	"math/bits"

	"github.com/go-cugl/cugl/internal/driver"
	"github.com/go-cugl/cugl/internal/zero"
)

// checkArray refuses an array that the device cannot hold.
func (d *Device) checkArray(e *Element, size [3]int, layered bool) (driver.ArrayDesc, error) {
	desc := driver.ArrayDesc{Size: size, Scalar: e.Scalar, Channels: e.Channels, Layered: layered}
	if d.root() == nil {
		return desc, errUnset
	}
	if err := e.CheckTexel(); err != nil {
		return desc, err
	}
	full, rank, err := Shape(size, e)
	if err != nil {
		return desc, err
	}
	p := &d.properties
	limit := [...][3]int{{p.MaxArray1D, 1, 1}, {p.MaxArray2D[0], p.MaxArray2D[1], 1}, p.MaxArray3D}[rank-1]
	if layered {
		if limit = p.MaxLayered; rank != 3 {
			return desc, fmt.Errorf("%w: a layered array needs a width, a height and a count of layers", ErrSize)
		}
	}
	for i, n := range full {
		if n < 1 || n > limit[i] {
			return desc, fmt.Errorf("%w: an array of %s; each side must be from 1 to %s",
				ErrSize, sizeText(full, rank), sizeText(limit, rank))
		}
	}
	return desc, checkCapacity(texels(size)*e.Size, p.Memory)
}

// wrapArray gives an array its surface. The release function, if any, is
// called on failure too.
func (l *life) wrapArray(e *Element, info ArrayInfo, create func() (driver.Array, func() error, error)) (Region, error) {
	d := l.device
	child, err := l.spawn("array", func() (func() error, error) {
		handle, release, err := create()
		if err != nil {
			return nil, err
		}
		if info.Surface, err = d.context.CreateSurface(handle); err != nil {
			return nil, errors.Join(err, release())
		}
		info.Handle = handle
		return d.afterWork(func() error { return errors.Join(d.context.DestroySurface(info.Surface), release()) }), nil
	})
	if err != nil {
		return Region{}, err
	}
	size, rank, _ := Shape(info.Size, e)
	return Region{
		claim: claim{life: child}, place: inArray, element: e,
		size: size, rank: rank, array: &info, stride: [3]int{e.Size},
	}, nil
}

func (l *life) borrowArray(e *Element, size [3]int, handle driver.Array) (Region, error) {
	return l.wrapArray(e, ArrayInfo{Size: size}, func() (driver.Array, func() error, error) {
		return handle, func() error { return nil }, nil
	})
}

func texels(size [3]int) int { return size[0] * max(size[1], 1) * max(size[2], 1) }

// AllocateArray makes a zeroed CUDA array.
func (d *Device) AllocateArray(e *Element, size [3]int, layered bool) (Region, error) {
	desc, err := d.checkArray(e, size, layered)
	if err != nil {
		return Region{}, err
	}
	r, err := d.life.wrapArray(e, ArrayInfo{Size: size, Layered: layered}, func() (driver.Array, func() error, error) {
		a, err := d.context.CreateArray(desc)
		return a, func() error { return d.context.DestroyArray(a) }, d.explainAllocation(err, texels(size)*e.Size)
	})
	if err == nil {
		err = d.zero(r)
	}
	if err != nil {
		return Region{}, errors.Join(err, r.Close())
	}
	return r, nil
}

// Chain is a mipmapped array.
type Chain struct {
	life    *life
	handle  driver.Mipmapped
	element *Element
	levels  []Region
}

// LevelSize halves every axis that size has, level times.
func LevelSize(size [3]int, level int) [3]int {
	for i, n := range size {
		size[i] = max(n>>level, min(n, 1))
	}
	return size
}

// AllocateChain makes a zeroed mipmapped array.
func (d *Device) AllocateChain(e *Element, size [3]int, levels int) (*Chain, error) {
	desc, err := d.checkArray(e, size, false)
	if err != nil {
		return nil, err
	}
	if most := bits.Len(uint(max(size[0], size[1], size[2]))); levels < 1 || levels > most {
		return nil, fmt.Errorf("%w: %d levels; this size has from 1 to %d", ErrSize, levels, most)
	}
	c := &Chain{element: e, levels: make([]Region, levels)}
	handles := make([]driver.Array, levels)
	c.life, err = d.life.spawn("mipmapped array", func() (func() error, error) {
		if c.handle, err = d.context.CreateMipmapped(desc, levels); err != nil {
			return nil, d.explainAllocation(err, texels(size)*e.Size)
		}
		release := func() error { return d.context.DestroyMipmapped(c.handle) }
		for i := range handles {
			if handles[i], err = d.context.Level(c.handle, i); err != nil {
				return nil, errors.Join(err, release())
			}
		}
		return d.afterWork(release), nil
	})
	for i := 0; i < levels && err == nil; i++ {
		if c.levels[i], err = c.life.borrowArray(e, LevelSize(size, i), handles[i]); err == nil {
			err = d.zero(c.levels[i])
		}
	}
	if err != nil {
		return nil, errors.Join(err, c.Close())
	}
	return c, nil
}

func (c *Chain) Levels() int  { return len(zero.IfNil(c).levels) }
func (c *Chain) Close() error { return zero.IfNil(c).life.close() }

// Level is one array of the chain.
func (c *Chain) Level(level int) Region {
	if zero.IfNil(c).life == nil {
		return Failed(errUnset)
	}
	if level < 0 || level >= len(c.levels) {
		return Failed(fmt.Errorf("%w: level %d of %d", ErrBounds, level, len(c.levels)))
	}
	return c.levels[level]
}
