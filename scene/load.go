package scene

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/go-cugl/cugl/cudamem"
	"github.com/go-cugl/cugl/internal/core"
	"github.com/go-cugl/cugl/internal/zero"
	"github.com/go-cugl/cugl/scene/internal/source"
	"github.com/go-cugl/cugl/scene/internal/space"
	"github.com/go-cugl/cugl/volume"
	"github.com/go-gl/mathgl/mgl64"
)

// fileTypes says how each type of a file is kept. Those of up to 16 bits keep their size.
var fileTypes = map[volume.Type]struct {
	voxel   Voxel
	element *core.Element
}{
	volume.Uint8: {Uint8, core.ElementFor[uint8]()}, volume.Int8: {Int8, core.ElementFor[int8]()},
	volume.Uint16: {Uint16, core.ElementFor[uint16]()}, volume.Int16: {Int16, core.ElementFor[int16]()},
	volume.Uint32: {Float32, core.ElementFor[uint32]()}, volume.Int32: {Float32, core.ElementFor[int32]()},
	volume.Uint64: {Float32, core.ElementFor[uint64]()}, volume.Int64: {Float32, core.ElementFor[int64]()},
	volume.Float16: {Float16, core.ElementFor[cudamem.Float16]()},
	volume.Float32: {Float32, core.ElementFor[float32]()}, volume.Float64: {Float32, core.ElementFor[float64]()},
}

// leastRoom is the size in bytes below which a want of memory is an error, and no reason to reduce.
const leastRoom = 4 << 20

// volumeFile is where a volume came from, if File is set.
type volumeFile struct {
	*volume.File
	frame     int
	reduction [3]int

	window   [2]float64
	inverted bool
	labels   []volume.Label

	memory   int // of a paged volume
	thorough bool
	cancel   func() error
	damage   error  // that went into its coarse levels
	key      string // by which the ranks of a split one find the file
}

// LoadVolume adds a file's first frame, placed by its affine. A volume that is
// past the device's memory or texture size is reduced by averaging; see
// [Volume.Reductions]. The file stays the caller's, and open for [Volume.LoadFrame].
// It is a label map if the file says so.
func (s *Scene) LoadVolume(stream *cudamem.Stream, file *volume.File) (*Volume, error) {
	return s.loadFile(stream, file, file != nil && file.Header().LabelMap)
}

// LoadLabels is [Scene.LoadVolume] for a label map, whatever the file says. One
// that must be reduced keeps a voxel of each box, since ids cannot be averaged.
func (s *Scene) LoadLabels(stream *cudamem.Stream, file *volume.File) (*Volume, error) {
	return s.loadFile(stream, file, true)
}

// LoadValues is [Scene.LoadVolume] for numbers, whatever the file says.
func (s *Scene) LoadValues(stream *cudamem.Stream, file *volume.File) (*Volume, error) {
	return s.loadFile(stream, file, false)
}

// File is the one that the volume was loaded from, or nil.
func (v *Volume) File() *volume.File { return zero.IfNil(v).file.File }

func (s *Scene) loadFile(stream *cudamem.Stream, file *volume.File, labels bool) (*Volume, error) {
	room, err := s.roomFor(file)
	if err != nil {
		return nil, failed("load volume", err)
	}
	v, err := s.load(stream, file, labels, s.stage.Device.Properties().MaxArray3D, room)
	return v, failed("load volume", err)
}

// roomFor is the bytes that a file's voxels may take. The rest of the memory is for skipping and the picture.
func (s *Scene) roomFor(file *volume.File) (int, error) {
	if file == nil {
		return 0, errNil
	}
	if err := s.check(); err != nil {
		return 0, err
	}
	if err := s.dropCaches(); err != nil {
		return 0, err
	}
	free, err := s.mapper.Context.Device().FreeMemory()
	return max(free/5*4, leastRoom), err
}

func (s *Scene) load(stream *cudamem.Stream, file *volume.File, labels bool, sides [3]int, room int) (*Volume, error) {
	h := file.Header()
	voxelBytes := encodings[voxelFor(&h, labels)].Scalar.Size()
	for voxels := room / voxelBytes; ; {
		factors, count := reduction(&h, sides, voxels)
		v, err := s.loadReduced(stream, file, labels, factors)
		if count*voxelBytes <= leastRoom || !errors.Is(err, cudamem.ErrOutOfMemory) && !errors.Is(err, volume.ErrTooLarge) {
			return v, err
		}
		voxels = count / 2 // there was less memory than the device said
	}
}

func voxelFor(h *volume.Header, labels bool) Voxel {
	voxel := fileTypes[h.Type].voxel
	switch {
	case !labels:
		return voxel
	case h.Type == volume.Uint32 || h.Type == volume.Uint64:
		return Uint32
	case encodings[voxel].Scalar.IsFloat() || h.Slope != 1 || h.Intercept != 0:
		return Int32
	}
	return voxel
}

// reduction gives the factors that leave at most so many voxels, and how many they
// leave. An axis shrinks if it is too long, or else if its voxels are the finest.
func reduction(h *volume.Header, sides [3]int, most int) (factors [3]int, count int) {
	for i, n := range h.Dims {
		factors[i] = (n-1)/sides[i] + 1
	}
	for {
		size, finest := reducedSize(h.Dims, factors), -1
		for i, n := range size {
			if n > 1 && (finest < 0 || h.Spacing[i]*float64(factors[i]) <= h.Spacing[finest]*float64(factors[finest])) {
				finest = i
			}
		}
		if count = size[0] * size[1] * size[2]; count <= most || finest < 0 {
			return factors, count
		}
		factors[finest]++
	}
}

