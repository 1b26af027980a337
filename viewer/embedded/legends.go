package embedded

import (
	"cmp"
	"image"
	"slices"

	"github.com/go-cugl/cugl/scene"
	"github.com/go-cugl/cugl/viewer/internal/overlay"
)

// legends are the colour bars and lists of labels, in a strip to the right of the panes.
type legends struct {
	width int         // of the strip
	frame image.Point // the size that it was made for

	// Kept so that frames allocate nothing.
	sources []scene.ColorSource
	entries []overlay.Legend
	titles  []title
	colors  scene.Colormap
	labels  []scene.Label
}

// title is composed again only when its parts change.
type title struct {
	name, units, remark string
	text                string
}

func (t *title) compose(l scene.Layer, remark string) string {
	name, units := cmp.Or(l.Title(), l.Name()), l.Units()
	if *t != (title{name, units, remark, t.text}) {
		if *t = (title{name, units, remark, name}); units != "" {
			t.text += " (" + units + ")"
		}
		t.text += remark
	}
	return t.text
}

// findColorSources lists whose colours the panes show.
func (v *Viewer) findColorSources() error {
	s := &v.hud.legends
	s.sources = s.sources[:0]
	for i := range v.panes {
		view, err := v.viewOf(&v.panes[i])
		if err != nil {
			return err
		}
		s.sources = view.AppendColorSources(s.sources)
	}
	return nil
}

// gather makes the sources' entries, in the order of the layers.
func (s *legends) gather() {
	s.entries, s.colors, s.labels = s.entries[:0], s.colors[:0], s.labels[:0]
	order := func(c scene.ColorSource) int {
		if c.Sliced {
			return 2*c.Layer.ID() + 1
		}
		return 2 * c.Layer.ID()
	}
	slices.SortFunc(s.sources, func(a, b scene.ColorSource) int { return order(a) - order(b) })
	var last scene.Layer
	for _, source := range s.sources {
		entry, remark := s.entry(source), ""
		if len(entry.Colors)+len(entry.Labels) == 0 {
			continue
		}
		if source.Layer == last { // a volume's slices, after the volume
			if before := &s.entries[len(s.entries)-1]; before.Bounds == entry.Bounds && slices.Equal(before.Colors, entry.Colors) {
				continue
			}
			remark = ", slices"
		}
		if len(s.titles) == len(s.entries) {
			s.titles = append(s.titles, title{})
		}
		entry.Title = s.titles[len(s.entries)].compose(source.Layer, remark)
		s.entries, last = append(s.entries, entry), source.Layer
	}
}

func (s *legends) entry(source scene.ColorSource) (entry overlay.Legend) {
	if volume, ok := source.Layer.(*scene.Volume); ok && volume.IsLabelMap() {
		first := len(s.labels)
		s.labels = volume.AppendLabels(s.labels)
		entry.Labels = slices.DeleteFunc(s.labels[first:], func(l scene.Label) bool { return l.Hidden })
		return entry
	}
	entry.Colors, entry.Bounds, entry.Log = source.Legend(s.colors[len(s.colors):])
	first := len(s.colors)
	s.colors = append(s.colors, entry.Colors...) // in place, once the buffer has grown
	entry.Colors = s.colors[first:]
	return entry
}

// arrangeLegends reports whether that has moved the panes.
func (v *Viewer) arrangeLegends() (moved bool, err error) {
	s, size, width := &v.hud.legends, image.Pt(v.frame.Width, v.frame.Height), 0
	if v.shows(ColorBar) {
		if err := cmp.Or(v.beginPainting(), v.findColorSources()); err != nil {
			return false, err
		}
		count := len(s.entries)
		s.gather()
		width = v.hud.painter.ArrangeLegends(s.entries)
		// While data changes, the picture should not jump with each digit of a range.
		if _, _, passing := v.moment(); passing && width > 0 && size == s.frame && count == len(s.entries) {
			width = max(width, s.width)
		}
	}
	if moved, s.width, s.frame = width != s.width, width, size; moved {
		v.aim()
	}
	return moved, nil
}
