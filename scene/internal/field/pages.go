package field

import (
	"cmp"
	"container/list"
	"errors"
	"math"
	"slices"

	"github.com/go-cugl/cugl/cudamem"
	"github.com/go-cugl/cugl/internal/core"
	"github.com/go-cugl/cugl/kernels/builtin/parts"
	"github.com/go-cugl/cugl/scene/internal/space"
	"github.com/go-gl/mathgl/mgl64"
)

const (
	overviewVoxels = 1 << 24
	// overviewShare and cellsShare of a field's memory are the most that these take. The cells come on top of it.
	overviewShare, cellsShare = 8, 8
	bytesACell                = 19
	mostCellsOnTheCPU         = 1 << 20
	// bufferBytes of bricks are on their way at once, so a frame takes in no more.
	bufferBytes, mostBuffers = 96 << 20, 1024
)

// MaxStreamed is the most voxels that a survey of a paged field reads through, unless its source is Thorough. Of more it takes the overview.
var MaxStreamed = 1 << 27

// Level is one resolution of a Source.
type Level struct {
	Dims    [3]int
	Factors [3]float64 // how many of the finest voxels one spans
}

// Source is where a paged field's voxels are.
type Source struct {
	Levels  []Level // from the finest to a single voxel
	Element *core.Element
	// Thorough has surveys read the finest level, however large.
	Thorough bool
	// Read is safe for concurrent use. Beyond the level, the nearest voxel repeats.
	// Where it fails, it has filled in what it could.
	Read  func(level int, box Box, data []byte) error
	Close func() error
}

// Pages keeps some bricks of a field in a pool, which is the field's texture; see pages.cuh.
type Pages struct {
	// These are for kernels.
	Directory, Entries, List core.Region

	layout
	demand
	field    *Field
	source   Source
	overview Field

	directory             [1]parts.Directory
	seen, known, arrivals core.Region
	cellsStale            bool
	openings              int // counts changes to the cells

	order    list.List // of slots, with the longest unused first
	resident []*slot   // by brick
	damaged  map[int]bool
	damage   error // the first that was met

	loader  *loader
	buffers *cudamem.Pinned[byte]
	taken   []loaded // their buffers are in use until the stream has been waited for
	placed  []parts.Arrival
}

type slot struct {
	index, brick int // the brick is -1 at first
	used         uint32
	place        *list.Element
}

// Page replaces the field's voxels with a source's, of which it keeps at most so many bytes. The source is then the field's to close.
func (f *Field) Page(stream *cudamem.Stream, from Source, e *Encoding, memory int) (err error) {
	err = f.Close()
	p := &Pages{field: f, source: from, damaged: map[int]bool{}, demand: demand{bias: 1, exact: true}}
	f.Pages, f.size, f.encoding, f.store, f.Cells, f.filled = p, from.Levels[0].Dims, e, store{}, Cells{}, false
	if f.revision++; err == nil {
		err = p.readOverview(stream, min(overviewVoxels, memory/overviewShare/e.Scalar.Size()))
	}
	if err == nil {
		p.layout, err = newLayout(from.Levels, memory/e.Scalar.Size()-product(p.overview.size), f.stage.Device.Properties().MaxArray3D)
	}
	if err == nil {
		err = p.allocate(stream, memory)
	}
	if err == nil {
		err = p.placeCoarsest(stream)
	}
	f.filled = err == nil
	return err
}

// readOverview only notes damage.
func (p *Pages) readOverview(stream *cudamem.Stream, voxels int) error {
	f, longest := p.field, p.field.stage.Device.Properties().MaxArray3D
	index := slices.IndexFunc(p.source.Levels, func(l Level) bool {
		return product(l.Dims) <= max(voxels, 1) && l.Dims[0] <= longest[0] && l.Dims[1] <= longest[1] && l.Dims[2] <= longest[2]
	})
	size := p.source.Levels[index].Dims
	p.overview = New(f.stage, f.givenSlope, f.givenIntercept)
	p.overview.Labels = f.Labels
	if err := p.overview.Resize(size, f.encoding); err != nil {
		return err
	}
	data := make([]byte, product(size)*p.source.Element.Size)
	p.damage = p.source.Read(index, Box{Max: size}, data)
	return p.overview.Update(stream, [3]int{}, core.Region(cudamem.Host(data)).Reinterpret(p.source.Element).Reshape(size))
}

