package attach

import (
	"cmp"
	"slices"

	"github.com/go-cugl/cugl/cudamem"
	"github.com/go-cugl/cugl/internal/core"
	"github.com/go-cugl/cugl/internal/wire"
	"github.com/go-cugl/cugl/scene"
)

// Memory has the bytes of a plan's parts, on the viewer's device.
type Memory interface {
	// Source is as [subscribe.Frame.Source].
	Source(p *Part) (slot core.Region, revision uint64)
}

func slotOf(from Memory, p *Part) core.Region {
	slot, _ := from.Source(p)
	return slot
}

// source tells a constant array's contents from all others.
type source struct {
	Form
	at       [3]int
	revision uint64
}

func sourceOf(from Memory, p *Part) source {
	_, revision := from.Source(p)
	return source{p.Form, p.At, revision}
}

// holds reports whether the layer was last filled from the same constant arrays. It looks
// at those of some kinds, or with none at all.
func (a *array) holds(from Memory, l *Layer, kinds ...wire.Kind) bool {
	if len(a.held) != len(l.Parts) {
		return false
	}
	for i := range l.Parts {
		now := sourceOf(from, &l.Parts[i])
		if now.Kind != a.held[i].Kind || (len(kinds) == 0 || slices.Contains(kinds, now.Kind)) && (now.revision == 0 || now != a.held[i]) {
			return false
		}
	}
	return len(a.held) > 0
}

// fill queues copying a plan's layer into the scene's, which has its shape.
func (r *reader) fill(a *array, from Memory, l *Layer) (err error) {
	stream := (*cudamem.Stream)(r.stream)
	switch layer := a.layer.(type) {
	case *scene.Volume:
		for i := 0; i < len(l.Parts) && err == nil; i++ {
			p := &l.Parts[i]
			err = layer.UpdateAt(stream, cudamem.Point{X: p.At[0], Y: p.At[1], Z: p.At[2]}, r.lend(p.Kind, r.dense(slotOf(from, p), &p.Form)))
		}
	case *scene.Image:
		err = layer.Update(stream, r.joined(from, l, l.Kind))
	case *scene.Points:
		err = layer.Update(stream, r.vertices(from, l))
	case *scene.Mesh:
		if faces := r.faces(from, l.Parts, l.Kind); faces != nil || find(l.Parts, wire.Faces) == nil {
			err = layer.Update(stream, r.vertices(from, l), faces)
		} else {
			err = layer.Update(stream, scene.Vertices{}, nil)
		}
	case *scene.Glyphs:
		err = r.fillGlyphs(layer, from, l, a.holds(from, l, wire.Vertices, wire.Faces))
	case *scene.Lines:
		if isFlow(l.Kind) {
			err = r.trace(layer, from, l)
		} else {
			err = r.fillLines(layer, from, l)
		}
	}
	return err
}

func (r *reader) vertices(from Memory, l *Layer) scene.Vertices {
	v := scene.Vertices{
		Positions: r.joined(from, l, l.Kind), Values: r.joined(from, l, wire.Values),
		Colors: r.joined(from, l, wire.Colors), Radii: r.joined(from, l, wire.Radii),
	}
	if all := core.Region(r.room(l.Kind).view); l.valuesFollow() && all.Err() == nil {
		number := elements[all.Element().Scalar][1]
		v.Values = r.lend(wire.Values, all.Field(number, 3*number.Size))
	}
	return v
}

// fillGlyphs takes the shape that they copy from the first piece.
func (r *reader) fillGlyphs(g *scene.Glyphs, from Memory, l *Layer, hasShape bool) error {
	stream := (*cudamem.Stream)(r.stream)
	if !hasShape {
		first := Layer{Parts: l.Parts[:pieceLength(l.Parts)]}
		corners, faces := r.joined(from, &first, wire.Vertices), r.faces(from, first.Parts, wire.Vertices)
		if faces == nil && find(first.Parts, wire.Faces) != nil {
			corners = nil
		}
		if err := g.SetMesh(stream, corners, faces); err != nil {
			return err
		}
	}
	return g.Update(stream, r.vertices(from, l), scene.Poses{
		Directions: r.joined(from, l, wire.Directions), Quaternions: r.joined(from, l, wire.Quaternions), Scales: r.joined(from, l, wire.Scales),
	})
}

func (r *reader) fillLines(lines *scene.Lines, from Memory, l *Layer) error {
	stream, strip := (*cudamem.Stream)(r.stream), 0
	for i := range l.Parts {
		if length := l.Parts[i].size()[0]; length > 1 && (i == 0 || length == strip) {
			strip = length
			continue
		}
		return lines.UpdateStrips(stream, scene.Vertices{
			Positions: r.parted(from, l, l.Kind), Values: r.parted(from, l, wire.Values), Colors: r.parted(from, l, wire.Colors),
		}, 0)
	}
	return lines.UpdateStrips(stream, r.vertices(from, l), strip)
}

// trace follows the whole field, so that lines pass from piece to piece.
func (r *reader) trace(lines *scene.Lines, from Memory, l *Layer) error {
	stream, grid, flow := (*cudamem.Stream)(r.stream), scene.Grid{Affine: l.Model}, &l.Flow
	seeds := scene.Seeds{Points: r.joined(from, l, wire.Seeds), Spacing: float32(cmp.Or(flow.SeedSpacing, l.roomySpacing()))}
	switch {
	case seeds.Points == nil && find(l.Parts, wire.Seeds) != nil:
		return lines.Update(stream, scene.Vertices{})
	case l.Kind == wire.Arrows:
		return lines.UpdateArrows(stream, r.joined(from, l, l.Kind), scene.Arrows{Seeds: seeds, Scale: float32(flow.Scale), Grid: grid})
	}
	return lines.UpdateStreamlines(stream, r.joined(from, l, l.Kind), scene.Streamlines{Seeds: seeds, Step: float32(flow.Step), Steps: flow.Steps, Grid: grid})
}

// roomySpacing is one for seeds that lets the eye into a 3D field, or 0 for the scene's own.
func (l *Layer) roomySpacing() float64 {
	if l.Kind != wire.Streamlines || slices.Min(l.Size[:]) < 8 {
		return 0
	}
	_, edges := (&shape{size: l.Size, model: l.Model}).box()
	return max(edges.Col(0).Len(), edges.Col(1).Len(), edges.Col(2).Len()) / 6
}
