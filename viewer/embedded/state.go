package embedded

import (
	"errors"
	"fmt"
	"image/color"
	"path/filepath"

	"github.com/go-cugl/cugl/internal/atomicfile"
	"github.com/go-cugl/cugl/scene"
	"github.com/go-cugl/cugl/viewer/internal/control"
)

var (
	// ErrState means that a view state or a property's value was refused. The message names the field.
	ErrState = errors.New("bad view state")
	// ErrNoLayer means that no layer has a name or a number. The message lists those that there are.
	ErrNoLayer = control.ErrNoLayer
)

// refusal is an ErrState whose cause can be had without the words before it.
type refusal struct{ cause error }

func (r refusal) Error() string        { return fmt.Sprintf("viewer: %v: %v", ErrState, r.cause) }
func (r refusal) Is(target error) bool { return target == ErrState }
func (r refusal) Unwrap() error        { return r.cause }

func badState(err error) error {
	if err == nil {
		return nil
	}
	return refusal{err}
}

// SavedState is a view state's file, and what a program may need of it before it has a viewer.
type SavedState struct {
	JSON          []byte      // for [Viewer.SetState]
	Width, Height int         // 0 if it has no size
	Background    color.Color // nil if it has none
	FlightLength  float64     // in seconds; 0 if it has no flight
}

// ReadState checks all of a view state's file that needs no scene.
func ReadState(path string) (SavedState, error) {
	state, picture, err := control.ReadFile(path)
	return SavedState{state, picture.Size[0], picture.Size[1], picture.Background, control.FlightOf(state)}, err
}

// State is the view as JSON: the camera, the picture's settings, the frame, the
// controls' values and each layer's style. docs/state.md has the format.
func (v *Viewer) State() ([]byte, error) {
	if err := v.check(); err != nil {
		return nil, err
	}
	v.measure()
	state, err := v.control.State()
	if err != nil {
		return nil, fmt.Errorf("viewer: state: %w", err)
	}
	return control.Indent(state)
}

// SetState takes what [Viewer.State] gives, or any part of it, such as
// {"layers": [{"mode": "mip"}]}. The picture keeps its size. A bad state changes nothing.
func (v *Viewer) SetState(state []byte) error {
	if err := v.check(); err != nil {
		return err
	}
	return badState(v.setState(state))
}

func (v *Viewer) setState(state []byte) error {
	return v.control.Do(control.Command{Action: "state", State: state, FromProgram: true})
}

// Layer finds one by its name, or by its number from 0 among those that a view
// state lists. A name may be in any letter case, and may leave out a file's extension.
func (v *Viewer) Layer(name string) (scene.Layer, error) {
	if err := v.check(); err != nil {
		return nil, err
	}
	return v.control.Find(name)
}

// Set changes some of a layer's properties, or none if one is refused. A value is
// as in a view state or a style, or a string as cugl's --set takes it:
//
//	v.Set(heat, map[string]any{"range": "300:400", "mode": scene.MIP, "unlit": true})
//
// A volume also takes a "preset", which the other values override. Its first slice
// hides it and its last brings it back, unless "mode" is given too.
func (v *Viewer) Set(layer scene.Layer, values map[string]any) (err error) {
	if err := v.check(); err != nil {
		return err
	}
	command := control.Command{Action: "set", FromProgram: true}
	for l := range v.scene.Layers() {
		if l == layer {
			command.Layer = l.ID()
		}
	}
	if command.Layer == 0 {
		return fmt.Errorf("viewer: %w such as this in the scene", ErrNoLayer)
	}
	if command.Values, err = control.Values(values); err == nil {
		err = v.control.Do(command)
	}
	return badState(err)
}

// readStartup lets the State choose the size, unless the program or -size has.
func (v *Viewer) readStartup() error {
	o := &v.opts
	if o.State == "" {
		return nil
	}
	saved, err := ReadState(o.State)
	if err != nil {
		return badState(err)
	}
	// A page has a size of its own.
	if v.startup = saved.JSON; [2]int{o.Width, o.Height} == o.defaultSize && saved.Width > 0 && (o.Serve == "" || o.Window) {
		o.Width, o.Height = saved.Width, saved.Height
	}
	return nil
}

// applyStartup comes before the first update without the layers, which that
// update may yet add, and after it with them.
func (v *Viewer) applyStartup(withLayers bool) error {
	state := v.startup
	switch {
	case state == nil:
		return nil
	case withLayers:
		v.startup = nil
	default:
		state = v.control.WithoutLayers(state)
	}
	if err := v.setState(state); err != nil {
		return badState(fmt.Errorf("%s: %w", v.opts.State, err))
	}
	return nil
}

// openState is for a user, who can undo it.
func (v *Viewer) openState(path string) error {
	saved, err := ReadState(path)
	if err != nil {
		return err
	}
	return v.do(control.Command{Action: "open", Name: filepath.Base(path), Text: string(saved.JSON)})
}

func (v *Viewer) saveState(path string) error {
	state, err := v.State()
	if err != nil {
		return err
	}
	return atomicfile.WriteBytes(path, state)
}
