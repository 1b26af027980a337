package core

import (
	"fmt"
	"reflect"
	"sync"

	"github.com/go-cugl/cugl/internal/driver"
)

// Element describes a Go type as device memory sees it.
type Element struct {
	Name        string
	Size, Align int
	Scalar      driver.Scalar // Mixed unless every field has one scalar type
	Channels    int
	Err         error // why the type cannot be an element
}

// Half marks cudamem.Float16, which is otherwise a uint16.
var Half reflect.Type

var elements sync.Map // reflect.Type to *Element

// ElementFor describes T.
func ElementFor[T any]() *Element { return elementOf(reflect.TypeFor[T]()) }

func elementOf(t reflect.Type) *Element {
	if e, found := elements.Load(t); found {
		return e.(*Element)
	}
	e := &Element{Name: t.String(), Size: int(t.Size()), Align: t.Align()}
	scalar, culprit := scalarOf(t)
	switch {
	case culprit != nil:
		e.Err = fmt.Errorf("%w: %s holds a Go pointer (%s), which a device cannot follow", ErrElement, t, culprit)
	case e.Size == 0:
		e.Err = fmt.Errorf("%w: %s has no size", ErrElement, t)
	case scalar != driver.Mixed:
		e.Scalar, e.Channels = scalar, e.Size/scalar.Size()
	}
	elements.Store(t, e)
	return e
}

var scalarKinds = map[reflect.Kind]driver.Scalar{
	reflect.Bool: driver.Uint8, reflect.Uint8: driver.Uint8, reflect.Int8: driver.Int8,
	reflect.Uint16: driver.Uint16, reflect.Int16: driver.Int16,
	reflect.Uint32: driver.Uint32, reflect.Int32: driver.Int32,
	reflect.Uint64: driver.Uint64, reflect.Uint: driver.Uint64, reflect.Uintptr: driver.Uint64,
	reflect.Int64: driver.Int64, reflect.Int: driver.Int64,
	reflect.Float32: driver.Float32, reflect.Complex64: driver.Float32,
	reflect.Float64: driver.Float64, reflect.Complex128: driver.Float64,
}

// scalarOf also gives the first part of t that holds a pointer, if any.
func scalarOf(t reflect.Type) (driver.Scalar, reflect.Type) {
	if t == Half {
		return driver.Float16, nil
	}
	if scalar, found := scalarKinds[t.Kind()]; found {
		return scalar, nil
	}
	switch t.Kind() {
	case reflect.Array:
		return scalarOf(t.Elem())
	case reflect.Struct:
		common := driver.Mixed
		for i := range t.NumField() {
			scalar, culprit := scalarOf(t.Field(i).Type)
			if culprit != nil {
				return driver.Mixed, culprit
			}
			if i > 0 && scalar != common {
				scalar = driver.Mixed
			}
			common = scalar
		}
		return common, nil
	}
	return driver.Mixed, t
}

// Matches reports whether a copy between the two keeps the values' meaning.
func (e *Element) Matches(other *Element) bool {
	return e.Size == other.Size && e.Scalar == other.Scalar
}

// CheckTexel refuses an element that an array or a texture cannot have.
func (e *Element) CheckTexel() error {
	if e.Err != nil {
		return e.Err
	}
	if e.Scalar == driver.Mixed || e.Scalar.Size() > 4 || e.Channels == 3 || e.Channels > 4 {
		return fmt.Errorf("%w: a texel has 1, 2 or 4 channels of one type of at most 32 bits, and %s does not", ErrElement, e.Name)
	}
	return nil
}
