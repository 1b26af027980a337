package overlay

import (
	"image"
	"math"
	"slices"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/go-cugl/cugl/viewer/internal/control"
)

// Plot shows a series at the top right of an area, below or beside those before it.
func (p *Painter) Plot(area image.Rectangle, s *control.Series) {
	area, gap := area.Inset(p.margin()), p.px(8)
	width := min(max(area.Dx()*3/10, p.px(190)), p.px(300)) // a small picture keeps most of its room for the data
	width, height := min(width, area.Dx()), min(width*13/25, area.Dy())
	if width < p.px(140) || height < p.px(90) {
		return
	}
	for x := area.Max.X - width; x >= area.Min.X; x -= width + gap {
		for y := area.Min.Y; y+height <= area.Max.Y; y += height + gap {
			if room := rect(x, y, width, height); p.claim(room) {
				p.card(room, p.theme.card)
				p.chart(s, image.Rectangle{room.Min.Add(image.Pt(p.px(10), p.px(6))), room.Max.Sub(image.Pt(p.px(12), p.px(5)))}, p.strong)
				return
			}
		}
	}
}

func (p *Painter) smallText() face { return face{p.body.typeface, max(p.px(11), smallestText)} }

// chart fills a room with a series' name, its latest value, its scales and its line.
func (p *Painter) chart(s *control.Series, room image.Rectangle, title face) {
	defer func(legend face) { p.legendText = legend }(p.legendText)
	p.legendText = p.smallText()
	c, line := s.Chart(), title.lineHeight()
	p.reserveForChart(len(c.Line))

	p.text = s.AppendLatest(p.text[:0])
	p.nameAndValue(title, s.Name, p.composed(), rect(room.Min.X, room.Min.Y, room.Dx(), line), p.theme.ink)
	box := image.Rectangle{image.Pt(room.Min.X, room.Min.Y+line+p.px(7)), image.Pt(room.Max.X, room.Max.Y-p.legendText.lineHeight()-p.px(3))}
	if len(c.Line) == 0 {
		p.outline(box, p.px(3), p.theme.edge)
		return
	}
	box.Min.X = p.valueScale(box, c.Y, s.Log)
	p.timeScale(box, c.X)
	p.polyline(c.Line, box)
}

// reserveForChart makes room for the longest line, and draws every digit, so that no later frame allocates.
func (p *Painter) reserveForChart(points int) {
	if p.reserved == 0 {
		p.prepareNumbers(p.body)
		p.prepareNumbers(p.legendText)
		p.prepareNumbers(p.exponentText())
	}
	const scales = 256 // shapes
	p.reserved += control.MaxPoints - points + scales
	p.shapes = slices.Grow(p.shapes, p.reserved+points)
}

func (p *Painter) prepareNumbers(f face) {
	for _, r := range "0123456789.e+-−×" {
		p.atlas.letter(letterKey{face: f, r: f.lookUp(r).shown}, 0)
	}
}

func (p *Painter) scaleTicks(bounds [2]float64, log bool, wanted int) {
	switch {
	case bounds[0] == bounds[1]:
		p.ticks = append(p.ticks[:0], tick{at: 0.5})
		p.ticks[0].length = len(control.AppendNumber(p.ticks[0].text[:0], bounds[0], 0))
	case log:
		p.ticks = appendLogTicks(p.ticks[:0], bounds, wanted)
	default:
		p.ticks = appendTicks(p.ticks[:0], bounds, wanted)
	}
}

// valueScale takes its labels' room from the left of a box, and gives where the rest starts.
func (p *Painter) valueScale(box image.Rectangle, bounds [2]float64, log bool) (left int) {
	text := p.legendText
	p.scaleTicks(bounds, log, box.Dy()/text.lineHeight()*2/3)
	labels := text.width("0.00") // so that the line seldom moves
	for i := range p.ticks {
		base, exponent := p.tickWidths(&p.ticks[i])
		labels = max(labels, base+exponent)
	}
	labels = min(labels, box.Dx()*2/3)
	left, below := box.Min.X+labels+p.px(5), math.MaxInt32
	for i := range p.ticks {
		t := &p.ticks[i]
		y := box.Max.Y - int(t.at*float64(box.Dy())+0.5)
		if base, exponent := p.tickWidths(t); t.length > 0 && below-y >= text.size && base+exponent <= labels {
			below = y
			p.fill(rect(left, y, box.Max.X-left, p.px(1)), 0, p.theme.edge)
			p.tickLabel(t, box.Min.X+labels-base-exponent, y, p.theme.faint)
		}
	}
	return left
}

func (p *Painter) timeScale(box image.Rectangle, bounds [2]float64) {
	text, free := p.legendText, 0
	p.scaleTicks(bounds, false, box.Dx()/(4*text.size))
	for i := range p.ticks {
		t := &p.ticks[i]
		width, _ := p.tickWidths(t)
		x := box.Min.X + int(t.at*float64(box.Dx())+0.5)
		p.fill(rect(x, box.Min.Y, p.px(1), box.Dy()+p.px(3)), 0, p.theme.edge.Mul(0.6))
		if left := min(x-width/2, box.Max.X+p.px(4)-width); left >= max(free, box.Min.X-2*text.size) {
			p.tickLabel(t, left, box.Max.Y+p.px(4)+text.lineHeight()/2, p.theme.faint)
			free = left + width + text.size/2
		}
	}
}

func (p *Painter) polyline(line [][2]float64, box image.Rectangle) {
	var from mgl32.Vec2
	joined := false
	for _, point := range line {
		if math.IsNaN(point[1]) {
			joined = false
			continue
		}
		to := mgl32.Vec2{float32(box.Min.X) + float32(point[0])*float32(box.Dx()), float32(box.Max.Y) - float32(point[1])*float32(box.Dy())}
		if !joined {
			from = to
		}
		p.stroke(from, to, 0.8*p.scale, p.theme.accent)
		from, joined = to, true
	}
	if joined {
		p.stroke(from, from, 2.5*p.scale, p.theme.accent)
	}
}

// nameAndValue writes a name at the left of a line and a value at its right, which gets at least half if it needs that.
func (p *Painter) nameAndValue(f face, name, value string, line image.Rectangle, nameColor mgl32.Vec4) {
	gap, y := p.px(8), middleOf(line)
	_, _, used := p.body.cut(value, max(line.Dx()/2, line.Dx()-f.width(name)-gap))
	p.write(f, name, line.Min.X, y, line.Dx()-used-gap, nameColor)
	p.write(p.body, value, line.Max.X-used, y, used, p.theme.ink)
}

func middleOf(r image.Rectangle) int { return r.Min.Y + r.Dy()/2 }
