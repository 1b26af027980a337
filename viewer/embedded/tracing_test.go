package embedded

import (
	"bytes"
	"cmp"
	"errors"
	"image"
	"io"
	"os"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/go-cugl/cugl/internal/testkit/devicetest"
	"github.com/go-cugl/cugl/internal/testkit/maintest"
	"github.com/go-cugl/cugl/internal/testkit/remotetest"
	"github.com/go-cugl/cugl/render"
	"github.com/go-cugl/cugl/render/window"
	"github.com/go-cugl/cugl/scene"
)

// manySamples are more than any one draw takes.
const manySamples = 70

func openTraced(t *testing.T, opts Options, samples int) *Viewer {
	opts.Links = io.Discard
	v := open(t, opts)
	devicetest.Must(addRamp(v, 0))
	check(t, v.Scene().SetLighting(scene.Lighting{Mode: scene.Traced, Samples: samples}))
	return v
}

// tracedAtOnce has the scene take all its samples anew in one draw, with no loop.
func tracedAtOnce(t *testing.T, v *Viewer) *image.RGBA {
	target := devicetest.Must(render.NewFramebuffer(render.FramebufferOptions{Width: 64, Height: 48, Depth: render.Depth24}))
	view := devicetest.Must(v.Scene().NewView())
	check(t, cmp.Or(target.Bind(), target.Clear(v.background()), view.DrawExact(v.Stream(), v.Camera().ExactView(), v.frame.Projection)))
	img := devicetest.Must(target.ReadImage())
	check(t, errors.Join(view.Close(), target.Close()))
	return img
}

func TestSavedPictureHasAllItsSamples(t *testing.T) {
	eachDevice(t, func(t *testing.T) {
		for _, serve := range []string{"", ":0"} {
			v, updates, draws := openTraced(t, Options{Frames: 3, Serve: serve}, manySamples), 0, 0
			v.OnProgress(func(float64) { draws++ })
			check(t, v.Run(func(*Frame) error { updates++; return nil }))
			if updates != 3 || draws < 3 || !bytes.Equal(maintest.ReadPNG(t, v.opts.Output).Pix, tracedAtOnce(t, v).Pix) {
				t.Errorf("serving %q, the picture after %d updates and %d draws lacks samples", serve, updates, draws)
			}
			check(t, v.Close())
		}
	})
}

func TestTimeWaitsForATracedScreenshot(t *testing.T) {
	t.Chdir(t.TempDir())
	v := openTraced(t, Options{Frames: 1000}, manySamples)
	enough := errors.New("enough")
	refused(t, v.Run(func(f *Frame) error {
		if f.Index == 0 {
			return v.press("s", true)
		}
		return enough
	}), enough)
	same(t, maintest.ReadPNG(t, "cugl-001.png").Pix, tracedAtOnce(t, v).Pix)
}

func TestInterruptSavesNoHalfSampledPicture(t *testing.T) {
	v := openTraced(t, Options{}, 1<<20)
	v.OnProgress(func(float64) { v.Interrupt() })
	refused(t, v.Run(nil), ErrInterrupted, "not saved")
	if _, err := os.Stat(v.opts.Output); err == nil {
		t.Error("there is an output")
	}
	v.OnProgress(nil)
	check(t, v.Scene().SetLighting(scene.Lighting{Mode: scene.Traced, Samples: manySamples}))
	v.Stop() // which is no reason to give up
	check(t, v.Run(nil))
	same(t, maintest.ReadPNG(t, v.opts.Output).Pix, tracedAtOnce(t, v).Pix)
}

func TestPictureThatAlwaysRestartsIsSaved(t *testing.T) {
	v, draws := openTraced(t, Options{}, manySamples), 0
	volume := v.control.Selected().(*scene.Volume)
	v.AddGeometry(v.Scene().Bounds(), func(*Frame) error {
		draws++
		style := volume.Style()
		style.Emission = float32(draws) / 100
		return volume.SetStyle(style)
	})
	check(t, v.Run(nil))
	same(t, maintest.ReadPNG(t, v.opts.Output).Pix, tracedAtOnce(t, v).Pix)
}

func TestPlainLightStandsInWhileASlowPictureMoves(t *testing.T) {
	v, enough := openTraced(t, Options{Serve: ":0", Frames: 1000}, manySamples), errors.New("enough")
	var modes []scene.LightMode
	v.AddGeometry(v.Scene().Bounds(), func(*Frame) error {
		if modes = append(modes, v.Scene().Lighting().Mode); len(modes) == 5 {
			return enough
		} else if len(modes) == 4 {
			return v.press(" ", false)
		}
		time.Sleep(longestDt * 1100 * time.Millisecond)
		return nil
	})
	refused(t, v.Run(func(*Frame) error { return nil }), enough)
	same(t, modes, []scene.LightMode{scene.Traced, scene.Traced, scene.PlainLight, scene.PlainLight, scene.Traced})
}