func reducedSize(dims, factors [3]int) (size [3]int) {
	for i, n := range dims {
		size[i] = (n + factors[i] - 1) / factors[i]
	}
	return size
}

func sourceOf(grid *volume.Grid) core.Region {
	return core.Region(cudamem.Host(grid.Data)).Reinterpret(fileTypes[grid.Type].element).Reshape(grid.Dims)
}

// slabPlanes is how many planes of a size are read from a file at a time.
func slabPlanes(size [3]int, t volume.Type) int {
	return min(max(source.SlabBytes/max(size[0]*size[1]*t.Size(), 1), 1), size[2])
}

// loadReduced reads one slab before it allocates, so that a damaged file fails early.
func (s *Scene) loadReduced(stream *cudamem.Stream, file *volume.File, labels bool, factors [3]int) (*Volume, error) {
	h := file.Header()
	size := reducedSize(h.Dims, factors)
	first, err := readSlab(file, labels, 0, factors, 0, slabPlanes(size, h.Type))
	if err != nil {
		return nil, err
	}
	v, err := s.addFor(file, labels, size, first.Affine)
	if err != nil {
		return nil, err
	}
	v.file.reduction = factors
	err = v.update(stream, [3]int{}, sourceOf(first))
	if err == nil {
		err = v.loadSlabs(stream, 0, first.Dims[2])
	}
	if err != nil {
		return nil, errors.Join(err, v.Close())
	}
	return v, nil
}

// addFor adds a volume of a size, with all that a file says besides its voxels.
func (s *Scene) addFor(file *volume.File, labels bool, size [3]int, affine [3][4]float64) (*Volume, error) {
	h, model := file.Header(), mgl64.Ident4()
	for row, values := range affine {
		model.SetRow(row, values)
	}
	place, err := space.NewPlacement(model, 0.5)
	if err != nil {
		return nil, err
	}
	v, err := s.addVolume(VolumeOptions{
		Size: cudamem.Size{W: size[0], H: size[1], D: size[2]}, Voxel: voxelFor(&h, labels), Slope: h.Slope, Intercept: h.Intercept, Labels: labels,
	})
	if err != nil {
		return nil, err
	}
	v.file = volumeFile{File: file, reduction: [3]int{1, 1, 1}, window: h.Window, inverted: h.Inverted, labels: statedLabels(&h)}
	v.units, v.field.Place = h.ValueUnit, place
	return v, nil
}

// loadSlabs brings a frame's planes, from one on, without holding them all on the host.
func (v *Volume) loadSlabs(stream *cudamem.Stream, frame, from int) error {
	planes := slabPlanes(v.field.Size(), v.file.Header().Type)
	for z := from; z < v.field.Size()[2]; z += planes {
		slab, err := readSlab(v.file.File, v.field.Labels, frame, v.file.reduction, z, min(z+planes, v.field.Size()[2]))
		if err == nil {
			err = v.update(stream, [3]int{0, 0, z}, sourceOf(slab))
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// Reductions are how many of the file's voxels along x, y and z were averaged into
// one so that the volume would fit: 1 where an axis is whole.
func (v *Volume) Reductions() [3]int { return zero.IfNil(v).file.reduction }

// Reduction is the greatest of the [Volume.Reductions]: 1 if the volume is whole.
func (v *Volume) Reduction() int { return slices.Max(zero.IfNil(v).file.reduction[:]) }

// LoadFrame shows another frame of the time series that [Scene.LoadVolume] opened.
// If its files were saved again or deleted since, it gives [volume.ErrChanged].
// A frame that cannot be read changes nothing, if the host has the memory to hold it.
func (v *Volume) LoadFrame(stream *cudamem.Stream, frame int) error {
	err := v.checkFile()
	if err == nil {
		err = v.loadFrame(stream, frame)
	}
	return failed("load frame", err)
}

func (v *Volume) checkFile() error {
	if err := v.check(); err != nil || v.file.File != nil {
		return err
	}
	return fmt.Errorf("%w: the volume did not come from a file", cudamem.ErrInvalid)
}

func (v *Volume) loadFrame(stream *cudamem.Stream, frame int) error {
	err := v.file.CheckUnchanged()
	switch {
	case err != nil:
	case v.file.memory > 0:
		err = v.page(stream, frame)
	case v.field.Split != nil:
		err = v.readSplit(stream, frame)
	default:
		err = v.readWhole(stream, frame)
	}
	if err == nil {
		if v.file.frame = frame; v.field.Labels {
			v.Refit()
		}
	}
	return err
}

func (v *Volume) readWhole(stream *cudamem.Stream, frame int) error {
	grid, err := readSlab(v.file.File, v.field.Labels, frame, v.file.reduction, 0, v.field.Size()[2])
	if err = cmp.Or(v.file.CheckUnchanged(), err); errors.Is(err, volume.ErrTooLarge) {
		v.field.ForgetEnds()
		return v.loadSlabs(stream, frame, 0)
	} else if err != nil {
		return err
	}
	return v.update(stream, [3]int{}, sourceOf(grid))
}
