package wire

import (
	"encoding/binary"
	"errors"
	"fmt"
	"strings"
	"unsafe"
)

const headerBytes, arrayBytes = int(unsafe.Offsetof(Message{}.All)), int(unsafe.Offsetof(Array{}.Own))

// extra starts each record that follows the arrays.
type extra struct {
	tag, array uint16
	length     uint32
}

const (
	affineTag = 1 + iota
	titleTag
	unitsTag
	styleTag
	channelsTag
	flowTag
	ownTag
	pieceTag
	numberTag
	controlTag
)

// bytesOf is a value's memory. What is read or written through it must hold no pointers.
func bytesOf[T any](value *T) []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(value)), unsafe.Sizeof(*value))
}

func appendExtra[Data string | []byte](b []byte, tag, array int, data Data) []byte {
	if len(data) == 0 {
		return b
	}
	return append(append(b, bytesOf(&extra{uint16(tag), uint16(array), uint32(len(data))})...), data...)
}

func appendSet[T comparable](b []byte, tag, array int, value *T) []byte {
	var zero T
	if *value == zero {
		return b
	}
	return appendExtra(b, tag, array, bytesOf(value))
}

// Encode writes the message over buffer, in the oldest version that can hold it.
func (m *Message) Encode(buffer []byte) []byte {
	m.Magic, m.Version = Magic, 1
	b, plain := append(buffer[:0], bytesOf(m)[:headerBytes]...), m.Count <= firstArrays
	for i := range m.Arrays() {
		b, plain = append(b, bytesOf(&m.All[i])[:arrayBytes]...), plain && m.All[i].Kind <= Image
	}
	length := len(b)
	for i := range m.Arrays() {
		a := &m.All[i]
		b = appendSet(b, affineTag, i, &a.Affine)
		b = appendExtra(b, titleTag, i, a.Title)
		b = appendExtra(b, unitsTag, i, a.Units)
		b = appendExtra(b, styleTag, i, a.Style)
		b = appendExtra(b, channelsTag, i, a.Channels)
		b = appendSet(b, flowTag, i, &a.Flow)
		b = appendSet(b, ownTag, i, &a.Own)
	}
	b = appendSet(b, pieceTag, 0, &m.Piece)
	for i := range m.Numbers() {
		b = appendExtra(b, numberTag, 0, bytesOf(&m.AllNumbers[i]))
	}
	if !plain || len(b) > length {
		markExtended(b)
	}
	return b
}

// AppendControls adds to an encoded message.
func AppendControls(message []byte, controls []Control) []byte {
	for i := range controls {
		message = appendExtra(message, controlTag, 0, bytesOf(&controls[i]))
		markExtended(message)
	}
	return message
}

func markExtended(message []byte) { binary.LittleEndian.PutUint32(message[len(Magic):], Version) }

// Decode reads and checks what [Message.Encode] wrote.
func (in *Inbox) Decode(b []byte) error { return in.decode(b, false) }

func (in *Inbox) decode(b []byte, cut bool) error {
	m := &in.Message
	copy(bytesOf(m)[:headerBytes], b)
	count := int(m.Count)
	m.Count, m.Piece, m.NumberCount, in.Controls = 0, Piece{}, 0, in.Controls[:0]
	switch {
	case len(b) < 8 || m.Magic != Magic:
		return errors.New("it is not from a cugl publisher")
	case m.Version < 1 || m.Version > Version:
		return fmt.Errorf("the producer speaks version %d of the protocol and this viewer version %d", m.Version, Version)
	case cut || count > MaxArrays || len(b) < headerBytes+count*arrayBytes:
		return fmt.Errorf("its %d bytes are not a header and its arrays", len(b))
	}
	m.Count, b = uint32(count), b[headerBytes:]
	for i := range m.Arrays() {
		a := &m.All[i]
		b = b[copy(bytesOf(a)[:arrayBytes], b):]
		a.Own, a.Affine, a.Flow = Slot{}, [3][4]float64{}, Flow{}
	}
	if err := in.decodeExtras(b); err != nil {
		return err
	}
	slots := 1
	for i := range m.Arrays() {
		if m.All[i].IsConstant() {
			slots++
		}
	}
	if n := len(in.Descriptors); n > 0 && n != slots {
		return fmt.Errorf("a frame in %d slots came with %d descriptors", slots, n)
	}
	return m.check()
}

func (in *Inbox) decodeExtras(b []byte) error {
	var texts [MaxArrays]uint8 // a bit for each tag
	for len(b) > 0 {
		var e extra
		n := copy(bytesOf(&e), b)
		if b = b[n:]; n < len(bytesOf(&e)) || int(e.length) > len(b) || e.tag <= ownTag && uint32(e.array) >= in.Count {
			return errors.New("an extra is cut short, or has no array")
		}
		if !in.take(e, b[:e.length]) {
			return fmt.Errorf("an extra of type %d and %d bytes is wrong, or one too many", e.tag, e.length)
		}
		if b = b[e.length:]; e.tag <= channelsTag {
			texts[e.array] |= 1 << e.tag
		}
	}
	for i := range in.Arrays() {
		for tag := uint16(titleTag); tag <= channelsTag; tag++ {
			if texts[i]&(1<<tag) == 0 {
				*in.All[i].text(tag) = ""
			}
		}
	}
	return nil
}

func (a *Array) text(tag uint16) *string {
	return [...]*string{titleTag: &a.Title, unitsTag: &a.Units, styleTag: &a.Style, channelsTag: &a.Channels}[tag]
}

// take passes over an extra that it does not know.
func (in *Inbox) take(e extra, data []byte) (ok bool) {
	switch e.tag {
	case affineTag:
		return fill(&in.All[e.array].Affine, data)
	case titleTag, unitsTag, styleTag, channelsTag:
		if text := in.All[e.array].text(e.tag); *text != string(data) {
			*text = strings.ToValidUTF8(string(data), "?")
		}
	case flowTag:
		return fill(&in.All[e.array].Flow, data)
	case ownTag:
		return fill(&in.All[e.array].Own, data)
	case pieceTag:
		return fill(&in.Piece, data)
	case numberTag:
		var n Number
		if ok = in.NumberCount < MaxNumbers && fill(&n, data); ok {
			in.AddNumber(n)
		}
		return ok
	case controlTag:
		var c Control
		if ok = len(in.Controls) < MaxControls && fill(&c, data) && c.Check() == nil; ok {
			in.Controls = append(in.Controls, c)
		}
		return ok
	}
	return true
}

func fill[T any](value *T, data []byte) bool {
	copy(bytesOf(value), data)
	return len(data) == len(bytesOf(value))
}
