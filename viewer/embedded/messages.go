package embedded

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"math"

	"github.com/go-cugl/cugl/render/event"
	"github.com/go-cugl/cugl/viewer/internal/control"
)

const (
	maxPageSide = 4096
	// maxReach is how many pictures' widths away a dragged pointer may be.
	maxReach = 100
)

// message is any that the page sends. Each Type uses one group of the fields.
type message struct {
	Type string
	Seq  uint64

	Kind        string
	X, Y        float64
	Held        uint8
	Shift, Ctrl bool
	Key         string

	Width, Height int
	Scale         float32

	Hidden bool

	control.Command // whose Steps are also the wheel's
}

var pointerKinds = map[string]event.Kind{"move": event.MouseMove, "down": event.MouseDown, "up": event.MouseUp, "leave": event.Leave}

// obey changes nothing if it returns an error.
func (s *server) obey(page int, text []byte) error {
	s.control.PanelChanged() // the page waits for an answer
	var m message
	decoder := json.NewDecoder(bytes.NewReader(text))
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(&m); err != nil {
		if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
			return fmt.Errorf("%s: it cannot be the %.40s", bytes.ToLower([]byte(wrong.Field)), wrong.Value)
		}
		return err
	}
	switch m.Type {
	case "pointer", "wheel":
		return s.obeyPointer(page, &m)
	case "key":
		s.report(s.press(m.Key, false))
		return nil
	case "resize":
		return s.obeyResize(&m)
	case "do":
		return s.do(m.Command)
	case "visibility":
		s.remote.SetHidden(page, m.Hidden)
		return nil
	case "resend":
		s.feed.Resend()
		s.hurry.end()
		s.control.PictureChanged()
		return nil
	}
	return fmt.Errorf("type: there is no %.40q", m.Type)
}

func (s *server) obeyPointer(page int, m *message) error {
	kind, known := pointerKinds[m.Kind]
	if m.Type == "wheel" {
		kind, known = event.Scroll, true
	}
	switch {
	case !known:
		return fmt.Errorf("kind: there is no %.40q", m.Kind)
	case math.Abs(m.X) > maxReach || math.Abs(m.Y) > maxReach:
		return fmt.Errorf("x, y: (%v, %v) is too far from the picture", m.X, m.Y)
	case math.Abs(m.Steps) > 1000:
		return fmt.Errorf("steps: %v must be from -1000 to 1000", m.Steps)
	case m.Held > 7:
		return fmt.Errorf("held: %d must be from 0 to 7", m.Held)
	}
	// The page's buttons are numbered as the window's are.
	e := event.Event{Kind: kind, X: m.X * float64(s.frame.Width), Y: m.Y * float64(s.frame.Height), Held: event.Button(m.Held), DY: m.Steps}
	if m.Shift {
		e.Mods |= event.Shift
	}
	if m.Ctrl {
		e.Mods |= event.Control
	}
	switch last := s.pointer; {
	case last.Held != 0 && page != last.page && kind != event.MouseDown:
		return nil // a cursor in another page must not jolt a drag, or end it
	case kind == event.Scroll: // a pinch is part of its fingers' drag
		e.Held = last.Held
	}
	if kind == event.MouseMove && page == s.pointer.page {
		e.DX, e.DY = e.X-s.pointer.X, e.Y-s.pointer.Y
	}
	s.pointer = pagePointer{page, e}
	s.point(&e)
	return nil
}

// fixedSize is whether the picture keeps its size, whatever the page's.
func (s *server) fixedSize() bool { return s.sized || s.opts.Window }

func (s *server) obeyResize(m *message) error {
	switch {
	case min(m.Width, m.Height) < 1 || max(m.Width, m.Height) > maxPageSide:
		return fmt.Errorf("width, height: each of %dx%d must be 1 to %d", m.Width, m.Height, maxPageSide)
	case m.Scale < 0 || m.Scale > 16:
		return fmt.Errorf("scale: %v must be from 0 to 16", m.Scale)
	case s.fixedSize():
		return nil
	}
	s.control.Scale = max(m.Scale, 1)
	s.control.PictureChanged()
	return s.surface.(*offScreen).framebuffer.Resize(m.Width, m.Height)
}
