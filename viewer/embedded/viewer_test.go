package embedded

import (
	"errors"
	"flag"
	"image"
	"image/color"
	"io"
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/go-gl/gl/v4.3-core/gl"
	"github.com/go-gl/mathgl/mgl32"

	"github.com/go-cugl/cugl/cudamem"
	"github.com/go-cugl/cugl/internal/glctx"
	"github.com/go-cugl/cugl/internal/testkit/devicetest"
	"github.com/go-cugl/cugl/internal/testkit/gltest"
	"github.com/go-cugl/cugl/internal/testkit/maintest"
	"github.com/go-cugl/cugl/render"
	"github.com/go-cugl/cugl/scene"
)

var check, refused = devicetest.Check, devicetest.Refused

func TestMain(m *testing.M) { maintest.Main(m, signalledProgram) }

func eachDevice(t *testing.T, test func(t *testing.T)) {
	maintest.Each(t, func(t *testing.T, env maintest.Env) {
		for _, setting := range env {
			name, value, _ := strings.Cut(setting, "=")
			t.Setenv(name, value)
		}
		test(t)
	})
}

// open makes a small viewer, which is off screen unless opts asks for a window.
func open(t *testing.T, opts Options) *Viewer {
	t.Helper()
	opts.Width, opts.Height, opts.Output = 64, 48, filepath.Join(t.TempDir(), "out.png")
	if opts.Notices == nil {
		opts.Notices = io.Discard
	}
	v, err := openViewer(opts)
	check(t, err)
	t.Cleanup(func() { check(t, v.Close()) })
	return v
}

var brickSize = cudamem.Size{W: 8, H: 6, D: 4}

// addBrick adds a white box, and returns the memory that it came from.
func addBrick(v *Viewer) (*scene.Volume, *cudamem.Pitched[float32], error) {
	style := scene.Style{Mode: scene.MIP, Range: [2]float64{0, 1}, Colors: devicetest.Must(scene.NamedColormap("gray"))}
	brick, err := v.Scene().AddVolume(scene.VolumeOptions{Size: brickSize, Style: style})
	if err != nil {
		return nil, nil, err
	}
	values, err := cudamem.NewPitched[float32](v.Device(), brickSize)
	if err != nil {
		return nil, nil, err
	}
	return brick, values, errors.Join(values.Fill(v.Stream(), 1), brick.Update(v.Stream(), values))
}

func isWhite(r, g, b int) bool { return min(r, g, b) > 240 }

func TestCaptureSavesTheLastFrame(t *testing.T) {
	eachDevice(t, func(t *testing.T) {
		var notices strings.Builder
		v := open(t, Options{Frames: 4, Notices: &notices, Background: color.RGBA{B: 200, A: 255}})
		brick, values, err := addBrick(v)
		check(t, err)
		updates := 0
		check(t, v.Run(func(f *Frame) error {
			if f.Index != updates || f.Dt != 1.0/60 || math.Abs(f.Time-float64(updates)/60) > 1e-9 || f.View != v.Camera().View() {
				t.Errorf("update %d got %+v", updates, f)
			}
			updates++
			return errors.Join(values.Fill(f.Stream, float32(updates)/5), brick.Update(f.Stream, values))
		}))
		img := maintest.ReadPNG(t, v.opts.Output)
		if centre := img.RGBAAt(32, 24); updates != 4 || centre.R < 201 || centre.R > 207 {
			t.Errorf("after %d updates the centre is %v, want 4/5 of white", updates, centre)
		}
		if corner := img.RGBAAt(0, 0); corner != (color.RGBA{B: 200, A: 255}) {
			t.Errorf("the background is %v", corner)
		}
		check(t, v.Run(nil))
		if want := "cugl: " + v.Context().String() + "\n"; notices.String() != want {
			t.Errorf("two runs said %q, want %q", &notices, want)
		}
	})
}

func TestSavedIsosurfaceIsWhole(t *testing.T) {
	const side = 40
	distances := make([]float32, side*side*side)
	for i := range distances {
		distances[i] = -mgl32.Vec3{float32(i%side) - 19.5, float32(i/side%side) - 19.5, float32(i/side/side) - 19.5}.Len()
	}
	eachDevice(t, func(t *testing.T) {
		v := open(t, Options{Frames: 2, Flat: true})
		field := devicetest.Must(v.Scene().AddVolume(scene.VolumeOptions{
			Size: cudamem.Size{W: side, H: side, D: side}, Style: scene.Style{Mode: scene.Hidden},
		}))
		ball := devicetest.Must(v.Scene().AddIsosurface(scene.IsosurfaceOptions{Volume: field}))
		check(t, field.Update(v.Stream(), cudamem.Host(distances)), v.Run(func(f *Frame) error {
			radius := 2 + 16*float64(f.Index)
			return ball.SetStyle(scene.IsosurfaceStyle{Value: -radius, Color: mgl32.Vec4{1, 1, 1, 1}, Unlit: true})
		}))
		want := math.Pi * 18 * 18 / (side * side) * 48 / 64
		if share := maintest.Share(maintest.ReadPNG(t, v.opts.Output), isWhite); math.Abs(share-want) > 0.02 {
			t.Errorf("a ball that has just grown covers %.3f of the picture, want %.3f", share, want)
		}
	})
}

