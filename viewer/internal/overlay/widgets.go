package overlay

import (
	"image"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/go-cugl/cugl/viewer/internal/control"
)

const rowHeight, mostReadoutLines = 24, 12

func (p *Painter) itemHeight(item Item, width int) int {
	if item.Control == nil || item.Option > 0 {
		return p.px(rowHeight)
	}
	switch d := item.Control; d.Type {
	case control.SliderType:
		return p.px(40)
	case control.PlotType:
		return p.px(136)
	case control.ReadoutType:
		return p.px(rowHeight) + len(p.readoutLines(d, width))*p.body.lineHeight()
	case control.CheckboxType:
		return p.px(rowHeight)
	}
	return p.px(30)
}

// readoutLines go below the name. There are none if the text fits beside it.
func (p *Painter) readoutLines(d *control.Declared, width int) []string {
	text := d.Read().Text
	if p.body.width(text) <= max(width/2, width-p.body.width(d.Name)-p.px(8)) && !strings.Contains(text, "\n") {
		return nil
	}
	return p.wrap(p.body, text, width, mostReadoutLines)
}

// paintItem also sets the place's Box and Track.
func (p *Painter) paintItem(n *Panel, place *Place) {
	d, room, hover := place.Control, place.Room, Outside
	if n.Hover.Item == place.Item {
		hover = n.Hover.Part
	}
	switch {
	case d == nil:
		p.layerRow(place, place.Layer == n.Selected, hover)
	case place.Option > 0:
		option := d.Choices[place.Option-1]
		p.lightUp(room, option == d.Read().Text, hover != Outside)
		p.write(p.body, option, room.Min.X+p.px(12), middleOf(room), room.Dx()-p.px(12), p.theme.ink)
	case d.Type == control.SliderType:
		p.slider(place, &n.Entry, hover)
	case d.Type == control.CheckboxType:
		p.lightUp(room, false, hover != Outside)
		p.checkbox(p.body, d.Name, room, d.Read().On, p.theme.ink)
	case d.Type == control.ButtonType:
		place.Box = p.field(room, hover != Outside)
		_, _, used := p.body.cut(d.Name, room.Dx()-p.px(12))
		p.write(p.body, d.Name, room.Min.X+(room.Dx()-used)/2, middleOf(room), used, p.theme.ink)
	case d.Type == control.ReadoutType:
		p.readout(d, room)
	case d.Type == control.PlotType:
		p.plotRow(place, hover)
	default:
		p.namedField(place, &n.Entry, hover)
	}
}

func (p *Painter) lightUp(row image.Rectangle, chosen, hovered bool) {
	if chosen {
		p.fill(p.widened(row), p.px(5), p.theme.accent.Mul(0.2))
	} else if hovered {
		p.fill(p.widened(row), p.px(5), p.theme.edge.Mul(0.5))
	}
}

// field paints what can be clicked in a part of a row, and gives its room.
func (p *Painter) field(row image.Rectangle, hovered bool) image.Rectangle {
	box, shade := rect(row.Min.X, row.Min.Y+p.px(3), row.Dx(), row.Dy()-2*p.px(3)), float32(0.45)
	if hovered {
		shade = 0.95
	}
	p.fill(box, p.px(5), p.theme.edge.Mul(shade))
	p.outline(box, p.px(5), p.theme.edge)
	return box
}

func (p *Painter) checkbox(f face, name string, row image.Rectangle, on bool, ink mgl32.Vec4) {
	side := f.size + p.px(1)
	box := rect(row.Min.X, middleOf(row)-side/2, side, side)
	p.write(f, name, box.Max.X+side/2, middleOf(row), row.Dx()-side*3/2, ink)
	if !on {
		p.outline(box, p.px(3), p.theme.faint)
		return
	}
	at := func(x, y float32) mgl32.Vec2 {
		return mgl32.Vec2{float32(box.Min.X) + x*float32(side), float32(box.Min.Y) + y*float32(side)}
	}
	tick := p.theme.sheet.Mul(1 / p.theme.sheet.W())
	p.fill(box, p.px(3), p.theme.accent)
	p.stroke(at(0.25, 0.52), at(0.43, 0.7), 0.9*p.scale, tick)
	p.stroke(at(0.43, 0.7), at(0.76, 0.31), 0.9*p.scale, tick)
}

func (p *Painter) layerRow(place *Place, selected bool, hover Part) {
	l, room, ink := place.Layer, place.Room, p.theme.faint
	if l.Visible() {
		ink = p.theme.ink
	}
	place.Box = rect(room.Min.X-p.px(4), room.Min.Y, p.px(22), room.Dy())
	p.lightUp(room, selected, hover != Outside)
	if small := p.smallText(); l.Kind() != l.Name() && p.body.width(l.Name())+small.width(l.Kind())+p.px(32) < room.Dx() {
		p.writeBefore(small, l.Kind(), room.Max.X, middleOf(room), p.theme.faint)
	}
	p.checkbox(p.body, l.Name(), room, l.Visible(), ink)
}

