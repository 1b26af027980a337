package embedded

import (
	"cmp"
	"errors"
	"fmt"
	"image"
	"io/fs"
	"os"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/go-cugl/cugl/cudamem"
	"github.com/go-cugl/cugl/internal/atomicfile"
	"github.com/go-cugl/cugl/internal/picture"
	"github.com/go-cugl/cugl/internal/zero"
	"github.com/go-cugl/cugl/interop"
)

// show draws a frame and presents it. The last is saved, and each frame of a recording counts as that.
func (v *Viewer) show(last bool) error {
	// The timing overlay tells of earlier frames, so one that may stay on show is drawn twice.
	if h := &v.hud; Overlay(v.control.Overlays)&Timing != 0 && (!h.measured || !h.fleeting && !v.mouse.dragging) {
		if h.measured {
			h.meter.Forget()
		}
		if err := v.present(false); err != nil {
			return err
		}
	}
	if err := v.present(last); err != nil || !last {
		return err
	}
	return v.finishTracing()
}

func (v *Viewer) present(last bool) error {
	v.aim()
	v.shown = v.control.Revisions().Picture
	saved := last && v.opts.keepsFrame() || v.hud.screenshot
	figure := func() error { return v.timed(v.drawFigure) }
	if err := v.hurried(saved, func() error { return v.progressively(saved, figure) }); err != nil {
		return err
	}
	if err := v.drawOverlays(); err != nil {
		return err
	}
	if v.hud.screenshot && !v.tracing.unfinished {
		v.hud.screenshot = false
		v.saveNumbered(".png", v.savePicture)
	}
	if last && !v.tracing.unfinished {
		if err := v.save(); err != nil {
			return err
		}
	}
	if err := v.server.capture(); err != nil {
		return err
	}
	if err := v.swapWithCaptions(); err != nil {
		return err
	}
	return v.stopTiming()
}

// drawFigure draws the scene in the room that the legends leave. Ranges and labels
// are known only after a draw, so it draws again if they need other room than expected.
func (v *Viewer) drawFigure() error {
	if err := v.fitVisible(); err != nil {
		return err
	}
	if s := &v.hud.legends; s.width == 0 || !v.shows(ColorBar) || s.frame != image.Pt(v.frame.Width, v.frame.Height) {
		if _, err := v.arrangeLegends(); err != nil {
			return err
		}
	}
	if err := v.drawScene(); err != nil {
		return err
	}
	if moved, err := v.arrangeLegends(); err != nil || !moved {
		return err
	}
	return v.drawScene()
}

func (v *Viewer) drawScene() error {
	f := &v.frame
	if err := cmp.Or(v.makeRoomForBox(), v.surface.begin(f.Width, f.Height, v.background()), v.drawBehind()); err != nil {
		return err
	}
	return v.drawPanes()
}

// background is premultiplied.
func (v *Viewer) background() mgl32.Vec4 {
	r, g, b, a := v.control.Background.RGBA()
	if a == 0 && v.opts.watched() {
		a = 0xffff
	} else if v.opts.watched() {
		r, g, b, a = r*0xffff/a, g*0xffff/a, b*0xffff/a, 0xffff
	}
	return mgl32.Vec4{float32(r) / 0xffff, float32(g) / 0xffff, float32(b) / 0xffff, float32(a) / 0xffff}
}

// saveOnQuit draws once more, because a swap loses the frame. So it does for one that
// nobody saw, since drawing fits the ranges that a state has.
func (v *Viewer) saveOnQuit() error {
	undrawn := v.unseen && v.pictureDue()
	if v.unseen = false; (!v.opts.keepsFrame() || v.recording()) && !undrawn && !v.hud.screenshot {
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
	if v.recording() {
		return v.record()
	} else if v.opts.Capture == nil {
		return v.savePicture(v.opts.Output)
	}
	img, err := v.readPicture()
	if err == nil {
		*v.opts.Capture = *img
	}
	return err
}

func (v *Viewer) savePicture(path string) error {
	img, err := v.readPicture()
	if err != nil {
		return err
	}
	return picture.Save(path, img)
}

func (v *Viewer) readPicture() (*image.NRGBA, error) {
	if err := checkPictureRoom(v.frame.Width, v.frame.Height, 5); err != nil { // with its shrunk copy
		return nil, err
	}
	img, err := v.readSamples()
	if err != nil {
		return nil, err
	}
	opaque := v.background().W() == 1 // a screen ignores the alpha that geometry writes
	return picture.Shrink(img, v.opts.Supersample, opaque), nil
}

func (v *Viewer) readSamples() (*image.RGBA, error) {
	size := cudamem.Size{W: v.frame.Width, H: v.frame.Height}
	if v.context.Route() != interop.ZeroCopy || v.opts.watched() || size.W*size.H > mostPinnedPixels {
		return v.surface.read(size.W, size.H)
	}
	return v.readback.read(v.context, v.stream, size, v.lent)
}

// LendPixels offers memory that each [Options.Capture] may use in place of new pixels, which saves time on a card.
func (v *Viewer) LendPixels(pixels []byte) { zero.IfNil(v).lent = pixels }

// Snapshot draws the picture as it is now, with all its samples, and returns it. Call it between Runs.
func (v *Viewer) Snapshot() (*image.NRGBA, error) {
	if err := v.check(); err != nil {
		return nil, err
	} else if !v.announced || v.guest != nil || v.recording() {
		return nil, badOptions(errors.New("a Snapshot needs an earlier Run, and no recording"))
	}
	defer func(before *image.NRGBA) { v.opts.Capture = before }(v.opts.Capture)
	img := new(image.NRGBA)
	v.opts.Capture = img
	return img, v.saveOnQuit()
}

// saveNumbered writes the first of cugl-001, cugl-002, ... that the working folder lacks, and says how it went.
func (v *Viewer) saveNumbered(extension string, write func(path string) error) {
	for number := 1; ; number++ {
		path := fmt.Sprintf("cugl-%03d%s", number, extension)
		_, err := os.Lstat(path)
		if err == nil || v.opts.Output != "" && atomicfile.Same(path, v.opts.Output) {
			continue
		}
		if errors.Is(err, fs.ErrNotExist) {
			err = write(path)
		}
		outcome := "Saved " + path
		if err != nil {
			outcome = err.Error()
		}
		v.warn(outcome)
		return
	}
}
