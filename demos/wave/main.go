// Wave is the first program: a kernel fills a vertex buffer, and OpenGL draws it.
package main

import (
	"embed"
	"errors"
	"flag"
	"log"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/go-cugl/cugl/interop"
	"github.com/go-cugl/cugl/kernels"
	"github.com/go-cugl/cugl/render"
	"github.com/go-cugl/cugl/viewer"
)

//go:generate go run github.com/go-cugl/cugl/cmd/cuglgen wave.cu
//go:embed wave.cu wave.cu.ptx wave.vert wave.frag
var files embed.FS

const side = 256

func main() {
	opts := viewer.Options{Title: "wave", Samples: 4}
	opts.BindFlags(flag.CommandLine)
	flag.Parse()
	v := must(viewer.New(opts))
	defer v.Close()
	v.Camera().Orbit(0, 0.2)

	points := must(interop.NewBuffer[mgl32.Vec4](v.Context(), side*side, interop.WriteDiscard))
	wave := must(must(kernels.LoadFS(v.Device(), files, "wave.cu")).Kernel("wave"))
	program := must(render.LoadProgram(files, render.Shaders{Vertex: "wave.vert", Fragment: "wave.frag"}))

	v.AddGeometry(render.Bounds{Min: mgl32.Vec3{-1, -1, -0.25}, Max: mgl32.Vec3{1, 1, 0.25}}, func(f *viewer.Frame) error {
		draw := render.Draw{Primitive: render.Points, Count: points.Len(), PointSize: 2, DepthTest: true}
		return errors.Join(
			program.Set("camera", f.Projection.Mul4(f.View)),
			program.Draw(draw, render.Attribute{Name: "position", Buffer: points}))
	})
	must(0, v.Run(func(f *viewer.Frame) error {
		return v.Context().Map(f.Stream, func(m interop.Mapping) error {
			return wave.Launch(f.Stream, kernels.Over(side, side), points.View(m), int32(side), float32(f.Time))
		}, points)
	}))
}

func must[T any](value T, err error) T {
	if err != nil {
		log.SetFlags(0)
		log.Fatal(err)
	}
	return value
}
