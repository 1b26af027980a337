package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"image"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/pflag"

	"github.com/go-cugl/cugl/cmd/cugl/internal/parent"
	"github.com/go-cugl/cugl/internal/interrupt"
	"github.com/go-cugl/cugl/scene"
	"github.com/go-cugl/cugl/viewer"
)

// watch shows a window or a page until it is closed, or until the request that it returns replaces it.
func (j *job) watch() (next *parent.Request, err error) {
	first := j.request
	if err = j.parse(j.bindAudience); err == nil {
		err = j.start()
	}
	if j.request == first { // nothing was shown
		j.answer(parent.Reply{}, err)
		return nil, nil
	}
	return j.request, cmp.Or(err, j.closeFeed())
}

// check answers whether a view's flags and files would do, so that a mistake does not cost the view before it.
func (d *driven) check(request *parent.Request) {
	j := &job{driven: d, request: request}
	err := j.parse(j.bindAudience)
	for _, path := range j.paths {
		if !strings.ContainsAny(path, "*?[") {
			_, missing := os.Stat(path)
			err = cmp.Or(err, missing)
		}
	}
	j.answer(parent.Reply{}, err)
}

// run is the viewer's loop, which stops for each request.
func (j *job) run(v *viewer.Viewer, update func(*viewer.Frame) error) error {
	if j.feed != nil {
		v.OnPause(j.feed.rest)
		update = j.feed.update
	}
	v.Stop() // this Run only gives the link
	if err := v.Run(update); err != nil {
		return err
	}
	j.answer(parent.Reply{URL: strings.TrimSpace(j.link.String())}, nil)
	for {
		running, ended := context.WithCancel(interrupt.Context())
		next := make(chan *parent.Request)
		go func() {
			request := j.parent.Next(running)
			if request != nil {
				v.Stop()
			}
			next <- request
		}()
		err := watch(v, update)
		ended()
		if j.request = <-next; err != nil || j.request == nil || j.request.Do == "show" {
			return err
		}
		j.obey(v)
	}
}

// obey answers a request about the view, which first takes the parent's newest arrays.
func (j *job) obey(v *viewer.Viewer) {
	j.lapped, j.seconds = time.Now(), map[string]float64{}
	err := j.catchUp()
	switch j.lap("take"); j.request.Do {
	case "check":
		j.driven.check(j.request)
	case "flags":
		var names []string
		styleFlags(new(pictureFlags), new(layerFlags)).VisitAll(func(f *pflag.Flag) { names = append(names, f.Name) })
		// For one layer, labels is the property.
		j.answer(parent.Reply{Flags: slices.DeleteFunc(names, func(name string) bool { return name == "labels" })}, nil)
	case "capture":
		var img *image.NRGBA
		if err == nil {
			img, err = v.Snapshot()
		}
		j.lap("draw")
		j.answerWith(img, err)
	case "state":
		state, failure := v.State()
		j.answer(parent.Reply{Bytes: len(state)}, cmp.Or(err, failure, j.parent.Share(state)))
	case "style":
		j.answer(parent.Reply{}, cmp.Or(os.Chdir(j.request.Folder), restyle(v, j.request.Layer, j.request.Flags)))
	default:
		j.answer(parent.Reply{}, fmt.Errorf("a view cannot %.40q", j.request.Do))
	}
}

func styleFlags(p *pictureFlags, look *layerFlags) *pflag.FlagSet {
	flags := pflag.NewFlagSet("", pflag.ContinueOnError)
	p.bind(flags)
	look.bind(flags)
	return flags
}

// restyle applies the picture's flags, and the others to one layer or to all.
func restyle(v *viewer.Viewer, name string, given [][2]string) error {
	var p pictureFlags
	var look layerFlags
	if err := setFlags(styleFlags(&p, &look), given); err != nil {
		return err
	} else if p.width != 0 || look.labels != nil {
		return usagef("size and labels cannot change once a view is open: pass them to show")
	}
	layers, err := layersNamed(v, name)
	if err = cmp.Or(err, p.check(), look.check(), checkLayers(v, p.settings)); err != nil {
		return err
	}
	for _, layer := range layers {
		if volume, is := layer.(*scene.Volume); is {
			err = cmp.Or(err, look.checkPositions(latticeOf(volume)))
		}
	}
	if err != nil {
		return err
	} else if err := p.apply(v); err != nil {
		return err
	}
	all, _ := layersNamed(v, "")
	for _, layer := range all {
		if slices.Contains(layers, layer) {
			err = cmp.Or(err, look.dressAlone(v, layer, p.settings))
		} else {
			err = cmp.Or(err, new(layerFlags).dressAlone(v, layer, p.settings))
		}
	}
	return err
}

// layersNamed gives one, or for no name all that a view state lists.
func layersNamed(v *viewer.Viewer, name string) (layers []scene.Layer, err error) {
	if name != "" {
		layer, err := v.Layer(name)
		return []scene.Layer{layer}, err
	}
	for {
		layer, err := v.Layer(strconv.Itoa(len(layers)))
		if errors.Is(err, viewer.ErrNoLayer) {
			return layers, nil
		} else if err != nil {
			return nil, err
		}
		layers = append(layers, layer)
	}
}
