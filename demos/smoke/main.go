// Smoke is a 3D fluid shown as a live volume. It rises through and around a
// swaying ring, a mesh that it hides and is hidden by.
package main

import (
	"errors"
	"flag"
	"log"
	"math"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/go-cugl/cugl/cudamem"
	"github.com/go-cugl/cugl/scene"
	"github.com/go-cugl/cugl/viewer"
)

const headStart = 60 // steps before the first frame

func main() {
	opts := viewer.Options{Title: "smoke"}
	opts.BindFlags(flag.CommandLine)
	flag.Parse()
	v := must(viewer.New(opts))
	defer v.Close()

	width := 128
	if !v.Device().Properties().CUDA {
		width = 48
	}
	size := cudamem.Size{W: width, H: width, D: width * 4 / 3}
	fluid := newSolver(v.Stream(), size)
	for range headStart {
		must(0, fluid.advance())
	}

	smoke := must(v.Scene().AddVolume(scene.VolumeOptions{Size: size, Style: scene.Style{
		Range:   [2]float64{0, 1},
		Step:    0.8,
		Colors:  scene.Colormap{{At: 0.1, Color: mgl32.Vec3{0.55, 0.65, 0.85}}, {At: 0.4, Color: mgl32.Vec3{1, 0.95, 0.92}}, {At: 0.9, Color: mgl32.Vec3{1, 0.55, 0.15}}},
		Opacity: scene.Curve{{At: 0.03}, {At: 0.3, Opacity: 0.12}, {At: 1, Opacity: 0.25}},
	}}))
	v.Camera().Fit(v.Scene().Bounds())
	v.Camera().LookFrom(mgl32.Vec3{0.3, -1, 0.25}, mgl32.Vec3{0, 0, 1})
	v.Camera().Distance = 2.5 * float32(width)

	ring := must(v.Scene().AddMesh(scene.MeshOptions{Style: scene.MeshStyle{Coloring: scene.Coloring{Color: mgl32.Vec4{0.1, 0.7, 0.6, 1}}}}))
	smoke.SetName("smoke")
	ring.SetName("ring")
	positions, indices := torus(fluid.major, fluid.minor)
	must(0, ring.Update(v.Stream(), scene.Vertices{Positions: cudamem.Host(positions)}, cudamem.Host(indices)))

	density := cudamem.Field[float32](fluid.air.Reshape(size), 12) // w of each cell
	must(0, v.Run(func(f *viewer.Frame) error {
		return errors.Join(fluid.advance(), smoke.Update(f.Stream, &density), ring.SetModel(mgl32.Translate3D(fluid.ring.Elem())))
	}))
}

// torus lies around the z axis.
func torus(major, minor float32) (positions []mgl32.Vec3, indices []uint32) {
	const around, across = 64, 24
	at := func(i, j int) uint32 { return uint32(i%around*across + j%across) }
	for i := range around {
		turn := mgl32.Rotate3DZ(2 * math.Pi * float32(i) / around)
		for j := range across {
			tube := mgl32.Rotate3DY(2 * math.Pi * float32(j) / across).Mul3x1(mgl32.Vec3{minor, 0, 0})
			positions = append(positions, turn.Mul3x1(tube.Add(mgl32.Vec3{major, 0, 0})))
			indices = append(indices, at(i, j), at(i, j+1), at(i+1, j), at(i+1, j), at(i, j+1), at(i+1, j+1))
		}
	}
	return positions, indices
}

func must[T any](value T, err error) T {
	if err != nil {
		log.SetFlags(0)
		log.Fatal(err)
	}
	return value
}
