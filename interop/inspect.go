package interop

import (
	"fmt"

	"github.com/go-cugl/cugl/cudamem"
	"github.com/go-cugl/cugl/internal/core"
	"github.com/go-cugl/cugl/internal/driver"
	"github.com/go-cugl/cugl/internal/glctx"
	"github.com/go-cugl/cugl/internal/glformat"
	"github.com/go-gl/gl/v4.3-core/gl"
)

// layout is an OpenGL object's storage.
type layout struct {
	size           [3]int // a buffer's bytes, or level 0 of one layer
	layers, levels int
	internal       uint32 // as OpenGL reports it, which may be unsized
	format         glformat.Format
}

func (l layout) String() string {
	if l.internal == 0 {
		return fmt.Sprintf("%d bytes", l.size[0])
	}
	text := fmt.Sprintf("%d×%d", l.size[0], l.size[1])
	if depth := max(l.size[2], l.layers); depth > 1 {
		text += fmt.Sprint("×", depth)
	}
	if text += " " + l.format.Name; l.levels > 1 {
		text += fmt.Sprintf(" in %d levels", l.levels)
	}
	return text
}

// length is a buffer's number of elements.
func (r *resource) length() int {
	if r == nil || r.empty {
		return 0
	}
	return r.layout.size[0] / r.element.Size
}

// inspect asks OpenGL what the object is now.
func (r *resource) inspect() (layout, error) {
	name, c := r.object.Name, r.context
	switch {
	case r.object.Kind == glctx.Buffer && gl.IsBuffer(name):
		l := layout{size: [3]int{c.gl.BufferSize(name)}, layers: 1, levels: 1}
		if l.size[0] == 0 {
			return layout{}, fmt.Errorf("%w: it has no storage; call glBufferData first", ErrObject)
		}
		return l, nil
	case r.object.Kind == glctx.Renderbuffer && gl.IsRenderbuffer(name):
		return c.inspectRenderbuffer(name)
	case r.object.Kind == glctx.Texture && gl.IsTexture(name):
		return c.inspectTexture(name, r.target)
	}
	return layout{}, fmt.Errorf("%w: this context has no such %s; it was deleted, or never bound", ErrObject, r.object.Kind)
}

func (c *Context) inspectRenderbuffer(name uint32) (layout, error) {
	defer c.gl.BindRenderbuffer(name).Restore()
	ask := func(pname uint32) int {
		gl.GetRenderbufferParameteriv(gl.RENDERBUFFER, pname, &c.query[0])
		return int(c.query[0])
	}
	if ask(gl.RENDERBUFFER_SAMPLES) > 0 {
		return layout{}, errMultisample
	}
	l := layout{size: [3]int{ask(gl.RENDERBUFFER_WIDTH), ask(gl.RENDERBUFFER_HEIGHT)}, layers: 1, levels: 1}
	return l.withFormat(uint32(ask(gl.RENDERBUFFER_INTERNAL_FORMAT)))
}

