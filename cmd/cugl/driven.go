package main

import (
	"cmp"
	"errors"
	"image"
	"io"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/go-cugl/cugl/cmd/cugl/internal/parent"
	"github.com/go-cugl/cugl/internal/core"
	"github.com/go-cugl/cugl/internal/interrupt"
	"github.com/go-cugl/cugl/internal/subscribe"
	"github.com/go-cugl/cugl/viewer"
)

// driven is the command as the Python package runs it: one viewer, which does one job after another.
type driven struct {
	parent     *parent.Link
	viewer     *viewer.Viewer // nil until it has been opened
	subscriber *subscribe.Subscriber
	subscribed string
	drawnSize  image.Point // in samples, which is kept between jobs so that no target is made anew
}

func drivenCommand() *cobra.Command {
	var ahead bool
	command := &cobra.Command{
		Use: "driven SOCKET MEMORY", Short: "Obey the Python package, through two inherited descriptors", Hidden: true, Args: cobra.ExactArgs(2),
		RunE: func(_ *cobra.Command, descriptors []string) (err error) {
			d := new(driven)
			if d.parent, err = parent.Open(descriptors[0], descriptors[1]); err != nil {
				return err
			}
			if ahead {
				_ = d.reset(viewer.Options{Capture: new(image.NRGBA)}) // the first job reports a failure
			}
			return d.serve()
		},
	}
	command.Flags().BoolVar(&ahead, "ahead", false, "open a viewer for pictures while the parent is still publishing")
	return command
}

// serve ends with the parent, or with a view that nothing has replaced. Leaving frees the viewer.
func (d *driven) serve() (err error) {
	for request := d.parent.Next(interrupt.Context()); request != nil; {
		j := &job{driven: d, request: request}
		switch request.Do {
		case "render":
			if err := j.render(); err != nil {
				return err
			}
			request = d.parent.Next(interrupt.Context())
		case "check":
			d.check(request)
			request = d.parent.Next(interrupt.Context())
		case "show":
			if request, err = j.watch(); err != nil {
				return err
			}
		default:
			return errors.New("the Python package is from another release than this command")
		}
	}
	return nil
}

// reset opens the viewer, or empties it.
func (d *driven) reset(options viewer.Options) (err error) {
	if options.Notices = (notices{d}); d.viewer != nil {
		return d.viewer.Reset(options)
	}
	if d.viewer, err = viewer.New(options); err != nil {
		return err
	}
	device := (*core.Device)(d.viewer.Device())
	if options.Capture != nil {
		err = device.Recycle()
	}
	preload(device)
	return err
}

// subscribe keeps the last subscriber while the name stays, since mapping its memory is dear.
func (d *driven) subscribe(name string) (err error) {
	if name == d.subscribed {
		return nil
	} else if d.subscriber != nil {
		err = d.subscriber.Close()
	}
	subscriber, failure := subscribe.New(name, (*core.Stream)(d.viewer.Stream()))
	if failure == nil {
		d.subscriber, d.subscribed = subscriber, name
	}
	return cmp.Or(err, failure)
}

// notices go to stderr, whose lines the parent gives as warnings. The device is in every reply instead.
type notices struct{ *driven }

func (n notices) Write(line []byte) (int, error) {
	if strings.Contains(string(line), n.viewer.Context().String()) {
		return io.Discard.Write(line)
	}
	return os.Stderr.Write(line)
}
