// Isosurface extracts two surfaces from a volume that a kernel rewrites every
// frame. With -ply, it saves the last of the golden one.
package main

import (
	"embed"
	"errors"
	"flag"
	"log"
	"os"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/go-cugl/cugl/cudamem"
	"github.com/go-cugl/cugl/kernels"
	"github.com/go-cugl/cugl/scene"
	"github.com/go-cugl/cugl/viewer"
)

//go:generate go run github.com/go-cugl/cugl/cmd/cuglgen gyroid.cu
//go:embed gyroid.cu gyroid.cu.ptx
var files embed.FS

func main() {
	opts := viewer.Options{Title: "isosurface", Samples: 4}
	opts.BindFlags(flag.CommandLine)
	ply := flag.String("ply", "", "save the last golden surface to this `file`")
	flag.Parse()
	v := must(viewer.New(opts))
	defer v.Close()

	side := 160
	if !v.Device().Properties().CUDA {
		side = 56
	}
	size := cudamem.Size{W: side, H: side, D: side}
	field := must(v.Scene().AddVolume(scene.VolumeOptions{Size: size, Style: scene.Style{Mode: scene.Hidden}}))
	surface := func(value float64, color mgl32.Vec4) *scene.Isosurface {
		return must(v.Scene().AddIsosurface(scene.IsosurfaceOptions{Volume: field, Style: scene.IsosurfaceStyle{Value: value, Color: color}}))
	}
	gold := surface(0.75, mgl32.Vec4{1, 0.72, 0.25, 1})
	gold.SetName("gold")
	surface(-0.75, mgl32.Vec4{0.1, 0.62, 0.78, 1}).SetName("blue")
	v.Camera().Fit(v.Scene().Bounds())
	v.Camera().Distance = 2.05 * float32(side)

	gyroid := must(must(kernels.LoadFS(v.Device(), files, "gyroid.cu")).Kernel("gyroid"))
	must(0, v.Run(func(f *viewer.Frame) error {
		return field.Write(f.Stream, func(voxels cudamem.Memory) error {
			return gyroid.Launch(f.Stream, kernels.OverSize(size), voxels, int32(side), float32(f.Time))
		})
	}))
	if *ply != "" {
		file := must(os.Create(*ply + ".part"))
		must(0, errors.Join(gold.WritePLY(v.Stream(), file), file.Close()))
		must(0, os.Rename(file.Name(), *ply))
	}
}

func must[T any](value T, err error) T {
	if err != nil {
		log.SetFlags(0)
		log.Fatal(err)
	}
	return value
}
