package embedded

import (
	"bytes"
	"encoding/json"
	"errors"
	"flag"
	"image"
	"image/color"
	"io"
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/go-cugl/cugl/cudamem"
	"github.com/go-cugl/cugl/internal/testkit/devicetest"
	"github.com/go-cugl/cugl/scene"
)

// saved reads a state as another program would.
type saved struct {
	Size       [2]int
	Overlays   []string
	Frame      int
	Parameters map[string]any
	Camera     struct {
		Distance float64
		Ortho    bool
	}
	Layers []struct {
		Name, Mode        string
		Visible, Selected bool
		Range             [2]float64
		Iso               float64
		Colors            any
		Slices            []scene.Plane
	}
}

func stateOf(v *Viewer) (s saved) {
	if err := json.Unmarshal(devicetest.Must(v.State()), &s); err != nil {
		panic(err)
	}
	return s
}

// addRamp adds a volume whose voxel (x, y, z) holds x + 10y + 100z + 1000 frame, over three frames.
func addRamp(v *Viewer, rate float64) (*scene.Volume, error) {
	layer, err := v.Scene().AddVolume(scene.VolumeOptions{Size: brickSize})
	if err != nil {
		return nil, err
	}
	layer.SetName("ramp")
	show := func(frame int) error {
		values := make([]float32, brickSize.Len())
		for i := range values {
			values[i] = float32(i%8 + i/8%6*10 + i/48*100 + 1000*frame)
		}
		return layer.Update(v.Stream(), cudamem.Host(values))
	}
	if err := show(0); err != nil {
		return nil, err
	}
	return layer, v.SetTimeline(Timeline{Frames: 3, Rate: rate, Show: show})
}

// gallery has every kind of layer, a timeline and a slider, and draws into img.
type gallery struct {
	*Viewer
	img     image.NRGBA
	gain    float32
	volume  *scene.Volume
	surface *scene.Isosurface
	points  *scene.Points
	mesh    *scene.Mesh
	lines   *scene.Lines
	picture *scene.Image
}

func withGallery(t *testing.T, opts Options, use func(g *gallery)) {
	t.Helper()
	g := &gallery{gain: 1}
	if opts.Capture, opts.Notices = &g.img, io.Discard; opts.State == "" {
		opts.Width, opts.Height = 200, 150
	}
	g.Viewer = devicetest.Must(openViewer(opts))
	defer func() { check(t, g.Close()) }()
	sc, stream := g.Scene(), g.Stream()
	corners := scene.Vertices{
		Positions: cudamem.Host([]mgl32.Vec3{{-3, 0, 0}, {-3, 5, 0}, {-3, 2, 4}}), Values: cudamem.Host([]float32{1, 2, 4}),
	}
	g.volume = devicetest.Must(addRamp(g.Viewer, 0))
	g.surface = devicetest.Must(sc.AddIsosurface(scene.IsosurfaceOptions{Volume: g.volume, Style: scene.IsosurfaceStyle{Value: 150}}))
	g.points, g.mesh = devicetest.Must(sc.AddPoints(scene.PointsOptions{})), devicetest.Must(sc.AddMesh(scene.MeshOptions{}))
	g.lines = devicetest.Must(sc.AddLines(scene.LinesOptions{}))
	g.picture = devicetest.Must(sc.AddImage(scene.ImageOptions{Size: cudamem.Size{W: 2, H: 2}, Model: mgl32.Translate3D(9, 0, 0)}))
	check(t, g.points.Update(stream, corners), g.mesh.Update(stream, corners, nil), g.lines.UpdateStrips(stream, corners, 0),
		g.picture.Update(stream, cudamem.Host([]float32{0, 1, 2, 3})), g.AddSlider(Slider{Name: "Gain", Value: &g.gain, Max: 4}))
	use(g)
}

func writeState(t *testing.T, state []byte) string {
	path := filepath.Join(t.TempDir(), "state.json")
	check(t, os.WriteFile(path, state, 0o666))
	return path
}

