package scene

import (
	"errors"
	"math"

	"github.com/go-cugl/cugl/cudamem"
)

const (
	shownBins     = 256
	shownSurveyed = 1 << 21 // voxels
)

// Histogram counts a volume's finite values, without fill values such as 1e30.
type Histogram struct {
	// Span is the values at the centres of the first and the last bin, which also
	// count what lies beyond.
	Span   [2]float64
	Counts []uint32
	// Log says that the bins are spaced as a logarithmic style is. They then leave out what is not above 0.
	Log bool
}

// Histogram is taken on the device, from a sample if there are over two million
// voxels. It has up to 256 bins, and none before the first update or
// for a label map. It waits for the stream.
func (v *Volume) Histogram(stream *cudamem.Stream) (h Histogram, err error) {
	if err = v.check(); err == nil && v.field.Filled() && !v.field.Labels {
		if err = v.scene.mapper.Hold(stream); err == nil {
			h, err = v.histogram(stream)
		}
		err = errors.Join(err, v.scene.mapper.Release())
	}
	return h, failed("histogram", err)
}

func (v *Volume) histogram(stream *cudamem.Stream) (h Histogram, err error) {
	s, err := v.field.NewSurvey(stream, shownSurveyed, shownBins, v.style.Log)
	if err != nil {
		return h, err
	}
	defer func() { err = errors.Join(err, s.Close()) }()
	low, high, _, err := s.Span()
	if err != nil {
		return h, err
	}
	if v.style.Log {
		high = max(high, low+1e-3)
		counted, err := s.Count(shownBins, low, high)
		return Histogram{[2]float64{math.Exp2(low), math.Exp2(high)}, counted.Counts, true}, err
	}
	// A few far values would squeeze the rest into one bin.
	if b := v.fit.bounds; v.fit.state == fitted && low < b[1] && high > b[0] {
		low, high = max(low, b[0]-4*(b[1]-b[0])), min(high, b[1]+4*(b[1]-b[0]))
	}
	if low == high {
		high += max(math.Abs(low), 1)
	}
	bins := shownBins
	if quantum := v.field.Quantum(); quantum > 0 { // each bin takes as many whole numbers as the next
		width := quantum * math.Ceil(math.Max(math.Round((high-low)/quantum), 1)/(shownBins-1))
		bins = min(max(int(math.Ceil((high-low)/width-1e-6)), 1)+1, shownBins)
		high = low + width*float64(bins-1)
	}
	counted, err := s.Count(bins, low, high)
	return Histogram{[2]float64{low, high}, counted.Counts, false}, err
}
