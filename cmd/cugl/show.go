package main

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/go-cugl/cugl/internal/atomicfile"
	"github.com/go-cugl/cugl/internal/picture"
	"github.com/go-cugl/cugl/internal/showcase"
	"github.com/go-cugl/cugl/render/window"
	"github.com/go-cugl/cugl/scene"
	"github.com/go-cugl/cugl/viewer"
)

// seriesRate is how many frames of a time series play in a second.
const seriesRate = 10

// show is what view and render share: they differ in having a window.
type show struct {
	picture pictureFlags
	file    fileFlags
	viewer  viewer.Options
	film    *film // nil in a window
}

func viewCommand() *cobra.Command {
	s := &show{viewer: viewer.Options{Window: true}}
	command := s.command(&cobra.Command{
		Use:   "view [FILE]",
		Short: "Show a volume, or the built-in simulation, in a window",
		Long: `Show a volume in a window, or without FILE the built-in simulation. A time series plays.

Drag to orbit. Drag with the right or middle button, or with Shift, to pan. Turn the
wheel to zoom. Space pauses, r resets the camera, and Esc or q quits.`,
		Example: `  cugl view
  cugl view head.nii.gz --slice x=50% --slice y=50% --slice z=50%
  cugl view dicom-folder --iso 300`,
	})
	command.Flags().StringVarP(&s.viewer.Output, "output", "o", "", "save the window's last frame as `OUT.png`")
	parsedFlag(command.Flags(), "frames", "quit after drawing `N` frames", into(&s.viewer.Frames, parseAtLeast(1)))
	return command
}

func renderCommand() *cobra.Command {
	s := &show{film: &film{supersample: 1}}
	command := s.command(&cobra.Command{
		Use:   "render [FILE] -o OUT",
		Short: "Draw a volume, or the built-in simulation, into PNGs or a video, with no display",
		Long: `Draw a volume, or without FILE the built-in simulation, with no display.

OUT.png is one picture. A turntable, a time series or the running simulation goes into
numbered pictures, as in OUT%04d.png, or through ffmpeg into OUT.mp4, .webm or .mov.`,
		Example: `  cugl render scan.nii.gz -o scan.png --size 1920x1080
  cugl render scan.nrrd -o mip.png --mode mip --view +z --ortho --colormap gray --range 0:2000
  cugl render data.bin --dims 256x256x128 --type uint16 --clip y=50% -o half.png
  cugl render scan.nii.gz -o figure.png --background transparent --supersample 3
  cugl render scan.nii.gz -o turn.mp4 --turntable --frames 240
  cugl render series.nii.gz -o frame%04d.png`,
	})
	s.film.bind(command.Flags())
	return command
}

func (s *show) command(c *cobra.Command) *cobra.Command {
	c.Args = cobra.MaximumNArgs(1)
	c.Flags().SortFlags = false
	s.picture.bind(c.Flags())
	s.file.bind(c.Flags())
	c.RunE = func(_ *cobra.Command, files []string) error {
		if err := s.check(files); err != nil {
			return err
		}
		if len(files) == 0 {
			return s.withViewer(s.simulate)
		}
		return s.showFile(files[0])
	}
	return c
}

// check reads no input.
func (s *show) check(files []string) error {
	output := s.viewer.Output
	switch err := s.picture.check(); {
	case err != nil:
		return err
	case len(files) == 0 && s.file.given():
		return usagef("--frame, --select, --dims, --type and --spacing need a FILE")
	case s.film != nil:
		return s.film.check(&s.picture)
	case s.picture.transparent():
		return usagef("a window cannot have --background transparent; cugl render can")
	case output == "":
		return nil
	}
	if err := picture.CheckName(output); err != nil {
		return usageError{err}
	}
	return atomicfile.Check(output)
}

