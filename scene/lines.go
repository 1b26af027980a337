package scene

import (
	"cmp"
	"errors"
	"fmt"
	"math"

	"github.com/go-cugl/cugl/cudamem"
	"github.com/go-cugl/cugl/internal/zero"
	"github.com/go-cugl/cugl/interop"
	"github.com/go-cugl/cugl/render"
	"github.com/go-cugl/cugl/scene/internal/canvas"
	"github.com/go-cugl/cugl/scene/internal/geometry"
	"github.com/go-cugl/cugl/scene/internal/space"
	"github.com/go-gl/gl/v4.3-core/gl"
	"github.com/go-gl/mathgl/mgl32"
	"github.com/go-gl/mathgl/mgl64"
)

// LinesOptions describes a layer of lines.
type LinesOptions struct {
	// Model takes a position, or a place in a vector field's [Grid], to the world.
	// The zero value is the identity.
	Model mgl32.Mat4
	Style LineStyle
}

// LineShape is what lines are drawn as.
type LineShape int

const (
	FlatLines LineShape = iota // unlit, and equally wide at any distance
	Tubes                      // round and lit, with the depth of a true tube
)

// LineStyle is how lines look. They are opaque, whatever a colour's alpha.
type LineStyle struct {
	Coloring
	Width float32 // of flat lines, in pixels, up to 256; default 2
	Shape LineShape
	// Radius is that of tubes, in world units. It defaults to 1/400 of the diagonal
	// of the lines' bounds. None is drawn thinner than a pixel.
	Radius float32
	Unlit  bool // tubes have no lighting
}

// Lines is segments, strips, arrows or streamlines, whichever it was last
// updated with. They have round ends, and write depth.
type Lines struct {
	member
	place    space.Placement
	vertices geometry.Buffer
	style    LineStyle
	strip    int  // vertices in each
	arrows   bool // each strip ends in a head

	toClip mgl32.Mat4 // pointers passed to go-gl escape
	solids geometry.Solids
}

const (
	defaultWidth      = 2
	cornersPerSegment = 6
	maxLineVertices   = math.MaxInt32 / cornersPerSegment
)

var linesPass = canvas.Program("lines.vert", "lines.frag")

// AddLines adds a layer that has no lines yet.
func (s *Scene) AddLines(opts LinesOptions) (*Lines, error) {
	l := &Lines{member: member{scene: s, kind: "lines"}}
	var err error
	l.place, err = space.NewPlacement(space.Widen(opts.Model), 0)
	if err = cmp.Or(s.check(), checkStyle(linesTable, opts.Style), checkLog(opts.Style.Log, "Range", opts.Style.Range), err); err == nil {
		err = l.vertices.Open(&s.mapper, &s.stage)
	}
	if l.style = opts.Style; err == nil {
		l.style.Coloring, err = opts.Style.paint(&l.vertices, Coloring{})
	}
	if err == nil {
		err = s.join(l)
	}
	if err != nil {
		return nil, failed("add lines", errors.Join(err, l.vertices.Close()))
	}
	return l, nil
}

func (l *Lines) check() error { return zero.IfNil(l).member.check() }

// Update replaces the lines with a segment for each pair of vertices. It takes a
// snapshot in stream order: later work on the stream may overwrite them. It
// waits for the stream only until the bounds and any automatic range are known.
func (l *Lines) Update(stream *cudamem.Stream, v Vertices) error { return l.UpdateStrips(stream, v, 2) }

// UpdateStrips is [Lines.Update] for strips that each join length vertices, or
// for one strip if length is 0. A position that is NaN makes a gap.
func (l *Lines) UpdateStrips(stream *cudamem.Stream, v Vertices, length int) error {
	parts, count, err := v.regions()
	switch err = cmp.Or(l.check(), err); {
	case err != nil:
	case length < 0 || length == 1:
		err = fmt.Errorf("%w: a strip joins at least 2 vertices, not %d", cudamem.ErrSize, length)
	case length > 0 && count%length != 0:
		err = fmt.Errorf("%w: %d vertices do not divide into lines of %d", cudamem.ErrSize, count, length)
	case count > maxLineVertices:
		err = errTooManyLines
	default:
		l.strip, l.arrows = cmp.Or(length, count), false
		err = l.vertices.Update(stream, parts)
	}
	return failed("update lines", err)
}

var errTooManyLines = fmt.Errorf("%w: lines can have at most %d vertices", cudamem.ErrSize, maxLineVertices)

// Model takes a position, or a place in a vector field's [Grid], to the world.
func (l *Lines) Model() mgl32.Mat4 { return space.Narrow(zero.IfNil(l).place.Model) }

