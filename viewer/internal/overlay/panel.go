package overlay

import (
	"image"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/go-cugl/cugl/scene"
	"github.com/go-cugl/cugl/viewer/internal/control"
)

const panelWidth, headerHeight, panelPad = 256, 30, 12

// Item is one row of a panel: a control, an option of a choice, or a layer. The zero one is none.
type Item struct {
	Control *control.Declared
	Option  int // counted from 1
	Layer   scene.Layer
}

// Panel is the window's list of controls and layers.
type Panel struct {
	Items    []Item
	Selected scene.Layer
	Open     bool
	Hover    Spot
	Focus    Item // has the keyboard
	Entry    Entry
	Scroll   int  // in pixels; painting keeps it within the list
	Reveal   Item // painting scrolls to it, once

	// Painting sets the rest.
	Room, Header, List, Thumb image.Rectangle // the Thumb is the scroll bar's
	Places                    []Place         // of the Items
	Length                    int             // of the whole list
}

// Entry is what is being typed into an item.
type Entry struct {
	Item  Item
	Text  string
	Caret int  // in bytes
	Whole bool // all is selected
}

// Place is where an item was painted.
type Place struct {
	Item
	Room  image.Rectangle
	Box   image.Rectangle // its check box, or the field for its value
	Track image.Rectangle // a slider's, between the knob's two ends
}

// Spot is a part of a panel.
type Spot struct {
	Item
	Part Part
}

// Part says what a Spot is on.
type Part uint8

// The parts. A row's is Body unless it is in its Box.
const (
	Outside Part = iota
	Margin
	Header
	ScrollBar
	Body
	InBox
)

// At goes by the panel as it was last painted.
func (n *Panel) At(pixel image.Point) Spot {
	switch {
	case !pixel.In(n.Room):
		return Spot{}
	case pixel.In(n.Header):
		return Spot{Part: Header}
	case !pixel.In(n.List):
		return Spot{Part: Margin}
	case !n.Thumb.Empty() && pixel.X >= n.Thumb.Min.X:
		return Spot{Part: ScrollBar}
	}
	for _, place := range n.Places {
		if pixel.In(place.Box) {
			return Spot{place.Item, InBox}
		} else if pixel.In(place.Room) {
			return Spot{place.Item, Body}
		}
	}
	return Spot{Part: Margin}
}

// CornerEnd is how far down the timing, the step and a slice's name reach at the top left, since Begin.
func (p *Painter) CornerEnd() int { return p.cornerEnd }

// FitsPanel is whether an open panel would leave most of the picture free.
func (p *Painter) FitsPanel() bool { return p.width > 2*p.px(panelWidth) }

// Panel paints n at the left, from top down to the axes that are to be avoided. Its Room is empty if there is none.
func (p *Painter) Panel(n *Panel, top int) {
	free := image.Rectangle{image.Pt(p.margin(), max(top+p.px(8), p.margin())), image.Pt(p.margin()+p.px(panelWidth), p.height-p.margin())}
	for _, other := range p.taken {
		if free.Overlaps(other) && other.Min.Y-free.Min.Y > p.px(200) {
			free.Max.Y = other.Min.Y
		}
	}
	n.Room, n.Header, n.List, n.Thumb, n.Places = image.Rectangle{}, image.Rectangle{}, image.Rectangle{}, image.Rectangle{}, n.Places[:0]
	if free.Max.X > p.width || free.Dy() < p.px(3*headerHeight) {
		return
	}
	const title = "Controls"
	n.Header = rect(free.Min.X, free.Min.Y, p.px(42)+p.strong.width(title), p.px(headerHeight))
	if n.Room = n.Header; n.Open {
		n.Header.Max.X = free.Max.X
		p.layItems(n, image.Rectangle{image.Pt(free.Min.X, n.Header.Max.Y), free.Max.Sub(image.Pt(0, p.px(6)))})
		n.Room.Max = n.List.Max.Add(image.Pt(0, p.px(6)))
	}
	p.card(n.Room, p.theme.sheet)
	ink, y := p.theme.faint, middleOf(n.Header)
	if n.Hover.Part == Header {
		ink = p.theme.ink
	}
	p.chevron(n.Header.Min.X+p.px(17), y, n.Open, ink)
	if p.write(p.strong, title, n.Header.Min.X+p.px(30), y, n.Header.Dx(), ink); n.Open {
		p.writeBefore(p.smallText(), "F2", n.Header.Max.X-p.px(panelPad), y, p.theme.faint.Mul(0.7))
		p.paintItems(n)
	}
}

