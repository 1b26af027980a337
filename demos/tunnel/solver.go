package main

import (
	"embed"
	"errors"
	"fmt"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/go-cugl/cugl/cudamem"
	"github.com/go-cugl/cugl/kernels"
)

//go:generate go run github.com/go-cugl/cugl/cmd/cuglgen tunnel.cu
//go:embed *.cu *.cuh tunnel.cu.ptx
var files embed.FS

// These are as in the kernels.
const (
	wind  = 0.1 // in cells a step
	links = 19
)

// world is World of grid.cuh.
type world struct {
	size              [3]int32
	viscosity, travel float32
	nose, tail        mgl32.Vec3
	frame             uint32
}

// tunnel steps the air on the device. Lengths are in widths of the tunnel, and speeds in units of the wind's.
type tunnel struct {
	body            body
	pitch, reynolds float32 // place takes up a new pitch, in degrees

	cells      cudamem.Size
	time       float64
	drag, lift float64 // over half the density, the wind's speed squared and the body's length squared

	velocity, tracers, headings *cudamem.Buffer[mgl32.Vec3]
	smoke, swirl                *cudamem.Buffer[float32]

	world
	steps                              int // in a frame
	stream                             *cudamem.Stream
	begin, step, cutLinks, mark, carry *kernels.Kernel
	air, nextAir, nextSmoke            *cudamem.Buffer[float32]
	cuts                               *cudamem.Buffer[uint32]
	force, corners                     *cudamem.Buffer[mgl32.Vec3]
	summed                             []mgl32.Vec3 // the force, on the host
}

// tunnelCells chooses for the device if across is 0.
func tunnelCells(across int, d *cudamem.Device) (cudamem.Size, error) {
	switch {
	case across == 0 && d.Properties().CUDA:
		across = 144
	case across == 0:
		across = 32
	case across < 16 || across > 512:
		return cudamem.Size{}, fmt.Errorf("-cells must be from 16 to 512, not %d", across)
	}
	return cudamem.Size{W: across * 5 / 2, H: across, D: across}, nil
}

func newTunnel(stream *cudamem.Stream, cells cudamem.Size, b body, pitch, reynolds float32) *tunnel {
	d, n := stream.Device(), cells.Len()
	module := must(kernels.LoadFS(d, files, "tunnel.cu"))
	vectors := func(n int) *cudamem.Buffer[mgl32.Vec3] { return must(cudamem.NewBuffer[mgl32.Vec3](d, n)) }
	scalars := func(n int) *cudamem.Buffer[float32] { return must(cudamem.NewBuffer[float32](d, n)) }
	// The force on the body swings from one step to the next, so a frame takes the mean of an even number.
	steps, tracers := 2*max(cells.H/32, 1), 12*cells.H
	t := &tunnel{
		body: b, pitch: pitch, reynolds: reynolds, cells: cells, steps: steps, stream: stream,
		world: world{size: [3]int32{int32(cells.W), int32(cells.H), int32(cells.D)}, travel: wind * float32(steps)},
		begin: must(module.Kernel("begin")), step: must(module.Kernel("step")), cutLinks: must(module.Kernel("cut_links")),
		mark: must(module.Kernel("mark")), carry: must(module.Kernel("carry")),
		air: scalars(links * n), nextAir: scalars(links * n), cuts: must(cudamem.NewBuffer[uint32](d, n)),
		velocity: vectors(n), smoke: scalars(n), nextSmoke: scalars(n), swirl: scalars(n),
		tracers: vectors(tracers), headings: vectors(tracers), corners: vectors(len(b.corners)), force: vectors(1), summed: make([]mgl32.Vec3, 1),
	}
	must(0, errors.Join(t.place(), t.reset()))
	return t
}

// cell is the side of one.
func (t *tunnel) cell() float32 { return 1 / float32(t.cells.H) }

// model puts the body in the tunnel, a little off the lattice's planes so that the wake need not stay symmetric.
func (t *tunnel) model() mgl32.Mat4 {
	middle := mgl32.Vec3{0.3*float32(t.cells.W) + 0.13, 0.5*float32(t.cells.H) - 0.37, 0.55*float32(t.cells.D) + 0.29}.Mul(t.cell())
	return mgl32.Translate3D(middle.Elem()).Mul4(mgl32.HomogRotate3DY(mgl32.DegToRad(t.pitch)))
}

// place cuts the lattice's links where the body now is.
func (t *tunnel) place() error {
	model, corners := t.model(), make([]mgl32.Vec3, len(t.body.corners))
	t.nose = mgl32.TransformCoordinate(mgl32.Vec3{-t.body.sides[0] / 2, 0, 0}, model)
	t.tail = mgl32.TransformCoordinate(mgl32.Vec3{t.body.sides[0] / 2, 0, 0}, model)
	for i, corner := range t.body.corners {
		corners[i] = mgl32.TransformCoordinate(corner, model).Mul(1 / t.cell())
	}
	return errors.Join(cudamem.Copy(t.stream, t.corners, cudamem.Host(corners)), t.cuts.Fill(t.stream, 0),
		t.cutLinks.Launch(t.stream, kernels.Over(len(corners)/3, 32), t.cuts, t.corners, int32(len(corners)/3), t.world))
}

// reset fills the tunnel with an even wind.
func (t *tunnel) reset() error {
	t.time, t.frame = 0, 0
	return errors.Join(t.velocity.Fill(t.stream, mgl32.Vec3{1, 0, 0}), t.smoke.Fill(t.stream, 0),
		t.begin.Launch(t.stream, kernels.OverSize(t.cells), t.air, t.velocity, t.world))
}

// advance goes on by one frame, and waits for its mean force.
func (t *tunnel) advance() error {
	grid, length := kernels.OverSize(t.cells), t.body.length()/t.cell()
	t.viscosity = wind * length / t.reynolds
	err := t.force.Fill(t.stream, mgl32.Vec3{})
	for range t.steps {
		err = errors.Join(err, t.step.Launch(t.stream, grid, t.nextAir, t.air, t.cuts, t.velocity, t.force, t.world))
		t.air, t.nextAir = t.nextAir, t.air
	}
	err = errors.Join(err, t.mark.Launch(t.stream, grid, t.nextSmoke, t.swirl, t.smoke, t.velocity, t.cuts, t.world),
		t.carry.Launch(t.stream, kernels.Over(t.tracers.Len()), t.tracers, t.headings, int32(t.tracers.Len()), t.velocity, t.world),
		cudamem.Copy(t.stream, cudamem.Host(t.summed), t.force))
	t.smoke, t.nextSmoke = t.nextSmoke, t.smoke
	force := t.summed[0].Mul(2 / (float32(t.steps) * wind * wind * length * length))
	t.drag, t.lift = float64(force.X()), float64(force.Z())
	t.time += float64(t.travel * t.cell())
	t.frame++
	return err
}
