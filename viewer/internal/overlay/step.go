package overlay

import (
	"image"
	"math"
	"strconv"
)

// Step shows a step, and a time unless that is NaN, at the top left of an area, below any timing.
func (p *Painter) Step(area image.Rectangle, step int64, time float64) {
	p.text = strconv.AppendInt(append(p.text[:0], "step "...), step, 10)
	if !math.IsNaN(time) {
		p.text = strconv.AppendFloat(append(p.text, "   time "...), time, 'g', timeDigits(time), 64)
	}
	label, pad := p.composed(), p.px(6)
	room := rect(area.Min.X+pad, area.Min.Y+pad, p.body.width(label)+2*pad, p.body.lineHeight()+pad)
	for _, other := range p.taken {
		if room.Overlaps(other) {
			room = room.Add(image.Pt(0, other.Max.Y+pad-room.Min.Y))
		}
	}
	if room.In(area) && p.claim(room) {
		p.cornerEnd = max(p.cornerEnd, room.Max.Y)
		p.fill(room, p.px(5), p.theme.veil)
		p.write(p.body, label, room.Min.X+pad, room.Min.Y+room.Dy()/2, room.Dx(), p.theme.ink)
	}
}

// timeDigits keeps the thousandths of a large time, such as seconds since 1970.
func timeDigits(time float64) int {
	if size := math.Abs(time); size >= 1e3 && size < 1e12 {
		return int(math.Log10(size)) + 4
	}
	return 6
}
