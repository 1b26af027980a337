package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"image"
	"io/fs"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/spf13/pflag"

	"github.com/go-cugl/cugl/cmd/cugl/internal/parent"
	"github.com/go-cugl/cugl/cudamem"
	"github.com/go-cugl/cugl/internal/core"
	"github.com/go-cugl/cugl/internal/interrupt"
	"github.com/go-cugl/cugl/viewer"
)

// job is one picture or view, of published arrays, files or both.
type job struct {
	*driven
	show
	request *parent.Request // that has yet to be answered, or nil
	feed    *feed           // nil without arrays
	paths   []string
	link    strings.Builder

	lapped  time.Time
	seconds map[string]float64
}

// render answers with a picture. Its own error is one that leaves the viewer unfit for another.
func (j *job) render() error {
	j.film = &export{supersample: 1, kept: true}
	err := j.parse(j.film.bind)
	if err == nil {
		err = j.start()
	}
	j.lap("draw")
	j.answerWith(&j.film.drawn, err)
	v := j.driven.viewer
	if errors.Is(err, cudamem.ErrContextLost) {
		return err
	} else if v == nil {
		return nil
	}
	// While the parent copies the picture, the layers' memory is made ready for the next.
	return cmp.Or(j.closeFeed(), j.reset(viewer.Options{Capture: new(image.NRGBA), Width: j.drawnSize.X, Height: j.drawnSize.Y}), (*core.Device)(v.Device()).Recycle())
}

// parse takes the flags that bind adds, and those that pictures and views share. It reads no data.
func (j *job) parse(bind func(*pflag.FlagSet)) error {
	j.lapped, j.seconds, j.keeper = time.Now(), map[string]float64{}, j
	for _, file := range j.request.Files {
		j.names, j.paths = append(j.names, file[0]), append(j.paths, file[1])
	}
	flags := pflag.NewFlagSet("", pflag.ContinueOnError)
	bind(flags)
	if j.bindPicture(flags); len(j.paths) > 0 {
		j.placed.bind(flags)
	} else {
		j.layer.bind(flags)
	}
	if err := cmp.Or(os.Chdir(j.request.Folder), setFlags(flags, j.request.Flags)); err != nil {
		return err
	} else if len(j.paths) > 0 {
		j.layer = j.placed.parse().layerFlags
	}
	if err := j.show.check(j.paths); err != nil || j.film == nil {
		return err
	}
	return j.film.planFlight(j.picture.saved.FlightLength)
}

// start does what cugl render or cugl view would, with the arrays as the first layers.
func (j *job) start() error {
	if j.show.viewer.Title, j.show.viewer.LateLayers = "cugl", j.request.Name != ""; len(j.paths) > 0 {
		return j.showFiles(j.paths)
	} else if f := j.film; f != nil && f.isSequence() && !f.turntable && f.flight == 0 {
		return usagef("nothing moves: add --turntable or a --state with keyframes, or write one picture with --output OUT.png")
	} else if err := j.checkLength(defaultFrames); err != nil {
		return err
	}
	return j.withViewer(func(v *viewer.Viewer) error {
		if err := checkLayers(v, j.picture.settings); err != nil {
			return err
		} else if j.film == nil {
			return j.run(v, nil)
		}
		return j.film.shoot(v, func(int) error { return nil })
	})
}

// unknownFlag is a keyword that the command has no use for.
type unknownFlag struct{ error }

func setFlags(flags *pflag.FlagSet, given [][2]string) error {
	for _, flag := range given {
		keyword := strings.ReplaceAll(flag[0], "-", "_")
		known := flags.Lookup(flag[0])
		if known == nil {
			var all []string
			flags.VisitAll(func(f *pflag.Flag) { all = append(all, strings.ReplaceAll(f.Name, "-", "_")) })
			return unknownFlag{fmt.Errorf("there is no keyword %.40q here; choose from %s", keyword, strings.Join(all, ", "))}
		} else if err := known.Value.Set(flag[1]); err != nil {
			return usagef("%s=%.80q: %w", keyword, flag[1], err)
		}
	}
	return nil
}

