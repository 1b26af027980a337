package render_test

import (
	"errors"
	"fmt"
	"log"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/go-cugl/cugl/render"
	"github.com/go-cugl/cugl/render/headless"
)

// Draw a triangle with no display, and read the picture.
func Example() {
	context, err := headless.New(headless.Options{})
	if err != nil {
		log.Fatal(err)
	}
	defer context.Close() // frees every object too

	target, err1 := render.NewFramebuffer(render.FramebufferOptions{Width: 64, Height: 64})
	corners, err2 := render.NewBufferFrom([]mgl32.Vec3{{-1, -1, 0}, {1, -1, 0}, {0, 1, 0}})
	program, err3 := render.NewProgram(render.Shaders{
		Vertex: `#version 430 core
			uniform mat4 camera;
			in vec3 position;
			void main() { gl_Position = camera * vec4(position, 1.0); }`,
		Fragment: `#version 430 core
			out vec4 color;
			void main() { color = vec4(1.0, 0.6, 0.0, 1.0); }`,
	})
	if err := errors.Join(err1, err2, err3); err != nil {
		log.Fatal(err)
	}

	var camera render.Camera
	camera.Fit(render.Bounds{Min: mgl32.Vec3{-1, -1, 0}, Max: mgl32.Vec3{1, 1, 0}})
	if err := errors.Join(
		target.Bind(),
		target.Clear(mgl32.Vec4{0, 0, 0, 1}),
		program.Set("camera", camera.Projection(1).Mul4(camera.View())),
		program.Draw(render.Draw{Count: 3}, render.Attribute{Name: "position", Buffer: corners}),
	); err != nil {
		log.Fatal(err)
	}
	picture, err := target.ReadImage()
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(picture.At(32, 32), picture.At(0, 0))
	// Output: {255 153 0 255} {0 0 0 255}
}

func ExampleCamera() {
	camera := render.Camera{Distance: 10, Up: mgl32.Vec3{0, 1, 0}}
	camera.Orbit(mgl32.DegToRad(45), mgl32.DegToRad(30))
	camera.Zoom(2)
	fmt.Printf("%.2f\n", camera.Eye())
	// Output: [3.06 2.50 3.06]
}
