package scene

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/go-cugl/cugl/cudamem"
	"github.com/go-cugl/cugl/internal/zero"
	"github.com/go-cugl/cugl/interop"
	"github.com/go-cugl/cugl/render"
	"github.com/go-cugl/cugl/scene/internal/geometry"
	"github.com/go-cugl/cugl/scene/internal/source"
	"github.com/go-cugl/cugl/scene/internal/space"
	"github.com/go-gl/mathgl/mgl32"
	"github.com/go-gl/mathgl/mgl64"
)

// PointShape is what each point is drawn as.
type PointShape int

const (
	Spheres PointShape = iota // opaque and lit; by OpenGL if they are few, and else by the device
	Sprites                   // glows that add up, scaled by alpha, and write no depth; by OpenGL
	Dots                      // one opaque pixel, shaded by depth; by the device, for millions and more
)

// PointStyle is how points look.
type PointStyle struct {
	Coloring
	Shape PointShape
	// Radius is that of spheres and sprites, in world units. It defaults to 1/200
	// of the diagonal of the points' bounds. None is drawn smaller than a pixel.
	// If the points have Radii, it multiplies them, and defaults to 1.
	Radius float32
	Unlit  bool // no lighting or depth shading
	// Occlusion, up to 1, is how much spheres darken the hollows among them. If zero,
	// it rises from none to 0.5 as their number goes from 50,000 to 100,000.
	Occlusion float32
}

// PointsOptions describes a set of points.
type PointsOptions struct {
	// Model takes positions to the world. The zero value is the identity.
	Model mgl32.Mat4
	Style PointStyle
}

// Points is a set of points whose number may change from frame to frame.
//
// Their bounds, and a range that the style lacks, are measured by the first
// update or bind that has any, which waits for the stream; see [Points.Refit].
type Points struct {
	member
	place    space.Placement
	style    PointStyle
	vertices geometry.Buffer
	raster   geometry.Rasteriser
	count    int // in the last update, bind or draw

	// What is borrowed: bound, or whatever describe finds in buffers.
	bound    geometry.Columns
	buffers  []interop.Resource
	describe func(interop.Mapping) Vertices
	spread   *geometry.Spread // that bound stands for, if the points are on ranks

	matrices [3]mgl32.Mat4 // pointers passed to go-gl escape
}

// AddPoints adds an empty set of points.
func (s *Scene) AddPoints(opts PointsOptions) (*Points, error) {
	p := &Points{member: member{scene: s, kind: "points"}}
	var err error
	p.place, err = space.NewPlacement(space.Widen(opts.Model), 0)
	if err = cmp.Or(s.check(), checkStyle(pointsTable, opts.Style), checkLog(opts.Style.Log, "Range", opts.Style.Range), err); err == nil {
		p.vertices.Loose = true
		err = p.vertices.Open(&s.mapper, &s.stage)
	}
	if p.style = opts.Style; err == nil {
		p.style.Coloring, err = opts.Style.paint(&p.vertices, Coloring{})
	}
	if err == nil {
		err = s.join(p)
	}
	if err != nil {
		return nil, failed("add points", errors.Join(err, p.vertices.Close()))
	}
	return p, nil
}

func (p *Points) check() error { return zero.IfNil(p).member.check() }

// Update replaces the points with a snapshot of v, in stream order: later work
// on the stream may overwrite it.
func (p *Points) Update(stream *cudamem.Stream, v Vertices) error {
	parts, count, err := v.pointRegions()
	if err = cmp.Or(p.check(), err); err == nil {
		err = p.unbind()
	}
	if err == nil {
		p.count, err = count, p.vertices.Update(stream, parts)
	}
	return failed("update points", err)
}

// Bind borrows device memory until the points are replaced or closed. Each Draw
// reads it afresh, in the order of its own stream, and what the device draws is not copied.
func (p *Points) Bind(stream *cudamem.Stream, v Vertices) error {
	if err := p.check(); err != nil {
		return failed("bind points", err)
	}
	columns, err := p.borrow(v)
	if err == nil {
		err = p.unbind()
	}
	if err == nil {
		p.bound, p.count, p.vertices.Count = columns, columns.Count(), 0
		err = p.vertices.Adopt(stream, &columns)
	}
	return failed("bind points", err)
}

// BindBuffers is [Points.Bind] for the host's own OpenGL buffers. The scene maps
// them with its own resources, from a frame's first update of any layer until
// Draw returns, so the host must not use them then. describe is called now and in
// each Draw, perhaps twice, to take views of them; it must leave the scene alone.
func (p *Points) BindBuffers(stream *cudamem.Stream, describe func(interop.Mapping) Vertices, buffers ...interop.Resource) error {
	if describe == nil {
		return failed("bind points", errNil)
	}
	if err := p.check(); err != nil {
		return failed("bind points", err)
	}
	if err := errors.Join(p.unbind(), p.scene.mapper.Release()); err != nil {
		return failed("bind points", err)
	}
	p.describe, p.buffers, p.vertices.Count = describe, append(p.buffers, buffers...), 0
	columns, err := p.adopted(stream)
	if p.count = columns.Count(); err != nil {
		err = errors.Join(err, p.unbind())
	}
	return failed("bind points", errors.Join(err, p.scene.mapper.Release()))
}

