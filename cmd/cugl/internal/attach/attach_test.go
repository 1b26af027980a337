package attach

import (
	"encoding/binary"
	"fmt"
	"image"
	"io"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/go-cugl/cugl/cudamem"
	"github.com/go-cugl/cugl/internal/core"
	"github.com/go-cugl/cugl/internal/driver"
	"github.com/go-cugl/cugl/internal/subscribe"
	"github.com/go-cugl/cugl/internal/testkit/devicetest"
	"github.com/go-cugl/cugl/internal/wire"
	"github.com/go-cugl/cugl/scene"
	"github.com/go-cugl/cugl/viewer"
)

func must[T any](value T, err error) T { return devicetest.Must(value, err) }

// packed describes an array with no gaps at the start of a slot.
func packed(t wire.Type, kind wire.Kind, shape ...int) wire.Array {
	a := wire.Array{Name: [64]byte{'a'}, Type: t, Kind: kind, Rank: uint32(len(shape)), Spacing: [3]float64{1, 1, 1}}
	for axis, stride := len(shape)-1, t.Size(); axis >= 0; axis-- {
		a.Shape[axis], a.Strides[axis] = shape[axis], stride
		stride *= shape[axis]
	}
	return a
}

const float32s = wire.Type(driver.Float32)

func TestForms(t *testing.T) {
	for _, c := range []struct {
		kind  wire.Kind
		shape []int
		want  string // the kind, the size and the channels, or words of the error
	}{
		{wire.ByShape, []int{7, 6, 5}, "volume [5 6 7] 1"},
		{wire.ByShape, []int{1, 7, 6, 5}, "volume [5 6 7] 1"},
		{wire.ByShape, []int{3, 7, 6, 5}, "volume [5 6 7] 3"},
		{wire.ByShape, []int{3, 7, 6, 3}, "volume [3 6 7] 3"},
		{wire.ByShape, []int{7, 6, 5, 3}, "volume [5 6 7] 3"},
		{wire.ByShape, []int{9, 3}, "points [9 1 1] 3"},
		{wire.ByShape, []int{1, 1, 4}, "points [1 1 1] 4"},
		{wire.ByShape, []int{0, 3}, "points [0 1 1] 3"},
		{wire.ByShape, []int{9, 2}, "image [2 9 1] 1"},
		{wire.ByShape, []int{1, 6, 5}, "image [5 6 1] 1"},
		{wire.ByShape, []int{6, 5, 3}, "image [5 6 1] 3"},
		{wire.ByShape, []int{6, 5, 4}, "image [5 6 1] 4"},
		{wire.Volume, []int{6, 5, 4}, "volume [4 5 6] 1"},
		{wire.Volume, []int{6, 5}, "volume [5 6 1] 1"},
		{wire.Image, []int{9, 3}, "image [3 9 1] 1"},
		{wire.Image, []int{3, 6, 5}, "image [5 6 1] 3"},
		{wire.Points, []int{9, 2}, "points [9 1 1] 2"},
		{wire.Points, []int{3, 9}, "points [9 1 1] 3"},
		{wire.Points, []int{6, 5, 3}, "points [5 6 1] 3"},
		{wire.Labels, []int{6, 3}, "labels [3 6 1] 1"},
		{wire.Channels, []int{3, 6, 5}, "channels [5 6 1] 1"},
		{wire.Arrows, []int{1, 6, 5, 2}, "arrows [5 6 1] 2"},
		{wire.Lines, []int{9, 2, 3}, "lines [2 9 1] 3"},
		{wire.Volume, []int{6, 5, 2}, "volume [2 5 6] 1"},
		{wire.ByShape, []int{6, 5, 2}, "(6, 5, 2) could be a field of vectors or a thin volume"},
		{wire.Mesh, []int{9, 5}, "the shape of mesh is (n, 3)"},
		{wire.ByShape, []int{2, 7, 6, 5}, "(2, 7, 6, 5) cannot be shown as a volume"},
		{wire.Image, []int{7, 6, 5}, "(7, 6, 5) cannot be shown as an image"},
		{wire.Points, []int{9, 5}, "(9, 5) cannot be shown as points"},
	} {
		a := packed(float32s, c.kind, c.shape...)
		f, err := FormOf(wire.Layer{a}, false)
		got := fmt.Sprint(err)
		if err == nil {
			got = fmt.Sprint(f.Kind, f.layout.Size, f.layout.Channels)
		}
		if !strings.HasPrefix(got, c.want) {
			t.Errorf("%v %v: got %s, want %s", c.kind, c.shape, got, c.want)
		}
	}
}

