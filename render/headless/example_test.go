package headless_test

import (
	"errors"
	"fmt"
	"log"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/go-cugl/cugl/render"
	"github.com/go-cugl/cugl/render/headless"
)

// With no window to draw into, a picture goes to a framebuffer and is read back.
func Example() {
	context, err := headless.New(headless.Options{})
	if err != nil {
		log.Fatal(err)
	}
	defer context.Close() // frees the framebuffer too

	target, err := render.NewFramebuffer(render.FramebufferOptions{Width: 4, Height: 3})
	if err != nil {
		log.Fatal(err)
	}
	cleared := target.Clear(mgl32.Vec4{1, 0.6, 0, 1})
	picture, err := target.ReadImage()
	if err := errors.Join(cleared, err); err != nil {
		log.Fatal(err)
	}
	fmt.Println(picture.Bounds(), picture.At(0, 0))
	// Output: (0,0)-(4,3) {255 153 0 255}
}