// SetModel moves the lines.
func (l *Lines) SetModel(model mgl32.Mat4) error { return l.SetExactModel(space.Widen(model)) }

// Style is a copy of the style as it was set, with no default filled in.
func (l *Lines) Style() LineStyle {
	style := zero.IfNil(l).style
	style.Coloring = style.clone()
	return style
}

// SetStyle takes a copy of the style. A bad one changes nothing.
func (l *Lines) SetStyle(style LineStyle) error {
	if err := checkLog(style.Log, "Range", style.Range); err != nil {
		return failed("set style", err)
	}
	return l.setStyle(style)
}

func (l *Lines) setStyle(style LineStyle) error {
	err := cmp.Or(l.check(), checkStyle(linesTable, style))
	if err == nil {
		style.Coloring, err = style.paint(&l.vertices, l.style.Coloring)
		l.style = style
	}
	return failed("set style", err)
}

// Range is the values, or speeds, at the ends of the colour map.
func (l *Lines) Range() [2]float64 { return zero.IfNil(l).vertices.Palette.Ends() }

// Refit has the next update measure the bounds and any automatic range again,
// which waits for the stream.
func (l *Lines) Refit() { zero.IfNil(l).vertices.Refit() }

// Close removes the lines from the scene.
func (l *Lines) Close() error {
	return zero.IfNil(l).leave(l, func() error { return l.vertices.Close() })
}

// Bounds is described at [Layer].
func (l *Lines) Bounds() (render.Bounds, bool) {
	b, ok := vertexBounds(&l.vertices, l.place.ToWorld)
	if l.style.Shape != Tubes {
		return b, ok
	}
	low, high := b.Exact()
	margin := mgl64.Vec3{1, 1, 1}.Mul(float64(l.radius()))
	return render.ExactBounds(low.Sub(margin), high.Add(margin)), ok
}

func (l *Lines) radius() float32 {
	b, _ := vertexBounds(&l.vertices, l.place.ToWorld)
	low, high := b.Exact()
	return cmp.Or(l.style.Radius, float32(high.Sub(low).Len()/400))
}

func (l *Lines) tubes() geometry.Tubes {
	return geometry.Tubes{Vertices: &l.vertices, ToWorld: l.place.ToWorld, Radius: float64(l.radius()), Strip: l.strip, Arrows: l.arrows, Unlit: l.style.Unlit}
}

func (l *Lines) resources(all []interop.Resource) []interop.Resource {
	return append(all, l.vertices.Resource())
}

func (l *Lines) prepare(f *frame) (coverage, error) {
	if l.vertices.Count < 2 {
		return absent, nil
	}
	return opaque, l.vertices.Refresh(f.Stream)
}

func (l *Lines) draw(f *frame) error {
	if l.style.Shape == Tubes {
		return l.tubes().Draw(&l.scene.passes, &f.Frame, &l.solids)
	}
	previous, err := l.scene.passes.Use(linesPass)
	if err != nil {
		return err
	}
	defer previous.Restore()
	defer l.vertices.Bind(l.scene.passes.GL).Restore()
	l.toClip = space.Narrow(f.Clip.Mul4(f.View).Mul4(l.vertices.Placed(l.place.ToWorld)))
	// The locations are those of lines.vert.
	gl.UniformMatrix4fv(0, 1, false, &l.toClip[0])
	gl.Uniform2f(4, float32(f.Viewport.Dx())/2, float32(f.Viewport.Dy())/2)
	gl.Uniform1f(5, l.width(&f.Frame)/2)
	gl.Uniform1i(6, int32(l.strip))
	gl.Uniform1i(7, int32(space.Flag(l.arrows)))
	gl.DrawArrays(gl.TRIANGLES, 0, int32(l.vertices.Count/l.strip*(l.strip-1)*cornersPerSegment))
	return nil
}

// width is in the frame's pixels.
func (l *Lines) width(f *space.Frame) float32 {
	return cmp.Or(l.style.Width, defaultWidth) * float32(f.Grain)
}

func (l *Lines) pickKind() pickKind { return solidSurface }

func (l *Lines) pick(s *space.Sight) (contact, error) {
	if l.vertices.Count < 2 {
		return contact{}, nil
	}
	if l.style.Shape == Tubes {
		found, err := l.tubes().Pick(s)
		return vertexContact(l, found), err
	}
	found, err := l.vertices.PickLines(s, l.place.ToWorld, l.strip, l.arrows, l.width(&s.Frame))
	return vertexContact(l, found), err
}
