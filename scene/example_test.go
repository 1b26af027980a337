package scene_test

import (
	"errors"
	"fmt"
	"log"

	"github.com/go-cugl/cugl/cudamem"
	"github.com/go-cugl/cugl/interop"
	"github.com/go-cugl/cugl/render"
	"github.com/go-cugl/cugl/render/headless"
	"github.com/go-cugl/cugl/scene"
	"github.com/go-gl/mathgl/mgl32"
)

func must[T any](value T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return value
}

// Draw device memory as a volume, with no display, and read the picture.
func Example() {
	gl := must(headless.New(headless.Options{}))
	defer gl.Close()
	context := must(interop.NewContext(interop.Options{}))
	defer context.Close()
	stream := must(context.Device().NewStream())
	target := must(render.NewFramebuffer(render.FramebufferOptions{Width: 64, Height: 64, Depth: render.Depth24}))

	size := cudamem.Size{W: 32, H: 32, D: 32}
	density := must(cudamem.NewPitched[float32](context.Device(), size))
	middle := density.Sub(cudamem.Point{X: 8, Y: 8, Z: 8}, cudamem.Size{W: 16, H: 16, D: 16})

	sc := must(scene.New(context))
	defer sc.Close()
	smoke := must(sc.AddVolume(scene.VolumeOptions{Size: size}))
	var camera render.Camera
	camera.Fit(sc.Bounds())

	if err := errors.Join(
		middle.Fill(stream, 5), // a simulation's kernels go here
		smoke.Update(stream, density),
		target.Bind(),
		target.Clear(mgl32.Vec4{}),
		sc.Draw(stream, camera.View(), camera.Projection(1)),
	); err != nil {
		log.Fatal(err)
	}
	picture := must(target.ReadImage())
	fmt.Println("range:", smoke.Range())
	fmt.Println("alpha:", picture.RGBAAt(32, 32).A, picture.RGBAAt(2, 2).A)
	// Output:
	// range: [0 5]
	// alpha: 255 0
}

// Show one plane of a volume, and nothing else of it.
func ExampleScene_AddSlice() {
	gl := must(headless.New(headless.Options{}))
	defer gl.Close()
	context := must(interop.NewContext(interop.Options{}))
	defer context.Close()
	stream := must(context.Device().NewStream())
	target := must(render.NewFramebuffer(render.FramebufferOptions{Width: 16, Height: 16, Depth: render.Depth24}))

	sc := must(scene.New(context))
	defer sc.Close()
	layers := must(sc.AddVolume(scene.VolumeOptions{
		Size: cudamem.Size{W: 1, H: 1, D: 3}, Voxel: scene.Uint8,
		Style: scene.Style{Mode: scene.Hidden, Range: [2]float64{0, 255}},
	}))
	must(sc.AddSlice(layers, layers.AxisPlane(2, 1)))
	var camera render.Camera
	camera.Fit(sc.Bounds())

	if err := errors.Join(
		layers.Update(stream, cudamem.Host([]uint8{0, 255, 0})),
		target.Bind(),
		target.Clear(mgl32.Vec4{}),
		sc.Draw(stream, camera.View(), camera.Projection(1)),
	); err != nil {
		log.Fatal(err)
	}
	fmt.Println(must(target.ReadImage()).At(8, 8))
	// Output: {255 255 255 255}
}

// A preset is an ordinary style, to change before Volume.SetStyle takes it.
func ExamplePreset() {
	style := must(scene.Preset("ct-bone"))
	style.Colors = must(scene.NamedColormap("bone"))
	style.Crop = scene.Box{Max: mgl32.Vec3{0.5, 1, 1}}
	fmt.Println(style.Mode, style.Range)
	// Output: composite [100 1300]
}
