package main

import (
	"embed"
	"errors"
	"math"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/go-cugl/cugl/cudamem"
	"github.com/go-cugl/cugl/kernels"
)

//go:generate go run github.com/go-cugl/cugl/cmd/cuglgen smoke.cu
//go:embed smoke.cu smoke.cu.ptx
var files embed.FS

// world is World of smoke.cu.
type world struct {
	size               [3]int32
	ring               mgl32.Vec3
	major, minor, sway float32
	step               float32
}

// solver steps the air on the device.
type solver struct {
	world
	stream *cudamem.Stream
	grid   kernels.Grid

	findCurl, advect, findDivergence, relax, project *kernels.Kernel

	air, moved, curl              *cudamem.Buffer[mgl32.Vec4]
	pressure, relaxed, divergence *cudamem.Buffer[float32]
}

func newSolver(stream *cudamem.Stream, size cudamem.Size) *solver {
	d, width := stream.Device(), float32(size.W)
	module := must(kernels.LoadFS(d, files, "smoke.cu"))
	vectors := func() *cudamem.Buffer[mgl32.Vec4] { return must(cudamem.NewBuffer[mgl32.Vec4](d, size.Len())) }
	scalars := func() *cudamem.Buffer[float32] { return must(cudamem.NewBuffer[float32](d, size.Len())) }
	return &solver{
		world: world{
			size: [3]int32{int32(size.W), int32(size.H), int32(size.D)},
			ring: mgl32.Vec3{0.5, 0.5, 0.45}.Mul(width), major: 0.17 * width, minor: 0.06 * width,
		},
		stream: stream, grid: kernels.OverSize(size),
		findCurl: must(module.Kernel("find_curl")), advect: must(module.Kernel("advect")),
		findDivergence: must(module.Kernel("find_divergence")), relax: must(module.Kernel("relax")), project: must(module.Kernel("project")),
		air: vectors(), moved: vectors(), curl: vectors(), pressure: scalars(), relaxed: scalars(), divergence: scalars(),
	}
}

func (s *solver) advance() error {
	s.step++
	s.sway = 0.004 * float32(s.size[0]) * float32(math.Cos(float64(s.step)/30))
	s.ring[0] += s.sway
	err := errors.Join(
		s.findCurl.Launch(s.stream, s.grid, s.curl, s.air, s.world),
		s.advect.Launch(s.stream, s.grid, s.moved, s.air, s.curl, s.world),
		s.findDivergence.Launch(s.stream, s.grid, s.divergence, s.moved, s.world))
	// The last step's pressure is the first guess, so few sweeps are needed.
	for range s.size[0] / 4 {
		err = errors.Join(err, s.relax.Launch(s.stream, s.grid, s.relaxed, s.pressure, s.divergence, s.world))
		s.pressure, s.relaxed = s.relaxed, s.pressure
	}
	return errors.Join(err, s.project.Launch(s.stream, s.grid, s.air, s.moved, s.pressure, s.world))
}
