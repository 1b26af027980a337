package embedded

import (
	"fmt"

	"github.com/go-gl/mathgl/mgl64"

	"github.com/go-cugl/cugl/internal/zero"
	"github.com/go-cugl/cugl/scene"
	"github.com/go-cugl/cugl/viewer/internal/control"
)

// CheckPanes finds a mistake in a list for [Options.Panes].
func CheckPanes(list string) error {
	_, err := control.ParseLayout(list)
	return err
}

// SetPanes replaces [Options.Panes].
func (v *Viewer) SetPanes(list string) error {
	if err := v.check(); err != nil {
		return err
	}
	return badOptions(v.control.Do(control.Command{Action: "panes", Text: list, FromProgram: true}))
}

// Cursor is the centre of the voxel, in the world, that the panes' slices go
// through. It starts in the middle of the first volume. ok is false if there is none.
func (v *Viewer) Cursor() (at mgl64.Vec3, ok bool) {
	if v.check() != nil {
		return at, false
	}
	return v.control.Cursor()
}

// SetCursor moves the cursor to the voxel that is nearest a point of the world.
func (v *Viewer) SetCursor(at mgl64.Vec3) error {
	if err := v.check(); err != nil {
		return err
	}
	if err := v.control.Do(control.Command{Action: "place", At: at, FromProgram: true}); err != nil {
		return fmt.Errorf("viewer: set cursor: %w", err)
	}
	return nil
}

// Face turns the camera to look squarely at a slice, in parallel projection and the
// same way up as a pane. The next frame fits it to the scene.
func (v *Viewer) Face(slice *scene.Slice) {
	if camera := zero.IfNil(v).Camera(); slice.Volume() != nil {
		control.FacingOf(slice).Aim(camera)
		camera.Distance = 0
	}
}
