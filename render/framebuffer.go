package render

import (
	"cmp"
	"fmt"
	"image"
	"slices"

	"github.com/go-gl/gl/v4.3-core/gl"
	"github.com/go-gl/mathgl/mgl32"

	"github.com/go-cugl/cugl/internal/glctx"
	"github.com/go-cugl/cugl/internal/zero"
)

// FramebufferOptions describes a framebuffer.
type FramebufferOptions struct {
	Width, Height int
	Color         Format // default RGBA8
	Depth         Format // default none
	Samples       int    // the least samples a pixel; 0 and 1 turn multisampling off
}

// Framebuffer is somewhere to draw other than a window.
type Framebuffer struct {
	object  // the framebuffer that is drawn into
	color   *Texture
	depth   Format
	samples int32

	depthBuffer uint32
	// With multisampling, sampleBuffer is drawn into and resolved has color.
	sampleBuffer, resolved uint32

	blitter *Program
}

// NewFramebuffer creates a framebuffer with undefined contents.
func NewFramebuffer(opts FramebufferOptions) (*Framebuffer, error) {
	f, err := newFramebuffer(opts)
	return f, failed("create framebuffer", err)
}

func newFramebuffer(opts FramebufferOptions) (*Framebuffer, error) {
	if opts.Color.isDepth() || opts.Depth != 0 && !opts.Depth.isDepth() {
		return nil, fmt.Errorf("%w: only Depth takes a depth format, and it takes no other", ErrFormat)
	}
	color, err := newTexture(TextureOptions{Width: opts.Width, Height: opts.Height, Format: opts.Color})
	if err != nil {
		return nil, err
	}
	f := &Framebuffer{object: object{ctx: color.ctx}, color: color, depth: opts.Depth}
	limit := f.ctx.Int(gl.MAX_SAMPLES)
	if isInteger(color.info.Class) {
		limit = f.ctx.Int(gl.MAX_INTEGER_SAMPLES)
	}
	if opts.Samples < 0 || opts.Samples > max(int(limit), 1) {
		color.free()
		return nil, fmt.Errorf("%d samples is %w: %s has up to %d", opts.Samples, ErrRange, f.ctx.Renderer, limit)
	}
	gl.GenFramebuffers(1, &f.name)
	if opts.Samples > 1 {
		f.samples = int32(opts.Samples)
		gl.GenFramebuffers(1, &f.resolved)
		gl.GenRenderbuffers(1, &f.sampleBuffer)
	}
	if f.depth != 0 {
		gl.GenRenderbuffers(1, &f.depthBuffer)
	}
	color.framebuffer = cmp.Or(f.resolved, f.name)
	if err := f.attach(); err != nil {
		f.free()
		return nil, err
	}
	return f, nil
}

// attach sizes the renderbuffers like the texture and attaches everything.
func (f *Framebuffer) attach() error {
	defer f.ctx.BindFramebuffer(gl.DRAW_FRAMEBUFFER, f.color.framebuffer).Restore()
	gl.FramebufferTexture2D(gl.DRAW_FRAMEBUFFER, gl.COLOR_ATTACHMENT0, gl.TEXTURE_2D, f.color.name, 0)
	gl.BindFramebuffer(gl.DRAW_FRAMEBUFFER, f.name)
	if f.sampleBuffer != 0 {
		f.attachRenderbuffer(gl.COLOR_ATTACHMENT0, f.sampleBuffer, f.color.format)
	}
	if f.depth == Depth24Stencil8 {
		f.attachRenderbuffer(gl.DEPTH_STENCIL_ATTACHMENT, f.depthBuffer, f.depth)
	} else if f.depth != 0 {
		f.attachRenderbuffer(gl.DEPTH_ATTACHMENT, f.depthBuffer, f.depth)
	}
	return checkTarget(f.ctx)
}

func (f *Framebuffer) attachRenderbuffer(attachment, name uint32, format Format) {
	defer f.ctx.BindRenderbuffer(name).Restore()
	gl.RenderbufferStorageMultisample(gl.RENDERBUFFER, f.samples, uint32(format), int32(f.color.width), int32(f.color.height))
	gl.FramebufferRenderbuffer(gl.DRAW_FRAMEBUFFER, attachment, gl.RENDERBUFFER, name)
}

func (f *Framebuffer) check() error {
	if err := zero.IfNil(f).object.check(); err != nil {
		return err
	}
	_, err := sourceName(f.ctx, glctx.Texture, f.color)
	return err
}

// GL returns the framebuffer's OpenGL name, or 0 once it is closed.
func (f *Framebuffer) GL() uint32 { return zero.IfNil(f).name }

// Size returns the size in pixels.
func (f *Framebuffer) Size() (width, height int) {
	width, height, _ = f.Color().Size()
	return width, height
}

// Color returns the colour texture, which the framebuffer resizes and closes.
// With multisampling it has the picture as of the last Resolve.
func (f *Framebuffer) Color() *Texture { return zero.IfNil(f).color }

// Resize changes the size and leaves the contents undefined. The present size
// changes nothing, so it can be called every frame. Bind afterwards.
func (f *Framebuffer) Resize(width, height int) error {
	err := f.check()
	if err == nil && (width != f.color.width || height != f.color.height) {
		if err = f.color.allocate(width, height, 0); err == nil {
			err = f.attach()
		}
	}
	return failed("resize framebuffer", err)
}