func TestReaderTakesEveryTypeAndStride(t *testing.T) {
	const x, y, z = 37, 9, 18
	value := func(i int) int { return i * 7 % 101 }
	encoders := map[wire.Type]func(v int) any{
		1: func(v int) any { return uint8(v) }, 2: func(v int) any { return int8(-v) },
		3: func(v int) any { return uint16(v) }, 4: func(v int) any { return int16(-v) },
		5: func(v int) any { return uint32(v) }, 6: func(v int) any { return int32(-v) },
		7: func(v int) any { return cudamem.ToFloat16(float32(v)) }, 8: func(v int) any { return float32(-v) },
		9: func(v int) any { return uint64(v) }, 10: func(v int) any { return int64(-v) },
		11: func(v int) any { return float64(v) }, 12: func(v int) any { return uint16(math.Float32bits(float32(-v)) >> 16) },
	}
	devicetest.Each(t, func(t *testing.T, _ *cudamem.Device, s *cudamem.Stream) {
		var r reader
		devicetest.Check(t, r.open(s))
		for scalar, encode := range encoders {
			var bytes []byte
			for i := range 3 * x * y * z {
				bytes = must(binary.Append(bytes, binary.LittleEndian, encode(value(i))))
			}
			slot := core.RegionOf(devicetest.Upload(t, s, bytes))
			check := func(a wire.Array, want func(i, j, k int) float64) {
				f := must(FormOf(wire.Layer{a}, false))
				least, greatest := math.Inf(1), math.Inf(-1)
				var values []float64
				if dense := r.dense(slot, &f); dense.Element().Size == 8 {
					values = devicetest.Read(t, s, cudamem.View[float64](dense))
				} else {
					for _, value := range devicetest.Read(t, s, cudamem.View[float32](dense)) {
						values = append(values, float64(value))
					}
				}
				for n, got := range values {
					if w := want(n%x, n/x%y, n/x/y); math.Abs(got-w) > 1e-4 {
						t.Fatalf("%v %v: element %d is %v, want %v", scalar, a.Shape, n, got, w)
					}
					least, greatest = min(least, got), max(greatest, got)
				}
				if low, high := must(r.extents(&step{frames: []*subscribe.Frame{{Memory: slot}}}, &Layer{Parts: []Part{{Form: f}}}))[valueEnds].Outer(); math.Abs(low-least)+math.Abs(high-greatest) > 1e-4 {
					t.Errorf("%v %v: the extent is %v to %v, want %v to %v", scalar, a.Shape, low, high, least, greatest)
				}
			}
			// Fortran's order, with y running backwards.
			turned, item := packed(scalar, wire.Volume, z, y, x), scalar.Size()
			turned.Offset, turned.Strides = (y-1)*z*item, [4]int{item, -z * item, y * z * item}
			check(turned, func(i, j, k int) float64 { return float64(value((i*y+y-1-j)*z+k)) * float64(int(scalar)%2*2-1) })
			check(packed(scalar, wire.ByShape, 3, z, y, x), func(i, j, k int) float64 {
				component := func(c int) float64 { return float64(value(((c*z+k)*y+j)*x + i)) }
				return math.Hypot(math.Hypot(component(0), component(1)), component(2))
			})
		}
	})
}

// rig is a display in a viewer that draws off screen.
type rig struct {
	*Display
	t       *testing.T
	scene   *scene.Scene
	stream  *cudamem.Stream
	picture *image.NRGBA
	closers []func() error // called before the viewer closes
}

func eachRig(t *testing.T, test func(r *rig)) {
	devicetest.Each(t, func(t *testing.T, d *cudamem.Device, _ *cudamem.Stream) {
		t.Setenv("CUGL_DEVICE", d.Properties().ID)
		picture := new(image.NRGBA)
		v := must(viewer.New(viewer.Options{Width: 32, Height: 32, Capture: picture, Notices: io.Discard, LateLayers: true}))
		defer v.Close()
		r := &rig{Display: must(NewDisplay(v)), t: t, scene: v.Scene(), stream: v.Stream(), picture: picture}
		defer func() {
			for _, closer := range r.closers {
				devicetest.Check(t, closer())
			}
		}()
		test(r)
	})
}

