package main

import (
	"embed"
	"errors"
	"image/color"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/go-cugl/cugl/cudamem"
	"github.com/go-cugl/cugl/interop"
	"github.com/go-cugl/cugl/kernels"
	"github.com/go-cugl/cugl/render"
	"github.com/go-cugl/cugl/scene"
	"github.com/go-cugl/cugl/viewer/embedded"
)

//go:generate go run github.com/go-cugl/cugl/cmd/cuglgen effects.cu
//go:embed effects.cu effects.cu.ptx
var files embed.FS

// addEffects is all that cugl asks of the program. update fills the program's own
// vertex buffer and a volume, and the viewer blends the volume into the court.
func addEffects(court court, opts embedded.Options, host embedded.Host) (v *embedded.Viewer, update func(*embedded.Frame) error) {
	const side = 80
	size := cudamem.Size{W: side, H: side, D: side}
	opts.Title, opts.Samples, opts.Overlays, opts.Background = "embed", 4, embedded.Axes, color.RGBA{R: 10, G: 11, B: 17, A: 255}
	v = must(embedded.New(opts, host))
	ctx := v.Context()
	module := must(kernels.LoadFS(ctx.Device(), files, "effects.cu"))
	wind, glow := must(module.Kernel("wind")), must(module.Kernel("glow"))
	beads := must(interop.RegisterBuffer[mgl32.Vec4](ctx, court.beads, interop.WriteDiscard))
	density := must(cudamem.NewBuffer[float32](ctx.Device(), size.Len()))
	model := mgl32.Scale3D(2.0/side, 2.0/side, 2.0/side).Mul4(mgl32.Translate3D((1-side)/2.0, (1-side)/2.0, (1-side)/2.0))
	style := scene.Style{
		Range: [2]float64{0, 1}, Colors: must(scene.NamedColormap("inferno")), Unlit: true, Step: 1,
		Opacity: scene.Curve{{At: 0.03}, {At: 0.5, Opacity: 0.2}, {At: 1, Opacity: 0.6}}, // rays skip what is wholly transparent
	}
	gas := must(v.Scene().AddVolume(scene.VolumeOptions{Size: size, Model: model, Style: style}))
	gas.SetName("gas")

	v.AddGeometry(render.Bounds{Min: mgl32.Vec3{-1.15, -1.15, -0.65}, Max: mgl32.Vec3{1.15, 1.15, 0.4}}, func(f *embedded.Frame) error {
		court.draw(f.Projection.Mul4(f.View))
		return nil
	})
	camera := v.Camera()
	camera.Target, camera.Distance, camera.FOV = mgl32.Vec3{0, 0, -0.15}, 3.75, 0.55
	camera.LookFrom(mgl32.Vec3{1.5, -2.9, 1.85}, camera.Up)
	time, speed := float32(0), float32(1)
	check(v.AddSlider(embedded.Slider{Name: "speed", Value: &speed, Max: 4}))

	return v, func(f *embedded.Frame) error {
		stream := f.Stream
		time += speed * f.Dt
		return errors.Join(
			ctx.Map(stream, func(m interop.Mapping) error {
				return wind.Launch(stream, kernels.Over(beads.Len()), beads.View(m), int32(beads.Len()), time)
			}, beads),
			glow.Launch(stream, kernels.Over(size.Len()), density, int32(side), time),
			gas.Update(stream, density.Reshape(size)))
	}
}
