package render

import (
	"cmp"
	"fmt"
	"math"

	"github.com/go-gl/gl/v4.3-core/gl"

	"github.com/go-cugl/cugl/internal/glctx"
)

// Primitive says how vertices are joined.
type Primitive uint8

// The primitives.
const (
	Triangles Primitive = iota
	TriangleStrip
	Lines
	LineStrip
	Points
)

// primitives gives each one's mode, and what a geometry shader sees it as.
var primitives = [...]struct{ mode, geometryInput uint32 }{
	Triangles:     {gl.TRIANGLES, gl.TRIANGLES},
	TriangleStrip: {gl.TRIANGLE_STRIP, gl.TRIANGLES},
	Lines:         {gl.LINES, gl.LINES},
	LineStrip:     {gl.LINE_STRIP, gl.LINES},
	Points:        {gl.POINTS, gl.POINTS},
}

// Blend says how a fragment is combined with the pixel under it.
type Blend uint8

// The ways to blend.
const (
	Opaque        Blend = iota // replace it
	Premultiplied              // over it, with colour already multiplied by alpha
	Alpha                      // over it, with straight alpha
	Additive                   // add to it
)

// blendFactors holds the source's colour factor and the destination's factor.
var blendFactors = [...][2]uint32{
	Opaque:        {gl.ONE, gl.ZERO},
	Premultiplied: {gl.ONE, gl.ONE_MINUS_SRC_ALPHA},
	Alpha:         {gl.SRC_ALPHA, gl.ONE_MINUS_SRC_ALPHA},
	Additive:      {gl.ONE, gl.ONE},
}

// Draw describes one draw call.
type Draw struct {
	Primitive    Primitive
	First, Count int // vertices, or indices if there are Indices
	Instances    int // default 1

	Indices   BufferSource
	IndexType Scalar // Uint8, Uint16 or the default, Uint32

	// Indirect holds Count commands to draw, starting with command First. Each is
	// OpenGL's: four uint32 (count, instances, first, base instance), or with
	// Indices five (count, instances, first, base vertex, base instance).
	Indirect BufferSource

	Blend     Blend
	DepthTest bool    // keep the nearer fragment
	KeepDepth bool    // test depth but do not write it
	SRGB      bool    // encode the output if the framebuffer is sRGB
	PointSize float32 // in pixels; default 1; negative for the shader's gl_PointSize
}

// Draw draws into the bound framebuffer, viewport and scissor box. No other
// state that the host has set affects it.
//
// A draw that would read past a buffer's end is refused. The values in Indices
// and Indirect stay on the GPU, so keeping those in range is up to the caller.
func (p *Program) Draw(d Draw, attributes ...Attribute) error {
	return failed("draw", p.draw(&d, attributes))
}

// DrawFullScreen covers the viewport with one triangle, for a program made
// from a fragment shader alone.
func (p *Program) DrawFullScreen(blend Blend) error { return p.Draw(Draw{Count: 3, Blend: blend}) }

func (p *Program) draw(d *Draw, attributes []Attribute) error {
	if err := p.check(); err != nil {
		return err
	}
	d.Instances, d.IndexType = cmp.Or(d.Instances, 1), cmp.Or(d.IndexType, Uint32)
	if err := p.checkSettings(d); err != nil {
		return err
	}
	indices, indirect, err := p.checkBuffers(d, attributes)
	if err = cmp.Or(err, p.checkResources()); err != nil {
		return err
	}
	if err = cmp.Or(checkTarget(p.ctx), p.checkFeedback()); err != nil || d.Count == 0 {
		return err
	}

	defer p.ctx.PlainRaster().Restore()
	d.setRaster()
	if d.Primitive == Points && d.PointSize >= 0 {
		defer gl.PointSize(p.ctx.Floats(gl.POINT_SIZE)[0])
		gl.PointSize(cmp.Or(d.PointSize, 1))
	}
	defer p.ctx.UseProgram(p.name).Restore()
	p.bindResources()
	defer p.restoreResources()
	defer p.ctx.BindVertexArray(p.vertexArray).Restore()
	p.attachInputs()
	defer p.detachInputs()
	if indices != 0 {
		defer p.ctx.BindBuffer(gl.ELEMENT_ARRAY_BUFFER, indices).Restore()
	}
	if indirect != 0 {
		defer p.ctx.BindBuffer(gl.DRAW_INDIRECT_BUFFER, indirect).Restore()
	}
	d.submit(p.ctx)
	return nil
}

