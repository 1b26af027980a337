package embedded

import (
	"cmp"
	"encoding/binary"
	"image"
	"math"

	"github.com/go-gl/mathgl/mgl32"
	"github.com/go-gl/mathgl/mgl64"

	"github.com/go-cugl/cugl/internal/zero"
	"github.com/go-cugl/cugl/render"
	"github.com/go-cugl/cugl/scene"
	"github.com/go-cugl/cugl/viewer/internal/control"
)

// Framing says how the camera is fitted, whenever its Distance is 0. The zero value
// fills the picture with the box around the layers.
type Framing struct {
	// Visible fills it with what can be seen in that box, which takes a few small extra draws.
	// It does not apply while there are updates or a timeline that plays, nor with the [Box] overlay.
	Visible bool
	// Turning keeps all of it in the picture through a whole orbit about the camera's Up.
	Turning bool
	// Zoom then magnifies; default 1.
	Zoom float32
}

// Framing may be changed at any time, and counts from the next fit.
func (v *Viewer) Framing() *Framing { return (*Framing)(zero.IfNil(v).control.Framing()) }

// fitVisible aims the camera at what is visible, if that is due.
func (v *Viewer) fitVisible() (err error) {
	p := v.paneOf(control.Whole)
	if p == nil || v.shows(Box) || !v.control.WantsHull() {
		return nil
	}
	side := min(max(min(p.area.Dx(), p.area.Dy())/v.opts.Supersample/2, 64), 256)
	if v.opts.watched() && v.hasPages() { // which would keep the first picture waiting
		return nil
	}
	s := silhouettes{Viewer: v, outlines: &v.outlines, side: side, camera: p.camera}
	var hull []mgl64.Vec3
	if err = s.reserve(v.scene, side); err == nil {
		err = v.plainly(func() (err error) { hull, err = s.hull(); return err })
	}
	if err == nil {
		v.control.FitHull(hull)
		v.aim()
	}
	return err
}

// silhouettes finds what is visible, whatever kind of layer draws it, from
// parallel views along the camera's three axes.
type silhouettes struct {
	*Viewer
	*outlines
	camera render.Camera
	side   int // of each view, in pixels
}

// outlines is what silhouettes are drawn with. It is kept, since a card is slow to register targets.
type outlines struct {
	target *render.Framebuffer
	views  [3]*scene.View // side by side, so that one mapping and one reading serve all
}

func (o *outlines) reserve(sc *scene.Scene, side int) (err error) {
	for i := 0; i < len(o.views) && err == nil; i++ {
		if o.views[i] == nil {
			o.views[i], err = sc.NewView()
		}
	}
	if err == nil && o.target == nil {
		o.target, err = render.NewFramebuffer(render.FramebufferOptions{Width: len(o.views) * side, Height: side, Depth: render.Depth24})
	}
	return cmp.Or(err, o.target.Resize(len(o.views)*side, side))
}

// hull looks at the whole scene, and again more closely if it found something small.
func (s *silhouettes) hull() ([]mgl64.Vec3, error) {
	low, high := s.camera.Bounds.Exact()
	radius := high.Sub(low).Len() / 2
	points, err := s.carve(low.Add(high).Mul(0.5), radius)
	if len(points) == 0 {
		return nil, err
	}
	low, high = points[0], points[0]
	for _, p := range points {
		for i := range p {
			low[i], high[i] = min(low[i], p[i]), max(high[i], p[i])
		}
	}
	slack := 4 * radius / float64(s.side) // two pixels
	if closer := high.Sub(low).Len()/2 + slack; closer < radius/2 {
		return s.carve(low.Add(high).Mul(0.5), closer)
	}
	return points, nil
}

// span is some pixels along an axis: none if its end is 0.
type span struct{ first, end int }

func (s span) with(pixel int) span {
	if s.end == 0 {
		return span{pixel, pixel + 1}
	}
	return span{min(s.first, pixel), max(s.end, pixel+1)}
}

func (s span) or(other span) span {
	if s.end == 0 {
		return other
	}
	return s
}