// Overview is the field itself, or for a paged one a coarse level that is all there.
func (f *Field) Overview() *Field {
	if f.Pages == nil {
		return f
	}
	o := &f.Pages.overview
	k := f.Pages.source.Levels[slices.IndexFunc(f.Pages.source.Levels, func(l Level) bool { return l.Dims == o.size })].Factors
	o.Place, _ = space.NewPlacement(f.Place.ToWorld.Mul4(mgl64.Scale3D(k[0], k[1], k[2])).Mul4(mgl64.Translate3D(0.5, 0.5, 0.5)), 0.5)
	return o
}

// surveyed is the field that statistics come from.
func (f *Field) surveyed() *Field {
	if f.Pages != nil && !f.Pages.source.Thorough && product(f.size) > MaxStreamed {
		return f.Overview()
	}
	return f
}

func (p *Pages) allocate(stream *cudamem.Stream, memory int) error {
	f, d := p.field, p.field.stage.Device
	cells := min(MaxCells, max(memory/cellsShare/bytesACell, 1<<18))
	if !d.Properties().CUDA {
		cells = min(cells, mostCellsOnTheCPU)
	}
	side := cellSide(f.size, cells, func(side int) int { return 2 * side })
	for i, n := range p.side {
		if n < f.size[i] {
			side = min(side, n)
		}
	}
	err := f.store.allocate(d, f.encoding, [3]int{p.slots[0] * p.pitch[0], p.slots[1] * p.pitch[1], p.slots[2] * p.pitch[2]})
	if err == nil {
		err = f.Cells.allocate(d, f.size, f.encoding.Scalar.IsFloat(), side)
	}
	f.store.basis, f.store.fixed, f.Cells.end = p.overview.store.basis, true, [3]int{}
	allocate := func(r *core.Region, e *core.Element, n int, fill byte) {
		if err == nil {
			*r, err = d.Allocate(e, [3]int{n}, false)
		}
		if err == nil {
			err = cudamem.View[byte](r.Reinterpret(core.ElementFor[byte]())).SetBytes(stream, fill)
		}
	}
	buffers := min(max(bufferBytes/p.brickBytes(), 1), p.capacity(), mostBuffers)
	listed := 1 + min(p.count(), 9*p.capacity()+4096)
	p.resident = make([]*slot, p.count())
	allocate(&p.Directory, core.ElementFor[parts.Directory](), 1, 0)
	allocate(&p.Entries, core.ElementFor[parts.Entry](), p.count(), 0)
	allocate(&p.List, core.ElementFor[uint32](), listed, 0)
	allocate(&p.seen, core.ElementFor[[2]float32](), f.Cells.Ranges.Len(), 0)
	allocate(&p.known, core.ElementFor[uint8](), f.Cells.Ranges.Len(), 0xff)
	allocate(&p.arrivals, core.ElementFor[parts.Arrival](), buffers, 0)
	if err == nil && f.Cells.Holes.Len() > 0 {
		err = cudamem.View[uint32](f.Cells.Holes).SetBytes(stream, 0)
	}
	if err == nil {
		p.buffers, err = cudamem.NewPinned[byte]((*cudamem.Device)(d), buffers*p.brickBytes(), 0)
	}
	if err == nil {
		p.listed, err = cudamem.NewPinned[uint32]((*cudamem.Device)(d), listed, 0)
	}
	if err != nil {
		return err
	}
	for i := range p.capacity() {
		s := &slot{index: i, brick: -1}
		s.place = p.order.PushBack(s)
	}
	data := p.buffers.Data()
	p.loader = newLoader(buffers, func(brick, buffer int) error {
		index, at := p.locate(brick)
		return p.source.Read(index, p.box(at).grown(parts.Apron), data[buffer*p.brickBytes():][:p.brickBytes()])
	})
	p.directory[0] = parts.Directory{
		Extent: Floats(f.size), Side: Floats(p.side),
		Levels: int32(len(p.levels)), MostListed: uint32(listed - 1), Exact: 1,
	}
	for i, l := range p.levels {
		own := &p.directory[0].Level[i]
		own.Bricks, own.First = space.Int3(l.bricks), int32(l.first)
		for axis, k := range l.Factors {
			width := k * float64(p.side[axis])
			own.Scale[axis], own.Width[axis], own.PerWidth[axis] = float32(1/k), float32(width), float32(1/width)
		}
	}
	return p.restart(stream)
}