// unbind comes before any new points.
func (p *Points) unbind() (err error) {
	p.cleared = false
	if len(p.buffers) > 0 {
		err = p.scene.mapper.Release()
	}
	err, p.spread = errors.Join(err, p.spread.Close()), nil
	clear(p.buffers)
	p.bound, p.buffers, p.describe = geometry.Columns{}, p.buffers[:0], nil
	return err
}

func (p *Points) borrows() bool { return p.describe != nil || p.bound.Count() > 0 }

func (p *Points) borrow(v Vertices) (geometry.Columns, error) {
	parts, count, err := v.pointRegions()
	if err != nil || count == 0 {
		return geometry.Columns{}, err
	}
	for i, r := range &parts {
		if r.Len() > 0 && !source.Indexable(p.scene.stage.Device, r) {
			return geometry.Columns{}, fmt.Errorf("%w: %s must be evenly spaced on the scene's device; Update takes any memory",
				cudamem.ErrWrongMemory, vertexParts[i].name)
		}
	}
	return parts.Columns(), nil
}

// columns maps the scene, and finds the points.
func (p *Points) columns(stream *cudamem.Stream) (geometry.Columns, error) {
	switch err := p.scene.mapper.Hold(stream); {
	case err != nil:
		return geometry.Columns{}, err
	case p.describe != nil:
		return p.borrow(p.describe(p.scene.mapper.Mapping))
	case p.borrows():
		return p.bound, nil
	}
	return p.vertices.Columns(), nil
}

// Style is a copy of the style as it was set, with no default filled in.
func (p *Points) Style() PointStyle {
	style := zero.IfNil(p).style
	style.Coloring = style.clone()
	return style
}

// SetStyle takes a copy of the style. A bad one changes nothing.
func (p *Points) SetStyle(style PointStyle) error {
	if err := checkLog(style.Log, "Range", style.Range); err != nil {
		return failed("set style", err)
	}
	return p.setStyle(style)
}

func (p *Points) setStyle(style PointStyle) error {
	err := cmp.Or(p.check(), checkStyle(pointsTable, style))
	if err == nil {
		style.Coloring, err = style.paint(&p.vertices, p.style.Coloring)
		p.style = style
	}
	return failed("set style", err)
}

// Range is the values at the ends of the colour map.
func (p *Points) Range() [2]float64 { return zero.IfNil(p).vertices.Palette.Ends() }

// Refit has the next update measure the bounds and any automatic range again,
// which waits for the stream. For borrowed points, the next Draw does.
func (p *Points) Refit() { zero.IfNil(p).vertices.Refit() }

// Model takes positions to the world.
func (p *Points) Model() mgl32.Mat4 { return space.Narrow(zero.IfNil(p).place.Model) }

// SetModel moves the points.
func (p *Points) SetModel(model mgl32.Mat4) error { return p.SetExactModel(space.Widen(model)) }

// Close removes the points from the scene, and gives back what they borrowed.
func (p *Points) Close() error {
	return zero.IfNil(p).leave(p, func() error { return errors.Join(p.unbind(), p.vertices.Close(), p.raster.Close()) })
}

func (p *Points) radius() float32 {
	if _, own := p.vertices.GreatestRadius(); own {
		return cmp.Or(p.style.Radius, 1)
	}
	b, _ := vertexBounds(&p.vertices, p.place.ToWorld)
	low, high := b.Exact()
	return cmp.Or(p.style.Radius, float32(cmp.Or(high.Sub(low).Len(), high.Len(), 1)/200)) // a lone point's box has no size
}

// Bounds is described at [Layer].
func (p *Points) Bounds() (render.Bounds, bool) {
	b, ok := vertexBounds(&p.vertices, p.place.ToWorld)
	low, high := b.Exact()
	margin := mgl64.Vec3{1, 1, 1}.Mul(float64(p.radius() * space.Flag(p.style.Shape != Dots)))
	if greatest, own := p.vertices.GreatestRadius(); own {
		margin = margin.Mul(greatest)
	}
	return render.ExactBounds(low.Sub(margin), high.Add(margin)), ok && !p.cleared
}

func (p *Points) resources(all []interop.Resource) []interop.Resource {
	for _, buffer := range p.buffers {
		if !slices.Contains(all, buffer) { // another layer may have it too
			all = append(all, buffer)
		}
	}
	return p.vertices.RadiiResource(append(all, p.vertices.Resource()))
}
