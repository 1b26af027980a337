package raycast

import (
	"cmp"
	"errors"
	"math"

	"github.com/go-cugl/cugl/cudamem"
	"github.com/go-cugl/cugl/internal/core"
	kernel "github.com/go-cugl/cugl/kernels/builtin/raycast"
	"github.com/go-cugl/cugl/scene/internal/field"
	"github.com/go-cugl/cugl/scene/internal/space"
)

// skipping is each cell's distance from one that can show; see skipping.cuh.
type skipping struct {
	distances, scratch core.Region
	revision           int // of the field that they suit, or 0
	builds             int
}

func (s *skipping) close() error { return errors.Join(s.distances.Close(), s.scratch.Close()) }

func (s *skipping) reserve(f *field.Field) error {
	d, cells := f.Stage().Device, f.Cells.Ranges.Len()
	return cmp.Or(reserveList[byte](d, &s.distances, cells), reserveList[byte](d, &s.scratch, cells))
}

// spreadBlocks are long in the axis of each pass, whose threads read the same cells.
var spreadBlocks = [3][3]int{{32, 8, 1}, {32, 16, 1}, {32, 1, 16}}

// refreshSkipping brings the distances up to date with the voxels and the transfer function.
func (c *Caster) refreshSkipping(stream *cudamem.Stream, mode Mode) error {
	s, f := &c.skipping, c.field
	if err := f.Pages.OpenCells(stream); err != nil || s.revision == f.CellsRevision() {
		return err
	}
	if err := cmp.Or(s.reserve(f), f.RefreshCells(stream)); err != nil {
		return err
	}
	err := c.findDistances(stream, mode, s.distances, [3]int32{})
	if s.builds++; err == nil {
		s.revision = f.CellsRevision()
	}
	return err
}

// findDistances looks only towards the side that is given for an axis, or both ways for 0.
func (c *Caster) findDistances(stream *cudamem.Stream, mode Mode, distances core.Region, sides [3]int32) error {
	t, f, from := &c.transfer, c.field, c.skipping.scratch
	// Levels within this of an end of the range show as that end.
	const edge = 0.25 / Bins
	infinity := float32(math.Inf(1))
	var sums core.Region
	var interval [2]float32
	// Holes leave a projection transparent, so there it must meet every number.
	withHoles := [2]float32{-infinity, infinity}
	ramp := c.ramp(t.bounds)
	if f.Labels { // whose cells have every level or none
		mode, ramp = Average, space.Ramp{Levels: space.Levels{Scale: 1}}
	} else if mode == Average {
		ramp.Log = space.Levels{}
	}
	switch mode {
	case MIP:
		interval = [2]float32{edge, infinity}
	case MinIP:
		interval = [2]float32{-infinity, 1 - edge}
	case Iso:
		interval, withHoles[0] = [2]float32{t.iso, t.iso}, t.iso
	case Average:
		interval = withHoles
	default:
		sums = t.sums
	}
	total, count := distances.Len(), f.Cells.Layout().Count
	err := kernel.Classify((*core.Stream)(stream), core.Over(total),
		from, f.Cells.Ranges, int32(total), kernel.Logarithm(ramp.Log), kernel.Levels(ramp.Levels), sums, interval, f.Cells.Holes, withHoles)
	word, words := core.ElementFor[uint32](), [3]int{int(count[0] / 4), int(count[1]), int(count[2])}
	for axis := int32(0); axis < 3 && err == nil; axis++ {
		grid := core.Over(words[:]...).Block(spreadBlocks[axis][:]...)
		err = kernel.Spread((*core.Stream)(stream), grid, distances.Reinterpret(word), from.Reinterpret(word), space.Int3(words), axis, sides[axis])
		distances, from = from, distances
	}
	return err
}

// octants is a cache of the distances for rays in each octant of directions, which can pass close behind what they have left.
type octants struct {
	patience
	maps core.Region
	held int // the build of the plain distances that they go with
}

// hasOctants needs the plain distances fresh, and is otherwise like hasSlopes.
func (c *Caster) hasOctants(frame *space.Frame, look *Look) (used bool, err error) {
	o, cells := &c.octants, c.skipping.distances.Len()
	if look.Caching && o.due(c.skipping.builds, c, frame) && (o.maps.Len() == 8*cells || canSpare(c.field, 8*cells)) {
		err = reserveList[byte](c.field.Stage().Device, &o.maps, 8*cells)
		for i := 0; i < 8 && err == nil; i++ {
			side := func(axis int) int32 { return int32(1 - 2*(i>>axis&1)) }
			err = c.findDistances(frame.Stream, look.Mode, o.maps.Slice(i*cells, (i+1)*cells), [3]int32{side(0), side(1), side(2)})
		}
		if err == nil {
			o.held = c.skipping.builds
		}
	}
	if used = o.held == c.skipping.builds; o.expired(used) && err == nil {
		err = reserveList[byte](nil, &o.maps, 0)
	}
	return used, unlessFull(err)
}

// distances is zero where nothing can be skipped.
func (c *Caster) distances(stream *cudamem.Stream, mode Mode) (core.Region, error) {
	if f := c.field; mode == Average && !f.Labels && f.Cells.Holes.Len() == 0 {
		return core.Region{}, nil
	}
	if err := c.refreshSkipping(stream, mode); err != nil || c.SkipNothing {
		return core.Region{}, err
	}
	return c.skipping.distances, nil
}
