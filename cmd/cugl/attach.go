package main

import (
	"cmp"
	"errors"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/go-cugl/cugl/internal/film"
	"github.com/go-cugl/cugl/internal/picture"
	"github.com/go-cugl/cugl/internal/wire"
	"github.com/go-cugl/cugl/viewer"
)

const snapshotTimeout = 30 * time.Second

// attaching is the attach command's arguments.
type attaching struct {
	show
	name, record string
	timeout      time.Duration
	asJSON       bool
}

func attachCommand() *cobra.Command {
	a := &attaching{show: show{film: &export{supersample: 1}}}
	command := &cobra.Command{
		Use:   "attach [NAME]",
		Short: "Show the arrays that a running program publishes",
		Long: `Show the arrays that a running program publishes, or without NAME list them.

The program publishes with one line, and either side may start first:

  Python  cugl_live.publish("density", array)
  C, C++  cugl_live_publish("density", pointer, CUGL_LIVE_FLOAT32, nz, ny, nx, stream)
  Go      publisher.Publish(stream, memory), from package live

A 3D array is a volume, N×3 or N×4 is points, and another 2D array, H×W×3 or H×W×4 is
an image. A program may also publish labels, channels, meshes, glyphs, lines and vector
fields, with controls and numbers to plot. Several processes' pieces of a name show as one.

A recording ends with the program, after --frames, or at Ctrl-C. It gets every step if
the program publishes with wait=True. CUGL_LIVE_DIR moves the folder of names.`,
		Example: `  cugl attach
  cugl attach density
  cugl attach density --serve :8080
  cugl attach density -o now.png --slice z=50%
  cugl attach density --record run.mp4 --range 0:1`,
		Args:              cobra.MaximumNArgs(1),
		ValidArgsFunction: completePublished,
	}
	flags := command.Flags()
	flags.SortFlags = false
	flags.BoolVar(&a.asJSON, "json", false, "print the list as JSON")
	flags.StringVarP(&a.film.output, "output", "o", "", "save the newest frame as `OUT.png`, and exit")
	flags.StringVar(&a.record, "record", "", "write every frame that arrives to `OUT`.mp4, .webm, .mov or OUT%04d.png")
	parsedFlag(flags, "frames", "stop after `N` frames", into(&a.film.frames, parseAtLeast(1)))
	parsedFlag(flags, "fps", "the video's frame `RATE` (default 30)", into(&a.film.rate, parseBetween(0.01, 1000)))
	parsedFlag(flags, "supersample", "average `K` by K samples for each pixel that is saved", into(&a.film.supersample, parseAtLeast(1)))
	parsedFlag(flags, "timeout", "with -o or --record, wait at most `TIME` for the first frame, as in 5s (default 30s with -o)", into(&a.timeout, parseTimeout))
	bindOverwrite(flags, &a.film.overwrite)
	a.bindAudience(flags)
	a.bindPicture(flags)
	a.layer.bind(flags)
	command.RunE = func(_ *cobra.Command, names []string) error {
		if len(names) == 0 {
			return a.list(flags)
		}
		a.name = names[0]
		if err := a.check(); err != nil {
			return err
		}
		return a.withViewer(a.run)
	}
	return command
}

func parseTimeout(text string) (time.Duration, error) {
	if timeout, err := time.ParseDuration(text); err == nil && timeout > 0 {
		return timeout, nil
	}
	return 0, errors.New("want a positive time with its unit, as in 5s or 2m")
}

func (a *attaching) list(flags *pflag.FlagSet) (err error) {
	flags.Visit(func(f *pflag.Flag) {
		if f.Name != "json" {
			err = usagef("--%s needs the NAME to attach to; cugl attach alone lists them", f.Name)
		}
	})
	if err != nil {
		return err
	}
	return listPublished(a.asJSON)
}

func (a *attaching) check() error {
	f := a.film
	saving := f.output != "" || a.record != ""
	switch err := wire.CheckName(a.name); {
	case err != nil:
		return usageError{err}
	case a.asJSON:
		return usagef("--json is for the list, which takes no NAME")
	case f.output != "" && a.record != "":
		return usagef("-o and --record contradict each other")
	case saving && (a.viewer.Serve != "" || a.viewer.Window):
		return usagef("-o and --record need no display and serve no page; attach a second viewer to watch")
	case !saving && (f.rate > 0 || f.supersample > 1 || a.timeout > 0):
		return usagef("--fps, --supersample and --timeout need -o or --record")
	case f.output != "" && (picture.CheckName(f.output) != nil || film.IsSequence(f.output) || f.frames > 0 || f.rate > 0):
		return usagef("-o saves one picture, as OUT.png; --record makes a video or numbered pictures")
	case a.record != "" && !film.IsSequence(a.record):
		return usagef("--record needs a video, as in OUT.mp4, or numbered pictures, as in OUT%%04d.png")
	case f.output != "":
		a.timeout = cmp.Or(a.timeout, snapshotTimeout)
	case a.record != "":
		f.output = a.record
	default:
		a.viewer.Frames, a.film = f.frames, nil
	}
	a.viewer.Title, a.viewer.LateLayers = a.name+" - cugl", true
	folder, err := wire.OpenFolder()
	if err != nil {
		return err
	}
	return cmp.Or(folder.Close(), a.show.check(nil), a.checkRecording())
}

func (a *attaching) run(v *viewer.Viewer) error {
	f, err := newFeed(a.name, v, &a.picture, &a.layer, a.film != nil)
	if err != nil {
		return err
	}
	if err := f.followPieces(); err != nil {
		return cmp.Or(err, f.close())
	}
	switch {
	case a.film == nil:
		v.OnPause(f.rest)
		err = watch(v, f.update)
	case a.record == "":
		f.subscriber.Glance()
		err = a.save(f)
	default:
		f.holdsFirst = true
		if err = a.save(f); err == nil {
			err = f.release()
		}
	}
	return cmp.Or(err, f.close())
}
