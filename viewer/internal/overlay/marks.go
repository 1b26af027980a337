package overlay

import (
	"image"

	"github.com/go-gl/mathgl/mgl32"
)

// MarkRoom is how much of each side of a pane its marks take, at scale 1.
const MarkRoom = 24

// Marks writes the directions of a pane's left, right, top and bottom edge in the middle of each.
func (p *Painter) Marks(pane image.Rectangle, marks [4]string) {
	if min(pane.Dx(), pane.Dy()) < p.px(3*MarkRoom) {
		return
	}
	for side, text := range marks {
		size := p.tagSize(text)
		free := pane.Inset(p.px(2)).Size().Sub(size)
		halves := [...]image.Point{{0, 1}, {2, 1}, {1, 0}, {1, 2}}[side]
		p.tag(pane.Inset(p.px(2)).Min.Add(image.Pt(free.X*halves.X/2, free.Y*halves.Y/2)), text, p.theme.ink)
	}
}

// SliceName writes in a pane's top left corner, in the colour of the world axis that its slice is across.
func (p *Painter) SliceName(pane image.Rectangle, name string, axis int) {
	color := axisColors[axis]
	if p.theme.ink == light.ink {
		color = color.Vec3().Mul(0.6).Vec4(1)
	}
	if size := p.tagSize(name); 3*size.X <= pane.Dx() && 3*size.Y <= pane.Dy() {
		at := pane.Inset(p.px(2)).Min
		p.claim(image.Rectangle{Min: at, Max: at.Add(size)}) // the step then stands below it
		if p.tag(at, name, color); pane.Min == (image.Point{}) {
			p.cornerEnd = max(p.cornerEnd, at.Y+size.Y)
		}
	}
}

func (p *Painter) tagSize(text string) image.Point {
	return image.Pt(p.strong.width(text)+2*p.px(5), p.strong.lineHeight())
}

// tag is a word that can be read over data.
func (p *Painter) tag(at image.Point, text string, color mgl32.Vec4) {
	room := image.Rectangle{Min: at, Max: at.Add(p.tagSize(text))}
	p.fill(room, p.px(4), p.theme.veil)
	p.write(p.strong, text, at.X+p.px(5), at.Y+room.Dy()/2, room.Dx(), color)
}
