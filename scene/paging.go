package scene

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/go-cugl/cugl/cudamem"
	"github.com/go-cugl/cugl/internal/zero"
	"github.com/go-cugl/cugl/scene/internal/field"
	"github.com/go-cugl/cugl/scene/internal/raycast"
	"github.com/go-cugl/cugl/volume"
)

// PageOptions describes how a file is to be kept.
type PageOptions struct {
	// Memory is the most bytes of the device's for voxels. It defaults to four fifths of what is free.
	Memory int
	// Labels makes it a label map, and Values makes it numbers, whatever the file says.
	Labels, Values bool
	// Always pages a volume that would fit too, so that a pyramid shows before it has been read.
	Always bool
	// Thorough finds the automatic range and the labels from every voxel, as for a whole volume, which
	// reads the file several times. Otherwise past 512³ voxels they come from a coarse level.
	Thorough bool
	// Cancel, if set, is called before each brick is read, from any goroutine. An error from it counts as damage, so it ends a Draw that waits.
	Cancel func() error
}

// PageVolume is [Scene.LoadVolume] that loses no detail. A volume that is past the memory or
// the device's texture size is paged: the device keeps the bricks of it that the rays need.
// A Draw then waits for all of those at the finest level, unless the scene is progressive.
// Only a file that cannot be read by box, and does not fit in the host's memory either, is still reduced.
func (s *Scene) PageVolume(stream *cudamem.Stream, file *volume.File, opts PageOptions) (*Volume, error) {
	v, err := s.pageVolume(stream, file, opts)
	return v, failed("page volume", err)
}

func (s *Scene) pageVolume(stream *cudamem.Stream, file *volume.File, opts PageOptions) (*Volume, error) {
	memory, err := s.roomFor(file)
	if err != nil {
		return nil, err
	} else if opts.Memory < 0 {
		return nil, fmt.Errorf("%w: Memory is %d", cudamem.ErrInvalid, opts.Memory)
	}
	h, device := file.Header(), s.stage.Device.Properties()
	labels, most := opts.Labels || h.LabelMap && !opts.Values, min(cmp.Or(opts.Memory, memory), memory)
	if factors, _ := reduction(&h, device.MaxArray3D, most/encodings[voxelFor(&h, labels)].Scalar.Size()); factors == [3]int{1, 1, 1} && !opts.Always {
		if v, err := s.loadReduced(stream, file, labels, factors); !errors.Is(err, cudamem.ErrOutOfMemory) {
			return v, err
		}
		most /= 2 // there was less than the device said
	}
	pool := most
	if !device.CUDA { // the file's chunks and coarse levels need some of the same memory
		pool = min(most, memory/2)
	}
	v, err := s.addFor(file, labels, [3]int{1, 1, 1}, h.Affine)
	if err != nil {
		return nil, err
	}
	v.file.memory, v.file.thorough, v.file.cancel = pool, opts.Thorough, opts.Cancel
	if err = v.page(stream, 0); err == nil {
		return v, nil
	}
	if closing := v.Close(); closing != nil || !errors.Is(err, volume.ErrTooLarge) {
		return nil, errors.Join(err, closing)
	}
	return s.load(stream, file, labels, device.MaxArray3D, most)
}

// page replaces the voxels with a frame of the file.
func (v *Volume) page(stream *cudamem.Stream, frame int) error {
	h := v.file.Header()
	pyramid, err := v.file.Pyramid(frame, volume.PyramidOptions{Labels: v.field.Labels})
	if err != nil {
		return err
	}
	cancel := v.file.cancel
	from := field.Source{Element: fileTypes[h.Type].element, Thorough: v.file.thorough, Close: pyramid.Close, Read: func(level int, box field.Box, data []byte) error {
		if cancel != nil && cancel() != nil {
			return cancel()
		}
		return pyramid.Read(level, volume.Box(box), data)
	}}
	for _, level := range pyramid.Levels() {
		from.Levels = append(from.Levels, field.Level(level))
	}
	v.sent, v.file.damage = false, pyramid.Damage()
	err = errors.Join(v.overview.Close(), v.field.Page(stream, from, &encodings[voxelFor(&h, v.field.Labels)], v.file.memory))
	if v.overview = (raycast.Caster{}); err != nil {
		return err
	}
	return v.overview.Open(v.field.Overview(), nil)
}

// IsPaged reports whether the device has only some of the voxels; see [Scene.PageVolume].
func (v *Volume) IsPaged() bool { return zero.IfNil(v).field.Pages != nil }

// Shortfall says what the last Draw of a progressive scene had to leave out, or is nil: a damaged part of a paged
// file, or all that is cast in a view where a paged or split volume cannot be drawn as asked. Any other Draw fails instead.
func (s *Scene) Shortfall() error { return zero.IfNil(s).shortfall }

// putUpWith keeps a refusal from ending a progressive Draw.
func (s *Scene) putUpWith(err error) error {
	if s.progressive && errors.Is(err, errors.ErrUnsupported) {
		s.shortfall = cmp.Or(s.shortfall, err)
		return nil
	}
	return err
}

// pagedVolumes yields those that have voxels.
func (s *Scene) pagedVolumes(yield func(*Volume) bool) {
	for _, l := range s.layers {
		if v, ok := l.(*Volume); ok && v.IsPaged() && v.field.Filled() && !yield(v) {
			return
		}
	}
}

func (s *Scene) beginPages(stream *cudamem.Stream) (err error) {
	for v := range s.pagedVolumes {
		err = cmp.Or(err, v.field.Pages.Begin(stream, !s.progressive))
	}
	return err
}

func (s *Scene) endPages(stream *cudamem.Stream) error {
	for v := range s.pagedVolumes {
		lacking, damage, err := v.field.Pages.End(stream)
		if damage = cmp.Or(damage, v.file.damage); err != nil {
			return err
		} else if damage != nil && !s.progressive {
			return damage
		}
		s.lacking, s.shortfall = max(s.lacking, lacking), cmp.Or(s.shortfall, damage)
	}
	return nil
}

// medium is the volume as light meets it. A paged one casts the shadows of its overview.
func (v *Volume) medium(stream *cudamem.Stream) (raycast.Member, error) {
	switch {
	case v.scene.lighting.Mode == Traced && v.field.IsParted():
		return raycast.Member{}, v.field.CheckWhole("traced light")
	case v.field.Split != nil:
		return raycast.Member{}, v.field.CheckWhole("shadows")
	}
	m, err := v.ready(stream)
	if v.IsPaged() {
		toWorld := v.field.Overview().Place.ToWorld
		shrink := v.field.Overview().Place.FromWorld.Mul4(v.field.Place.ToWorld).Mat3()
		m.Caster, m.Look.Low, m.Look.High = &v.overview, shrink.Mul3x1(m.Look.Low), shrink.Mul3x1(m.Look.High)
		for i, plane := range v.style.Clips {
			m.Look.Clips[i] = planeIn(toWorld, plane)
		}
	}
	return m, err
}
