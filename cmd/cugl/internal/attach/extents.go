package attach

import (
	"cmp"

	"github.com/go-cugl/cugl/cudamem"
	"github.com/go-cugl/cugl/internal/core"
	"github.com/go-cugl/cugl/internal/wide"
	"github.com/go-cugl/cugl/internal/wire"
	"github.com/go-cugl/cugl/kernels/builtin/gather"
)

// extents has the ends of what a layer is fitted to: x, y and z, the values, and the sizes that follow.
type extents [8]wide.Ends

const valueEnds = 3

// partEnds is where in extents the parts go that have a say in the fit.
var partEnds = map[wire.Kind]int{wire.Values: 4, wire.Radii: 5, wire.Directions: 6, wire.Scales: 7}

// extents covers all of a layer's pieces, and waits for the stream.
func (r *reader) extents(from Memory, l *Layer) (e extents, err error) {
	stream := (*cudamem.Stream)(r.stream)
	err = r.ranks.SetBytes(stream, 0)
	for i := 0; i < len(l.Parts) && err == nil; i++ {
		p := &l.Parts[i]
		layout, grid := p.threads()
		at, counts := partEnds[p.Kind]
		measure, width := gather.MeasureOne, 1
		switch {
		case p.Kind.IsPart() && !counts:
			continue
		case !p.Kind.IsPart() && isGrid(p.Kind):
			at = valueEnds
		case !p.Kind.IsPart():
			measure, width = gather.MeasureFour, 4
			if !l.valuesFollow() {
				layout.Channels = min(layout.Channels, 3)
			}
		}
		if width == 1 && layout.Channels > 1 {
			layout.Magnitude = 1
		}
		err = measure(r.stream, grid, core.RegionOf(r.ranks).Slice(at, at+width), slotOf(from, p), layout)
	}
	err = cmp.Or(err, cudamem.Copy(stream, cudamem.Host(r.hostRanks[:]), r.ranks))
	for i := range e {
		e[i] = r.hostRanks[i].Ends()
	}
	return e, err
}

// fit is what a layer's bounds and automatic range were made for.
type fit [len(extents{})][2]float64

// fit leaves out fill values and, of so many loose points, one that has strayed.
func (e *extents) fit(loose int) (f fit) {
	low, high := wide.Crowd([3]wide.Ends(e[:]), loose)
	for i := range f {
		if i < valueEnds {
			f[i] = [2]float64{low[i], high[i]}
		} else {
			f[i][0], f[i][1] = e[i].Bulk()
		}
	}
	return f
}

// outgrew reports whether a range that was fitted to other values has become useless, or a point has
// left its box. Lesser changes of the values do not count, so that colours mostly keep their meaning.
func (f *fit) outgrew(was *fit) bool {
	for i, now := range f {
		width, slack := was[i][1]-was[i][0], 0.25
		if i < valueEnds {
			slack = 0
		}
		if now[0] < was[i][0]-slack*width || now[1] > was[i][1]+slack*width || now[1]-now[0] < width/3 {
			return true
		}
	}
	return false
}
