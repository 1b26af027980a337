// Package showcase is the simulation that the command shows when it has no
// file: Gray-Scott coral on two nested, turning shells, which dies back under a
// fixed sun and grows again behind it.
package showcase

import (
	"errors"
	"fmt"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/go-cugl/cugl/cudamem"
	"github.com/go-cugl/cugl/internal/builtin/coral"
	"github.com/go-cugl/cugl/internal/core"
	"github.com/go-cugl/cugl/scene"
)

// detail is how finely a device runs the simulation.
type detail struct {
	side   int // of the reaction's lattice
	steps  int // of the reaction in a frame
	voxels int // along the volume
	run    int // voxels that one thread paints
}

// The pattern is a fixed number of cells wide, so a finer lattice grows finer
// coral, and needs more steps to grow it as fast.
var (
	cpuDetail  = detail{side: 88, steps: 8, voxels: 112, run: 8}
	cardDetail = detail{side: 144, steps: 13, voxels: 256, run: 4}
)

// warmFrames is long enough for the seeded maze to become coral.
const warmFrames = 150

// Simulation is the coral and the volume that shows it. It belongs to the
// scene's thread, and its calls must use one stream.
type Simulation struct {
	detail detail
	reef   reef
	frame  int

	seed, react, paint *core.Kernel
	cells              *cudamem.Buffer[[4]uint8]
	state, next        *cudamem.Buffer[[2]float32]
	picture            *cudamem.Pitched[float32]
	volume             *scene.Volume
}

// New adds the simulation's volume, which spans -1 to 1, to a scene on d.
func New(sc *scene.Scene, d *cudamem.Device) (*Simulation, error) {
	if d.Properties().CUDA {
		return newSimulation(sc, d, cardDetail)
	}
	return newSimulation(sc, d, cpuDetail)
}

func newSimulation(sc *scene.Scene, d *cudamem.Device, fine detail) (*Simulation, error) {
	s := &Simulation{detail: fine, reef: newReef(fine.side)}
	err := s.loadKernels((*core.Device)(d))
	if err == nil {
		err = s.allocate(sc, d)
	}
	if err != nil {
		return nil, errors.Join(fmt.Errorf("start the simulation: %w", err), s.Close())
	}
	return s, nil
}

func (s *Simulation) loadKernels(d *core.Device) error {
	module, err := d.Builtin(coral.Module)
	if err != nil {
		return err
	}
	for name, kernel := range map[string]**core.Kernel{"seed": &s.seed, "react": &s.react, "paint": &s.paint} {
		if *kernel, err = module.Kernel(name); err != nil {
			return err
		}
	}
	return nil
}

func (s *Simulation) allocate(sc *scene.Scene, d *cudamem.Device) (err error) {
	cells := s.reef.cells()
	if s.cells, err = cudamem.NewBuffer[[4]uint8](d, len(cells)); err != nil {
		return err
	}
	if err := cudamem.CopyNow(s.cells, cudamem.Host(cells)); err != nil {
		return err
	}
	if s.state, err = cudamem.NewBuffer[[2]float32](d, cube(s.detail.side).Len()); err != nil {
		return err
	}
	if s.next, err = cudamem.NewBuffer[[2]float32](d, s.state.Len()); err != nil {
		return err
	}
	size := cube(s.detail.voxels)
	if s.picture, err = cudamem.NewPitched[float32](d, size); err != nil {
		return err
	}
	spacing := 2 / float32(size.W)
	first := spacing/2 - 1
	model := mgl32.Translate3D(first, first, first).Mul4(mgl32.Scale3D(spacing, spacing, spacing))
	s.volume, err = sc.AddVolume(scene.VolumeOptions{Size: size, Model: model, Style: style()})
	return err
}

// Volume shows the simulation.
func (s *Simulation) Volume() *scene.Volume { return s.volume }

// Warm runs the simulation to a state that is worth a picture, and updates the volume.
func (s *Simulation) Warm(stream *cudamem.Stream) error {
	for s.frame < warmFrames {
		if err := s.advance(stream); err != nil {
			return err
		}
	}
	return s.show(stream)
}

// Step advances by a sixtieth of a second and updates the volume.
func (s *Simulation) Step(stream *cudamem.Stream) error {
	if err := s.advance(stream); err != nil {
		return err
	}
	return s.show(stream)
}

func (s *Simulation) advance(stream *cudamem.Stream) error {
	queue, grid, count := (*core.Stream)(stream), core.Over(s.cells.Len()), int32(s.cells.Len())
	if s.frame == 0 {
		if err := s.seed.Launch(queue, grid, s.state, s.cells, count, s.reef); err != nil {
			return err
		}
	}
	s.frame++
	s.reef.turnTo(s.frame)
	for range s.detail.steps {
		if err := s.react.Launch(queue, grid, s.next, s.state, s.cells, count, s.reef); err != nil {
			return err
		}
		s.state, s.next = s.next, s.state
	}
	return nil
}

func (s *Simulation) show(stream *cudamem.Stream) error {
	voxels, run := s.detail.voxels, s.detail.run
	grid := core.Over(voxels, voxels, (voxels+run-1)/run)
	if err := s.paint.Launch((*core.Stream)(stream), grid, s.picture, int32(voxels), int32(s.picture.Pitch()), int32(run), s.state, s.reef); err != nil {
		return err
	}
	return s.volume.Update(stream, s.picture)
}

// Close removes the volume from the scene and frees the simulation's memory.
func (s *Simulation) Close() error {
	return errors.Join(s.volume.Close(), s.picture.Close(), s.cells.Close(), s.state.Close(), s.next.Close())
}

func cube(side int) cudamem.Size { return cudamem.Size{W: side, H: side, D: side} }
