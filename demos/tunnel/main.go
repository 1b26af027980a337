// Tunnel blows a lattice Boltzmann wind past a mesh from a file. Smoke and vortices mix
// in one picture, arrows ride the flow, and the drag is plotted. -o run.mp4 films it.
package main

import (
	"errors"
	"flag"
	"fmt"
	"image/color"
	"log"
	"math"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/go-cugl/cugl/cudamem"
	"github.com/go-cugl/cugl/scene"
	"github.com/go-cugl/cugl/viewer"
)

func main() {
	opts := viewer.Options{Title: "tunnel", Background: color.RGBA{7, 10, 18, 255}, Samples: 4}
	opts.BindFlags(flag.CommandLine)
	file := flag.String("mesh", "", "an STL, OBJ, PLY or VTP `FILE`, with the wind along +x and +z up (default a delta wing)")
	pitch := flag.Float64("pitch", 24, "`DEGREES` by which its nose is raised")
	across := flag.Int("cells", 0, "`N` cells across the tunnel, from 16 to 512 (default 144, or 32 on the CPU device)")
	lead := flag.Float64("lead", 1.5, "the `WIDTHS` of the tunnel that the wind crosses before the first frame")
	flag.Parse()
	if !(math.Abs(*pitch) <= 90) {
		must(0, fmt.Errorf("-pitch must be from -90 to 90, not %v", *pitch))
	}
	shape := must(readBody(*file))
	v := must(viewer.New(opts))
	defer v.Close()
	cells := must(tunnelCells(*across, v.Device()))
	t := newTunnel(v.Stream(), cells, shape, float32(*pitch), 25*float32(cells.H))

	sc, cell := v.Scene(), mgl32.Scale3D(t.cell(), t.cell(), t.cell())
	smoke := must(sc.AddVolume(scene.VolumeOptions{Size: cells, Model: cell, Style: scene.Style{
		Range: [2]float64{0, 0.6}, Unlit: true, Opacity: scene.Curve{{At: 0.04}, {At: 0.3, Opacity: 0.025}, {At: 1, Opacity: 0.06}},
		Colors: scene.Colormap{{At: 0.1, Color: mgl32.Vec3{0.1, 0.3, 0.95}}, {At: 0.7, Color: mgl32.Vec3{0.4, 0.9, 1}}},
	}}))
	vortices := must(sc.AddVolume(scene.VolumeOptions{Size: cells, Model: cell, Style: scene.Style{
		Range: [2]float64{0, 7 + float64(cells.H)/6}, Opacity: scene.Curve{{At: 0.2}, {At: 0.35, Opacity: 0.25}, {At: 1, Opacity: 0.9}},
		Colors: scene.Colormap{{At: 0.2, Color: mgl32.Vec3{0.95, 0.25, 0.2}}, {At: 0.4, Color: mgl32.Vec3{1, 0.65, 0.15}}, {At: 0.8, Color: mgl32.Vec3{1, 1, 0.8}}},
	}}))
	tracers := must(sc.AddGlyphs(scene.GlyphsOptions{Style: scene.GlyphStyle{Size: 0.028, Coloring: scene.Coloring{
		Range: [2]float64{0.6, 1.3}, Colors: scene.Colormap{{Color: mgl32.Vec3{1, 0.5, 0.9}}, {At: 0.55, Color: mgl32.Vec3{0.55, 0.9, 0.95}}, {At: 1, Color: mgl32.Vec3{1, 1, 1}}},
	}}}))
	hull := must(sc.AddMesh(scene.MeshOptions{Model: t.model(), Style: scene.MeshStyle{Coloring: scene.Coloring{Color: mgl32.Vec4{0.85, 0.87, 0.9, 1}}}}))
	must(0, hull.Update(v.Stream(), scene.Vertices{Positions: cudamem.Host(shape.corners)}, nil))
	for name, layer := range map[string]scene.Layer{"smoke": smoke, "vortices": vortices, "tracers": tracers, "body": hull} {
		layer.SetName(name)
	}
	tracers.SetTitle("speed")
	v.Camera().Fit(sc.Bounds())
	v.Camera().LookFrom(mgl32.Vec3{-0.55, -0.8, 1}, mgl32.Vec3{0, 0, 1})
	v.Camera().Target, v.Camera().Distance = mgl32.Vec3{1.05, 0.5, 0.45}, 2.05

	drag := must(v.AddPlot(viewer.Plot{Name: "drag", Span: 2, InPicture: true}))
	lift := must(v.AddPlot(viewer.Plot{Name: "lift", Span: 2}))
	must(0, errors.Join(
		v.AddButton(viewer.Button{Name: "reset", Press: func() error { drag.Clear(); lift.Clear(); return t.reset() }}),
		v.AddSlider(viewer.Slider{Name: "reynolds", Value: &t.reynolds, Min: 50, Max: max(t.reynolds, 10000)}),
		v.AddSlider(viewer.Slider{Name: "pitch", Value: &t.pitch, Min: -90, Max: 90, Changed: func() error {
			return errors.Join(t.place(), hull.SetModel(t.model()))
		}})))
	advance := func() error {
		err := t.advance()
		if t.time > 0.25 { // the sudden start would dwarf the rest
			drag.Add(t.time, t.drag)
			lift.Add(t.time, t.lift)
		}
		return err
	}
	for t.time < *lead {
		must(0, advance())
	}
	must(0, v.Run(func(f *viewer.Frame) error {
		return errors.Join(advance(), smoke.Update(f.Stream, t.smoke), vortices.Update(f.Stream, t.swirl),
			tracers.Update(f.Stream, scene.Vertices{Positions: t.tracers}, scene.Poses{Directions: t.headings}))
	}))
}

func must[T any](value T, err error) T {
	if err != nil {
		log.SetFlags(0)
		log.Fatal(err)
	}
	return value
}
