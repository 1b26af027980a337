package scene

import "github.com/go-cugl/cugl/internal/zero"

// Legend is described at [Layer].
func (v *Volume) Legend(buffer Colormap) (Colormap, [2]float64) {
	style := zero.IfNil(v).filledStyle()
	if len(style.Colors) < 2 || style.Range == [2]float64{} {
		return buffer, style.Range
	}
	return append(buffer, style.Colors...), style.Range
}

// Legend appends nothing: a slice goes by its volume's.
func (*Slice) Legend(buffer Colormap) (Colormap, [2]float64) { return buffer, [2]float64{} }

// Legend appends nothing: the surface has one colour.
func (*Isosurface) Legend(buffer Colormap) (Colormap, [2]float64) { return buffer, [2]float64{} }

// Legend is described at [Layer].
func (im *Image) Legend(buffer Colormap) (Colormap, [2]float64) {
	return zero.IfNil(im).palette.legend(buffer)
}

// Legend is described at [Layer].
func (p *Points) Legend(buffer Colormap) (Colormap, [2]float64) {
	return zero.IfNil(p).vertices.legend(buffer)
}

// Legend is described at [Layer].
func (m *Mesh) Legend(buffer Colormap) (Colormap, [2]float64) {
	return zero.IfNil(m).vertices.legend(buffer)
}

// Legend is described at [Layer].
func (l *Lines) Legend(buffer Colormap) (Colormap, [2]float64) {
	return zero.IfNil(l).vertices.legend(buffer)
}

func (p *palette) legend(buffer Colormap) (Colormap, [2]float64) {
	bounds := p.valueRange()
	if p.payload != valuePayload || bounds[0] == bounds[1] {
		return buffer, p.coloring.Range
	}
	return append(buffer, p.colors()...), bounds
}
