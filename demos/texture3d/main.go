// Texture3d copies a simulation's kind of memory, with padded rows and ghost cells,
// into an OpenGL 3D texture. Its own shader carves a ball out of that.
package main

import (
	"embed"
	"errors"
	"flag"
	"log"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/go-cugl/cugl/cudamem"
	"github.com/go-cugl/cugl/interop"
	"github.com/go-cugl/cugl/kernels"
	"github.com/go-cugl/cugl/render"
	"github.com/go-cugl/cugl/viewer"
)

//go:generate go run github.com/go-cugl/cugl/cmd/cuglgen agate.cu
//go:embed agate.cu agate.cu.ptx agate.frag
var files embed.FS

func main() {
	opts := viewer.Options{Title: "texture3d"}
	opts.BindFlags(flag.CommandLine)
	flag.Parse()
	v := must(viewer.New(opts))
	defer v.Close()
	v.Camera().Orbit(0, 0.2)
	v.Camera().Distance = 4.2

	side := 256
	if !v.Device().Properties().CUDA {
		side = 72
	}
	size := cudamem.Size{W: side, H: side, D: side}
	field := must(cudamem.NewPitched[float32](v.Device(), cudamem.Size{W: side + 2, H: side + 2, D: side + 2}))
	interior := field.Sub(cudamem.Point{X: 1, Y: 1, Z: 1}, size)
	texture := must(interop.NewTexture[float32](v.Context(), interop.TextureOptions{Size: size, Access: interop.WriteDiscard}))
	agate := must(must(kernels.LoadFS(v.Device(), files, "agate.cu")).Kernel("agate"))
	program := must(render.LoadProgram(files, render.Shaders{Fragment: "agate.frag"}))
	must(0, program.SetTexture("field", texture))

	v.AddGeometry(render.Bounds{Min: mgl32.Vec3{-1, -1, -1}, Max: mgl32.Vec3{1, 1, 1}}, func(f *viewer.Frame) error {
		return errors.Join(
			program.Set("eye", v.Camera().Eye()),
			program.Set("toWorld", f.Projection.Mul4(f.View).Inv()),
			program.DrawFullScreen(render.Opaque))
	})
	must(0, v.Run(func(f *viewer.Frame) error {
		return errors.Join(
			agate.Launch(f.Stream, kernels.OverSize(field.Size()), field, int32(field.Pitch()), int32(side+2), float32(f.Time)),
			v.Context().Map(f.Stream, func(m interop.Mapping) error {
				return cudamem.Copy(f.Stream, texture.Array(m, 0, 0), interior)
			}, texture))
	}))
}

func must[T any](value T, err error) T {
	if err != nil {
		log.SetFlags(0)
		log.Fatal(err)
	}
	return value
}
