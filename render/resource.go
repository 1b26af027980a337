package render

import (
	"fmt"
	"reflect"
	"slices"

	"github.com/go-gl/gl/v4.3-core/gl"

	"github.com/go-cugl/cugl/internal/glctx"
	"github.com/go-cugl/cugl/internal/glformat"
)

// A textureSlot is a sampler or image uniform, and what was set on it.
type textureSlot struct {
	variable
	kind   textureType
	unit   int
	source TextureSource

	// These last for one draw.
	texture, format uint32
	hostUnit        glctx.UnitBinding
	hostImage       glctx.ImageBinding
}

// A storageSlot is a shader storage block, and what was set on it.
type storageSlot struct {
	variable
	source BufferSource

	// These last for one draw.
	buffer uint32
	host   glctx.StorageBinding
}

// findTextures gives every sampler and image a unit, whatever its layout says.
func (p *Program) findTextures(uniforms []variable) {
	old := p.textures
	p.textures = nil
	used := map[bool]int{} // units taken by images and by samplers
	for _, v := range uniforms {
		kind, ok := textureTypes[v.glType]
		if !ok {
			continue
		}
		for i := range v.length {
			slot := textureSlot{variable: v, kind: kind, unit: used[kind.image]}
			used[kind.image]++
			if v.array {
				slot.name = fmt.Sprintf("%s[%d]", v.name, i)
			}
			if was := find(old, slot.name); was != nil {
				slot.source = was.source
			}
			gl.ProgramUniform1i(p.name, gl.GetUniformLocation(p.name, gl.Str(slot.name+"\x00")), int32(slot.unit))
			p.textures = append(p.textures, slot)
		}
	}
}

func (p *Program) findStorage() {
	old := p.storage
	p.storage = nil
	for point, v := range variables(p.name, gl.SHADER_STORAGE_BLOCK) {
		slot := storageSlot{variable: v}
		if was := find(old, v.name); was != nil {
			slot.source = was.source
		}
		gl.ShaderStorageBlockBinding(p.name, uint32(v.location), uint32(point))
		p.storage = append(p.storage, slot)
	}
}

// SetTexture gives a sampler or image uniform the texture for later draws and
// dispatches. An element of an array is named as in "layers[1]".
func (p *Program) SetTexture(name string, texture TextureSource) error {
	if err := p.check(); err != nil {
		return failed("set texture", err)
	}
	slot := find(p.textures, name)
	if slot == nil {
		return failed("set texture", missing(p, "sampler or image", name, p.textures))
	}
	slot.source = texture
	return nil
}

// SetBuffer gives a shader storage block the buffer for later draws and dispatches.
func (p *Program) SetBuffer(block string, buffer BufferSource) error {
	if err := p.check(); err != nil {
		return failed("set buffer", err)
	}
	slot := find(p.storage, block)
	if slot == nil {
		return failed("set buffer", missing(p, "storage block", block, p.storage))
	}
	slot.source = buffer
	return nil
}

func (p *Program) checkResources() error {
	for i := range p.textures {
		slot := &p.textures[i]
		if err := slot.check(p.ctx); err != nil {
			return fmt.Errorf("%s %q: %w", slot.kind.name, slot.name, err)
		}
	}
	for i := range p.storage {
		slot := &p.storage[i]
		var err error
		if slot.buffer, _, err = bufferSize(p.ctx, slot.source); err != nil {
			return fmt.Errorf("storage block %q: %w", slot.name, err)
		}
	}
	return nil
}

// checkFeedback refuses to sample the framebuffer that is being drawn into,
// which OpenGL leaves undefined. It follows a successful checkResources.
func (p *Program) checkFeedback() error {
	for i := range p.textures {
		slot := &p.textures[i]
		t, ours := slot.source.(*Texture)
		if ours && !slot.kind.image && t.framebuffer != 0 && t.framebuffer == uint32(p.ctx.Int(gl.DRAW_FRAMEBUFFER_BINDING)) {
			return fmt.Errorf("%w: %q samples the bound framebuffer: bind another", ErrFramebuffer, slot.name)
		}
	}
	return nil
}

// glslPrefix starts the names of the sampler and image types that read a class.
var glslPrefix = map[glformat.Class]string{glformat.Int: "i", glformat.Uint: "u"}

func (s *textureSlot) check(ctx *glctx.Context) (err error) {
	if s.texture, err = sourceName(ctx, glctx.Texture, s.source); err != nil {
		return err
	}
	if !gl.IsTexture(s.texture) {
		return fmt.Errorf("its texture is %w", ErrClosed)
	}
	if target := s.source.Target(); target != s.kind.target {
		return fmt.Errorf("%w: its texture has target 0x%04X, not 0x%04X", ErrInput, target, s.kind.target)
	}
	s.format = uint32(ctx.TextureInt(s.kind.target, s.texture, gl.TEXTURE_INTERNAL_FORMAT))
	format := Format(s.format)
	if info, known := glformat.Lookup(s.format); known && glslPrefix[info.Class] != s.kind.prefix {
		return fmt.Errorf("%w: it cannot read %v: integer formats need the i or u types, and others the plain ones", ErrInput, format)
	}
	if s.kind.image && (format == SRGB8Alpha8 || format.isDepth()) {
		return fmt.Errorf("%w: %v cannot be an image: use a sampler", ErrFormat, format)
	}
	return nil
}

// bufferSize returns the name and size in bytes of a buffer that ctx may use now.
func bufferSize(ctx *glctx.Context, source BufferSource) (name uint32, size int, err error) {
	// Each kind of object has its own names, so another kind's may be some buffer's too.
	switch source.(type) {
	case TextureSource, *Framebuffer, *Program:
		return 0, 0, fmt.Errorf("%w: a %v is not a buffer", ErrInput, reflect.TypeOf(source))
	}
	if name, err = sourceName(ctx, glctx.Buffer, source); err != nil {
		return 0, 0, err
	}
	if !gl.IsBuffer(name) {
		return 0, 0, fmt.Errorf("its buffer is %w", ErrClosed)
	}
	return name, ctx.BufferSize(name), nil
}

// bindResources follows a successful checkResources.
func (p *Program) bindResources() {
	for i := range p.textures {
		if s := &p.textures[i]; s.kind.image {
			s.hostImage = p.ctx.BindImageUnit(s.unit, s.texture, gl.READ_WRITE, s.format)
		} else {
			s.hostUnit = p.ctx.BindUnit(s.unit, s.kind.target, s.texture)
		}
	}
	for i := range p.storage {
		p.storage[i].host = p.ctx.BindStorage(i, p.storage[i].buffer)
	}
}

// restoreResources also makes what shaders wrote visible to later commands.
func (p *Program) restoreResources() {
	wrote := len(p.storage) > 0
	for i := range slices.Backward(p.storage) {
		p.storage[i].host.Restore()
	}
	for i := range slices.Backward(p.textures) {
		if s := &p.textures[i]; s.kind.image {
			s.hostImage.Restore()
			wrote = true
		} else {
			s.hostUnit.Restore()
		}
	}
	if wrote {
		gl.MemoryBarrier(gl.ALL_BARRIER_BITS)
	}
}
