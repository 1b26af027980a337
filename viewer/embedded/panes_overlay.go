package embedded

import (
	"math"
	"strconv"

	"github.com/go-gl/mathgl/mgl32"
	"github.com/go-gl/mathgl/mgl64"
)

// isMarked is whether a pane names a patient's directions. The whole scene's does
// with the axes in a parallel projection, as when it faces a slice.
func (v *Viewer) isMarked(p *pane) bool {
	c := &v.control
	return !c.Panes.NoMarks && (p.sliced || p.camera.Ortho && Overlay(c.Overlays)&Axes != 0) && c.Oriented()
}

// paintPane adds a pane's crosshair, marks and name.
func (v *Viewer) paintPane(p *pane) {
	c, several := &v.control, len(v.panes) > 1
	if several && !c.Panes.NoCrosshair {
		v.paintCursor(p)
	}
	if v.isMarked(p) {
		v.hud.painter.Marks(p.area, p.marks())
	}
	if p.sliced && !c.Panes.NoMarks && (several || Overlay(c.Overlays)&Axes != 0) {
		kept := &v.cuts[p.kind]
		if kept.name == "" || kept.index != p.section.Index {
			kept.index, kept.name = p.section.Index, p.kind.String()+" "+strconv.Itoa(p.section.Index)
		}
		v.hud.painter.SliceName(p.area, kept.name, int(p.kind))
	}
}

// paintCursor draws on a slice the lines where the other two cross it.
func (v *Viewer) paintCursor(p *pane) {
	cursor, _ := v.control.Cursor()
	at, ahead := p.pixelOf(cursor)
	if !p.sliced {
		if ahead {
			v.hud.painter.Cursor(p.area, at)
		}
		return
	}
	s := &p.section
	for i, step := range s.Steps {
		v.hud.painter.Crosshair(p.area, at, mgl32.Vec2{float32(step.Dot(s.Right) / p.unit), float32(-step.Dot(s.Up) / p.unit)}, int(s.Axes[1-i]))
	}
}

// marks name the directions of the left, right, top and bottom edge.
func (p *pane) marks() [4]string {
	view := p.camera.ExactView()
	right, up := view.Row(0).Vec3(), view.Row(1).Vec3()
	return [4]string{mark(right.Mul(-1)), mark(right), mark(up), mark(up.Mul(-1))}
}

// markPairs has a patient's directions, each alone and then before each other.
var markPairs = func() (pairs [6][6]string) {
	const letters = "RLAPSI"
	for first := range pairs {
		for second := range pairs {
			if pairs[first][second] = letters[first:][:1]; second != first {
				pairs[first][second] += letters[second:][:1]
			}
		}
	}
	return pairs
}()

// mark names a direction of length 1. One that leans towards a second axis by over 22.5 degrees has two letters.
func mark(direction mgl64.Vec3) string {
	share := func(letter int) float64 { return direction[letter/2] * float64(1-letter%2*2) }
	first := 0
	for letter := range markPairs {
		if share(letter) > share(first) {
			first = letter
		}
	}
	second, most := first, math.Sin(math.Pi/8)
	for letter := range markPairs {
		if letter != first && share(letter) > most {
			second, most = letter, share(letter)
		}
	}
	return markPairs[first][second]
}
