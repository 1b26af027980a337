package main

import (
	"cmp"
	"context"
	"errors"
	"math"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/go-cugl/cugl/cmd/cugl/internal/showcase"
	"github.com/go-cugl/cugl/internal/atomicfile"
	"github.com/go-cugl/cugl/internal/film"
	"github.com/go-cugl/cugl/internal/interrupt"
	"github.com/go-cugl/cugl/render/window"
	"github.com/go-cugl/cugl/scene"
	"github.com/go-cugl/cugl/viewer"
)

// seriesRate is how many frames of a time series play in a second.
const seriesRate = 10

const placementHelp = `The flags from --mode to --spacing apply to the file before them, or to every file if
they come before all files. A file's channels open together, unless --select picks one.`

// show is what view and render share: they differ in having a window.
type show struct {
	picture pictureFlags
	placed  placedFlags // of view and render
	layer   layerFlags  // of attach and the simulation
	viewer  viewer.Options
	film    *export // nil in a window or a page

	recording *film.Film // that the viewer of a window or a page will write
	saveState string
	memory    int

	keeper keeper   // nil if the viewer is the command's own
	names  []string // of the files' layers, where the parent gives them
}

// keeper has a viewer that outlasts a show.
type keeper interface {
	open(viewer.Options) (*viewer.Viewer, error)
	run(v *viewer.Viewer, update func(*viewer.Frame) error) error
}

func viewCommand() *cobra.Command {
	s := new(show)
	command := s.command(&cobra.Command{
		Use:   "view [FILE...]",
		Short: "Show volumes, meshes and points, or the built-in simulation, in a window or a browser",
		Long: `Show files together, or without FILE the built-in simulation. A time series plays.

` + placementHelp + `

Drag to orbit, drag with the right button to pan, and turn the wheel to zoom. Press h
for the other controls. Drop a file on the window to open it, or with Ctrl to add it.

With --serve no display is needed: open the URL that it prints, through an SSH tunnel
(ssh -L 8080:localhost:8080 HOST) if cugl runs on another machine.`,
		Example: `  cugl view
  cugl view head.nii.gz --slice x=50% --slice y=50% --slice z=50%
  cugl view t1.nii.gz --colormap gray zstat.nii.gz --colormap hot --range 3:8
  cugl view dicom-folder --iso 300
  cugl view scan.nrrd --serve :8080
  cugl view scan.nrrd --serve :0 --window    the page is the window's control panel`,
	})
	s.bindAudience(command.Flags())
	command.Flags().StringVarP(&s.viewer.Output, "output", "o", "", "save the last frame as `OUT`.png, or record all as OUT%04d.png, OUT.mp4, OUT.webm or OUT.mov")
	parsedFlag(command.Flags(), "fps", "the recording's frame `RATE` (default 60)", into(&s.viewer.Rate, parseBetween(film.LeastRate, film.MostRate)))
	bindOverwrite(command.Flags(), &s.viewer.Overwrite)
	parsedFlag(command.Flags(), "frames", "quit after drawing `N` frames", into(&s.viewer.Frames, parseAtLeast(1)))
	return command
}

func (s *show) bindPicture(flags *pflag.FlagSet) {
	s.picture.bind(flags)
	flags.StringVar(&s.saveState, "save-state", "", "write the view state to `FILE` at the end")
}

func (s *show) bindAudience(flags *pflag.FlagSet) {
	flags.Func("serve", "open no window, and print the URL of a page on `ADDR`: :8080 is on loopback, and port 0 picks a free one", func(text string) error {
		s.viewer.Serve = strings.TrimSpace(text)
		return viewer.CheckAddress(s.viewer.Serve)
	})
	flags.BoolVar(&s.viewer.Window, "window", false, "open the window as well as the page")
}

func renderCommand() *cobra.Command {
	s := &show{film: &export{supersample: 1}}
	command := s.command(&cobra.Command{
		Use:   "render [FILE...] -o OUT",
		Short: "Draw volumes, meshes and points, or the built-in simulation, into PNGs or a video, with no display",
		Long: `Draw files together, or without FILE the built-in simulation, with no display.

` + placementHelp + `

OUT.png is one picture. A turntable, the flight of a state with keyframes, a time series
or the running simulation goes into numbered pictures, as in OUT%04d.png, or through
ffmpeg into OUT.mp4, .webm or .mov.`,
		Example: `  cugl render scan.nii.gz -o scan.png --size 1920x1080
  cugl render scan.nrrd -o mip.png --mode mip --view +z --ortho --colormap gray --range 0:2000
  cugl render ct.nii.gz seg.nii.gz --labels -o figure.png
  cugl render data.bin --dims 256x256x128 --type uint16 --clip y=50% -o half.png
  cugl render scan.nii.gz -o figure.png --background transparent --supersample 3
  cugl render scan.nii.gz -o turn.mp4 --turntable --frames 240
  cugl render scan.nii.gz -o again.png --state cugl-001.json
  cugl render scan.nii.gz -o flight.mp4 --state flight.json
  cugl render series.nii.gz -o frame%04d.png`,
	})
	s.film.bind(command.Flags())
	return command
}

