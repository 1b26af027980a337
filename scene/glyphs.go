package scene

import (
	"cmp"
	"errors"
	"math"

	"github.com/go-cugl/cugl/cudamem"
	"github.com/go-cugl/cugl/internal/property"
	"github.com/go-cugl/cugl/internal/zero"
	"github.com/go-cugl/cugl/interop"
	"github.com/go-cugl/cugl/render"
	"github.com/go-cugl/cugl/scene/internal/geometry"
	"github.com/go-cugl/cugl/scene/internal/space"
	"github.com/go-gl/mathgl/mgl32"
	"github.com/go-gl/mathgl/mgl64"
)

// GlyphShape is what each glyph is a copy of.
type GlyphShape int

const (
	AutoGlyphs      GlyphShape = iota // the mesh of [Glyphs.SetMesh]; without one, arrows if there are Directions, or else ellipsoids
	ArrowGlyphs                       // from the position, and 1 long
	BoxGlyphs                         // around the position, with sides of 1
	EllipsoidGlyphs                   // around the position, and 1 across
)

// GlyphStyle is how glyphs look. They are opaque, whatever a colour's alpha.
type GlyphStyle struct {
	Coloring
	Shape GlyphShape
	// Size multiplies every glyph. It defaults to 1 for a mesh and for glyphs with
	// Scales, and otherwise to 0.8 of the glyphs' mean spacing.
	Size float32
	// ByLength also multiplies each by the length of its direction. The default
	// Size is then divided by the greatest length.
	ByLength bool
	Unlit    bool
}

// GlyphsOptions describes a layer of glyphs.
type GlyphsOptions struct {
	// Model takes the glyphs to the world, their shapes too. The zero value is the identity.
	Model mgl32.Mat4
	Style GlyphStyle
}

// Glyphs is copies of one shape, each with its own place, orientation, scale and colour.
// The first update measures the bounds, the default size and a range that the style
// lacks, and waits for the stream; see [Glyphs.Refit].
type Glyphs struct {
	member
	place space.Placement
	style GlyphStyle

	poses         geometry.Poses
	mesh, builtIn geometry.Shape
	surface       geometry.Surface
	solids        geometry.Solids
}

// AddGlyphs adds a layer that has no glyphs yet.
func (s *Scene) AddGlyphs(opts GlyphsOptions) (*Glyphs, error) {
	g := &Glyphs{member: member{scene: s, kind: "glyphs"}}
	var err error
	g.place, err = space.NewPlacement(space.Widen(opts.Model), 0)
	if err = cmp.Or(s.check(), checkStyle(glyphsTable, opts.Style), checkLog(opts.Style.Log, "Range", opts.Style.Range), err); err == nil {
		err = cmp.Or(g.poses.Open(&s.mapper, &s.stage), g.mesh.Open(&s.mapper, &s.stage), g.builtIn.Open(&s.mapper, &s.stage))
	}
	if err == nil {
		err = g.setStyle(opts.Style)
	}
	if err == nil {
		err = s.join(g)
	}
	if err != nil {
		return nil, failed("add glyphs", errors.Join(err, g.free()))
	}
	return g, nil
}

func (g *Glyphs) check() error { return zero.IfNil(g).member.check() }

// Update replaces the glyphs with a snapshot, in stream order: later work on the stream
// may overwrite the sources. Their number may change. Bad sources change nothing.
func (g *Glyphs) Update(stream *cudamem.Stream, v Vertices, p Poses) error {
	parts, count, err := v.regions()
	posing, unposed := p.regions(count)
	if err = cmp.Or(g.check(), err, unposed); err == nil {
		err = g.poses.Update(stream, parts, posing)
	}
	return failed("update glyphs", err)
}

// SetMesh takes a snapshot of the shape of [AutoGlyphs], and waits for the stream. positions
// and indices are as for [Mesh.Update], and nil for both removes it. The mesh's origin goes to each position.
func (g *Glyphs) SetMesh(stream *cudamem.Stream, positions, indices cudamem.Memory) error {
	parts, list, corners, err := meshSource(Vertices{Positions: positions}, indices)
	if err = cmp.Or(g.check(), err); err == nil {
		err = g.mesh.Update(stream, parts, list, corners)
	}
	return failed("set glyphs' mesh", err)
}

// Model takes the glyphs to the world.
func (g *Glyphs) Model() mgl32.Mat4 { return space.Narrow(zero.IfNil(g).place.Model) }

// SetModel moves the glyphs.
func (g *Glyphs) SetModel(model mgl32.Mat4) error { return g.SetExactModel(space.Widen(model)) }

// Style is a copy of the style as it was set, with no default filled in.
func (g *Glyphs) Style() GlyphStyle {
	style := zero.IfNil(g).style
	style.Coloring = style.clone()
	return style
}

// SetStyle takes a copy of the style. A bad one changes nothing.
func (g *Glyphs) SetStyle(style GlyphStyle) error {
	err := checkLog(style.Log, "Range", style.Range)
	if err == nil {
		err = g.setStyle(style)
	}
	return failed("set style", err)
}

