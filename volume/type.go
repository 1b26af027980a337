package volume

import (
	"fmt"
	"math"
	"strings"
)

// Type is the scalar type of a stored voxel. The zero value means unset.
type Type int

// The scalar types.
const (
	Uint8 Type = iota + 1
	Int8
	Uint16
	Int16
	Uint32
	Int32
	Uint64
	Int64
	Float16
	Float32
	Float64
)

var typeTable = [...]struct {
	name string
	size int
}{
	Uint8: {"uint8", 1}, Int8: {"int8", 1}, Uint16: {"uint16", 2}, Int16: {"int16", 2},
	Uint32: {"uint32", 4}, Int32: {"int32", 4}, Uint64: {"uint64", 8}, Int64: {"int64", 8},
	Float16: {"float16", 2}, Float32: {"float32", 4}, Float64: {"float64", 8},
}

var typeAliases = map[string]Type{
	"uchar": Uint8, "ushort": Uint16, "short": Int16, "uint": Uint32, "int": Int32,
	"half": Float16, "float": Float32, "double": Float64,
}

// Size returns the bytes in one value, or 0 if t is not a type.
func (t Type) Size() int {
	if t < Uint8 || t > Float64 {
		return 0
	}
	return typeTable[t].size
}

// String returns the name that [ParseType] accepts, such as "uint16".
func (t Type) String() string {
	if t.Size() == 0 {
		return fmt.Sprintf("Type(%d)", int(t))
	}
	return typeTable[t].name
}

// ParseType returns the type called name, in any letter case. It also knows
// uchar, short, ushort, int, uint, half, float and double.
func ParseType(name string) (Type, error) {
	key := strings.ToLower(strings.TrimSpace(name))
	if t, ok := typeAliases[key]; ok {
		return t, nil
	}
	var names []string
	for t := Uint8; t <= Float64; t++ {
		if t.String() == key {
			return t, nil
		}
		names = append(names, t.String())
	}
	return 0, unsupported("voxel type %.40q; the types are %s", name, strings.Join(names, ", "))
}

func (t Type) isFloat() bool  { return t >= Float16 }
func (t Type) isSigned() bool { return t == Int8 || t == Int16 || t == Int32 || t == Int64 }

// sizedType returns the type of a kind ('u', 'i' or 'f') and width, or 0.
func sizedType(kind byte, bits int) Type {
	prefix := map[byte]string{'u': "uint", 'i': "int", 'f': "float"}[kind]
	t, _ := ParseType(fmt.Sprint(prefix, bits))
	return t
}

func halfToFloat(h uint16) float64 {
	exponent, fraction := uint64(h>>10&31), uint64(h&1023)
	sign := uint64(h>>15) << 63
	switch exponent {
	case 0:
		return math.Float64frombits(sign | math.Float64bits(float64(fraction)*0x1p-24))
	case 31:
		return math.Float64frombits(sign | 0x7ff<<52 | fraction<<42)
	}
	return math.Float64frombits(sign | (exponent+1023-15)<<52 | fraction<<42)
}

// floatToHalf rounds to the nearest half, ties to even.
func floatToHalf(v float64) uint16 {
	sign := uint16(math.Float64bits(v)>>48) & 0x8000
	v = math.Abs(v)
	switch {
	case math.IsNaN(v):
		return 0x7e00
	case v >= 65520:
		return sign | 0x7c00
	case v < 0x1p-14:
		return sign | uint16(math.RoundToEven(v*0x1p24))
	}
	fraction, exponent := math.Frexp(v)
	return sign | uint16((exponent+13)<<10+int(math.RoundToEven(fraction*2048)))
}
