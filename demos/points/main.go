// Points fills much of the device's memory with points, up to a billion, and
// draws them all in every frame from where they lie.
package main

import (
	"embed"
	"flag"
	"log"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/go-cugl/cugl/cudamem"
	"github.com/go-cugl/cugl/kernels"
	"github.com/go-cugl/cugl/scene"
	"github.com/go-cugl/cugl/viewer"
)

//go:generate go run github.com/go-cugl/cugl/cmd/cuglgen romanesco.cu
//go:embed romanesco.cu romanesco.cu.ptx
var files embed.FS

func main() {
	log.SetFlags(0)
	opts := viewer.Options{Title: "points"}
	opts.BindFlags(flag.CommandLine)
	count := flag.Int("points", 0, "draw `N` points, instead of a number that suits the device")
	radius := flag.Float64("radius", 0, "draw spheres of this `size`, such as 0.002, instead of dots")
	flag.Parse()
	v := must(viewer.New(opts))
	defer v.Close()
	if *count == 0 {
		*count = comfortable(v.Device())
	}

	cloud := must(cudamem.NewBuffer[mgl32.Vec4](v.Device(), *count))
	grow := must(must(kernels.LoadFS(v.Device(), files, "romanesco.cu")).Kernel("grow"))
	must(0, grow.Launch(v.Stream(), kernels.Over(*count), cloud, int64(*count)))

	style := scene.PointStyle{Shape: scene.Dots, Coloring: scene.Coloring{Range: [2]float64{-0.6, 4.2}}}
	if *radius != 0 {
		style.Shape, style.Radius = scene.Spheres, float32(*radius)
	}
	points := must(v.Scene().AddPoints(scene.PointsOptions{Style: style}))
	must(0, points.Bind(v.Stream(), scene.Vertices{Positions: cloud, Values: cudamem.Field[float32](cloud, 12)}))
	log.Printf("%d points", *count)

	camera := v.Camera()
	camera.Target, camera.Distance = mgl32.Vec3{0, 0, 0.2}, 4
	camera.Orbit(0, 0.35)
	must(0, v.Run(func(f *viewer.Frame) error {
		return points.SetModel(mgl32.HomogRotate3DZ(0.1 * float32(f.Time)))
	}))
}

// comfortable is as many points as take a third of a card's free memory.
func comfortable(d *cudamem.Device) int {
	if !d.Properties().CUDA {
		return 4 << 20
	}
	return min(must(d.FreeMemory())/3/16, 1<<30)
}

func must[T any](value T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return value
}
