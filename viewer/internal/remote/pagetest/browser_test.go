// Package pagetest drives the browser page in Chromium and Firefox, against a real viewer.
package pagetest

import (
	"bytes"
	"context"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"image"
	"image/draw"
	"image/png"
	"net/url"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/chromedp"

	"github.com/go-cugl/cugl/internal/testkit/devicetest"
	"github.com/go-cugl/cugl/internal/testkit/gltest"
)

const patience = time.Minute

var (
	desktop = chromedp.EmulateViewport(724, 400)
	phone   = chromedp.EmulateViewport(320, 560, chromedp.EmulateScale(2), chromedp.EmulateMobile, chromedp.EmulateTouch)
)

var chromium context.Context

// chromedp turns the sandbox off only for root, and its defaults stop the other background requests.
func TestMain(m *testing.M) {
	allocator, stop := chromedp.NewExecAllocator(context.Background(), append(chromedp.DefaultExecAllocatorOptions[:],
		chromedp.ExecPath("chromium"), chromedp.DisableGPU, chromedp.StartTimeout(patience),
		chromedp.Flag("disable-quic", true), chromedp.Flag("disable-component-update", true))...)
	defer stop()
	chromium, stop = chromedp.NewContext(allocator)
	defer stop()
	m.Run()
}

// tab is the page as a user has it. Controls are found by their accessible names.
type tab struct {
	t *testing.T
	browser
	ctx   context.Context // Chromium's
	close func()

	cutOff atomic.Bool // whether the test has made requests fail

	mutex      sync.Mutex
	complaints []string
}

// browser is the little that a test needs of one. Those that need more run in Chromium only.
type browser interface {
	// evaluate gives the JSON of an expression, which may be a promise.
	evaluate(script string) (string, error)
	mouse(kind input.DispatchMouseEventType, at point, held bool, clicks int) error
	// press types text, in which \r is Enter.
	press(text string, ctrl bool) error
}

type chrome struct{ ctx context.Context }

func (c chrome) evaluate(script string) (string, error) {
	return chromedp.Run(c.ctx, chromedp.Evaluate[string](script, chromedp.EvalAwaitPromise))
}

func (c chrome) mouse(kind input.DispatchMouseEventType, at point, held bool, clicks int) error {
	params := input.DispatchMouseEventParams{Type: kind, X: at.X, Y: at.Y, Button: input.MouseButtonLeft, ClickCount: int64(clicks)}
	if held {
		params.Buttons = 1
	} else if kind == input.DispatchMouseEventTypeMouseMoved {
		params.Button = input.MouseButtonNone
	}
	return devicetest.Err(chromedp.Call(c.ctx, input.DispatchMouseEvent, params))
}

func (c chrome) press(text string, ctrl bool) error {
	if ctrl {
		return chromedp.Do(c.ctx, chromedp.KeyEvent(text, chromedp.KeyModifiers(chromedp.ModifierCtrl)))
	}
	return chromedp.Do(c.ctx, chromedp.KeyEvent(text))
}

type point struct{ X, Y float64 }

func (p point) plus(x, y float64) point { return point{p.X + x, p.Y + y} }

// newTab is an empty tab. The test fails if it requests an address that is not allowed.
func newTab(t *testing.T, allowed func(*url.URL) bool) *tab {
	t.Helper()
	gltest.NeedProgram(t, "chromium")
	devicetest.Check(t, chromedp.Do(chromium)) // starts it, the first time
	ctx, stop := chromedp.NewContext(chromium)
	t.Cleanup(stop)
	b := &tab{t: t, browser: chrome{ctx}, ctx: ctx, close: stop}
	requested := func(target string) {
		if u, err := url.Parse(target); err != nil || !allowed(u) {
			b.complain("a request for " + target)
		}
	}
	devicetest.Check(t, chromedp.Listen(ctx, func(event any) {
		switch e := event.(type) {
		case *network.EventRequestWillBeSent:
			requested(e.Request.URL)
		case *network.EventWebSocketCreated:
			requested(e.URL)
		}
	}))
	t.Cleanup(func() {
		b.mutex.Lock()
		defer b.mutex.Unlock()
		for _, complaint := range b.complaints {
			t.Error(complaint)
		}
	})
	return b
}

