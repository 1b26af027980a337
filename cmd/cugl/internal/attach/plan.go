package attach

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/go-gl/mathgl/mgl64"

	"github.com/go-cugl/cugl/internal/subscribe"
	"github.com/go-cugl/cugl/internal/wire"
)

// maxChannels is the most layers that one array becomes.
const maxChannels = 32

// ErrMisfit is for pieces that overlap, or disagree about the whole.
var ErrMisfit = errors.New("the pieces do not fit together")

// Plan is the layers that the messages of one step make together. It needs no device.
type Plan struct {
	Layers []Layer
	// Skipped says which arrays are left out, and why, each on a line.
	Skipped error

	names  [][64]byte
	blocks []wire.Piece
}

// Layer is one layer of a scene. Each channel of an array is one.
type Layer struct {
	Kind    wire.Kind
	Channel int
	Size    [3]int     // of a whole grid along x, y and z; otherwise zero
	Model   mgl64.Mat4 // takes its cells' indices, or its positions, to the world
	Flow    wire.Flow
	// Parts has each piece's main array, followed by that piece's others. Pieces with no elements are left out.
	Parts []Part

	stated *wire.Array // the main array that gives its name and its look
	among  *Layer      // of which this has one rank's parts, if any; all ranks then gather theirs alike
}

// Part is one array of one piece.
type Part struct {
	Form
	Piece, Array int    // which message has it, and where
	At           [3]int // a block's first cell in the whole
}

// Read takes one message, or one from each piece. They must last as long as the plan is used.
// Its only error is [ErrMisfit]. A warm Read allocates nothing.
func (p *Plan) Read(pieces []*wire.Message) error {
	p.Layers, p.Skipped, p.names, p.blocks = p.Layers[:0], nil, p.names[:0], p.blocks[:0]
	for _, m := range pieces {
		p.blocks = append(p.blocks, m.Piece)
	}
	if err := subscribe.Misfit(p.blocks); err != nil {
		return fmt.Errorf("%w: %w", ErrMisfit, err)
	}
	for _, m := range pieces {
		for i := range m.Arrays() {
			name := &m.All[i].Name
			if slices.Contains(p.names, *name) {
				continue
			}
			before := len(p.Layers)
			if p.names = append(p.names, *name); p.skip(name, p.add(pieces, name)) {
				p.Layers = p.Layers[:before]
			}
		}
	}
	return nil
}

func (p *Plan) skip(name *[64]byte, err error) bool {
	if err != nil {
		p.Skipped = errors.Join(p.Skipped, fmt.Errorf("%s: %w", wire.Text(name[:]), err))
	}
	return err != nil
}

// grow adds a layer, in the room of an earlier one.
func (p *Plan) grow() *Layer {
	p.Layers = slices.Grow(p.Layers, 1)[:len(p.Layers)+1]
	l := &p.Layers[len(p.Layers)-1]
	*l = Layer{Parts: l.Parts[:0]}
	return l
}

func (p *Plan) add(pieces []*wire.Message, name *[64]byte) error {
	l := p.grow()
	for i, m := range pieces {
		for at, arrays := range m.Layers() {
			if arrays[0].Name != *name {
				continue
			}
			if err := l.join(pieces, i, at, arrays); err != nil && len(pieces) > 1 {
				return fmt.Errorf("in %s, %w", m.Piece, err)
			} else if err != nil {
				return err
			}
			break
		}
	}
	switch {
	case !isGrid(l.Kind):
		return nil
	case len(l.Parts) == 0: // as if it were missing
		p.Layers = p.Layers[:len(p.Layers)-1]
		return nil
	}
	for i, m := range pieces {
		if m.Piece.HasBlock() && !slices.ContainsFunc(l.Parts, func(part Part) bool { return part.Piece == i }) {
			return fmt.Errorf("%s lacks it, which leaves a gap", m.Piece)
		}
	}
	if l.Kind == wire.Channels {
		return p.addChannels(pieces, *l)
	}
	return nil
}

// addChannels adds those after the first.
func (p *Plan) addChannels(pieces []*wire.Message, first Layer) error {
	count := first.stated.Shape[0]
	if count > maxChannels {
		return fmt.Errorf("it has %d channels, and at most %d can be shown", count, maxChannels)
	}
	for channel := 1; channel < count; channel++ {
		l := p.grow()
		parts := append(l.Parts, first.Parts...)
		for i, part := range parts {
			parts[i].layout.Offset += channel * pieces[part.Piece].All[part.Array].Strides[0]
		}
		*l = first
		l.Channel, l.Parts = channel, parts
	}
	return nil
}

