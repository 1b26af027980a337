package driver

// Scalar is the type of one channel of an element. The CPU device's cugl_abi.h
// repeats these values.
type Scalar uint8

const (
	Mixed Scalar = iota // a struct of several scalar types
	Uint8
	Int8
	Uint16
	Int16
	Uint32
	Int32
	Float16
	Float32
	Uint64
	Int64
	Float64
)

// Size is in bytes, and 0 for Mixed.
func (s Scalar) Size() int {
	return [...]int{0, 1, 1, 2, 2, 4, 4, 2, 4, 8, 8, 8}[s]
}

// IsFloat reports whether s is a floating-point type.
func (s Scalar) IsFloat() bool { return s == Float16 || s == Float32 || s == Float64 }

func (s Scalar) String() string {
	return [...]string{
		"mixed", "uint8", "int8", "uint16", "int16", "uint32", "int32",
		"Float16", "float32", "uint64", "int64", "float64",
	}[s]
}
