package viewer

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/go-cugl/cugl/internal/atomicfile"
	"github.com/go-cugl/cugl/internal/viewstate"
	"github.com/go-cugl/cugl/scene"
)

// ErrState means that a view state was refused. The message names the field.
var ErrState = errors.New("bad view state")

// State is the view as JSON: the camera, the picture's settings, the frame, the
// sliders and each layer's style. docs/state.md has the format.
func (v *Viewer) State() ([]byte, error) {
	if err := v.check(); err != nil {
		return nil, err
	}
	state, err := viewstate.Marshal(v.view(), v.scene)
	if err != nil {
		return nil, fmt.Errorf("viewer: state: %w", err)
	}
	return viewstate.Indent(state)
}

// SetState takes what [Viewer.State] gives, or any part of it, such as
// {"layers": [{"mode": "mip"}]}. The picture keeps its size. A bad state changes nothing.
func (v *Viewer) SetState(state []byte) error {
	if err := v.check(); err != nil {
		return err
	}
	return badState(v.setState(state, v.scene))
}

func badState(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("viewer: %w: %w", ErrState, err)
}

func (v *Viewer) view() viewstate.View {
	view := viewstate.View{
		Size:  [2]int{cmp.Or(v.frame.Width/v.opts.Supersample, v.opts.Width), cmp.Or(v.frame.Height/v.opts.Supersample, v.opts.Height)},
		Scale: v.surface.Scale(), Background: v.opts.Background, Overlays: uint8(v.opts.Overlays),
		Camera: v.rig.camera, Frame: v.timeline.frame, Parameters: map[string]float32{},
	}
	if width, height := v.surface.FramebufferSize(); width*height > 0 {
		view.Size = [2]int{width / v.opts.Supersample, height / v.opts.Supersample}
	}
	for _, s := range v.sliders {
		view.Parameters[s.Name] = *s.Value
	}
	return view
}

// setState leaves the layers alone if sc is nil.
func (v *Viewer) setState(state []byte, sc *scene.Scene) error {
	view := v.view()
	view.Frame, view.Parameters = -1, nil // to tell what was given
	if err := viewstate.Apply(state, &view, sc, v.accept); err != nil {
		return err
	}
	v.rig.camera, v.opts.Background, v.opts.Overlays = view.Camera, view.Background, Overlay(view.Overlays)
	for name, value := range view.Parameters {
		*v.slider(name).Value = value
	}
	if s, ok := v.surface.(*offScreen); ok && (v.server == nil || v.sized) {
		s.scale = view.Scale
	}
	v.stale = v.opts.watched()
	return nil
}

// accept is the last check of a state, and so may go to its frame.
func (v *Viewer) accept(view *viewstate.View) error {
	for _, name := range slices.Sorted(maps.Keys(view.Parameters)) {
		s := v.slider(name)
		if s == nil {
			return fmt.Errorf("parameters: the program has no slider %.40q", name)
		} else if err := s.accept(view.Parameters[name]); err != nil && view.Parameters[name] != *s.Value {
			return fmt.Errorf("parameters.%s: %w", name, err)
		}
	}
	if view.Frame < 0 {
		return nil
	}
	if err := v.seek(view.Frame); err != nil {
		return fmt.Errorf("frame: %w", err)
	}
	return nil
}

// readStartup lets the State choose the size, unless the program or -size has.
func (v *Viewer) readStartup() (err error) {
	o := &v.opts
	if o.State == "" {
		return nil
	}
	var view viewstate.View
	if v.startup, view, err = viewstate.ReadFile(o.State); err != nil {
		return badState(err)
	}
	// A page has a size of its own.
	if [2]int{o.Width, o.Height} == o.defaultSize && view.Size[0] > 0 && (o.Serve == "" || o.Window) {
		o.Width, o.Height = view.Size[0], view.Size[1]
	}
	return nil
}

// applyStartup comes before the first update without the layers, which that
// update may yet add, and after it with them.
func (v *Viewer) applyStartup(withLayers bool) error {
	if v.startup == nil {
		return nil
	}
	state := v.startup
	var sc *scene.Scene
	if withLayers {
		sc, v.startup = v.scene, nil
	}
	if err := v.setState(state, sc); err != nil {
		return badState(fmt.Errorf("%s: %w", v.opts.State, err))
	}
	v.stale = withLayers || v.stale
	return nil
}

func (v *Viewer) loadState(path string) error {
	state, _, err := viewstate.ReadFile(path)
	if err != nil {
		return err
	}
	return v.setState(state, v.scene)
}

func (v *Viewer) saveState(path string) error {
	state, err := v.State()
	if err != nil {
		return err
	}
	return atomicfile.WriteBytes(path, state)
}
