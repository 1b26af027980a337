package panel

import (
	"image"
	"math"

	"github.com/go-cugl/cugl/render/event"
	"github.com/go-cugl/cugl/viewer/internal/control"
	"github.com/go-cugl/cugl/viewer/internal/overlay"
)

// point leaves a drag to whatever it began on.
func (n *Panel) point(e *event.Event) (taken bool) {
	pixel := image.Pt(int(math.Floor(e.X)), int(math.Floor(e.Y)))
	if n.pointer = pixel; e.Kind == event.Leave {
		n.pointer = image.Point{} // which no panel covers
	}
	spot, first := n.At(n.pointer), e.Kind == event.MouseDown && e.Held&(e.Held-1) == 0
	if first {
		n.press(spot, pixel, e.Held == event.Left)
	}
	dragging := e.Held != 0 || e.Kind == event.MouseUp
	switch {
	case !dragging && e.Kind == event.Scroll && spot.Part != overlay.Outside:
		n.Scroll -= int(math.Round(e.DY * float64(n.Header.Dy()) * 1.5))
		n.changes++
	case e.Kind == event.MouseUp && e.Held == 0:
		n.release(spot)
	case e.Held&event.Left != 0 && (first || e.Kind == event.MouseMove):
		n.drag(pixel)
	}
	if taken = spot.Part != overlay.Outside; dragging {
		taken = n.grabbed.Part != overlay.Outside
	}
	if n.held = e.Held != 0; !n.held {
		n.grabbed = overlay.Spot{}
	}
	n.hover()
	return taken
}

// hover lights up what is under the mouse, or else what it drags.
func (n *Panel) hover() {
	spot := n.grabbed
	if !n.held {
		spot = n.At(n.pointer)
	}
	if spot != n.Hover {
		n.Hover = spot
		n.changes++
	}
}

func (n *Panel) press(spot overlay.Spot, pixel image.Point, left bool) {
	if !left && spot.Part != overlay.Outside {
		spot = overlay.Spot{Part: overlay.Margin}
	}
	if spot.Part != overlay.Outside || n.Focus != (overlay.Item{}) || n.Entry != (overlay.Entry{}) || n.expanded != nil {
		n.changes++
	}
	if spot != (overlay.Spot{Item: n.Entry.Item, Part: overlay.InBox}) {
		n.finishEntry()
	}
	if spot.Part == overlay.Outside {
		n.expanded = nil
	}
	n.grabbed, n.Focus, n.gestures = spot, overlay.Item{}, n.gestures+1
	if n.grabbedY = pixel.Y - n.Thumb.Min.Y; !pixel.In(n.Thumb) {
		n.grabbedY = n.Thumb.Dy() / 2
	}
}

func (n *Panel) drag(pixel image.Point) {
	if travel := n.List.Dy() - n.Thumb.Dy(); n.grabbed.Part == overlay.ScrollBar && travel > 0 {
		n.Scroll = (pixel.Y - n.grabbedY - n.List.Min.Y) * (n.Length - n.List.Dy()) / travel
		n.changes++
	}
	for _, place := range n.Places {
		if d := place.Control; n.grabbed == (overlay.Spot{Item: place.Item, Part: overlay.Body}) && !place.Track.Empty() && n.has(place.Item) {
			n.slide(d, d.Limits[0]+(d.Limits[1]-d.Limits[0])*float64(pixel.X-place.Track.Min.X)/float64(place.Track.Dx()))
		}
	}
}

// release makes a click if the mouse is still where the button went down.
func (n *Panel) release(spot overlay.Spot) {
	if spot != n.grabbed || spot.Part == overlay.Outside {
		return
	}
	n.changes++
	switch d := spot.Control; {
	case spot.Part == overlay.Header:
		n.fold(n.Open)
	case !n.has(spot.Item):
	case spot.Item == n.Entry.Item:
		n.Entry.Whole = false
	case d == nil && spot.Part == overlay.InBox:
		n.toggleLayer(spot.Layer)
	case d == nil || spot.Part == overlay.InBox || d.Type != control.SliderType && d.Type != control.PlotType:
		n.activate(spot.Item)
	}
}
