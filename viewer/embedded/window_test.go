package embedded

import "github.com/go-cugl/cugl/render/window"

func openViewer(opts Options) (*Viewer, error) {
	return Open(opts, func(opts Options, scaled bool) (Window, error) {
		return window.New(window.Options{Title: opts.Title, Width: opts.Width, Height: opts.Height, Samples: opts.Samples, Scaled: scaled})
	})
}
