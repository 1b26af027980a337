package field

import (
	"fmt"
	"math"
	"slices"

	"github.com/go-cugl/cugl/cudamem"
	"github.com/go-cugl/cugl/kernels/builtin/parts"
)

const (
	greatestSide, leastSide = 64, 8
	leastSlots              = 32
	mostBricks              = 1 << 25 // of the finest level
	// raysAPool is how many times the pool should hold the bricks along a ray, or a saved picture reads them again and again.
	raysAPool = 8
)

// layout cuts every level of a pyramid into bricks, and a pool into slots for them.
type layout struct {
	side, pitch [3]int // of a brick; with its apron
	slots       [3]int
	levels      []level // the last is one brick
}

type level struct {
	Level
	bricks [3]int
	first  int // the number of its first brick
}

// newLayout takes the largest bricks that suit a pool of so many voxels.
func newLayout(levels []Level, voxels int, longest [3]int) (best layout, err error) {
	size := levels[0].Dims
	for side := greatestSide; side >= leastSide; side /= 2 {
		l := layoutFor(levels, side, voxels, longest)
		n := l.levels[0].bricks
		if product(n) > mostBricks || len(l.levels) > parts.MostLevels {
			break
		}
		if best = l; l.capacity() >= min(raysAPool*(n[0]+n[1]+n[2]), l.count()) {
			break
		}
	}
	switch {
	case best.levels == nil:
		return best, fmt.Errorf("%w: %v voxels are more than %d bricks of %d³", cudamem.ErrSize, size, mostBricks, greatestSide)
	case best.capacity() < min(leastSlots, best.count()):
		return best, fmt.Errorf("%w: paging needs memory for %d voxels, and has it for %d", cudamem.ErrOutOfMemory, leastSlots*product(best.pitch), voxels)
	}
	return best, nil
}

func layoutFor(levels []Level, side, voxels int, longest [3]int) (l layout) {
	size, first := levels[0].Dims, 0
	for i, n := range size {
		l.side[i] = min(n, side)
		l.pitch[i] = l.side[i] + 2*parts.Apron
	}
	for _, given := range levels {
		own := level{Level: given, first: first}
		for i, n := range size {
			own.bricks[i] = int(math.Ceil(float64(n)/given.Factors[i]/float64(l.side[i]) - 1e-9))
		}
		if l.levels, first = append(l.levels, own), first+product(own.bricks); product(own.bricks) == 1 {
			break
		}
	}
	// Of the shapes near a cube, in which positions keep the most digits, it takes the one that wastes least.
	wanted := min(voxels/product(l.pitch), first)
	edge := math.Cbrt(float64(wanted * product(l.pitch)))
	about := func(axis int) int {
		return max(min(int(edge)/l.pitch[axis], wanted, longest[axis]/l.pitch[axis], parts.SlotMask), 1)
	}
	for x := (about(0) + 1) / 2; x <= about(0); x++ {
		for y := (about(1) + 1) / 2; y <= about(1); y++ {
			z := min((wanted+x*y-1)/(x*y), voxels/product(l.pitch)/(x*y), longest[2]/l.pitch[2], parts.SlotMask)
			if min(x*y*z, wanted) >= min(l.capacity(), wanted) {
				l.slots = [3]int{x, y, z}
			}
		}
	}
	return l
}

func (l *layout) capacity() int { return product(l.slots) }

// count is of the bricks of all levels.
func (l *layout) count() int { return l.levels[len(l.levels)-1].first + 1 }

// locate gives a brick's level, and its place among that level's bricks.
func (l *layout) locate(brick int) (index int, at [3]int) {
	index = slices.IndexFunc(l.levels, func(own level) bool { return brick < own.first+product(own.bricks) })
	return index, unravel(brick-l.levels[index].first, l.levels[index].bricks)
}

func unravel(n int, counts [3]int) [3]int {
	return [3]int{n % counts[0], n / counts[0] % counts[1], n / counts[0] / counts[1]}
}

func (own *level) number(at [3]int) int {
	return own.first + (at[2]*own.bricks[1]+at[1])*own.bricks[0] + at[0]
}

// box counts the voxels of the brick's own level.
func (l *layout) box(at [3]int) (b Box) {
	for i, side := range l.side {
		b.Min[i], b.Max[i] = at[i]*side, (at[i]+1)*side
	}
	return b
}

// parent is the brick of the next level that has this one's middle. The last brick is its own.
func (l *layout) parent(brick int) int {
	index, at := l.locate(brick)
	own, next := &l.levels[index], &l.levels[min(index+1, len(l.levels)-1)]
	for i := range at {
		at[i] = min(int((float64(at[i])+0.5)*own.Factors[i]/next.Factors[i]), next.bricks[i]-1)
	}
	return next.number(at)
}

// code is a slot as kernels have it.
func (l *layout) code(slot int) uint32 {
	at := unravel(slot, l.slots)
	return uint32(at[0] | at[1]<<parts.SlotBits | at[2]<<(2*parts.SlotBits))
}

// corner is where a slot starts in the pool, with its apron.
func (l *layout) corner(slot int) [3]int {
	at := unravel(slot, l.slots)
	return [3]int{at[0] * l.pitch[0], at[1] * l.pitch[1], at[2] * l.pitch[2]}
}

// cellsOf is the cells whose middles a brick has.
func (l *layout) cellsOf(brick int, c *Cells) (b Box) {
	index, at := l.locate(brick)
	own := &l.levels[index]
	for i := range at {
		edge := func(n int) int {
			if n == own.bricks[i] {
				return c.count[i]
			}
			return min(int(math.Ceil(float64(n*l.side[i])*own.Factors[i]/float64(c.side)-0.5)), c.count[i])
		}
		b.Min[i], b.Max[i] = edge(at[i]), edge(at[i]+1)
	}
	return b
}
