package embedded

import (
	"encoding/json"
	"fmt"
	"image"
	"image/color"
	"io"
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/go-gl/mathgl/mgl32"
	"github.com/go-gl/mathgl/mgl64"

	"github.com/go-cugl/cugl/cudamem"
	"github.com/go-cugl/cugl/internal/testkit/devicetest"
	"github.com/go-cugl/cugl/render/window"
	"github.com/go-cugl/cugl/scene"
	"github.com/go-cugl/cugl/volume"
)

// scan shows a file of 8 by 6 by 4 voxels, each of which holds 40 more than its place in the file.
type scan struct {
	*Viewer
	t     *testing.T
	img   image.NRGBA
	layer *scene.Volume
}

func scanValue(i, j, k int) int { return 40 + i + 8*j + 48*k }

func openScan(t *testing.T, opts Options, header string) *scan {
	t.Helper()
	voxels := make([]byte, brickSize.Len())
	for i := range voxels {
		voxels[i] = byte(40 + i)
	}
	path := filepath.Join(t.TempDir(), "scan.nrrd")
	check(t, os.WriteFile(path, fmt.Appendf(nil, "NRRD0004\ntype: uint8\nencoding: raw\ndimension: 3\nsizes: 8 6 4\n%s\n%s", header, voxels), 0o666))
	file, s := devicetest.Must(volume.Open(path, volume.Options{})), &scan{t: t}
	opts.Capture, opts.Notices, opts.Background = &s.img, io.Discard, color.Black
	s.Viewer = devicetest.Must(openViewer(opts))
	t.Cleanup(func() { check(t, s.Close(), file.Close()) })
	s.layer = devicetest.Must(s.Scene().LoadVolume(s.Stream(), file))
	s.layer.SetName("scan")
	check(t, s.Set(s.layer, map[string]any{"range": "0:255", "colors": "gray", "nearest": true}))
	return s
}

const unadorned = `{"panes": {"marks": false, "crosshair": false}}`

// shows holds the middles of squares of 10 pixels, from a corner on, to their values.
func (s *scan) shows(what string, corner image.Point, columns, rows int, want func(column, row int) int) {
	s.t.Helper()
	check(s.t, s.Run(nil))
	for i := range columns * rows {
		column, row := i%columns, i/columns
		if got := s.img.NRGBAAt(corner.X+10*column+5, corner.Y+10*row+5).G; math.Abs(float64(int(got)-want(column, row))) > 1 {
			s.t.Fatalf("%s: column %d of row %d is %d, want %d", what, column, row, got, want(column, row))
		}
	}
}

// fourPanes has panes of 80 by 80 with gaps of 2, and so 10 pixels for a voxel.
var fourPanes = Options{Width: 162, Height: 162, Panes: "x, Y,z,3D"}

func TestPicturesHaveRowZeroOnTop(t *testing.T) {
	for name, header := range map[string]string{"plain": "", "flipped": "space dimension: 3\nspace directions: (-1,0,0) (0,-1,0) (0,0,1)\n"} {
		devicetest.Subtest(t, name, func(t *testing.T) {
			s := openScan(t, fourPanes, header)
			check(t, s.SetState([]byte(unadorned)))
			s.shows("x", image.Pt(10, 20), 6, 4, func(j, k int) int { return scanValue(4, j, k) })
			s.shows("y", image.Pt(82, 20), 8, 4, func(i, k int) int { return scanValue(i, 3, k) })
			s.shows("z", image.Pt(0, 92), 8, 6, func(i, j int) int { return scanValue(i, j, 2) })
			if s.img.NRGBAAt(122, 122).G == 0 || s.control.Oriented() {
				t.Error("the scene's pane is empty, or the file counts as oriented")
			}
		})
	}
}

// In this file the indices run to the front, the feet and the left.
const turnedPatient = "space: left-posterior-superior\nspace directions: (0,-1,0) (0,0,-1) (1,0,0)\n"

