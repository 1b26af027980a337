package control

import (
	"fmt"
	"math"
	"slices"

	"github.com/go-cugl/cugl/internal/property"
)

const (
	maxBins = 512
	// MaxPoints is the longest Line: each bin's two points and a gap, and the latest.
	MaxPoints = 3*maxBins + 1
)

// Plot is how a series shows. The viewer's type of this name describes it.
type Plot struct {
	Name      string
	Units     string
	Min, Max  float64
	Log       bool
	Span      float64
	InPicture bool
}

func (p *Plot) check() error {
	if !(p.Span >= 0) || math.IsInf(p.Span, 0) {
		return fmt.Errorf("its Span %v must be finite, from 0 up", p.Span)
	}
	bounds := [2]float64{p.Min, p.Max}
	if err := property.Range[float64](math.Inf(-1)).Check(bounds); err != nil {
		return fmt.Errorf("its Min and Max: %w", err)
	}
	return property.CheckLog(p.Log, bounds)
}

// Series is a plot's points, in a fixed amount of memory. Once that is full,
// neighbours share a bin, which keeps the lowest and the highest, so no spike is lost.
type Series struct {
	Plot
	bins    []bin
	width   float64 // of a bin, in x
	latest  [2]float64
	shown   [2]float64   // the bounds of y, as last charted
	points  [][2]float64 // kept so that frames allocate nothing
	changed func()
}

type bin struct {
	start     float64
	low, high [2]float64 // whose y is NaN if it has only a gap
	gap       bool       // the line breaks after it
}

func (b *bin) join(later bin) {
	if later.low[1] < b.low[1] || math.IsNaN(b.low[1]) {
		b.low = later.low
	}
	if later.high[1] > b.high[1] || math.IsNaN(b.high[1]) {
		b.high = later.high
	}
	b.gap = b.gap || later.gap
}

func finite(n float64) bool { return !math.IsNaN(n) && !math.IsInf(n, 0) }

func (s *Series) drawable(y float64) bool { return finite(y) && (y > 0 || !s.Log) }

// Add ignores a point whose x is not finite, and starts afresh at one whose x has gone back.
func (s *Series) Add(x, y float64) {
	if !finite(x) {
		return
	}
	if len(s.bins) > 0 && x < s.latest[0] {
		s.Clear()
	}
	s.latest = [2]float64{x, y}
	next := bin{start: x, low: s.latest, high: s.latest}
	if !s.drawable(y) {
		next.low[1], next.high[1], next.gap = math.NaN(), math.NaN(), true
	}
	old := 0
	for s.Span > 0 && old < len(s.bins) && s.bins[old].start < x-s.Span {
		old++
	}
	if s.bins = slices.Delete(s.bins, 0, old); len(s.bins) == maxBins {
		s.coarsen()
	}
	s.put(next)
	s.changed()
}

func (s *Series) put(next bin) {
	if n := len(s.bins); n > 0 && (next.start-s.bins[n-1].start <= s.width || n == maxBins) {
		s.bins[n-1].join(next)
	} else {
		s.bins = append(s.bins, next)
	}
}

// coarsen frees at least half of the bins.
func (s *Series) coarsen() {
	const kept = maxBins / 2
	all := s.bins
	s.bins, s.width = all[:0], s.latest[0]/kept-all[0].start/kept // the difference itself may overflow
	for _, b := range all {
		s.put(b)
	}
}

// Clear drops every point.
func (s *Series) Clear() {
	s.bins, s.width = s.bins[:0], 0
	s.changed()
}

// Chart is a series, ready to draw.
type Chart struct {
	// Line is in fractions of X and Y, from the bottom left. A y that is NaN is a gap.
	// It is good until the series is next charted.
	Line [][2]float64
	X, Y [2]float64
}

// Chart allocates nothing.
func (s *Series) Chart() Chart {
	if len(s.bins) == 0 {
		return Chart{}
	}
	c := Chart{Line: s.line(), X: [2]float64{s.bins[0].start, s.latest[0]}}
	c.Y = s.bounds(c.Line)
	s.shown = c.Y
	scale := func(y float64) float64 { return y }
	if s.Log {
		scale = math.Log
	}
	for i, p := range c.Line {
		c.Line[i] = [2]float64{fraction(p[0], c.X[0], c.X[1]), fraction(scale(p[1]), scale(c.Y[0]), scale(c.Y[1]))}
	}
	return c
}

func fraction(n, low, high float64) float64 {
	if low/2 == high/2 && !math.IsNaN(n) {
		return 0.5
	}
	return min(max((n/2-low/2)/(high/2-low/2), 0), 1)
}

func (s *Series) line() [][2]float64 {
	line := s.points[:0]
	for _, b := range s.bins {
		if b.low[0] > b.high[0] {
			b.low, b.high = b.high, b.low
		}
		if !math.IsNaN(b.low[1]) {
			line = append(line, b.low, b.high)
		}
		if b.gap {
			line = append(line, [2]float64{b.start, math.NaN()})
		}
	}
	if s.drawable(s.latest[1]) {
		line = append(line, s.latest)
	}
	return slices.Compact(line)
}

func (s *Series) bounds(line [][2]float64) [2]float64 {
	if s.Min < s.Max {
		return [2]float64{s.Min, s.Max}
	}
	low, high := math.Inf(1), math.Inf(-1)
	for _, p := range line {
		if !math.IsNaN(p[1]) {
			low, high = min(low, p[1]), max(high, p[1])
		}
	}
	if low > high {
		return [2]float64{1, 1}
	}
	return [2]float64{low, high}
}
