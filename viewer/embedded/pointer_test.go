package embedded

import (
	"image"
	"math"
	"testing"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/go-cugl/cugl/render"
	"github.com/go-cugl/cugl/render/window"
)

var box = render.Bounds{Min: mgl32.Vec3{-1, 2, 3}, Max: mgl32.Vec3{4, 3, 5}}

func frameOf(c render.Camera, width, height int) *Frame {
	return &Frame{area: image.Rect(0, 0, width, height), Width: width, Height: height, View: c.View(), Projection: c.Projection(float32(width) / float32(height))}
}

// pixelOf is where a point of the plane z = 0 is drawn.
func pixelOf(f *Frame, world mgl32.Vec2) mgl32.Vec2 {
	p := mgl32.Project(world.Vec3(0), f.View, f.Projection, 0, 0, f.Width, f.Height)
	return mgl32.Vec2{p.X(), float32(f.Height) - p.Y()}
}

func (s *shot) pixelOf(world mgl32.Vec2) mgl32.Vec2 {
	return pixelOf(frameOf(s.camera, s.Rect.Dx(), s.Rect.Dy()), world)
}

func near(a, b mgl32.Vec2, tolerance float32) bool { return a.Sub(b).Len() <= tolerance }

func TestPointerFindsThePlane(t *testing.T) {
	for _, ortho := range []bool{false, true} {
		for _, unit := range []float32{1e-6, 1, 1e9} {
			camera := render.Camera{Ortho: ortho}
			camera.LookFrom(mgl32.Vec3{0.55, 1, 0.28}, mgl32.Vec3{0, 0, 1})
			camera.Fill(render.Bounds{Min: box.Min.Mul(unit), Max: box.Max.Mul(unit)}, 1.5)
			f := frameOf(camera, 300, 200)
			from, to := mgl32.Vec2{1, -2}.Mul(unit), mgl32.Vec2{-1, 0.5}.Mul(unit)
			m := mouse{pixel: pixelOf(f, to), motion: pixelOf(f, to).Sub(pixelOf(f, from))}
			if p := m.take(f); !p.OnPlane || !near(p.World, to, 1e-3*unit) || !near(p.WorldMotion, to.Sub(from), 1e-3*unit) {
				t.Errorf("ortho %v, unit %v: got %+v, want from %v to %v", ortho, unit, p, from, to)
			}
			sky := mouse{pixel: mgl32.Vec2{150, -100}}
			if p := sky.take(f); p.OnPlane != ortho {
				t.Errorf("ortho %v, unit %v: above the horizon, got %+v", ortho, unit, p)
			}
		}
	}
}

func TestShortClickLastsOneFrame(t *testing.T) {
	var m mouse
	m.note(&window.Event{Kind: window.MouseDown, Held: window.Left}, 100, 100)
	m.note(&window.Event{Kind: window.MouseUp}, 100, 100)
	f := frameOf(render.Camera{}, 4, 4)
	if first, second := m.take(f), m.take(f); !first.Down || second.Down {
		t.Errorf("got %+v, then %+v", first, second)
	}
}

func TestFlatPansAndZoomsAboutTheCursor(t *testing.T) {
	s := startSession(t, Options{Flat: true}, false)
	home := s.settle()
	// The brick's 8 by 6 voxels have their centres at whole numbers, and the picture's shape.
	topLeft, bottomRight := mgl32.Vec2{-0.5, 5.5}, mgl32.Vec2{7.5, -0.5}
	if a, b := home.pixelOf(topLeft), home.pixelOf(bottomRight); !home.camera.Ortho || !near(a, mgl32.Vec2{}, 0.1) || !near(b, mgl32.Vec2{160, 120}, 0.1) {
		t.Errorf("the corners are at %v and %v", a, b)
	}

	shrink := float32(math.Pow(1.15, -3))
	cursor := mgl32.Vec2{40, 30}
	corner := cursor.Mul(1 - shrink)
	small := s.await("mousemove --window %1 40 30 click --window 0 5 click --window 0 5 click --window 0 5", func(now *shot) bool {
		return near(now.pixelOf(topLeft), corner, 0.1) && near(now.pixelOf(mgl32.Vec2{1.5, 4}), cursor, 0.1)
	})
	x, y := small.centre()
	s.await(dragBy(1, 20, 10), func(now *shot) bool {
		nowX, nowY := now.centre()
		return math.Hypot(nowX-x-20, nowY-y-10) < 1 && now.camera.Orientation == home.camera.Orientation
	})
}

func TestProgramTakesTheLeftButton(t *testing.T) {
	s := startSession(t, Options{Flat: true, KeepLeftButton: true}, true)
	start := s.await("mousemove --window %1 40 30", func(now *shot) bool { return now.pointer.Pixel == mgl32.Vec2{40, 30} })
	if p := start.pointer; p.Down || !p.OnPlane || !near(p.World, mgl32.Vec2{1.5, 4}, 1e-3) {
		t.Errorf("hovering gave %+v", p)
	}
	s.await("mousedown --window 0 1", func(now *shot) bool { return now.pointer.Down })
	s.await("mousemove --window %1 70 40 mousemove --window %1 100 70", func(now *shot) bool {
		return now.pointer.Down && near(now.pointer.World, mgl32.Vec2{4.5, 2}, 1e-3) && now.pointer.PixelMotion == mgl32.Vec2{}
	})
	end := s.await("mouseup --window 0 1", func(now *shot) bool { return !now.pointer.Down })
	if !near(end.dragged, mgl32.Vec2{3, -2}, 1e-3) || end.camera != start.camera {
		t.Errorf("the drag covered %v, and left the camera %+v", end.dragged, end.camera)
	}
	s.await(dragBy(3, 20, 0), func(now *shot) bool {
		return near(now.pixelOf(mgl32.Vec2{1.5, 4}), mgl32.Vec2{60, 30}, 0.1) && now.dragged == end.dragged
	})
}
