// Package overlay draws legends, scales, axes, timings, plots, text and the window's panel over a picture, with
// one OpenGL draw call. Colours are premultiplied. A warm frame allocates nothing.
package overlay

import (
	_ "embed"
	"fmt"
	"image"
	"unsafe"

	"github.com/go-gl/gl/v4.3-core/gl"
	"github.com/go-gl/mathgl/mgl32"

	"github.com/go-cugl/cugl/internal/glctx"
)

var (
	//go:embed overlay.vert
	vertexSource string
	//go:embed overlay.frag
	fragmentSource string
)

const (
	textSize     = 13 // pixels at scale 1
	smallestText = 9
	largestScale = 32

	// All the parts fit a picture of this size at scale 1. In a smaller one they shrink.
	roomyWidth, roomyHeight = 480, 300
)

// Painter collects the parts of an overlay between Begin and Draw. A part that
// has no room, or whose room an earlier one took, is left out. A Painter belongs to
// OpenGL's thread.
type Painter struct {
	gl                                 *glctx.Context
	program, vertices, buffer, texture uint32
	atlas                              atlas

	width, height int
	scale         float32
	theme         theme
	body, strong  face
	shapes        []shape
	taken         []image.Rectangle
	captionFloor  int // where the next caption ends
	cornerEnd     int
	clip          [4]int32 // the shapes from one index up to another show only between two heights
	reserved      int      // shapes that plots may yet need
	legendText    face
	blocks        []block

	// Kept so that frames allocate nothing.
	lines []string
	ticks []tick
	text  []byte
}

// New makes a painter for the OpenGL context that is current.
func New() (*Painter, error) {
	p := &Painter{ticks: make([]tick, 0, 128), text: make([]byte, 0, 128)}
	if err := p.open(); err != nil {
		return nil, fmt.Errorf("overlay: %w", err)
	}
	return p, nil
}

func (p *Painter) open() (err error) {
	if p.gl, err = glctx.Current(); err != nil {
		return err
	}
	if err := p.atlas.open(); err != nil {
		return err
	}
	p.program, err = p.gl.CompileProgram(
		glctx.Stage{Type: gl.VERTEX_SHADER, Name: "overlay.vert", Source: vertexSource},
		glctx.Stage{Type: gl.FRAGMENT_SHADER, Name: "overlay.frag", Source: fragmentSource})
	if err != nil {
		return err
	}
	gl.GenTextures(1, &p.texture)
	gl.GenBuffers(1, &p.buffer)
	gl.GenVertexArrays(1, &p.vertices)
	defer p.gl.BindVertexArray(p.vertices).Restore()
	defer p.gl.BindBuffer(gl.ARRAY_BUFFER, p.buffer).Restore()
	const field = unsafe.Sizeof(mgl32.Vec4{})
	for i := range uint32(shapeBytes / field) {
		gl.EnableVertexAttribArray(i)
		gl.VertexAttribPointerWithOffset(i, 4, gl.FLOAT, false, int32(shapeBytes), uintptr(i)*field)
		gl.VertexAttribDivisor(i, 1)
	}
	return nil
}

// Begin starts an empty overlay for a picture whose premultiplied background is
// given. At scale 1, text is 13 pixels.
func (p *Painter) Begin(width, height int, scale float32, background mgl32.Vec4) {
	if !(scale > 0) {
		scale = 1
	}
	fitting := min(float32(width)/roomyWidth, float32(height)/roomyHeight, largestScale)
	scale = max(min(scale, fitting), float32(smallestText)/textSize)
	p.atlas.tidy(scale != p.scale)
	p.width, p.height, p.scale, p.theme = width, height, scale, themeFor(background)
	p.body = face{&p.atlas.regular, p.px(textSize)}
	p.strong = face{&p.atlas.bold, p.px(textSize)}
	p.shapes, p.taken, p.captionFloor = p.shapes[:0], p.taken[:0], height-p.margin()
	p.cornerEnd, p.clip, p.reserved = 0, [4]int32{}, 0
}

// px scales a length to whole pixels, which keeps edges sharp.
func (p *Painter) px(length float32) int { return max(int(length*p.scale+0.5), 1) }

func (p *Painter) margin() int { return p.px(12) }

// claim reserves room for a part, if it is free.
func (p *Painter) claim(room image.Rectangle) bool {
	for _, other := range p.taken {
		if room.Overlaps(other) {
			return false
		}
	}
	if room.Empty() || !room.In(image.Rectangle{Max: image.Pt(p.width, p.height)}) {
		return false
	}
	p.taken = append(p.taken, room)
	return true
}

// Draw blends what was added since Begin over the bound framebuffer, and leaves
// OpenGL's state as it was.
func (p *Painter) Draw() error {
	if p.program == 0 {
		return fmt.Errorf("overlay: %w", glctx.ErrClosed)
	}
	if err := p.gl.Check(); err != nil {
		return fmt.Errorf("overlay: %w", err)
	}
	if len(p.shapes) == 0 {
		return nil
	}
	defer p.gl.PlainRaster().Restore()
	defer p.gl.UseProgram(p.program).Restore()
	defer p.gl.BindVertexArray(p.vertices).Restore()
	defer p.gl.BindBuffer(gl.ARRAY_BUFFER, p.buffer).Restore()
	defer p.gl.BindUnit(0, gl.TEXTURE_2D, p.texture).Restore()
	viewport := p.gl.Ints(gl.VIEWPORT)
	defer gl.Viewport(viewport[0], viewport[1], viewport[2], viewport[3])

	if p.atlas.changed {
		p.uploadAtlas()
	}
	gl.BufferData(gl.ARRAY_BUFFER, len(p.shapes)*int(shapeBytes), unsafe.Pointer(&p.shapes[0]), gl.STREAM_DRAW)
	gl.Viewport(0, 0, int32(p.width), int32(p.height))
	gl.Disable(gl.SCISSOR_TEST)
	gl.Enable(gl.BLEND)
	gl.BlendFunc(gl.ONE, gl.ONE_MINUS_SRC_ALPHA)
	gl.Uniform2f(0, float32(p.width), float32(p.height))
	gl.Uniform4i(1, p.clip[0], p.clip[1], p.clip[2], p.clip[3])
	gl.DrawArraysInstanced(gl.TRIANGLE_STRIP, 0, 4, int32(len(p.shapes)))
	return nil
}

func (p *Painter) uploadAtlas() {
	defer p.gl.TightUnpack().Restore()
	pixels := p.atlas.pixels
	gl.TexParameteri(gl.TEXTURE_2D, gl.TEXTURE_MIN_FILTER, gl.NEAREST)
	gl.TexImage2D(gl.TEXTURE_2D, 0, gl.R8, atlasWidth, int32(len(pixels)/atlasWidth), 0, gl.RED, gl.UNSIGNED_BYTE,
		unsafe.Pointer(unsafe.SliceData(pixels)))
	p.atlas.changed = false
}

// Close frees the painter's OpenGL objects. Closing again does nothing.
func (p *Painter) Close() error {
	if p == nil || p.program == 0 {
		return nil
	}
	if err := p.gl.Check(); err == nil {
		gl.DeleteProgram(p.program)
		gl.DeleteVertexArrays(1, &p.vertices)
		gl.DeleteBuffers(1, &p.buffer)
		gl.DeleteTextures(1, &p.texture)
	} else if !p.gl.Destroyed() {
		return fmt.Errorf("overlay: close: %w", err)
	}
	p.program = 0
	return nil
}
