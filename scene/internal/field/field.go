// Package field keeps voxels on the device, with their place, the ranges of their
// cells and their statistics. It knows nothing of how they are shown, and needs no OpenGL.
package field

import (
	"cmp"
	"errors"
	"fmt"
	"math"

	"github.com/go-cugl/cugl/cudamem"
	"github.com/go-cugl/cugl/internal/core"
	"github.com/go-cugl/cugl/internal/driver"
	"github.com/go-cugl/cugl/internal/wide"
	"github.com/go-cugl/cugl/scene/internal/source"
	"github.com/go-cugl/cugl/scene/internal/space"
	"github.com/go-gl/mathgl/mgl64"
)

// Encoding says how a texture's reading stands for a voxel: reading*Full - Bias.
type Encoding struct {
	Scalar     driver.Scalar
	Full, Bias float64
	Element    *core.Element // of the texture
}

// HoldsIDs reports whether the texture gives 32-bit integers, which only a label map can have.
func (e *Encoding) HoldsIDs() bool { return e.Element.Scalar == driver.Uint32 }

// Field is voxels on the device. OpenGL never reads them.
type Field struct {
	Place space.Placement // of texture coordinates, in which centres are at 0.5, 1.5, ...
	Cells Cells
	// Labels says that the voxels are ids. They are never averaged, and Cells marks their borders.
	Labels bool

	// A field with either of these has its size, but not all its voxels.
	Pages *Pages
	Split *Split
	// Origin is where a block of a split field starts.
	Origin [3]int

	stage    *source.Stage
	size     [3]int
	encoding *Encoding
	store    store

	givenSlope, givenIntercept float64 // from a voxel to a value

	filled   bool
	revision int
}

type store struct {
	array                core.Region
	filtered, unfiltered core.Sampler
	basis                wide.Basis
	ends                 ends
	fixed                bool // the basis stays as it is
}

func (s *store) allocate(d *core.Device, e *Encoding, size [3]int) (err error) {
	if min(size[0], size[1], size[2]) < 1 {
		return fmt.Errorf("%w: a volume has at least 1 voxel along each axis, not %v", cudamem.ErrSize, size)
	}
	if s.array, err = d.AllocateArray(e.Element, size, false); err != nil {
		return err
	}
	filtered, err := cudamem.NewSampler(cudamem.View[byte](s.array), cudamem.Sampling{Filter: !e.HoldsIDs()})
	unfiltered, other := cudamem.NewSampler(cudamem.View[byte](s.array), cudamem.Sampling{})
	s.filtered, s.unfiltered = core.Sampler(filtered), core.Sampler(unfiltered)
	return cmp.Or(err, other)
}

// New has no size yet. A voxel will stand for the value voxel*slope + intercept.
func New(stage *source.Stage, slope, intercept float64) Field {
	return Field{stage: stage, givenSlope: slope, givenIntercept: intercept}
}

// Resize leaves the field without voxels, or as it was if it fails.
func (f *Field) Resize(size [3]int, e *Encoding) (err error) {
	if size != f.size || e != f.encoding || f.IsParted() {
		var made store
		var cells Cells
		if err = made.allocate(f.stage.Device, e, size); err == nil {
			err = cells.allocate(f.stage.Device, size, e.Scalar.IsFloat(), cellSide(size, MaxCells, func(side int) int { return side + 4 }))
		}
		if err != nil {
			return errors.Join(err, made.array.Close(), cells.close())
		}
		err = f.Close()
		f.size, f.encoding, f.store, f.Cells = size, e, made, cells
	}
	f.store.basis, f.store.ends, f.filled = wide.Plain, ends{}, false
	f.revision++
	return err
}

// Close frees the voxels.
func (f *Field) Close() error {
	err := errors.Join(f.Pages.close(), f.Split.drop(), f.store.array.Close(), f.Cells.close())
	f.Pages, f.Split = nil, nil
	return err
}

// IsParted reports whether the field is paged or split.
func (f *Field) IsParted() bool { return f.Pages != nil || f.Split != nil }

// CheckWhole refuses what only a field that has all its voxels can do.
func (f *Field) CheckWhole(what string) error {
	switch {
	case f.Pages != nil:
		return fmt.Errorf("%w: a volume that is paged, as it is too large for the device, cannot have %s; a coarser level of it may fit", errors.ErrUnsupported, what)
	case f.Split != nil:
		return fmt.Errorf("%w: a volume that is split among ranks cannot have %s", errors.ErrUnsupported, what)
	}
	return nil
}

// Stage is the scene's.
func (f *Field) Stage() *source.Stage { return f.stage }

// Size is in voxels.
func (f *Field) Size() [3]int { return f.size }

// Encoding is as it was last resized to.
func (f *Field) Encoding() *Encoding { return f.encoding }

// Array is for reading; only Update and Lend keep the cells up to date.
func (f *Field) Array() core.Region { return f.store.array }

// Extent is the far corner, in texture coordinates.
func (f *Field) Extent() mgl64.Vec3 {
	return mgl64.Vec3{float64(f.size[0]), float64(f.size[1]), float64(f.size[2])}
}

// Filled reports whether any voxels have been written.
func (f *Field) Filled() bool { return f.filled }

// Revision counts changes to the voxels, from 1.
func (f *Field) Revision() int { return f.revision }

// Sampler is how kernels read the voxels.
func (f *Field) Sampler(filter bool) core.Sampler {
	if filter {
		return f.store.filtered
	}
	return f.store.unfiltered
}

// Meaning says what a sampler's reading stands for: reading*slope + intercept. An update may change it.
func (f *Field) Meaning() (slope, intercept float64) {
	b := f.store.basis
	return f.givenSlope * f.encoding.Full / b.Scale, f.givenIntercept + f.givenSlope*(b.Offset-f.encoding.Bias)
}

// Quantum is the step between the values of a field of integers, or else 0.
func (f *Field) Quantum() float64 {
	if f.encoding.Scalar.IsFloat() {
		return 0
	}
	return math.Abs(f.givenSlope)
}

// Value is exactly what one voxel's reading stands for.
func (f *Field) Value(reading float32) float64 {
	stored := float64(reading)
	if e := f.encoding; !e.Scalar.IsFloat() {
		stored = math.Round(stored*e.Full) - e.Bias
	}
	return f.store.basis.Value(stored)*f.givenSlope + f.givenIntercept
}

// Voxel waits for one voxel's value, which is NaN in a damaged part of a file.
func (f *Field) Voxel(stream *cudamem.Stream, at [3]int) (float64, error) {
	bits, err := f.voxelBits(stream, at)
	if errors.Is(err, errDamaged) {
		return math.NaN(), nil
	}
	switch f.encoding.Scalar {
	case driver.Uint32, driver.Int32:
		return float64(bits) - f.encoding.Bias, err
	case driver.Float32:
		return f.Value(math.Float32frombits(bits)), err
	case driver.Float16:
		return f.Value(cudamem.Float16(bits).Float32()), err
	}
	return f.Value(float32(float64(bits) / f.encoding.Full)), err
}

func (f *Field) voxelBits(stream *cudamem.Stream, at [3]int) (_ uint32, err error) {
	if f.Split != nil {
		return f.Split.voxelBits(stream, at)
	} else if f.Pages != nil {
		if at, err = f.Pages.fetch(stream, at); err != nil {
			return 0, err
		}
	}
	return f.stage.Texel(stream, f.store.array, at)
}
