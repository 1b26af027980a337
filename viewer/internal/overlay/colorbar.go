package overlay

import (
	"image"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/go-cugl/cugl/scene"
)

const barThickness, tickLength = 14, 4

// barLayout is a colour bar's, whose ticks are the painter's. From the left it has the colours, the
// ticks' labels, and the title, which reads upwards.
type barLayout struct {
	offset       float64 // that the labels leave out; it stands above them
	top, length  int     // of the colours
	title, width int     // where the title starts and ends
	lines        []string
}

func (p *Painter) layBar(l *Legend, height int) (b barLayout) {
	text := p.legendText
	line := text.lineHeight()
	b.top, b.length = line/2, height-line
	wanted := min(b.length/(2*line), 7)
	if l.Log && l.Bounds[1] > l.Bounds[0]*1.0001 { // a narrower scale is linear to a hundredth of a pixel
		p.ticks = appendLogTicks(p.ticks[:0], l.Bounds, min(b.length*2/(3*line), 9))
	} else if b.offset = p.linearTicks(l.Bounds, wanted); b.offset != 0 {
		b.top, b.length = b.top+line, b.length-line
	}
	labels := text.width("0.00") // so that a range which changes seldom moves the picture
	for i := range p.ticks {
		base, exponent := p.tickWidths(&p.ticks[i])
		labels = max(labels, base+exponent)
	}
	b.title = p.px(barThickness) + 2*p.px(tickLength) + labels + text.size/3
	b.lines = p.wrap(text, l.Title, height, max(p.width/3/line, 1))
	b.width = b.title + len(b.lines)*line
	if b.offset != 0 {
		p.text = appendSigned(p.text[:0], b.offset)
		past := max(text.width(p.composed())+text.size/3-b.title, 0)
		b.title, b.width = b.title+past, b.width+past
	}
	return b
}

func (p *Painter) exponentText() face {
	return face{p.legendText.typeface, max(p.legendText.size*3/4, smallestText-1)}
}

func (p *Painter) tickWidths(t *tick) (base, exponent int) {
	split := t.length - t.raised
	return p.legendText.width(string(t.text[:split])), p.exponentText().width(string(t.text[split:t.length]))
}

func (p *Painter) colorBar(l *Legend, room image.Rectangle) {
	b, text, hair, mark := p.layBar(l, room.Dy()), p.legendText, p.px(1), p.px(tickLength)
	line := text.lineHeight()
	if b.offset != 0 {
		p.letters(text, p.composed(), float32(room.Min.X), room.Min.Y+line/2, p.theme.ink)
	}
	for i, words := range b.lines {
		p.writeUpwards(text, words, room.Min.X+b.title+i*line+line/2, room.Min.Y+room.Dy()/2, room.Dy())
	}
	bar := rect(room.Min.X+hair, room.Min.Y+b.top, p.px(barThickness)-2*hair, b.length)
	p.fill(bar.Inset(-hair), 0, p.theme.faint)
	p.gradient(bar, l.Colors)
	x, below := bar.Max.X+hair, 2*p.height
	for i := range p.ticks {
		t := &p.ticks[i]
		y := bar.Max.Y - int(t.at*float64(b.length+hair)+0.5)
		if t.length == 0 {
			p.fill(rect(x, y, (mark+1)/2, hair), 0, p.theme.faint)
			continue
		}
		if p.fill(rect(x, y, mark, hair), 0, p.theme.faint); max(below-y, y-below) < text.size {
			continue
		}
		below = y
		p.tickLabel(t, x+2*mark, y+hair/2, p.theme.ink)
	}
}

func (p *Painter) tickLabel(t *tick, x, y int, color mgl32.Vec4) {
	split := t.length - t.raised
	base, _ := p.tickWidths(t)
	p.letters(p.legendText, string(t.text[:split]), float32(x), y, color)
	p.letters(p.exponentText(), string(t.text[split:t.length]), float32(x+base), y-p.legendText.size/3, color)
}

// gradient fills a bar with a colour map, from the bottom up.
func (p *Painter) gradient(bar image.Rectangle, colors scene.Colormap) {
	ends, from := corners(bar), scene.ColorStop{Color: colors[0].Color}
	y := func(at float32) float32 { return ends[3] - mgl32.Clamp(at, 0, 1)*float32(bar.Dy()) }
	for i := range len(colors) + 1 {
		to := scene.ColorStop{At: 1, Color: from.Color}
		if i < len(colors) {
			to = colors[i]
		}
		p.shapes = append(p.shapes, shape{
			ends: mgl32.Vec4{ends[0], y(to.At), ends[2], y(from.At)}, form: mgl32.Vec4{gradientKind},
			top: to.Color.Vec4(1), bottom: from.Color.Vec4(1),
		})
		from = to
	}
}
