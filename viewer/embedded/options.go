package embedded

import (
	"cmp"
	"errors"
	"flag"
	"fmt"
	"image"
	"image/color"
	"io"
	"os"

	"github.com/go-cugl/cugl/internal/film"
	"github.com/go-cugl/cugl/internal/picture"
	"github.com/go-cugl/cugl/viewer/internal/control"
)

// ErrOptions means that the [Options], a control such as a [Slider], a key or a [Timeline] cannot be met as they stand.
var ErrOptions = errors.New("bad options")

// Overlay is a set of things to draw over the picture.
type Overlay uint8

// The overlays, which keys and the page can switch too.
const (
	ColorBar Overlay = 1 << iota // beside the data, each visible layer's colours with their values, or its labels
	Axes                         // the world's x, y and z
	Timing                       // the frame's time and its parts, with the device and the route
	ScaleBar                     // a round length, in each pane
	Box                          // the box around the layers, with ticks
	Step                         // the step and the time; see [Viewer.SetStep]

	AllOverlays Overlay = 1<<iota - 1
)

// Names are those of the overlays in the set, as a view state has them.
func (o Overlay) Names() []string {
	names := []string{}
	for bit, name := range control.OverlayNames {
		if o>>bit&1 == 1 {
			names = append(names, name)
		}
	}
	return names
}

// Options configures a [Viewer]. The zero value opens a window that stays until
// the user closes it.
type Options struct {
	Title string // of the window and the page; default "cugl"
	// Width and Height are in pixels, at most 16384. Without them a window is
	// 1280 by 720 times the desktop's scale, and a served picture fills the page.
	Width, Height int
	Samples       int         // samples a pixel; 0 turns multisampling off
	Background    color.Color // default nearly black; only a saved picture without a window heeds its alpha
	Overlays      Overlay
	LengthUnit    string // of the ScaleBar and the Box; default the one that the layers' files state
	// Panes divides the picture among slices across x, y and z and the whole scene,
	// as in "x,y,z,3d". They show once there is a volume. See docs/panes.md.
	Panes string

	// Flat is for two dimensions: the camera is orthographic and looks from +z
	// with +y up, and a drag pans.
	Flat bool
	// KeepLeftButton leaves plain drags with the left button to the program; see
	// [Pointer]. The other ways to move the camera remain.
	KeepLeftButton bool

	// State is a view state's file, which the first Run shows. It overrides
	// Background, Overlays and Panes, but Width and Height only where they are defaults.
	State string
	// LateLayers is for a program whose layers come and go. A view state may then
	// name layers and controls that are not there, and each gets its values when it is added.
	LateLayers bool
	// Serve is an address, such as ":8080", on which browsers can watch and steer.
	// Without a host it is on loopback, and port 0 picks a free one.
	Serve string

	// Frames makes Run return after that many. 0 means no limit in a window or
	// a browser. Otherwise it means one frame, but for a recording the length of
	// the flight or else of the timeline, or else five seconds.
	Frames int
	// Output is a PNG file for the last frame, or a recording of them all: numbered
	// pictures as in "f%04d.png", or through ffmpeg an .mp4, .webm or .mov. Only one
	// Run can record. See docs/outputs.md.
	Output string
	// Rate is the frames a second of an Output or a Capture, which fix [Frame.Dt] at 1/Rate; default 60.
	Rate float64
	// Overwrite lets numbered pictures remove those of an older, longer sequence, which is otherwise refused.
	Overwrite bool
	// Capture takes the place of an Output: each Run sets it to its last frame, in new pixels.
	Capture *image.NRGBA
	// Supersample averages K by K samples for each pixel of an Output or a
	// Capture. It cannot go with a window or Serve.
	Supersample int
	// Window opens the window although there is an Output, a Capture or Serve.
	Window bool

	// Notices is told the device and the route, once, and the files that keys
	// save; default [os.Stderr].
	Notices io.Writer
	// Links is given the URL for Serve as one line, by the first Run; default [os.Stdout].
	Links io.Writer

	defaultSize   [2]int // as BindFlags found it, unless -size was given
	overwriteFlag string // for messages, once BindFlags has defined it
}