// join takes in a piece's arrays, which are its message's from at on.
func (l *Layer) join(pieces []*wire.Message, piece, at int, arrays wire.Layer) error {
	m, main := pieces[piece], &arrays[0]
	form, err := FormOf(arrays, m.Piece.HasBlock())
	if err = cmp.Or(err, CheckCompany(m, main)); err != nil {
		return err
	}
	part, size := Part{Form: form, Piece: piece, Array: at}, [3]int{}
	switch block := &m.Piece; {
	case form.Kind == wire.Mesh && arrays.Part(wire.Faces) == nil && form.count()%3 != 0:
		return fmt.Errorf("it has no faces, and its %d vertices do not make whole triangles", form.count())
	case !isGrid(form.Kind):
	case !block.HasBlock():
		size = form.size()
	default:
		if part.At, part.ghost, size = block.Offset, block.Ghost, block.Whole; part.size() != block.Size {
			return fmt.Errorf("its cells %s are not the block's %s with the ghost %s", wire.Axes(form.size()), wire.Axes(block.Size), wire.Axes(block.Ghost))
		}
	}
	if len(l.Parts) == 0 {
		l.Kind, l.Size, l.Model, l.Flow, l.stated = form.Kind, size, modelOf(main, &form, size), main.Flow, main
	}
	if form.count() == 0 {
		return nil
	}
	before := len(l.Parts)
	l.Parts = append(l.Parts, part)
	for i := 1; i < len(arrays); i++ {
		l.Parts = append(l.Parts, Part{Form: partForm(main, &arrays[i]), Piece: piece, Array: at + i})
	}
	if before == 0 {
		return nil
	}
	first := &pieces[l.Parts[0].Piece].Piece
	if isGrid(form.Kind) && !m.Piece.HasBlock() {
		return fmt.Errorf("it has no offset and whole, so it cannot be joined with that of %s", *first)
	} else if what := l.difference(l.Parts[:before], l.Parts[before:], main); what != "" {
		return fmt.Errorf("it differs from that of %s in its %s", *first, what)
	}
	return nil
}

// difference names what keeps a piece's parts from joining the earlier ones.
func (l *Layer) difference(earlier, added []Part, main *wire.Array) string {
	switch a, b := &earlier[0], &added[0]; {
	case a.Kind != b.Kind:
		return "kind"
	case a.layout.Channels != b.layout.Channels || a.Kind == wire.Channels && main.Shape[0] != l.stated.Shape[0]:
		return "number of components or channels"
	case modelOf(main, &b.Form, l.Size) != l.Model:
		return "spacing, origin or affine, which must be those of the whole"
	}
	for kind := wire.Values; kind < wire.Seeds; kind++ {
		if a, b := find(earlier, kind), find(added, kind); (a == nil) != (b == nil) || a != nil && a.width() != b.width() {
			return kind.String()
		}
	}
	return ""
}

// CheckCompany refuses a main array that states no kind, and looks like the faces of another.
func CheckCompany(m *wire.Message, a *wire.Array) error {
	isList := func(a *wire.Array) bool { return a.Rank == 2 && (a.Shape[1] == 3 || a.Shape[1] == 4) }
	if a.Kind != wire.ByShape || !isList(a) || !a.Type.IsInteger() {
		return nil
	}
	for i := range m.Arrays() {
		if other := &m.All[i]; (other.Kind == wire.ByShape || other.Kind == wire.Points) && isList(other) && !other.Type.IsInteger() {
			return fmt.Errorf("%s integers could be the faces of %s, or points: publish the two as a mesh, or these as points", a.ShapeText(), wire.Text(other.Name[:]))
		}
	}
	return nil
}

// modelOf turns a colour image so that its first row is on top.
func modelOf(a *wire.Array, f *Form, size [3]int) mgl64.Mat4 {
	m, placed := a.Placement()
	switch {
	case placed:
	case isGrid(f.Kind):
		m = mgl64.Scale3D(a.Spacing[0], a.Spacing[1], a.Spacing[2])
	default:
		m = mgl64.Ident4()
	}
	if f.isColors() {
		m = m.Mul4(mgl64.Translate3D(0, float64(size[1]-1), 0)).Mul4(mgl64.Scale3D(1, -1, 1))
	}
	return m
}

// find gives the first of a kind, or nil.
func find(parts []Part, kind wire.Kind) *Part {
	for i := range parts {
		if parts[i].Kind == kind {
			return &parts[i]
		}
	}
	return nil
}

// count is of the elements in all the parts of a kind.
func (l *Layer) count(kind wire.Kind) (n int) {
	for i := range l.Parts {
		if l.Parts[i].Kind == kind {
			n += l.Parts[i].count()
		}
	}
	return n
}

// valuesFollow reports whether each position's fourth number is its value.
func (l *Layer) valuesFollow() bool {
	return l.Kind == wire.Points && len(l.Parts) > 0 && l.Parts[0].layout.Channels == 4 && find(l.Parts, wire.Values) == nil && find(l.Parts, wire.Colors) == nil
}

// isPlane reports whether it is labels or channels that are one cell thick, and so are shown as a slice.
func (l *Layer) isPlane() bool {
	return (l.Kind == wire.Labels || l.Kind == wire.Channels) && l.Size[2] == 1
}

// isFlat reports whether it is best seen from +z.
func (l *Layer) isFlat() bool {
	pairs := !isGrid(l.Kind) && len(l.Parts) > 0 && l.Parts[0].layout.Channels == 2
	return (pairs || l.Size[2] == 1 && l.Kind != wire.Volume) && l.Model.At(2, 0) == 0 && l.Model.At(2, 1) == 0
}