func (s *show) withViewer(use func(*viewer.Viewer) error) error {
	s.viewer.Width, s.viewer.Height, s.viewer.Background = s.picture.width, s.picture.height, s.picture.background
	if s.film != nil {
		s.film.configure(&s.viewer)
	}
	v, err := viewer.New(s.viewer)
	if errors.Is(err, window.ErrNoDisplay) {
		return errors.New("no display to open a window on: set DISPLAY to a running X server, or use cugl render -o OUT.png")
	} else if err != nil {
		return err
	}
	s.picture.aim(v.Camera())
	return cmp.Or(use(v), v.Close())
}

func (s *show) simulate(v *viewer.Viewer) (err error) {
	simulation, err := showcase.New(v.Scene(), v.Device())
	if err != nil {
		return err
	}
	defer func() { err = cmp.Or(err, simulation.Close()) }()
	field := simulation.Volume()
	size := field.Size()
	l := lattice{dims: [3]int{size.W, size.H, size.D}, reduction: 1}
	for i, step := range field.Model().Mat3() {
		l.steps[i] = float64(step)
	}
	if err := s.picture.checkPositions(l); err != nil {
		return err
	}
	if err := s.picture.dress(v.Scene(), field, l); err != nil {
		return err
	}
	// The coral is a ball, which leaves the corners of its box empty.
	v.Camera().Fit(v.Scene().Bounds())
	v.Camera().Zoom(1.6)
	if s.viewer.Window {
		return v.Run(func(f *viewer.Frame) error { return simulation.Step(f.Stream) })
	}
	if err := simulation.Warm(v.Stream()); err != nil {
		return err
	}
	return s.film.shoot(v, func(index int) error {
		if index == 0 {
			return nil
		}
		return simulation.Step(v.Stream())
	})
}

func (s *show) showFile(path string) error {
	in, err := s.file.open(path)
	if err != nil {
		return err
	}
	defer func() { _ = in.Close() }() // it was only read
	l := in.lattice()
	if err := s.picture.checkPositions(l); err != nil {
		return err
	}
	frames := in.Header().Frames
	playing := frames > 1 && s.file.frame == nil
	if f := s.film; f != nil && f.isSequence() && !playing && !f.turntable {
		return usagef("nothing moves in %s: add --turntable, or write one picture with -o OUT.png", path)
	}
	s.viewer.Title = filepath.Base(path) + " - cugl"
	return s.withViewer(func(v *viewer.Viewer) error {
		layer, err := load(v, in)
		if err != nil {
			return err
		}
		if l.reduction = layer.Reduction(); l.reduction > 1 {
			size := layer.Size()
			fmt.Fprintf(os.Stderr, "cugl: %s is too large for the device: reduced by a factor of %d, to %dx%dx%d\n",
				path, l.reduction, size.W, size.H, size.D)
		}
		if err := s.picture.dress(v.Scene(), layer, l); err != nil {
			return err
		}
		switch {
		case s.film == nil && playing:
			return v.Run(play(layer, frames))
		case s.film == nil:
			return v.Run(nil)
		case playing && s.film.isSequence():
			return s.film.shootSeries(v, layer, in)
		}
		return s.film.shoot(v, func(int) error { return nil })
	})
}

func load(v *viewer.Viewer, in input) (layer *scene.Volume, err error) {
	err = in.read(func() error {
		layer, err = v.Scene().LoadVolume(v.Stream(), in.File)
		return err
	})
	if err == nil && in.frame > 0 {
		err = in.read(func() error { return layer.LoadFrame(v.Stream(), in.frame) })
	}
	return layer, err
}

// play loops over a time series. Dt is never longer than one of its frames, so none is skipped.
func play(layer *scene.Volume, frames int) func(*viewer.Frame) error {
	shown := 0
	return func(f *viewer.Frame) error {
		due := int(f.Time*seriesRate) % frames
		if due == shown {
			return nil
		}
		shown = due
		return layer.LoadFrame(f.Stream, shown)
	}
}
