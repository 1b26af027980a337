package embedded

import (
	"cmp"
	"errors"
	"fmt"
	"time"
	"unicode"

	"github.com/go-gl/gl/v4.3-core/gl"

	"github.com/go-cugl/cugl/internal/glctx"
	"github.com/go-cugl/cugl/render"
	"github.com/go-cugl/cugl/render/event"
)

// guest is a surface in a program's own window. Having a framebuffer of its own
// makes it independent of the host's formats and of the viewport's place.
type guest struct {
	Host
	canvas
	gl      *glctx.Context
	copier  *render.Program
	visible bool // the viewport is not empty

	pending, delivered []event.Event
	last               event.Event
	dragMods           event.Modifier

	running, done bool
}

const copyShader = `#version 430 core
uniform sampler2D picture;
in vec2 uv;
layout(location = 0) out vec4 color;
void main() { color = vec4(texture(picture, uv).rgb, 1); }
`

func (g *guest) open(samples int) (err error) {
	if g.gl, err = glctx.Current(); err != nil {
		return fmt.Errorf("viewer: %w", err)
	}
	if g.framebuffer, err = render.NewFramebuffer(render.FramebufferOptions{Width: 1, Height: 1, Depth: render.Depth24Stencil8, Samples: samples}); err != nil {
		return err
	}
	g.copier, err = render.NewProgram(render.Shaders{Fragment: copyShader})
	return err
}

func (g *guest) measure() error {
	viewport := g.gl.Ints(gl.VIEWPORT)
	if g.visible = viewport[2] > 0 && viewport[3] > 0; !g.visible {
		return nil
	}
	return g.framebuffer.Resize(int(viewport[2]), int(viewport[3]))
}

func (g *guest) present() error {
	if !g.visible {
		return nil
	}
	return cmp.Or(g.framebuffer.Resolve(), g.copier.SetTexture("picture", g.framebuffer.Color()), g.copier.DrawFullScreen(render.Opaque))
}

// complete fills in what follows from the events before.
func (g *guest) complete(e *event.Event) {
	e.Held = g.last.Held
	if e.Kind != event.MouseMove && e.X == 0 && e.Y == 0 {
		e.X, e.Y = g.last.X, g.last.Y
	}
	switch e.Kind {
	case event.MouseMove:
		if e.DX, e.DY = e.X-g.last.X, e.Y-g.last.Y; g.last.Kind == 0 {
			e.DX, e.DY = 0, 0
		}
		if e.Held != 0 { // GLFW and SDL give a move no modifiers
			e.Mods |= g.dragMods
		}
	case event.MouseDown:
		e.Held, g.dragMods = e.Held|e.Button, e.Mods
	case event.MouseUp:
		e.Held &^= e.Button
	case event.KeyDown:
		if e.Rune == 0 && e.Mods&event.Control != 0 && e.Key > ' ' && e.Key < unicode.MaxASCII {
			e.Rune = unicode.ToLower(rune(e.Key))
		}
	}
	g.last = *e
}

func (g *guest) Wait(time.Duration) ([]event.Event, error) {
	g.delivered, g.pending = g.pending, g.delivered[:0]
	return g.delivered, nil
}

func (g *guest) Wake() {
	if g.Host.Wake != nil {
		g.Host.Wake()
	}
}

func (g *guest) Scale() float32 {
	if g.Host.Scale == nil {
		return 1
	}
	return g.Host.Scale()
}

func (g *guest) FramebufferSize() (width, height int) {
	if !g.visible {
		return 0, 0
	}
	return g.framebuffer.Size()
}

func (g *guest) Close() error { return errors.Join(g.copier.Close(), g.framebuffer.Close()) }
