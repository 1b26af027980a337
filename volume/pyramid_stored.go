package volume

import (
	"cmp"
	"fmt"
	"time"

	"github.com/go-cugl/cugl/volume/internal/chunked"
)

// tiler finds how a frame can be read from many goroutines at once.
type tiler struct {
	opened  time.Time // chunks that were written later are changes
	sources []source  // that it has opened
}

// tile returns nil for a frame that has no way in but from its start.
func (l *tiler) tile(r resolution, frame int) (*tiling, error) {
	switch s := r.source.(type) {
	case *chunkSource:
		return s.tiling(frame, l.opened), nil
	case *iterationSource:
		return s.steps[frame].tiling(0, l.opened), nil
	case *stepsSource:
		step, err := s.reopen(frame)
		if err != nil {
			return nil, err
		}
		l.sources = append(l.sources, step.source)
		return l.tile(step, 0)
	case *rescaledSource:
		stored, err := l.tile(s.stored, frame)
		if stored == nil {
			return nil, err
		}
		return s.tiling(stored), nil
	case *slicesSource:
		return planeTiling(&r.header, s.appendPlane), nil
	case *dicomSource:
		return s.tiling(&r.header, frame), nil
	case *arraySource:
		return s.tiling(&r.header, frame), nil
	case *interleavedSource:
		return s.stored.tiling(&r.header, frame), nil
	case fortranSource:
		return (&arraySource{*s.array, s.layout}).tiling(&r.header, frame), nil
	case *piecesSource:
		if len(s.pieces) == 1 && s.pieces[0].verified {
			step, row := s.components, s.components*int64(s.dims[0])
			whole := layout{first: s.component, dims: s.dims, strides: [3]int64{step, row, row * int64(s.dims[1])}}
			return (&arraySource{s.pieces[0].array, whole}).tiling(&r.header, frame), nil
		}
	}
	return nil, nil
}

func (l *tiler) close() {
	for _, s := range l.sources {
		s.close()
	}
	l.sources = nil
}

func (s *chunkSource) tiling(frame int, opened time.Time) *tiling {
	load := func(b block) error {
		size := b.Box.size()
		err := s.decode(b.data, span{[4]int{b.Min[0], b.Min[1], b.Min[2], frame}, [4]int{size[0], size[1], size[2], 1}}, 1)
		if err != nil {
			stored := b.data[b.size-s.stored.Size() : b.size]
			copy(stored, s.array.Fill[:])
			s.toVoxels(b.data[:b.size], stored)
			repeat(b.data, b.size)
		}
		if s.array.Rewritten != nil && s.array.Rewritten(opened) {
			return fmt.Errorf("the array %w: it was saved again, moved or deleted", ErrChanged)
		}
		return err
	}
	return &tiling{
		dims: [3]int(s.size[:3]), tile: [3]int(s.chunk[:3]), typ: s.typ, load: load,
		scratch: 2 * s.array.ChunkBytes(), sharesFrames: s.chunk[3] > 1,
	}
}

// fill has read write a block's voxels in place. After a failure they are 0.
func (b block) fill(read func(out *sink) error) error {
	err := read(&sink{data: b.data[:0], total: int64(len(b.data))})
	if err != nil {
		clear(b.data)
	}
	return err
}

func planeTiling(h *Header, appendPlane func(out *sink, z int) error) *tiling {
	return &tiling{
		dims: h.Dims, tile: [3]int{h.Dims[0], h.Dims[1], 1}, typ: h.Type, scratch: 2 * int(h.planeBytes()),
		load: func(b block) error { return b.fill(func(out *sink) error { return appendPlane(out, b.Min[2]) }) },
	}
}

func (s *dicomSource) tiling(h *Header, frame int) *tiling {
	for _, m := range s.stacks[frame] {
		if m.DeflatedAt != 0 && m.frames > 1 {
			return nil
		}
	}
	return planeTiling(h, func(out *sink, z int) error {
		w, _ := s.idle.Get().(*dicomWorker)
		if w == nil {
			w = &dicomWorker{dicomReader: dicomReader{files: s.files, component: s.component}}
			w.decoder.Threads = 1
		}
		defer s.idle.Put(w)
		defer w.close()
		return s.appendPlane(w, out, s.stacks[frame], z)
	})
}

// tiling reads rows of plain data, and planes where each is encoded on its own.
func (s *arraySource) tiling(h *Header, frame int) *tiling {
	const rowBytes, rows = 2 << 10, 16
	stored, values := s.layout, array{typ: s.typ, bigEndian: s.bigEndian}
	read := func(out *sink, l layout, box Box) error {
		own := arraySource{values, l}
		own.stream = s.fork()
		defer own.close()
		return own.readBox(out, frame, box)
	}
	// Fortran's order has z fastest.
	transposed := stored.strides[2] < stored.strides[0] && stored.dims[2] > 1
	switch {
	case !s.verified && (transposed || s.partSize/int64(s.typ.Size()) > stored.strides[2]):
		return nil
	case !s.verified:
		return planeTiling(h, func(out *sink, z int) error {
			return read(out, stored, Box{[3]int{0, 0, z}, [3]int{stored.dims[0], stored.dims[1], z + 1}})
		})
	}
	t := &tiling{dims: h.Dims, tile: [3]int{rowBytes / s.typ.Size(), rows, rows}, typ: h.Type}
	t.load = func(b block) error { return b.fill(func(out *sink) error { return read(out, stored, b.Box) }) }
	if transposed {
		t.tile, stored.dims, stored.strides = reversed(t.tile), reversed(stored.dims), reversed(stored.strides)
		t.load = func(b block) error {
			turned, n := newBlock(Box{reversed(b.Min), reversed(b.Max)}, t.typ), b.Box.size()
			err := turned.fill(func(out *sink) error { return read(out, stored, turned.Box) })
			chunked.Copy(b.data, turned.data, b.size, n[:], []int{1, n[0], n[0] * n[1]}, []int{n[2] * n[1], n[2], 1})
			return err
		}
	}
	t.tile = Box{Max: t.tile}.intersect(Box{Max: t.dims}).Max
	return t
}

func reversed[T any](a [3]T) [3]T { return [3]T{a[2], a[1], a[0]} }

func (s *rescaledSource) tiling(stored *tiling) *tiling {
	t := *stored
	t.typ, t.scratch = s.to, t.scratch+stored.bytes()
	t.load = func(b block) error {
		values := newBlock(b.Box, stored.typ)
		err := stored.load(values)
		return cmp.Or(err, b.fill(func(out *sink) error { s.appendScaled(out, values.data); return nil }))
	}
	return &t
}
