package field

import (
	"encoding/binary"
	"fmt"

	"github.com/go-cugl/cugl/cudamem"
	"github.com/go-cugl/cugl/internal/core"
	"github.com/go-cugl/cugl/internal/wide"
	"github.com/go-cugl/cugl/kernels/builtin/voxels"
	"github.com/go-cugl/cugl/scene/internal/source"
	"github.com/go-cugl/cugl/scene/internal/space"
)

// Check refuses a box that Update would not take.
func (f *Field) Check(at [3]int, box core.Region) error {
	e, wanted, size := box.Element(), f.encoding.Scalar, source.Extent(box)
	if e.Channels != 1 || e.Scalar != wanted && !wanted.IsFloat() && !f.encoding.HoldsIDs() {
		return fmt.Errorf("%w: the source holds %s and the volume %s; a float volume takes any number, and cudamem.Field picks one from a struct",
			cudamem.ErrElement, e.Name, wanted)
	}
	if err := f.CheckWhole("its voxels replaced"); err != nil {
		return err
	}
	for i := range 3 {
		if at[i] < 0 || at[i] > f.size[i]-size[i] {
			return fmt.Errorf("%w: %v voxels at %v do not fit in %v", cudamem.ErrBounds, size, at, f.size)
		}
	}
	return nil
}

// Update copies a box that has passed Check, in stream order.
func (f *Field) Update(stream *cudamem.Stream, at [3]int, box core.Region) (err error) {
	size := source.Extent(box)
	if size != f.size {
		err = f.zeroIfNew(stream)
	} else if f.ForgetEnds(); !wide.Is(box.Element().Scalar) {
		f.store.basis = wide.Plain
	}
	if err == nil {
		err = f.write(stream, at, box)
	}
	if err == nil {
		f.changed(at, size)
	}
	return err
}

func (f *Field) write(stream *cudamem.Stream, at [3]int, box core.Region) error {
	switch s := &f.store; {
	case box.Element().Scalar == f.encoding.Scalar && f.encoding.Bias == 0 && s.basis == wide.Plain && !f.scalesIDs():
		s.ends.unmeasured = true
		return (*core.Stream)(stream).Copy(s.array.Sub(at, source.Extent(box)), box)
	case box.OnDevice(f.stage.Device):
		return f.convert(stream, at, box)
	}
	return f.convertStaged(stream, at, box)
}

// Lend gives the array, for kernels on the stream to write any of it.
func (f *Field) Lend(stream *cudamem.Stream) (core.Region, error) {
	err := f.CheckWhole("its voxels replaced")
	if err == nil {
		err = f.zeroIfNew(stream)
	}
	if err == nil {
		err = f.rebase(stream, wide.Plain)
	}
	if err == nil {
		f.changed([3]int{}, f.size)
		f.store.ends.unmeasured = true
	}
	return f.store.array, err
}

func (f *Field) zeroIfNew(stream *cudamem.Stream) error {
	if f.filled {
		return nil
	}
	var zero [4]byte
	binary.LittleEndian.PutUint32(zero[:], uint32(f.encoding.Bias))
	if err := (*core.Stream)(stream).Fill(f.store.array, zero[:f.encoding.Scalar.Size()]); err != nil {
		return err
	}
	f.changed([3]int{}, f.size)
	return nil
}

func (f *Field) changed(at, size [3]int) {
	f.filled = true
	f.revision++
	f.Cells.invalidate(at, size)
}

func (f *Field) convert(stream *cudamem.Stream, at [3]int, box core.Region) error {
	if f.encoding.HoldsIDs() {
		return f.storeIDs(stream, at, box)
	}
	if f.store.fixed || !wide.Is(box.Element().Scalar) && f.store.basis == wide.Plain {
		f.store.ends.unmeasured = true
	} else if err := f.suitBasis(stream, box); err != nil {
		return err
	}
	size := source.Extent(box)
	return voxels.Convert((*core.Stream)(stream), core.Over(size[:]...),
		f.store.array, box, source.Box(box), space.Int3(at), int32(f.encoding.Scalar), f.store.basis)
}

// convertStaged brings the box to the device some planes at a time.
func (f *Field) convertStaged(stream *cudamem.Stream, at [3]int, box core.Region) (err error) {
	size := source.Extent(box)
	planes := min(max(source.SlabBytes/(size[0]*size[1]*box.Element().Size), 1), size[2])
	for z := 0; z < size[2] && err == nil; z += planes {
		slab := [3]int{size[0], size[1], min(planes, size[2]-z)}
		staged := [...]core.Region{box.Sub([3]int{0, 0, z}, slab)}
		if err = f.stage.Lists(stream, staged[:]); err == nil {
			err = f.convert(stream, [3]int{at[0], at[1], at[2] + z}, staged[0].Reshape(slab))
		}
	}
	return err
}
