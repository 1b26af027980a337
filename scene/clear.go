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