func (g *Glyphs) setStyle(style GlyphStyle) error {
	err := cmp.Or(g.check(), checkStyle(glyphsTable, style))
	if err == nil {
		style.Coloring, err = style.paint(&g.poses.Vertices, g.style.Coloring)
		g.style = style
	}
	return err
}

// Properties is described at [Layer].
func (g *Glyphs) Properties() []Property {
	return glyphsTable.Bind(g.properties(), property.Access[GlyphStyle]{Get: g.Style, Set: g.setStyle, Shown: func() GlyphStyle {
		style, b := g.style, &g.poses.Vertices
		style.Coloring, style.Size = style.shown(&b.Palette, b.HasValues()), g.size()
		return style
	}})
}

// Range is the values, or lengths, at the ends of the colour map.
func (g *Glyphs) Range() [2]float64 { return zero.IfNil(g).poses.Vertices.Palette.Ends() }

// Legend is described at [Layer].
func (g *Glyphs) Legend(buffer Colormap) (Colormap, [2]float64) {
	g = zero.IfNil(g)
	return g.style.legend(buffer, &g.poses.Vertices.Palette, g.poses.Vertices.HasValues())
}

// Logarithmic is described at [Layer].
func (g *Glyphs) Logarithmic() bool { return g.style.Log }

// Refit has the next update measure the bounds, the default size and any
// automatic range again, which waits for the stream.
func (g *Glyphs) Refit() { zero.IfNil(g).poses.Vertices.Refit() }

// Close removes the glyphs from the scene.
func (g *Glyphs) Close() error { return zero.IfNil(g).leave(g, g.free) }

func (g *Glyphs) free() error { return errors.Join(g.poses.Close(), g.mesh.Close(), g.builtIn.Close()) }

// shape is AutoGlyphs only for the mesh.
func (g *Glyphs) shape() GlyphShape {
	switch {
	case g.style.Shape != AutoGlyphs || !g.mesh.Empty():
		return g.style.Shape
	case g.poses.Directed:
		return ArrowGlyphs
	}
	return EllipsoidGlyphs
}

// longest is the most that a direction multiplies a glyph by.
func (g *Glyphs) longest() float64 {
	if _, magnitude := g.poses.Greatest(); g.style.ByLength {
		return magnitude
	}
	return 1
}

func (g *Glyphs) size() float32 {
	size := 1.0
	if !g.poses.Scaled && g.shape() != AutoGlyphs {
		size = cmp.Or(0.8*g.poses.Spacing(), 1)
	}
	return cmp.Or(g.style.Size, float32(min(size/cmp.Or(g.longest(), 1), math.MaxFloat32)))
}

// Bounds is described at [Layer].
func (g *Glyphs) Bounds() (render.Bounds, bool) {
	reach := [...]float64{AutoGlyphs: g.mesh.Reach(), ArrowGlyphs: 1, BoxGlyphs: math.Sqrt(0.75), EllipsoidGlyphs: 0.5}[g.shape()]
	scale, _ := g.poses.Greatest()
	margin := mgl64.Vec3{1, 1, 1}.Mul(reach * scale * g.longest() * float64(g.size()))
	low, high, measured := g.poses.Vertices.Box()
	return boundsOf(g.place.ToWorld, low.Sub(margin), high.Add(margin)), measured
}

func (g *Glyphs) resources(all []interop.Resource) []interop.Resource {
	return g.builtIn.Resources(g.mesh.Resources(g.poses.Resources(all)))
}

// placed needs [Glyphs.holdShape].
func (g *Glyphs) placed() geometry.Glyphs {
	return geometry.Glyphs{
		Poses: &g.poses, Shape: [...]*geometry.Shape{AutoGlyphs: &g.mesh, ArrowGlyphs: &g.builtIn, BoxGlyphs: &g.builtIn, EllipsoidGlyphs: nil}[g.shape()],
		ToWorld: g.place.ToWorld, Size: g.size(), ByLength: g.style.ByLength, Aimed: g.shape() == ArrowGlyphs, Unlit: g.style.Unlit,
	}
}

// holdShape puts a built-in shape's triangles on the device, if they are not there.
func (g *Glyphs) holdShape(stream *cudamem.Stream) error {
	switch g.shape() {
	case ArrowGlyphs:
		return g.builtIn.Hold(stream, geometry.Arrow)
	case BoxGlyphs:
		return g.builtIn.Hold(stream, geometry.Cube)
	}
	return nil
}

func (g *Glyphs) prepare(f *frame) (coverage, error) {
	if g.poses.Vertices.Count == 0 {
		return absent, nil
	}
	return opaque, cmp.Or(g.holdShape(f.Stream), g.poses.Vertices.Refresh(f.Stream))
}

func (g *Glyphs) draw(f *frame) error {
	placed := g.placed()
	return placed.Draw(&g.scene.passes, &f.Frame, &g.surface, &g.solids)
}

func (g *Glyphs) pickKind() pickKind { return solidSurface }

func (g *Glyphs) pick(s *space.Sight) (contact, error) {
	if g.poses.Vertices.Count == 0 {
		return contact{}, nil
	}
	if err := g.holdShape(s.Stream); err != nil {
		return contact{}, err
	}
	placed := g.placed()
	found, err := placed.Pick(s)
	return vertexContact(g, found), err
}