func TestStateReproducesThePicture(t *testing.T) {
	eachDevice(t, func(t *testing.T) {
		for _, change := range []string{`{}`, string(devicetest.Must(os.ReadFile("testdata/version1.json")))} {
			var want image.NRGBA
			var state []byte
			withGallery(t, Options{Overlays: ColorBar | Axes}, func(g *gallery) {
				// The range is fitted to frame 0, and must stay so at frame 1.
				check(t, g.Run(nil), g.SetState([]byte(`{"frame": 1}`)), g.SetState([]byte(change)))
				g.Camera().Orbit(0.3, 0.1)
				check(t, g.Run(nil))
				want, state = g.img, devicetest.Must(g.State())
			})
			withGallery(t, Options{State: writeState(t, state)}, func(g *gallery) {
				check(t, g.Run(func(*Frame) error { return nil }))
				if !bytes.Equal(g.img.Pix, want.Pix) {
					t.Errorf("the picture differs, from\n%s", state)
				}
				same(t, string(devicetest.Must(g.State())), string(state))
			})
		}
	})
}

// This file must open whole in every later release. Never change it.
func TestVersion1File(t *testing.T) {
	withGallery(t, Options{State: "testdata/version1.json"}, func(g *gallery) {
		check(t, g.Run(nil))
		magma, unit := devicetest.Must(scene.NamedColormap("magma")), [2]float64{0, 5}
		redToBlue := scene.Colormap{{At: 0, Color: mgl32.Vec3{1, 0, 0}}, {At: 1, Color: mgl32.Vec3{0, 0, 1}}}
		same(t, g.volume.Style(), scene.Style{
			Mode: scene.MIP, Range: [2]float64{2000, 2400}, Colors: magma, Opacity: scene.Curve{{At: 0.25}, {At: 1, Opacity: 0.5}},
			Iso: new(2100.0), Unit: 0.5, GradientOpacity: [2]float32{0, 2}, Unlit: true, Nearest: true, Jitter: true, Step: 0.25,
			Crop:  scene.Box{Min: mgl32.Vec3{0.25, 0, 0}, Max: mgl32.Vec3{1, 1, 0.75}},
			Clips: []scene.Plane{{Point: mgl32.Vec3{0, 4, 0}, Normal: mgl32.Vec3{0, -1, 0}}},
		})
		same(t, g.volume.Slices()[0].Plane(), scene.Plane{Point: mgl32.Vec3{0, 0, 1}, Normal: mgl32.Vec3{0, 0, 1}})
		same(t, g.surface.Style(), scene.IsosurfaceStyle{Value: 2150, Color: mgl32.Vec4{0, 1, 0, 1}, Wireframe: true, Unlit: true})
		same(t, g.points.Style(), scene.PointStyle{
			Coloring: scene.Coloring{Range: unit, Colors: redToBlue, Color: mgl32.Vec4{1, 1, 0, 1}}, Shape: scene.Sprites, Radius: 0.5, Unlit: true,
		})
		same(t, g.mesh.Style(), scene.MeshStyle{Coloring: scene.Coloring{Range: unit, Colors: magma}, Wireframe: true})
		same(t, g.lines.Style(), scene.LineStyle{Coloring: scene.Coloring{Range: unit, Colors: magma}, Width: 3})
		same(t, g.picture.Style(), scene.ImageStyle{Range: unit, Colors: magma, Nearest: true})
		c := g.Camera()
		same(t, []any{c.Target, c.Eye().Sub(c.Target).Len() > 29.99, c.Orientation, c.Up, c.Ortho, c.FOV},
			[]any{mgl32.Vec3{3, 2, 1}, true, mgl32.Quat{W: 0.8, V: mgl32.Vec3{0.6, 0, 0}}, mgl32.Vec3{0, 0, 1}, true, float32(math.Pi / 4)})
		same(t, []any{g.img.Rect.Size(), g.img.At(0, 0), Overlay(g.control.Overlays), g.control.Scale, g.control.Frame(), g.gain, g.mesh.Visible()},
			[]any{image.Pt(240, 160), color.NRGBA{0x10, 0x20, 0x30, 255}, ColorBar | Axes, float32(0.75), 2, float32(2.5), false})
	})
}

