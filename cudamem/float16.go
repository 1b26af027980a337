package cudamem

import (
	"math"
	"reflect"

	"github.com/go-cugl/cugl/internal/core"
)

// Float16 holds the bits of an IEEE half-precision number: CUDA's __half.
type Float16 uint16

func init() { core.Half = reflect.TypeFor[Float16]() }

// ToFloat16 rounds to the nearest Float16, ties to even.
func ToFloat16(f float32) Float16 {
	sign := Float16(math.Float32bits(f) >> 16 & 0x8000)
	magnitude := math.Abs(float64(f))
	switch {
	case math.IsNaN(magnitude):
		return sign | 0x7fff
	case magnitude >= 65520:
		return sign | 0x7c00
	}
	// Count units in the last place; a carry moves on into the exponent.
	exponent := max(math.Ilogb(magnitude), -14)
	return sign | Float16((exponent+14)<<10+int(math.RoundToEven(math.Ldexp(magnitude, 10-exponent))))
}

// Float32 is exact.
func (h Float16) Float32() float32 {
	bits := uint32(h&0x7fff) << 13
	f := math.Float32frombits(bits) * 0x1p112
	if h&0x7c00 == 0x7c00 {
		f = math.Float32frombits(bits | 0x7f800000)
	}
	return math.Float32frombits(math.Float32bits(f) | uint32(h&0x8000)<<16)
}
