package main

import (
	"embed"
	"errors"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/go-cugl/cugl/cudamem"
	"github.com/go-cugl/cugl/interop"
	"github.com/go-cugl/cugl/kernels"
	"github.com/go-cugl/cugl/scene"
)

//go:generate go run github.com/go-cugl/cugl/cmd/cuglgen effects.cu
//go:embed effects.cu effects.cu.ptx
var files embed.FS

// addEffects is all that cugl asks of the program. step fills the program's own
// vertex buffer and a volume; draw blends the volume into what is drawn so far.
func addEffects(vertexBuffer uint32) (step func(time float32) error, draw func(view, projection mgl32.Mat4) error, free func() error) {
	const side = 80
	size := cudamem.Size{W: side, H: side, D: side}
	ctx := must(interop.NewContext(interop.Options{}))
	stream, module := must(ctx.Device().NewStream()), must(kernels.LoadFS(ctx.Device(), files, "effects.cu"))
	wind, glow := must(module.Kernel("wind")), must(module.Kernel("glow"))
	beads := must(interop.RegisterBuffer[mgl32.Vec4](ctx, vertexBuffer, interop.WriteDiscard))
	density := must(cudamem.NewBuffer[float32](ctx.Device(), size.Len()))
	layers := must(scene.New(ctx))
	model := mgl32.Scale3D(2.0/side, 2.0/side, 2.0/side).Mul4(mgl32.Translate3D((1-side)/2.0, (1-side)/2.0, (1-side)/2.0))
	style := scene.Style{
		Range: [2]float64{0, 1}, Colors: must(scene.NamedColormap("inferno")), Unlit: true, Step: 1,
		Opacity: scene.Curve{{At: 0.03}, {At: 0.5, Opacity: 0.2}, {At: 1, Opacity: 0.6}}, // rays skip what is wholly transparent
	}
	gas := must(layers.AddVolume(scene.VolumeOptions{Size: size, Model: model, Style: style}))

	step = func(time float32) error {
		return errors.Join(
			ctx.Map(stream, func(m interop.Mapping) error {
				return wind.Launch(stream, kernels.Over(beads.Len()), beads.View(m), int32(beads.Len()), time)
			}, beads),
			glow.Launch(stream, kernels.Over(size.Len()), density, int32(side), time),
			gas.Update(stream, density.Reshape(size)))
	}
	draw = func(view, projection mgl32.Mat4) error { return layers.Draw(stream, view, projection) }
	return step, draw, func() error { return errors.Join(layers.Close(), ctx.Close()) }
}
