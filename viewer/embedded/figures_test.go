package embedded

import (
	"image"
	"image/color"
	"io"
	"math"
	"slices"
	"testing"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/go-cugl/cugl/cudamem"
	"github.com/go-cugl/cugl/internal/testkit/devicetest"
	"github.com/go-cugl/cugl/scene"
)

const figureWidth, figureHeight = 480, 300

// figure is a viewer on black, and its last picture.
type figure struct {
	*Viewer
	t   *testing.T
	img image.NRGBA
}

func newFigure(t *testing.T, opts Options) *figure {
	f := &figure{t: t}
	opts.Width, opts.Height, opts.Capture, opts.Notices, opts.Background = figureWidth, figureHeight, &f.img, io.Discard, color.Black
	f.Viewer = devicetest.Must(openViewer(opts))
	t.Cleanup(func() { check(t, f.Close()) })
	return f
}

// add makes a volume of 32³ voxels, each one unit.
func (f *figure) add(name string, opts scene.VolumeOptions, value func(at mgl32.Vec3) float32) *scene.Volume {
	values := make([]float32, 32*32*32)
	for i := range values {
		values[i] = value(mgl32.Vec3{float32(i % 32), float32(i / 32 % 32), float32(i / 1024)})
	}
	opts.Size = cudamem.Size{W: 32, H: 32, D: 32}
	volume := devicetest.Must(f.Scene().AddVolume(opts))
	volume.SetName(name)
	check(f.t, volume.Update(f.Stream(), devicetest.Upload(f.t, f.Stream(), values)))
	return volume
}

// cover draws, and gives the bounds of the pixels that match.
func (f *figure) cover(match func(color.NRGBA) bool) (r image.Rectangle) {
	check(f.t, f.Run(nil))
	for y := range figureHeight {
		for x := range figureWidth {
			if match(f.img.NRGBAAt(x, y)) {
				r = r.Union(image.Rect(x, y, x+1, y+1))
			}
		}
	}
	return r
}

func (f *figure) titles() (titles []string) {
	check(f.t, f.Run(nil))
	for _, entry := range f.hud.legends.entries {
		titles = append(titles, entry.Title)
	}
	return titles
}

var blueToRed = scene.Colormap{{At: 0, Color: mgl32.Vec3{0, 0, 1}}, {At: 1, Color: mgl32.Vec3{1, 0, 0}}}

// redBlock is red all over, with a colour bar that also has blue.
var redBlock = scene.VolumeOptions{Style: scene.Style{Mode: scene.MIP, Range: [2]float64{0, 1}, Colors: blueToRed}}

func ones(mgl32.Vec3) float32         { return 1 }
func isFullRed(c color.NRGBA) bool    { return c.R > 200 && c.G < 30 && c.B < 30 }
func isFullBlue(c color.NRGBA) bool   { return c.B > 200 && c.G < 30 && c.R < 30 }
func isNotBlack(c color.NRGBA) bool   { return max(c.R, c.G, c.B) > 8 }
func isBrightGrey(c color.NRGBA) bool { return min(c.R, c.G, c.B) > 230 }

func TestColorBarsLieBesideTheData(t *testing.T) {
	f := newFigure(t, Options{Overlays: ColorBar})
	f.add("a", scene.VolumeOptions{Style: scene.Style{Mode: scene.MIP, Colors: blueToRed}}, ones) // whose range only a draw finds
	f.Camera().LookAlong(2, 1)
	f.Framing().Zoom = 3
	bar := f.cover(isFullBlue)
	edge := 0
	for isFullRed(f.img.NRGBAAt(edge, 0)) {
		edge++
	}
	if bar.Empty() || edge < figureWidth*3/4 || edge >= bar.Min.X {
		t.Fatalf("the data ends at %d, and the bar's foot is at %v", edge, bar)
	}
	for i := range edge * figureHeight {
		if c := f.img.NRGBAAt(i%edge, i/edge); !isFullRed(c) {
			t.Fatalf("(%d, %d) is %v", i%edge, i/edge, c)
		}
	}
	check(t, f.SetState([]byte(`{"overlays": []}`)))
	if all := f.cover(isFullRed); all != f.img.Rect {
		t.Errorf("without overlays the data covers %v", all)
	}
}