// layItems places the items in as much of a room as they need, scrolled.
func (p *Painter) layItems(n *Panel, room image.Rectangle) {
	pad, y := p.px(panelPad), 0
	for i, item := range n.Items {
		if item.Layer != nil && i > 0 && n.Items[i-1].Layer == nil {
			y += p.px(10) // for a rule
		}
		height := p.itemHeight(item, room.Dx()-2*pad)
		n.Places = append(n.Places, Place{Item: item, Room: rect(room.Min.X+pad, y, room.Dx()-2*pad, height)})
		if y += height; item == n.Reveal {
			n.Scroll = min(max(n.Scroll, y-room.Dy()), y-height)
		}
	}
	n.List, n.Length, n.Reveal = rect(room.Min.X, room.Min.Y, room.Dx(), min(y, room.Dy())), y, Item{}
	hidden := n.Length - n.List.Dy()
	n.Scroll = min(max(n.Scroll, 0), hidden)
	for i := range n.Places {
		n.Places[i].Room = n.Places[i].Room.Add(image.Pt(0, room.Min.Y-n.Scroll))
	}
	if hidden > 0 {
		length := max(n.List.Dy()*n.List.Dy()/n.Length, p.px(24))
		n.Thumb = rect(room.Max.X-pad*3/4, room.Min.Y+(n.List.Dy()-length)*n.Scroll/hidden, pad*3/4, length)
	}
}

func (p *Painter) paintItems(n *Panel) {
	p.prepareNumbers(p.body)
	first := len(p.shapes)
	for i := range n.Places {
		place := &n.Places[i]
		if !place.Room.Overlaps(n.List) {
			continue
		}
		if place.Layer != nil && i > 0 && n.Places[i-1].Layer == nil {
			p.fill(rect(place.Room.Min.X, place.Room.Min.Y-p.px(5), place.Room.Dx(), p.px(1)), 0, p.theme.edge)
		}
		if p.paintItem(n, place); place.Item == n.Focus {
			p.outline(p.widened(place.Room), p.px(5), p.theme.accent)
		}
	}
	p.clip = [4]int32{int32(first), int32(len(p.shapes)), int32(n.List.Min.Y), int32(n.List.Max.Y)}
	if !n.Thumb.Empty() {
		ink := p.theme.faint.Mul(0.45)
		if n.Hover.Part == ScrollBar {
			ink = p.theme.faint
		}
		p.fill(rect(n.Thumb.Min.X+p.px(3), n.Thumb.Min.Y, p.px(4), n.Thumb.Dy()), p.px(2), ink)
	}
}

// widened reaches into the margins, for what lies behind a row.
func (p *Painter) widened(row image.Rectangle) image.Rectangle {
	return rect(row.Min.X-p.px(4), row.Min.Y, row.Dx()+2*p.px(4), row.Dy())
}

// chevron points down, or else to the right.
func (p *Painter) chevron(x, y int, down bool, color mgl32.Vec4) {
	middle, along, across := mgl32.Vec2{float32(x), float32(y)}, mgl32.Vec2{2 * p.scale, 0}, mgl32.Vec2{0, 4 * p.scale}
	if down {
		along, across = mgl32.Vec2{0, along[0]}, mgl32.Vec2{across[1], 0}
	}
	p.stroke(middle.Add(along), middle.Sub(along).Add(across), 0.8*p.scale, color)
	p.stroke(middle.Add(along), middle.Sub(along).Sub(across), 0.8*p.scale, color)
}
