// Plasma has a kernel write a texture through a surface. Run it beside plasma.cu,
// or name that file with -source, and every save changes the picture.
package main

import (
	"embed"
	"errors"
	"flag"
	"log"
	"os"

	"github.com/go-cugl/cugl/cudamem"
	"github.com/go-cugl/cugl/interop"
	"github.com/go-cugl/cugl/kernels"
	"github.com/go-cugl/cugl/render"
	"github.com/go-cugl/cugl/viewer"
)

//go:generate go run github.com/go-cugl/cugl/cmd/cuglgen plasma.cu
//go:embed plasma.cu plasma.cu.ptx plasma.frag
var files embed.FS

func main() {
	log.SetFlags(0)
	opts := viewer.Options{Title: "plasma"}
	opts.BindFlags(flag.CommandLine)
	source := flag.String("source", "", "reload the kernel whenever this `file` is saved (default plasma.cu, if it is here)")
	flag.Parse()
	v := must(viewer.New(opts))
	defer v.Close()
	must(0, v.Run(addPlasma(v, must(load(v.Device(), *source)))))
}

func load(device *cudamem.Device, source string) (*kernels.Module, error) {
	if source != "" {
		return kernels.Watch(device, source)
	}
	if _, err := os.Stat("plasma.cu"); err == nil {
		module, err := kernels.Watch(device, "plasma.cu")
		if !errors.Is(err, kernels.ErrNoCompiler) {
			return module, err
		}
		log.Print("edits will not show: ", err)
	}
	return kernels.LoadFS(device, files, "plasma.cu")
}

func addPlasma(v *viewer.Viewer, module *kernels.Module) (update func(*viewer.Frame) error) {
	size := cudamem.Size{W: 1920, H: 1080}
	if !v.Device().Properties().CUDA {
		size = cudamem.Size{W: 640, H: 360}
	}
	picture := must(interop.NewTexture[[4]uint8](v.Context(), interop.TextureOptions{Size: size, Access: interop.WriteDiscard}))
	plasma := must(module.Kernel("plasma"))
	program := must(render.LoadProgram(files, render.Shaders{Fragment: "plasma.frag"}))
	must(0, program.SetTexture("picture", picture))
	v.AddGeometry(render.Bounds{}, func(*viewer.Frame) error { return program.DrawFullScreen(render.Opaque) })

	return func(f *viewer.Frame) error {
		if _, err := module.Reload(); err != nil {
			log.Print(err) // the last good kernel stays
		}
		return v.Context().Map(f.Stream, func(m interop.Mapping) error {
			return plasma.Launch(f.Stream, kernels.OverSize(size), picture.Array(m, 0, 0), int32(size.W), int32(size.H), float32(f.Time))
		}, picture)
	}
}

func must[T any](value T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return value
}
