package glctx

import "github.com/go-gl/gl/v4.3-core/gl"

// bindingOf gives the query for the object bound to each buffer and texture target.
var bindingOf = map[uint32]uint32{
	gl.ARRAY_BUFFER:              gl.ARRAY_BUFFER_BINDING,
	gl.ATOMIC_COUNTER_BUFFER:     gl.ATOMIC_COUNTER_BUFFER_BINDING,
	gl.COPY_READ_BUFFER:          gl.COPY_READ_BUFFER,
	gl.COPY_WRITE_BUFFER:         gl.COPY_WRITE_BUFFER,
	gl.DISPATCH_INDIRECT_BUFFER:  gl.DISPATCH_INDIRECT_BUFFER_BINDING,
	gl.DRAW_INDIRECT_BUFFER:      gl.DRAW_INDIRECT_BUFFER_BINDING,
	gl.ELEMENT_ARRAY_BUFFER:      gl.ELEMENT_ARRAY_BUFFER_BINDING,
	gl.PIXEL_PACK_BUFFER:         gl.PIXEL_PACK_BUFFER_BINDING,
	gl.PIXEL_UNPACK_BUFFER:       gl.PIXEL_UNPACK_BUFFER_BINDING,
	gl.SHADER_STORAGE_BUFFER:     gl.SHADER_STORAGE_BUFFER_BINDING,
	gl.TRANSFORM_FEEDBACK_BUFFER: gl.TRANSFORM_FEEDBACK_BUFFER_BINDING,
	gl.UNIFORM_BUFFER:            gl.UNIFORM_BUFFER_BINDING,

	gl.TEXTURE_1D:                   gl.TEXTURE_BINDING_1D,
	gl.TEXTURE_1D_ARRAY:             gl.TEXTURE_BINDING_1D_ARRAY,
	gl.TEXTURE_2D:                   gl.TEXTURE_BINDING_2D,
	gl.TEXTURE_2D_ARRAY:             gl.TEXTURE_BINDING_2D_ARRAY,
	gl.TEXTURE_2D_MULTISAMPLE:       gl.TEXTURE_BINDING_2D_MULTISAMPLE,
	gl.TEXTURE_2D_MULTISAMPLE_ARRAY: gl.TEXTURE_BINDING_2D_MULTISAMPLE_ARRAY,
	gl.TEXTURE_3D:                   gl.TEXTURE_BINDING_3D,
	gl.TEXTURE_BUFFER:               gl.TEXTURE_BINDING_BUFFER,
	gl.TEXTURE_CUBE_MAP:             gl.TEXTURE_BINDING_CUBE_MAP,
	gl.TEXTURE_CUBE_MAP_ARRAY:       gl.TEXTURE_BINDING_CUBE_MAP_ARRAY,
	gl.TEXTURE_RECTANGLE:            gl.TEXTURE_BINDING_RECTANGLE,
}

// Binding restores what one target held.
type Binding struct {
	bind             func(target, name uint32)
	target, previous uint32
}

// Restore binds the previous object again.
func (b Binding) Restore() { b.bind(b.target, b.previous) }

func (c *Context) swap(bind func(target, name uint32), query, target, name uint32) Binding {
	b := Binding{bind, target, c.name(query)}
	bind(target, name)
	return b
}

// BindBuffer binds a buffer.
func (c *Context) BindBuffer(target, name uint32) Binding {
	return c.swap(gl.BindBuffer, bindingOf[target], target, name)
}

// BindTexture binds a texture on the active unit.
func (c *Context) BindTexture(target, name uint32) Binding {
	return c.swap(gl.BindTexture, bindingOf[target], target, name)
}

// BindRenderbuffer binds a renderbuffer.
func (c *Context) BindRenderbuffer(name uint32) Binding {
	return c.swap(gl.BindRenderbuffer, gl.RENDERBUFFER_BINDING, gl.RENDERBUFFER, name)
}

// BindVertexArray binds a vertex array.
func (c *Context) BindVertexArray(name uint32) Binding {
	return c.swap(bindVertexArray, gl.VERTEX_ARRAY_BINDING, 0, name)
}

func bindVertexArray(_, name uint32) { gl.BindVertexArray(name) }

// UseProgram makes a program current.
func (c *Context) UseProgram(name uint32) Binding {
	b := Binding{bind: restoreProgram, previous: c.name(gl.CURRENT_PROGRAM)}
	gl.UseProgram(name)
	return b
}

