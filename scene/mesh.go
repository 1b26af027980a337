package scene

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/go-cugl/cugl/cudamem"
	"github.com/go-cugl/cugl/internal/core"
	"github.com/go-cugl/cugl/internal/driver"
	"github.com/go-cugl/cugl/internal/zero"
	"github.com/go-cugl/cugl/interop"
	"github.com/go-cugl/cugl/render"
	"github.com/go-cugl/cugl/scene/internal/geometry"
	"github.com/go-cugl/cugl/scene/internal/space"
	"github.com/go-gl/mathgl/mgl32"
)

// MeshOptions describes a mesh.
type MeshOptions struct {
	Model mgl32.Mat4 // takes positions to the world; the zero value is the identity
	Style MeshStyle
}

// MeshStyle is how a mesh looks.
type MeshStyle struct {
	// The alpha of Color is that of the whole mesh; the vertices' own is ignored.
	Coloring
	Wireframe bool
	Unlit     bool
	// ColorBy names a volume, whose slices' colours the vertices inside it then take.
	ColorBy string
}

// Mesh is triangles, lit from both sides with normals that the device works out.
// It draws nothing until it has been updated. The first update measures the bounds
// and a range that the style lacks, and waits for the stream; see [Mesh.Refit].
type Mesh struct {
	member
	place space.Placement
	style MeshStyle

	vertices  geometry.Buffer
	triangles geometry.Triangles
	surface   geometry.Surface
}

// AddMesh adds an empty mesh.
func (s *Scene) AddMesh(opts MeshOptions) (*Mesh, error) {
	m := &Mesh{member: member{scene: s, kind: "mesh"}}
	var err error
	m.place, err = space.NewPlacement(space.Widen(opts.Model), 0)
	if err = cmp.Or(s.check(), checkStyle(meshTable, opts.Style), checkLog(opts.Style.Log, "Range", opts.Style.Range), err); err == nil {
		err = m.vertices.Open(&s.mapper, &s.stage)
	}
	if err == nil {
		err = m.triangles.Open(s.mapper.Context)
	}
	if m.style = opts.Style; err == nil {
		m.style.Coloring, err = opts.Style.paint(&m.vertices, Coloring{})
	}
	if err == nil {
		err = s.join(m)
	}
	if err != nil {
		return nil, failed("add mesh", errors.Join(err, m.free()))
	}
	return m, nil
}

func (m *Mesh) check() error { return zero.IfNil(m).member.check() }

// Update replaces the mesh with a snapshot, in stream order: later work on the
// stream may overwrite the sources. The counts may change.
//
// indices has three for each triangle, as uint32, int32 or uint16, singly or in
// arrays of three. If it is nil, every three vertices are a triangle. A triangle
// with an index out of range, or a position that is not finite, is left out.
// Neighbours should wind the same way, or their normals cancel.
func (m *Mesh) Update(stream *cudamem.Stream, vertices Vertices, indices cudamem.Memory) error {
	parts, list, corners, err := meshSource(vertices, indices)
	if err = cmp.Or(m.check(), err); err == nil {
		err = m.triangles.Update(stream, &m.vertices, parts, list, corners)
	}
	return failed("update mesh", err)
}

// indexSource checks indices, and counts them.
func indexSource(indices cudamem.Memory) (source core.Region, count int, err error) {
	source = core.RegionOf(indices)
	if err := source.Err(); err != nil {
		return source, 0, fmt.Errorf("indices: %w", err)
	}
	e := source.Element()
	if e.Channels != 1 && e.Channels != 3 || e.Scalar != driver.Uint32 && e.Scalar != driver.Int32 && e.Scalar != driver.Uint16 {
		return source, 0, fmt.Errorf("%w: indices holds %s and needs one or three uint32, int32 or uint16", cudamem.ErrElement, e.Name)
	}
	return source, source.Len() * e.Channels, nil
}

