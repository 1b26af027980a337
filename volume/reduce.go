package volume

import (
	"slices"
)

// ReadReduced reads a frame with each box of factor³ voxels averaged into one.
// Boxes at the far edges hold what is left, and an axis shorter than factor
// becomes one box. NaN is left out of an average; a box of nothing else is NaN.
// The grid has the file's Type, with integers rounded, and the same place in
// the world. Only the result and one slab are in memory at a time.
func (f *File) ReadReduced(frame, factor int) (*Grid, error) {
	if factor < 1 {
		return nil, f.named(outOfRange("reduction factor %d", factor))
	}
	return f.ReadReducedSlab(frame, [3]int{factor, factor, factor}, 0, (f.header.Dims[2]-1)/factor+1)
}

// ReadReducedSlab reads planes [z0, z1) of what [File.ReadReduced] gives, with a
// factor for each of x, y and z.
func (f *File) ReadReducedSlab(frame int, factors [3]int, z0, z1 int) (*Grid, error) {
	if factors == [3]int{1, 1, 1} {
		return f.ReadSlab(frame, z0, z1)
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	g, err := f.readReduced(frame, factors, z0, z1)
	if err != nil {
		return nil, f.named(err)
	}
	return g, nil
}

func (f *File) readReduced(frame int, factors [3]int, z0, z1 int) (*Grid, error) {
	if slices.Min(factors[:]) < 1 {
		return nil, outOfRange("reduction factors %v", factors)
	}
	if err := f.checkRead(frame, 0, 1); err != nil {
		return nil, err
	}
	for i, n := range f.header.Dims {
		factors[i] = min(factors[i], n)
	}
	g := &Grid{Header: f.header.reduced(factors)}
	if z0 < 0 || z0 >= z1 || z1 > g.Dims[2] {
		return nil, outOfRange("planes [%d, %d) of %d", z0, z1, g.Dims[2])
	}
	g.Dims[2] = z1 - z0
	g.moveOrigin(vec3{0, 0, float64(z0)})
	out, err := newSink(g.planeBytes()*int64(g.Dims[2]), nil)
	if err != nil {
		return nil, err
	}
	first, end, planeBytes := z0*factors[2], min(z1*factors[2], f.header.Dims[2]), f.header.planeBytes()
	planes := int(max(1, freeBytes/planeBytes))
	slab, err := newSink(int64(planes)*planeBytes, nil)
	if err != nil {
		return nil, err
	}
	var means boxMeans
	for from := first; from < end; from += planes {
		to := min(from+planes, end)
		slab.data, slab.total = slab.data[:0], int64(to-from)*planeBytes
		if err := f.source.readPlanes(slab, frame, from, to); err != nil {
			return nil, err
		}
		for z := from; z < to; z++ {
			plane := Box{[3]int{0, 0, z}, [3]int{f.header.Dims[0], f.header.Dims[1], z + 1}}
			if z%factors[2] == 0 { // only now has the file shown that its planes exist
				means.reset(plane.cells(factors))
			}
			means.add(g.Type, block{plane, slab.data[int64(z-from)*planeBytes:], g.Type.Size()}, plane, factors)
			if (z+1)%factors[2] == 0 || z+1 == end {
				means.store(g.Type, block{means.Box, out.next(g.planeBytes()), g.Type.Size()})
			}
		}
		if f.progress != nil {
			f.progress(int64(to-first)*planeBytes, int64(end-first)*planeBytes)
		}
	}
	g.Data = out.data
	return g, nil
}

func (h *Header) reduced(factors [3]int) Header {
	r := *h
	r.Frames = 1
	var centre vec3
	for i, box := range factors {
		centre[i] = float64(box-1) / 2
	}
	r.moveOrigin(centre)
	for i, n := range h.Dims {
		box := factors[i]
		r.Dims[i] = (n + box - 1) / box
		r.Spacing[i] *= float64(box)
		r.setColumn(i, h.column(i).scale(float64(box)))
	}
	return r
}