// frame has an array of each shape, all over one ramp from 0 to top.
func (r *rig) frame(top float32, shapes ...[]int) *subscribe.Frame {
	ramp := make([]float32, 4096)
	for i := range ramp {
		ramp[i] = top * float32(i%17) / 16
	}
	f := &subscribe.Frame{Memory: core.Region(cudamem.Reinterpret[byte](devicetest.Upload(r.t, r.stream, ramp)))}
	for i, shape := range shapes {
		f.All[i], f.Count = packed(float32s, wire.ByShape, shape...), uint32(i+1)
		f.All[i].Name[0] += byte(i)
	}
	return f
}

func (r *rig) draw(top float32, shapes ...[]int) Change {
	c := must(r.Show(r.frame(top, shapes...)))
	devicetest.Check(r.t, r.viewer.Run(nil))
	return c
}

func (r *rig) expectTops(want float64) {
	r.t.Helper()
	layers := slices.Collect(r.scene.Layers())
	for _, l := range layers {
		if _, got := l.Legend(nil); math.Abs(got[1]-want) > want/20 || len(layers) != 3 {
			r.t.Errorf("%s, one of %d, has the range %v, want up to %v", l.Name(), len(layers), got, want)
		}
	}
}

var small, large = [][]int{{8, 8, 8}, {10, 9}, {100, 4}}, [][]int{{16, 8, 8}, {20, 9}, {200, 4}}

func TestLiveRangesFollowOnlyLargeChanges(t *testing.T) {
	eachRig(t, func(r *rig) {
		r.draw(0, small...)
		for _, step := range [][2]float32{{1, 1}, {0.9, 1}, {0.5, 1}, {1000, 1000}, {400, 1000}, {1e-3, 1e-3}} {
			r.draw(step[0], small...)
			r.expectTops(float64(step[1]))
		}
	})
}

func TestBoundsHoldEveryPoint(t *testing.T) {
	eachRig(t, func(r *rig) {
		for _, top := range []float32{1, 1.1, 1.2, 5000} {
			if r.draw(top, []int{100, 3}); r.scene.Bounds().Max[0] < top {
				r.t.Errorf("the bounds are %v, for points up to %v", r.scene.Bounds(), top)
			}
		}
	})
}

// wideFrame has a volume, whose axes run backwards, an image and points, all over a ramp that starts with a fill value.
func (r *rig) wideFrame(low, width, fill float64) *subscribe.Frame {
	ramp := make([]float64, 512)
	for i := range ramp {
		ramp[i] = low + width*float64(i%17)/16
	}
	ramp[511] = fill
	f := &subscribe.Frame{Memory: core.Region(cudamem.Reinterpret[byte](devicetest.Upload(r.t, r.stream, ramp)))}
	for i, shape := range small {
		f.All[i], f.Count = packed(wire.Type(driver.Float64), wire.ByShape, shape...), uint32(i+1)
		f.All[i].Name[0] += byte(i)
	}
	slices.Reverse(f.All[0].Strides[:3])
	return f
}

func TestWideRangesFollowPastAFillValue(t *testing.T) {
	eachRig(t, func(r *rig) {
		for _, c := range [][2]float64{{101325, 0.01}, {101325, 1}, {1e9, 1}} {
			must(r.Show(r.wideFrame(c[0], c[1], -1e30)))
			devicetest.Check(r.t, r.viewer.Run(nil))
			for _, l := range slices.Collect(r.scene.Layers()) {
				if _, got := l.Legend(nil); math.Abs(got[0]-c[0])+math.Abs(got[1]-c[0]-c[1]) > c[1]/100 {
					r.t.Errorf("%s has the range %v, want %v from %v on", l.Name(), got, c[1], c[0])
				}
			}
		}
	})
}

func TestWarmFramesAllocateNothing(t *testing.T) {
	eachRig(t, func(r *rig) {
		f := r.frame(1, append(small, []int{3, 5, 5, 5}, []int{5, 5, 3})...)
		devicetest.NoAllocations(r.t, func() error { return devicetest.Err(r.Show(f)) })
	})
}