func (p *Program) checkSettings(d *Draw) error {
	switch {
	case p.shaders.Compute != "":
		return fmt.Errorf("%w: %s is a compute shader: use Dispatch", ErrInput, p.label)
	case int(d.Primitive) >= len(primitives) || int(d.Blend) >= len(blendFactors):
		return fmt.Errorf("primitive %d or blend %d is %w: use the constants", d.Primitive, d.Blend, ErrRange)
	case p.shaders.Geometry != "" && uint32(p.geometryInput) != primitives[d.Primitive].geometryInput:
		return fmt.Errorf("%w: the geometry shader takes another primitive: match its input layout", ErrInput)
	case d.IndexType != Uint8 && d.IndexType != Uint16 && d.IndexType != Uint32:
		return fmt.Errorf("%w: indices must be Uint8, Uint16 or Uint32", ErrFormat)
	case min(d.First, d.Count, d.Instances) < 0 || max(d.Count, d.Instances) > math.MaxInt32 || d.First > math.MaxInt32-d.Count:
		return fmt.Errorf("first %d, count %d or instances %d is %w: use 0 to 2^31-1", d.First, d.Count, d.Instances, ErrRange)
	}
	return nil
}

// checkBuffers returns the names of the index and command buffers, or 0.
func (p *Program) checkBuffers(d *Draw, attributes []Attribute) (indices, indirect uint32, err error) {
	// Each buffer takes over First and Count from those after it.
	end, instances := 0, 0
	if d.Count > 0 {
		end, instances = d.First+d.Count, d.Instances
	}
	if d.Indirect != nil {
		if indirect, err = checkHolds(p.ctx, "commands", d.Indirect, end, d.commandBytes()); err != nil {
			return 0, 0, err
		}
		end, instances = 0, 0
	}
	if d.Indices != nil {
		if indices, err = checkHolds(p.ctx, "indices", d.Indices, end, scalarBytes[d.IndexType]); err != nil {
			return 0, 0, err
		}
		end = min(end, 1)
	}
	return indices, indirect, p.checkInputs(attributes, end, instances)
}

func checkHolds(ctx *glctx.Context, what string, source BufferSource, count, elementBytes int) (uint32, error) {
	name, size, err := bufferSize(ctx, source)
	if err != nil {
		return 0, fmt.Errorf("%s: %w", what, err)
	}
	if have := size / elementBytes; count > have {
		return 0, fmt.Errorf("%w: the draw needs %d %s and the buffer has %d", ErrRange, count, what, have)
	}
	return name, nil
}

func (d *Draw) commandBytes() int {
	if d.Indices != nil {
		return 20
	}
	return 16
}

// setRaster starts from PlainRaster's state.
func (d *Draw) setRaster() {
	if d.Blend != Opaque {
		factors := blendFactors[d.Blend]
		gl.Enable(gl.BLEND)
		gl.BlendFuncSeparate(factors[0], factors[1], gl.ONE, factors[1])
	}
	glctx.SetEnabled(gl.DEPTH_TEST, d.DepthTest || d.KeepDepth)
	gl.DepthMask(!d.KeepDepth)
	glctx.SetEnabled(gl.FRAMEBUFFER_SRGB, d.SRGB)
	glctx.SetEnabled(gl.PROGRAM_POINT_SIZE, d.PointSize < 0)
}

func (d *Draw) submit(ctx *glctx.Context) {
	mode := primitives[d.Primitive].mode
	switch {
	case d.Indirect != nil && d.Indices != nil:
		ctx.DrawElementsIndirect(mode, uint32(d.IndexType), d.First*d.commandBytes(), d.Count)
	case d.Indirect != nil:
		ctx.DrawArraysIndirect(mode, d.First*d.commandBytes(), d.Count)
	case d.Indices != nil:
		ctx.DrawElements(mode, uint32(d.IndexType), d.First*scalarBytes[d.IndexType], d.Count, d.Instances)
	default:
		gl.DrawArraysInstanced(mode, int32(d.First), int32(d.Count), int32(d.Instances))
	}
}