func (s *show) command(c *cobra.Command) *cobra.Command {
	c.Flags().SortFlags = false
	s.bindPicture(c.Flags())
	parsedFlag(c.Flags(), "memory", "the most device memory for voxels, as a `SIZE` such as 512M or 8G; larger volumes are paged (default what is free)", into(&s.memory, parseBytes))
	s.placed.bind(c.Flags())
	c.RunE = func(_ *cobra.Command, files []string) error {
		s.layer = s.placed.at(0).parse().layerFlags
		if err := s.check(files); err != nil {
			return err
		}
		if s.film != nil {
			if err := s.film.planFlight(s.picture.saved.FlightLength); err != nil {
				return err
			}
		}
		if len(files) > 0 {
			return s.showFiles(files)
		}
		if err := s.checkLength(defaultFrames); err != nil {
			return err
		}
		return s.withViewer(s.simulate)
	}
	return c
}

// check reads no input.
func (s *show) check(files []string) error {
	if err := s.checkFlags(files); err != nil {
		return err
	}
	return s.checkOutputs(files)
}

func (s *show) checkFlags(files []string) error {
	for _, from := range sourcesOf(files, s.placed) {
		if err := from.check(); err != nil {
			return err
		}
	}
	output, shared := s.viewer.Output, s.placed.parse()
	switch err := cmp.Or(s.layer.check(), s.picture.check()); {
	case err != nil:
		return err
	case ranks != nil && s.memory > 0:
		return usagef("--memory is for paging, and volumes that are split among ranks are not paged: use more ranks, or a coarser --level")
	case len(files) == 0 && shared.file.given():
		return usagef("--frame, --select, --dims, --type and --spacing need a FILE")
	case len(files) == 0 && isOn(shared.labels):
		return usagef("--labels needs a FILE")
	case s.film != nil:
		return s.film.check(&s.picture)
	case s.picture.transparent() && s.picture.background != s.picture.saved.Background: // a state's is shown opaque
		return usagef("a window or a page cannot have a transparent background; cugl render can")
	case s.viewer.Rate > 0 && !film.IsSequence(output):
		return usagef("--fps needs a recording, as in -o OUT.mp4")
	case output == "":
		return nil
	}
	err := film.CheckName(output)
	if err != nil {
		return usageError{err}
	} else if !film.IsSequence(output) {
		return atomicfile.Check(output)
	}
	s.recording, err = film.New(output, s.viewer.Overwrite)
	return err
}

// checkLength takes the number of frames that there are unless --frames says otherwise.
func (s *show) checkLength(natural int) error {
	if s.film == nil {
		return nil
	}
	return s.film.checkLength(cmp.Or(s.film.frames, natural))
}

// withViewer saves the state after use, which must therefore leave its layers open.
func (s *show) withViewer(use func(*viewer.Viewer) error) error {
	if ranks != nil {
		if err := ranks.TakeCard(); err != nil {
			return err
		}
	}
	options := s.viewer
	options.Width, options.Height = s.picture.width, s.picture.height
	if s.film != nil {
		if s.film.configure(&options); s.namesColors() {
			options.Overlays = viewer.ColorBar
		}
	} else {
		options.Overlays = viewer.ColorBar | viewer.Axes
		if options.Window = options.Window || options.Serve == ""; options.Window { // a page has a size of its own
			options.Width, options.Height = s.picture.size()
		}
	}
	open := viewer.New
	if s.keeper != nil {
		open = s.keeper.open
	}
	v, err := open(options)
	if errors.Is(err, window.ErrNoDisplay) {
		return errors.New("no display to open a window on: set DISPLAY to a running X server, or use --serve :8080, or write a picture with cugl render or attach and -o OUT.png")
	} else if err != nil {
		return err
	}
	v.Framing().Visible = s.picture.view == nil
	// One picture gains nothing from caches, and without them it is the one that pages and ranks give.
	if err := v.Scene().SetCaching(s.film == nil || s.film.isSequence()); err != nil {
		return errors.Join(err, v.Close())
	}
	// The state belongs with the frames that are kept of a film that was cut short.
	if err = use(v); err == nil || s.film != nil && s.film.drawn.Pix != nil || s.film == nil && errors.Is(err, errInterrupted) {
		err = errors.Join(err, s.writeState(v))
	}
	if s.keeper != nil {
		return err
	}
	return cmp.Or(err, v.Close())
}

// namesColors is whether a flag was given that only a colour bar would show.
func (s *show) namesColors() bool {
	f := s.placed.parse()
	return cmp.Or(f.title, f.units, s.layer.title, s.layer.units) != nil
}

