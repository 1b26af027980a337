package core

import (
	"fmt"

	"github.com/go-cugl/cugl/internal/driver"
	"github.com/go-cugl/cugl/internal/zero"
)

// Sampler is a texture object.
type Sampler struct {
	claim
	handle driver.Texture
}

// FailedSampler is a sampler that reports err wherever it is used.
func FailedSampler(err error) Sampler { return Sampler{claim: claim{err: err}} }

const (
	// The limits of textures over linear memory on every card since Pascal.
	maxLinearTexels, maxPitchedWidth, maxPitchedHeight = 1 << 27, 131072, 65000
	maxTexturePitch, texturePitchAlignment             = 2097120, 32
)

// NewSampler makes a texture object over a whole array, or over linear memory
// of one or two dimensions. It closes with that memory at the latest.
func NewSampler(r Region, sampling driver.Sampling) (Sampler, error) {
	if err := r.Err(); err != nil {
		return Sampler{}, err
	}
	if r.lease != nil {
		return Sampler{}, fmt.Errorf("%w: mapped memory moves between frames; a mapped texture has a Sampler method", ErrWrongMemory)
	}
	desc := driver.TextureDesc{Sampling: sampling, OneAxis: r.rank == 1}
	if r.place == inArray {
		if err := r.wholeArray(); err != nil {
			return Sampler{}, err
		}
		desc.Array = r.array.Handle
	} else if err := describeLinearTexture(&r, &desc); err != nil {
		return Sampler{}, err
	}
	return r.life.newSampler(r.element, desc)
}

func describeLinearTexture(r *Region, desc *driver.TextureDesc) error {
	if err := r.checkPointer(); err != nil {
		return err
	}
	desc.Linear, desc.Width = r.device, r.size[0]
	desc.Scalar, desc.Channels = r.element.Scalar, r.element.Channels
	fits := r.size[0] <= maxLinearTexels
	if r.rank == 2 {
		desc.Height, desc.Pitch = r.size[1], r.stride[1]
		fits = r.size[0] <= maxPitchedWidth && r.size[1] <= maxPitchedHeight && desc.Pitch <= maxTexturePitch
	}
	switch {
	case r.rank == 3 || !r.denseRows():
		return fmt.Errorf("%w: 3D memory and fields must be copied to an Array to be sampled", ErrWrongMemory)
	case !fits || r.Len() == 0:
		return fmt.Errorf("%w: %s elements cannot be one texture", ErrSize, sizeText(r.size, r.rank))
	case r.device%PitchAlignment != 0 || desc.Pitch%texturePitchAlignment != 0:
		return fmt.Errorf("%w: a texture starts at a multiple of %d bytes, with a pitch that is a multiple of %d, as NewPitched gives",
			ErrAlignment, PitchAlignment, texturePitchAlignment)
	case r.rank == 1 && (desc.Filter || desc.Normalized):
		return fmt.Errorf("%w: 1D linear memory is read by index with tex1Dfetch; filtering needs an Array", driver.ErrUnsupported)
	}
	return nil
}

// NewSampler makes a texture object over every level.
func (c *Chain) NewSampler(sampling driver.Sampling) (Sampler, error) {
	if !sampling.Normalized {
		return Sampler{}, fmt.Errorf("%w: sampling mipmaps needs Normalized coordinates", driver.ErrInvalid)
	}
	if zero.IfNil(c).life == nil {
		return Sampler{}, errUnset
	}
	return c.life.newSampler(c.element, driver.TextureDesc{
		Mipmapped: c.handle, Levels: len(c.levels), OneAxis: c.Level(0).rank == 1, Sampling: sampling,
	})
}

func (l *life) newSampler(e *Element, desc driver.TextureDesc) (t Sampler, err error) {
	if err := e.CheckTexel(); err != nil {
		return Sampler{}, err
	}
	// The driver would quietly change these settings, or read nonsense.
	desc.Integers = !e.Scalar.IsFloat() && (desc.Integers || e.Scalar.Size() == 4)
	switch {
	case desc.Address > driver.Mirror:
		return Sampler{}, fmt.Errorf("%w: unknown address mode", driver.ErrInvalid)
	case desc.Filter && desc.Integers:
		return Sampler{}, fmt.Errorf("%w: %s read as integers cannot be filtered", driver.ErrInvalid, e.Name)
	case !desc.Normalized && (desc.Address == driver.Wrap || desc.Address == driver.Mirror):
		return Sampler{}, fmt.Errorf("%w: wrapping and mirroring need Normalized coordinates", driver.ErrInvalid)
	}
	d := l.device
	t.life, err = l.spawn("sampler", func() (func() error, error) {
		handle, err := d.context.CreateTexture(desc)
		t.handle = handle
		return d.afterWork(func() error { return d.context.DestroyTexture(handle) }), err
	})
	return t, err
}

// Handle is the texture object, for use inside a struct or another library.
func (t Sampler) Handle() (driver.Texture, error) {
	if err := t.check(nil); err != nil {
		return 0, err
	}
	return t.handle, t.life.open()
}

// Close does nothing for a sampler that a mapping lent.
func (t Sampler) Close() error {
	if t.lease != nil {
		return nil
	}
	return t.life.close()
}

// SamplingOf converts a cudamem.Sampling, which this package cannot name.
func SamplingOf[Address ~uint8](s struct {
	Filter               bool
	Address              Address
	Normalized, Integers bool
}) driver.Sampling {
	return driver.Sampling{Filter: s.Filter, Address: driver.Address(s.Address), Normalized: s.Normalized, Integers: s.Integers}
}
