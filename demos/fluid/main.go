// Fluid is ink in water, which a drag with the left button stirs. Left alone, it
// stirs itself, as fast as a slider on its page says (-serve :8080).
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

const (
	columns, rows = 256, 144
	patience      = 3 // seconds from the last drag until the jets return
)

var inks = [...]mgl32.Vec3{{1, 0.1, 0.2}, {0.05, 0.45, 1}, {1, 0.5, 0.05}, {0.5, 0.12, 1}, {0.05, 0.9, 0.55}}

func main() {
	opts := viewer.Options{Title: "fluid", Flat: true, KeepLeftButton: true}
	opts.BindFlags(flag.CommandLine)
	flag.Parse()
	v := must(viewer.New(opts))
	defer v.Close()

	detail := 6
	if !v.Device().Properties().CUDA {
		detail = 3
	}
	water := newFluid(v.Stream(), cudamem.Size{W: columns, H: rows}, detail)
	// One unit of the world is one cell, so that the pointer needs no conversion.
	model := mgl32.Scale3D(1/float32(detail), 1/float32(detail), 1).Mul4(mgl32.Translate3D(0.5, 0.5, 0))
	picture := must(v.Scene().AddImage(scene.ImageOptions{Size: water.inkSize, Model: model}))
	picture.SetName("ink")

	hand := stirrer{jetSpeed: 480}
	must(0, v.AddSlider(viewer.Slider{Name: "Jet speed", Value: &hand.jetSpeed, Max: 1000, Step: 10}))
	must(0, v.Run(func(f *viewer.Frame) error {
		return errors.Join(hand.stir(water, f), water.step(f.Dt), picture.Update(f.Stream, water.ink.Reshape(water.inkSize)))
	}))
}

// stirrer follows the pointer, or else runs a ring of swaying jets.
type stirrer struct {
	resumeAt float64
	jetSpeed float32 // in cells a second
}

func (s *stirrer) stir(water *fluid, f *viewer.Frame) (err error) {
	if p := f.Pointer; p.Down {
		s.resumeAt = f.Time + patience
		return water.push(p.World.Sub(p.WorldMotion), p.World, p.WorldMotion.Mul(1/f.Dt), inks[int(2*f.Time)%len(inks)])
	}
	if f.Time < s.resumeAt {
		return nil
	}
	for i, ink := range inks {
		angle := 2*math.Pi*float64(i)/float64(len(inks)) + 0.3*f.Time
		outwards := mgl32.Vec2{0.42 * columns * float32(math.Cos(angle)), 0.4 * rows * float32(math.Sin(angle))}
		at := outwards.Add(mgl32.Vec2{columns / 2, rows / 2})
		sway := mgl32.Rotate2D(float32(0.3 + 0.6*math.Sin(9*f.Time+2*float64(i))))
		err = errors.Join(err, water.push(at, at, sway.Mul2x1(outwards.Normalize()).Mul(-s.jetSpeed), ink))
	}
	return err
}

func must[T any](value T, err error) T {
	if err != nil {
		log.SetFlags(0)
		log.Fatal(err)
	}
	return value
}
