package control

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/go-cugl/cugl/internal/testkit/devicetest"
)

func newSeries(p Plot) *Series {
	p.Name = "p"
	return devicetest.Must(new(Controller).AddPlot(p))
}

func TestALongSeriesKeepsItsSpikesInFixedMemory(t *testing.T) {
	s, random, x := newSeries(Plot{}), rand.New(rand.NewPCG(1, 2)), 0.0
	for ; x <= 1e6; x++ {
		s.Add(x, random.Float64()+map[float64]float64{250_000: 99, 700_000: -99}[x])
	}
	c := s.Chart()
	if len(c.Line) < maxBins/2 || cap(s.bins) != maxBins || cap(s.points) != MaxPoints || c.X != [2]float64{0, 1e6} {
		t.Errorf("%d points over %v, from room for %d bins", len(c.Line), c.X, cap(s.bins))
	}
	if !slices.Contains(c.Line, [2]float64{0.25, 1}) || !slices.Contains(c.Line, [2]float64{0.7, 0}) {
		t.Error("a spike is lost, or has moved")
	}
	for i := 1; i < len(c.Line); i++ {
		if step := c.Line[i][0] - c.Line[i-1][0]; step < 0 || step > 0.02 {
			t.Fatalf("x goes from %v to %v", c.Line[i-1][0], c.Line[i][0])
		}
	}
	devicetest.NoAllocations(t, func() error {
		for range 10_000 {
			x += 100
			s.Add(x, math.Log(random.Float64()-0.1))
		}
		s.Chart()
		return nil
	})
}

func TestASpanForgetsOldPoints(t *testing.T) {
	s := newSeries(Plot{Span: 5000})
	for x := range 100_001 {
		s.Add(float64(x), float64(x))
	}
	if c := s.Chart(); c.X[0] < 95_000 || c.X[0] > 95_050 || c.X != c.Y || c.X[1] != 100_000 {
		t.Errorf("x is %v and y is %v", c.X, c.Y)
	}
}

func TestChartsOfOddPoints(t *testing.T) {
	nan, huge := math.NaN(), math.MaxFloat64
	for name, c := range map[string]struct {
		plot   Plot
		points [][2]float64
		path   string
	}{
		"one":      {Plot{}, [][2]float64{{3, 7}}, "M500 500h0"},
		"gap":      {Plot{}, [][2]float64{{0, 0}, {1, 1}, {2, nan}, {3, math.Inf(1)}, {4, 2}}, "M0 1000h0L250 500M1000 0h0"},
		"only NaN": {Plot{}, [][2]float64{{0, nan}, {1, nan}}, ""},
		"bad x":    {Plot{}, [][2]float64{{0, 0}, {nan, 5}, {math.Inf(1), 5}, {1, 1}}, "M0 1000h0L1000 0"},
		"restart":  {Plot{}, [][2]float64{{0, 9}, {5, 9}, {0, 1}, {1, 0}}, "M0 0h0L1000 1000"},
		"log":      {Plot{Log: true}, [][2]float64{{0, 1}, {1, 10}, {2, 0}, {4, 100}}, "M0 1000h0L250 500M1000 0h0"},
		"limits":   {Plot{Min: 0, Max: 10}, [][2]float64{{0, -5}, {1, 2}, {2, 50}}, "M0 1000h0L500 800L1000 0"},
		"huge":     {Plot{}, [][2]float64{{-huge, -huge}, {0, 0}, {huge, huge}}, "M0 1000h0L500 500L1000 0"},
	} {
		s := newSeries(c.plot)
		for _, p := range c.points {
			s.Add(p[0], p[1])
		}
		if got := svgPath(s.Chart().Line); got != c.path {
			t.Errorf("%s: got %q, want %q", name, got, c.path)
		}
	}
}

func TestNumbersHaveTheDigitsThatTheirScaleNeeds(t *testing.T) {
	for want, given := range map[string][2]float64{"0.3333": {1.0 / 3, 1}, "123457": {123456.7, 1e6}, "1.00000123": {1.00000123456, 2e-7}, "NaN": {math.NaN(), 1}, "0": {}} {
		if got := string(AppendNumber(nil, given[0], given[1])); got != want {
			t.Errorf("%v gives %s, want %s", given, got, want)
		}
	}
}