// carve gives the nearest and farthest place that may be filled behind each pixel of the front view.
func (s *silhouettes) carve(middle mgl64.Vec3, radius float64) (points []mgl64.Vec3, err error) {
	toEye := s.camera.ExactView().Mat3()
	right, up, back := toEye.Rows()
	depths := [2][]span{make([]span, s.side), make([]span, s.side)} // by column, and by row
	var all span
	img, err := s.draw(middle, radius, [2]mgl64.Vec3{right, back}, [2]mgl64.Vec3{up, back}, [2]mgl64.Vec3{right, up})
	if err != nil {
		return nil, err
	}
	for i := range depths {
		s.each(img, i, func(at, z int) { depths[i][at], all = depths[i][at].with(z), all.with(z) })
	}
	if all.end == 0 {
		if all, err = s.flatDepth(middle, radius); err != nil {
			return nil, err
		}
	}
	place := func(pixel float64) float64 { return (2*pixel/float64(s.side) - 1) * radius }
	var near, far chain // of one row
	toWorld, last := toEye.Transpose(), 0
	endRow := func() {
		for _, p := range append(near, far...) {
			points = append(points, middle.Add(toWorld.Mul3x1(mgl64.Vec3{place(float64(p.X) + 0.5), place(float64(last) + 0.5), place(float64(p.Y))})))
		}
		near, far = near[:0], far[:0]
	}
	s.each(img, 2, func(x, y int) {
		if y != last {
			endRow()
			last = y
		}
		column, row := depths[0][x].or(all), depths[1][y].or(all) // a plane may be edge on
		a, b := max(column.first, row.first), min(column.end, row.end)
		near.add(image.Pt(x, max(a, b)), 1)
		far.add(image.Pt(x, min(a, b)), -1)
	})
	endRow()
	return points, nil
}

// chain is one side of the convex hull of points that come from left to right. No other point can touch a picture's edge.
type chain []image.Point

// add takes a side of 1 for the upper one, and -1 for the lower.
func (c *chain) add(p image.Point, side int) {
	kept := *c
	for n := len(kept); n > 1; n-- {
		if a, b := kept[n-1].Sub(kept[n-2]), p.Sub(kept[n-2]); side*(a.X*b.Y-a.Y*b.X) < 0 {
			break
		}
		kept = kept[:n-1]
	}
	*c = append(kept, p)
}

// flatDepth is for planes that face the camera, which show from the side only at a slant.
func (s *silhouettes) flatDepth(middle mgl64.Vec3, radius float64) (span, error) {
	right, up, back := s.camera.ExactView().Mat3().Rows()
	var level, slanted span
	img, err := s.draw(middle, radius, [2]mgl64.Vec3{right, up}, [2]mgl64.Vec3{right, up.Add(back).Normalize()})
	if err != nil {
		return span{}, err
	}
	s.each(img, 0, func(_, y int) { level = level.with(y) })
	s.each(img, 1, func(_, y int) { slanted = slanted.with(y) })
	depth := func(level, slanted int) int { return int(math.Sqrt2*float64(slanted-s.side/2)) - level + s.side }
	a, b := depth(level.first, slanted.first), depth(level.end, slanted.end)
	return span{min(a, b), max(a, b) + 1}, nil
}

// draw gives a view for each pair of directions, which are its right and its up.
func (s *silhouettes) draw(middle mgl64.Vec3, radius float64, axes ...[2]mgl64.Vec3) (*image.RGBA, error) {
	r := float32(radius)
	var panes []scene.Pane
	for i, a := range axes {
		toEye := mgl64.Mat3FromRows(a[0], a[1], a[0].Cross(a[1])).Mat4().Mul4(mgl64.Translate3D(-middle[0], -middle[1], -middle[2]))
		panes = append(panes, scene.Pane{
			View: s.views[i], Viewport: image.Rect(i*s.side, 0, (i+1)*s.side, s.side), Camera: toEye, Projection: mgl32.Ortho(-r, r, -r, r, -2*r, 2*r),
		})
	}
	if err := cmp.Or(s.target.Bind(), s.target.Clear(mgl32.Vec4{}), s.scene.DrawPanes(s.stream, panes...)); err != nil {
		return nil, err
	}
	return s.target.ReadImage()
}

// each calls covered with every pixel of one view that shows anything, row by row from the bottom.
func (s *silhouettes) each(img *image.RGBA, view int, covered func(x, y int)) {
	const faintest = 6 // of 255
	for y := range s.side {
		for x, row := 0, img.Pix[img.PixOffset(view*s.side, s.side-1-y):][:4*s.side]; len(row) >= 4; x, row = x+1, row[4:] {
			if binary.LittleEndian.Uint32(row) != 0 && max(row[0], row[1], row[2], row[3]) >= faintest {
				covered(x, y)
			}
		}
	}
}
