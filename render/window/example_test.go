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

	color := mgl32.Vec4{0, 0.2, 0.4, 1}
	for !w.ShouldClose() {
		events, err := w.Wait(time.Second)
		width, _ := w.FramebufferSize()
		for _, e := range events {
			if e.Kind == window.KeyDown && e.Key == window.KeyEscape {
				return
			}
			color[0] = float32(e.X) / float32(max(width, 1))
		}
		if err := errors.Join(err, render.ClearWindow(color), w.Swap()); err != nil {
			log.Fatal(err)
		}
	}
}
