package embedded

import (
	"errors"

	"github.com/go-cugl/cugl/scene"
)

// Reset makes the viewer as [Open] would with these options, but keeps what is slow to
// make: the device with its kernels, OpenGL, the scene's targets, the window, and the
// server with its pages. It closes every layer. It is for drawing one picture after another.
//
// Window, Serve and Samples must be as they were, and a window keeps its size. Call it
// between Runs, while no other goroutine may call Stop. Bad options change nothing.
func (v *Viewer) Reset(opts Options) error {
	if err := v.check(); err != nil {
		return err
	}
	next := &Viewer{opts: opts}
	if err := next.checkOptions(); err != nil {
		return err
	}
	o := &next.opts
	if v.guest != nil || o.Window != v.opts.Window || o.Serve != v.opts.Serve || o.Samples != v.opts.Samples {
		return badOptions(errors.New("a Reset cannot change Window, Serve or Samples, and is not for a program's own loop"))
	}
	err := errors.Join(checkPictureRoom(o.Supersample*o.Width, o.Supersample*o.Height, 8), v.scene.SetLighting(scene.Lighting{}), v.surface.SetTitle(o.Title))
	followsPage := o.Serve != "" && !next.sized
	if s, is := v.surface.(*offScreen); is && err == nil && !followsPage {
		err = s.framebuffer.Resize(o.Supersample*o.Width, o.Supersample*o.Height)
	}
	if err != nil {
		return err
	}
	for l := range v.scene.Layers() {
		err = errors.Join(err, l.Close())
	}
	for _, c := range v.cuts {
		err = errors.Join(err, c.view.Close())
	}
	if v.hud.meter != nil {
		err = errors.Join(err, v.hud.meter.Close())
	}
	v.scene.TimeKernels(nil, nil)
	v.scene.SetPostProcess(nil)

	scale := v.control.Scale
	*v = Viewer{
		opts: next.opts, sized: next.sized, startup: next.startup, reel: next.reel,
		surface: v.surface, context: v.context, stream: v.stream, scene: v.scene, server: v.server,
		outlines: v.outlines, readback: v.readback, hud: hud{painter: v.hud.painter},
	}
	if v.takeControl(); followsPage {
		v.control.Scale = scale
	}
	v.server.forget()
	return err
}
