package render

import (
	"cmp"
	"fmt"
	"math"
	"reflect"
	"strings"

	"github.com/go-gl/gl/v4.3-core/gl"
	"github.com/go-gl/mathgl/mgl32"
)

type uniform struct {
	variable
	value []uint32 // the bits last set, kept for Reload
}

func (p *Program) findUniforms(all []variable) {
	old := p.uniforms
	p.uniforms = nil
	for _, v := range all {
		if _, ok := textureTypes[v.glType]; ok {
			continue
		}
		u := uniform{variable: v}
		if was := find(old, v.name); was != nil && was.glType == v.glType && len(was.value) > 0 {
			u.value = was.value
			u.send(p.name)
		}
		p.uniforms = append(p.uniforms, u)
	}
}

func (v variable) key() string { return v.name }

func find[T interface{ key() string }](list []T, name string) *T {
	for i := range list {
		if list[i].key() == name {
			return &list[i]
		}
	}
	return nil
}

// missing explains that the program has no such thing, and lists those it has.
func missing[T interface{ key() string }](p *Program, what, name string, list []T) error {
	names := make([]string, len(list))
	for i := range list {
		names[i] = list[i].key()
	}
	return fmt.Errorf("%w: %s has no %s %q (the compiler drops unused ones); it has: %s",
		ErrInput, p.label, what, name, cmp.Or(strings.Join(names, ", "), "none"))
}

// Set sets a uniform. The value's type must match the declaration:
//
//	float             float32, float64
//	int, uint, bool   int32 or int, uint32, bool
//	vecN, matN        mgl32.VecN, mgl32.MatN
//	ivecN, uvecN      [N]int32, [N]uint32
//	arrays            []float32, []int32, []uint32, []mgl32.VecN, []mgl32.Mat4
//
// A slice sets as many of its array's elements as both have.
func (p *Program) Set(name string, value any) error { return failed("set uniform", p.set(name, value)) }

func (p *Program) set(name string, value any) error {
	if err := p.check(); err != nil {
		return err
	}
	u := find(p.uniforms, name)
	if u == nil {
		return missing(p, "uniform", name, p.uniforms)
	}
	if !u.store(value) {
		declared := cmp.Or(valueTypes[u.glType].name, "of a type that Set lacks")
		if u.length > 1 {
			declared += fmt.Sprintf("[%d]", u.length)
		}
		return fmt.Errorf("%w: uniform %q is %s, and this %v does not fit it", ErrInput, name, declared, reflect.TypeOf(value))
	}
	u.send(p.name)
	return nil
}

// store copies the value if it fits. It keeps no reference, so that callers
// can box the value on their stacks.
func (u *uniform) store(value any) bool {
	switch v := value.(type) {
	case float32:
		return keep(u, gl.FLOAT, v)
	case float64:
		return keep(u, gl.FLOAT, float32(v))
	case int32:
		return keep(u, gl.INT, v)
	case int:
		return v >= math.MinInt32 && v <= math.MaxInt32 && keep(u, gl.INT, int32(v))
	case uint32:
		return keep(u, gl.UNSIGNED_INT, v)
	case bool:
		var bit int32
		if v {
			bit = 1
		}
		return keep(u, gl.BOOL, bit)
	case mgl32.Vec2:
		return keep(u, gl.FLOAT_VEC2, v)
	case mgl32.Vec3:
		return keep(u, gl.FLOAT_VEC3, v)
	case mgl32.Vec4:
		return keep(u, gl.FLOAT_VEC4, v)
	case mgl32.Mat2:
		return keep(u, gl.FLOAT_MAT2, v)
	case mgl32.Mat3:
		return keep(u, gl.FLOAT_MAT3, v)
	case mgl32.Mat4:
		return keep(u, gl.FLOAT_MAT4, v)
	case [2]int32:
		return keep(u, gl.INT_VEC2, v)
	case [3]int32:
		return keep(u, gl.INT_VEC3, v)
	case [4]int32:
		return keep(u, gl.INT_VEC4, v)
	case [2]uint32:
		return keep(u, gl.UNSIGNED_INT_VEC2, v)
	case [3]uint32:
		return keep(u, gl.UNSIGNED_INT_VEC3, v)
	case [4]uint32:
		return keep(u, gl.UNSIGNED_INT_VEC4, v)
	case []float32:
		return keep(u, gl.FLOAT, v...)
	case []int32:
		return keep(u, gl.INT, v...)
	case []uint32:
		return keep(u, gl.UNSIGNED_INT, v...)
	case []mgl32.Vec2:
		return keep(u, gl.FLOAT_VEC2, v...)
	case []mgl32.Vec3:
		return keep(u, gl.FLOAT_VEC3, v...)
	case []mgl32.Vec4:
		return keep(u, gl.FLOAT_VEC4, v...)
	case []mgl32.Mat4:
		return keep(u, gl.FLOAT_MAT4, v...)
	}
	return false
}

// keep takes any number of elements for an array, because a compiler may
// shorten one to the part that the shader uses. OpenGL ignores the rest.
func keep[T any](u *uniform, glType uint32, values ...T) bool {
	if u.glType != glType || len(values) == 0 || len(values) > 1 && !u.array {
		return false
	}
	bits := recast[uint32](values)
	u.value = append(u.value, bits[copy(u.value, bits):]...)
	return true
}

// The functions that set a uniform, by its number of rows.
var (
	floatSetters  = [...]func(uint32, int32, int32, *float32){1: gl.ProgramUniform1fv, gl.ProgramUniform2fv, gl.ProgramUniform3fv, gl.ProgramUniform4fv}
	intSetters    = [...]func(uint32, int32, int32, *int32){1: gl.ProgramUniform1iv, gl.ProgramUniform2iv, gl.ProgramUniform3iv, gl.ProgramUniform4iv}
	uintSetters   = [...]func(uint32, int32, int32, *uint32){1: gl.ProgramUniform1uiv, gl.ProgramUniform2uiv, gl.ProgramUniform3uiv, gl.ProgramUniform4uiv}
	matrixSetters = [...]func(uint32, int32, int32, bool, *float32){2: gl.ProgramUniformMatrix2fv, gl.ProgramUniformMatrix3fv, gl.ProgramUniformMatrix4fv}
)

func (u *uniform) send(program uint32) {
	t := valueTypes[u.glType]
	count := int32(min(len(u.value)/(t.rows*t.columns), u.length))
	switch {
	case t.columns > 1:
		matrixSetters[t.rows](program, u.location, count, false, &recast[float32](u.value)[0])
	case t.scalar == gl.FLOAT:
		floatSetters[t.rows](program, u.location, count, &recast[float32](u.value)[0])
	case t.scalar == gl.UNSIGNED_INT:
		uintSetters[t.rows](program, u.location, count, &u.value[0])
	default:
		intSetters[t.rows](program, u.location, count, &recast[int32](u.value)[0])
	}
}
