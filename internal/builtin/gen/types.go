package main

import (
	"debug/dwarf"
	"errors"
	"fmt"
	"regexp"
	"slices"
)

const (
	texture = "cudaTextureObject_t"
	surface = "cudaSurfaceObject_t"
)

type structure struct {
	name   string
	size   int64
	fields []field
}

type field struct {
	name, goType string
	offset, size int64
}

// aliases are the structs that Go code has types for already.
var aliases = map[string]struct {
	goType    string
	hasFields bool // and so offsets to check
}{
	"Basis": {"wide.Basis", true},
	"Ends":  {"wide.Ranks", false},

	"Cast":      {"raycast.Cast", true},
	"Cells":     {"raycast.Cells", true},
	"Section":   {"raycast.Section", true},
	"Lookup":    {"raycast.Lookup", true},
	"Transform": {"raycast.Transform", true},
	"Coding":    {"labels.Coding", true},
	"Stretch":   {"raycast.Stretch", true},
	"Picked":    {"labels.Picked", true},
	"Share":     {"parts.Share", true},
	"Directory": {"parts.Directory", true},
	"Entry":     {"parts.Entry", true},
	"Surfaces":  {"mix.Surfaces", true},
}

var vectorName = regexp.MustCompile(`^(u?(char|short|int|long|longlong)|float|double)[1-4]$`)

// unwrap takes off one typedef or qualifier, and gives nil if there is none.
func unwrap(t dwarf.Type) dwarf.Type {
	switch t := t.(type) {
	case *dwarf.TypedefType:
		return t.Type
	case *dwarf.QualType:
		return t.Type
	}
	return nil
}

func resolve(t dwarf.Type) dwarf.Type {
	for unwrap(t) != nil {
		t = unwrap(t)
	}
	return t
}

// handleName is texture or surface if t is one.
func handleName(t dwarf.Type) string {
	for ; t != nil; t = unwrap(t) {
		if name := t.Common().Name; name == texture || name == surface {
			return name
		}
	}
	return ""
}

// pointerName spells a pointer in the words that package core knows.
func pointerName(p *dwarf.PtrType) string {
	qualifier := ""
	for t := p.Type; t != nil; t = unwrap(t) {
		if q, ok := t.(*dwarf.QualType); ok && q.Qual == "const" {
			qualifier = "const "
		}
	}
	switch t := resolve(p.Type).(type) {
	case *dwarf.StructType:
		return qualifier + t.StructName + "*"
	case *dwarf.IntType:
		return fmt.Sprintf("%sint%d_t*", qualifier, 8*t.Size())
	case *dwarf.UintType, *dwarf.UcharType:
		return fmt.Sprintf("%suint%d_t*", qualifier, 8*t.Size())
	default:
		return qualifier + t.String() + "*"
	}
}

// goType names the Go type with the layout of t, and keeps any struct that this needs.
func (m *module) goType(t dwarf.Type) (string, error) {
	if handle := handleName(t); handle != "" {
		return "", fmt.Errorf("a %s must be a parameter of its own", handle)
	}
	switch t := resolve(t).(type) {
	case *dwarf.BoolType:
		return "bool", nil
	case *dwarf.IntType, *dwarf.CharType, *dwarf.EnumType:
		if t.Size() == 8 {
			return "int", nil
		}
		return fmt.Sprint("int", 8*t.Size()), nil
	case *dwarf.UintType, *dwarf.UcharType:
		return fmt.Sprint("uint", 8*t.Size()), nil
	case *dwarf.FloatType:
		return fmt.Sprint("float", 8*t.Size()), nil
	case *dwarf.ArrayType:
		element, err := m.goType(t.Type)
		return fmt.Sprintf("[%d]%s", t.Count, element), err
	case *dwarf.StructType:
		if !vectorName.MatchString(t.StructName) {
			return exported(t.StructName), m.addStruct(t)
		}
		element, err := m.goType(t.Field[0].Type)
		if element == "float32" && len(t.Field) > 1 {
			return fmt.Sprint("mgl32.Vec", len(t.Field)), err
		}
		return fmt.Sprintf("[%d]%s", len(t.Field), element), err
	case *dwarf.PtrType:
		return "", fmt.Errorf("a %s must be a parameter of its own", pointerName(t))
	}
	return "", fmt.Errorf("%s has no counterpart in Go", t)
}

func (m *module) addStruct(t *dwarf.StructType) error {
	if slices.ContainsFunc(m.structs, func(s structure) bool { return s.name == t.StructName }) {
		return nil
	}
	if t.Kind == "union" || t.StructName == "" {
		return fmt.Errorf("%s has no counterpart in Go", t)
	}
	s := structure{name: t.StructName, size: t.ByteSize}
	// A base class is no field here, so its members would pass for padding.
	if len(t.Field) == 0 || t.Field[0].ByteOffset != 0 {
		return fmt.Errorf("%s must begin with a member of its own, and so have no base class", s.name)
	}
	for i, f := range t.Field {
		goType, err := m.goType(f.Type)
		if f.BitSize != 0 || i > 0 && f.ByteOffset <= t.Field[i-1].ByteOffset {
			err = errors.New("a bit field or a static member has no counterpart in Go")
		}
		if err != nil {
			return fmt.Errorf("%s.%s: %w", s.name, f.Name, err)
		}
		s.fields = append(s.fields, field{f.Name, goType, f.ByteOffset, f.Type.Size()})
	}
	m.structs = append(m.structs, s)
	return nil
}