// BindFlags defines -frames, -o, -o-fps, -o-overwrite, -size, -state, -serve and -window.
// They set o's fields when flags is parsed. The present values are their defaults.
func (o *Options) BindFlags(flags *flag.FlagSet) {
	o.defaultSize, o.overwriteFlag = [2]int{o.Width, o.Height}, "-o-overwrite"
	flags.IntVar(&o.Frames, "frames", o.Frames, "stop after `N` frames")
	flags.StringVar(&o.Output, "o", o.Output, "open no window, and save the last frame as `OUT`.png, or all as OUT%04d.png, OUT.mp4, OUT.webm or OUT.mov")
	// Programs have a -fps or an -overwrite of their own, and defining a flag twice panics.
	flags.Float64Var(&o.Rate, "o-fps", o.Rate, "with -o, each frame covers 1/`RATE` seconds; 0 stands for 60")
	flags.BoolVar(&o.Overwrite, "o-overwrite", o.Overwrite, "replace a whole sequence of numbered pictures, and remove those that are left over")
	flags.Func("size", "the picture's size, as `WxH`", func(text string) (err error) {
		o.defaultSize = [2]int{}
		o.Width, o.Height, err = picture.ParseSize(text)
		return err
	})
	flags.StringVar(&o.State, "state", o.State, "start from the view state in this `FILE`")
	flags.StringVar(&o.Serve, "serve", o.Serve, "open no window, and print the URL of a page on this `ADDRESS`, such as :8080")
	flags.BoolVar(&o.Window, "window", o.Window, "open the window even with -o or -serve")
}

func (o Options) withDefaults() Options {
	o.Title = cmp.Or(o.Title, "cugl")
	o.Width, o.Height = cmp.Or(o.Width, picture.DefaultWidth), cmp.Or(o.Height, picture.DefaultHeight)
	o.Supersample, o.Rate = cmp.Or(o.Supersample, 1), cmp.Or(o.Rate, defaultRate)
	o.Window = o.Window || !o.keepsFrame() && o.Serve == ""
	if !o.watched() && !film.IsSequence(o.Output) {
		o.Frames = cmp.Or(o.Frames, 1)
	}
	if o.Background == nil {
		o.Background = picture.DefaultBackground
	}
	if o.Notices == nil {
		o.Notices = os.Stderr
	}
	if o.Links == nil {
		o.Links = os.Stdout
	}
	return o
}

// firstScale lets the overlays of a large picture grow with it, since it will be shown smaller.
func (o *Options) firstScale() float32 {
	if o.watched() {
		return 1
	}
	return min(max(min(float32(o.Width)/picture.DefaultWidth, float32(o.Height)/picture.DefaultHeight), 1), 16)
}

// keepsFrame is whether the last frame is read back.
func (o *Options) keepsFrame() bool { return o.Output != "" || o.Capture != nil }

// watched is whether anyone sees the frames before the last.
func (o *Options) watched() bool { return o.Window || o.Serve != "" }

func (o *Options) check() error {
	err := picture.CheckSize(o.Width, o.Height)
	switch k := o.Supersample; {
	case o.Frames < 0:
		err = fmt.Errorf("%d frames: use 0 or more", o.Frames)
	case !(o.Rate >= film.LeastRate && o.Rate <= film.MostRate):
		err = fmt.Errorf("a Rate of %v frames a second: use %v to %v", o.Rate, film.LeastRate, film.MostRate)
	case o.Capture != nil && o.Output != "":
		err = errors.New("a Capture cannot go with an Output")
	case o.Overlays > AllOverlays:
		err = fmt.Errorf("unknown Overlays %d", o.Overlays)
	case k != 1 && o.watched():
		err = errors.New("a window or Serve cannot go with Supersample")
	case err == nil && cmp.Or(picture.CheckSize(k, k), picture.CheckSize(k*o.Width, k*o.Height)) != nil:
		err = fmt.Errorf("%dx%d cannot take Supersample %d: the limit is 16384 samples a side", o.Width, o.Height, k)
	case o.Output != "":
		err = cmp.Or(err, film.CheckName(o.Output))
	}
	return badOptions(cmp.Or(err, CheckPanes(o.Panes)))
}

func badOptions(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("viewer: %w: %w", ErrOptions, err)
}
