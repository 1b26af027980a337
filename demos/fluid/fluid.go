package main

import (
	"embed"
	"errors"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/go-cugl/cugl/cudamem"
	"github.com/go-cugl/cugl/kernels"
)

//go:generate go run github.com/go-cugl/cugl/cmd/cuglgen fluid.cu
//go:embed fluid.cu fluid.cu.ptx
var files embed.FS

const sweeps = 40 // of the pressure solver, which goes on from the last frame's answer

// fluid is Stam's stable fluids in a closed box. Lengths are in cells.
type fluid struct {
	stream        *cudamem.Stream
	module        *kernels.Module
	size, inkSize cudamem.Size

	velocity, nextVelocity *cudamem.Buffer[mgl32.Vec2]
	ink, nextInk           *cudamem.Buffer[mgl32.Vec4]
	pressure               *cudamem.Buffer[float32]
}

// newFluid makes still, clear water, with detail pixels of ink along each cell.
func newFluid(stream *cudamem.Stream, size cudamem.Size, detail int) *fluid {
	device, inkSize := stream.Device(), cudamem.Size{W: size.W * detail, H: size.H * detail}
	return &fluid{
		stream: stream, size: size, inkSize: inkSize,
		module:       must(kernels.LoadFS(device, files, "fluid.cu")),
		velocity:     must(cudamem.NewBuffer[mgl32.Vec2](device, size.Len())),
		nextVelocity: must(cudamem.NewBuffer[mgl32.Vec2](device, size.Len())),
		ink:          must(cudamem.NewBuffer[mgl32.Vec4](device, inkSize.Len())),
		nextInk:      must(cudamem.NewBuffer[mgl32.Vec4](device, inkSize.Len())),
		pressure:     must(cudamem.NewBuffer[float32](device, size.Len())),
	}
}

func (f *fluid) kernel(name string) *kernels.Kernel { return must(f.module.Kernel(name)) }

func int2(size cudamem.Size) [2]int32 { return [2]int32{int32(size.W), int32(size.H)} }

// push gives the water along a stroke a velocity and a colour.
func (f *fluid) push(from, to, velocity mgl32.Vec2, color mgl32.Vec3) error {
	return errors.Join(
		f.kernel("push").Launch(f.stream, kernels.OverSize(f.size), f.velocity, int2(f.size), from, to, velocity),
		f.kernel("stain").Launch(f.stream, kernels.OverSize(f.inkSize), f.ink, int2(f.inkSize), int2(f.size), from, to, color))
}

func (f *fluid) step(dt float32) error {
	cells, size := kernels.OverSize(f.size), int2(f.size)
	err := errors.Join(
		f.kernel("carryVelocity").Launch(f.stream, cells, f.nextVelocity, f.velocity, size, dt),
		f.kernel("swirl").Launch(f.stream, cells, f.velocity, f.nextVelocity, size, dt),
		f.project(),
		f.kernel("carryInk").Launch(f.stream, kernels.OverSize(f.inkSize), f.nextInk, f.ink, int2(f.inkSize), f.velocity, size, dt))
	f.ink, f.nextInk = f.nextInk, f.ink
	return err
}

// project removes the part of the velocity that would compress the water.
func (f *fluid) project() error {
	relax, size := f.kernel("relax"), int2(f.size)
	for half := range int32(2 * sweeps) {
		if err := relax.Launch(f.stream, kernels.Over((f.size.W+1)/2, f.size.H), f.pressure, f.velocity, size, half%2); err != nil {
			return err
		}
	}
	return f.kernel("subtractGradient").Launch(f.stream, kernels.OverSize(f.size), f.velocity, f.pressure, size)
}
