package scene

import (
	"github.com/go-cugl/cugl/internal/zero"
	"github.com/go-gl/mathgl/mgl64"
)

// SetExactModel is SetModel for a place that is too far from the origin for float32.
func (v *Volume) SetExactModel(model mgl64.Mat4) error {
	v = zero.IfNil(v)
	return v.move(&v.field.Place, model)
}

// SetExactModel is as [Volume.SetExactModel].
func (im *Image) SetExactModel(model mgl64.Mat4) error {
	im = zero.IfNil(im)
	return im.move(&im.place, model)
}

// SetExactModel is as [Volume.SetExactModel].
func (p *Points) SetExactModel(model mgl64.Mat4) error {
	p = zero.IfNil(p)
	return p.move(&p.place, model)
}

// SetExactModel is as [Volume.SetExactModel].
func (m *Mesh) SetExactModel(model mgl64.Mat4) error {
	m = zero.IfNil(m)
	return m.move(&m.place, model)
}

// SetExactModel is as [Volume.SetExactModel].
func (l *Lines) SetExactModel(model mgl64.Mat4) error {
	l = zero.IfNil(l)
	return l.move(&l.place, model)
}

// SetExactModel is as [Volume.SetExactModel].
func (g *Glyphs) SetExactModel(model mgl64.Mat4) error {
	g = zero.IfNil(g)
	return g.move(&g.place, model)
}