// open loads the page. The test fails if it writes to the console or asks another host for anything.
func open(t *testing.T, address string, screen chromedp.Action[chromedp.Void]) *tab {
	t.Helper()
	host := devicetest.Must(url.Parse(address)).Host
	b := newTab(t, func(u *url.URL) bool { return u.Host == host || u.Scheme == "data" || u.Scheme == "blob" })
	console := chromedp.Console(b.ctx)
	go func() {
		for message, err := range console {
			if err == nil && (message.Source != "network" || !b.cutOff.Load()) {
				b.complain(fmt.Sprint("on the console: ", message))
			}
		}
	}()

	b.do(screen, chromedp.Navigate(address))
	b.awaitPage()
	return b
}

// awaitPage also makes globals of what some modules export.
func (b *tab) awaitPage() {
	b.t.Helper()
	b.until(`document.querySelector("h1")`)
	evaluate[bool](b, `Promise.all(["model", "picture", "stream", "lattice"].map((name) => import(new URL(name + ".js", document.scripts[0].src))))
		.then((modules) => Boolean(Object.assign(window, ...modules)))`)
	b.until(`picture.current`)
}

func (b *tab) complain(text string) {
	b.mutex.Lock()
	defer b.mutex.Unlock()
	b.complaints = append(b.complaints, text)
}

func (b *tab) do(actions ...chromedp.Action[chromedp.Void]) {
	b.t.Helper()
	devicetest.Check(b.t, chromedp.Do(b.ctx, actions...))
}

func call[P, R any](b *tab, command cdp.Command[P, R], params P) {
	b.t.Helper()
	devicetest.Check(b.t, devicetest.Err(chromedp.Call(b.ctx, command, params)))
}

func evaluate[T any](b *tab, script string) (value T) {
	b.t.Helper()
	text, err := b.evaluate("(async () => JSON.stringify(await (" + script + ")))()")
	if err == nil {
		err = json.Unmarshal([]byte(text), &value)
	}
	if err != nil {
		b.t.Fatalf("%s: %v", script, err)
	}
	return value
}

func eventually(t *testing.T, what string, test func() bool) {
	t.Helper()
	for deadline := time.Now().Add(patience); !test(); time.Sleep(20 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatal("gave up waiting until", what)
		}
	}
}

func (b *tab) until(condition string) {
	b.t.Helper()
	eventually(b.t, condition, func() bool { return evaluate[bool](b, "Boolean("+condition+")") })
}

// control is the script for the shown control that has a name.
func control(name string) string {
	return fmt.Sprintf(`[...document.querySelectorAll("button, input, select, summary, canvas")].find(
		(e) => (e.ariaLabel ?? (e.querySelector(".name") ?? e).textContent) === %q && e.checkVisibility())`, name)
}

func (b *tab) shows(id, text string) {
	b.t.Helper()
	b.until(fmt.Sprintf("document.getElementById(%q).textContent.includes(%q)", id, text))
}

func (b *tab) reads(name, value string) {
	b.t.Helper()
	b.until(fmt.Sprintf("%s?.value === %q", control(name), value))
}

// within scrolls to an element, and gives a place in it by fractions of its size.
func (b *tab) within(element string, x, y float64) point {
	b.t.Helper()
	b.until(element)
	return evaluate[point](b, fmt.Sprintf(`(async () => {
		await new Promise(requestAnimationFrame);
		const e = %s;
		e.scrollIntoView({block: "center"});
		await new Promise(requestAnimationFrame);
		const box = e.getBoundingClientRect();
		return {X: box.x + %v * box.width, Y: box.y + %v * box.height};
	})()`, element, x, y))
}

func (b *tab) middle(name string) point {
	b.t.Helper()
	return b.within(control(name), 0.5, 0.5)
}

func (b *tab) inPicture(x, y float64) point { return b.within("canvas", x, y) }

func (b *tab) inPlot(x, y float64) point { return b.within(`document.querySelector(".plot")`, x, y) }

func (b *tab) click(names ...string) {
	b.t.Helper()
	for _, name := range names {
		at := b.middle(name)
		b.clickAt(at, 1)
	}
}

func (b *tab) clickAt(at point, times int) {
	b.t.Helper()
	b.hover(at)
	for i := range times {
		devicetest.Check(b.t, b.mouse(pressed, at, true, i+1), b.mouse(released, at, false, i+1))
	}
}

func (b *tab) keys(text string) {
	b.t.Helper()
	devicetest.Check(b.t, b.press(text, false))
}

func (b *tab) ctrl(letter string) {
	b.t.Helper()
	devicetest.Check(b.t, b.press(letter, true))
}

