package panel

import (
	"math"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/go-cugl/cugl/internal/property"
	"github.com/go-cugl/cugl/render/event"
	"github.com/go-cugl/cugl/viewer/internal/control"
	"github.com/go-cugl/cugl/viewer/internal/overlay"
)

func (n *Panel) beginEntry(item overlay.Item, text string) {
	n.Entry, n.untouched = overlay.Entry{Item: item, Text: text, Caret: len(text), Whole: true}, text
}

// finishEntry sends what was typed. A number that is none goes as it is, for the controller to refuse.
func (n *Panel) finishEntry() {
	d, text := n.Entry.Item.Control, n.Entry.Text
	if n.Entry = (overlay.Entry{}); d == nil || text == n.untouched {
		return
	}
	text = strings.TrimSpace(text)
	if number, err := strconv.ParseFloat(text, 32); d.Type == control.SliderType && err == nil && !math.IsNaN(number) && !math.IsInf(number, 0) {
		n.send(control.SetParameter(d.Name, float32(number)))
	} else {
		n.send(control.SetParameter(d.Name, text))
	}
}

func (n *Panel) edit(e *event.Event) {
	t := &n.Entry
	_, before := utf8.DecodeLastRuneInString(t.Text[:t.Caret])
	_, after := utf8.DecodeRuneInString(t.Text[t.Caret:])
	switch {
	case e.Kind == event.Text:
		if t.Whole || utf8.RuneCountInString(t.Text) < property.MaxText {
			replace(t, t.Caret, t.Caret, string(e.Rune))
		}
	case e.Key == event.KeyBackspace:
		replace(t, t.Caret-before, t.Caret, "")
	case e.Key == event.KeyDelete:
		replace(t, t.Caret, t.Caret+after, "")
	case e.Key == event.KeyHome, e.Key == event.KeyArrowLeft && t.Whole:
		t.Caret, t.Whole = 0, false
	case e.Key == event.KeyEnd, e.Key == event.KeyArrowRight && t.Whole:
		t.Caret, t.Whole = len(t.Text), false
	case e.Key == event.KeyArrowLeft:
		t.Caret -= before
	case e.Key == event.KeyArrowRight:
		t.Caret += after
	case e.Rune == 'a' && e.Mods&event.Control != 0:
		t.Whole = true
	case e.Key == event.KeyEscape:
		*t = overlay.Entry{}
	case isEnter(e) && !e.Repeat:
		n.finishEntry()
	case e.Key == event.KeyTab:
		n.Focus = t.Item
		n.finishEntry()
		n.navigate(e)
	}
}

// replace changes some bytes of an entry, or all of it if that is selected.
func replace(t *overlay.Entry, from, to int, text string) {
	if t.Whole {
		from, to = 0, len(t.Text)
	}
	t.Text, t.Caret, t.Whole = t.Text[:from]+text+t.Text[to:], from+len(text), false
}