// meshSource checks a mesh, and counts its triangles' corners.
func meshSource(vertices Vertices, indices cudamem.Memory) (parts geometry.Parts, list core.Region, corners int, err error) {
	parts, corners, err = vertices.regions()
	if err == nil && indices != nil {
		list, corners, err = indexSource(indices)
	}
	if err == nil && corners%3 != 0 {
		err = fmt.Errorf("%w: %d corners do not make whole triangles", cudamem.ErrSize, corners)
	}
	return parts, list, corners, err
}

// Model takes positions to the world.
func (m *Mesh) Model() mgl32.Mat4 { return space.Narrow(zero.IfNil(m).place.Model) }

// SetModel moves the mesh.
func (m *Mesh) SetModel(model mgl32.Mat4) error { return m.SetExactModel(space.Widen(model)) }

// Style is a copy of the style as it was set, with no default filled in.
func (m *Mesh) Style() MeshStyle {
	style := zero.IfNil(m).style
	style.Coloring = style.clone()
	return style
}

// SetStyle takes a copy of the style. A bad one changes nothing.
func (m *Mesh) SetStyle(style MeshStyle) error {
	if err := checkLog(style.Log, "Range", style.Range); err != nil {
		return failed("set style", err)
	}
	return m.setStyle(style)
}

func (m *Mesh) setStyle(style MeshStyle) error {
	err := cmp.Or(m.check(), checkStyle(meshTable, style))
	if err == nil {
		style.Coloring, err = style.paint(&m.vertices, m.style.Coloring)
		m.style = style
	}
	return failed("set style", err)
}

// Range is the values at the ends of the colour map.
func (m *Mesh) Range() [2]float64 { return zero.IfNil(m).vertices.Palette.Ends() }

// Refit has the next update measure the bounds and any automatic range again,
// which waits for the stream.
func (m *Mesh) Refit() { zero.IfNil(m).vertices.Refit() }

// Close removes the mesh from the scene.
func (m *Mesh) Close() error { return zero.IfNil(m).leave(m, m.free) }

func (m *Mesh) free() error {
	return errors.Join(m.vertices.Close(), m.triangles.Close(), m.surface.Close())
}

// Bounds is described at [Layer].
func (m *Mesh) Bounds() (render.Bounds, bool) { return vertexBounds(&m.vertices, m.place.ToWorld) }

func (m *Mesh) resources(all []interop.Resource) []interop.Resource {
	return m.surface.Resources(m.triangles.Resources(append(all, m.vertices.Resource())))
}

func (m *Mesh) look() geometry.Look {
	return geometry.Look{Color: m.vertices.Color, Wireframe: m.style.Wireframe, Unlit: m.style.Unlit}
}

func surfaceCoverage(look geometry.Look) coverage {
	if look.Color.W() < 1 {
		return translucent
	}
	return opaque
}

func surfacePickKind(look geometry.Look) pickKind {
	if look.Color.W() < 0.5 || look.Wireframe {
		return glass
	}
	return solidSurface
}

func (m *Mesh) prepare(f *frame) (coverage, error) {
	if m.triangles.Count == 0 {
		return absent, nil
	}
	b := &m.vertices
	if err := b.Refresh(f.Stream); err != nil {
		return absent, err
	}
	painted := geometry.Painted{Count: b.Count, Revision: b.Revision}
	return surfaceCoverage(m.look()), m.scene.paintSurface(f.Stream, &m.surface, m.style.ColorBy, b.Placed(m.place.ToWorld), painted, b.Vertices)
}

func (m *Mesh) draw(f *frame) error {
	look := m.look()
	return m.surface.Draw(&m.scene.passes, "mesh.vert", &f.Frame, m.vertices.Placed(m.place.ToWorld), &look, &m.vertices, m.triangles.Draw)
}

func (m *Mesh) pickKind() pickKind { return surfacePickKind(m.look()) }

func (m *Mesh) pick(s *space.Sight) (contact, error) {
	found, err := m.vertices.PickTriangles(s, m.place.ToWorld, &m.triangles)
	return vertexContact(m, found), err
}