func (p *Pages) brickBytes() int { return product(p.pitch) * p.source.Element.Size }

// placeCoarsest gives the last brick a slot for good, even if it is damaged.
func (p *Pages) placeCoarsest(stream *cudamem.Stream) error {
	last := p.count() - 1
	p.loader.want([]int{last})
	p.taken = p.loader.take(p.taken, true)
	p.taken[0].err = nil
	err := cmp.Or(p.place(stream, p.taken), p.wait(stream))
	if s := p.resident[last]; s != nil {
		p.order.Remove(s.place)
	}
	return err
}

// place puts bricks in the slots that have been unused longest, as far as there are any that are not in use now.
func (p *Pages) place(stream *cudamem.Stream, bricks []loaded) error {
	f := p.field
	p.placed = p.placed[:0]
	slices.SortFunc(bricks, func(a, b loaded) int { return b.brick - a.brick })
	for _, b := range bricks {
		if b.err != nil {
			p.damaged[b.brick], p.damage = true, cmp.Or(p.damage, b.err)
		}
		s, _ := p.order.Front().Value.(*slot)
		if b.err != nil || s.used == p.stamp || p.resident[b.brick] != nil {
			continue
		}
		staged := [...]core.Region{core.Region(p.buffers.Slice(b.buffer*p.brickBytes(), (b.buffer+1)*p.brickBytes())).Reinterpret(p.source.Element)}
		if err := f.stage.Lists(stream, staged[:]); err != nil {
			return err
		}
		if err := f.write(stream, p.corner(s.index), staged[0].Reshape(p.pitch)); err != nil {
			return err
		}
		_, at := p.locate(b.brick)
		cells := p.cellsOf(b.brick, &f.Cells)
		p.placed = append(p.placed, parts.Arrival{
			Number: int32(b.brick), Evicted: int32(s.brick), Slot: p.code(s.index), At: space.Int3(at), First: space.Int3(cells.Min), End: space.Int3(cells.Max),
		})
		if s.brick >= 0 {
			p.resident[s.brick] = nil
		}
		s.brick, s.used, p.resident[b.brick] = b.brick, p.stamp, s
		p.order.MoveToBack(s.place)
	}
	return p.announce(stream)
}

// announce tells the device of the bricks that were just placed, a level at a time.
func (p *Pages) announce(stream *cudamem.Stream) error {
	if len(p.placed) == 0 {
		return nil
	}
	f, fullCode, lanes := p.field, float32(-1), 1
	if f.Labels {
		fullCode = f.FullCode()
	}
	if f.stage.Device.Properties().CUDA {
		lanes = 32
	}
	err := cudamem.Copy(stream, cudamem.View[parts.Arrival](p.arrivals).Slice(0, len(p.placed)), cudamem.Host(p.placed))
	for first, end := 0, 0; first < len(p.placed) && err == nil; first = end {
		index, _ := p.locate(int(p.placed[first].Number))
		for end < len(p.placed) && int(p.placed[end].Number) >= p.levels[index].first {
			end++
		}
		cells := f.Cells.Ranges.Len()/product(p.levels[index].bricks) + 1
		err = parts.PlaceBricks((*core.Stream)(stream), core.Over(min(cells, 4096)*lanes, end-first).Block(4*lanes, 1), p.arrivals.Slice(first, end), int32(index),
			p.Directory, p.Entries, f.Sampler(false), fullCode, f.Cells.Layout(), p.seen, p.known, f.Cells.Holes)
	}
	p.cellsStale = true
	return err
}

