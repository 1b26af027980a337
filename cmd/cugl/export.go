package main

import (
	"cmp"
	"context"
	"image"
	"math"
	"strings"

	"github.com/spf13/pflag"

	"github.com/go-cugl/cugl/internal/atomicfile"
	"github.com/go-cugl/cugl/internal/film"
	"github.com/go-cugl/cugl/internal/interrupt"
	"github.com/go-cugl/cugl/internal/picture"
	"github.com/go-cugl/cugl/render"
	"github.com/go-cugl/cugl/viewer"
)

const (
	defaultFrames = 120
	defaultRate   = 30
)

var errInterrupted = viewer.ErrInterrupted

// export is what render writes: one picture, numbered pictures or a video.
type export struct {
	output               string
	turntable, overwrite bool
	frames, supersample  int
	rate                 float64
	kept                 bool // the caller takes what was drawn, so there need be no output

	width, height int
	transparent   bool
	flight        float64     // the seconds of the one that render plays
	sequence      *film.Film  // nil for one picture
	drawn         image.NRGBA // by the viewer's last Run
}

func (f *export) bind(flags *pflag.FlagSet) {
	flags.StringVarP(&f.output, "output", "o", "", "what to write: `OUT`.png, OUT%04d.png, OUT.mp4, OUT.webm or OUT.mov (required)")
	flags.BoolVar(&f.turntable, "turntable", false, "go once around the volume")
	parsedFlag(flags, "frames", "write `N` frames (default the length of a flight or a time series, or 120)", into(&f.frames, parseAtLeast(1)))
	parsedFlag(flags, "fps", "the video's frame `RATE` (default 30, or 10 for a time series without --frames)", into(&f.rate, parseBetween(film.LeastRate, film.MostRate)))
	parsedFlag(flags, "supersample", "average `K` by K samples for each pixel", into(&f.supersample, parseAtLeast(1)))
	bindOverwrite(flags, &f.overwrite)
}

func bindOverwrite(flags *pflag.FlagSet, overwrite *bool) {
	flags.BoolVar(overwrite, "overwrite", false, "replace a whole sequence of numbered pictures, and remove those that are left over")
}

func (f *export) isSequence() bool { return f.sequence != nil }

// check works out the kind of output, and finds what would stop it being written.
func (f *export) check(p *pictureFlags) error {
	width, height := p.size()
	f.width, f.height = cmp.Or(width, picture.DefaultWidth), cmp.Or(height, picture.DefaultHeight)
	f.transparent = p.transparent()
	switch k, err := f.supersample, film.CheckName(f.output); {
	case f.output == "" && !f.kept:
		return usagef("name the picture to write with -o OUT.png")
	case err != nil && f.output != "":
		return usageError{err}
	case !film.IsSequence(f.output) && (f.turntable || f.frames > 0):
		return usagef("--turntable and --frames need numbered pictures or a video, as in -o OUT%%04d.png or -o OUT.mp4")
	case f.turntable && p.slicesInPanes() && !strings.ContainsAny(*p.panes, "dD"):
		return usagef("--turntable needs a 3d pane to turn, and --panes %s has none", *p.panes)
	case f.rate > 0 && !film.IsVideo(f.output) && (p.saved.FlightLength == 0 || !film.IsSequence(f.output)):
		return usagef("--fps needs a video, as in -o OUT.mp4")
	case picture.CheckSize(k, k) != nil:
		return usagef("--supersample %d is too large for any picture", k)
	}
	if err := picture.CheckSize(f.width*f.supersample, f.height*f.supersample); err != nil {
		return usagef("--supersample %d: %w", f.supersample, err)
	}
	if f.output == "" {
		return nil
	} else if !film.IsSequence(f.output) {
		return atomicfile.Check(f.output)
	}
	err := film.CheckFrames(f.output, f.format())
	if err != nil {
		return usageError{err}
	}
	f.sequence, err = film.New(f.output, f.overwrite)
	return err
}

func (f *export) format() film.Frames {
	return film.Frames{Width: f.width, Height: f.height, Rate: cmp.Or(f.rate, defaultRate), Transparent: f.transparent}
}

// planFlight spreads the flight of a state, if it has one, over the frames.
func (f *export) planFlight(seconds float64) error {
	if seconds == 0 || !f.isSequence() {
		return nil
	} else if f.turntable {
		return usagef("--turntable cannot go with the keyframes of --state: drop it, or give a keyframe a \"turn\"")
	}
	f.flight, f.frames = seconds, cmp.Or(f.frames, film.FramesOf(seconds, f.format().Rate))
	return nil
}

// checkLength takes the fewest frames that there may be.
func (f *export) checkLength(count int) error {
	if !f.isSequence() {
		return nil
	}
	return f.sequence.Plan(count)
}

func (f *export) configure(options *viewer.Options) {
	options.Width, options.Height = f.width, f.height
	options.Capture, options.Supersample, options.Rate = &f.drawn, f.supersample, f.format().Rate
}

// shoot draws and writes every frame, each after a call to advance.
func (f *export) shoot(v *viewer.Viewer, advance func(index int) error) error {
	if !f.isSequence() {
		v.SetFlying(false) // one picture shows the view that was saved
		if err := drawWithProgress(v); err != nil || f.output == "" {
			return err
		}
		interrupt.Context() // a signal now waits for the file
		return picture.Save(f.output, &f.drawn)
	}
	f.frames = cmp.Or(f.frames, defaultFrames)
	v.Framing().Turning = f.turntable
	defer context.AfterFunc(interrupt.Context(), v.Interrupt)()
	return f.sequence.Write(interrupt.Context(), f.format(), func(ctx context.Context, write film.Writer) error { return f.eachFrame(ctx, v, advance, write) })
}

// drawWithProgress draws one picture, which with traced light may be slow.
func drawWithProgress(v *viewer.Viewer) error {
	const parts = 1000
	defer v.OnProgress(nil)
	var bar progress
	v.OnProgress(func(share float64) { bar.report(int64(share*parts), parts) })
	return bar.during("Tracing", parts, func() error { return v.Run(nil) })
}

func (f *export) eachFrame(ctx context.Context, v *viewer.Viewer, advance func(int) error, write film.Writer) error {
	var start render.Camera // which the first frame fits
	var bar progress
	return bar.during("Rendering", int64(f.frames), func() error {
		for index := range f.frames {
			if ctx.Err() != nil {
				return errInterrupted
			}
			if f.turntable && index > 0 {
				*v.Camera() = turned(start, index, f.frames)
			}
			if err := cmp.Or(advance(index), f.fly(v, index)); err != nil {
				return err
			}
			if err := v.Run(nil); err != nil {
				return err
			}
			if index == 0 {
				start = *v.Camera()
			}
			if err := write(f.drawn); err != nil {
				return err
			}
			bar.report(1, 1)
		}
		return nil
	})
}

func (f *export) fly(v *viewer.Viewer, index int) error {
	if f.flight == 0 {
		return nil
	}
	return v.SeekFlight(f.flight * (float64(index) / float64(max(f.frames-1, 1))))
}

func turned(camera render.Camera, step, steps int) render.Camera {
	camera.Orbit(float32(2*math.Pi*float64(step)/float64(steps)), 0)
	return camera
}
