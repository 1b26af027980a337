package embedded

import (
	"bufio"
	"cmp"
	"encoding/json"
	"image"
	"io"
	"net"
	"os"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/go-cugl/cugl/internal/testkit/devicetest"
	"github.com/go-cugl/cugl/internal/testkit/gltest"
	"github.com/go-cugl/cugl/internal/testkit/maintest"
	"github.com/go-cugl/cugl/internal/testkit/remotetest"
)

// page is a client of a viewer that serves the ramp, with a slider.
type page struct {
	*remotetest.Client
	t     *testing.T
	seq   int
	draws atomic.Int32
	gain  atomic.Value // as the last update saw it
}

func servePage(t *testing.T, opts Options, animated bool) *page {
	p := &page{t: t}
	links, out := io.Pipe()
	opts.Serve, opts.Links, opts.Notices = ":0", out, io.Discard
	opened, done := make(chan *Viewer, 1), make(chan struct{})
	go func() {
		defer close(done)
		v, err := openViewer(opts)
		if opened <- v; err == nil {
			err = cmp.Or(p.run(v, animated), v.Close())
		}
		if _ = out.Close(); err != nil {
			t.Error(err)
		}
	}()
	v := <-opened
	t.Cleanup(func() { v.Stop(); <-done })
	url := devicetest.Must(bufio.NewReader(links).ReadString('\n'))
	p.Client = devicetest.Must(remotetest.Dial(strings.TrimSpace(url)))
	t.Cleanup(p.Close)
	return p
}

func (p *page) run(v *Viewer, animated bool) error {
	gain := float32(1)
	_, err := addRamp(v, 0)
	v.AddGeometry(v.Scene().Bounds(), func(*Frame) error { p.draws.Add(1); return nil })
	if err = cmp.Or(err, v.AddSlider(Slider{Name: "gain", Value: &gain, Max: 4})); err != nil {
		return err
	}
	if !animated {
		return v.Run(nil)
	}
	return v.Run(func(*Frame) error { p.gain.Store(gain); return nil })
}

// send returns the state that followed the messages.
func (p *page) send(messages ...string) (s saved) {
	p.t.Helper()
	for _, text := range messages {
		var m map[string]any
		check(p.t, json.Unmarshal([]byte(text), &m))
		p.seq = devicetest.Must(p.Send(m))
	}
	state := devicetest.Must(p.Topic("state", func(state remotetest.Topic) bool { return state.Seq >= p.seq }))
	check(p.t, json.Unmarshal(state.Value, &s))
	return s
}

func (p *page) awaitTopic(name, part string) {
	p.t.Helper()
	var last string
	if _, err := p.Topic(name, func(t remotetest.Topic) bool { last = string(t.Value); return strings.Contains(last, part) }); err != nil {
		p.t.Fatalf("%s is %s, want %s in it", name, last, part)
	}
}

// rest is the lossless picture that follows the last message, which must have changed it.
func (p *page) rest() *image.RGBA {
	return devicetest.Must(devicetest.Must(p.Picture(func(now remotetest.Picture) bool { return now.Lossless && now.Seq >= p.seq })).Decode())
}

func TestThePageSeesWhatItsStateRenders(t *testing.T) {
	eachDevice(t, func(t *testing.T) {
		p := servePage(t, Options{Overlays: Axes}, false)
		before := p.send(`{"type": "resize", "width": 200, "height": 130, "scale": 1}`)
		home := p.rest()
		after := p.send(`{"type": "pointer", "kind": "down", "x": 0.5, "y": 0.5, "held": 1}`,
			`{"type": "pointer", "kind": "move", "x": 0.6, "y": 0.6, "held": 1}`, `{"type": "pointer", "kind": "up", "x": 0.6, "y": 0.6}`,
			`{"type": "wheel", "x": 0.5, "y": 0.5, "steps": -2}`, `{"type": "key", "key": "m"}`, `{"type": "do", "action": "state", "state": {"layers": [{"colors": "magma"}]}}`)
		got := p.rest()
		if after.Size != [2]int{200, 130} || after.Layers[0].Mode != "mip" || after.Camera.Distance <= before.Camera.Distance || maintest.Changed(got, home) < 0.1 {
			t.Errorf("the state went from %+v to %+v", before, after)
		}

		var want image.NRGBA
		v := devicetest.Must(openViewer(Options{Capture: &want, Notices: io.Discard, State: writeState(t, devicetest.Must(p.Topic("state", nil)).Value)}))
		devicetest.Must(addRamp(v, 0))
		check(t, v.AddSlider(Slider{Name: "gain", Value: new(float32), Max: 4}), v.Run(nil), v.Close())
		devicetest.Equal(t, got.Pix, want.Pix)
	})
}

