package field

import (
	"errors"

	"github.com/go-cugl/cugl/cudamem"
	"github.com/go-cugl/cugl/internal/core"
	"github.com/go-cugl/cugl/kernels/builtin/labels"
	kernel "github.com/go-cugl/cugl/kernels/builtin/raycast"
	"github.com/go-cugl/cugl/scene/internal/space"
)

// MaxCells keeps a rebuild of the ray caster's distances well under a millisecond on a card.
var MaxCells = 20 << 20

// Cells is the least and greatest reading in each small cube of a field; see skipping.cuh.
type Cells struct {
	Ranges core.Region
	Holes  core.Region // not 0 if a voxel may be NaN or infinite; integers have none

	side        int
	count, used [3]int // the first has padding
	first, end  [3]int // those that are out of date
	whole       bool   // they are all of them
}

// Layout is how kernels find the cells.
func (c *Cells) Layout() kernel.Cells {
	return kernel.Cells{Count: space.Int3(c.count), Side: int32(c.side)}
}

func cellCounts(size [3]int, side int) (used, padded [3]int) {
	for i, n := range size {
		used[i] = (n + side - 1) / side
	}
	return used, [3]int{(used[0] + 3) &^ 3, used[1], used[2]} // the distances are worked out four at a time
}

// cellSide is the first from 4 on that gives at most so many cells.
func cellSide(size [3]int, most int, next func(side int) int) int {
	for side := 4; ; side = next(side) {
		if _, count := cellCounts(size, side); product(count) <= max(most, 4) {
			return side
		}
	}
}

func (c *Cells) allocate(d *core.Device, size [3]int, floats bool, side int) (err error) {
	if floats {
		if c.Holes, err = d.Allocate(core.ElementFor[uint32](), [3]int{1}, false); err != nil {
			return err
		}
	}
	c.side = side
	c.used, c.count = cellCounts(size, side)
	c.Ranges, err = d.Allocate(core.ElementFor[[2]float32](), [3]int{product(c.count)}, false)
	c.end = c.count
	return err
}

func (c *Cells) close() error { return errors.Join(c.Ranges.Close(), c.Holes.Close()) }

// invalidate notes that a box of voxels has changed.
func (c *Cells) invalidate(at, size [3]int) {
	clean := c.end == [3]int{}
	for i := range 3 {
		// A cell also reads the first voxel of the next.
		first, end := max(at[i]-1, 0)/c.side, (at[i]+size[i]-1)/c.side+1
		if !clean {
			first, end = min(first, c.first[i]), max(end, c.end[i])
		}
		c.first[i], c.end[i] = first, end
	}
	c.whole = c.first == [3]int{} && c.end == c.used
}

// RefreshCells brings the cells up to date with the voxels.
func (f *Field) RefreshCells(stream *cudamem.Stream) error {
	c := &f.Cells
	if c.end == [3]int{} {
		return nil
	}
	if c.Holes.Len() > 0 && c.whole {
		if err := cudamem.View[uint32](c.Holes).SetBytes(stream, 0); err != nil {
			return err
		}
	}
	grid := core.Over(c.end[0]-c.first[0], c.end[1]-c.first[1], c.end[2]-c.first[2]).Block(8, 4, 4)
	var err error
	if first, end := space.Int3(c.first), space.Int3(c.end); f.Labels {
		err = labels.FindBorders((*core.Stream)(stream), grid, c.Ranges, f.Sampler(false), f.FullCode(), c.Layout(), first, end)
	} else {
		err = kernel.FindRanges((*core.Stream)(stream), grid, c.Ranges, c.Holes, f.Sampler(false), c.Layout(), first, end)
	}
	if err == nil {
		c.end, c.whole = [3]int{}, false
	}
	return err
}