// open gives the viewer, with the arrays in it.
func (j *job) open(options viewer.Options) (_ *viewer.Viewer, err error) {
	options.Links = &j.link
	if err := j.reset(options); err != nil {
		return nil, err
	}
	if f := j.film; f != nil && !f.isSequence() && f.supersample == 1 {
		pixels, err := j.parent.Memory(4 * f.width * f.height)
		if err != nil {
			return nil, err
		}
		j.driven.viewer.LendPixels(pixels)
	}
	j.drawnSize = image.Pt(options.Width, options.Height).Mul(max(options.Supersample, 1))
	if j.lap("open"); j.request.Name != "" {
		err = j.takeArrays(j.driven.viewer)
	}
	return j.driven.viewer, err
}

func (j *job) takeArrays(v *viewer.Viewer) (err error) {
	early := j.picture
	early.settings = nil // they may be for files, which are yet to come
	if err := j.subscribe(j.request.Name); err != nil {
		return err
	} else if j.feed, err = newFeed("Python", v, &early, &j.layer, j.film != nil); err != nil {
		return err
	}
	j.feed.subscriber = j.subscriber
	if err := j.catchUp(); err != nil {
		return err
	}
	for _, layer := range slices.Collect(v.Scene().Layers()) {
		if values := settingsOf(v, layer, j.picture.settings); len(values) > 0 {
			if err := v.Set(layer, values); err != nil {
				return usagef("--set: %w", errors.Unwrap(err))
			}
		}
	}
	j.lap("take")
	return nil
}

// catchUp shows the frame that the parent published last, and refuses one that does not show whole.
func (j *job) catchUp() error {
	if j.feed == nil {
		return nil
	}
	newest, err := j.subscriber.SkipToNewest()
	for err == nil && j.feed.sequence < newest {
		var taken bool
		if taken, err = j.feed.take(); !taken && err == nil {
			j.subscriber.Wait()
			err = interrupt.Context().Err()
		}
	}
	if frame, is := errors.AsType[unshowable](err); is && !frame.tooLarge {
		return usageError{frame}
	} else if skipped := j.feed.status.now.skipped; err == nil && skipped != "" {
		return usagef("%s", skipped)
	}
	return err
}

// closeFeed leaves the subscriber to the next job.
func (j *job) closeFeed() error {
	if j.feed == nil {
		return nil
	}
	return cmp.Or(j.subscriber.Release(), j.feed.display.Close())
}

func (j *job) lap(step string) {
	now := time.Now()
	j.seconds[step], j.lapped = now.Sub(j.lapped).Seconds(), now
}

func (j *job) answerWith(img *image.NRGBA, err error) {
	if err == nil {
		err = j.parent.Share(img.Pix)
	}
	if j.lap("share"); err != nil {
		j.answer(parent.Reply{}, err)
		return
	}
	j.answer(parent.Reply{Bytes: len(img.Pix), Width: img.Rect.Dx(), Height: img.Rect.Dy(), Seconds: j.seconds}, nil)
}

func (j *job) answer(reply parent.Reply, err error) {
	switch reply.ID, j.request = j.request.ID, nil; {
	case err == nil && j.driven.viewer != nil:
		reply.Device = j.driven.viewer.Context().String()
	case errors.As(err, new(unknownFlag)):
		reply.Kind = "keyword"
	case errors.As(err, new(usageError)) || errors.Is(err, viewer.ErrState) || errors.Is(err, viewer.ErrNoLayer):
		reply.Kind = "value"
	case errors.Is(err, fs.ErrNotExist):
		reply.Kind = "missing"
	case errors.Is(err, context.Canceled):
		err = errInterrupted
	}
	if err != nil {
		reply.Error = oneLine(err)
	}
	j.parent.Send(reply)
}