func TestEachSourceOfColoursHasOneLegend(t *testing.T) {
	f := newFigure(t, Options{Overlays: ColorBar})
	ramp := func(at mgl32.Vec3) float32 { return at.X() }
	density, heat := f.add("density", scene.VolumeOptions{}, ramp), f.add("heat", scene.VolumeOptions{Style: scene.Style{Mode: scene.Hidden}}, ramp)
	organs := f.add("organs", scene.VolumeOptions{Labels: true}, func(at mgl32.Vec3) float32 { return float32(int(at.X()) / 8) })
	heat.SetTitle("Temperature")
	heat.SetUnits("K")
	want := func(titles ...string) {
		t.Helper()
		if got := f.titles(); !slices.Equal(got, titles) {
			t.Errorf("the legends are %q, want %q", got, titles)
		}
	}
	want("density", "organs")
	check(t, organs.SetStyle(scene.Style{Labels: []scene.Label{{ID: 2, Hidden: true}}}))
	want("density", "organs")
	if labels := f.hud.legends.entries[1].Labels; len(labels) != 2 || labels[0].ID != 1 || labels[1].ID != 3 {
		t.Errorf("the labels are %v", labels)
	}
	organs.SetVisible(false)
	devicetest.Must(f.Scene().AddSlice(density, density.AxisPlane(2, 3)))
	want("density", "density, slices")
	check(t, density.SetStyle(scene.Style{Colors: blueToRed}))
	want("density")
	check(t, density.SetStyle(scene.Style{Mode: scene.Iso, ColorBy: "heat"}))
	want("Temperature (K)")
}

func TestScaleBarHasItsLength(t *testing.T) {
	for name, c := range map[string]struct {
		opts  Options
		ortho bool
	}{"parallel": {ortho: true}, "supersampled": {Options{Supersample: 2}, true}, "slice": {opts: Options{Panes: "z"}}, "perspective": {}} {
		c.opts.Overlays = ScaleBar
		f := newFigure(t, c.opts)
		block := f.add("a", redBlock, ones)
		check(t, f.Set(block, map[string]any{"slices": []scene.Plane{block.AxisPlane(2, 15.5)}})) // at the target's depth
		check(t, f.SetState([]byte(`{"panes": {"marks": false, "crosshair": false}}`)))
		f.Camera().LookAlong(2, 1)
		f.Camera().Ortho = c.ortho
		unit := float64(f.cover(isFullRed).Dy()) / 32
		run, longest := 0, 0
		for i := range figureWidth * figureHeight {
			if run++; !isBrightGrey(f.img.NRGBAAt(i%figureWidth, i/figureWidth)) {
				run = 0
			}
			longest = max(longest, run)
		}
		// A quarter of the picture is 13 to 17 units, and the round length under that is 10.
		if math.Abs(float64(longest)-10*unit) > 1.5 {
			t.Errorf("%s: the bar is %d pixels, and a unit %.2f", name, longest, unit)
		}
		check(t, f.Close())
	}
}

func TestCameraFillsThePictureWithWhatIsVisible(t *testing.T) {
	ball := func(at mgl32.Vec3) float32 { return 5 - at.Sub(mgl32.Vec3{6, 24, 7}).Len() }
	for _, ortho := range []bool{false, true} {
		f := newFigure(t, Options{})
		f.add("ball", scene.VolumeOptions{Style: scene.Style{Mode: scene.Iso, Iso: new(1.0), Unlit: true}}, ball)
		f.Camera().Ortho = ortho
		if small := f.cover(isNotBlack); small.Dy() > figureHeight/3 {
			t.Errorf("fitted to its box, the ball covers %v", small)
		}
		f.Framing().Visible, f.Camera().Distance = true, 0
		filled := f.cover(isNotBlack)
		off := filled.Min.Add(filled.Max).Sub(f.img.Rect.Max)
		if filled.Dy() < figureHeight*9/10 || !filled.In(f.img.Rect.Inset(3)) || max(off.X, -off.X, off.Y, -off.Y) > 8 || f.Camera().Target.Sub(mgl32.Vec3{6, 24, 7}).Len() > 0.3 {
			t.Errorf("ortho %v: the ball covers %v, and the camera looks at %v", ortho, filled, f.Camera().Target)
		}
		check(t, f.press("z", false))
		if along := f.cover(isNotBlack); along.Dy() > figureHeight/3 {
			t.Errorf("along an axis, the ball covers %v", along)
		}
		check(t, f.press("r", false))
		if again := f.cover(isNotBlack); again != filled {
			t.Errorf("after a reset the ball covers %v, and at first %v", again, filled)
		}
		f.Camera().Distance = 0
		check(t, f.Run(func(*Frame) error { return nil }))
		if live := f.Camera().Target; live != (mgl32.Vec3{15.5, 15.5, 15.5}) {
			t.Errorf("with updates the camera looks at %v", live)
		}
		check(t, f.Close())
	}
}

