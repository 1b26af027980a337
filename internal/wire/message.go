// Package wire is the protocol between a program that publishes arrays and its
// viewers, as docs/protocol.md defines it.
package wire

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"math"
	"regexp"
	"strings"
	"unicode/utf8"

	"github.com/go-cugl/cugl/internal/driver"
)

const (
	// Version is the newest. A message that needs nothing of it goes as version 1.
	Version     = 2
	MaxArrays   = 64 // layers and their parts
	MaxRank     = 4
	MaxNumbers  = 32
	MaxControls = 64
	// MaxFrame is the most bytes of a message without its controls.
	MaxFrame = 48 << 10

	// MaxViewers is how many connections a publisher takes.
	MaxViewers = 16

	// Alignment is that of each array's span in a slot. The stamp lies before the first.
	Alignment = 512

	maxBytes    = 1 << 46
	maxMessage  = 64 << 10
	firstArrays = 16 // the most in version 1
)

// Magic starts every message of a publisher.
var Magic = [4]byte{'c', 'u', 'g', 'l'}

// ErrProtocol is a message that breaks the protocol, or has another version.
var ErrProtocol = errors.New("bad message")

// Message describes a frame. Up to All, its layout in memory is that on the wire.
type Message struct {
	Magic    [4]byte
	Version  uint32
	Sequence uint64 // counts frames from 1
	Step     int64
	Time     float64
	Slot     uint64
	Oldest   uint64 // slots with lower numbers are never sent again
	Size     int    // of the slot
	Stamp    uint32 // starts the slot once the frame is whole
	Count    uint32
	Card     Card
	All      [MaxArrays]Array

	Piece       Piece
	AllNumbers  [MaxNumbers]Number
	NumberCount int
}

// Number is a value to plot.
type Number struct {
	Name  Label
	Value float64
}

// Slot describes shared memory.
type Slot struct {
	Number uint64 // from 1
	Size   int
	Stamp  uint32 // starts the slot once it is whole
	_      uint32
	Card   Card
}

func (s Slot) check() error {
	if s.Size < Alignment || s.Size > maxBytes || s.Number == 0 {
		return fmt.Errorf("slot %d of %d bytes", s.Number, s.Size)
	}
	return nil
}

// Array describes a layer's main array, or a part. Up to Own, its layout in memory is that on the wire.
type Array struct {
	Name    [64]byte
	Type    Type
	Kind    Kind
	Rank    uint32
	Offset  int          // of the element whose indices are 0
	Shape   [MaxRank]int // slowest axis first
	Strides [MaxRank]int // bytes
	Spacing [3]float64   // x, y, z

	// Own is set for a constant array, whose Offset is then in this slot, which never changes.
	Own Slot
	// Affine, unless it is zero, takes the place of Spacing. It has three rows, and
	// takes (x, y, z, 1), which are a cell's indices or a position, to the world.
	Affine       [3][4]float64
	Title, Units string
	Style        string // a JSON object of properties, which nothing here has checked
	Channels     string // their names, one on each line
	Flow         Flow
}

// Flow is how arrows and streamlines sample a field. Zeros are the scene's defaults.
type Flow struct {
	SeedSpacing, Scale, Step float64
	Steps                    int
}

// IsConstant reports whether the array has a slot of its own.
func (a *Array) IsConstant() bool { return a.Own != Slot{} }

// Lengths is the shape, slowest axis first.
func (a *Array) Lengths() []int { return a.Shape[:a.Rank] }

// Type is a [driver.Scalar], or BFloat16.
type Type uint16

const BFloat16 = Type(driver.Float64) + 1

// Size is in bytes, and 0 for an unknown type.
func (t Type) Size() int {
	switch {
	case t < BFloat16:
		return driver.Scalar(t).Size()
	case t == BFloat16:
		return 2
	}
	return 0
}

func (t Type) String() string {
	switch t {
	case BFloat16:
		return "bfloat16"
	case Type(driver.Float16):
		return "float16"
	}
	return driver.Scalar(t).String()
}

// Arrays is those that are in use.
func (m *Message) Arrays() []Array { return m.All[:m.Count] }

// Numbers is those that are in use.
func (m *Message) Numbers() []Number { return m.AllNumbers[:m.NumberCount] }

// AddNumber needs room for one more.
func (m *Message) AddNumber(n Number) {
	m.AllNumbers[m.NumberCount] = n
	m.NumberCount++
}

// Mark is the frame's place in the order that all pieces of a name share.
func (m *Message) Mark() Mark { return Mark{m.Piece.Lap, m.Step} }