func marksOf(p *pane) string {
	marks := p.marks()
	return strings.Join(marks[:], " ")
}

func TestPatientsAreSeenAsRadiologistsDo(t *testing.T) {
	s := openScan(t, fourPanes, turnedPatient)
	check(t, s.SetState([]byte(unadorned)))
	s.shows("sagittal", image.Pt(0, 10), 8, 6, func(back, down int) int { return scanValue(7-back, down, 2) })
	s.shows("coronal", image.Pt(102, 10), 4, 6, func(left, down int) int { return scanValue(4, down, left) })
	s.shows("axial", image.Pt(20, 82), 4, 8, func(left, back int) int { return scanValue(7-back, 3, left) })
	same(t, []string{marksOf(&s.panes[0]), marksOf(&s.panes[1]), marksOf(&s.panes[2])}, []string{"A P S I", "R L S I", "R L A P"})
}

func TestOnlyPatientsGetMarks(t *testing.T) {
	marked := func(t *testing.T, header string, model mgl32.Mat4) (lit bool) {
		s := openScan(t, Options{Width: 300, Height: 300, Panes: "z"}, header)
		if model != (mgl32.Mat4{}) {
			check(t, s.layer.SetModel(model))
		}
		check(t, s.Run(nil))
		for i := range 300 * 22 { // above the slice
			lit = lit || s.img.Pix[4*i] > 128
		}
		return lit
	}
	devicetest.Subtest(t, "stated", func(t *testing.T) { same(t, marked(t, turnedPatient, mgl32.Mat4{}), true) })
	devicetest.Subtest(t, "not stated", func(t *testing.T) { same(t, marked(t, "", mgl32.Mat4{}), false) })
	devicetest.Subtest(t, "overruled", func(t *testing.T) { same(t, marked(t, turnedPatient, mgl32.Ident4()), false) })
}

func TestObliqueSlicesAreSeenSquarely(t *testing.T) {
	// Turned by 30 degrees about x, far from the origin: the second index runs to the front and somewhat up.
	s := openScan(t, Options{Width: 80, Height: 60, Panes: "z"},
		"space: right-anterior-superior\nspace directions: (1,0,0) (0,0.8660254,0.5) (0,-1.5,2.5980762)\nspace origin: (1e7,-2e7,3e7)\n")
	check(t, s.SetState([]byte(unadorned)))
	want := func(left, back int) int { return scanValue(7-left, 5-back, 2) }
	s.shows("the pane", image.Point{}, 8, 6, want)
	same(t, marksOf(&s.panes[0]), "R L AS PI")

	check(t, s.SetPanes(""), s.Set(s.layer, map[string]any{"slices": []scene.Plane{s.layer.AxisPlane(2, 2)}}))
	s.Face(s.layer.Slices()[0])
	check(t, s.Run(nil))
	var lit image.Rectangle
	for i := range 80 * 60 {
		if s.img.Pix[4*i] > 0 {
			lit = lit.Union(image.Rect(i%80, i/80, i%80+1, i/80+1))
		}
	}
	if math.Abs(float64(lit.Dx())-float64(lit.Dy())*8/6) > 1.5 || int(s.img.NRGBAAt(lit.Min.X+1, lit.Min.Y+1).G) != want(0, 0) {
		t.Errorf("the faced slice covers %v, and starts with %v", lit, s.img.NRGBAAt(lit.Min.X+1, lit.Min.Y+1))
	}
}

// drag gives the events of a whole drag, and draws.
func (s *scan) drag(button window.Button, mods window.Modifier, x, y, dx, dy float64) {
	s.point(&window.Event{Kind: window.MouseDown, X: x, Y: y, Held: button, Mods: mods})
	for _, share := range []float64{0.5, 1} {
		s.point(&window.Event{Kind: window.MouseMove, X: x + share*dx, Y: y + share*dy, DX: dx / 2, DY: dy / 2, Held: button, Mods: mods})
	}
	s.point(&window.Event{Kind: window.MouseUp, X: x + dx, Y: y + dy, Mods: mods})
	check(s.t, s.Run(nil))
}

