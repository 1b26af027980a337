package cudamem

import (
	"github.com/go-cugl/cugl/internal/core"
	"github.com/go-cugl/cugl/internal/driver"
)

// Address says what a [Sampler] reads outside its memory.
type Address uint8

const (
	Clamp  = Address(driver.Clamp)  // the nearest edge
	Border = Address(driver.Border) // zero
	Wrap   = Address(driver.Wrap)   // the texture repeats; needs Normalized
	Mirror = Address(driver.Mirror) // it repeats reflected; needs Normalized
)

// Sampling says how a [Sampler] reads. The zero value reads the nearest texel
// by coordinates in texels, clamped, with 8- and 16-bit integers scaled to
// floats from 0 (or -1) to 1.
type Sampling struct {
	Filter     bool // interpolate between texels, whose centres are at 0.5, 1.5, ...
	Address    Address
	Normalized bool // coordinates run from 0 to 1
	Integers   bool // read integers as they are; 32-bit ones always are
}

// Sampler is a texture object, which a kernel takes as a cudaTextureObject_t.
type Sampler core.Sampler

// NewSampler reads a whole array, 2D memory from [NewPitched] with tex2D, or a
// [Buffer] with tex1Dfetch. It is closed with that memory at the latest.
func NewSampler(m Memory, sampling Sampling) (Sampler, error) {
	t, err := core.NewSampler(core.RegionOf(m), core.SamplingOf(sampling))
	return Sampler(t), failed("new sampler", err)
}

// Handle is the CUtexObject, for other libraries and for use inside a struct.
func (t Sampler) Handle() (uint64, error) {
	handle, err := core.Sampler(t).Handle()
	return uint64(handle), failed("sampler", err)
}

// Close destroys the sampler. It does nothing to one that a mapping lent.
func (t Sampler) Close() error { return failed("close sampler", core.Sampler(t).Close()) }
