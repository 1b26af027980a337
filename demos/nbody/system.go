package main

import (
	"errors"
	"math"
	"math/rand/v2"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/go-cugl/cugl/cudamem"
	"github.com/go-cugl/cugl/kernels"
)

const tile, softening = 128, 0.2 // as in nbody.cu

// system is bodies on the device, of which the first sources have mass.
type system struct {
	stream             *cudamem.Stream
	bodies, velocities *cudamem.Buffer[mgl32.Vec4]
	sources            int32
	kick, drift        *kernels.Kernel
}

func newSystem(d *cudamem.Device, bodies, velocities []mgl32.Vec4, sources int) *system {
	module := must(kernels.LoadFS(d, files, "nbody.cu"))
	s := &system{
		stream: must(d.NewStream()), sources: int32(sources), kick: must(module.Kernel("kick")), drift: must(module.Kernel("drift")),
		bodies: must(cudamem.NewBuffer[mgl32.Vec4](d, len(bodies))), velocities: must(cudamem.NewBuffer[mgl32.Vec4](d, len(bodies))),
	}
	must(0, errors.Join(cudamem.Copy(s.stream, s.bodies, cudamem.Host(bodies)), cudamem.Copy(s.stream, s.velocities, cudamem.Host(velocities))))
	return s
}

// advance queues leapfrog steps, which keep energy from drifting.
func (s *system) advance(steps int, dt float32) (err error) {
	n, grid := int32(s.bodies.Len()), kernels.Over(s.bodies.Len()).Block(tile)
	for ; steps > 0 && err == nil; steps-- {
		err = errors.Join(
			s.drift.Launch(s.stream, grid, s.bodies, s.velocities, n, dt/2),
			s.kick.Launch(s.stream, grid, s.velocities, s.bodies, n, s.sources, dt),
			s.drift.Launch(s.stream, grid, s.bodies, s.velocities, n, dt/2))
	}
	return err
}

// galaxies is two discs about to pass each other. Even bodies are one's and odd
// bodies the other's, and the first of each is its core.
func galaxies(n, sources int) (bodies, velocities []mgl32.Vec4) {
	const discMass = 0.02
	random := rand.New(rand.NewPCG(1, 2))
	tilts := [2]mgl32.Mat3{mgl32.Rotate3DX(0.15), mgl32.Rotate3DY(0.6)}
	for i := range n {
		side := float32(1 - i%2*2)
		position, velocity, mass := mgl32.Vec3{1.7, 1.5, 0}.Mul(side), mgl32.Vec3{-0.38, 0.03, 0}.Mul(side), float32(1)
		if i >= 2 {
			r := 1.6 * random.Float64()
			sin, cos := math.Sincos(2 * math.Pi * random.Float64())
			out, ahead := mgl32.Vec3{float32(cos), float32(sin), float32(0.02 * random.NormFloat64())}, mgl32.Vec3{float32(-sin), float32(cos)}
			position = position.Add(tilts[i%2].Mul3x1(out.Mul(float32(r))))
			velocity = velocity.Add(tilts[i%2].Mul3x1(ahead.Mul(float32(r * math.Pow(r*r+softening*softening, -0.75)))))
			mass = 2 * discMass / float32(sources)
		}
		bodies, velocities = append(bodies, position.Vec4(mass)), append(velocities, velocity.Vec4(0))
	}
	return bodies, velocities
}