func (s *scan) cursorIs(x, y, z float64) {
	s.t.Helper()
	at, _ := s.Cursor()
	same(s.t, at, mgl64.Vec3{x, y, z})
}

func TestThePointerAndKeysInPanes(t *testing.T) {
	s := openScan(t, fourPanes, "")
	check(t, s.SetState([]byte(unadorned)), s.Run(nil))
	camera := *s.Camera()

	s.drag(window.Left, 0, 75, 147, -60, -40) // in z, to column 1 of row 1
	s.cursorIs(1, 1, 2)
	s.shows("x", image.Pt(10, 20), 6, 4, func(j, k int) int { return scanValue(1, j, k) })
	s.drag(window.Left, 0, 15, 107, 120, 0) // which stays in its pane
	s.cursorIs(7, 1, 2)
	check(t, s.press("^z", true))
	s.cursorIs(1, 1, 2)

	s.point(&window.Event{Kind: window.Scroll, X: 100, Y: 40, DY: 2})
	s.cursorIs(1, 3, 2)
	check(t, s.press("PageDown", true))
	s.cursorIs(1, 0, 2)
	check(t, s.Run(nil))
	same(t, devicetest.Must(s.valuesAtPointer()), "scan (1, 0, 2) = 137")

	s.drag(window.Left, window.Shift, 40, 120, 10, -10)
	s.shows("panned", image.Pt(10, 82), 7, 6, func(i, j int) int { return scanValue(i, j, 2) })
	s.point(&window.Event{Kind: window.Scroll, X: 10, Y: 82, DY: math.Log(2) / math.Log(1.15), Mods: window.Control})
	s.shows("zoomed", image.Pt(10, 82), 7, 8, func(i, j int) int { return scanValue(i/2, j/2, 2) })
	check(t, s.press("r", true))

	s.drag(window.Right, 0, 40, 120, -80.0/3, 0) // which halves the window
	s.shows("contrast", image.Pt(0, 92), 8, 6, func(i, j int) int { return 2*scanValue(i, j, 2) - 127 })
	same(t, []any{s.layer.Style().Range, *s.Camera()}, []any{[2]float64{0, 255}, camera})

	s.drag(window.Left, 0, 122, 122, 20, 0)
	if s.cursorIs(1, 0, 2); s.Camera().Orientation == camera.Orientation {
		t.Error("a drag in the scene's pane did not orbit")
	}
	check(t, s.Set(s.layer, map[string]any{"mode": "mip"}), s.press("z", true), s.press("o", true), s.Run(nil))
	s.drag(window.Left, 0, 124, 120, 0, 0)
	s.cursorIs(4, 3, 3) // the greatest value along the ray
}

func TestASliceNamesEveryVolumeUnderThePointer(t *testing.T) {
	s := openScan(t, Options{Width: 80, Height: 60, Panes: "z"}, "")
	// Two voxels of 4 by 6 by 4, with the first on the right.
	model := mgl32.Translate3D(5.5, 2.5, 1.5).Mul4(mgl32.Scale3D(-4, 6, 4))
	organs := devicetest.Must(s.Scene().AddVolume(scene.VolumeOptions{
		Size: cudamem.Size{W: 2, H: 1, D: 1}, Voxel: scene.Uint8, Labels: true, Model: model, Style: scene.Style{Labels: []scene.Label{{ID: 5, Name: "liver"}}},
	}))
	organs.SetName("organs")
	check(t, organs.Update(s.Stream(), cudamem.Host([]uint8{5, 0})), s.Run(nil))
	for x, want := range map[float64]string{35: "scan (3, 0, 2) = 139", 45: "scan (4, 0, 2) = 140  ·  organs (0, 0, 0) = liver (label 5)"} {
		s.point(&window.Event{Kind: window.MouseMove, X: x, Y: 5})
		same(t, devicetest.Must(s.valuesAtPointer()), want)
	}
}

