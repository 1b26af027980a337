package space

import (
	"fmt"
	"image"
	"math"

	"github.com/go-gl/mathgl/mgl32"
	"github.com/go-gl/mathgl/mgl64"
)

// Frustum is one frame's camera, with the conventions that the host has set.
// Window coordinates here are a pixel of the viewport, with whole numbers at
// the centres, and the value in the depth buffer.
type Frustum struct {
	Viewport             image.Rectangle
	View, Projection     mgl64.Mat4
	Clip                 mgl64.Mat4 // Projection, scaled so that w is near 1 at the near plane; a card clips away a tiny w
	FromEye              mgl64.Mat4
	Rotation             mgl64.Mat3 // of the view
	ToWindow, FromWindow mgl64.Mat4 // from and to eye space
	Near, Far            float64    // window depths
	Up                   float64    // -1 if clip space's y runs down the window
	Key                  mgl32.Vec3 // towards the key light, in eye space
	clipShift            int
}

// Conventions are how OpenGL takes clip space to the window.
type Conventions struct {
	Viewport  image.Rectangle
	Depths    [2]float64 // of glDepthRange
	ZeroToOne bool       // clip space's z starts at 0
	Down      bool       // its y runs down the window
}

// NewFrustum checks nothing if the viewport is empty.
func NewFrustum(c Conventions, view mgl64.Mat4, projection mgl32.Mat4) (f Frustum, err error) {
	f = Frustum{Viewport: c.Viewport, View: view, Projection: Widen(projection), Up: 1, Near: c.Depths[0], Far: c.Depths[1]}
	if f.Viewport.Empty() {
		return f, nil
	}
	depthScale := (f.Far - f.Near) / 2
	if c.ZeroToOne {
		depthScale *= 2
	}
	if c.Down {
		f.Up = -1
	}
	halfW, halfH := float64(c.Viewport.Dx())/2, float64(c.Viewport.Dy())/2
	f.ToWindow = mgl64.Translate3D(halfW-0.5, halfH-0.5, f.Far-depthScale).
		Mul4(mgl64.Scale3D(halfW, halfH*f.Up, depthScale)).Mul4(f.Projection)

	var ok bool
	if f.FromWindow, ok = Invert(f.ToWindow); !ok {
		return f, fmt.Errorf("%w: the projection, with glDepthRange, cannot be inverted", ErrMatrix)
	}
	if f.FromEye, ok = Invert(f.View); !ok {
		return f, fmt.Errorf("%w: the view cannot be inverted", ErrMatrix)
	}
	// A view may also scale. Its rotation is the nearest frame that keeps the line of sight.
	back := f.View.Row(2).Vec3().Normalize()
	right := f.View.Row(1).Vec3().Cross(back).Normalize()
	f.Rotation = mgl64.Mat3FromRows(right.Mul(math.Copysign(1, f.View.Mat3().Det())), back.Cross(right), back)

	// Depth is reversed if it falls away from the eye. In perspective an
	// unprojected w falls with distance; a parallel view looks down -z.
	perDepth := f.FromWindow.Col(2)
	nearing := perDepth.Z()
	if !f.IsParallel() {
		nearing = perDepth.W()
	}
	if nearing*(f.Far-f.Near) > 0 {
		f.Near, f.Far = f.Far, f.Near
	}
	_, f.clipShift = math.Frexp(f.FromWindow.Mul4x1(mgl64.Vec4{halfW, halfH, f.Near, 1}).W())
	f.Clip = f.Projection.Mul(math.Ldexp(1, f.clipShift))
	return f, nil
}

// DepthsOf is the nearest and the farthest window depth of a box, within the near and far planes.
func (f *Frustum) DepthsOf(toEye mgl64.Mat4, low, high mgl64.Vec3) (near, far float64) {
	m, least, most := f.ToWindow.Mul4(toEye), 1.0, 0.0
	for i := range 8 {
		share := 0.0 // of the way from the near plane
		if p := m.Mul4x1(Corner(low, high, i)); p.W() > 0 {
			share = mgl64.Clamp((p.Z()/p.W()-f.Near)/(f.Far-f.Near), 0, 1)
		}
		least, most = min(least, share), max(most, share)
	}
	return f.Near + least*(f.Far-f.Near), f.Near + most*(f.Far-f.Near)
}

// DistanceTo is how far the centre of a box is from the eye, or in a parallel view from its plane.
func (f *Frustum) DistanceTo(toWorld mgl64.Mat4, low, high mgl64.Vec3) float64 {
	centre := f.View.Mul4(toWorld).Mul4x1(low.Add(high).Mul(0.5).Vec4(1))
	if f.IsParallel() {
		return -centre.Z()
	}
	return centre.Vec3().Len()
}

// IsParallel reports whether the projection has no perspective.
func (f *Frustum) IsParallel() bool { return f.Projection.Row(3).Vec3() == mgl64.Vec3{} }

// Cover is the pixels that a box may show in.
func (f *Frustum) Cover(toEye mgl64.Mat4, low, high mgl64.Vec3) image.Rectangle {
	all := image.Rectangle{Max: f.Viewport.Size()}
	m := f.ToWindow.Mul4(toEye)
	var covered image.Rectangle
	behind := 0
	for i := range 8 {
		p := m.Mul4x1(Corner(low, high, i))
		if !(p.W() > 0) {
			behind++
			continue
		}
		pixel := func(v float64) int { return int(math.Floor(mgl64.Clamp(v/p.W(), -1<<20, 1<<20))) }
		x, y := pixel(p.X()), pixel(p.Y())
		covered = covered.Union(image.Rect(x, y, x+2, y+2))
	}
	if behind%8 > 0 {
		return all
	}
	return covered.Intersect(all)
}

// ClipCorners is a rectangle of pixels in clip coordinates.
func (f *Frustum) ClipCorners(r image.Rectangle) (x0, y0, x1, y1 float32) {
	size, up := f.Viewport.Size(), float32(f.Up)
	at := func(pixel, size int) float32 { return 2*float32(pixel)/float32(size) - 1 }
	return at(r.Min.X, size.X), up * at(r.Min.Y, size.Y), at(r.Max.X, size.X), up * at(r.Max.Y, size.Y)
}

// PixelSize is a pixel's height in eye space where clip space's w is 1.
func (f *Frustum) PixelSize() float64 { return f.FromWindow.Col(1).Vec3().Len() }

// ClipPixelSize is PixelSize for Clip.
func (f *Frustum) ClipPixelSize() float64 { return math.Ldexp(f.PixelSize(), -f.clipShift) }

// Scale is how many units of eye space one of the world has.
func (f *Frustum) Scale() float64 { return math.Cbrt(math.Abs(f.View.Mat3().Det())) }

// EyeDepth is eye space's homogeneous z, in pixels at w = 1, and its w. Each is
// given at window depth 0 and for each unit more.
func (f *Frustum) EyeDepth() (z, w [2]float64) {
	centre := f.FromWindow.Mul4x1(mgl64.Vec4{float64(f.Viewport.Dx()) / 2, float64(f.Viewport.Dy()) / 2, 0, 1})
	perDepth := f.FromWindow.Col(2)
	return [2]float64{centre.Z() / f.PixelSize(), perDepth.Z() / f.PixelSize()}, [2]float64{centre.W(), perDepth.W()}
}
