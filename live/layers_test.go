package live_test

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/go-gl/mathgl/mgl32"
	"github.com/go-gl/mathgl/mgl64"

	"github.com/go-cugl/cugl/cudamem"
	"github.com/go-cugl/cugl/internal/subscribe"
	"github.com/go-cugl/cugl/internal/testkit/devicetest"
	"github.com/go-cugl/cugl/internal/wire"
	"github.com/go-cugl/cugl/live"
)

func counting[T int32 | float32](n int) []T {
	numbers := make([]T, n)
	for i := range numbers {
		numbers[i] = T(i)
	}
	return numbers
}

// first gives the first numbers of a ramp as elements of that size.
func first[E any, T any](ramp cudamem.View[T], w, h, d int) cudamem.View[E] {
	return cudamem.Reinterpret[E](ramp).Slice(0, w*max(h, 1)*max(d, 1)).Reshape(cudamem.Size{W: w, H: h, D: d})
}

func (g *goProducer) layers(mistake int) error {
	host, integers := cudamem.Host(counting[float32](72)), cudamem.Host(counting[int32](24))
	ramp := cudamem.Reinterpret[float32](g.cube.Slice(0, 72))
	must(0, cudamem.Copy(g.stream, ramp, host))
	xyz, faces, wind := first[[3]float32](ramp, 4, 0, 0), integers.Slice(0, 6), first[[2]float32](ramp, 6, 5, 0)
	var turns []mgl32.Quat
	for i := float32(0); i < 16; i += 4 {
		turns = append(turns, mgl32.Quat{V: mgl32.Vec3{i, i + 1, i + 2}, W: i + 3})
	}
	a := []live.Array{
		{
			Name: "heat", Data: first[float32](ramp, 4, 3, 2), Spacing: [3]float64{0.5, 2, 3}, Origin: [3]float64{-1, -2, -3},
			Title: "温度 <b>", Units: "°C", Style: `{"range": [0, 1]}`,
		},
		{Name: "ids", Kind: live.Labels, Data: first[int32](integers, 4, 3, 2), Affine: mgl64.Mat4{0, 3, 0, 0, 2, 0, 0, 0, 0, 0, 4, 0, 1, 2, 3, 1}},
		{Name: "stains", Kind: live.Channels, Data: first[[2]float32](ramp, 4, 3, 2), Channels: "a\nb"},
		{Name: "wall", Kind: live.Mesh, Data: xyz, Faces: faces, Values: ramp.Slice(0, 4), Origin: [3]float64{1, 2, 3}},
		{Name: "dust", Data: xyz, Colors: first[[4]float32](ramp, 4, 0, 0), Radii: host.Slice(0, 4)},
		{Name: "rods", Kind: live.Glyphs, Data: xyz, Quaternions: cudamem.Host(turns), Scales: xyz, Vertices: xyz, Faces: faces},
		{Name: "paths", Kind: live.Lines, Data: first[[3]float32](ramp, 2, 2, 0), Values: first[float32](ramp, 2, 2, 0)},
		{Name: "wind", Kind: live.Arrows, Data: wind, Flow: live.Flow{SeedSpacing: 2, Scale: 0.5}},
		{Name: "flow", Kind: live.Streamlines, Data: first[[3]float32](ramp, 2, 3, 4), Seeds: first[[3]float32](host, 4, 0, 0), Flow: live.Flow{Step: -0.25, Steps: 9}},
	}
	switch mistake {
	case 1:
		a[1].Affine[10] = 0
	case 2:
		a[0].Style = "[]"
	case 3:
		a[3].Faces = host.Slice(0, 6)
	case 4:
		a[3].Values = ramp.Slice(0, 5)
	case 5:
		a[4].Values = ramp.Slice(0, 4)
	case 6:
		a = []live.Array{{Name: "vertices", Data: xyz}, {Name: "faces", Data: first[[3]int32](integers, 2, 0, 0)}}
	case 7:
		a = []live.Array{{Name: "wind", Data: wind}}
	}
	return g.publisher.PublishFrame(g.stream, live.Frame{Arrays: a})
}

