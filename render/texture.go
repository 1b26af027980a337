package render

import (
	"cmp"
	"fmt"

	"github.com/go-gl/gl/v4.3-core/gl"

	"github.com/go-cugl/cugl/internal/glctx"
	"github.com/go-cugl/cugl/internal/glformat"
	"github.com/go-cugl/cugl/internal/zero"
)

// TextureOptions describes a texture.
type TextureOptions struct {
	Width, Height int
	Depth         int    // 0 for a 2D texture
	Format        Format // default RGBA8
	Nearest       bool   // do not interpolate; integer formats never do
	Repeat        bool   // wrap around instead of clamping to the edge
}

// Texture is a 2D or 3D texture with one level. Row 0 is at t = 0, the bottom.
type Texture struct {
	object
	target               uint32
	format               Format
	info                 glformat.Format
	width, height, depth int
	framebuffer          uint32 // the one that it is the colour of, if any
}

// NewTexture creates a texture with undefined contents.
func NewTexture(opts TextureOptions) (*Texture, error) {
	t, err := newTexture(opts)
	return t, failed("create texture", err)
}

func newTexture(opts TextureOptions) (*Texture, error) {
	t := &Texture{target: gl.TEXTURE_2D, format: cmp.Or(opts.Format, RGBA8)}
	var err error
	if t.info, err = t.format.describe(); err != nil {
		return nil, err
	}
	if opts.Depth != 0 {
		t.target = gl.TEXTURE_3D
		if t.format.isDepth() {
			return nil, fmt.Errorf("%w: %v cannot be 3D: use R32F", ErrFormat, t.format)
		}
	}
	if t.ctx, err = glctx.Current(); err != nil {
		return nil, err
	}
	gl.GenTextures(1, &t.name)
	t.setSampling(opts)
	if err := t.allocate(opts.Width, opts.Height, opts.Depth); err != nil {
		t.free()
		return nil, err
	}
	return t, nil
}

func (t *Texture) setSampling(opts TextureOptions) {
	var filter, wrap int32 = gl.LINEAR, gl.CLAMP_TO_EDGE
	if opts.Nearest || isInteger(t.info.Class) {
		filter = gl.NEAREST
	}
	if opts.Repeat {
		wrap = gl.REPEAT
	}
	defer t.ctx.BindTexture(t.target, t.name).Restore()
	gl.TexParameteri(t.target, gl.TEXTURE_MIN_FILTER, filter)
	gl.TexParameteri(t.target, gl.TEXTURE_MAG_FILTER, filter)
	gl.TexParameteri(t.target, gl.TEXTURE_WRAP_S, wrap)
	gl.TexParameteri(t.target, gl.TEXTURE_WRAP_T, wrap)
	gl.TexParameteri(t.target, gl.TEXTURE_WRAP_R, wrap)
	gl.TexParameteri(t.target, gl.TEXTURE_MAX_LEVEL, 0)
}

func (t *Texture) checkSize(width, height, depth int) error {
	if t.target == gl.TEXTURE_3D {
		limit := int(t.ctx.Int(gl.MAX_3D_TEXTURE_SIZE))
		if min(width, height, depth) < 1 || max(width, height, depth) > limit {
			return fmt.Errorf("size %dx%dx%d is %w: each side must be 1 to %d", width, height, depth, ErrRange, limit)
		}
		return nil
	}
	if depth != 0 {
		return fmt.Errorf("depth %d is %w: a 2D texture's is 0", depth, ErrRange)
	}
	if limit := int(t.ctx.Int(gl.MAX_TEXTURE_SIZE)); min(width, height) < 1 || max(width, height) > limit {
		return fmt.Errorf("size %dx%d is %w: each side must be 1 to %d", width, height, ErrRange, limit)
	}
	return nil
}

