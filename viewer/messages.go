package viewer

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"math"

	"github.com/go-cugl/cugl/render/window"
	"github.com/go-cugl/cugl/scene"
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
	X, Y, Steps float64
	Held        uint8
	Shift       bool
	Key         string

	Width, Height int
	Scale         float32

	State        json.RawMessage
	Action, Name string
	Layer        int
}

var pointerKinds = map[string]window.Kind{"move": window.MouseMove, "down": window.MouseDown, "up": window.MouseUp, "leave": window.Leave}

// obey changes nothing if it returns an error.
func (s *server) obey(text []byte) error {
	s.viewStale = true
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
		return s.obeyPointer(&m)
	case "key":
		s.report(s.press(m.Key, false))
		return nil
	case "resize":
		return s.obeyResize(&m)
	case "set":
		if m.State == nil {
			return errors.New("state: it is missing")
		}
		return s.setState(m.State, s.scene)
	case "preset":
		return s.obeyPreset(&m)
	case "do":
		return s.obeyAction(&m)
	}
	return fmt.Errorf("type: there is no %.40q", m.Type)
}

func (s *server) obeyPointer(m *message) error {
	kind, known := pointerKinds[m.Kind]
	if m.Type == "wheel" {
		kind, known = window.Scroll, true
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
	e := window.Event{Kind: kind, X: m.X * float64(s.frame.Width), Y: m.Y * float64(s.frame.Height), Held: window.Button(m.Held), DY: m.Steps}
	if m.Shift {
		e.Mods = window.Shift
	}
	// A drag has its own last place, so that a cursor hovering in another page does not jolt it.
	last := &s.hover
	if e.Held != 0 {
		last = &s.anchor
	}
	if kind == window.MouseMove {
		e.DX, e.DY = e.X-last[0], e.Y-last[1]
	}
	*last = [2]float64{e.X, e.Y}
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
	surface := s.surface.(*offScreen)
	surface.scale, s.stale = max(m.Scale, 1), true
	return surface.framebuffer.Resize(m.Width, m.Height)
}

func (s *server) obeyPreset(m *message) error {
	l, err := s.layer(m.Layer)
	if err != nil {
		return err
	}
	volume, ok := l.(*scene.Volume)
	if !ok {
		return errors.New("layer: presets are for volumes")
	}
	if err := s.usePreset(volume, m.Name); err != nil {
		return fmt.Errorf("name: %w", err)
	}
	return nil
}

func (s *server) obeyAction(m *message) error {
	switch m.Action {
	case "reset":
		s.rig.reset()
	case "pause", "play":
		s.setPaused(m.Action == "pause")
		return nil
	case "step":
		s.step()
	case "+x", "+y", "+z":
		s.lookAlong(int(m.Action[1]-'x'), 1)
	case "-x", "-y", "-z":
		s.lookAlong(int(m.Action[1]-'x'), -1)
	case "refit", "select":
		l, err := s.layer(m.Layer)
		if err != nil {
			return err
		}
		if m.Action == "refit" {
			return s.refit(l)
		}
		s.choice.layer = l
	default:
		return fmt.Errorf("action: there is no %.40q", m.Action)
	}
	s.stale = true
	return nil
}
