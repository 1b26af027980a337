package embedded

import (
	"math"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/go-cugl/cugl/render/event"
)

// Pointer is the mouse as one update sees it. Until the first event from a window
// or a page, it rests in the top left corner.
type Pointer struct {
	// Pixel counts from the picture's top left corner. A drag may leave the picture.
	// PixelMotion is its change since the last frame.
	Pixel, PixelMotion mgl32.Vec2
	// World is the point of the plane z = 0 under the pointer. WorldMotion is
	// PixelMotion on that plane, so moving the camera adds nothing to it. Both are
	// zero unless OnPlane.
	World, WorldMotion mgl32.Vec2
	// OnPlane is false where the pointer is past the plane's horizon.
	OnPlane bool
	// Down is true while the left button is held without Shift, and for one frame
	// after a click that fell between two.
	Down bool
}

// mouse gathers the events between two frames.
type mouse struct {
	pixel, motion mgl32.Vec2
	held, clicked bool

	inside, dragging bool    // over the picture; with any button
	wheel            float64 // the part of a step that is left over
}

func (m *mouse) note(e *event.Event, width, height int) {
	m.pixel = mgl32.Vec2{float32(e.X), float32(e.Y)}
	m.inside = e.Kind != event.Leave && e.X >= 0 && e.Y >= 0 && e.X < float64(width) && e.Y < float64(height)
	m.dragging = e.Held != 0
	if e.Kind == event.MouseMove {
		m.motion = m.motion.Add(mgl32.Vec2{float32(e.DX), float32(e.DY)})
	}
	m.held = e.Held&event.Left != 0 && e.Mods&event.Shift == 0
	m.clicked = m.clicked || m.held && e.Kind == event.MouseDown
}

// take returns what was gathered, as f's camera sees it, and starts afresh.
func (m *mouse) take(f *Frame) Pointer {
	p := Pointer{Pixel: m.pixel, PixelMotion: m.motion, Down: m.held || m.clicked}
	p.World, p.OnPlane = f.onPlane(m.pixel)
	if before, ok := f.onPlane(m.pixel.Sub(m.motion)); ok && p.OnPlane {
		p.WorldMotion = p.World.Sub(before)
	}
	m.forget()
	return p
}

// wholeSteps gathers a touchpad's fractions.
func (m *mouse) wholeSteps(steps float64) (whole float64) {
	whole, m.wheel = math.Modf(m.wheel + steps)
	return whole
}

func (m *mouse) forget() { m.motion, m.clicked = mgl32.Vec2{}, false }

// onPlane follows a pixel's ray to z = 0. It inverts no matrix, because their
// determinants leave float32's range in very large and very small scenes.
func (f *Frame) onPlane(pixel mgl32.Vec2) (mgl32.Vec2, bool) {
	pixel = pixel.Sub(corner(f.area))
	aside := mgl32.Vec3{
		(2*pixel.X()/float32(f.area.Dx()) - 1) / f.Projection.At(0, 0),
		(1 - 2*pixel.Y()/float32(f.area.Dy())) / f.Projection.At(1, 1),
	}
	origin, direction := f.View.Col(3).Vec3().Mul(-1), mgl32.Vec3{0, 0, -1}
	parallel := f.Projection.At(3, 3) != 0
	if parallel {
		origin = origin.Add(aside)
	} else {
		direction = direction.Add(aside)
	}
	toWorld := f.View.Mat3().Transpose()
	origin, direction = toWorld.Mul3x1(origin), toWorld.Mul3x1(direction)
	along := -origin.Z() / direction.Z()
	if mgl32.Abs(direction.Z()) < 1e-6 || along < 0 && !parallel {
		return mgl32.Vec2{}, false
	}
	return origin.Add(direction.Mul(along)).Vec2(), true
}
