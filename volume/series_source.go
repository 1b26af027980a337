package volume

import "github.com/go-cugl/cugl/volume/internal/native"

// stepsSource reads a series whose files are frames. Only the file that was read
// last is open, and keeps its place.
type stepsSource struct {
	*series
	rescaleTo Type // 0 where values stay as stored

	current resolution
	frame   int
}

// reopen parses a file again, which keeps memory apart from the count of files.
func (s *stepsSource) reopen(i int) (resolution, error) {
	m, source, err := s.openFile(s.names[i], s.options)
	if err != nil {
		return resolution{}, err
	}
	if m.Header != s.members[i].Header {
		source.close()
		return resolution{}, s.named(s.names[i], ErrChanged)
	}
	if s.rescaleTo != 0 {
		source, m.Type = &rescaledSource{resolution{m.Header, source}, s.rescaleTo}, s.rescaleTo
	}
	return resolution{m.Header, source}, nil
}

func (s *stepsSource) readPlanes(out *sink, frame, z0, z1 int) error {
	return s.read(frame, func() error { return s.current.source.readPlanes(out, 0, z0, z1) })
}

func (s *stepsSource) readBox(out *sink, frame int, box Box) error {
	return s.read(frame, func() error {
		if boxes, ok := s.current.source.(boxSource); ok {
			return boxes.readBox(out, 0, box)
		}
		return s.current.cropPlanes(out, 0, box)
	})
}

// read makes a frame's file the current one, for work.
func (s *stepsSource) read(frame int, work func() error) (err error) {
	if s.current.source == nil || frame != s.frame {
		s.close()
		if s.current, err = s.reopen(frame); err != nil {
			return err
		}
		s.frame = frame
	}
	if err := work(); err != nil {
		return s.named(s.names[frame], err)
	}
	return nil
}

func (s *stepsSource) close() {
	if s.current.source != nil {
		s.current.source.close()
		s.current = resolution{}
	}
}

// slicesSource reads a series whose files are planes, on all cores. Each core
// has one file open at a time.
type slicesSource struct {
	files      stepsSource
	planeBytes int64
}

func (s *slicesSource) readPlanes(out *sink, _, z0, z1 int) error {
	const batchBytes = 4 * chunkBytes
	if z1-z0 == 1 {
		return s.appendPlane(out, z0)
	}
	batch := max(4*int64(native.Workers(z1-z0)), batchBytes/s.planeBytes)
	for z := z0; z < z1; {
		// Planes are decoded in place, but only into memory that earlier ones have earned.
		count := min(int64(z1-z), batch, int64(cap(out.data)-len(out.data))/s.planeBytes)
		if count == 0 {
			plane := &sink{total: s.planeBytes}
			if err := s.appendPlane(plane, z); err != nil {
				return err
			}
			copy(out.next(s.planeBytes), plane.data)
			z++
			continue
		}
		planes := out.next(count * s.planeBytes)
		err := native.Each(int(count), func(_, i int) error {
			place := planes[int64(i)*s.planeBytes:]
			return s.appendPlane(&sink{data: place[:0:s.planeBytes], total: s.planeBytes}, z+i)
		})
		if err != nil {
			return err
		}
		z += int(count)
	}
	return nil
}

func (s *slicesSource) appendPlane(out *sink, z int) error {
	file := s.files
	defer file.close()
	return file.readPlanes(out, z, 0, 1)
}

func (*slicesSource) close() {}

// rescaledSource applies a file's slope and intercept to its stored values.
type rescaledSource struct {
	stored resolution
	to     Type
}

func (s *rescaledSource) readPlanes(out *sink, frame, z0, z1 int) error {
	h := &s.stored.header
	planes := int(max(1, chunkBytes/h.planeBytes()))
	slab := &sink{}
	for z := z0; z < z1; z += planes {
		end := min(z+planes, z1)
		slab.data, slab.total = slab.data[:0], int64(end-z)*h.planeBytes()
		if err := s.stored.source.readPlanes(slab, frame, z, end); err != nil {
			return err
		}
		s.appendScaled(out, slab.data)
	}
	return nil
}

func (s *rescaledSource) appendScaled(out *sink, stored []byte) {
	h, values := &s.stored.header, make([]float64, 1<<10)
	for len(stored) > 0 {
		block := values[:min(len(values), len(stored)/h.Type.Size())]
		h.Type.decode(block, stored)
		for i, v := range block {
			block[i] = v*h.Slope + h.Intercept
		}
		s.to.encode(out.next(int64(len(block)*s.to.Size())), block)
		stored = stored[len(block)*h.Type.Size():]
	}
}

func (s *rescaledSource) close() { s.stored.source.close() }
