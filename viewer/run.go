package viewer

import (
	"fmt"
	"time"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/go-cugl/cugl/cudamem"
	"github.com/go-cugl/cugl/internal/picture"
	"github.com/go-cugl/cugl/render"
)

const (
	fixedDt = 1.0 / 60
	// longestDt keeps one slow frame from throwing a simulation off.
	longestDt = 0.1
	idleWait  = time.Hour
)

// Frame describes the frame being made. It is valid during the call that gets it.
type Frame struct {
	Stream *cudamem.Stream
	Index  int     // how many updates came before
	Time   float64 // the sum of their Dt
	// Dt is the seconds that this update should cover: 1/60 when there is an
	// Output or a Capture, otherwise the length of the last frame, but at most 0.1.
	Dt float32

	Width, Height    int // in pixels
	View, Projection mgl32.Mat4
	Pointer          Pointer // as of the latest update
}

// Run draws frames until the user quits or [Options.Frames] are done, then saves
// the Output. Each frame starts with a call to update, unless it is paused; an
// error from there ends Run and saves nothing. With a nil update the scene is
// still, and is drawn only when an event changes the picture.
//
// The loop allocates nothing.
func (v *Viewer) Run(update func(*Frame) error) error {
	if v == nil || v.surface == nil || v.closed {
		return fmt.Errorf("viewer: %w", render.ErrClosed)
	}
	if !v.announced {
		v.announced = true
		_, _ = fmt.Fprintf(v.opts.Notices, "cugl: %v\n", v.context) // a lost notice spoils no frame
	}
	v.frame = Frame{Stream: v.stream, Dt: fixedDt, Width: v.opts.Width, Height: v.opts.Height}
	v.quit = false
	v.aim()
	var clock clock
	for drawn, stale := 0, true; ; {
		width, height := v.surface.FramebufferSize()
		busy := stale || !v.paused && (update != nil || v.opts.Frames > 0)
		var timeout time.Duration
		if !busy || width*height == 0 {
			timeout, clock.running = idleWait, false
		}
		changed, err := v.handleEvents(timeout)
		if err != nil {
			return err
		}
		if v.quit {
			return v.saveOnQuit()
		}
		stale = stale || changed
		if width, height = v.surface.FramebufferSize(); !busy && !stale || width*height == 0 {
			continue
		}
		// Some drivers resize their buffers only in the next swap, so draw a new size twice.
		stale = width != v.frame.Width || height != v.frame.Height
		v.frame.Width, v.frame.Height = width, height
		if err := v.advance(update, &clock); err != nil {
			return err
		}
		drawn++
		if err := v.show(drawn == v.opts.Frames); err != nil || drawn == v.opts.Frames {
			return err
		}
	}
}

// clock counts updates and their time.
type clock struct {
	updates int
	elapsed float64
	last    time.Time
	running bool // whether last is the frame just before
}

func (v *Viewer) advance(update func(*Frame) error, c *clock) error {
	if update == nil || v.paused {
		return nil
	}
	now, dt := time.Now(), fixedDt
	if c.running && !v.opts.keepsFrame() {
		dt = min(now.Sub(c.last).Seconds(), longestDt)
	}
	v.frame.Index, v.frame.Time, v.frame.Dt = c.updates, c.elapsed, float32(dt)
	*c = clock{updates: c.updates + 1, elapsed: c.elapsed + dt, last: now, running: true}
	v.aim()
	v.frame.Pointer = v.mouse.take(&v.frame)
	return update(&v.frame)
}

// aim brings the frame's matrices up to date with the camera and the layers.
func (v *Viewer) aim() {
	aspect := float32(v.frame.Width) / float32(v.frame.Height)
	v.rig.follow(v.scene.Bounds(), aspect)
	v.frame.View, v.frame.Projection = v.rig.camera.View(), v.rig.camera.Projection(aspect)
}

func (v *Viewer) show(last bool) error {
	v.aim()
	f := &v.frame
	if last && v.opts.keepsFrame() {
		if err := v.scene.Settle(v.stream); err != nil {
			return err
		}
	}
	if err := v.surface.begin(f.Width, f.Height, v.background); err != nil {
		return err
	}
	for _, draw := range v.geometry {
		if err := draw(f); err != nil {
			return err
		}
	}
	if err := v.scene.Draw(v.stream, f.View, f.Projection); err != nil {
		return err
	}
	if last {
		if err := v.save(); err != nil {
			return err
		}
	}
	return v.surface.Swap()
}

// saveOnQuit draws once more, because a swap loses the frame.
func (v *Viewer) saveOnQuit() error {
	if v.opts.Output == "" {
		return v.stream.Sync()
	}
	if width, height := v.surface.FramebufferSize(); width*height > 0 {
		v.frame.Width, v.frame.Height = width, height
	}
	return v.show(true)
}

// save waits first, so that a kernel's fault is reported and spoils no file.
func (v *Viewer) save() error {
	if err := v.stream.Sync(); err != nil || !v.opts.keepsFrame() {
		return err
	}
	img, err := v.surface.read(v.frame.Width, v.frame.Height)
	if err != nil {
		return err
	}
	// A screen ignores the alpha that geometry writes.
	if v.background.W() == 1 {
		for alpha := 3; alpha < len(img.Pix); alpha += 4 {
			img.Pix[alpha] = 255
		}
	}
	if v.opts.Capture != nil {
		*v.opts.Capture = *img
		return nil
	}
	return picture.Save(v.opts.Output, img)
}
