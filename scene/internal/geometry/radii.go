package geometry

import (
	"cmp"

	"github.com/go-cugl/cugl/cudamem"
	"github.com/go-cugl/cugl/internal/core"
	"github.com/go-cugl/cugl/internal/glctx"
	"github.com/go-cugl/cugl/internal/wide"
	"github.com/go-cugl/cugl/interop"
	"github.com/go-cugl/cugl/kernels/builtin/vertices"
	"github.com/go-cugl/cugl/scene/internal/canvas"
	"github.com/go-cugl/cugl/scene/internal/source"
	"github.com/go-gl/gl/v4.3-core/gl"
)

// radii are the sizes of points that each have their own.
type radii struct {
	buffer   *interop.Buffer[float32] // nil until a snapshot has any
	used     bool                     // the vertices that were last adopted have them
	greatest float64                  // of the first that were measured
}

func (r *radii) holds(n int) bool { return r.buffer != nil && n <= r.buffer.Len() }

func (r *radii) grow(m *canvas.Mapper, n int) (err error) {
	if r.buffer != nil {
		return canvas.Grow(m, r.buffer, n)
	}
	if err = m.Release(); err == nil {
		r.buffer, err = interop.NewBuffer[float32](m.Context, n, interop.Retained)
	}
	return err
}

func (r *radii) region(m *canvas.Mapper) core.Region { return core.Region(r.buffer.View(m.Mapping)) }

func (r *radii) close() error {
	err := r.buffer.Close()
	r.buffer = nil
	return err
}

// adoptRadii waits for the stream until it has seen a point that has a size.
func (b *Buffer) adoptRadii(stream *cudamem.Stream, c *Columns) error {
	if b.radii.used = c.HasRadii(); !b.radii.used || b.radii.greatest > 0 {
		return nil
	}
	results, err := source.Results[wide.Ranks](b.stage, stream, 1, 0)
	if err == nil {
		err = vertices.MeasureRadii((*core.Stream)(stream), b.striding(c.Count()), c.radii, c.layout(), results)
	}
	ranks, unread := source.Fetch[wide.Ranks](b.stage, stream, 1)
	if err = cmp.Or(err, unread); err == nil {
		_, b.radii.greatest = ranks[0].Ends().Outer()
	}
	return err
}

// GreatestRadius is of the first radii that were measured. ok is false if the vertices have none.
func (b *Buffer) GreatestRadius() (radius float64, ok bool) { return b.radii.greatest, b.radii.used }

// RadiiResource appends what a layer that takes radii must list too.
func (b *Buffer) RadiiResource(all []interop.Resource) []interop.Resource {
	if b.radii.buffer == nil {
		return all
	}
	return append(all, b.radii.buffer)
}

// BindRadii feeds point.vert in the current program.
func (b *Buffer) BindRadii(c *glctx.Context) glctx.StorageBinding {
	if b.radii.used {
		gl.Uniform1i(9, 1)
		return c.BindStorage(1, b.radii.buffer.GL())
	}
	gl.Uniform1i(9, 0)
	return c.BindStorage(1, b.buffer.GL())
}
