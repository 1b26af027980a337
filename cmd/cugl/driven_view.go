package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"image"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/pflag"

	"github.com/go-cugl/cugl/cmd/cugl/internal/parent"
	"github.com/go-cugl/cugl/internal/interrupt"
	"github.com/go-cugl/cugl/scene"
	"github.com/go-cugl/cugl/viewer"
)

// watch shows a window or a page until it is closed, or until the request that it returns replaces it.
func (j *job) watch() (next *parent.Request, err error) {
	flags, first := pflag.NewFlagSet("", pflag.ContinueOnError), j.request
	j.bindAudience(flags)
	err = j.start(flags)
	if j.request == first { // nothing was shown
		j.answer(parent.Reply{}, err)
		return nil, nil
	}
	return j.request, cmp.Or(err, j.closeFeed())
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
	err := j.catchUp()
	switch j.request.Do {
	case "capture":
		var img *image.NRGBA
		if err == nil {
			img, err = v.Snapshot()
		}
		j.answerWith(img, err)
	case "state":
		state, failure := v.State()
		j.answer(parent.Reply{Bytes: len(state)}, cmp.Or(err, failure, j.parent.Share(state)))
	case "style":
		j.answer(parent.Reply{}, restyle(v, j.request.Layer, j.request.Flags))
	default:
		j.answer(parent.Reply{}, fmt.Errorf("a view cannot %.40q", j.request.Do))
	}
}

// restyle applies flags to one layer, whose properties are then flags too, or to all.
func restyle(v *viewer.Viewer, name string, given [][2]string) error {
	var p pictureFlags
	var look layerFlags
	flags := pflag.NewFlagSet("", pflag.ContinueOnError)
	p.bind(flags)
	look.bind(flags)
	for i, flag := range given {
		if slices.Contains([]string{"size", "labels"}, flag[0]) && name == "" || flag[0] == "size" {
			return usagef("%s cannot change once a view is open: pass it to show", flag[0])
		} else if name != "" && (flags.Lookup(flag[0]) == nil || flag[0] == "labels") {
			given[i] = [2]string{"set", name + "." + flag[0] + "=" + flag[1]}
		}
	}
	if err := setFlags(flags, given); err != nil {
		return err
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
