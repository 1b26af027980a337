package render

import (
	"cmp"
	"fmt"

	"github.com/go-gl/gl/v4.3-core/gl"
)

// Scalar is the type of the numbers in a buffer. Each constant equals OpenGL's.
type Scalar uint32

// The scalar types.
const (
	Int8    Scalar = gl.BYTE
	Uint8   Scalar = gl.UNSIGNED_BYTE
	Int16   Scalar = gl.SHORT
	Uint16  Scalar = gl.UNSIGNED_SHORT
	Int32   Scalar = gl.INT
	Uint32  Scalar = gl.UNSIGNED_INT
	Float16 Scalar = gl.HALF_FLOAT
	Float32 Scalar = gl.FLOAT
	Float64 Scalar = gl.DOUBLE
)

var scalarBytes = map[Scalar]int{Int8: 1, Uint8: 1, Int16: 2, Uint16: 2, Int32: 4, Uint32: 4, Float16: 2, Float32: 4, Float64: 8}

// maxStride is the least that OpenGL drivers support.
const maxStride = 2048

// Attribute feeds one input of the vertex shader from a buffer. By default the
// buffer holds exactly what the shader declares, tightly packed.
type Attribute struct {
	Name   string // of the input; ignored if the shader does not use it
	Buffer BufferSource

	Type           Scalar // default: the input's own
	Components     int    // 1 to 4, a column's for a matrix; default: the input's own
	Normalized     bool   // scale integers to 0..1 or -1..1 for a float input
	Offset, Stride int    // in bytes; default stride: one element
	PerInstance    bool   // advance once an instance, not once a vertex
}

// input is an input of the vertex shader.
type input struct {
	variable
	valueType valueType
	// slots counts its locations: one for each matrix column and array element.
	slots int

	// These last for one draw.
	buffer, scalar, divisor    uint32
	components, offset, stride int
	normalized                 bool
}

func (p *Program) findInputs() {
	p.inputs = nil
	for _, v := range variables(p.name, gl.PROGRAM_INPUT) {
		t := valueTypes[v.glType]
		p.inputs = append(p.inputs, input{variable: v, valueType: t, slots: t.columns * v.length})
	}
}

func (a Attribute) key() string { return a.Name }

// checkInputs works out each input's layout, and that its buffer has the given
// number of vertices or instances.
func (p *Program) checkInputs(attributes []Attribute, vertices, instances int) error {
	for i := range p.inputs {
		in := &p.inputs[i]
		a := find(attributes, in.name)
		if a == nil {
			return fmt.Errorf("%w: nothing feeds %q: add an Attribute of that name", ErrInput, in.name)
		}
		var size int
		err := in.setLayout(a)
		if err == nil {
			in.buffer, size, err = bufferSize(p.ctx, a.Buffer)
		}
		if err != nil {
			return fmt.Errorf("attribute %q: %w", in.name, err)
		}
		needed, unit := vertices, "vertices"
		if a.PerInstance {
			needed, unit = instances, "instances"
		}
		if have := in.elementsIn(size); needed > have {
			return fmt.Errorf("attribute %q: %w: the draw needs %d %s and the buffer has %d", in.name, ErrRange, needed, unit, have)
		}
	}
	return nil
}

func (in *input) setLayout(a *Attribute) error {
	scalar := cmp.Or(a.Type, Scalar(in.valueType.scalar))
	isFloat := scalar == Float16 || scalar == Float32 || scalar == Float64
	switch {
	case in.slots == 0:
		return fmt.Errorf("%w: declare it as a float, int or uint scalar or vector, or a square matrix", ErrInput)
	case scalarBytes[scalar] == 0:
		return fmt.Errorf("%w: Type 0x%X: use one of the Scalar constants", ErrFormat, uint32(scalar))
	case in.valueType.scalar != gl.FLOAT && (isFloat || a.Normalized):
		return fmt.Errorf("%w: a %s takes plain integers", ErrInput, in.valueType.name)
	case a.Components < 0 || a.Components > 4:
		return fmt.Errorf("%d components is %w: use 1 to 4", a.Components, ErrRange)
	case a.Offset < 0 || a.Stride < 0 || a.Stride > maxStride:
		return fmt.Errorf("offset %d or stride %d is %w: neither may be negative, nor the stride above %d", a.Offset, a.Stride, ErrRange, maxStride)
	}
	in.scalar, in.components, in.normalized = uint32(scalar), cmp.Or(a.Components, in.valueType.rows), a.Normalized
	in.offset, in.stride = a.Offset, cmp.Or(a.Stride, in.slots*in.slotBytes())
	in.divisor = 0
	if a.PerInstance {
		in.divisor = 1
	}
	return nil
}

func (in *input) slotBytes() int { return in.components * scalarBytes[Scalar(in.scalar)] }

// elementsIn counts the whole elements in a buffer. The last needs no padding.
func (in *input) elementsIn(size int) int {
	first := in.slots * in.slotBytes()
	if size-in.offset < first {
		return 0
	}
	return (size-in.offset-first)/in.stride + 1
}

// attachInputs fills in the bound vertex array, after a successful checkInputs.
func (p *Program) attachInputs() {
	for i := range p.inputs {
		in := &p.inputs[i]
		for slot := range in.slots {
			location := uint32(int(in.location) + slot)
			if in.valueType.scalar == gl.FLOAT {
				gl.VertexAttribFormat(location, int32(in.components), in.scalar, in.normalized, 0)
			} else {
				gl.VertexAttribIFormat(location, int32(in.components), in.scalar, 0)
			}
			gl.BindVertexBuffer(location, in.buffer, in.offset+slot*in.slotBytes(), int32(in.stride))
			gl.VertexBindingDivisor(location, in.divisor)
			gl.EnableVertexAttribArray(location)
		}
	}
}

// detachInputs stops the vertex array from keeping deleted buffers alive.
func (p *Program) detachInputs() {
	for i := range p.inputs {
		for slot := range p.inputs[i].slots {
			location := uint32(int(p.inputs[i].location) + slot)
			gl.DisableVertexAttribArray(location)
			gl.BindVertexBuffer(location, 0, 0, 0)
		}
	}
}
