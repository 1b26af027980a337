package field

import (
	"cmp"
	"fmt"
	"image"
	"slices"

	"github.com/go-cugl/cugl/cudamem"
	"github.com/go-cugl/cugl/internal/core"
	"github.com/go-cugl/cugl/kernels/builtin/parts"
	"github.com/go-cugl/cugl/scene/internal/space"
	"github.com/go-gl/mathgl/mgl64"
)

// demand is which bricks the casts of a frame want.
type demand struct {
	exact   bool   // the frame waits for the finest level
	stamp   uint32 // counts frames, and the passes of exact ones
	began   uint32
	listed  *cudamem.Pinned[uint32]
	inUse   int
	partly  bool // only some of the cells that must be seen again are open
	missing []int

	// bias enlarges the pixels where the pool cannot hold the bricks that they need.
	bias, starvedAt float64
	aims            [3]float64 // sums of the cameras of this frame and the two before
}

// Begin starts a frame. Unless it is exact, it takes in the bricks that have come, and the frame shows what there is.
func (p *Pages) Begin(stream *cudamem.Stream, exact bool) error {
	if p.exact = exact; exact {
		p.stamp++
		return nil
	}
	first := len(p.taken)
	p.taken, p.aims = p.loader.take(p.taken, false), [3]float64{0, p.aims[0], p.aims[1]}
	err := cmp.Or(p.place(stream, p.taken[first:]), p.restart(stream))
	p.began, p.cellsStale, p.partly = p.stamp, p.cellsStale || p.partly, false
	return err
}

// Turn changes whenever a cast might show something else, or must be made again to ask for bricks.
func (f *Field) Turn() int {
	if f.Pages == nil {
		return f.revision
	}
	return f.revision + int(f.Pages.stamp)
}

// CellsRevision changes whenever the cells may have.
func (f *Field) CellsRevision() int {
	if f.Pages == nil {
		return f.revision
	}
	return f.revision + f.Pages.openings
}

// restart begins a new list of bricks.
func (p *Pages) restart(stream *cudamem.Stream) error {
	p.stamp++
	p.directory[0].Stamp, p.inUse = p.stamp, 0
	return cmp.Or(cudamem.View[uint32](p.List).Slice(0, 1).SetBytes(stream, 0), p.sendDirectory(stream))
}

func (p *Pages) sendDirectory(stream *cudamem.Stream) error {
	return cudamem.Copy(stream, cudamem.View[parts.Directory](p.Directory), cudamem.Host(p.directory[:]))
}

// Aim chooses the levels for a camera's casts, and gives the factor by which their steps may grow.
func (p *Pages) Aim(stream *cudamem.Stream, f *space.Frustum) (stride float32, err error) {
	if p.exact {
		return 1, nil
	}
	d, before := &p.directory[0], p.directory[0]
	size := f.Projection.Mul4(f.View).Mul4(p.field.Place.ToWorld).Row(3).Mul(f.PixelSize() / f.Scale() / p.sizeLevels())
	p.aims[0] += size.Dot(mgl64.Vec4{1, 2, 3, 4})
	size = size.Mul(p.bias)
	least := size.W()
	for axis, n := range p.field.Extent() {
		least += min(size[axis]*n, 0)
	}
	d.Exact, d.Finest, d.PixelGrowth, d.PixelSize = 0, 0, space.Narrow3(size.Vec3()), float32(size.W())
	for d.Finest+1 < d.Levels && float64(d.Level[d.Finest+1].Size) <= least {
		d.Finest++
	}
	if *d != before {
		p.cellsStale, err = true, p.sendDirectory(stream)
	}
	return float32(slices.Min(p.levels[d.Finest].Factors[:])), err
}

// OpenCells brings the cells up to date with the bricks and the levels that are wanted.
func (p *Pages) OpenCells(stream *cudamem.Stream) error {
	if p == nil || !p.cellsStale {
		return nil
	}
	c := &p.field.Cells
	p.cellsStale = false
	p.openings++
	// Rays cross open cells step by step. A camera in motion asks for more than can be read in any case.
	first, end := 0, c.count[2]
	if p.partly = p.directory[0].Exact == 0 && p.aims[1] != p.aims[2]; p.partly {
		const turns = 4
		turn := int(p.stamp % turns)
		first, end = turn*end/turns, (turn+1)*end/turns
	}
	return parts.OpenCells((*core.Stream)(stream), core.Over(c.count[:]...), c.Ranges, p.seen, p.known, c.Layout(), p.Directory, int32(first), int32(end))
}

// need keeps a brick in the pool, or else notes that it is missing. It reports whether the brick is there and was not yet in use.
func (p *Pages) need(brick int) bool {
	s := p.resident[brick]
	if s == nil {
		p.missing = append(p.missing, brick)
	}
	if s == nil || s.used == p.stamp || brick == p.count()-1 {
		return false
	}
	s.used = p.stamp
	p.inUse++
	p.order.MoveToBack(s.place)
	return true
}

