package control

import (
	"encoding/json"
	"fmt"

	"github.com/go-gl/mathgl/mgl64"

	"github.com/go-cugl/cugl/scene"
)

// Command is one thing that someone asks for. The table of actions says which fields each uses.
type Command struct {
	Action string
	Layer  int // an ID, or 0 for the selected layer
	Name   string
	Values map[string]json.RawMessage // by property; a string is read as people type values
	State  json.RawMessage
	Text   string
	By     [2]float64
	Steps  float64
	At     mgl64.Vec3 // in the world

	// Gesture, if set, makes one step of the history with the commands just before that have the same.
	Gesture string
	// FromProgram keeps a command out of the history.
	FromProgram bool `json:"-"`
}

// actions check a command, and plan its changes.
var actions = map[string]func(*edit, Command) error{
	"state":  (*edit).setState,  // State is any part of a view state
	"open":   (*edit).openState, // Text is the content of the file Name
	"set":    (*edit).set,       // Values of a Layer
	"adjust": (*edit).adjust,    // as set, for someone who is looking at the result
	"select": (*edit).selectLayer,
	"refit":  (*edit).refit,
	"revert": (*edit).revert,
	"next":   (*edit).next,        // Steps through the choices of Name: layer, mode, colors or preset
	"toggle": (*edit).toggle,      // Name is visible, ortho or an overlay
	"range":  (*edit).changeRange, // By scales it and shifts it

	"light":      func(e *edit, c Command) error { return e.setLight(jsonOf(c.Values)) }, // Values as in a state
	"next-light": (*edit).nextLight,                                                      // Steps through its modes
	"aim-light":  (*edit).aimLight,                                                       // By is the key light's place, as the eye sees it

	"toggle-slice": (*edit).toggleSlice, // across the axis Name
	"move-slice":   (*edit).moveSlice,   // by Steps voxels

	"orbit": (*edit).orbit, // By is yaw and pitch
	"pan":   (*edit).pan,   // By is in the picture's shorter sides
	"zoom":  (*edit).zoom,  // Steps, towards the place that is By from the centre
	"look":  (*edit).look,  // from the side Name, such as -x
	"reset": (*edit).resetViews,

	"panes":            (*edit).choosePanes, // Text is their list
	"toggle-panes":     (*edit).togglePanes,
	"toggle-crosshair": (*edit).toggleCrosshair,
	"place":            (*edit).place,      // the cursor At a point, within the pane Name if there is one
	"scroll":           (*edit).scroll,     // the pane Name by Steps voxels
	"pan-slices":       (*edit).panSlices,  // by At
	"zoom-slices":      (*edit).zoomSlices, // Steps, towards At
	"contrast":         (*edit).contrast,   // as range, for slices

	"pause":       func(e *edit, _ Command) error { return e.setPaused(true) },
	"play":        func(e *edit, _ Command) error { return e.setPaused(false) },
	"toggle-play": (*edit).togglePlay,
	"step":        (*edit).step,
	"seek":        (*edit).seek, // Steps frames on, or to the Name first or last

	"parameters": func(e *edit, c Command) error { return e.setParameters(c.Values, false) }, // Values of the program's controls
	"press":      (*edit).pressButton,                                                        // of that Name

	"add-keyframe":  (*edit).addKeyframe,
	"toggle-flight": (*edit).toggleFlight,

	"undo": (*edit).undo,
	"redo": (*edit).redo,
}

// Do changes nothing if it refuses the command. It also returns the errors of the program's callbacks, which come last.
func (c *Controller) Do(command Command) error {
	c.PanelChanged() // a page waits for the answer, even to a refusal
	action, known := actions[command.Action]
	if !known {
		return fmt.Errorf("action: there is no %.40q", command.Action)
	}
	c.dressNewcomers() // a command overrides the state that waited for its layer
	e := edit{Controller: c}
	if err := action(&e, command); err != nil {
		return err
	}
	if err := e.settleLogarithms(); err != nil {
		return err
	}
	before, err := c.commit(e.changes)
	if command.FromProgram {
		c.history.rebase(e.changes)
	} else {
		c.history.record(step{e.label, command.Gesture, append(e.pinned, before...)}, before)
	}
	if err != nil {
		return err
	}
	for _, finish := range e.afterwards {
		finish()
	}
	if e.notice != "" && !command.FromProgram {
		c.opts.Notify(e.notice)
	}
	return c.tellProgram()
}

// edit is what a command will do, once all of it has been checked.
type edit struct {
	*Controller
	changes    []change
	pinned     []change // what undoing must set as well
	afterwards []func() // what is no part of the history
	label      string   // for the history; by default that of the first change
	notice     string

	isSaved bool                   // it applies a state that has a version, as a file does
	matched map[string]scene.Layer // by the names in that state
}

func (e *edit) change(v variable, value any) { e.changes = append(e.changes, change{v, value}) }
func (e *edit) then(finish func())           { e.afterwards = append(e.afterwards, finish) }

// address names a variable. The view's own have the layer 0.
type address struct {
	layer int
	name  string
}

// variable is anything that an edit can set. Its values are comparable.
type variable struct {
	address
	label string
	get   func() any // nil once its layer has gone
	put   func(any) error
	aside bool // it is no part of its layer's look, so reverting leaves it
}

type change struct {
	variable
	value any
}

// pointerTo is a variable of the view's.
func pointerTo[T comparable](label string, target *T) variable {
	return variable{
		address: address{name: label}, label: label,
		get: func() any { return *target }, put: func(value any) error { *target = value.(T); return nil },
	}
}

// commit gives the changes that take back those which had an effect. It can fail
// only for a reason that no check can foresee, such as a frame's file having gone.
func (c *Controller) commit(changes []change) (before []change, err error) {
	for _, ch := range changes {
		old := ch.get()
		if old == nil {
			continue
		}
		if err := ch.put(ch.value); err != nil {
			return before, err
		}
		if ch.get() != old {
			before = append(before, change{ch.variable, old})
			c.PictureChanged()
		}
	}
	return before, nil
}