func TestPanesInTheState(t *testing.T) {
	s := openScan(t, Options{Width: 162, Height: 162}, turnedPatient)
	const panes = `{"show":["z","3d"],"cursor":[-1,2,-3],"zoom":2,"pan":[0,1,0],"crosshair":false,"marks":true}`
	saved := func() string {
		var state struct{ Panes any }
		check(t, json.Unmarshal(devicetest.Must(s.State()), &state))
		return fmt.Sprint(state.Panes)
	}
	var want any
	check(t, json.Unmarshal([]byte(panes), &want), s.SetState([]byte(`{"panes": `+panes+`}`)), s.Run(nil))
	same(t, []any{saved(), len(s.panes)}, []any{fmt.Sprint(want), 2})
	check(t, s.press("4", true), s.Run(nil))
	same(t, len(s.panes), 1)
	check(t, s.press("4", true))
	for state, words := range map[string]string{
		`{"show": ["w"]}`: `panes.show: there is no pane "w"`, `{"show": ["x", "X"]}`: "twice",
		`{"show": [], "zoom": 0}`: "panes.zoom", `{"cursor": [1, 2]}`: "panes.cursor", `{"pan": [1e99, 0, 0]}`: "panes.pan",
	} {
		refused(t, s.SetState([]byte(`{"panes": `+state+`}`)), ErrState, words)
	}
	refused(t, s.SetPanes("x,,y"), ErrOptions, "no pane")
	refused(t, devicetest.Err(openViewer(Options{Panes: "axial"})), ErrOptions, "choose from x, y, z and 3d")
	if s.SetCursor(mgl64.Vec3{math.NaN()}) == nil {
		t.Error("the cursor took NaN")
	}
	same(t, saved(), fmt.Sprint(want))

	check(t, s.layer.Close(), s.Run(nil))
	same(t, s.hasSlices(), false)
}

func TestPanesInATinyPicture(t *testing.T) {
	s := openScan(t, Options{Width: 3, Height: 1, Panes: "x,y,z,3d", Overlays: Axes}, turnedPatient)
	check(t, s.Run(nil))
	same(t, s.img.Rect.Size(), image.Pt(3, 1))
}

func TestFourPanesAllocateNothing(t *testing.T) {
	opts := fourPanes
	opts.Frames, opts.Overlays = 2, ColorBar|Axes
	s := openScan(t, opts, turnedPatient)
	s.opts.Capture = nil // saving does allocate
	values := devicetest.Upload(t, s.Stream(), make([]uint8, brickSize.Len()))
	update := func(f *Frame) error {
		s.Camera().Orbit(0.01, 0)
		return s.layer.Update(f.Stream, values)
	}
	devicetest.NoAllocations(t, func() error { return s.Run(update) })
	same(t, len(s.drawing), 4) // in one call of DrawPanes, whose mappings the scene's tests count
}

func TestPanesInAWindow(t *testing.T) {
	s := startWith(t, Options{}, false, func(v *Viewer) error { return devicetest.Err(addRamp(v, 0)) })
	// The panes are 79 by 59, so a voxel has 9.83 pixels. The z pane's middle is at 39.5, 90.5.
	s.awaitValue(keys("4")+" sleep 0.3 mousemove --window %1 15 76", "ramp (1, 1, 2) = 211")
	s.awaitValue("click --window 0 1 click --window 0 4", "ramp (1, 1, 3) = 311")
	s.awaitValue("mousemove --window %1 64 15", "ramp (1, 5, 0) = 51")
	s.awaitValue(keys("Up"), "ramp (2, 5, 0) = 52")
}