// Bind makes later draws and reads use the framebuffer, and sets the viewport
// to all of it.
func (f *Framebuffer) Bind() error {
	if err := f.check(); err != nil {
		return failed("bind framebuffer", err)
	}
	gl.BindFramebuffer(gl.FRAMEBUFFER, f.name)
	gl.Viewport(0, 0, int32(f.color.width), int32(f.color.height))
	return nil
}

// Clear fills the whole framebuffer with a colour, depth 1 and stencil 0.
func (f *Framebuffer) Clear(color mgl32.Vec4) error {
	if err := f.check(); err != nil {
		return failed("clear framebuffer", err)
	}
	defer f.ctx.BindFramebuffer(gl.DRAW_FRAMEBUFFER, f.name).Restore()
	f.ctx.Clear(f.color.info.Class, color)
	return nil
}

// Resolve averages a multisampled framebuffer's samples into Color. ReadImage
// and Blit do so themselves.
func (f *Framebuffer) Resolve() error { return failed("resolve framebuffer", f.resolve()) }

func (f *Framebuffer) resolve() error {
	if err := f.check(); err != nil || f.resolved == 0 {
		return err
	}
	defer f.ctx.PlainRaster().Restore()
	gl.Disable(gl.SCISSOR_TEST)
	defer f.ctx.BindFramebuffer(gl.READ_FRAMEBUFFER, f.name).Restore()
	gl.BindFramebuffer(gl.DRAW_FRAMEBUFFER, f.resolved)
	w, h := int32(f.color.width), int32(f.color.height)
	gl.BlitFramebuffer(0, 0, w, h, 0, 0, w, h, gl.COLOR_BUFFER_BIT, gl.NEAREST)
	return nil
}

// resolvePicture is resolve for callers that need colours, not integers.
func (f *Framebuffer) resolvePicture() error {
	if isInteger(zero.IfNil(f.Color()).info.Class) {
		return fmt.Errorf("%w: %v holds integers: use ReadTexture on Color", ErrFormat, f.color.format)
	}
	return f.resolve()
}

// ReadImage waits for OpenGL and returns the picture, top row first. Values
// are clamped to 8 bits and otherwise as stored, so alpha is premultiplied
// only if it was drawn so.
func (f *Framebuffer) ReadImage() (*image.RGBA, error) {
	if err := f.resolvePicture(); err != nil {
		return nil, failed("read framebuffer", err)
	}
	img := image.NewRGBA(image.Rect(0, 0, f.color.width, f.color.height))
	f.ctx.ReadTexture(gl.TEXTURE_2D, f.color.name, gl.RGBA, gl.UNSIGNED_BYTE, img.Pix)
	row := func(y int) []byte { return img.Pix[y*img.Stride:][:img.Stride] }
	spare := slices.Clone(row(0))
	for top, bottom := 0, f.color.height-1; top < bottom; top, bottom = top+1, bottom-1 {
		copy(spare, row(top))
		copy(row(top), row(bottom))
		copy(row(bottom), spare)
	}
	return img, nil
}

const blitShader = `#version 430 core
uniform sampler2D picture;
uniform bool srgb;
in vec2 uv;
layout(location = 0) out vec4 color;
void main() {
	color = texture(picture, uv);
	if (srgb) { // sampling decoded it
		vec3 c = color.rgb;
		color.rgb = mix(12.92 * c, 1.055 * pow(c, vec3(1.0 / 2.4)) - 0.055, greaterThan(c, vec3(0.0031308)));
	}
}
`

// Blit stretches the picture over the default framebuffer, whose size in
// pixels is width by height.
func (f *Framebuffer) Blit(width, height int) error {
	if err := cmp.Or(f.resolvePicture(), checkViewport(width, height)); err != nil {
		return failed("blit framebuffer", err)
	}
	// A draw, because glBlitFramebuffer cannot scale into a multisampled window.
	if f.blitter == nil {
		p, err := NewProgram(Shaders{Fragment: blitShader})
		if err != nil {
			return err
		}
		f.blitter = p
	}
	if err := cmp.Or(f.blitter.SetTexture("picture", f.color), f.blitter.Set("srgb", f.color.format == SRGB8Alpha8)); err != nil {
		return err
	}
	defer f.ctx.BindFramebuffer(gl.DRAW_FRAMEBUFFER, 0).Restore()
	defer glctx.SetEnabled(gl.SCISSOR_TEST, gl.IsEnabled(gl.SCISSOR_TEST))
	gl.Disable(gl.SCISSOR_TEST)
	host := f.ctx.Floats(gl.VIEWPORT)
	defer gl.ViewportIndexedf(0, host[0], host[1], host[2], host[3])
	gl.ViewportIndexedf(0, 0, 0, float32(width), float32(height))
	return f.blitter.DrawFullScreen(Opaque)
}

// Close deletes the framebuffer and its colour texture.
func (f *Framebuffer) Close() error {
	if f == nil {
		return nil
	}
	checked := f.object.check()
	if checked == nil {
		checked = f.color.Close()
	}
	return failed("close framebuffer", f.release(checked, f.free))
}

// free relies on OpenGL ignoring the name 0.
func (f *Framebuffer) free() {
	f.color.free()
	gl.DeleteFramebuffers(1, &f.name)
	gl.DeleteFramebuffers(1, &f.resolved)
	gl.DeleteRenderbuffers(1, &f.sampleBuffer)
	gl.DeleteRenderbuffers(1, &f.depthBuffer)
	if f.blitter != nil {
		f.blitter.free()
	}
}