func TestThePageIsToldOfTheData(t *testing.T) {
	p := servePage(t, Options{Width: 160, Height: 120, Title: "<b>"}, false)
	p.awaitTopic("catalog", `"viridis":[[0,`)
	p.awaitTopic("histograms", `"span":[0,357]`)
	s := p.send(`{"type": "resize", "width": 50, "height": 50}`, `{"type": "key", "key": "o"}`, `{"type": "do", "action": "look", "name": "+z"}`,
		`{"type": "do", "action": "state", "state": {"frame": 2, "layers": [{"mode": "mip"}]}}`)
	same(t, s.Size, [2]int{160, 120})
	p.awaitTopic("histograms", `"span":[2000,2357]`)
	p.awaitTopic("info", `"frames":3`)
	draws := p.draws.Load()
	p.send(`{"type": "pointer", "kind": "move", "x": 0.3, "y": 0.25}`)
	p.awaitTopic("probe", "ramp (2, 4, 3) = 2342")
	if more := p.draws.Load() - draws; more > 0 {
		t.Errorf("hovering drew %d frames", more)
	}
}

func TestThePageSteersTheProgram(t *testing.T) {
	p := servePage(t, Options{Width: 32, Height: 32}, true)
	p.send(`{"type": "do", "action": "pause"}`, `{"type": "do", "action": "state", "state": {"parameters": {"gain": 3}}}`)
	p.awaitTopic("info", `"paused":true`)
	if p.gain.Load() == float32(3) {
		t.Error("an update ran while paused")
	}
	p.send(`{"type": "do", "action": "step"}`)
	same(t, p.gain.Load(), any(float32(3)))
}

func TestBadMessagesChangeNothing(t *testing.T) {
	t.Chdir(t.TempDir())
	p := servePage(t, Options{}, false)
	before := p.send(`{"type": "resize", "width": 64, "height": 48}`)
	for text, words := range map[string]string{
		`{"type": "open", "name": "scan.nrrd"}`:                                         "type: there is no",
		`{"type": "do", "path": "a"}`:                                                   `unknown field \"path\"`,
		`{"type": "do", "action": "state"}`:                                             "is not JSON",
		`{"type": "do", "action": "state", "state": {"layers": [{"step": 9}]}}`:         "layers[0].step",
		`{"type": "pointer", "kind": "move", "x": "left"}`:                              "x: it cannot be the string",
		`{"type": "pointer", "kind": "move", "x": 1e99, "held": 1}`:                     "x, y",
		`{"type": "pointer", "kind": "wave"}`:                                           "kind",
		`{"type": "wheel", "steps": 1e9}`:                                               "steps",
		`{"type": "resize", "width": 5000, "height": 1}`:                                "1 to 4096",
		`{"type": "do", "action": "set", "layer": 9, "values": {"mode": "mip"}}`:        "that layer is gone",
		`{"type": "do", "action": "set", "values": {"mode": "mip", "preset": "plaid"}}`: "preset: there is no",
		`{"type": "do", "action": "adjust", "values": {"mode": "mip", "step": 9}}`:      "Step: 9 must be from 0.05 to 4",
		`{"type": "do", "action": "orbit", "by": [1e300, 0]}`:                           "too far",
		`{"type": "do", "action": "look", "name": "up"}`:                                "is no side",
		`{"type": "do", "action": "toggle-slice", "name": ""}`:                          "none of x, y and z",
		`{"type": "do", "action": "undo", "fromProgram": true}`:                         "unknown field",
		`{"type": "do", "action": "quit"}`:                                              "action",
	} {
		same(t, p.send(text), before)
		p.awaitTopic("error", words)
	}
	same(t, p.send(`{"type": "key", "key": "s"}`, `{"type": "key", "key": "w"}`, `{"type": "key", "key": "q"}`, `{"type": "key", "key": "Escape"}`), before)
	p.send(`{"type": "key", "key": "m"}`)
	if p.rest(); len(devicetest.Must(os.ReadDir("."))) > 0 {
		t.Error("the page wrote a file")
	}
}

func TestThePageBesideAWindow(t *testing.T) {
	gltest.OwnDisplay(t)
	eachDevice(t, func(t *testing.T) {
		p := servePage(t, Options{Window: true, Width: 160, Height: 120, Samples: 4}, false)
		p.send(`{"type": "resize", "width": 50, "height": 50}`, `{"type": "do", "action": "state", "state": {"background": "blue", "layers": [{"visible": false}]}}`)
		// The window's captions are no part of it.
		if img := p.rest(); img.Rect.Size() != image.Pt(160, 120) || maintest.Share(img, func(r, g, b int) bool { return r+g == 0 && b == 255 }) != 1 {
			t.Errorf("the picture of %v is not all blue", img.Rect)
		}
	})
}

func TestATakenAddressIsRefused(t *testing.T) {
	taken := devicetest.Must(net.Listen("tcp", "127.0.0.1:0"))
	defer taken.Close()
	if _, err := openViewer(Options{Serve: taken.Addr().String()}); err == nil || !strings.Contains(err.Error(), "in use") {
		t.Errorf("got %v", err)
	}
}