func (s subject) layers(t *testing.T) {
	p, v, _ := s.pair(t)
	p.do("layers", 0)
	for i, why := range []string{"affine", "style", "faces must be integers", "values must be", "values or colors", "could be faces or points", "rrows"} {
		if p.tell("layers", i+1); !strings.Contains(strings.ToLower(p.reply()), why) {
			t.Errorf("mistake %d was not refused with %q", i+1, why)
		}
	}
	f := v.next()
	var got []string
	for _, layer := range f.Layers() {
		devicetest.Check(t, layer.Check())
		text := string(wire.Text(layer[0].Name[:]))
		for i := range layer {
			a := &layer[i]
			text += fmt.Sprint(" ", a.Kind, a.Lengths())
			values := v.array(f, a)
			for j, value := range values {
				if a.Kind == wire.Channels { // they were interleaved
					j = j%24*2 + j/24
				}
				if value != float64(j) {
					t.Fatalf("%s holds %v", text, values)
				}
			}
		}
		got = append(got, text)
	}
	devicetest.Equal(t, got, []string{
		"heat volume [2 3 4]", "ids labels [2 3 4]", "stains channels [2 2 3 4]", "wall mesh [4 3] values [4] faces [2 3]",
		"dust points [4 3] colors [4 4] radii [4]", "rods glyphs [4 3] faces [2 3] quaternions [4 4] scales [4 3] vertices [4 3]",
		"paths lines [2 2 3] values [2 2]", "wind arrows [5 6 2]", "flow streamlines [4 3 2 3] seeds [4 3]",
	})
	a := &f.All
	devicetest.Equal(t, []string{a[0].Title, a[0].Units, a[0].Style, a[2].Channels, a[1].Title}, []string{"温度 <b>", "°C", `{"range": [0, 1]}`, "a\nb", ""})
	devicetest.Equal(t, [][3][4]float64{a[0].Affine, a[1].Affine, a[2].Affine, a[3].Affine}, [][3][4]float64{
		{{0.5, 0, 0, -1}, {0, 2, 0, -2}, {0, 0, 3, -3}}, {{0, 2, 0, 1}, {3, 0, 0, 2}, {0, 0, 4, 3}}, {}, {{1, 0, 0, 1}, {0, 1, 0, 2}, {0, 0, 1, 3}},
	})
	devicetest.Equal(t, []wire.Flow{a[16].Flow, a[17].Flow}, []wire.Flow{{SeedSpacing: 2, Scale: 0.5}, {Step: -0.25, Steps: 9}})

	// Nothing of that stays, and what needs no extras suits the first release's viewer.
	p.do("count", 1, 1, 4, 0)
	if f = v.expect(1); f.Version != 1 || f.All[0].Title != "" || f.All[0].Affine != [3][4]float64{} {
		t.Errorf("a plain frame has version %d, and the array %+v", f.Version, f.All[0])
	}
}

func (g *goProducer) constant(revision, step int) error {
	faces := cudamem.Reinterpret[int32](g.cube.Slice(0, 6))
	vertices := cudamem.Reinterpret[[3]float32](cudamem.Host(slices.Repeat([]float32{float32(step)}, 12)))
	return errors.Join(faces.Fill(g.stream, int32(step)), g.publisher.PublishFrame(g.stream, live.Frame{Step: step, Arrays: []live.Array{
		{Name: "wall", Kind: live.Mesh, Data: vertices, Faces: live.Constant{Memory: faces, Revision: revision}},
	}}))
}

func (s subject) constants(t *testing.T) {
	p, v, name := s.pair(t)
	expect := func(v *viewer, step, faces float64) (revision uint64) {
		t.Helper()
		f := v.until("a step", func(f *subscribe.Frame) bool { return f != nil && f.Step == int64(step) })
		devicetest.Equal(t, v.array(f, &f.All[0]), slices.Repeat([]float64{step}, 12))
		devicetest.Equal(t, v.array(f, &f.All[1]), slices.Repeat([]float64{faces}, 6))
		_, revision = f.Source(&f.All[1])
		return revision
	}
	p.do("constant", 1, 10)
	before := expect(v, 10, 10)
	p.do("constant", 1, 11)
	if expect(v, 11, 10) != before || before == 0 {
		t.Error("the viewer was told that the faces had changed")
	}
	devicetest.Each(t, func(t *testing.T, d *cudamem.Device, _ *cudamem.Stream) {
		expect(view(t, name, d.Properties().ID), 11, 10)
	})

	theirs, own := holdings(p.command.Process.Pid), holdings(os.Getpid())
	for step := 12; step < 24; step++ {
		if p.do("constant", step, step); expect(v, float64(step), float64(step)) == before {
			t.Error("the viewer was not told that the faces had changed")
		}
	}
	devicetest.Check(t, v.Release())
	if now := holdings(os.Getpid()); now[0] > own[0] || now[1] > own[1]+1 {
		t.Errorf("the viewer had %v descriptors and slots, and now has %v", own, now)
	}
	if now := holdings(p.command.Process.Pid); now[0] > theirs[0]+2 || now[1] > theirs[1]+1 {
		t.Errorf("the producer had %v descriptors and slots, and now has %v", theirs, now)
	}
	p.do("constant", 24, 24)
	p.finish()
	expect(v, 24, 24)
}

func TestWarmFramesWithExtrasAllocateNothing(t *testing.T) {
	devicetest.Each(t, func(t *testing.T, d *cudamem.Device, s *cudamem.Stream) {
		p, name := publisher(t, live.Options{})
		xyz := must(cudamem.NewBuffer[[3]float32](d, 3))
		frame := live.Frame{Numbers: []live.Number{{Name: "energy"}}, Arrays: []live.Array{{
			Name: "wall", Kind: live.Mesh, Data: xyz, Title: "Wall", Style: `{"unlit": true}`,
			Faces: live.Constant{Memory: cudamem.Host([]int32{0, 1, 2})},
		}}}
		slider, v := must(p.Slider("a", live.SliderOptions{High: 1})), view(t, name, d.Properties().ID)
		show := func() error {
			frame.Numbers[0].Value = slider.Value()
			err := p.PublishFrame(s, frame)
			for f := (*subscribe.Frame)(nil); f == nil && err == nil; {
				if f, err = v.Next(); f == nil {
					time.Sleep(50 * time.Microsecond)
				}
			}
			return err
		}
		devicetest.Check(t, show(), show(), show())
		devicetest.NoAllocations(t, show)
	})
}