func (c *Context) inspectTexture(name uint32, target Target) (layout, error) {
	defer c.gl.BindTexture(uint32(target), name).Restore()
	if uint32(c.gl.Int(targets[target].binding)) != name {
		gl.GetError() // the failed binding's, which is not the host's to find
		return layout{}, fmt.Errorf("%w: it is not a %s texture; give the target that it was first bound to", ErrObject, target)
	}
	image := uint32(target)
	if target == TextureCube {
		image = gl.TEXTURE_CUBE_MAP_POSITIVE_X
	}
	ask := func(level int, pname uint32) int {
		gl.GetTexLevelParameteriv(image, int32(level), pname, &c.query[0])
		return int(c.query[0])
	}
	sizeAt := func(level int) [3]int {
		size := [3]int{ask(level, gl.TEXTURE_WIDTH), ask(level, gl.TEXTURE_HEIGHT)}
		if target == Texture3D {
			size[2] = ask(level, gl.TEXTURE_DEPTH)
		}
		return size
	}
	parameter := func(pname uint32) int {
		gl.GetTexParameteriv(uint32(target), pname, &c.query[0])
		return int(c.query[0])
	}

	l := layout{size: sizeAt(0), layers: 1, levels: 1}
	internal := ask(0, gl.TEXTURE_INTERNAL_FORMAT)
	if parameter(gl.TEXTURE_BASE_LEVEL) != 0 {
		return layout{}, fmt.Errorf("%w: its GL_TEXTURE_BASE_LEVEL must be 0", ErrObject)
	}
	if target != TextureRectangle {
		most := min(mostLevels(l.size)-1, parameter(gl.TEXTURE_MAX_LEVEL)) + 1
		for l.levels < most && ask(l.levels, gl.TEXTURE_INTERNAL_FORMAT) == internal && sizeAt(l.levels) == core.LevelSize(l.size, l.levels) {
			l.levels++
		}
	}
	switch target {
	case Texture2DArray:
		l.layers = ask(0, gl.TEXTURE_DEPTH)
	case TextureCube:
		for l.layers = 6; image < gl.TEXTURE_CUBE_MAP_NEGATIVE_Z; {
			if image++; sizeAt(l.levels-1) != core.LevelSize(l.size, l.levels-1) || ask(0, gl.TEXTURE_INTERNAL_FORMAT) != internal {
				return layout{}, fmt.Errorf("%w: its six faces differ; give all the same size, format and levels", ErrObject)
			}
		}
	}
	return l.withFormat(uint32(internal))
}

var (
	errMultisample = fmt.Errorf("%w: it is multisampled; resolve it into a plain one with glBlitFramebuffer", ErrTarget)
	unsized        = map[uint32]uint32{gl.RED: gl.R8, gl.RG: gl.RG8, gl.RGBA: gl.RGBA8}
)

func (l layout) withFormat(internal uint32) (layout, error) {
	if l.size[0] == 0 || l.size[1] == 0 || l.layers == 0 {
		return layout{}, fmt.Errorf("%w: it has no storage; allocate it first", ErrObject)
	}
	l.internal = internal
	if sized, found := unsized[internal]; found {
		internal = sized
	}
	var known bool
	if l.format, known = glformat.Lookup(internal); !known {
		return layout{}, formatError(internal)
	}
	return l, nil
}

func formatError(internal uint32) error {
	advice := "use R, RG or RGBA with 8, 16, 16F, 32F or integer channels"
	name := glformat.Name(internal)
	switch prefix := name[:min(len(name), 4)]; {
	case prefix == "DEPT" || prefix == "STEN":
		advice = "render or copy depth into an R32F texture"
	case prefix == "SRGB", prefix[:min(len(prefix), 3)] == "RGB" && prefix != "RGBA":
		advice = "CUDA has no three-channel or packed texels, so use an RGBA format"
	}
	return fmt.Errorf("%w: %s; %s", ErrFormat, name, advice)
}

// scalarOf is the Go type of one of the format's channels.
func scalarOf(f glformat.Format) driver.Scalar {
	return map[uint32]driver.Scalar{
		gl.UNSIGNED_BYTE: driver.Uint8, gl.BYTE: driver.Int8, gl.UNSIGNED_SHORT: driver.Uint16, gl.SHORT: driver.Int16,
		gl.UNSIGNED_INT: driver.Uint32, gl.INT: driver.Int32, gl.HALF_FLOAT: driver.Float16, gl.FLOAT: driver.Float32,
	}[f.Type]
}

func (r *resource) checkElement(l layout) error {
	e := r.element
	switch {
	case e.Err != nil:
		return e.Err
	case r.object.Kind != glctx.Buffer:
		return checkTexel(e, l.format)
	case l.size[0]%e.Size != 0 && !r.owned:
		return fmt.Errorf("%w: its %d bytes are no whole number of %s; register it as bytes and Reinterpret a slice",
			cudamem.ErrElement, l.size[0], e.Name)
	}
	return nil
}

func checkTexel(e *core.Element, f glformat.Format) error {
	scalar := scalarOf(f)
	if e.Scalar == scalar && e.Channels == f.Channels {
		return nil
	}
	want := scalar.String()
	if f.Channels > 1 {
		want = fmt.Sprintf("[%d]%s", f.Channels, scalar)
	}
	return fmt.Errorf("%w: %s texels are not %s; use %s", cudamem.ErrElement, f.Name, e.Name, want)
}