// FrameSlot is the memory of the arrays that are not constant.
func (m *Message) FrameSlot() Slot {
	return Slot{Number: m.Slot, Size: m.Size, Stamp: m.Stamp, Card: m.Card}
}

// Text is a NUL-padded field without its padding.
func Text(field []byte) []byte {
	text, _, _ := bytes.Cut(field, []byte{0})
	return text
}

var validName = regexp.MustCompile(`^\w[\w.-]{0,62}$`)

// CheckName refuses what cannot name a publication or an array.
func CheckName(name string) error {
	if !validName.MatchString(name) {
		return fmt.Errorf("%w: the name %q is not 1 to 63 letters, digits and _ . - with neither . nor - first", driver.ErrInvalid, name)
	}
	return nil
}

// check makes sure that a viewer can read all that the message describes.
func (m *Message) check() error {
	if m.Count > 0 {
		if err := m.FrameSlot().check(); err != nil {
			return err
		}
	}
	for i := range m.Arrays() {
		a := &m.All[i]
		if !validName.Match(Text(a.Name[:])) {
			return fmt.Errorf("an array is named %q", Text(a.Name[:]))
		}
		if a.Kind.IsPart() && (i == 0 || m.All[i-1].Name != a.Name) {
			return fmt.Errorf("the %s of %s follow no layer of that name", a.Kind, Text(a.Name[:]))
		}
		size, err := m.Size, error(nil)
		if a.IsConstant() {
			size, err = a.Own.Size, a.Own.check()
		}
		if err = cmp.Or(err, a.check(size)); err != nil {
			return fmt.Errorf("%s: %w", Text(a.Name[:]), err)
		}
	}
	return cmp.Or(m.Piece.Check(), m.checkBlock())
}

// check makes sure that every element lies in a slot of the given size.
func (a *Array) check(size int) error {
	item := a.Type.Size()
	if item == 0 || a.Kind.String() == "" && a.Kind != ByShape || a.Rank < 1 || a.Rank < 2 && !a.Kind.IsPart() || a.Rank > MaxRank {
		return fmt.Errorf("no array has type %d, kind %d and %d axes", a.Type, a.Kind, a.Rank)
	}
	for _, step := range a.Spacing {
		if !ValidSpacing(step) {
			return fmt.Errorf("the spacing is %v", step)
		}
	}
	// Floats cannot overflow, and are exact as far as any slot reaches.
	low, high, count, aligned := float64(a.Offset), float64(a.Offset), 1.0, a.Offset%item == 0
	for axis, n := range a.Shape[:a.Rank] {
		if n < 0 || n > maxBytes {
			return fmt.Errorf("an axis has length %d", n)
		}
		reach := float64(n-1) * float64(a.Strides[axis])
		low, high, count = low+min(reach, 0), high+max(reach, 0), count*float64(n)
		aligned = aligned && a.Strides[axis]%item == 0
	}
	switch {
	case !aligned:
		return fmt.Errorf("its elements of %d bytes are not aligned", item)
	case count > maxBytes:
		return fmt.Errorf("it has %g elements", count)
	case count > 0 && (low < 0 || high+float64(item) > float64(size)):
		return fmt.Errorf("it reaches from byte %.0f to %.0f of a slot of %d", low, high+float64(item), size)
	}
	return nil
}

// Start is the first byte that a checked array with elements has in its slot.
func (a *Array) Start() int {
	start := a.Offset
	for axis, n := range a.Shape[:a.Rank] {
		start += min((n-1)*a.Strides[axis], 0)
	}
	return start
}

// End is the byte after the last that a checked array has in its slot, or 0 if it is empty.
func (a *Array) End() int {
	end := a.Offset + a.Type.Size()
	for axis, n := range a.Shape[:a.Rank] {
		if n == 0 {
			return 0
		}
		end += max((n-1)*a.Strides[axis], 0)
	}
	return end
}

// ValidSpacing reports whether a number is positive, and finite as a float32.
func ValidSpacing(step float64) bool { return step > 0 && step <= math.MaxFloat32 }

// Label is the name of a number or a control: any text, padded with NULs.
type Label [64]byte

// NewLabel refuses a name that does not fit.
func NewLabel(name string) (l Label, err error) {
	if name == "" || len(name) >= len(l) || !IsText(name) {
		return l, fmt.Errorf("%w: the name %q is not 1 to 63 bytes of text", driver.ErrInvalid, name)
	}
	copy(l[:], name)
	return l, nil
}

func (l Label) String() string { return strings.ToValidUTF8(string(Text(l[:])), "?") }

// IsText reports whether s is UTF-8 with no NUL.
func IsText(s string) bool { return utf8.ValidString(s) && !strings.Contains(s, "\x00") }
