// Package showcase is the simulation that the command shows when it has no file.
package showcase

import (
	"math"

	"github.com/go-cugl/cugl/cudamem"
	"github.com/go-cugl/cugl/scene"
)

const side = 48

// Simulation is a rippling ring around the z axis.
type Simulation struct {
	volume *scene.Volume
	field  []float32
	phase  float64
}

// New adds the simulation's volume to a scene.
func New(sc *scene.Scene, _ *cudamem.Device) (*Simulation, error) {
	volume, err := sc.AddVolume(scene.VolumeOptions{Size: cudamem.Size{W: side, H: side, D: side}})
	if err != nil {
		return nil, err
	}
	return &Simulation{volume: volume, field: make([]float32, side*side*side)}, nil
}

// Volume shows the simulation.
func (s *Simulation) Volume() *scene.Volume { return s.volume }

// Warm runs the simulation to a state that is worth a picture.
func (s *Simulation) Warm(stream *cudamem.Stream) error { return s.Step(stream) }

// Step advances by one frame and updates the volume.
func (s *Simulation) Step(stream *cudamem.Stream) error {
	s.phase += 0.05
	centred := func(index int) float64 { return (float64(index%side)+0.5)*2/side - 1 }
	for i := range s.field {
		x, y, z := centred(i), centred(i/side), centred(i/side/side)
		distance := math.Hypot(math.Hypot(x, y)-0.65, z-0.3*math.Sin(3*math.Atan2(y, x)+s.phase))
		s.field[i] = float32(max(0, 1-distance/0.3))
	}
	return s.volume.Update(stream, cudamem.Host(s.field).Reshape(s.volume.Size()))
}

// Close removes the volume from the scene.
func (s *Simulation) Close() error { return s.volume.Close() }
