// Embed is an ordinary GLFW program, with its own go-gl package, loop, shaders
// and multisampled framebuffer. cugl.go adds a kernel-filled buffer and a volume.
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
	"github.com/go-gl/mathgl/mgl32"

	"github.com/go-cugl/cugl/render/headless"
)

var (
	frames = flag.Int("frames", 0, "stop after `N` frames")
	output = flag.String("o", "", "open no window, and save the last frame as this `PNG`")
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
	glfw.WindowHint(glfw.Samples, samples)
	window := must(glfw.CreateWindow(*width, *height, "embed", nil, nil))
	window.MakeContextCurrent()
	glfw.SwapInterval(1)

	frame, free := start()
	for n := 0; !window.ShouldClose() && window.GetKey(glfw.KeyEscape) != glfw.Press && (*frames == 0 || n < *frames); n++ {
		w, h := window.GetFramebufferSize()
		frame(max(w, 1), max(h, 1), float32(glfw.GetTime()))
		window.SwapBuffers()
		glfw.PollEvents()
	}
	check(free())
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
	frame, free := start()
	bindNewFramebuffer(*width, *height, samples)
	for n := range max(*frames, 1) {
		frame(*width, *height, float32(n)/60)
	}
	check(errors.Join(savePNG(*output, readPicture(*width, *height)), free(), context.Close()))
}

// start needs a current context, and returns the function that draws a frame.
func start() (frame func(width, height int, time float32), free func() error) {
	check(gl.Init())
	court := newCourt()
	step, drawVolume, free := addEffects(court.beads)
	return func(width, height int, time float32) {
		check(step(time))
		view := mgl32.LookAtV(mgl32.Vec3{1.5, -2.9, 1.7}, mgl32.Vec3{0, 0, -0.15}, mgl32.Vec3{0, 0, 1}).Mul4(mgl32.HomogRotate3DZ(0.1 * time))
		projection := mgl32.Perspective(0.55, float32(width)/float32(height), 0.5, 20)
		gl.Viewport(0, 0, int32(width), int32(height))
		court.draw(projection.Mul4(view))
		check(drawVolume(view, projection))
	}, free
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