// watch runs a window or a page. A signal ends it as quitting does.
func watch(v *viewer.Viewer, update func(*viewer.Frame) error) error {
	defer context.AfterFunc(interrupt.Context(), v.Interrupt)()
	return v.Run(update)
}

func (s *show) simulate(v *viewer.Viewer) error {
	simulation, err := showcase.New(v.Scene(), v.Device())
	if err != nil {
		return err
	}
	stage, field := &stage{viewer: v, spare: s.spare, memory: s.memory, simulation: simulation.Close}, simulation.Volume()
	field.SetName("coral")
	// The coral is a ball, which leaves the corners of its box empty.
	v.Camera().Fit(v.Scene().Bounds())
	v.Camera().Zoom(1.6)
	if s.film == nil && s.viewer.Output == "" && len(s.picture.light) == 0 {
		if err := v.Scene().SetLighting(simulation.Lighting()); err != nil {
			return err
		}
		stage.simulation = func() (err error) { // a dropped file does not inherit its light
			if v.Scene().Lighting() == simulation.Lighting() {
				err = v.Scene().SetLighting(scene.Lighting{})
			}
			return cmp.Or(err, simulation.Close())
		}
	}
	if err := cmp.Or(s.picture.apply(v), checkLayers(v, s.picture.settings), s.layer.dressAlone(v, field, s.picture.settings),
		s.followSlices(v, len(s.layer.slices) > 0)); err != nil {
		return err
	}
	if s.film == nil {
		return stage.watch(func(f *viewer.Frame) error { return simulation.Step(f.Stream) })
	}
	if err := simulation.Warm(v.Stream()); err != nil {
		return err
	}
	return s.film.shoot(v, func(index int) error {
		if v.SetStep(int64(index), math.NaN()); index == 0 {
			return nil
		}
		return simulation.Step(v.Stream())
	})
}

func (s *show) showFiles(paths []string) error {
	sources := sourcesOf(paths, s.placed)
	for i, name := range s.names {
		sources[i].name = name
	}
	defer func() {
		for _, from := range sources {
			from.close()
		}
	}()
	if err := openAll(sources, s.placed.at(0)); err != nil {
		return err
	}
	length, start := timing(sources)
	playing := length > 1 && start == nil
	if f := s.film; f != nil && f.isSequence() && !playing && !f.turntable && f.flight == 0 {
		return usagef("nothing moves in %s: add --turntable or a --state with keyframes, or write one picture with -o OUT.png", strings.Join(paths, ", "))
	}
	if !playing {
		length = defaultFrames
	}
	for _, from := range sources {
		if err := s.spare(from.paths()); err != nil {
			return err
		}
	}
	if err := s.checkLength(length); err != nil {
		return err
	}
	return s.withViewer(func(v *viewer.Viewer) error {
		stage := &stage{viewer: v, spare: s.spare, memory: s.memory}
		if s.film == nil {
			stage.rate = seriesRate
		} else {
			stage.saving, stage.cancel = true, interrupted
		}
		saved := s.picture.savedLayers()
		err := s.fill(stage, sources, saved)
		advance := func(int) error { return nil }
		switch {
		case err != nil || !playing:
		case s.film == nil:
			fitPlaying(v, stage.actors)
		case s.film.isSequence():
			err = s.film.planSeries(stage, length)
			advance = func(index int) error { return stage.filmFrame(index * length / s.film.frames) }
		}
		if err == nil && len(saved) == 0 {
			err = stage.suggestLooks(stage.actors, s.picture.settings)
		}
		if err != nil {
			return err
		} else if s.film == nil && s.keeper != nil {
			return s.keeper.run(v, nil)
		} else if s.film == nil {
			return stage.watch(nil)
		}
		return s.film.shoot(v, advance)
	})
}

// fill loads the files, and gives them the state and the flags.
func (s *show) fill(stage *stage, sources []*source, saved []savedLayer) error {
	stage.await(sources...)
	for _, from := range sources {
		from.followState(saved, len(stage.actors))
		if _, err := stage.load(from); err != nil {
			return err
		}
	}
	if err := cmp.Or(stage.name(stage.actors), stage.startTimeline(stage.actors)); err != nil {
		return err
	}
	stage.noticeStrays(stage.actors)
	if err := s.picture.apply(stage.viewer); err != nil {
		return err
	}
	if _, start := timing(sources); start != nil {
		for _, a := range stage.volumes() {
			if err := a.in.read(func() error { return a.show(stage.viewer, *start) }); err != nil {
				return err
			}
		}
		if err := setState(stage.viewer, map[string]any{"frame": *start}); err != nil {
			return err
		}
	}
	if err := cmp.Or(s.picture.checkSliceable(stage.viewer), stage.dress(s.layer, s.picture.settings)); err != nil {
		return err
	}
	return s.followSlices(stage.viewer, slices.ContainsFunc(sources, func(from *source) bool { return len(from.slices) > 0 }))
}
