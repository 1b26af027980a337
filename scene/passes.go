package scene

import (
	"errors"
	"image"

	"github.com/go-cugl/cugl/internal/glctx"
	"github.com/go-cugl/cugl/render"
	"github.com/go-cugl/cugl/shaders"
	"github.com/go-gl/gl/v4.3-core/gl"
)

// passes is the scene's OpenGL work. It uses the programs' names directly,
// because it follows the host's depth conventions where render sets its own.
type passes struct {
	gl                           *glctx.Context
	picture, hits, depth, slices *render.Program
	vertices                     uint32 // an empty vertex array
	resolved                     resolvedDepth
}

// use compiles a pass the first time it is wanted, and makes it current.
func (p *passes) use(program **render.Program, files render.Shaders) (b glctx.Binding, err error) {
	if *program == nil {
		if *program, err = render.LoadProgram(shaders.Files, files); err != nil {
			return b, err
		}
	}
	if p.vertices == 0 {
		gl.GenVertexArrays(1, &p.vertices)
	}
	return p.gl.UseProgram((*program).GL()), nil
}

// drawRectangle shows part of a texture that is the size of the viewport.
func (p *passes) drawRectangle(program **render.Program, fragment string, f *frustum, area image.Rectangle, texture uint32) error {
	previous, err := p.use(program, render.Shaders{Vertex: "rectangle.vert", Fragment: fragment})
	if err != nil {
		return err
	}
	defer previous.Restore()
	defer p.gl.BindVertexArray(p.vertices).Restore()
	defer p.gl.BindUnit(0, gl.TEXTURE_2D, texture).Restore()
	x0, y0, x1, y1 := f.clipCorners(area)
	gl.Uniform4f(0, x0, y0, x1, y1)
	gl.Uniform2i(1, int32(f.viewport.Min.X), int32(f.viewport.Min.Y))
	gl.DrawArrays(gl.TRIANGLE_STRIP, 0, 4)
	return nil
}

// present blends the ray-cast picture over the framebuffer, and with a texture
// of hits also writes the isosurfaces' depth.
func (p *passes) present(f *frustum, area image.Rectangle, picture, hits uint32) error {
	defer p.gl.PlainRaster().Restore()
	p.maskOtherBuffers()
	gl.Enable(gl.BLEND)
	gl.BlendFunc(gl.ONE, gl.ONE_MINUS_SRC_ALPHA)
	if err := p.drawRectangle(&p.picture, "picture.frag", f, area, picture); err != nil || hits == 0 {
		return err
	}
	gl.ColorMask(false, false, false, false)
	gl.Enable(gl.DEPTH_TEST)
	gl.DepthFunc(gl.ALWAYS)
	return p.drawRectangle(&p.hits, "hits.frag", f, area, hits)
}

// maskOtherBuffers keeps undefined colours out of a host's further draw buffers.
func (p *passes) maskOtherBuffers() {
	gl.ColorMask(false, false, false, false)
	gl.ColorMaski(0, true, true, true, true)
}

func (p *passes) close() (err error) {
	for _, program := range []*render.Program{p.picture, p.hits, p.depth, p.slices} {
		if program != nil {
			err = errors.Join(err, program.Close())
		}
	}
	if !p.gl.Destroyed() {
		gl.DeleteVertexArrays(1, &p.vertices)
		p.resolved.delete()
	}
	return err
}