// collect waits for the list of bricks, and gives how many times they would fill the pool.
func (p *Pages) collect(stream *cudamem.Stream, withParents bool) (pools float64, err error) {
	if err := cmp.Or(cudamem.Copy(stream, p.listed, cudamem.View[uint32](p.List)), p.wait(stream)); err != nil {
		return 0, err
	}
	p.missing = p.missing[:0]
	listed := p.listed.Data()
	for _, number := range listed[1:min(1+int(listed[0]), len(listed))] {
		for brick := int(number); p.need(brick) && withParents; {
			brick = p.parent(brick)
		}
	}
	unlisted := max(int(listed[0])+1-len(listed), 0)
	return float64(p.inUse+len(p.missing)+unlisted) / float64(max(p.order.Len(), 1)), nil
}

// End asks for the bricks that the frame's casts missed, and gives their share of all that were wanted.
// damage is the first that any read has met.
func (p *Pages) End(stream *cudamem.Stream) (lacking float64, damage, err error) {
	if p.exact {
		return 0, p.damage, nil
	}
	// Coarser bricks stay too, so that what comes into view has something to show.
	if _, err := p.collect(stream, true); err != nil {
		return 0, nil, err
	}
	slices.Sort(p.missing) // and so the coarsest last
	p.missing = slices.DeleteFunc(slices.Compact(p.missing), func(brick int) bool { return p.damaged[brick] })
	room := p.order.Len() - p.inUse
	p.loader.want(p.missing[max(len(p.missing)-room, 0):])
	lacking = float64(len(p.missing)) / float64(len(p.missing)+p.inUse+1)
	// The list lacks the earlier casts if it was begun anew.
	if p.rebias(room) || p.partly || p.stamp != p.began {
		lacking = max(lacking, 0.01)
	}
	return lacking, p.damage, nil
}

// rebias reports whether it has changed the bias. A level has up to eight times the bricks of the next, so with
// more than a tenth of the pool in use, a bias that has starved is tried again only when the camera comes to rest.
func (p *Pages) rebias(room int) bool {
	const step = 1.15
	if p.aims[0] == p.aims[1] && p.aims[1] != p.aims[2] || 10*p.inUse < p.order.Len() && p.aims[0] != p.aims[1] {
		p.starvedAt = 0
	}
	switch lower := max(p.bias/step, 1); {
	case len(p.missing) > room && 50*room <= p.order.Len():
		p.starvedAt, p.bias = p.bias*1.01, p.bias*step
	case len(p.missing) == 0 && 2*p.inUse < p.order.Len() && lower < p.bias && lower > p.starvedAt:
		p.bias = lower
	default:
		return false
	}
	return true
}

// Settle has cast draw an area with some fields' pages. In an exact frame, or if exact is set, it does so until no
// brick was missing, in as many tiles as it takes for their bricks to fit. done, unless it is nil, follows each tile.
func Settle(stream *cudamem.Stream, all []*Pages, exact bool, area image.Rectangle, cast, done func(tile image.Rectangle) error) error {
	if exact = exact || len(all) > 0 && all[0].exact; !exact && done != nil {
		return done(area)
	} else if !exact {
		return cast(area)
	}
	for complete := false; !complete; {
		pools, err := attempt(stream, all, area, cast)
		if err != nil {
			return err
		} else if pools > 1 && area.Dx()*area.Dy() > 1 {
			// Tiles share the bricks at their edges, so it takes more of them than pools.
			return cutUp(area, 1.5*pools, func(tile image.Rectangle) error { return Settle(stream, all, true, tile, cast, done) })
		}
		complete = true
		for _, p := range all {
			if len(p.missing) == 0 {
				continue
			} else if slices.ContainsFunc(p.missing, func(brick int) bool { return p.damaged[brick] }) {
				return p.damage
			} else if p.inUse == p.order.Len() {
				return fmt.Errorf("%w: one ray passes through more than the %d bricks that the volume's memory holds", cudamem.ErrOutOfMemory, p.order.Len())
			}
			complete = false
			if err := p.load(stream, p.missing[:min(len(p.missing), p.order.Len()-p.inUse)]); err != nil {
				return err
			}
		}
	}
	if done == nil {
		return nil
	}
	return done(area)
}

func attempt(stream *cudamem.Stream, all []*Pages, tile image.Rectangle, cast func(image.Rectangle) error) (pools float64, err error) {
	for _, p := range all {
		d := &p.directory[0]
		p.cellsStale, d.Exact, d.Finest = p.cellsStale || d.Exact == 0, 1, 0
		if err := p.restart(stream); err != nil {
			return 0, err
		}
	}
	err = cast(tile)
	for i := 0; i < len(all) && err == nil; i++ {
		var own float64
		own, err = all[i].collect(stream, false)
		pools = max(pools, own)
	}
	return pools, err
}

// cutUp halves an area until it has at least so many tiles, or they are pixels.
func cutUp(area image.Rectangle, tiles float64, use func(image.Rectangle) error) error {
	first, second := area, area
	switch {
	case tiles <= 1 || area.Dx()*area.Dy() == 1:
		return use(area)
	case area.Dx() > area.Dy():
		first.Max.X = area.Min.X + area.Dx()/2
		second.Min.X = first.Max.X
	default:
		first.Max.Y = area.Min.Y + area.Dy()/2
		second.Min.Y = first.Max.Y
	}
	if err := cutUp(first, tiles/2, use); err != nil {
		return err
	}
	return cutUp(second, tiles/2, use)
}
