package scene

import (
	"cmp"
	"errors"
	"image"
	"slices"

	"github.com/go-cugl/cugl/cudamem"
	"github.com/go-gl/mathgl/mgl32"
)

// frame is what the volumes of one Draw share.
type frame struct {
	frustum
	stream    *cudamem.Stream
	area      image.Rectangle // of the picture, which every cast covers
	readDepth bool            // the depths texture has the framebuffer's
	surfaces  bool            // there are isosurfaces, which write to it
}

func (s *Scene) draw(stream *cudamem.Stream, view, projection mgl32.Mat4) (err error) {
	f := frame{stream: stream}
	if f.frustum, err = newFrustum(s.passes.gl, view, projection); err != nil {
		return err
	}
	if f.viewport.Empty() {
		return s.castNothing(stream)
	}
	depthFormat, err := s.passes.depthFormat()
	if err != nil {
		return err
	}
	if err := s.drawSlices(&f); err != nil {
		return err
	}
	if s.chooseVolumes(&f); f.area.Empty() {
		return s.castNothing(stream)
	}
	f.readDepth = depthFormat != 0 && (s.hostDepth || len(s.slices) > 0)
	if err := s.prepareTargets(&f, depthFormat); err != nil {
		return err
	}
	if err := s.castVolumes(&f); err != nil {
		return err
	}
	if err := s.release(); err != nil {
		return err
	}
	var hits uint32
	if f.surfaces && depthFormat != 0 {
		hits = s.depths.GL()
	}
	return s.passes.present(&f.frustum, f.area, s.picture.GL(), hits)
}

// chooseVolumes puts isosurfaces first, since they hide what is behind them,
// and then the rest from back to front.
func (s *Scene) chooseVolumes(f *frame) {
	s.order = s.order[:0]
	for _, v := range s.volumes {
		if !v.filled || v.style.Mode == Hidden {
			continue
		}
		toEye := f.view.Mul4(v.toWorld)
		low, high := v.cropped()
		area := f.cover(toEye, low, high)
		if area.Empty() {
			continue
		}
		centre := toEye.Mul4x1(low.Add(high).Mul(0.5).Vec4(1))
		if v.distance = -centre.Z(); f.projection.At(3, 3) == 0 {
			v.distance = centre.Vec3().Len()
		}
		f.area, f.surfaces = f.area.Union(area), f.surfaces || v.style.Mode == Iso
		s.order = append(s.order, v)
	}
	slices.SortStableFunc(s.order, func(a, b *Volume) int {
		switch opaqueA, opaqueB := a.style.Mode == Iso, b.style.Mode == Iso; {
		case opaqueA && !opaqueB:
			return -1
		case opaqueB && !opaqueA:
			return 1
		}
		return cmp.Compare(b.distance, a.distance)
	})
}

// prepareTargets does whatever needs the textures unmapped.
func (s *Scene) prepareTargets(f *frame, depthFormat uint32) error {
	size := cudamem.Size{W: f.viewport.Dx(), H: f.viewport.Dy()}
	depthSize := s.depths.Size()
	if f.readDepth || f.surfaces {
		depthSize = size
	}
	if !f.readDepth && s.picture.Size() == size && s.depths.Size() == depthSize {
		return nil
	}
	if err := errors.Join(s.release(), s.picture.Resize(size), s.depths.Resize(depthSize)); err != nil || !f.readDepth {
		return err
	}
	return s.passes.readDepth(&f.frustum, depthFormat, s.depths.GL())
}

func (s *Scene) castVolumes(f *frame) error {
	if err := s.hold(f.stream); err != nil {
		return err
	}
	if err := record(f.stream, s.start); err != nil {
		return err
	}
	if f.surfaces && !f.readDepth {
		if err := s.depths.Array(s.mapping, 0, 0).Fill(f.stream, float32(f.far)); err != nil {
			return err
		}
	}
	for i, v := range s.order {
		if err := v.cast(f, i > 0); err != nil {
			return err
		}
	}
	return record(f.stream, s.end)
}

// castNothing keeps the timing events from telling of an earlier frame.
func (s *Scene) castNothing(stream *cudamem.Stream) error {
	return errors.Join(record(stream, s.start), record(stream, s.end))
}

func record(stream *cudamem.Stream, event *cudamem.Event) error {
	if event == nil {
		return nil
	}
	return stream.Record(event)
}
