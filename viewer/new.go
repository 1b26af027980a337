// Package viewer runs a program's frames in a window, in a browser, or with no
// display into a PNG. It owns the OpenGL context, the device, a stream, a scene
// and a camera.
//
// Drag to orbit, drag with the right button to pan, turn the wheel to zoom, and
// press h for the rest. docs/window.md lists every control.
//
// A Viewer belongs to the goroutine that made it; only Stop and Interrupt work from others.
//
// A program with its own window and loop uses package [embedded], which links no GLFW.
package viewer

//go:generate go run ./internal/front

import (
	"errors"
	"fmt"

	"github.com/go-cugl/cugl/render/window"
	"github.com/go-cugl/cugl/viewer/embedded"
)

// Viewer is a window, a page or a picture off screen, and all that draws into it.
type Viewer embedded.Viewer

// New makes an OpenGL context current on the calling goroutine and pairs it with
// a device. It fails at once if the State cannot be read, the Output could not be
// written, or the address is taken.
func New(opts Options) (*Viewer, error) {
	v, err := embedded.Open(opts, openWindow)
	return (*Viewer)(v), err
}

func openWindow(opts Options, scaled bool) (embedded.Window, error) {
	w, err := window.New(window.Options{Title: opts.Title, Width: opts.Width, Height: opts.Height, Samples: opts.Samples, Scaled: scaled})
	if errors.Is(err, window.ErrNoDisplay) {
		return nil, fmt.Errorf("%w (-serve :8080 or -o OUT.png; in Go, Options.Serve or Output)", err)
	} else if err != nil {
		return nil, err
	}
	return w, nil
}
