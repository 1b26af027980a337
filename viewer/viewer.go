// Package viewer runs a program's frames in a window, or with no display into a
// PNG. It owns the OpenGL context, the device, a stream, a scene and a camera.
//
// In the window, drag to orbit; drag with the right or middle button or with
// Shift to pan; turn the wheel to zoom. Space pauses, r resets the camera, and
// Esc or q quits. [Options.Flat] and [Options.KeepLeftButton] change the mouse's part.
//
// A Viewer belongs to the goroutine that made it.
package viewer

import (
	"errors"
	"fmt"
	"image/color"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/go-cugl/cugl/cudamem"
	"github.com/go-cugl/cugl/internal/atomicfile"
	"github.com/go-cugl/cugl/interop"
	"github.com/go-cugl/cugl/render"
	"github.com/go-cugl/cugl/scene"
)

// Viewer is a window, or a picture off screen, and all that draws into it.
type Viewer struct {
	opts       Options
	background mgl32.Vec4
	surface    surface
	context    *interop.Context
	stream     *cudamem.Stream
	scene      *scene.Scene
	geometry   []func(*Frame) error

	rig   rig
	mouse mouse
	frame Frame

	announced, paused, quit, closed bool
}

// New makes an OpenGL context current on the calling goroutine and pairs it with
// a device. It fails at once if the Output could not be written.
func New(opts Options) (*Viewer, error) {
	opts = opts.withDefaults()
	if err := opts.check(); err != nil {
		return nil, err
	}
	if opts.Output != "" {
		if err := atomicfile.Check(opts.Output); err != nil {
			return nil, err
		}
	}
	v := &Viewer{opts: opts, background: opts.clearColor(), rig: newRig()}
	if opts.Flat {
		v.rig = newFlatRig()
	}
	if err := v.open(); err != nil {
		_ = v.Close() // the first failure is the one to report
		return nil, err
	}
	return v, nil
}

func (v *Viewer) open() (err error) {
	if v.surface, err = openSurface(v.opts); err != nil {
		return err
	}
	if v.context, err = interop.NewContext(interop.Options{}); err != nil {
		return err
	}
	if v.stream, err = v.Device().NewStream(); err != nil {
		return err
	}
	if v.scene, err = scene.New(v.context); err != nil {
		return err
	}
	v.scene.SetHostDepth(false)
	return nil
}

// clearColor is premultiplied.
func (o Options) clearColor() mgl32.Vec4 {
	if o.Capture == nil {
		return opaque(o.Background)
	}
	_, _, _, alpha := o.Background.RGBA()
	return opaque(o.Background).Mul(float32(alpha) / 0xffff)
}

func opaque(c color.Color) mgl32.Vec4 {
	straight := color.NRGBA64Model.Convert(c).(color.NRGBA64)
	return mgl32.Vec3{float32(straight.R), float32(straight.G), float32(straight.B)}.Mul(1.0 / 0xffff).Vec4(1)
}

// Device is where kernels run.
func (v *Viewer) Device() *cudamem.Device { return v.context.Device() }

// Context is for registering and mapping the program's own OpenGL objects.
func (v *Viewer) Context() *interop.Context { return v.context }

// Stream is every frame's stream, for work before the first.
func (v *Viewer) Stream() *cudamem.Stream { return v.stream }

// Scene holds the layers that each frame draws.
func (v *Viewer) Scene() *scene.Scene { return v.scene }

// Camera may be changed at any time. It starts at a three-quarter view with +z
// up, or as [Options.Flat] says. Unless the program sets its Distance, as Fit does,
// the first frame that has something to show aims it so that this fills the picture.
func (v *Viewer) Camera() *render.Camera { return &v.rig.camera }

// AddGeometry has draw called in every frame, also while paused, to draw with
// OpenGL after the clear and before the scene. The depth that it writes hides
// what lies behind. bounds encloses it, for the camera.
func (v *Viewer) AddGeometry(bounds render.Bounds, draw func(*Frame) error) {
	v.rig.geometry = union(v.rig.geometry, bounds)
	if draw != nil {
		v.geometry = append(v.geometry, draw)
		v.scene.SetHostDepth(true)
	}
}

// Close frees the viewer and all that was made on its device and contexts.
// Closing again does nothing.
func (v *Viewer) Close() error {
	if v == nil || v.closed {
		return nil
	}
	var err error
	if v.scene != nil {
		err = v.scene.Close()
	}
	err = errors.Join(err, v.context.Close())
	if v.surface != nil {
		err = errors.Join(err, v.surface.Close())
	}
	// On another goroutine nothing was freed, and the right one may try again.
	v.closed = !errors.Is(err, render.ErrWrongThread)
	if err != nil {
		return fmt.Errorf("viewer: close: %w", err)
	}
	return nil
}
