package overlay

import (
	"strconv"
	"time"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/go-cugl/cugl/viewer/internal/frametime"
)

var (
	partNames  = [...]string{"map", "kernels", "draw", "present"}
	partColors = [...]mgl32.Vec4{rgb(0xf0a030), rgb(0x2fbf8f), rgb(0x4f9cf5), rgb(0xc583d8)}
)

// Timing shows at the top left a frame's time, its parts, and what it ran on.
func (p *Painter) Timing(t frametime.Split, device string) {
	line, pad, inner, thickness := p.body.lineHeight(), p.px(10), p.px(216), p.px(6)
	small := p.smallText()
	lines := p.wrap(small, device, inner, 4)
	height := 2*pad + 3*line + thickness + pad + len(lines)*small.lineHeight()
	room := rect(p.margin(), p.margin(), inner+2*pad, height)
	if !p.claim(room) {
		return
	}
	p.card(room, p.theme.card)
	p.cornerEnd = room.Max.Y
	left, y := room.Min.X+pad, room.Min.Y+pad*3/4
	var text [32]byte
	total := t.Total()
	p.write(p.strong, "Frame", left, y+line/2, inner, p.theme.ink)
	p.writeBefore(p.strong, string(append(appendMilliseconds(text[:0], total, total), " ms"...)), left+inner, y+line/2, p.theme.ink)

	y += line + pad/2
	p.fill(rect(left, y, inner, thickness), 0, p.theme.edge)
	column, dot := (inner-pad)/2, p.px(8)
	var before time.Duration
	for i, part := range [...]time.Duration{t.Map, t.Kernels, t.Draw, t.Present} {
		if part > 0 && total > 0 {
			edge := func(d time.Duration) int { return int(float64(d)/float64(total)*float64(inner) + 0.5) }
			p.fill(rect(left+edge(before), y, edge(before+part)-edge(before), thickness), 0, partColors[i])
			before += part
		}
		x, middle := left+i%2*(inner-column), y+thickness+pad/2+i/2*line+line/2
		number := string(appendMilliseconds(text[:0], part, total))
		p.fill(rect(x, middle-dot/2, dot, dot), p.px(2), partColors[i])
		p.write(p.body, partNames[i], x+dot*3/2, middle, column-dot*3/2-p.body.width(number), p.theme.faint)
		p.writeBefore(p.body, number, x+column, middle, p.theme.ink)
	}

	y += thickness + pad + 2*line
	for i, text := range lines {
		p.write(small, text, left, y+i*small.lineHeight()+small.lineHeight()/2, inner, p.theme.faint)
	}
}

// appendMilliseconds gives as many decimals as suit the total, or a dash if
// nothing has been measured.
func appendMilliseconds(text []byte, d, total time.Duration) []byte {
	decimals := 2
	switch {
	case total <= 0:
		return append(text, "–"...)
	case total >= time.Second:
		decimals = 0
	case total >= 10*time.Millisecond:
		decimals = 1
	}
	return strconv.AppendFloat(text, d.Seconds()*1000, 'f', decimals, 64)
}
