package volume

import "math"

// ReadReduced reads a frame with each box of factor³ voxels averaged into one.
// Boxes at the far edges hold what is left, and an axis shorter than factor
// becomes one box. NaN is left out of an average; a box of nothing else is NaN.
// The grid has the file's Type, with integers rounded, and the same place in
// the world. Only the result and one slab are in memory at a time.
func (f *File) ReadReduced(frame, factor int) (*Grid, error) {
	if factor == 1 {
		return f.ReadFrame(frame)
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	g, err := f.readReduced(frame, factor)
	if err != nil {
		return nil, f.named(err)
	}
	return g, nil
}

func (f *File) readReduced(frame, factor int) (*Grid, error) {
	if factor < 1 {
		return nil, outOfRange("reduction factor %d", factor)
	}
	if err := f.checkRead(frame, 0, 1); err != nil {
		return nil, err
	}
	g := &Grid{Header: f.header.reduced(factor)}
	out, err := newSink(g.planeBytes()*int64(g.Dims[2]), nil)
	if err != nil {
		return nil, err
	}
	depth, planeBytes := f.header.Dims[2], f.header.planeBytes()
	planes := int(max(1, freeBytes/planeBytes))
	slab, err := newSink(int64(planes)*planeBytes, nil)
	if err != nil {
		return nil, err
	}
	boxes := boxSums{source: f.header, factor: min(factor, maxAxis), dims: g.Dims}
	for z0 := 0; z0 < depth; z0 += planes {
		z1 := min(z0+planes, depth)
		slab.data, slab.total = slab.data[:0], int64(z1-z0)*planeBytes
		if err := f.source.readPlanes(slab, frame, z0, z1); err != nil {
			return nil, err
		}
		for z := z0; z < z1; z++ {
			boxes.addPlane(slab.data[int64(z-z0)*planeBytes:])
			if (z+1)%factor == 0 || z+1 == depth {
				boxes.flush(out.next(g.planeBytes()))
			}
		}
		if f.progress != nil {
			f.progress(int64(z1)*planeBytes, int64(depth)*planeBytes)
		}
	}
	g.Data = out.data
	return g, nil
}

func (h *Header) reduced(factor int) Header {
	r := *h
	r.Frames = 1
	var centre vec3
	for i, n := range h.Dims {
		centre[i] = float64(min(factor, n)-1) / 2
	}
	r.moveOrigin(centre)
	for i, n := range h.Dims {
		box := min(factor, n)
		r.Dims[i] = (n + box - 1) / box
		r.Spacing[i] *= float64(box)
		r.setColumn(i, h.column(i).scale(float64(box)))
	}
	return r
}

// boxSums accumulates one plane of the reduced grid.
type boxSums struct {
	source       Header
	factor       int
	dims         [3]int
	row          []float64
	sums, counts []float64
}

func (b *boxSums) addPlane(plane []byte) {
	if b.row == nil { // only now has the file shown that its planes exist
		b.row = make([]float64, b.source.Dims[0])
		b.sums = make([]float64, b.dims[0]*b.dims[1])
		b.counts = make([]float64, len(b.sums))
	}
	rowBytes := len(b.row) * b.source.Type.Size()
	for y := range b.source.Dims[1] {
		b.source.Type.decode(b.row, plane[y*rowBytes:])
		box := y / b.factor * b.dims[0]
		for x := 0; x < len(b.row); x, box = x+b.factor, box+1 {
			sum, count := 0.0, 0
			for _, v := range b.row[x:min(x+b.factor, len(b.row))] {
				if !math.IsNaN(v) {
					sum += v
					count++
				}
			}
			b.sums[box] += sum
			b.counts[box] += float64(count)
		}
	}
}

func (b *boxSums) flush(dst []byte) {
	for i, count := range b.counts {
		b.sums[i] /= count // 0/0 is the NaN of an empty box
	}
	b.source.Type.encode(dst, b.sums)
	clear(b.sums)
	clear(b.counts)
}
