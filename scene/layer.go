package scene

import (
	"cmp"
	"errors"
	"fmt"
	"image"
	"iter"
	"slices"

	"github.com/go-cugl/cugl/cudamem"
	"github.com/go-cugl/cugl/internal/zero"
	"github.com/go-cugl/cugl/interop"
	"github.com/go-cugl/cugl/render"
	"github.com/go-cugl/cugl/scene/internal/geometry"
	"github.com/go-cugl/cugl/scene/internal/space"
	"github.com/go-gl/mathgl/mgl64"
)

// Layer is a [*Volume], [*Slice], [*Isosurface], [*Points], [*Mesh], [*Lines],
// [*Glyphs], [*Image] or [*Custom].
type Layer interface {
	// ID is the layer's for life. No other layer of its scene ever has it.
	ID() int
	// Kind is "volume", "slice", "isosurface", "points", "mesh", "lines", "glyphs", "image", or a custom layer's own.
	Kind() string
	// Name is what a viewer calls the layer; by default its kind, such as "volume".
	Name() string
	// SetName changes the name, which need not be unique.
	SetName(name string)
	// Visible is true until SetVisible says otherwise.
	Visible() bool
	// SetVisible shows or hides the layer, and with a volume its slices. A hidden
	// layer still takes updates and counts in [Scene.Bounds].
	SetVisible(visible bool)
	// Legend appends the colours that stand for values to buffer, and gives the
	// values at their ends. It appends none if the colours mean nothing.
	Legend(buffer Colormap) (Colormap, [2]float64)
	// Logarithmic reports whether the legend's colours are spaced by the values' logarithms.
	Logarithmic() bool
	// Title and Units say what the values are, for a colour bar. Both start empty.
	Title() string
	Units() string
	SetTitle(title string)
	SetUnits(units string)
	// Bounds is in world coordinates; ok is false if the layer has none to add to the scene's.
	Bounds() (b render.Bounds, ok bool)
	// Properties are what a viewer can set: "visible", "title" and "units", then the style's fields.
	Properties() []Property
	Close() error
}

// layer is anything in a scene. One that shows is also drawn, a caster, or both.
type layer interface {
	Layer
	base() *member
	// resources appends what must be mapped whenever the scene is.
	resources([]interop.Resource) []interop.Resource
}

// coverage is what a layer does to the pixels behind it in one frame.
type coverage uint8

const (
	absent      coverage = iota // it draws nothing
	opaque                      // it hides them, and writes depth
	translucent                 // it is blended over them
	glowing                     // it adds light to them, so its own order does not matter
	patchy                      // some of it is opaque and some translucent
)

// drawn is a layer that OpenGL draws.
type drawn interface {
	// prepare queues the device's work for this frame. It maps the scene if that needs it.
	prepare(f *frame) (coverage, error)
	// draw finds the scene unmapped, and the state of Passes.DrawGeometry. It may change what
	// glctx.PlainRaster saves, and restores whatever it binds.
	draw(f *frame) error
}

// caster is a layer that the device draws into the scene's picture.
type caster interface {
	// plan says where the layer may show in this frame.
	plan(f *frame) casting
	// cast finds the scene mapped. It writes every pixel of f.Area unless blend
	// is set, when it draws over what is there. Rays end at the absolute value of
	// the depths texture if f.readDepth or f.surfaces is set, and an opaque layer
	// stores its own window depth there, negated.
	cast(f *frame, blend bool) error
}

type casting struct {
	caster      caster
	coverage    coverage // absent, opaque or translucent
	area        image.Rectangle
	needsDepths bool    // even if nothing opaque has been drawn
	volume      *Volume // if that is what it is, and translucent
	distance    float64 // from the eye, which orders translucent layers that do not mix
}

// member is the part that all layers share.
type member struct {
	scene        *Scene
	id           int
	kind         string
	name         string
	title, units string
	hidden       bool
	cleared      bool // it has no data, and so no bounds and no legend
	closed       bool
}

// [Layer] describes these.

func (m *member) ID() int                 { return m.id }
func (m *member) Kind() string            { return m.kind }
func (m *member) Name() string            { return cmp.Or(m.name, m.kind) }
func (m *member) SetName(name string)     { m.name = name }
func (m *member) Title() string           { return m.title }
func (m *member) SetTitle(title string)   { m.title = title }
func (m *member) Units() string           { return m.units }
func (m *member) SetUnits(units string)   { m.units = units }
func (m *member) Logarithmic() bool       { return false }
func (m *member) Visible() bool           { return !m.hidden }
func (m *member) SetVisible(visible bool) { m.hidden = !visible }

func (m *member) base() *member { return m }

func (m *member) check() error {
	switch {
	case m.scene == nil:
		return errNil
	case m.closed:
		return fmt.Errorf("%s %w", m.kind, cudamem.ErrClosed)
	}
	return m.scene.check()
}

// move is a layer's SetModel. A bad model changes nothing.
func (m *member) move(p *space.Placement, model mgl64.Mat4) error {
	moved, err := space.NewPlacement(model, p.Offset)
	if err = cmp.Or(m.check(), err); err == nil {
		*p = moved
	}
	return failed("set model", err)
}

// join adds a layer, whose resources the next mapping then includes.
func (s *Scene) join(l layer) error {
	err := s.mapper.Release()
	if err == nil {
		s.lastID++
		l.base().id, s.layers = s.lastID, append(s.layers, l)
	}
	return err
}

// leave is a layer's Close: it removes l, then calls free with the scene unmapped.
func (m *member) leave(l layer, free func() error) error {
	if m.scene == nil || m.closed {
		return nil
	}
	s := m.scene
	err := s.checkClose()
	if err == nil {
		m.closed = true
		s.layers = slices.DeleteFunc(s.layers, func(other layer) bool { return other == l })
		err = errors.Join(s.mapper.Release(), free())
		for _, v := range s.views {
			v.forget(l)
		}
	}
	return failed("close "+m.kind, err)
}

// Layers yields the open layers in the order in which they were added. The loop
// may close any, and those that it adds are left out.
func (s *Scene) Layers() iter.Seq[Layer] {
	return func(yield func(Layer) bool) {
		s := zero.IfNil(s)
		for next, last := 0, s.lastID; ; {
			i, _ := slices.BinarySearchFunc(s.layers, next, func(l layer, id int) int { return l.ID() - id })
			if i == len(s.layers) || s.layers[i].ID() > last {
				return
			}
			if next = s.layers[i].ID() + 1; !yield(s.layers[i]) {
				return
			}
		}
	}
}

// Bounds is the box around every layer, in world coordinates.
func (s *Scene) Bounds() (all render.Bounds) {
	found := false
	for _, l := range zero.IfNil(s).layers {
		b, ok := l.Bounds()
		if ok && found {
			b = all.Union(b)
		}
		if ok {
			all, found = b, true
		}
	}
	return all
}

// boundsOf is the world's box around a box that toWorld places.
func boundsOf(toWorld mgl64.Mat4, low, high mgl64.Vec3) render.Bounds {
	return render.ExactBounds(space.BoxAround(toWorld, low, high))
}

// vertexBounds is the world's box around the first vertices that were measured.
func vertexBounds(b *geometry.Buffer, toWorld mgl64.Mat4) (render.Bounds, bool) {
	low, high, measured := b.Box()
	return boundsOf(toWorld, low, high), measured
}
