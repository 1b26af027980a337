package volume

import (
	"cmp"
	"fmt"

	"github.com/go-cugl/cugl/internal/hostmem"
)

// tile finds how a level of the file can be read from many goroutines at once.
func (p *Pyramid) tile(r resolution, frame int) (*tiling, error) {
	t := &tiling{dims: r.header.Dims, typ: r.header.Type}
	switch s := r.source.(type) {
	case *chunkSource:
		t.tile, t.load = [3]int(s.chunk[:3]), func(b block) error { return s.loadChunk(b, frame) }
	case *iterationSource:
		return p.tile(resolution{r.header, s.steps[frame]}, 0)
	case *stepsSource:
		step, err := s.reopen(frame)
		if err != nil {
			return nil, err
		}
		p.sources = append(p.sources, step.source)
		return p.tile(step, 0)
	default:
		return p.hold(r, frame)
	}
	load := t.load
	t.load = func(b block) error {
		err := load(b)
		return cmp.Or(p.file.CheckUnchanged(), err)
	}
	return t, nil
}

// hold reads a frame that has no way in but from its start.
func (p *Pyramid) hold(r resolution, frame int) (*tiling, error) {
	h := &r.header
	bytes := h.planeBytes() * int64(h.Dims[2])
	if room, fits := hostmem.Fits(bytes + bytes/2); !fits {
		return nil, fmt.Errorf("%w; `cugl convert` makes a copy that can be read in parts",
			tooLarge("%d MiB of voxels that can only be read whole, with %v", bytes>>20, room))
	}
	g, err := r.readBox(frame, Box{Max: h.Dims}, p.file.progress)
	if err = cmp.Or(p.file.CheckUnchanged(), err); err != nil {
		return nil, err
	}
	all := block{Box{Max: h.Dims}, g.Data, h.Type.Size()}
	return &tiling{dims: h.Dims, typ: h.Type, whole: func() (block, error) { return all, nil }}, nil
}

// loadChunk changes nothing in s, so that many may run at once.
func (s *chunkSource) loadChunk(b block, frame int) error {
	size := b.Box.size()
	err := s.decode(b.data, span{[4]int{b.Min[0], b.Min[1], b.Min[2], frame}, [4]int{size[0], size[1], size[2], 1}}, 1)
	if err != nil {
		stored := b.data[b.size-s.stored.Size() : b.size]
		copy(stored, s.array.Fill[:])
		s.toVoxels(b.data[:b.size], stored)
		repeat(b.data, b.size)
	}
	return err
}
