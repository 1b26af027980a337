package core

import (
	"encoding/binary"
	"fmt"
	"reflect"
	"sync"
	"unsafe"

	"github.com/go-cugl/cugl/internal/driver"
)

// Calling a method through an interface would move every argument to the heap.
// So arguments are read in place, by a layout that is worked out once a type.

// shape is what a Go type is as an argument.
type shape struct {
	name     string
	holds    reflect.Type // regionType or samplerType; nil for a plain value
	indirect bool         // the type is a pointer to what holds it
	offset   uintptr
	element  *Element // of a plain value
	wordSize bool     // int or uint, whose size is the platform's
}

var (
	regionType  = reflect.TypeFor[Region]()
	samplerType = reflect.TypeFor[Sampler]()
	shapes      sync.Map // reflect.Type to *shape
)

func shapeOf(t reflect.Type) *shape {
	if known, found := shapes.Load(t); found {
		return known.(*shape)
	}
	s := &shape{name: t.String(), indirect: t.Kind() == reflect.Pointer}
	inner := t
	if s.indirect {
		inner = t.Elem()
	}
	if s.holds, s.offset = findEmbedded(inner); s.holds == nil {
		s.element, s.wordSize = elementOf(t), t.Kind() == reflect.Int || t.Kind() == reflect.Uint
	}
	shapes.Store(t, s)
	return s
}

// findEmbedded finds the Region or Sampler that t is, or embeds by value.
func findEmbedded(t reflect.Type) (reflect.Type, uintptr) {
	if t.Kind() != reflect.Struct {
		return nil, 0
	}
	for _, wanted := range []reflect.Type{regionType, samplerType} {
		if t.ConvertibleTo(wanted) {
			return wanted, 0
		}
	}
	for i := range t.NumField() {
		if field := t.Field(i); field.Anonymous {
			if found, offset := findEmbedded(field.Type); found != nil {
				return found, field.Offset + offset
			}
		}
	}
	return nil, 0
}

// dataOf is the address of an interface's value, or the value if it is a pointer.
func dataOf(arg any) unsafe.Pointer { return (*[2]unsafe.Pointer)(unsafe.Pointer(&arg))[1] }

// RegionOf reads the region out of any public memory type.
func RegionOf(memory any) Region {
	if memory == nil {
		return Region{}
	}
	s, data := shapeOf(reflect.TypeOf(memory)), dataOf(memory)
	switch {
	case s.holds != regionType:
		return Failed(fmt.Errorf("%w: a %s; pass the View that it holds", driver.ErrInvalid, s.name))
	case data == nil:
		return Region{}
	}
	return *(*Region)(unsafe.Add(data, s.offset))
}

// pack checks one argument and writes it to its slot.
func (s *Stream) pack(slot []byte, p *parameter, arg any) error {
	// Compiled code shows a pointer, a texture and a surface alike as 64 bits.
	anyHandle := p.role == undeclared && p.Size == 8 && p.Class != driver.Float
	if arg == nil {
		if p.role != pointer && !anyHandle {
			return fmt.Errorf("%w: got nil, want %s", ErrArgument, p.wants())
		}
		clear(slot)
		return nil
	}
	shape, data := shapeOf(reflect.TypeOf(arg)), dataOf(arg)
	var handle uint64
	var err error
	switch {
	case shape.holds != nil && data == nil:
		return errUnset
	case shape.holds == samplerType && (p.role == texture || anyHandle):
		handle, err = s.samplerArgument(*(*Sampler)(unsafe.Add(data, shape.offset)))
	case shape.holds == regionType && (p.role == pointer || p.role == surface || anyHandle):
		handle, err = s.memoryArgument(p, *(*Region)(unsafe.Add(data, shape.offset)))
	case shape.holds == nil && p.accepts(shape):
		copy(slot, unsafe.Slice((*byte)(data), p.Size))
		return nil
	default:
		return fmt.Errorf("%w: got %s, want %s", ErrArgument, shape.name, p.wants())
	}
	binary.LittleEndian.PutUint64(slot, handle)
	return err
}

// accepts reports whether a plain Go value suits the parameter.
func (p *parameter) accepts(s *shape) bool {
	e := s.element
	switch {
	case e.Err != nil || e.Size != p.Size:
		return false
	case p.role == numbers:
		return e.Scalar == p.target.scalar
	case p.role != undeclared || s.wordSize:
		return false
	case p.Class == driver.Aggregate:
		return true
	}
	return e.Channels == 1 && e.Scalar.IsFloat() == (p.Class == driver.Float)
}

func (s *Stream) samplerArgument(t Sampler) (uint64, error) {
	if err := t.check(s); err != nil {
		return 0, err
	}
	if err := s.hold(t.life); err != nil {
		return 0, err
	}
	if !t.life.device.Same(s.device) {
		return 0, ErrWrongDevice
	}
	return uint64(t.handle), nil
}

func (s *Stream) memoryArgument(p *parameter, r Region) (uint64, error) {
	if err := s.holdRegion(&r); err != nil {
		return 0, err
	}
	if p.role == surface || p.role == undeclared && r.place == inArray {
		switch err := r.wholeArray(); {
		case err != nil:
			return 0, fmt.Errorf("%w: %w", ErrArgument, err)
		case r.readOnly:
			return 0, fmt.Errorf("%w, and a surface can be written; read it through a Sampler", ErrReadOnly)
		case !s.local(&r):
			return 0, ErrWrongDevice
		}
		return uint64(r.array.Surface), nil
	}

	switch err := r.checkPointer(); {
	case err != nil:
		return 0, fmt.Errorf("%w: %w", ErrArgument, err)
	case r.place == inDevice && !s.device.reaches(r.life.device):
		return 0, ErrWrongDevice
	case r.readOnly && p.writable:
		return 0, fmt.Errorf("%w, so the parameter must point to const", ErrReadOnly)
	case p.role != pointer || p.target.channels == 0:
	case r.element.Scalar != driver.Mixed && r.element.Scalar != p.target.scalar,
		r.element.Channels > 1 && p.target.channels > 1 && r.element.Channels != p.target.channels:
		return 0, fmt.Errorf("%w: %w: got memory of %s, want %s; Reinterpret it if that is meant",
			ErrArgument, ErrElement, r.element.Name, p.target.goName())
	case int(r.device)%p.target.align() != 0:
		return 0, fmt.Errorf("%w: the kernel needs an address that is a multiple of %d", ErrAlignment, p.target.align())
	}
	return uint64(r.device), nil
}
