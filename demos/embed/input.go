package main

import (
	"github.com/go-gl/glfw/v3.3/glfw"

	"github.com/go-cugl/cugl/render/event"
	"github.com/go-cugl/cugl/viewer/embedded"
)

// passInput relies on keys, buttons and modifiers being numbered as GLFW's are.
func passInput(window *glfw.Window, v *embedded.Viewer) {
	window.SetCursorPosCallback(func(_ *glfw.Window, x, y float64) {
		pixels, _ := window.GetFramebufferSize()
		points, _ := window.GetSize()
		scale := float64(pixels) / float64(max(points, 1))
		v.Handle(event.Event{Kind: event.MouseMove, X: x * scale, Y: y * scale})
	})
	window.SetCursorEnterCallback(func(_ *glfw.Window, entered bool) {
		if !entered {
			v.Handle(event.Event{Kind: event.Leave})
		}
	})
	window.SetMouseButtonCallback(func(_ *glfw.Window, button glfw.MouseButton, action glfw.Action, held glfw.ModifierKey) {
		kind := event.MouseDown
		if action == glfw.Release {
			kind = event.MouseUp
		}
		v.Handle(event.Event{Kind: kind, Button: 1 << button, Mods: event.Modifier(held)})
	})
	window.SetScrollCallback(func(_ *glfw.Window, _, steps float64) {
		var mods event.Modifier // GLFW gives the wheel none
		if window.GetKey(glfw.KeyLeftControl) == glfw.Press {
			mods = event.Control
		}
		v.Handle(event.Event{Kind: event.Scroll, DY: steps, Mods: mods})
	})
	window.SetKeyCallback(func(_ *glfw.Window, key glfw.Key, _ int, action glfw.Action, held glfw.ModifierKey) {
		if action != glfw.Release {
			v.Handle(event.Event{Kind: event.KeyDown, Key: event.Key(key), Repeat: action == glfw.Repeat, Mods: event.Modifier(held)})
		}
	})
	window.SetCharCallback(func(_ *glfw.Window, r rune) { v.Handle(event.Event{Kind: event.Text, Rune: r}) })
	window.SetDropCallback(func(_ *glfw.Window, paths []string) { v.Handle(event.Event{Kind: event.Drop, Paths: paths}) })
}
