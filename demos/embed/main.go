// Embed is an ordinary GLFW program, with its own go-gl package, window, loop and
// shaders. cugl.go adds a kernel-filled buffer, a volume and the viewer's controls,
// and input.go passes GLFW's events on to those.
package main

import (
	"errors"
	"flag"
	"io"
	"log"
	"os"
	"runtime"

	"github.com/go-gl/gl/v4.5-core/gl"
	"github.com/go-gl/glfw/v3.3/glfw"

	"github.com/go-cugl/cugl/render"
	"github.com/go-cugl/cugl/render/headless"
	"github.com/go-cugl/cugl/viewer/embedded"
)

var (
	frames = flag.Int("frames", 0, "stop after `N` frames")
	output = flag.String("o", "", "open no window, and save the last frame as `OUT`.png, or all -frames as OUT.mp4")
	serve  = flag.String("serve", "", "also print the URL of a page on this `ADDRESS`, such as :8080")
	width  = flag.Int("width", 960, "the picture's width")
	height = flag.Int("height", 540, "the picture's height")
)

func init() { runtime.LockOSThread() }

func main() {
	log.SetFlags(0)
	flag.Parse()
	if *output != "" {
		runWithoutDisplay()
	} else {
		runInWindow()
	}
}

func runInWindow() {
	startGLFW()
	defer glfw.Terminate()
	glfw.WindowHint(glfw.ContextVersionMajor, 4)
	glfw.WindowHint(glfw.ContextVersionMinor, 5)
	glfw.WindowHint(glfw.OpenGLProfile, glfw.OpenGLCoreProfile)
	window := must(glfw.CreateWindow(*width, *height, "embed", nil, nil))
	window.MakeContextCurrent()
	glfw.SwapInterval(1)
	check(gl.Init())

	scale := func() float32 { x, _ := window.GetContentScale(); return x }
	v, update := addEffects(newCourt(), embedded.Options{Frames: *frames, Serve: *serve}, embedded.Host{Scale: scale})
	passInput(window, v)
	for !window.ShouldClose() && !v.Done() {
		w, h := window.GetFramebufferSize()
		gl.Viewport(0, 0, int32(w), int32(h))
		check(v.Draw(update))
		window.SwapBuffers()
		glfw.PollEvents()
	}
	check(v.Close())
}

// startGLFW finds out whether there is a display: Init hides that, and the next call panics.
func startGLFW() {
	defer func() {
		if recover() != nil {
			log.SetOutput(os.Stderr)
			log.Fatal("there is no display: set DISPLAY, or pass -o OUT.png")
		}
	}()
	log.SetOutput(io.Discard)
	err := glfw.Init()
	glfw.DefaultWindowHints()
	log.SetOutput(os.Stderr)
	check(err)
}

func runWithoutDisplay() {
	context := must(headless.New(headless.Options{}))
	check(gl.Init())
	check(must(render.NewFramebuffer(render.FramebufferOptions{Width: *width, Height: *height})).Bind())
	v, update := addEffects(newCourt(), embedded.Options{Frames: max(*frames, 1), Serve: *serve, Output: *output}, embedded.Host{})
	for !v.Done() {
		check(v.Draw(update))
	}
	check(errors.Join(v.Close(), context.Close()))
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

func must[T any](value T, err error) T {
	check(err)
	return value
}