func (p *Painter) slider(place *Place, entry *Entry, hover Part) {
	d, room, knob := place.Control, place.Room, p.px(6)
	value, line := d.Read().Number, rect(room.Min.X, room.Min.Y, room.Dx(), p.px(rowHeight))
	p.text = appendFloat32(p.text[:0], value)
	place.Box = rect(room.Max.X-p.px(84), line.Min.Y+p.px(2), p.px(87), line.Dy()-p.px(4))
	if entry.Item == place.Item {
		p.write(p.body, d.Name, room.Min.X, middleOf(line), place.Box.Min.X-room.Min.X-p.px(6), p.theme.faint)
		p.entry(entry, place.Box)
	} else {
		if place.Box.Min.X = room.Max.X - max(p.body.width(p.composed())+p.px(5), p.px(28)); hover == InBox {
			p.fill(place.Box, p.px(4), p.theme.edge)
		}
		p.nameAndValue(p.body, d.Name, p.composed(), line, p.theme.faint)
	}
	place.Track = rect(room.Min.X+knob, room.Max.Y-p.px(12), room.Dx()-2*knob, p.px(4))
	x := place.Track.Min.X
	if share := (float64(value) - d.Limits[0]) / (d.Limits[1] - d.Limits[0]); share > 0 {
		x += int(min(share, 1)*float64(place.Track.Dx()) + 0.5)
	}
	p.fill(rect(room.Min.X, place.Track.Min.Y, room.Dx(), place.Track.Dy()), p.px(2), p.theme.edge)
	p.fill(rect(room.Min.X, place.Track.Min.Y, x-room.Min.X, place.Track.Dy()), p.px(2), p.theme.accent)
	centre, ink := mgl32.Vec2{float32(x), float32(place.Track.Min.Y+place.Track.Max.Y) / 2}, p.theme.accent
	if hover == Body {
		ink = p.theme.ink
	}
	p.stroke(centre, centre, float32(knob), ink)
}

// appendFloat32 writes every digit that counts, with an exponent only for extremes.
func appendFloat32(text []byte, value float32) []byte {
	if size := mgl32.Abs(value); size >= 1e-4 && size < 1e9 {
		return strconv.AppendFloat(text, float64(value), 'f', -1, 32)
	}
	return strconv.AppendFloat(text, float64(value), 'g', -1, 32)
}

// NumberText is a slider's value as the panel shows it.
func NumberText(value float32) string { return string(appendFloat32(nil, value)) }

// namedField is the row of a choice or a text.
func (p *Painter) namedField(place *Place, entry *Entry, hover Part) {
	d, room, pad := place.Control, place.Room, p.px(7)
	names := min(max(p.body.width(d.Name)+pad, room.Dx()*3/8), room.Dx()*3/5)
	p.write(p.body, d.Name, room.Min.X, middleOf(room), names-pad, p.theme.faint)
	room.Min.X += names
	place.Box = p.field(room, hover != Outside)
	if entry.Item == place.Item {
		p.entry(entry, place.Box)
		return
	}
	if d.Type == control.ChoiceType {
		p.chevron(room.Max.X-p.px(12), middleOf(room), true, p.theme.faint)
		room.Max.X -= p.px(14)
	}
	p.write(p.body, d.Read().Text, room.Min.X+pad, middleOf(room), room.Dx()-2*pad, p.theme.ink)
}

// entry shows as much of what is being typed as keeps the caret in sight.
func (p *Painter) entry(e *Entry, box image.Rectangle) {
	inner, start := box.Inset(p.px(3)), 0
	inner.Min.X += p.px(4)
	for start < e.Caret && p.body.width(e.Text[start:e.Caret]) > inner.Dx()-p.px(2) {
		_, size := utf8.DecodeRuneInString(e.Text[start:])
		start += size
	}
	fitting, used := p.body.fit(e.Text[start:], inner.Dx())
	if p.outline(box, p.px(5), p.theme.accent); e.Whole {
		p.fill(rect(inner.Min.X, inner.Min.Y, used, inner.Dy()), 0, p.theme.accent.Mul(0.35))
	}
	p.letters(p.body, e.Text[start:start+fitting], float32(inner.Min.X), middleOf(box), p.theme.ink)
	p.fill(rect(inner.Min.X+p.body.width(e.Text[start:e.Caret]), inner.Min.Y, p.px(1), inner.Dy()), 0, p.theme.ink)
}

func (p *Painter) readout(d *control.Declared, room image.Rectangle) {
	first, lines, beside := rect(room.Min.X, room.Min.Y, room.Dx(), p.px(rowHeight)), p.readoutLines(d, room.Dx()), ""
	if len(lines) == 0 {
		beside = d.Read().Text
	}
	p.nameAndValue(p.body, d.Name, beside, first, p.theme.faint)
	for i, text := range lines {
		p.write(p.body, text, room.Min.X, first.Max.Y+i*p.body.lineHeight()+p.px(6), room.Dx(), p.theme.ink)
	}
}

func (p *Painter) plotRow(place *Place, hover Part) {
	const words = "In picture"
	s, room, small := place.Control.Series, place.Room, p.smallText()
	width := small.width(words) + 2*small.size
	place.Box = rect(room.Max.X-width, room.Max.Y-p.px(20), width, p.px(18))
	p.chart(s, image.Rectangle{room.Min.Add(image.Pt(0, p.px(4))), image.Pt(room.Max.X, place.Box.Min.Y)}, p.body)
	p.lightUp(place.Box, false, hover == InBox)
	p.checkbox(small, words, place.Box, s.InPicture, p.theme.faint)
}