// wait frees the buffers of the bricks that were placed.
func (p *Pages) wait(stream *cudamem.Stream) error {
	err := stream.Sync()
	p.loader.release(p.taken)
	p.taken = p.taken[:0]
	return err
}

// load waits until some bricks are there, or known to be damaged. Those and the ones in use must fit.
func (p *Pages) load(stream *cudamem.Stream, bricks []int) error {
	slices.SortFunc(bricks, func(a, b int) int { return b - a })
	bricks = slices.DeleteFunc(bricks, func(brick int) bool { return p.damaged[brick] })
	for p.loader.want(bricks); ; {
		if err := p.wait(stream); err != nil {
			return err
		}
		if bricks = slices.DeleteFunc(bricks, func(brick int) bool { return p.resident[brick] != nil || p.damaged[brick] }); len(bricks) == 0 {
			return nil
		}
		p.taken = p.loader.take(p.taken, true)
		// What an earlier frame asked for must not take their slots.
		wanted := slices.DeleteFunc(slices.Clone(p.taken), func(b loaded) bool { return !slices.Contains(bricks, b.brick) })
		if err := p.place(stream, wanted); err != nil {
			return err
		}
	}
}

// hold makes the finest bricks from one up to another resident.
func (p *Pages) hold(stream *cudamem.Stream, first, end int) error {
	if err := p.restart(stream); err != nil {
		return err
	}
	p.missing = p.missing[:0]
	for brick := first; brick < end; brick++ {
		p.need(brick)
	}
	return p.load(stream, p.missing)
}

// inside is where the first voxel of a resident brick is in the pool.
func (p *Pages) inside(brick int) [3]int {
	return minus(p.corner(p.resident[brick].index), [3]int{-parts.Apron, -parts.Apron, -parts.Apron})
}

// errDamaged is for a voxel that cannot be read.
var errDamaged = errors.New("the voxel is in a damaged part of its file")

// fetch waits for a voxel, and gives its place in the pool.
func (p *Pages) fetch(stream *cudamem.Stream, voxel [3]int) ([3]int, error) {
	at := [3]int{voxel[0] / p.side[0], voxel[1] / p.side[1], voxel[2] / p.side[2]}
	brick := p.levels[0].number(at)
	if p.resident[brick] == nil {
		if err := p.hold(stream, brick, brick+1); p.resident[brick] == nil {
			return voxel, cmp.Or(err, errDamaged)
		}
	}
	return minus(p.inside(brick), minus(p.box(at).Min, voxel)), nil
}

// eachBrick reads through the finest level, and gives use each sound brick's voxels and their place in the pool.
func (p *Pages) eachBrick(stream *cudamem.Stream, use func(Box, [3]int) error) (err error) {
	all, most := product(p.levels[0].bricks), max(p.order.Len(), 1)
	for first := 0; first < all && err == nil; first += most {
		err = p.hold(stream, first, min(first+most, all))
		for brick := first; brick < min(first+most, all) && err == nil; brick++ {
			if _, at := p.locate(brick); p.resident[brick] != nil {
				err = use(p.box(at).within(Box{Max: p.field.size}), p.inside(brick))
			}
		}
	}
	return err
}

// sizeLevels gives each level the longest side, in the world, of the voxels that it has made larger. unit is the shortest of all.
func (p *Pages) sizeLevels() (unit float64) {
	toWorld := &p.field.Place.ToWorld
	sides := [3]float64{toWorld.Col(0).Len(), toWorld.Col(1).Len(), toWorld.Col(2).Len()}
	unit = slices.Min(sides[:])
	for i, l := range p.levels {
		size := 0.0
		for axis, k := range l.Factors {
			size = math.Max(size, k*sides[axis]*float64(space.Flag(k > 1)))
		}
		p.directory[0].Level[i].Size = float32(size / unit)
	}
	return unit
}

func (p *Pages) close() error {
	if p == nil {
		return nil
	}
	p.loader.close()
	return errors.Join(p.field.stage.Device.Sync(), p.overview.Close(), p.Directory.Close(), p.Entries.Close(), p.List.Close(),
		p.seen.Close(), p.known.Close(), p.arrivals.Close(), p.buffers.Close(), p.listed.Close(), p.source.Close())
}
