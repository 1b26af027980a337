package glctx

import (
	"crypto/rand"

	"github.com/go-gl/gl/v4.3-core/gl"
)

// A marker tells a context from a later one that reuses its handle, since a
// host destroys its contexts without telling cugl. It is a vertex array with a
// unique label: contexts never share vertex arrays.
type marker struct {
	array       uint32
	label, read [32]byte
}

func (m *marker) plant(c *Context) {
	gl.GenVertexArrays(1, &m.array)
	c.BindVertexArray(m.array).Restore() // the first binding creates the object
	n := copy(m.label[:len(m.label)-1], "cugl "+rand.Text())
	gl.ObjectLabel(gl.VERTEX_ARRAY, m.array, int32(n), &m.label[0])
	if !m.present() {
		// The driver keeps no labels, so the handle alone has to do.
		gl.DeleteVertexArrays(1, &m.array)
		m.array = 0
	}
}

func (m *marker) present() bool {
	if m.array == 0 {
		return true
	}
	if !gl.IsVertexArray(m.array) {
		return false
	}
	clear(m.read[:])
	gl.GetObjectLabel(gl.VERTEX_ARRAY, m.array, int32(len(m.read)), nil, &m.read[0])
	return m.read == m.label
}
