package viewer

import (
	"cmp"
	"errors"
	"flag"
	"fmt"
	"image"
	"image/color"
	"io"
	"os"

	"github.com/go-cugl/cugl/internal/picture"
)

// ErrOptions means that the [Options] cannot be met as they stand.
var ErrOptions = errors.New("bad options")

// Options configures a [Viewer]. The zero value opens a window that stays until
// the user closes it.
type Options struct {
	Title         string      // of the window; default "cugl"
	Width, Height int         // default 1280 and 720; at most 16384
	Samples       int         // samples a pixel; 0 turns multisampling off
	Background    color.Color // default nearly black; only Capture heeds its alpha

	// Flat is for two dimensions: the camera is orthographic and looks from +z
	// with +y up, a drag pans, and the wheel zooms about the cursor.
	Flat bool
	// KeepLeftButton leaves plain drags with the left button to the program; see
	// [Pointer]. The other ways to move the camera remain.
	KeepLeftButton bool

	// Frames makes Run return after that many. 0 means no limit in a window, and
	// one frame without.
	Frames int
	// Output is a PNG file for the last frame. It fixes [Frame.Dt] at 1/60 s, and
	// opens no window unless Window is set.
	Output string
	// Capture takes the place of an Output: each Run sets it to its last frame, in
	// new pixels of premultiplied colour. It cannot go with an Output or a Window.
	Capture *image.RGBA
	// Window keeps the window although there is an Output.
	Window bool

	// Notices is told the device and the route, once; default [os.Stderr].
	Notices io.Writer
}

// BindFlags defines -frames, -o and -size, which set o's fields when flags is
// parsed. The present values are their defaults.
func (o *Options) BindFlags(flags *flag.FlagSet) {
	flags.IntVar(&o.Frames, "frames", o.Frames, "stop after `N` frames")
	flags.StringVar(&o.Output, "o", o.Output, "open no window, and save the last frame as this `PNG`")
	flags.Func("size", "the picture's size, as `WxH`", func(text string) (err error) {
		o.Width, o.Height, err = picture.ParseSize(text)
		return err
	})
}

func (o Options) withDefaults() Options {
	o.Width, o.Height = cmp.Or(o.Width, picture.DefaultWidth), cmp.Or(o.Height, picture.DefaultHeight)
	o.Window = o.Window || !o.keepsFrame()
	if !o.Window {
		o.Frames = cmp.Or(o.Frames, 1)
	}
	if o.Background == nil {
		o.Background = color.RGBA{R: 10, G: 11, B: 16, A: 255}
	}
	if o.Notices == nil {
		o.Notices = os.Stderr
	}
	return o
}

// keepsFrame is whether the last frame is read back.
func (o Options) keepsFrame() bool { return o.Output != "" || o.Capture != nil }

func (o Options) check() error {
	err := picture.CheckSize(o.Width, o.Height)
	if o.Frames < 0 {
		err = fmt.Errorf("%d frames: use 0 or more", o.Frames)
	}
	if o.Capture != nil && (o.Window || o.Output != "") {
		err = errors.New("a Capture cannot go with an Output or a Window")
	}
	if o.Output != "" {
		err = cmp.Or(err, picture.CheckName(o.Output))
	}
	if err != nil {
		return fmt.Errorf("viewer: %w: %w", ErrOptions, err)
	}
	return nil
}
