package embedded

import (
	"fmt"
	"time"

	"github.com/go-cugl/cugl/scene"
)

// sharpenEvery is the time between the draws of a still picture that waits for bricks.
const sharpenEvery = 4 * time.Millisecond

// sharpen calls draw, in which paged volumes show what they have, unless the picture is to be saved.
func (v *Viewer) sharpen(saved bool, draw func() error) error {
	v.scene.SetProgressive(!saved)
	defer v.scene.SetProgressive(false)
	err := draw()
	if err != nil && v.hud.screenshot && !v.opts.keepsFrame() { // which must not end the viewer
		v.hud.screenshot = false
		v.warn(fmt.Sprint("No picture was saved: ", err))
		return v.sharpen(false, draw)
	} else if err != nil {
		return err
	}
	v.tracing.unfinished, v.tracing.due = v.opts.watched() && !v.scene.Converged(), time.Now().Add(sharpenEvery)
	if err = v.reportShortfall(saved); v.tracing.unfinished {
		v.setCaption(&v.hud.progress, "Reading detail")
	} else {
		v.setCaption(&v.hud.progress, v.shortfall)
	}
	return err
}

// reportShortfall tells of each new thing that the scene has left out, which fails a saved picture.
func (v *Viewer) reportShortfall(saved bool) error {
	err := v.scene.Shortfall()
	switch {
	case err == nil:
		v.shortfall = ""
	case saved && v.opts.keepsFrame():
		return err
	case err.Error() != v.shortfall:
		v.shortfall = err.Error()
		v.warn(v.shortfall)
	}
	if saved && err != nil {
		v.hud.screenshot = false
	}
	return nil
}

func (v *Viewer) hasPages() bool {
	for l := range v.scene.Layers() {
		if volume, ok := l.(*scene.Volume); ok && volume.IsPaged() {
			return true
		}
	}
	return false
}
