package scene

import (
	"errors"

	"github.com/go-cugl/cugl/cudamem"
)

// Clear frees the voxels, and keeps the style, the slices and the fitted range.
// Until [Volume.Resize], the volume is one empty voxel with no bounds and no legend.
func (v *Volume) Clear() error {
	err := v.check()
	if err == nil {
		err = errors.Join(v.scene.mixer.Forget(&v.caster), v.resize(cudamem.Size{W: 1, H: 1, D: 1}, Uint8))
		v.cleared = err == nil
	}
	return failed("clear volume", err)
}

// Clear is as [Volume.Clear], until [Image.Resize].
func (im *Image) Clear() error {
	err := im.check()
	if err == nil {
		err = im.resize(cudamem.Size{W: 1, H: 1})
		im.cleared = err == nil
	}
	return failed("clear image", err)
}

// Clear frees the points, and keeps the style and what was fitted. Until the
// next update or bind, the layer has no bounds and no legend.
func (p *Points) Clear() error {
	err := p.check()
	if err == nil {
		err = errors.Join(p.unbind(), p.vertices.Clear(), p.raster.Close())
		p.count, p.cleared = 0, true
	}
	return failed("clear points", err)
}

// Clear frees the triangles, and keeps the style and the fitted range. Until the
// next update, the layer has no bounds and no legend.
func (m *Mesh) Clear() error {
	err := m.check()
	if err == nil {
		err = errors.Join(m.vertices.Forget(), m.triangles.Clear())
	}
	return failed("clear mesh", err)
}

// Clear is as [Mesh.Clear].
func (l *Lines) Clear() error {
	err := l.check()
	if err == nil {
		err = l.vertices.Forget()
	}
	return failed("clear lines", err)
}

// Clear is as [Mesh.Clear]. The shape of [Glyphs.SetMesh] stays.
func (g *Glyphs) Clear() error {
	err := g.check()
	if err == nil {
		err = g.poses.Clear()
	}
	return failed("clear glyphs", err)
}
