package attach

import (
	"cmp"
	"errors"

	"github.com/go-cugl/cugl/cudamem"
	"github.com/go-cugl/cugl/internal/core"
	"github.com/go-cugl/cugl/internal/driver"
	"github.com/go-cugl/cugl/internal/wide"
	"github.com/go-cugl/cugl/internal/wire"
	"github.com/go-cugl/cugl/kernels/builtin/gather"
)

// elements go by their type, and then by how many numbers they have.
var elements = [wire.BFloat16 + 1][5]*core.Element{
	driver.Uint8: {1: core.ElementFor[uint8]()}, driver.Int8: {1: core.ElementFor[int8]()},
	driver.Uint16: {1: core.ElementFor[uint16]()}, driver.Int16: {1: core.ElementFor[int16]()},
	driver.Uint32: {1: core.ElementFor[uint32]()}, driver.Int32: {1: core.ElementFor[int32]()},
	driver.Uint64: {1: core.ElementFor[uint64]()}, driver.Int64: {1: core.ElementFor[int64]()},
	driver.Float16: {1: core.ElementFor[cudamem.Float16]()},
	driver.Float32: {1: core.ElementFor[float32](), core.ElementFor[[2]float32](), core.ElementFor[[3]float32](), core.ElementFor[[4]float32]()},
	driver.Float64: {1: core.ElementFor[float64](), core.ElementFor[[2]float64](), core.ElementFor[[3]float64](), core.ElementFor[[4]float64]()},
}

// reader turns published arrays into memory that a scene takes, with the kernels of gather.cu.
// Its errors travel in the regions that it gives.
type reader struct {
	stream *core.Stream
	// rooms are for a main array, for each kind of part, and for one piece on its way into those.
	rooms [wire.Seeds - wire.Values + 2]room
	spare room

	ranks     *cudamem.Buffer[wide.Ranks]
	hostRanks [len(extents{})]wide.Ranks
}

// room is device memory that layers take turns with.
type room struct {
	bytes core.Region
	view  cudamem.View[byte] // a field, so that handing it to the scene allocates nothing
}

func (r *reader) open(stream *cudamem.Stream) (err error) {
	r.stream = (*core.Stream)(stream)
	r.ranks, err = cudamem.NewBuffer[wide.Ranks](stream.Device(), len(r.hostRanks))
	return err
}

func (r *reader) close() error {
	err := errors.Join(r.spare.bytes.Close(), r.ranks.Close())
	for i := range r.rooms {
		err = errors.Join(err, r.rooms[i].bytes.Close())
	}
	return err
}

func (r *reader) room(kind wire.Kind) *room {
	if kind.IsPart() {
		return &r.rooms[1+kind-wire.Values]
	}
	return &r.rooms[0]
}

// reserve gives so many elements, until it is next called for the room.
func (r *reader) reserve(in *room, e *core.Element, count int) core.Region {
	bytes := count * e.Size
	if in.bytes.Len() < bytes {
		size := max(bytes, in.bytes.Len()*5/4)
		err := in.bytes.Close()
		if in.bytes = (core.Region{}); err == nil {
			in.bytes, err = r.stream.Device().Allocate(elements[driver.Uint8][1], [3]int{size}, false)
		}
		if err != nil {
			return core.Failed(err)
		}
	}
	return in.bytes.Slice(0, bytes).Reinterpret(e)
}

// lend is valid until the next for the kind.
func (r *reader) lend(kind wire.Kind, memory core.Region) cudamem.Memory {
	in := r.room(kind)
	in.view = cudamem.View[byte](memory)
	return &in.view
}

// gathered is what an array's elements are gathered to.
func (f *Form) gathered() *core.Element {
	if t := wire.Type(f.layout.Type); t != wire.BFloat16 && wide.Is(driver.Scalar(t)) && !f.isColors() {
		return elements[driver.Float64][f.width()]
	}
	return elements[driver.Float32][f.width()]
}

// plain is the element as which a scene takes the array where it lies, or nil.
func (f *Form) plain() *core.Element {
	if l := &f.layout; f.isPacked() && l.Magnitude == 0 && !f.isColors() && (l.Channels != 2 || f.takesPairs()) {
		return elements[l.Type][l.Channels]
	}
	return nil
}

// takesPairs reports whether the scene itself gives two components their meaning.
func (f *Form) takesPairs() bool { return isFlow(f.Kind) || f.Kind == wire.Seeds }

// threads gives a layout for the kernels, and a grid that leaves threads some elements each where the axes allow.
func (f *Form) threads() (gather.Layout, core.Grid) {
	l := f.owned()
	if size := &l.Size; size[0] < 32 && l.Stride[1] == size[0]*l.Stride[0] { // short rows would leave most threads idle
		l.Size, l.Stride = [3]int{size[0] * size[1], size[2], 1}, [3]int{l.Stride[0], l.Stride[2]}
	}
	if l.Size[1] == 1 && l.Size[2] == 1 {
		return l, core.Over(l.Size[0])
	}
	return l, core.Over(l.Size[0], min(l.Size[1], 1<<10), (min(l.Size[2], 1<<15)+15)/16).Block(32, 8, 1)
}

// gather writes an array's elements to floats that have no gaps.
func (r *reader) gather(out, slot core.Region, f *Form) error {
	if err := out.Err(); err != nil {
		return err
	}
	launch, scalar := gather.Gather, out.Element().Scalar
	if scalar == driver.Float64 {
		launch = gather.GatherWide
	}
	layout, grid := f.threads()
	return launch(r.stream, grid, out.Reinterpret(elements[scalar][1]), int32(f.width()), slot, layout)
}

