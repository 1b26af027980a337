package geometry

import (
	"cmp"
	"errors"

	"github.com/go-cugl/cugl/cudamem"
	"github.com/go-cugl/cugl/internal/core"
	"github.com/go-cugl/cugl/internal/far"
	"github.com/go-cugl/cugl/internal/glctx"
	"github.com/go-cugl/cugl/internal/wide"
	"github.com/go-cugl/cugl/interop"
	"github.com/go-cugl/cugl/kernels/builtin/vertices"
	"github.com/go-cugl/cugl/scene/internal/canvas"
	"github.com/go-cugl/cugl/scene/internal/source"
	"github.com/go-gl/gl/v4.3-core/gl"
	"github.com/go-gl/mathgl/mgl32"
	"github.com/go-gl/mathgl/mgl64"
)

// Buffer is a layer's own vertices and their colouring, which shaders read through vertices.glsl.
type Buffer struct {
	Palette canvas.Palette
	Color   mgl32.Vec4 // of vertices that have no other
	Count   int
	// Revision counts snapshots.
	Revision int
	// Loose vertices are not joined to each other, so the bounds leave out one that has strayed.
	Loose bool

	mapper  *canvas.Mapper
	stage   *source.Stage
	buffer  *interop.Buffer[[4]float32] // a position, and the bits of a value or of RGBA bytes
	payload int32
	radii   radii

	low, high mgl64.Vec3
	measured  bool
	stale     bool       // the bounds and range serve only until there are vertices to measure
	origin    mgl64.Vec3 // that kernels and shaders have positions relative to
}

// Open makes an empty buffer.
func (b *Buffer) Open(m *canvas.Mapper, stage *source.Stage) (err error) {
	b.mapper, b.stage = m, stage
	b.buffer, err = interop.NewBuffer[[4]float32](m.Context, 1, interop.Retained)
	return err
}

// Close needs the scene unmapped.
func (b *Buffer) Close() error {
	return errors.Join(b.Palette.Close(), b.buffer.Close(), b.radii.close())
}

// Resource is what the layer must list.
func (b *Buffer) Resource() interop.Resource { return b.buffer }

// Grow is [canvas.Grow].
func (b *Buffer) Grow(n int) error { return canvas.Grow(b.mapper, b.buffer, n) }

// Clear frees the vertices, and leaves the scene unmapped.
func (b *Buffer) Clear() error {
	b.Count = 0
	return errors.Join(b.mapper.Release(), b.buffer.Resize(1), b.radii.close())
}

// Forget is Clear, and drops the bounds and the payload too.
func (b *Buffer) Forget() error {
	b.measured, b.payload = false, vertices.None
	return b.Clear()
}

// Reserve makes room for n vertices, and reports whether that unmapped the scene.
func (b *Buffer) Reserve(n int, withRadii bool) (unmapped bool, err error) {
	if unmapped = n > b.buffer.Len() || withRadii && !b.radii.holds(n); unmapped {
		err = b.Grow(n)
	}
	if unmapped && withRadii && err == nil {
		err = b.radii.grow(b.mapper, n)
	}
	return unmapped, err
}

// HasValues reports whether the palette is in use.
func (b *Buffer) HasValues() bool { return b.payload == vertices.Value }

// Refit has the next vertices measured.
func (b *Buffer) Refit() { b.stale = true }

// Update takes a snapshot in stream order. Unless it is empty, that leaves the scene mapped.
func (b *Buffer) Update(stream *cudamem.Stream, parts Parts) error {
	if b.Count = 0; parts.Count() == 0 {
		return nil
	}
	if _, err := b.Reserve(parts.Count(), parts[6].Element() != nil); err != nil {
		return err
	}
	if err := b.mapper.Hold(stream); err != nil {
		return err
	}
	if err := b.stage.Lists(stream, parts[:]); err != nil {
		return err
	}
	columns := parts.Columns()
	return b.Pack(stream, &columns)
}

// Pack needs room for the vertices, and the scene mapped.
func (b *Buffer) Pack(stream *cudamem.Stream, c *Columns) error {
	err := b.Adopt(stream, c)
	if r := &c.regions; err == nil {
		err = vertices.Pack((*core.Stream)(stream), core.Over(c.Count()), r[0], r[1], r[2], r[3], c.layout(), b.Vertices())
	}
	if err == nil && c.HasRadii() {
		err = vertices.PackRadii((*core.Stream)(stream), core.Over(c.Count()), c.radii, c.layout(), b.radii.region(b.mapper))
	}
	if err == nil {
		b.Count = c.Count()
		b.Revision++
	}
	return err
}

// Refresh fits the range of the vertices that it holds, if the palette has come to need that.
func (b *Buffer) Refresh(stream *cudamem.Stream) error {
	if b.Count == 0 || !b.HasValues() || !b.Palette.Unseen || !b.Palette.WantsFit() {
		return nil
	}
	if err := b.mapper.Hold(stream); err != nil {
		return err
	}
	own := b.Columns()
	return b.measure(stream, &own)
}

// Vertices is the whole buffer, in the scene's current mapping.
func (b *Buffer) Vertices() core.Region { return core.Region(b.buffer.View(b.mapper.Mapping)) }