// A program that the host deleted while using it is gone once it is replaced.
func restoreProgram(_, name uint32) {
	if name != 0 && !gl.IsProgram(name) {
		name = 0
	}
	gl.UseProgram(name)
}

// FramebufferBinding restores the read and draw framebuffers.
type FramebufferBinding struct{ read, draw uint32 }

// BindFramebuffer binds a framebuffer for reading, drawing or both. Restore
// puts both back, whichever was bound.
func (c *Context) BindFramebuffer(target, name uint32) FramebufferBinding {
	b := FramebufferBinding{c.name(gl.READ_FRAMEBUFFER_BINDING), c.name(gl.DRAW_FRAMEBUFFER_BINDING)}
	gl.BindFramebuffer(target, name)
	return b
}

// Restore binds the previous framebuffers again.
func (b FramebufferBinding) Restore() {
	gl.BindFramebuffer(gl.READ_FRAMEBUFFER, b.read)
	gl.BindFramebuffer(gl.DRAW_FRAMEBUFFER, b.draw)
}

// UnitBinding restores a texture unit.
type UnitBinding struct {
	unit, active, sampler uint32
	texture               Binding
}

// BindUnit binds a texture to a unit with no sampler object, and leaves that
// unit active. Restore several in reverse order, as defer does.
func (c *Context) BindUnit(unit int, target, name uint32) UnitBinding {
	b := UnitBinding{unit: uint32(unit), active: c.name(gl.ACTIVE_TEXTURE)}
	gl.ActiveTexture(gl.TEXTURE0 + b.unit)
	b.sampler = c.name(gl.SAMPLER_BINDING)
	gl.BindSampler(b.unit, 0)
	b.texture = c.BindTexture(target, name)
	return b
}

// Restore puts back the unit's texture and sampler, and the active unit.
func (b UnitBinding) Restore() {
	gl.ActiveTexture(gl.TEXTURE0 + b.unit)
	b.texture.Restore()
	gl.BindSampler(b.unit, b.sampler)
	gl.ActiveTexture(b.active)
}

// ImageBinding restores an image unit.
type ImageBinding struct{ unit, texture, level, layered, layer, access, format uint32 }

// BindImageUnit binds all of a texture's level 0 to an image unit.
func (c *Context) BindImageUnit(unit int, texture, access, format uint32) ImageBinding {
	u := uint32(unit)
	b := ImageBinding{unit: u, access: gl.READ_ONLY, format: gl.R8} // an empty unit's state
	if b.texture = c.indexed(gl.IMAGE_BINDING_NAME, u); b.texture != 0 {
		b.level = c.indexed(gl.IMAGE_BINDING_LEVEL, u)
		b.layered = c.indexed(gl.IMAGE_BINDING_LAYERED, u)
		b.layer = c.indexed(gl.IMAGE_BINDING_LAYER, u)
		b.access = c.indexed(gl.IMAGE_BINDING_ACCESS, u)
		b.format = c.indexed(gl.IMAGE_BINDING_FORMAT, u)
	}
	gl.BindImageTexture(u, texture, 0, true, 0, access, format)
	return b
}

// Restore binds the previous image again.
func (b ImageBinding) Restore() {
	gl.BindImageTexture(b.unit, b.texture, int32(b.level), b.layered != 0, int32(b.layer), b.access, b.format)
}

// StorageBinding restores a shader storage binding point.
type StorageBinding struct {
	index, buffer, general uint32
	start, size            int
}

// BindStorage binds a whole buffer to a shader storage binding point.
func (c *Context) BindStorage(index int, name uint32) StorageBinding {
	i := uint32(index)
	b := StorageBinding{
		index:   i,
		buffer:  c.indexed(gl.SHADER_STORAGE_BUFFER_BINDING, i),
		general: c.name(gl.SHADER_STORAGE_BUFFER_BINDING),
		start:   c.indexed64(gl.SHADER_STORAGE_BUFFER_START, i),
		size:    c.indexed64(gl.SHADER_STORAGE_BUFFER_SIZE, i),
	}
	gl.BindBufferBase(gl.SHADER_STORAGE_BUFFER, i, name)
	return b
}

// Restore binds the previous range again.
func (b StorageBinding) Restore() {
	if b.buffer == 0 || b.size <= 0 {
		gl.BindBufferBase(gl.SHADER_STORAGE_BUFFER, b.index, b.buffer)
	} else {
		gl.BindBufferRange(gl.SHADER_STORAGE_BUFFER, b.index, b.buffer, b.start, b.size)
	}
	gl.BindBuffer(gl.SHADER_STORAGE_BUFFER, b.general)
}