// allocate uses mutable storage, so that the name survives a resize.
func (t *Texture) allocate(width, height, depth int) error {
	if err := t.checkSize(width, height, depth); err != nil {
		return err
	}
	defer t.ctx.BindBuffer(gl.PIXEL_UNPACK_BUFFER, 0).Restore()
	defer t.ctx.BindTexture(t.target, t.name).Restore()
	if t.target == gl.TEXTURE_3D {
		gl.TexImage3D(t.target, 0, int32(t.format), int32(width), int32(height), int32(depth), 0, t.info.Layout, t.info.Type, nil)
		t.depth = t.parameter(gl.TEXTURE_DEPTH)
	} else {
		gl.TexImage2D(t.target, 0, int32(t.format), int32(width), int32(height), 0, t.info.Layout, t.info.Type, nil)
	}
	t.width, t.height = t.parameter(gl.TEXTURE_WIDTH), t.parameter(gl.TEXTURE_HEIGHT)
	if t.width != width || t.height != height || t.depth != depth {
		return fmt.Errorf("%w for %d texels of %v: use fewer", ErrMemory, width*height*max(depth, 1), t.format)
	}
	return nil
}

func (t *Texture) parameter(pname uint32) int { return int(t.ctx.TextureInt(t.target, t.name, pname)) }

// GL returns the texture's OpenGL name, or 0 once it is closed.
func (t *Texture) GL() uint32 { return zero.IfNil(t).name }

// Target returns GL_TEXTURE_2D or GL_TEXTURE_3D.
func (t *Texture) Target() uint32 { return zero.IfNil(t).target }

// Size returns the size in texels. A 2D texture's depth is 0.
func (t *Texture) Size() (width, height, depth int) {
	t = zero.IfNil(t)
	return t.width, t.height, t.depth
}

// Resize changes the size and leaves the contents undefined. A 2D texture's
// depth must be 0.
func (t *Texture) Resize(width, height, depth int) error {
	if err := zero.IfNil(t).checkUnmapped(glctx.Texture); err != nil {
		return failed("resize texture", err)
	}
	if t.framebuffer != 0 {
		return failed("resize texture", fmt.Errorf("%w: it is a framebuffer's colour: resize the Framebuffer", ErrFramebuffer))
	}
	return failed("resize texture", t.allocate(width, height, depth))
}

// UploadTexture replaces every texel. data holds the format's own bits with x
// varying fastest, one channel or one texel to an element.
func UploadTexture[T any](t *Texture, data []T) error {
	err := checkTexels(t, data)
	if err == nil {
		t.ctx.WriteTexture(t.target, t.name, t.width, t.height, t.depth, t.info.Layout, t.info.Type, recast[byte](data))
	}
	return failed("upload to texture", err)
}

// ReadTexture waits for OpenGL and fills dst as UploadTexture would take it.
func ReadTexture[T any](t *Texture, dst []T) error {
	err := checkTexels(t, dst)
	if err == nil {
		t.ctx.ReadTexture(t.target, t.name, t.info.Layout, t.info.Type, recast[byte](dst))
	}
	return failed("read texture", err)
}

func checkTexels[T any](t *Texture, data []T) error {
	if err := cmp.Or(zero.IfNil(t).checkUnmapped(glctx.Texture), checkElement[T]()); err != nil {
		return err
	}
	size, texel := sizeOf[T](), t.info.Channels*t.info.ChannelBytes
	if size != texel && size != t.info.ChannelBytes {
		return fmt.Errorf("%w: elements of %d bytes for %v: use %d for a channel or %d for a texel",
			ErrFormat, size, t.format, t.info.ChannelBytes, texel)
	}
	if want := t.width * t.height * max(t.depth, 1) * texel / size; len(data) != want {
		return fmt.Errorf("length %d is %w: the texture has %d elements", len(data), ErrRange, want)
	}
	return nil
}

// Close deletes the texture.
func (t *Texture) Close() error {
	if t == nil {
		return nil
	}
	return failed("close texture", t.release(t.checkUnmapped(glctx.Texture), t.free))
}

func (t *Texture) free() { gl.DeleteTextures(1, &t.name) }