// dense gives one array's elements without its ghost cells: a grid's as a box, and others in a row.
func (r *reader) dense(slot core.Region, f *Form) core.Region {
	if l, e := &f.layout, f.plain(); e != nil {
		all := slot.Slice(l.Offset, l.Offset+product(l.Size)*e.Size).Reinterpret(e)
		if isGrid(f.Kind) {
			return all.Reshape(l.Size).Sub(f.ghost, f.size())
		}
		return all
	}
	out := r.reserve(r.room(f.Kind), f.gathered(), f.count())
	return f.finish(out, f.size(), r.gather(out, slot, f))
}

// finish gives gathered elements the shape and the components that a scene wants.
func (f *Form) finish(out core.Region, size [3]int, err error) core.Region {
	if err != nil {
		return core.Failed(err)
	}
	if isGrid(f.Kind) {
		out = out.Reshape(size)
	}
	if f.layout.Channels == 2 && f.takesPairs() {
		out = out.Field(elements[out.Element().Scalar][2], 0)
	}
	return out
}

// gatherBox is gather for a box that may have gaps.
func (r *reader) gatherBox(box, slot core.Region, f *Form) error {
	if err := box.Err(); err != nil {
		return err
	}
	out := r.reserve(&r.spare, box.Element(), f.count())
	if err := r.gather(out, slot, f); err != nil {
		return err
	}
	return r.stream.Copy(box, out.Reshape(box.Size()))
}

// joined gives the parts of one kind from all of a layer's pieces as one array, or nil if they have no elements.
func (r *reader) joined(from Memory, l *Layer, kind wire.Kind) cudamem.Memory {
	first, count := find(l.Parts, kind), l.count(kind)
	switch {
	case count == 0:
		return nil
	case first.count() == count && l.among == nil && (!isGrid(kind) || first.size() == l.Size):
		return r.lend(kind, r.dense(slotOf(from, first), &first.Form))
	case isGrid(kind):
		count = product(l.Size)
	}
	out := r.reserve(r.room(kind), cmp.Or(l.among, l).widest(kind), count)
	err := out.Err()
	for i, at := 0, 0; i < len(l.Parts) && err == nil; i++ {
		switch p := &l.Parts[i]; {
		case p.Kind != kind || p.count() == 0:
		case isGrid(kind):
			err = r.gatherBox(out.Reshape(l.Size).Sub(p.At, p.size()), slotOf(from, p), &p.Form)
		default:
			err, at = r.gather(out.Slice(at, at+p.count()), slotOf(from, p), &p.Form), at+p.count()
		}
	}
	return r.lend(kind, first.finish(out, l.Size, err))
}

// widest is the element that the parts of a kind are gathered to together.
func (l *Layer) widest(kind wire.Kind) (e *core.Element) {
	for i := range l.Parts {
		if p := &l.Parts[i]; p.Kind == kind && (e == nil || p.gathered().Size > e.Size) {
			e = p.gathered()
		}
	}
	return e
}

// parted is joined for lines whose strips differ in length. Each strip is followed by a vertex of NaN.
func (r *reader) parted(from Memory, l *Layer, kind wire.Kind) cudamem.Memory {
	rows := func(p *Part) [3]int { return [3]int{p.size()[0] + 1, p.size()[1], 1} }
	count := 0
	for i := range l.Parts {
		if l.Parts[i].Kind == kind {
			count += product(rows(&l.Parts[i]))
		}
	}
	if count == 0 {
		return nil
	}
	out := r.reserve(r.room(kind), l.widest(kind), count)
	err := cudamem.View[byte](out.Reinterpret(elements[driver.Uint8][1])).SetBytes((*cudamem.Stream)(r.stream), 0xff)
	for i, at := 0, 0; i < len(l.Parts) && err == nil; i++ {
		if p := &l.Parts[i]; p.Kind == kind {
			next := at + product(rows(p))
			err, at = r.gatherBox(out.Slice(at, next).Reshape(rows(p)).Slice(0, p.size()[0]), slotOf(from, p), &p.Form), next
		}
	}
	return r.lend(kind, l.Parts[0].finish(out, l.Size, err))
}

// faces gives the corners of the triangles among some parts, or nil if there are none. They
// count through the parts of another kind, each of which has the vertices of its own piece.
func (r *reader) faces(from Memory, parts []Part, vertices wire.Kind) cudamem.Memory {
	all := Layer{Parts: parts}
	count := all.count(wire.Faces)
	if count == 0 {
		return nil
	}
	out := r.reserve(r.room(wire.Faces), elements[driver.Uint32][1], 3*count)
	err := out.Err()
	for i, at, first := 0, 0, 0; i < len(parts) && err == nil; {
		piece := parts[i:][:pieceLength(parts[i:])]
		own := find(piece, vertices).count()
		if p := find(piece, wire.Faces); p.count() > 0 {
			layout, grid := p.threads()
			err, at = gather.GatherFaces(r.stream, grid, out.Slice(at, at+3*p.count()), slotOf(from, p), layout, uint32(first), uint32(own)), at+3*p.count()
		}
		i, first = i+len(piece), first+own
	}
	return r.lend(wire.Faces, parts[0].finish(out, [3]int{}, err))
}

// pieceLength is how many of the parts are the first one's piece's.
func pieceLength(parts []Part) (n int) {
	for n < len(parts) && parts[n].Piece == parts[0].Piece {
		n++
	}
	return n
}