func TestCameraIsFittedInPlainLight(t *testing.T) {
	var cameras []render.Camera
	for _, mode := range []scene.LightMode{scene.PlainLight, scene.Traced} {
		v := openTraced(t, Options{}, 1)
		check(t, v.Scene().SetLighting(scene.Lighting{Mode: mode, Samples: 1}))
		v.Framing().Visible = true
		check(t, v.Run(nil))
		cameras = append(cameras, *v.Camera())
		same(t, v.Scene().Lighting().Mode, mode)
		check(t, v.Close())
	}
	same(t, cameras[1], cameras[0])
}

func TestPageGetsTheConvergedPictureLosslessAndThenNoMore(t *testing.T) {
	p := servePage(t, Options{Width: 64, Height: 48}, false)
	var lossless atomic.Int32
	p.send(`{"type": "key", "key": "z"}`)
	plain := p.rest()
	p.OnPicture(func(now remotetest.Picture) {
		if now.Lossless && now.Seq > 1 {
			lossless.Add(1)
		}
	})
	p.send(`{"type": "do", "action": "light", "values": {"mode": "traced", "samples": 1000000}}`)
	p.awaitTopic("info", `"progress":"Tracing light: `)
	p.send(`{"type": "pointer", "kind": "move", "x": 0.5, "y": 0.5}`)
	p.awaitTopic("probe", "ramp (")
	time.Sleep(time.Second / 2) // in which the picture all but stops changing
	same(t, lossless.Load(), 0)

	p.send(`{"type": "do", "action": "light", "values": {"samples": 70}}`)
	traced := p.rest()
	draws := p.draws.Load()
	p.awaitTopic("info", `"progress":""`)
	p.send(`{"type": "do", "action": "pause"}`)
	if more := p.draws.Load() - draws; more > 0 || maintest.Changed(plain, traced) == 0 {
		t.Errorf("%d draws followed, or the light made no difference", more)
	}
}

func TestLightInAState(t *testing.T) {
	v := openTraced(t, Options{}, 3)
	light := scene.Lighting{Mode: scene.Shadows, Direction: mgl32.Vec3{1, 2, 3}, Bounces: 2, Sky: mgl32.Vec3{1, 0.5, 0}}
	check(t, v.Scene().SetLighting(light))
	lit := devicetest.Must(v.State())
	check(t, v.SetState([]byte(`{"light": null}`)))
	plain := devicetest.Must(v.State())
	if v.Scene().Lighting() != (scene.Lighting{}) || strings.Contains(string(plain), `"light"`) {
		t.Errorf("the default light is in %s", plain)
	}
	check(t, cmp.Or(v.SetState([]byte(`{"light": {"exposure": 3}}`)), v.SetState(lit), v.SetState([]byte(`{"version": 1, "camera": {"ortho": true}}`))))
	same(t, v.Scene().Lighting(), light)
	for state, words := range map[string]string{
		`{"mode": "traced", "samples": 0}`: "light.samples: 0 must be from 1",
		`{"mode": "dim"}`:                  "choose from plain, shadows, traced",
		`{"direction": [1, 2]}`:            "light.direction: want 3 numbers",
		`{"sun": 1}`:                       `no field "sun"`,
		`"traced"`:                         "light: want an object",
	} {
		text := []byte(`{"version": 1, "light": ` + state + "}")
		refused(t, v.SetState(text), ErrState, words)
		if _, err := ReadState(writeState(t, text)); err == nil || v.Scene().Lighting() != light {
			t.Errorf("%s was read, or has changed the light", state)
		}
	}
	check(t, v.SetState(plain))
	same(t, v.Scene().Lighting(), scene.Lighting{})

	check(t, v.SetState([]byte(`{"light": {"ambient": 0, "sky": [0, 0, 0]}}`)))
	if l := v.Scene().Lighting(); l.Ambient == 0 || l.Ambient > 1e-3 || l.Sky.Len() == 0 || l.Sky.Len() > 1e-2 {
		t.Errorf("zeros gave %+v", l)
	}
}

func TestCtrlDragMovesTheLight(t *testing.T) {
	v := openTraced(t, Options{}, 1)
	check(t, cmp.Or(v.press("z", false), v.Run(nil)))
	camera := *v.Camera()
	v.handle(&window.Event{Kind: window.MouseDown, X: 30, Y: 24, Held: window.Left, Mods: window.Control})
	for _, c := range []struct {
		x, y float64
		want mgl32.Vec3
	}{{32, 24, mgl32.Vec3{0, 0, 1}}, {56, 24, mgl32.Vec3{1, 0, 0}}, {32, 12, mgl32.Vec3{0, 0.707, 0.707}}, {32, 200, mgl32.Vec3{0, 0, -1}}} {
		v.handle(&window.Event{Kind: window.MouseMove, X: c.x, Y: c.y, DX: 1, Held: window.Left, Mods: window.Control})
		same(t, v.Scene().Lighting().Direction, c.want)
	}
	same(t, *v.Camera(), camera)
	check(t, v.press("^z", false))
	same(t, v.Scene().Lighting().Direction, mgl32.Vec3{})
}