// addWall draws a red wall in front of the top left quarter of the brick, seen from +z.
func addWall(t *testing.T, v *Viewer) {
	program := devicetest.Must(render.NewProgram(render.Shaders{
		Vertex: `#version 430
			uniform mat4 camera;
			void main() { gl_Position = camera * vec4(3.5 - 4 * (gl_VertexID & 1), 2.5 + 3 * (gl_VertexID >> 1), 5, 1); }`,
		Fragment: `#version 430
			out vec4 color;
			void main() { color = vec4(1, 0, 0, 0); }`,
	}))
	v.AddGeometry(render.Bounds{Min: mgl32.Vec3{-0.5, 2.5, 5}, Max: mgl32.Vec3{3.5, 5.5, 5}}, func(f *Frame) error {
		return errors.Join(
			program.Set("camera", f.Projection.Mul4(f.View)),
			program.Draw(render.Draw{Primitive: render.TriangleStrip, Count: 4, DepthTest: true}))
	})
	v.Camera().Ortho = true
	v.Camera().LookFrom(mgl32.Vec3{0, 0, 1}, mgl32.Vec3{0, 1, 0})
}

func inBothPlaces(t *testing.T, test func(t *testing.T, window bool)) {
	eachDevice(t, func(t *testing.T) {
		devicetest.Subtest(t, "headless", func(t *testing.T) { test(t, false) })
		devicetest.Subtest(t, "window", func(t *testing.T) {
			gltest.OwnDisplay(t)
			test(t, true)
		})
	})
}

func TestGeometryHidesTheScene(t *testing.T) {
	inBothPlaces(t, func(t *testing.T, window bool) {
		v := open(t, Options{Frames: 2, Samples: 4, Window: window})
		_, _, err := addBrick(v)
		addWall(t, v)
		check(t, err, v.Run(nil))
		img := maintest.ReadPNG(t, v.opts.Output)
		if wall := img.RGBAAt(16, 12); wall != (color.RGBA{R: 255, A: 255}) {
			t.Errorf("the top left is %v, want opaque red", wall)
		}
		if share := maintest.Share(img, isWhite); math.Abs(share-0.75) > 0.03 {
			t.Errorf("the brick covers %.3f of the picture, want all but the wall's quarter", share)
		}
	})
}

func TestSavedEdgesAreSmooth(t *testing.T) {
	inBothPlaces(t, func(t *testing.T, window bool) {
		v := open(t, Options{Frames: 2, Samples: 4, Window: window})
		addWall(t, v)
		v.Camera().Orbit(0.4, 0.4)
		check(t, v.Run(nil))
		if devicetest.Must(glctx.Current()).Int(gl.SAMPLES) == 0 {
			t.Skip("the display has no multisampled windows")
		}
		if maintest.Share(maintest.ReadPNG(t, v.opts.Output), func(r, _, _ int) bool { return r > 40 && r < 220 }) == 0 {
			t.Error("no pixel on the wall's slanted edges is partly covered")
		}
	})
}

func TestFramesAllocateNothing(t *testing.T) {
	inBothPlaces(t, func(t *testing.T, window bool) {
		v := open(t, Options{Frames: 2, Window: window, Overlays: ColorBar | Axes | Timing})
		v.opts.Output = "" // saving does allocate
		brick, values, err := addBrick(v)
		check(t, err)
		addWall(t, v)
		update := func(f *Frame) error {
			v.Camera().Orbit(0.01, 0)
			return brick.Update(f.Stream, values)
		}
		devicetest.NoAllocations(t, func() error { return v.Run(update) })
	})
}

func TestFailedUpdateSavesNothing(t *testing.T) {
	v := open(t, Options{})
	refused(t, v.Run(func(*Frame) error { return io.ErrUnexpectedEOF }), io.ErrUnexpectedEOF)
	if left := devicetest.Must(os.ReadDir(filepath.Dir(v.opts.Output))); len(left) > 0 {
		t.Errorf("it left %v", left)
	}
	check(t, v.Close(), v.Close())
	refused(t, v.Run(nil), render.ErrClosed)
}

func TestCaptureKeepsTheBackgroundsAlpha(t *testing.T) {
	var img image.NRGBA
	v := devicetest.Must(openViewer(Options{Width: 4, Height: 2, Capture: &img, Background: color.NRGBA{R: 255, A: 51}, Notices: io.Discard}))
	check(t, v.Run(nil), v.Close())
	if got, want := img.NRGBAAt(3, 1), (color.NRGBA{R: 255, A: 51}); got != want {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestBadOptions(t *testing.T) {
	for _, opts := range []Options{{Width: -1}, {Height: 16385}, {Frames: -1}, {Output: "picture.jpg"}, {Capture: new(image.NRGBA), Output: "a.png"},
		{Supersample: 2}, {Supersample: 13, Output: "a.png"}, {Supersample: -1, Output: "a.png"}, {Overlays: AllOverlays + 1}} {
		refused(t, devicetest.Err(openViewer(opts)), ErrOptions)
	}
	refused(t, devicetest.Err(openViewer(Options{Output: filepath.Join(t.TempDir(), "absent", "out.png")})), fs.ErrNotExist, "out.png")
	t.Setenv("CUGL_DEVICE", "cuda:99")
	refused(t, devicetest.Err(openViewer(Options{Output: filepath.Join(t.TempDir(), "out.png")})), cudamem.ErrNoCUDA)
}

func TestBindFlags(t *testing.T) {
	opts, flags := Options{Title: "kept"}, flag.NewFlagSet("", flag.ContinueOnError)
	opts.BindFlags(flags)
	check(t, flags.Parse([]string{"-frames", "3", "-o", "a.png", "-size", "20 X 10"}))
	if want := (Options{Title: "kept", Frames: 3, Output: "a.png", overwriteFlag: "-o-overwrite", Width: 20, Height: 10}); opts != want {
		t.Errorf("got %+v, want %+v", opts, want)
	}
}
