package window

import "github.com/go-cugl/cugl/render/event"

// Event is something that the user did. Package [event] describes it and its parts.
type Event = event.Event

// The parts of an [Event].
type (
	Kind     = event.Kind
	Button   = event.Button
	Modifier = event.Modifier
	Key      = event.Key
)

// The kinds of event.
const (
	MouseMove = event.MouseMove
	MouseDown = event.MouseDown
	MouseUp   = event.MouseUp
	Scroll    = event.Scroll
	KeyDown   = event.KeyDown
	KeyUp     = event.KeyUp
	Text      = event.Text
	Resize    = event.Resize
	Expose    = event.Expose
	Drop      = event.Drop
	Leave     = event.Leave
)

// The mouse buttons and the modifier keys.
const (
	Left    = event.Left
	Right   = event.Right
	Middle  = event.Middle
	Shift   = event.Shift
	Control = event.Control
	Alt     = event.Alt
	Super   = event.Super
)

// Keys that print nothing. Function key n is KeyF1 + n - 1.
const (
	KeyEscape     = event.KeyEscape
	KeyEnter      = event.KeyEnter
	KeyTab        = event.KeyTab
	KeyBackspace  = event.KeyBackspace
	KeyDelete     = event.KeyDelete
	KeyArrowRight = event.KeyArrowRight
	KeyArrowLeft  = event.KeyArrowLeft
	KeyArrowDown  = event.KeyArrowDown
	KeyArrowUp    = event.KeyArrowUp
	KeyPageUp     = event.KeyPageUp
	KeyPageDown   = event.KeyPageDown
	KeyHome       = event.KeyHome
	KeyEnd        = event.KeyEnd
	KeyF1         = event.KeyF1
)
