package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"image"
	"math"
	"os"
	"os/signal"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"

	"github.com/spf13/pflag"

	"github.com/go-cugl/cugl/internal/atomicfile"
	"github.com/go-cugl/cugl/internal/picture"
	"github.com/go-cugl/cugl/render"
	"github.com/go-cugl/cugl/viewer"
)

const (
	defaultFrames = 120
	defaultRate   = 30
)

var errInterrupted = errors.New("interrupted")

// numberField is the place in a picture's name for its number.
var numberField = regexp.MustCompile(`%(0[1-9])?d`)

// film is what render writes: one picture, numbered pictures or a video.
type film struct {
	output              string
	turntable           bool
	frames, supersample int
	rate                float64

	width, height int
	numbered      bool
	video         *video      // nil for pictures
	drawn         image.NRGBA // by the viewer's last Run
}

func (f *film) bind(flags *pflag.FlagSet) {
	flags.StringVarP(&f.output, "output", "o", "", "what to write: `OUT`.png, OUT%04d.png, OUT.mp4, OUT.webm or OUT.mov (required)")
	flags.BoolVar(&f.turntable, "turntable", false, "go once around the volume")
	parsedFlag(flags, "frames", "write `N` frames (default the length of a time series, or 120)", into(&f.frames, parseAtLeast(1)))
	parsedFlag(flags, "fps", "the video's frame `RATE` (default 30, or 10 for a time series without --frames)", into(&f.rate, parseRate))
	parsedFlag(flags, "supersample", "average `K` by K samples for each pixel", into(&f.supersample, parseAtLeast(1)))
}

func (f *film) isSequence() bool { return f.numbered || f.video != nil }

func isSequenceName(output string) bool {
	_, isVideo := videoFormats[strings.ToLower(filepath.Ext(output))]
	return isVideo || numberField.MatchString(filepath.Base(output))
}

// check works out the kind of output, and finds what would stop it being written.
func (f *film) check(p *pictureFlags) error {
	width, height := p.size()
	f.width, f.height = cmp.Or(width, picture.DefaultWidth), cmp.Or(height, picture.DefaultHeight)
	fields := len(numberField.FindAllString(filepath.Base(f.output), -1))
	format, isVideo := videoFormats[strings.ToLower(filepath.Ext(f.output))]
	f.numbered = fields > 0 && !isVideo
	switch k := f.supersample; {
	case f.output == "":
		return usagef("name the picture to write with -o OUT.png")
	case !isVideo && picture.CheckName(f.output) != nil:
		return usagef("the output %q must end in .png, .mp4, .webm or .mov", f.output)
	case f.numbered && fields > 1:
		return usagef("%q has more than one place for a number", f.output)
	case !isVideo && !f.numbered && (f.turntable || f.frames > 0):
		return usagef("--turntable and --frames need numbered pictures or a video, as in -o OUT%%04d.png or -o OUT.mp4")
	case !isVideo && f.rate > 0:
		return usagef("--fps needs a video, as in -o OUT.mp4")
	case picture.CheckSize(k, k) != nil:
		return usagef("--supersample %d is too large for any picture", k)
	}
	if err := picture.CheckSize(f.width*f.supersample, f.height*f.supersample); err != nil {
		return usagef("--supersample %d: %w", f.supersample, err)
	}
	if isVideo {
		f.video = &video{videoFormat: format, width: f.width, height: f.height, transparent: p.transparent()}
		if err := f.video.check(); err != nil {
			return err
		}
	}
	return atomicfile.Check(f.name(0))
}

// name is the file that takes a frame.
func (f *film) name(index int) string {
	if !f.numbered {
		return f.output
	}
	folder, base := filepath.Split(f.output)
	return folder + numberField.ReplaceAllStringFunc(base, func(field string) string { return fmt.Sprintf(field, index) })
}

func (f *film) configure(options *viewer.Options) {
	options.Width, options.Height = f.width, f.height
	options.Capture, options.Supersample = &f.drawn, f.supersample
}

// shoot draws and writes every frame, each after a call to advance.
func (f *film) shoot(v *viewer.Viewer, advance func(index int) error) error {
	if !f.isSequence() {
		if err := v.Run(nil); err != nil {
			return err
		}
		return holdingSignals(func(context.Context) error { return picture.Save(f.output, &f.drawn) })
	}
	f.frames = cmp.Or(f.frames, defaultFrames)
	f.aim(v)
	return holdingSignals(func(ctx context.Context) error {
		return f.write(ctx, func(write frameWriter) error { return f.eachFrame(ctx, v, advance, write) })
	})
}

// write makes the video or the numbered pictures of all that frames writes.
func (f *film) write(ctx context.Context, frames func(frameWriter) error) error {
	if f.video != nil {
		return f.video.encode(ctx, f.output, cmp.Or(f.rate, defaultRate), frames)
	}
	return frames(func(index int, img *image.NRGBA) error { return picture.Save(f.name(index), img) })
}

// aim sets a turntable's distance, unless it is set. It must come before the first draw.
func (f *film) aim(v *viewer.Viewer) {
	if f.turntable && v.Camera().Distance == 0 {
		fitTurn(v.Camera(), v.Scene().Bounds(), float32(f.width)/float32(f.height), f.frames)
	}
}

type frameWriter func(index int, img *image.NRGBA) error

func (f *film) eachFrame(ctx context.Context, v *viewer.Viewer, advance func(int) error, write frameWriter) error {
	start := *v.Camera()
	var bar progress
	return bar.during("Rendering", int64(f.frames), func() error {
		for index := range f.frames {
			if f.turntable {
				*v.Camera() = turned(start, index, f.frames)
			}
			if err := cmp.Or(ctx.Err(), advance(index)); err != nil {
				return err
			}
			if err := v.Run(nil); err != nil {
				return err
			}
			if err := write(index, &f.drawn); err != nil {
				return err
			}
			bar.report(1, 1)
		}
		return nil
	})
}

// holdingSignals turns Ctrl-C into a cancellation, so that work can remove its temporary file.
func holdingSignals(work func(context.Context) error) error {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	err := work(ctx)
	if ctx.Err() != nil {
		return errInterrupted
	}
	return err
}

func turned(camera render.Camera, step, steps int) render.Camera {
	camera.Orbit(float32(2*math.Pi*float64(step)/float64(steps)), 0)
	return camera
}

// fitTurn aims from as near as shows all of b at every step of a turn.
func fitTurn(camera *render.Camera, b render.Bounds, aspect float32, steps int) {
	steps = min(steps, 3600) // finer steps change nothing that shows
	picture.Fill(camera, b, aspect)
	for step := range steps {
		other := turned(*camera, step, steps)
		picture.Fill(&other, b, aspect)
		camera.Distance = max(camera.Distance, other.Distance)
	}
}
