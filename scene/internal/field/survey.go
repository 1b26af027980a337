package field

import (
	"errors"
	"math"
	"slices"

	"github.com/go-cugl/cugl/cudamem"
	"github.com/go-cugl/cugl/internal/core"
	"github.com/go-cugl/cugl/kernels/builtin/voxels"
	"github.com/go-cugl/cugl/scene/internal/space"
)

// MaxSurveyed is the most voxels that a fit looks at; larger fields are sampled.
var MaxSurveyed = 1 << 24

// MostBins is the most that a survey counts in.
const MostBins = voxels.MostBins

// Survey takes statistics of a field's values on the device. Each waits for the stream.
type Survey struct {
	Voxels int  // that are picked, whether they count or not
	Plain  bool // Span found at most three different values
	// Infinite says whether Span found an infinity below and above. A logarithm makes one of 0.
	Infinite [2]bool

	field            *Field
	stream           *cudamem.Stream
	picked           voxels.Survey
	slope, intercept float64 // from what the kernels read to what is surveyed
	counts           core.Region
	host             []uint32
}

// NewSurvey picks about most voxels, and counts them in up to so many bins, at least 4.
// With log, it is of their base-2 logarithms. It must be closed.
func (f *Field) NewSurvey(stream *cudamem.Stream, most, bins int, log bool) (*Survey, error) {
	f = f.surveyed()
	stride := int(math.Ceil(math.Cbrt(float64(f.size[0]*f.size[1]*f.size[2]) / float64(most))))
	infinity := float32(math.Inf(1))
	picks := func(axis int) int { return (f.size[axis] + stride - 1) / stride }
	counts, err := f.stage.Device.Allocate(core.ElementFor[uint32](), [3]int{bins}, false)
	s := &Survey{
		Voxels: picks(0) * picks(1) * picks(2), field: f, stream: stream,
		picked: voxels.Survey{Size: space.Int3(f.size), Stride: int32(stride), Above: -infinity, Below: infinity},
		counts: counts, host: make([]uint32, bins),
	}
	if s.slope, s.intercept = f.Meaning(); log {
		before, offset := space.Logarithm(s.slope, s.intercept)
		s.picked.Log, s.slope, s.intercept = voxels.Logarithm(before), 1, offset
	}
	return s, err
}

func (s *Survey) value(reading float32) float64 {
	if s.picked.Log.Scale != 0 {
		return float64(reading) + s.intercept
	}
	return s.field.Value(reading)
}

func (s *Survey) reading(value float64) float32 { return float32((value - s.intercept) / s.slope) }

// Close frees the counts on the device.
func (s *Survey) Close() error { return s.counts.Close() }

// readingsExtent waits for the least and greatest finite reading, or zeros.
func (f *Field) readingsExtent(stream *cudamem.Stream) (least, greatest float32, err error) {
	s, err := f.NewSurvey(stream, MaxSurveyed, 4, false)
	if err == nil {
		least, greatest, err = s.extent(s.picked)
	}
	return least, greatest, errors.Join(err, s.Close())
}

// Span narrows the survey to leave out fill values, such as 1e30 or -999: single
// values at either end, far from all others. It gives the ends of what is left,
// and whether there were fill values below and above.
func (s *Survey) Span() (low, high float64, fills [2]bool, err error) {
	least, greatest, err := s.withoutFills()
	low, high = s.value(least), s.value(greatest)
	fills = [2]bool{space.Finite(s.picked.Above), space.Finite(s.picked.Below)}
	if s.slope < 0 {
		slices.Reverse(s.Infinite[:])
		return high, low, [2]bool{fills[1], fills[0]}, err
	}
	return low, high, fills, err
}

func (s *Survey) withoutFills() (least, greatest float32, err error) {
	if least, greatest, err = s.extent(s.picked); err != nil {
		return 0, 0, err
	}
	for round := range 4 {
		between := s.picked
		between.Above, between.Below = least, greatest
		low, high, err := s.extent(between)
		if s.Plain = low == high && round == 0; err != nil || low == high {
			return least, greatest, err
		}
		far := func(end, next float32) bool {
			spans := 200.0
			if s.value(end) < min(s.value(next), 0) { // as nearly every fill value near the data is
				spans = 20
			}
			return math.Abs(float64(end)-float64(next)) > spans*(float64(high)-float64(low))
		}
		farBelow, farAbove := far(least, low), far(greatest, high)
		if farBelow {
			s.picked.Above, least = least, low
		}
		if farAbove {
			s.picked.Below, greatest = greatest, high
		}
		if !farBelow && !farAbove {
			break
		}
	}
	return least, greatest, nil
}

// extent is the least and greatest reading, or zeros if there is none.
func (s *Survey) extent(picked voxels.Survey) (least, greatest float32, err error) {
	err = s.read(tally{Kind: findExtent, Picked: picked})
	if s.Infinite = [2]bool{s.host[2] != 0, s.host[3] != 0}; err != nil || s.host[1] == 0 {
		return 0, 0, err
	}
	return -Unrank(s.host[0]), Unrank(s.host[1]), nil
}

// Count is the histogram between two values.
func (s *Survey) Count(bins int, low, high float64) (Histogram, error) {
	first, perReading := (low-s.intercept)/s.slope, s.slope/(high-low)*float64(bins-1)
	err := s.read(tally{countValues, s.picked, [3]float64{float64(bins), first, perReading}})
	return Histogram{low, high, slices.Clone(s.host[:bins])}, err
}

// Roughness is the mean squared difference between neighbours, on the scale of [Histogram.Variance].
func (s *Survey) Roughness(low, high float64) (float64, error) {
	err := s.read(tally{sumRoughness, s.picked, [3]float64{float64(s.reading(low)), float64(s.reading(high))}})
	return float64(math.Float32frombits(s.host[1]) / math.Float32frombits(s.host[0])), err
}

// BrightestSpot is the value of the spot that lies farthest past a threshold, on
// one side of the ground, or else the ground. It looks at every voxel.
func (s *Survey) BrightestSpot(sign, ground, threshold float64) (float64, error) {
	all := s.picked
	all.Stride = 1
	way := float32(math.Copysign(1, sign*s.slope))
	err := s.read(tally{findSpot, all, [3]float64{float64(way), float64(s.reading(ground)), float64(s.reading(threshold))}})
	if err != nil || s.host[0] == 0 {
		return ground, err
	}
	return s.value(way * Unrank(s.host[0])), nil
}

// read leaves a tally of the whole field in host.
func (s *Survey) read(t tally) error {
	clear(s.host)
	return s.field.take(s.stream, t, s.counts, func(words []uint32) {
		for i, word := range words {
			switch t.Kind {
			case countValues:
				s.host[i] += word
			case sumRoughness:
				s.host[i] = math.Float32bits(math.Float32frombits(s.host[i]) + math.Float32frombits(word))
			default:
				s.host[i] = max(s.host[i], word)
			}
		}
	})
}

// Unrank undoes rank of voxels.cu.
func Unrank(rank uint32) float32 {
	return math.Float32frombits(rank ^ (uint32(int32(^rank)>>31) | 1<<31))
}
