package geometry

import (
	"cmp"
	"errors"

	"github.com/go-cugl/cugl/cudamem"
	"github.com/go-cugl/cugl/internal/core"
	"github.com/go-cugl/cugl/internal/glctx"
	"github.com/go-cugl/cugl/interop"
	"github.com/go-cugl/cugl/kernels/builtin/surfaces"
	"github.com/go-cugl/cugl/scene/internal/canvas"
	"github.com/go-gl/gl/v4.3-core/gl"
	"github.com/go-gl/mathgl/mgl32"
)

// Triangles joins a Buffer's vertices, and gives them normals.
type Triangles struct {
	Count   int
	normals *interop.Buffer[mgl32.Vec3]
	indices *interop.Buffer[uint32]
}

// Open needs Close even if it fails.
func (t *Triangles) Open(c *interop.Context) (err error) {
	if t.normals, err = interop.NewBuffer[mgl32.Vec3](c, 1, interop.Retained); err == nil {
		t.indices, err = interop.NewBuffer[uint32](c, 1, interop.Retained)
	}
	return err
}

// Close needs the scene unmapped.
func (t *Triangles) Close() error { return errors.Join(t.normals.Close(), t.indices.Close()) }

// Clear frees the triangles. It needs the scene unmapped.
func (t *Triangles) Clear() error {
	t.Count = 0
	return errors.Join(t.normals.Resize(1), t.indices.Resize(1))
}

// Resources appends what the layer must list.
func (t *Triangles) Resources(all []interop.Resource) []interop.Resource {
	return append(all, t.normals, t.indices)
}

// Update takes a snapshot of the vertices and of so many corners. With zero
// indices, every three vertices are a triangle.
func (t *Triangles) Update(stream *cudamem.Stream, b *Buffer, parts Parts, indices core.Region, corners int) error {
	m, count, staged := b.mapper, parts.Count(), [...]core.Region{indices}
	if t.Count = 0; count == 0 || corners == 0 {
		return nil
	}
	if err := cmp.Or(canvas.Grow(m, t.normals, count), canvas.Grow(m, t.indices, corners)); err != nil {
		return err
	}
	if err := b.Update(stream, parts); err != nil {
		return err
	}
	if err := cmp.Or(b.stage.Lists(stream, staged[:]), t.normals.View(m.Mapping).Slice(0, count).SetBytes(stream, 0)); err != nil {
		return err
	}
	layout := surfaces.Indices{Triangles: uint32(corners / 3), Vertices: uint32(count)}
	if e := indices.Element(); e != nil {
		layout.Stride, layout.PerElement, layout.Bytes = staged[0].Strides()[0], int32(e.Channels), int32(e.Scalar.Size())
	}
	err := surfaces.LinkTriangles((*core.Stream)(stream), core.Over(corners/3),
		core.Region(t.indices.View(m.Mapping)), core.Region(t.normals.View(m.Mapping)), b.Vertices(), staged[0], layout)
	if err == nil {
		t.Count = corners / 3
	}
	return err
}

// Draw feeds mesh.vert, which must be current with the vertices bound.
func (t *Triangles) Draw(c *glctx.Context) { t.drawCopies(c, 1) }

func (t *Triangles) drawCopies(c *glctx.Context, copies int) {
	defer c.BindStorage(1, t.normals.GL()).Restore()
	// The binding is the scene's vertex array's, not the host's.
	gl.BindBuffer(gl.ELEMENT_ARRAY_BUFFER, t.indices.GL())
	defer gl.BindBuffer(gl.ELEMENT_ARRAY_BUFFER, 0)
	c.DrawElements(gl.TRIANGLES, gl.UNSIGNED_INT, 0, 3*t.Count, copies)
}
