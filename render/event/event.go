// Package event describes input, whichever library has the window.
package event

// Kind says what an Event reports.
type Kind uint8

// The kinds of event, with the fields that each sets.
const (
	MouseMove Kind = iota + 1 // DX, DY: the movement in pixels
	MouseDown                 // Button
	MouseUp                   // Button
	Scroll                    // DX, DY: wheel steps; DY is positive away from the user
	KeyDown                   // Key, Repeat; with Control, the Rune that it would type without, in lower case
	KeyUp                     // Key
	Text                      // Rune: a character typed in the user's layout
	Resize                    // Width, Height: the framebuffer's, in pixels
	Expose                    // the picture must be drawn again
	Drop                      // Paths
	Leave                     // the cursor has left the window
)

// Event is something that the user did.
type Event struct {
	Kind Kind

	// Every event has these. X and Y are the cursor in framebuffer pixels from
	// the top left corner.
	X, Y float64
	Held Button // the buttons that are down after the event
	Mods Modifier

	DX, DY        float64
	Button        Button
	Key           Key
	Repeat        bool
	Rune          rune
	Width, Height int
	Paths         []string
}

// Button is a mouse button, or a set of them.
type Button uint8

// The mouse buttons.
const (
	Left Button = 1 << iota
	Right
	Middle
)

// Modifier is a set of modifier keys.
type Modifier uint8

// The modifier keys.
const (
	Shift Modifier = 1 << iota
	Control
	Alt
	Super
)

// Key is a place on the keyboard. A printable key is its character on a US
// keyboard, with letters in upper case: 'A', '1', ' ', '['. The numbers are GLFW's.
type Key int

// Keys that print nothing. Function key n is KeyF1 + n - 1.
const (
	KeyEscape     Key = 256
	KeyEnter      Key = 257
	KeyTab        Key = 258
	KeyBackspace  Key = 259
	KeyDelete     Key = 261
	KeyArrowRight Key = 262
	KeyArrowLeft  Key = 263
	KeyArrowDown  Key = 264
	KeyArrowUp    Key = 265
	KeyPageUp     Key = 266
	KeyPageDown   Key = 267
	KeyHome       Key = 268
	KeyEnd        Key = 269
	KeyF1         Key = 290
)
