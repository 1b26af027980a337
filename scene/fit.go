package scene

import (
	"errors"
	"math"
	"slices"

	"github.com/go-cugl/cugl/cudamem"
	"github.com/go-cugl/cugl/scene/internal/field"
	"github.com/go-cugl/cugl/scene/internal/raycast"
	"github.com/go-cugl/cugl/scene/internal/space"
)

type fitState uint8

const (
	unfitted    fitState = iota
	provisional          // the data was constant, so fit again when it changes
	fitted
)

var ramp = Curve{{0, 0}, {0.5, 0.2}, {1, 0.6}}

// fit is the defaults that suit a volume's values.
type fit struct {
	state    fitState
	revision int // of the field
	log      bool
	ids      []int64 // of a label map
	bounds   [2]float64
	opacity  Curve
	iso      float64
	fills    [2]bool // there are fill values below the range, and above it
	sparse   bool    // most voxels are not finite
	plain    bool    // there were too few different values to tell a fill value from data
}

const histogramBins = field.MostBins

// fitField waits for the stream.
func fitField(stream *cudamem.Stream, voxels *field.Field, log bool) (f fit, err error) {
	if voxels.Labels {
		f = fit{state: fitted, revision: voxels.Revision(), log: log}
		if f.ids, err = voxels.IDs(stream); len(f.ids) < 2 {
			f.state = provisional
		}
		return f, err
	}
	s, err := voxels.NewSurvey(stream, field.MaxSurveyed, histogramBins, log)
	if err != nil {
		return f, err
	}
	defer func() { err = errors.Join(err, s.Close()) }()
	low, high, fills, err := s.Span()
	switch {
	case err != nil:
	case log:
		f, err = fitLogarithms(s, low, high)
	default:
		f, err = fitTo(s, low, high)
	}
	if err == nil {
		// A background of infinities, such as the logarithms of 0, is one of fill values.
		f.hideEnds([2]bool{fills[0] || s.Infinite[0], fills[1] || s.Infinite[1] && f.sparse})
		f.plain, f.revision, f.log = s.Plain, voxels.Revision(), log
	}
	return f, err
}

// due reports whether the voxels must be fitted before the fit is used.
func (f *fit) due(voxels *field.Field, log bool) bool {
	return f.state == unfitted || f.log != log || f.state == provisional && f.revision != voxels.Revision()
}

// fitLogarithms is fitTo for a survey of them. No value is a background there.
func fitLogarithms(s *field.Survey, low, high float64) (fit, error) {
	if low == high {
		return fit{state: provisional, bounds: [2]float64{math.Exp2(low) / 10, math.Exp2(low)}, opacity: ramp, iso: math.Exp2(low) / 2}, nil
	}
	h, err := s.Count(histogramBins, low, high)
	from, to := h.Trimmed()
	if from == to {
		from, to = 0, len(h.Counts)-1
	}
	start := min(max(float32(h.Quantile(0, 0.5)-from)/float32(to-from), 0), 0.75)
	return fit{
		state: fitted, bounds: [2]float64{math.Exp2(h.Value(from)), math.Exp2(h.Value(to))}, iso: math.Exp2(h.Split(from, to+1)),
		opacity: Curve{{start, 0}, {start + 0.4*(1-start), 0.05}, {1, 0.6}},
	}, err
}

// fitTo fits values from low to high.
func fitTo(s *field.Survey, low, high float64) (f fit, err error) {
	if low == high {
		f = fit{state: provisional, bounds: [2]float64{min(low, 0), max(high, 0)}, opacity: ramp, iso: high / 2}
		if high == 0 {
			f.bounds[1], f.iso = 1, 0.5
		}
		return f, nil
	}
	h, err := s.Count(histogramBins, low, high)
	if err == nil {
		h, err = s.PastOutliers(h)
	}
	if err != nil {
		return fit{}, err
	}
	dropPadding(h)
	f = fitHistogram(h)
	// Where most voxels are missing, as in a thresholded map, they are the background.
	f.sparse = h.Total(0, len(h.Counts)) < float64(s.Voxels)/2
	if f.sparse && math.Abs(h.Value(h.Peak())) > (f.bounds[1]-f.bounds[0])/100 {
		for i := range f.opacity {
			f.opacity[i].Opacity = max(f.opacity[i].Opacity, 0.15)
		}
		return f, nil
	}
	return fitSpots(s, f, h)
}

// dropPadding forgets the value, such as -3024, that a CT scanner puts outside
// its field of view. It would pass for the background, and leave the air opaque.
func dropPadding(h field.Histogram) {
	const padding, airFrom, airTo = -1500, -1100, -900
	all := h.Total(0, len(h.Counts))
	if h.Low > padding || h.High < 0 || float64(h.Counts[0]) < 0.001*all {
		return
	}
	from, to := h.Bin(airFrom), h.Bin(airTo)
	if from > 0 && h.Total(from, to) > max(0.02*all, 4*h.Total(1, from)) {
		clear(h.Counts[:from])
	}
}

// hideEnds makes values beyond the range transparent, where they are fill values.
func (f *fit) hideEnds(fills [2]bool) {
	const sliver = 2.0 / raycast.Bins
	f.fills = fills
	inside := slices.DeleteFunc(slices.Clone(f.opacity), func(p CurvePoint) bool { return p.At <= sliver || p.At >= 1-sliver })
	f.opacity = slices.Concat(
		Curve{{sliver / 2, f.opacity.at(0) * space.Flag(!fills[0])}, {sliver, f.opacity.at(sliver)}}, inside,
		Curve{{1 - sliver, f.opacity.at(1 - sliver)}, {1 - sliver/2, f.opacity.at(1) * space.Flag(!fills[1])}})
}

// fitHistogram hides the background, which is the commonest value, and lets opacity rise away from it.
func fitHistogram(h field.Histogram) fit {
	low, high := h.Trimmed()
	peak := h.Peak()
	f := fit{state: fitted, bounds: [2]float64{h.Value(low), h.Value(high)}}
	if low == high {
		f.bounds = [2]float64{h.Low, h.High}
	}
	width := f.bounds[1] - f.bounds[0]
	position := func(bin int) float32 { return float32((h.Value(bin) - f.bounds[0]) / width) }

	// Signed values spread to both sides of a background of 0. CT has air at -1000
	// and water at 0, but its air is never rare.
	reach := max(-f.bounds[0], f.bounds[1])
	if math.Abs(h.Value(peak)) < 0.05*width && min(-f.bounds[0], f.bounds[1]) > reach/4 &&
		h.Total(0, low+(peak-low)/4) < 0.1*h.Total(0, len(h.Counts)) {
		f.bounds, f.iso = [2]float64{-reach, reach}, reach/3
		f.opacity = Curve{{0, 0.6}, {0.25, 0.15}, {0.42, 0}, {0.58, 0}, {0.75, 0.15}, {1, 0.6}}
		return f
	}

	f.iso = h.Split(low, high+1)
	if position(peak) > 0.8 && h.Total(0, low+(high-low)/4) < 0.2*h.Total(0, len(h.Counts)) {
		// Dark things on a bright ground, as in bright-field microscopy.
		end := position(peak) - 0.1
		f.opacity = Curve{{0, 0.8}, {0.7 * end, 0.25}, {end, 0}}
		return f
	}
	start := min(max(position(peak)+0.1, position(h.Quantile(0, 0.5))), 0.75)
	f.opacity = Curve{{start, 0}, {start + 0.3*(1-start), 0.25}, {1, 0.8}}
	return f
}
