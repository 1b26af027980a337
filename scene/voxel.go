package scene

import (
	"github.com/go-cugl/cugl/cudamem"
	"github.com/go-cugl/cugl/internal/core"
	"github.com/go-cugl/cugl/internal/driver"
	"github.com/go-cugl/cugl/interop"
)

// Voxel is how a volume stores its values on the device.
type Voxel int

const (
	Float32 Voxel = iota
	Float16
	Uint8
	Uint16
	Int8  // stored as uint8, plus 128
	Int16 // stored as uint16, plus 32768
)

// encoding says how a texture's reading stands for a value: reading*full - bias.
type encoding struct {
	scalar     driver.Scalar
	full, bias float64
	create     func(*interop.Context, cudamem.Size) (store, error)
}

var encodings = [...]encoding{
	Float32: {driver.Float32, 1, 0, newStore[float32]},
	Float16: {driver.Float16, 1, 0, newStore[cudamem.Float16]},
	Uint8:   {driver.Uint8, 255, 0, newStore[uint8]},
	Uint16:  {driver.Uint16, 65535, 0, newStore[uint16]},
	Int8:    {driver.Int8, 255, 128, newStore[uint8]},
	Int16:   {driver.Int16, 65535, 32768, newStore[uint16]},
}

// store is a volume's 3D texture, whatever its element type.
type store interface {
	interop.Resource
	Sampler(m interop.Mapping, layer, level int, sampling cudamem.Sampling) cudamem.Sampler
	SetAccess(interop.Access) error
	GL() uint32
	Close() error
	array(interop.Mapping) core.Region
}

type typedStore[T any] struct{ *interop.Texture[T] }

func (s typedStore[T]) array(m interop.Mapping) core.Region { return core.Region(s.Array(m, 0, 0)) }

func newStore[T any](c *interop.Context, size cudamem.Size) (store, error) {
	t, err := interop.NewTexture[T](c, interop.TextureOptions{Size: size, Target: interop.Texture3D, Access: interop.DeviceOnly})
	return typedStore[T]{t}, err
}
