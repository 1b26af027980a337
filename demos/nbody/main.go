// Nbody collides two galaxies. The simulation runs on a goroutine and a stream
// of its own, and hands its frames to OpenGL through a ring, so a slow step never
// holds up the camera.
package main

import (
	"embed"
	"errors"
	"flag"
	"log"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/go-cugl/cugl/cudamem"
	"github.com/go-cugl/cugl/interop"
	"github.com/go-cugl/cugl/render"
	"github.com/go-cugl/cugl/viewer"
)

//go:generate go run github.com/go-cugl/cugl/cmd/cuglgen nbody.cu
//go:embed nbody.cu nbody.cu.ptx star.vert star.frag
var files embed.FS

const (
	dt   = 0.04
	lead = 200 // steps before the first frame, which bring the galaxies together
)

func main() {
	log.SetFlags(0)
	opts := viewer.Options{Title: "nbody"}
	opts.BindFlags(flag.CommandLine)
	count := flag.Int("bodies", 1<<16, "simulate `N` bodies")
	flag.Parse()
	if *count < 2 {
		log.Fatal("-bodies must be at least 2")
	}
	v := must(viewer.New(opts))
	defer v.Close()

	// On a card every body pulls on every other. A CPU can afford only a few sources.
	sources := *count
	if !v.Device().Properties().CUDA {
		sources = min(sources, 16)
	}
	bodies, velocities := galaxies(*count, sources)
	s := newSystem(v.Device(), bodies, velocities, sources)
	ring := must(interop.NewRing[mgl32.Vec4](v.Context(), *count))
	wanted, done := make(chan struct{}, 1), make(chan struct{})
	go func() {
		defer close(done)
		must(0, simulate(s, ring, wanted))
	}()

	program := must(render.LoadProgram(files, render.Shaders{Vertex: "star.vert", Fragment: "star.frag"}))
	v.Camera().Distance = 16
	v.Camera().LookFrom(mgl32.Vec3{0.3, -0.5, 1}, mgl32.Vec3{0, 0, 1})
	v.AddGeometry(render.Bounds{Min: mgl32.Vec3{-50, -50, -50}, Max: mgl32.Vec3{50, 50, 50}}, func(f *viewer.Frame) error {
		if frame, err := ring.Latest(); frame == 0 {
			return err
		}
		draw := render.Draw{Primitive: render.Points, Count: ring.Len(), PointSize: max(float32(f.Height)/160, 2), Blend: render.Additive}
		return errors.Join(
			program.Set("camera", f.Projection.Mul4(f.View)), program.Set("brightness", 9000/float32(*count)),
			program.Draw(draw, render.Attribute{Name: "body", Buffer: ring}))
	})

	must(0, v.Run(func(f *viewer.Frame) error {
		if opts.Output == "" {
			select {
			case wanted <- struct{}{}:
			default: // the simulation is behind, so show its last frame again
			}
			return nil
		}
		// A saved picture must not depend on the device's speed.
		if wanted <- struct{}{}; f.Index+1 >= opts.Frames {
			close(wanted)
			<-done
		}
		return nil
	}))
	if opts.Output == "" {
		close(wanted)
		<-done
	}
}

// simulate writes a frame whenever one is wanted.
func simulate(s *system, ring *interop.Ring[mgl32.Vec4], wanted <-chan struct{}) error {
	steps := lead
	for range wanted {
		err := ring.Write(s.stream, func(frame cudamem.View[mgl32.Vec4]) error {
			return errors.Join(s.advance(steps, dt), cudamem.Copy(s.stream, frame, s.bodies))
		})
		if err != nil {
			return err
		}
		steps = 1
	}
	return s.stream.Sync()
}

func must[T any](value T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return value
}
