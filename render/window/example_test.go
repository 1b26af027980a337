package window_test

import (
	"errors"
	"log"
	"time"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/go-cugl/cugl/render"
	"github.com/go-cugl/cugl/render/window"
)

// A window whose colour follows the cursor, until Escape.
func Example() {
	w, err := window.New(window.Options{Title: "hello"})
	if err != nil {
		log.Fatal(err)
	}
	defer w.Close()

	for !w.ShouldClose() {
		events, err := w.Wait(time.Second)
		for _, e := range events {
			if e.Kind == window.KeyDown && e.Key == window.KeyEscape {
				w.RequestClose()
			}
		}
		x, _ := w.Cursor()
		width, _ := w.FramebufferSize()
		color := mgl32.Vec4{float32(x) / float32(max(width, 1)), 0.2, 0.4, 1}
		if err := errors.Join(err, render.ClearWindow(color), w.Swap()); err != nil {
			log.Fatal(err)
		}
	}
}
