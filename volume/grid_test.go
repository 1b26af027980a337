package volume

import (
	"math"
	"testing"
)

func TestEveryType(t *testing.T) {
	for typ, c := range map[Type]struct {
		values    any // low, low+2, high, high
		low, high float64
	}{
		Uint8: {[]uint8{1, 3, 255, 255}, 1, 255}, Int8: {[]int8{-128, -126, 127, 127}, -128, 127},
		Uint16: {[]uint16{1, 3, 65535, 65535}, 1, 65535}, Int16: {[]int16{-9, -7, 32767, 32767}, -9, 32767},
		Uint32:  {[]uint32{1, 3, math.MaxUint32, math.MaxUint32}, 1, math.MaxUint32},
		Int32:   {[]int32{-9, -7, math.MaxInt32, math.MaxInt32}, -9, math.MaxInt32},
		Uint64:  {[]uint64{1, 3, math.MaxUint64, math.MaxUint64}, 1, math.MaxUint64},
		Int64:   {[]int64{-9, -7, math.MaxInt64, math.MaxInt64}, -9, math.MaxInt64},
		Float16: {[]uint16{0x3c00, 0x4200, 0x7bff, 0x7bff}, 1, 65504},
		Float32: {[]float32{-0.5, 1.5, 0x1p100, 0x1p100}, -0.5, 0x1p100},
		Float64: {[]float64{-0.5, 1.5, 1e300, 1e300}, -0.5, 1e300},
	} {
		f := mustOpen(t, writeFile(t, "4x1x1_"+typ.String()+"_be.raw", pack(big, c.values)), Options{})
		for factor, low := range map[int]float64{1: c.low, 2: c.low + 1} {
			g, err := f.ReadReduced(0, factor)
			check(t, err)
			if s := g.Stats(); g.Type != typ || s.Min != low || s.Max != c.high || s.Mean != (c.low+1+c.high)/2 {
				t.Errorf("%v by %d: %v with %+v", typ, factor, g.Type, s)
			}
		}
	}
}

func TestStats(t *testing.T) {
	nan, inf := math.NaN(), math.Inf(1)
	for _, c := range []struct {
		values []float64
		slope  float64
		want   Stats
	}{
		{[]float64{nan, 1, inf, 3, -inf}, -2, Stats{-5, -1, -3, 2}},
		{[]float64{nan}, 1, Stats{}},
		{[]float64{0x1p1023, 0x1p1023}, 1, Stats{0x1p1023, 0x1p1023, 0x1p1023, 2}},
	} {
		g := Grid{Header{Type: Float64, Slope: c.slope, Intercept: 1}, []byte(pack(little, c.values))}
		if got := g.Stats(); got != c.want {
			t.Errorf("%v: %+v, want %+v", c.values, got, c.want)
		}
	}
}

func TestEveryHalf(t *testing.T) {
	for bits, want := range map[uint16]float64{1: 0x1p-24, 0x400: 0x1p-14, 0xc000: -2, 0x7c00: math.Inf(1)} {
		if got := halfToFloat(bits); got != want {
			t.Errorf("%#x is %v, want %v", bits, got, want)
		}
	}
	for h := range uint16(0x7bff) {
		v, next := halfToFloat(h), halfToFloat(h+1)
		if floatToHalf(v) != h || floatToHalf(-v) != h|0x8000 || floatToHalf((v+next)/2) != h+h&1 {
			t.Fatalf("%#x (%v) does not round back, or its tie is not to even", h, v)
		}
	}
	if !math.IsNaN(halfToFloat(floatToHalf(math.NaN()))) {
		t.Error("NaN is lost")
	}
}