func TestBadStatesChangeNothing(t *testing.T) {
	withGallery(t, Options{}, func(g *gallery) {
		check(t, g.Run(nil))
		before, style := devicetest.Must(g.State()), g.volume.Style()
		// Each follows changes that would be good.
		const good = `"background": "red", "camera": {"ortho": true}, `
		const goodLayer = `"layers": [{"mode": "mip", "visible": false, "slices": [{"normal": [0, 0, 1]}]}, `
		for state, words := range map[string]string{
			`{"version": 2}`:                   "version: this cugl reads version 1, not 2",
			"{\n\"frame\": 1,\n}":              "line 3",
			`[]`:                               "want an object",
			`null`:                             "want an object",
			`{"frame": 1, "FRAME": 2}`:         `"frame" is given twice`,
			`{` + good + `"colour": 1}`:        `no field "colour"`,
			`{` + good + `"frame": 3}`:         "frame: there are frames 0 to 2",
			`{` + good + `"frame": 1.5}`:       "frame: want a whole number",
			`{` + good + `"size": [0, 9]}`:     "size: each side",
			`{"background": "plaid"}`:          "background: want",
			`{"overlays": ["axes", "clock"]}`:  "overlays[1]: there is no",
			`{"camera": {"target": [1, 2]}}`:   "camera.target: want 3 numbers",
			`{"camera": {"up": [1, 2, null]}}`: "camera.up: want 3 numbers",
			`{"camera": {"distance": -1}}`:     "camera.distance",
			`{"camera": {"distance": 1e39}}`:   "camera.distance",
			`{"camera": {"fov": 200}}`:         "camera.fov",
			`{` + goodLayer + `{}], "frame": 1, "parameters": {"Gain": 5}}`: "parameters.Gain: 5 must be from 0 to 4",
			`{` + goodLayer + `{}], "parameters": {"Loss": 1}}`:             `no control "Loss"`,
			`{` + goodLayer + `{"kind": "mesh"}]}`:                          "layers[1].kind: the scene has isosurface",
			`{` + goodLayer + `{}, {"shape": "cubes"}]}`:                    "layers[2].shape",
			`{` + goodLayer + `{}, {"radius": -1}]}`:                        "layers[2].radius",
			`{` + goodLayer + `{}, {"radius": 3e38}]}`:                      "layers[2].radius",
			`{` + goodLayer + `{}, {"mode": "mip"}]}`:                       `layers[2]: there is no field "mode"`,
			`{` + goodLayer + `{}, {}, {}, {}, {}, {}]}`:                    "layers: there are 7, but the scene has 6",
			`{"layers": [{"mode": "mip", "range": [5, 1]}]}`:                "layers[0].range",
			`{"layers": [{"colors": "plaid"}]}`:                             "layers[0].colors",
			`{"layers": [{"colors": [[0, 1, 1]]}]}`:                         "layers[0].colors[0]: want 4 numbers",
			`{"layers": [{"opacity": [[0.5, 0], [0.2, 1]]}]}`:               "layers[0].opacity",
			`{"layers": [{"crop": {"max": [1, 1, 2]}}]}`:                    "layers[0].crop",
			`{"layers": [{"slices": [{"point": [0, 0, 1]}]}]}`:              "layers[0].slices[0].normal",
			`{"layers": [{"clips": [1, 2, 3, 4, 5, 6, 7]}]}`:                "layers[0].clips: it has 7 items, and the limit is 6",
			strings.Repeat(" ", 1<<20) + "{}":                               "at most",
		} {
			refused(t, g.SetState([]byte(state)), ErrState, words)
			same(t, string(devicetest.Must(g.State())), string(before))
			same(t, g.volume.Style(), style)
		}
	})
	refused(t, devicetest.Err(openViewer(Options{State: "absent.json"})), fs.ErrNotExist, "absent.json")
	refused(t, devicetest.Err(openViewer(Options{State: writeState(t, []byte(`{"name": "other"}`))})), ErrState, "version", "state.json")
}