func TestCameraFindsASliceThatFacesIt(t *testing.T) {
	f := newFigure(t, Options{})
	block := f.add("a", redBlock, ones)
	check(t, f.Set(block, map[string]any{"slices": []scene.Plane{block.AxisPlane(0, 4)}}))
	f.Camera().LookAlong(0, 1)
	f.Framing().Visible = true
	if r := f.cover(isFullRed); r.Dy() < figureHeight*9/10 || !r.In(f.img.Rect.Inset(3)) || mgl32.Abs(f.Camera().Target.X()-4) > 0.7 {
		t.Errorf("the slice covers %v, and the camera looks at %v", r, f.Camera().Target)
	}
}

func TestBoxLeavesRoomForItsLabels(t *testing.T) {
	f := newFigure(t, Options{Overlays: Box})
	f.add("a", redBlock, ones)
	f.Camera().LookAlong(2, 1)
	f.Camera().Ortho = true
	data, all := f.cover(isFullRed), f.cover(isNotBlack)
	if data.Min.X-all.Min.X < 25 || all.Max.Y-data.Max.Y < 25 || !all.In(f.img.Rect.Inset(2)) || data.Dy() < figureHeight/2 {
		t.Errorf("the data covers %v, and with the box %v", data, all)
	}
}

func TestStepFollowsTheTimelineUntilItIsSet(t *testing.T) {
	f := newFigure(t, Options{Overlays: Step})
	if r := f.cover(isNotBlack); !r.Empty() {
		t.Errorf("where no time passes, the step covers %v", r)
	}
	check(t, f.SetTimeline(Timeline{Frames: 9, Show: func(int) error { return nil }}), f.SetState([]byte(`{"frame": 7}`)))
	alone, seventh := f.cover(isNotBlack), f.img.Pix
	f.SetStep(7, math.NaN())
	if f.cover(isNotBlack); alone.Empty() || !slices.Equal(f.img.Pix, seventh) {
		t.Error("frame 7 does not look like step 7")
	}
	if f.SetStep(7, 0.25); f.cover(isNotBlack).Dx() < 2*alone.Dx() {
		t.Error("the time is not shown")
	}
}

func TestStepLeavesTheSlicesNameAlone(t *testing.T) {
	f := newFigure(t, Options{Overlays: Step, Panes: "z,3d"})
	f.add("a", redBlock, ones)
	isBlue := func(c color.NRGBA) bool { return c.B > 200 && c.R < 130 }
	name := f.cover(isBlue)
	if f.SetStep(7, 0.25); name.Empty() || f.cover(isBlue) != name {
		t.Errorf("the name covers %v, and with the step %v", name, f.cover(isBlue))
	}
}

func TestWarmFigureAllocatesNothing(t *testing.T) {
	f := newFigure(t, Options{Overlays: AllOverlays &^ Timing, LengthUnit: "µm", Panes: "z,3d"})
	f.add("∇·u 温度", scene.VolumeOptions{Style: scene.Style{Log: true}}, func(at mgl32.Vec3) float32 { return 1 + at.X() }).SetUnits("K")
	f.add("organs", scene.VolumeOptions{Labels: true, Style: scene.Style{Labels: []scene.Label{{ID: 1, Name: "肝"}}}}, func(at mgl32.Vec3) float32 { return float32(int(at.X()) / 8) })
	f.Framing().Zoom = 0.1 // spares the CPU device
	step := int64(1234567890)
	f.SetStep(step, 0.5)
	check(t, f.Run(nil))
	devicetest.NoAllocations(t, func() error {
		step++
		f.SetStep(step, float64(step)/7)
		return f.present(false)
	})
}