// enter types into a field.
func (b *tab) enter(name, text string) {
	b.t.Helper()
	b.click(name)
	b.ctrl("a")
	b.keys(text + "\r")
}

// pick sets a menu or a colour, whose pop-ups lie outside the page.
func (b *tab) pick(name, value string) {
	b.t.Helper()
	b.until(control(name))
	evaluate[bool](b, fmt.Sprintf(`["input", "change"].every((type) => Object.assign(%s, {value: %q}).dispatchEvent(new Event(type, {bubbles: true})))`, control(name), value))
}

const (
	moved    = input.DispatchMouseEventTypeMouseMoved
	pressed  = input.DispatchMouseEventTypeMousePressed
	released = input.DispatchMouseEventTypeMouseReleased
)

func (b *tab) hover(at point)  { devicetest.Check(b.t, b.mouse(moved, at, false, 0)) }
func (b *tab) dragTo(at point) { devicetest.Check(b.t, b.mouse(moved, at, true, 0)) }

// hold drags, and returns the function that lets go.
func (b *tab) hold(from, to point) (release func()) {
	b.hover(from)
	devicetest.Check(b.t, b.mouse(pressed, from, true, 1))
	b.dragTo(point{(from.X + to.X) / 2, (from.Y + to.Y) / 2})
	evaluate[float64](b, "new Promise(requestAnimationFrame)") // so that the two moves are not sent as one
	b.dragTo(to)
	return func() { devicetest.Check(b.t, b.mouse(released, to, false, 1)) }
}

func (b *tab) drag(from, to point) { b.hold(from, to)() }

// swipe moves each finger from its first point to its second.
func (b *tab) swipe(fingers ...[2]point) {
	b.t.Helper()
	const steps = 4
	kind := input.DispatchTouchEventTypeTouchStart
	for step := range steps + 1 {
		var points []*input.TouchPoint
		for id, f := range fingers {
			part := float64(step) / steps
			at := f[0].plus(part*(f[1].X-f[0].X), part*(f[1].Y-f[0].Y))
			points = append(points, &input.TouchPoint{X: at.X, Y: at.Y, ID: new(float64(id))})
		}
		call(b, input.DispatchTouchEvent, input.DispatchTouchEventParams{Type: kind, TouchPoints: points})
		kind = input.DispatchTouchEventTypeTouchMove
	}
	call(b, input.DispatchTouchEvent, input.DispatchTouchEventParams{Type: input.DispatchTouchEventTypeTouchEnd, TouchPoints: []*input.TouchPoint{}})
}

func (b *tab) tap(at point) { b.do(chromedp.TapXY(at.X, at.Y)) }

func (b *tab) drop(path string) {
	b.t.Helper()
	at := b.inPicture(0.5, 0.5)
	data := &input.DragData{Items: []*input.DragDataItem{}, Files: []string{path}, DragOperationsMask: 1}
	for _, kind := range []input.DispatchDragEventType{input.DispatchDragEventTypeDragEnter, input.DispatchDragEventTypeDragOver, input.DispatchDragEventTypeDrop} {
		call(b, input.DispatchDragEvent, input.DispatchDragEventParams{Type: kind, X: at.X, Y: at.Y, Data: data})
	}
}

// sees waits for a lossless picture that passes a test.
func (b *tab) sees(what string, test func(*image.RGBA) bool) (img *image.RGBA) {
	b.t.Helper()
	eventually(b.t, "the picture shows "+what, func() bool {
		_, encoded, lossless := strings.Cut(evaluate[string](b, `picture.lossless ? canvas.toDataURL() : ""`), ",")
		if !lossless {
			return false
		}
		decoded := devicetest.Must(png.Decode(bytes.NewReader(devicetest.Must(base64.StdEncoding.DecodeString(encoded)))))
		img = image.NewRGBA(decoded.Bounds())
		draw.Draw(img, img.Rect, decoded, image.Point{}, draw.Src)
		return test(img)
	})
	return img
}

// settle waits until the server has answered all that the page has to say.
func (b *tab) settle() {
	b.t.Helper()
	b.until("isAnswered(flush())")
	evaluate[float64](b, "new Promise(requestAnimationFrame)")
}

// catchUp waits until the picture is no older than the last edit, so that none from the middle of a drag passes for its result.
func (b *tab) catchUp() {
	b.t.Helper()
	b.until(fmt.Sprint("picture.seq >= ", evaluate[int](b, `(post({type: "resend"}), flush())`)))
}
