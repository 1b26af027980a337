// Postprocess goes from OpenGL to CUDA and back: OpenGL draws streamlines, and
// kernels read that frame and make it glow.
package main

import (
	"embed"
	"errors"
	"flag"
	"image/color"
	"log"
	"math"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/go-cugl/cugl/cudamem"
	"github.com/go-cugl/cugl/kernels"
	"github.com/go-cugl/cugl/scene"
	"github.com/go-cugl/cugl/viewer"
)

//go:generate go run github.com/go-cugl/cugl/cmd/cuglgen postprocess.cu
//go:embed postprocess.cu postprocess.cu.ptx
var files embed.FS

func main() {
	opts := viewer.Options{Title: "postprocess", Width: 960, Height: 540, Samples: 4, Background: color.RGBA{3, 3, 10, 255}}
	opts.BindFlags(flag.CommandLine)
	strength := flag.Float64("bloom", 2.5, "how strongly the lines glow")
	flag.Parse()
	v := must(viewer.New(opts))
	defer v.Close()
	module := must(kernels.LoadFS(v.Device(), files, "postprocess.cu"))
	v.Scene().SetPostProcess(newBloom(v.Device(), module, float32(*strength)))
	must(0, v.Run(addStreamlines(v, module)))
}

// newBloom blurs a small copy of the frame, and adds that to it.
func newBloom(device *cudamem.Device, module *kernels.Module, strength float32) func(scene.Post) error {
	const columns, rows int32 = 192, 108
	size := cudamem.Size{W: int(columns), H: int(rows)}
	newPicture := func() (*cudamem.Array[mgl32.Vec4], cudamem.Sampler) {
		array := must(cudamem.NewArray[mgl32.Vec4](device, size))
		return array, must(cudamem.NewSampler(array, cudamem.Sampling{Filter: true, Normalized: true}))
	}
	glow, readGlow := newPicture()
	wide, readWide := newPicture()
	shrink, blur, expose := must(module.Kernel("shrink")), must(module.Kernel("blur")), must(module.Kernel("expose"))

	return func(p scene.Post) error {
		width, height, small := int32(p.Size.W), int32(p.Size.H), kernels.OverSize(size)
		return errors.Join(
			shrink.Launch(p.Stream, small, p.Rendered, width, height, glow, columns, rows),
			blur.Launch(p.Stream, small, readGlow, wide, columns, rows, float32(1), float32(0)),
			blur.Launch(p.Stream, small, readWide, glow, columns, rows, float32(0), float32(1)),
			expose.Launch(p.Stream, kernels.OverSize(p.Size), p.Rendered, readGlow, p.Shown, width, height, strength))
	}
}

func addStreamlines(v *viewer.Viewer, module *kernels.Module) (update func(*viewer.Frame) error) {
	const side, centre = 48, 23.5
	field := must(cudamem.NewBuffer[mgl32.Vec4](v.Device(), side*side*side))
	hopf := must(module.Kernel("hopf"))

	// Each arc of seeds sweeps out part of a torus.
	var points []mgl32.Vec3
	for ring, radius := range []float64{9.5, 14, 22} {
		for i := range 20 {
			sin, cos := math.Sincos(float64(i) * math.Pi / float64(10+3*ring))
			points = append(points, mgl32.Vec3{float32(centre + radius*cos), float32(centre + radius*sin), centre})
		}
	}
	seeds := must(cudamem.NewBuffer[mgl32.Vec3](v.Device(), len(points)))
	must(0, cudamem.Copy(v.Stream(), seeds, cudamem.Host(points)))

	neon := scene.Colormap{
		{At: 0, Color: mgl32.Vec3{0, 0.3, 0.9}}, {At: 0.35, Color: mgl32.Vec3{0, 0.75, 0.9}},
		{At: 0.65, Color: mgl32.Vec3{0.9, 0.1, 0.7}}, {At: 1, Color: mgl32.Vec3{1, 0.65, 0.1}},
	}
	lines := must(v.Scene().AddLines(scene.LinesOptions{Style: scene.LineStyle{Coloring: scene.Coloring{Colors: neon}}}))
	camera := v.Camera()
	camera.Target, camera.Distance = mgl32.Vec3{centre, centre, centre - 2}, 62

	return func(f *viewer.Frame) error {
		style := scene.LineStyle{Coloring: scene.Coloring{Colors: neon}, Width: max(float32(f.Height)/400, 1)}
		return errors.Join(
			lines.SetStyle(style),
			hopf.Launch(f.Stream, kernels.Over(side, side), field, int32(side), float32(1+0.35*math.Sin(0.4*f.Time))),
			lines.UpdateStreamlines(f.Stream, field.Reshape(cudamem.Size{W: side, H: side, D: side}),
				scene.Streamlines{Seeds: scene.Seeds{Points: seeds}, Step: 0.8, Steps: 112}))
	}
}

func must[T any](value T, err error) T {
	if err != nil {
		log.SetFlags(0)
		log.Fatal(err)
	}
	return value
}