// Columns is the vertices, in the scene's current mapping.
func (b *Buffer) Columns() Columns {
	parts := Parts{0: b.Vertices().Slice(0, b.Count)}
	switch b.payload {
	case vertices.Value:
		parts[4] = parts[0].Field(core.ElementFor[float32](), 12)
	case vertices.Rgba:
		parts[5] = parts[0].Field(core.ElementFor[[4]uint8](), 12)
	}
	if b.radii.used && b.Count > 0 {
		parts[6] = b.radii.region(b.mapper).Slice(0, b.Count)
	}
	own := parts.Columns()
	own.packed = true
	return own
}

// Adopt follows the columns' payload, and gives them their bases. Until the
// bounds and any range that the palette lacks are known, it also measures them,
// and waits for the stream.
func (b *Buffer) Adopt(stream *cudamem.Stream, c *Columns) error {
	if c.Count() == 0 {
		return nil
	} else if err := c.err(); err != nil {
		return err
	}
	b.dropStale()
	if !c.packed {
		b.origin, b.Palette.Basis = mgl64.Vec3{}, wide.Plain
	}
	if b.payload = c.payload; !b.measured || b.HasValues() && b.Palette.WantsFit() {
		if err := b.measure(stream, c); err != nil {
			return err
		}
	}
	if err := b.adoptRadii(stream, c); err != nil || c.packed {
		return err
	}
	isWide := func(column int) bool { return wide.Is(c.scalar(column)) }
	for axis, centre := range b.low.Add(b.high).Mul(0.5) {
		if isWide(axis) && far.Is(centre, b.high.Sub(b.low).Len()) {
			b.origin[axis] = centre
		}
		c.basis[axis] = wide.Basis{Offset: b.origin[axis], Scale: 1}
	}
	if bounds := b.Palette.Ends(); isWide(3) {
		b.Palette.Basis = wide.Choose(wide.Ends{}.With(bounds[:]...), false)
	}
	c.basis[3] = b.Palette.Basis
	return nil
}

// ends waits for those of x, y and z, and of the values above one.
func (b *Buffer) ends(stream *cudamem.Stream, c *Columns, above float64) (ends [4]wide.Ends, err error) {
	if c.spread != nil {
		return c.spread.ends(stream, above)
	}
	r := &c.regions
	results, err := source.Results[wide.Ranks](b.stage, stream, len(r), 0)
	if err == nil {
		err = vertices.Measure((*core.Stream)(stream), b.striding(c.Count()), r[0], r[1], r[2], r[3], c.layout(), above, results)
	}
	ranks, unread := source.Fetch[wide.Ranks](b.stage, stream, len(r))
	for i := range ranks {
		ends[i] = ranks[i].Ends()
	}
	return ends, cmp.Or(err, unread)
}

func (b *Buffer) measure(stream *cudamem.Stream, c *Columns) error {
	p := &b.Palette
	ends, err := b.ends(stream, c, p.Floor())
	if err != nil {
		return err
	}
	if p.Unseen = false; !b.measured && !ends[0].Empty() {
		b.measured = true
		b.low, b.high = b.around([3]wide.Ends(ends[:3]), c.Count())
		b.low, b.high = b.low.Add(b.origin), b.high.Add(b.origin)
	}
	if values := ends[3]; !values.Empty() && p.Fitted[0] == p.Fitted[1] {
		least, greatest := values.Outer()
		p.Fitted = [2]float64{p.Basis.Value(least), p.Basis.Value(greatest)}
	}
	return nil
}

// around gives the bounds of so many vertices.
func (b *Buffer) around(axes [3]wide.Ends, count int) (low, high [3]float64) {
	if !b.Loose {
		count = 0
	}
	return wide.Crowd(axes, count)
}

func (b *Buffer) dropStale() {
	if b.stale {
		b.stale, b.measured, b.Palette.Fitted, b.radii.greatest = false, false, [2]float64{}, 0
	}
}

// striding is the grid for a kernel whose threads loop over n elements. The CPU
// runs each thread to its end, so there long strides would waste the cache.
func (b *Buffer) striding(n int) core.Grid {
	if p := b.stage.Device.Properties(); p.CUDA {
		return core.Over(min(n, 2048*p.Processors))
	}
	return core.Over((n + 3) / 4)
}

// Box is around the first vertices that were measured, if any were.
func (b *Buffer) Box() (low, high mgl64.Vec3, measured bool) { return b.low, b.high, b.measured }

// Placed takes the positions that kernels and shaders have to the world.
func (b *Buffer) Placed(toWorld mgl64.Mat4) mgl64.Mat4 {
	return toWorld.Mul4(mgl64.Translate3D(b.origin.Elem()))
}

// Binding is what Bind replaced.
type Binding struct {
	storage glctx.StorageBinding
	colors  glctx.UnitBinding
}

// Bind feeds vertices.glsl in the current program. It takes storage block 0,
// texture unit 0 and the uniforms from 32 to 34.
func (b *Buffer) Bind(c *glctx.Context) Binding {
	gl.Uniform1i(32, b.payload)
	gl.Uniform4f(33, b.Color[0], b.Color[1], b.Color[2], b.Color[3])
	b.Palette.SetLevels(34)
	return Binding{c.BindStorage(0, b.buffer.GL()), c.BindUnit(0, gl.TEXTURE_2D, b.Palette.Texture.GL())}
}

// Restore undoes Bind.
func (b Binding) Restore() {
	b.colors.Restore()
	b.storage.Restore()
}