// A page can send these, and must not end the program with them.
func TestExtremeStatesAreDrawn(t *testing.T) {
	withGallery(t, Options{Overlays: ColorBar | Axes}, func(g *gallery) {
		check(t, g.Run(nil))
		home := devicetest.Must(g.State())
		for _, state := range []string{
			`{"camera": {"distance": 1e30, "fov": 179}}`, `{"camera": {"distance": 1e-45, "fov": 0.01}}`,
			`{"camera": {"target": [1e30, -1e30, 1e30]}}`, `{"camera": {"orientation": [3e38, 3e38, 0, 0], "up": [3e38, 3e38, 0]}}`,
			`{"camera": {"distance": 0, "fov": 0.01}, "layers": [{}, {}, {"radius": 1e24}]}`,
		} {
			check(t, g.SetState(home), g.SetState([]byte(state)))
			for _, key := range []string{"o", "x", "o", "r"} {
				if err := errors.Join(g.Run(nil), g.press(key, false), devicetest.Err(g.State())); err != nil {
					t.Errorf("%s, at %s: %v", state, key, err)
				}
			}
		}
	})
}

func TestAStateOverridesTheProgramsDefaults(t *testing.T) {
	state := writeState(t, []byte(`{"version": 1, "size": [30, 20], "background": "red", "overlays": []}`))
	for size, flags := range map[image.Point][]string{{30, 20}: {"-state", state}, {90, 90}: {"-size", "90x90", "-state", state}} {
		opts, set := Options{Width: 90, Height: 90, Background: color.White, Overlays: Axes}, flag.NewFlagSet("", flag.ContinueOnError)
		opts.BindFlags(set)
		check(t, set.Parse(flags))
		withGallery(t, opts, func(g *gallery) {
			check(t, g.Run(nil))
			same(t, []any{g.img.Rect.Size(), g.img.At(0, 0), stateOf(g.Viewer).Overlays}, []any{size, color.NRGBA{255, 0, 0, 255}, []string{}})
		})
	}
}

func TestAStateNeedsNoUpdateThatChanges(t *testing.T) {
	withGallery(t, Options{State: writeState(t, []byte(`{"version": 1, "size": [8, 8], "layers": [{"mode": "mip"}]}`))}, func(g *gallery) {
		check(t, g.Run(func(f *Frame) error { f.Unchanged(); g.Stop(); return nil }))
		same(t, g.volume.Style().Mode, scene.MIP)
	})
}

func TestStatesAsPeopleTypeThem(t *testing.T) {
	typed := "\ufeff\r\n{ \"Version\": 1,\r\n\r\n \"Background\": \" Dark Red \", \"OVERLAYS\": [\"Axes\"],\r\n \"layers\": [{\"Mode\": \"MIP \", \"colors\": \"Gray\"}] }\r\n\r\n"
	withGallery(t, Options{State: writeState(t, []byte(typed)), Width: 64, Height: 48}, func(g *gallery) {
		check(t, g.Run(nil))
		s := stateOf(g.Viewer)
		same(t, []any{g.img.At(63, 0), s.Overlays, s.Layers[0].Mode, s.Layers[0].Colors}, []any{color.NRGBA{139, 0, 0, 255}, []string{"axes"}, "mip", "gray"})
	})
}

func TestRemovedSlicesStayTheProgramsOwn(t *testing.T) {
	withGallery(t, Options{}, func(g *gallery) {
		own := devicetest.Must(g.Scene().AddSlice(g.volume, g.volume.AxisPlane(0, 1)))
		check(t, g.SetState([]byte(`{"layers": [{"slices": []}]}`)), own.SetPlane(g.volume.AxisPlane(0, 2)))
		if own.Visible() || !slices.Contains(slices.Collect(g.Scene().Layers()), scene.Layer(own)) {
			t.Error("the slice should be open and hidden")
		}
	})
}

func TestBadSlidersAndTimelines(t *testing.T) {
	withGallery(t, Options{}, func(g *gallery) {
		nan := float32(math.NaN())
		for _, s := range []Slider{
			{Value: &g.gain, Max: 2}, {Name: "Gain", Value: &g.gain, Max: 2}, {Name: "a", Max: 2}, {Name: "a", Value: &g.gain},
			{Name: "a", Value: &g.gain, Max: 0.5}, {Name: "a", Value: &g.gain, Max: 2, Step: nan},
		} {
			refused(t, g.AddSlider(s), ErrOptions, "slider")
		}
		for _, line := range []Timeline{{Frames: 2}, {Frames: -1}, {Rate: math.NaN()}} {
			refused(t, g.SetTimeline(line), ErrOptions, "timeline")
		}
	})
}

func same[T any](t *testing.T, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got  %+v\nwant %+v", got, want)
	}
}
