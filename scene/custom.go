package scene

import (
	"cmp"
	"encoding/json"
	"fmt"
	"image"
	"regexp"
	"slices"

	"github.com/go-cugl/cugl/cudamem"
	"github.com/go-cugl/cugl/internal/core"
	"github.com/go-cugl/cugl/interop"
	"github.com/go-cugl/cugl/render"
	"github.com/go-cugl/cugl/scene/internal/space"
	"github.com/go-gl/mathgl/mgl32"
	"github.com/go-gl/mathgl/mgl64"
)

// CustomOptions describes a layer that the program draws itself. It needs Draw,
// Cast or both. None of its functions may use the scene.
type CustomOptions struct {
	// Kind is also the layer's first name. It defaults to "custom".
	Kind string
	// Bounds is the box in the world that cameras fit. If nil, the layer has none.
	Bounds func() render.Bounds
	// Legend is as for a [Layer]. If nil, the layer has no colour bar.
	Legend     func(buffer Colormap) (Colormap, [2]float64)
	Properties []Property

	// Draw uses OpenGL, with nothing of the scene's mapped. The depth test is on;
	// a [render.Draw] must ask for it with DepthTest.
	Draw func(*Frame) error
	// Cast queues kernels that draw into the frame's Picture. In a multisampled
	// framebuffer, a Translucent layer's is called again for the edges of geometry.
	Cast func(*Frame) error
	// Translucent layers are drawn after the opaque ones, and should write no depth.
	Translucent bool

	// Close frees what the layer holds, when the layer or its scene is closed.
	Close func() error
}

// Frame is what a [Custom] layer draws with. It is valid during the call that gets it.
type Frame struct {
	Stream           *cudamem.Stream
	Size             cudamem.Size // of the viewport; for Cast it may be less, see [View.SetTimeLimit]
	View, Projection mgl32.Mat4
	// ToWindow takes the world to a pixel, whose centres are at whole numbers from
	// the bottom left, and to its depth, once divided by w. FromWindow undoes that.
	ToWindow, FromWindow mgl32.Mat4
	Near, Far            float32 // the depths of those planes, in either order
	// Origins and Directions, times a pixel's (x, y, 1), give its line of sight in
	// the world: where it leaves the near plane, and a direction to normalise.
	Origins, Directions mgl32.Mat3

	// Picture and Depths are surfaces for Cast. Picture holds premultiplied colours
	// that are drawn over OpenGL's, and a kernel draws over what is there. The
	// absolute value of Depths is that of the nearest opaque thing so far. An
	// opaque layer stores its own depth there, negated, wherever that is nearer.
	Picture cudamem.View[[4]uint8]
	Depths  cudamem.View[float32]
}

// Custom is a layer that the program draws itself.
type Custom struct {
	member
	opts  CustomOptions
	frame Frame
}

var propertyName = regexp.MustCompile(`^[\pL_][\pL\d_-]*$`)

// AddCustom adds a layer that the program draws itself.
func (s *Scene) AddCustom(opts CustomOptions) (*Custom, error) {
	opts.Properties = slices.Clone(opts.Properties)
	c := &Custom{member: member{scene: s, kind: cmp.Or(opts.Kind, "custom")}, opts: opts}
	err := cmp.Or(s.check(), opts.check())
	if err == nil {
		err = s.join(c)
	}
	if err != nil {
		return nil, failed("add custom layer", err)
	}
	return c, nil
}

func (o *CustomOptions) check() error {
	if o.Draw == nil && o.Cast == nil {
		return fmt.Errorf("%w: it needs Draw or Cast", cudamem.ErrInvalid)
	}
	if slices.Contains([]string{"volume", "slice", "isosurface", "points", "mesh", "lines", "glyphs", "image"}, plain(o.Kind)) {
		return fmt.Errorf("%w: the Kind %q is a built-in layer's", cudamem.ErrInvalid, o.Kind)
	}
	taken := []string{"name", "kind", "selected", "visible", "title", "units"}
	for i, p := range o.Properties {
		if p.Check == nil || p.Value == nil || p.Shown == nil || !propertyName.MatchString(p.Name) || slices.Contains(taken, plain(p.Name)) {
			return fmt.Errorf("%w: Properties[%d] %q needs a variable with a valid value, and a name of letters and digits that is none of %q",
				cudamem.ErrInvalid, i, p.Name, taken)
		}
		value, err := json.Marshal(p.Value())
		if err == nil {
			_, err = p.Check(value)
		}
		if err != nil {
			return fmt.Errorf("%w: %s: %w", ErrStyle, p.Name, err)
		}
		taken = append(taken, plain(p.Name))
	}
	return nil
}

// Bounds is described at [Layer].
func (c *Custom) Bounds() (render.Bounds, bool) {
	if c.opts.Bounds == nil {
		return render.Bounds{}, false
	}
	b := c.opts.Bounds()
	return b, space.Finite(b.Min[:]...) && space.Finite(b.Max[:]...)
}

// Legend is described at [Layer].
func (c *Custom) Legend(buffer Colormap) (Colormap, [2]float64) {
	if c.opts.Legend == nil {
		return buffer, [2]float64{}
	}
	return c.opts.Legend(buffer)
}

// Properties is described at [Layer].
func (c *Custom) Properties() []Property { return append(c.properties(), c.opts.Properties...) }

// Close removes the layer from the scene.
func (c *Custom) Close() error {
	if c == nil {
		return nil
	}
	return c.leave(c, func() error {
		if c.opts.Close == nil {
			return nil
		}
		return c.opts.Close()
	})
}

func (c *Custom) resources(all []interop.Resource) []interop.Resource { return all }

func (c *Custom) coverage(way func(*Frame) error) coverage {
	switch {
	case way == nil:
		return absent
	case c.opts.Translucent:
		return translucent
	}
	return opaque
}

func (c *Custom) prepare(*frame) (coverage, error) { return c.coverage(c.opts.Draw), nil }

func (c *Custom) draw(f *frame) error {
	expired := core.Failed(cudamem.ErrExpired)
	return c.call(c.opts.Draw, f, expired, expired)
}

func (c *Custom) plan(f *frame) casting {
	planned := casting{coverage: c.coverage(c.opts.Cast), area: image.Rectangle{Max: f.Viewport.Size()}, needsDepths: true}
	if b, ok := c.Bounds(); ok {
		low, high := b.Exact()
		planned.distance = f.DistanceTo(mgl64.Ident4(), low, high)
	}
	return planned
}

func (c *Custom) cast(f *frame, blend bool) error {
	picture, depths := f.picture(), f.depths()
	if !blend {
		if err := cudamem.View[[4]uint8](picture).Fill(f.Stream, [4]uint8{}); err != nil {
			return err
		}
	}
	return c.call(c.opts.Cast, f, picture, depths)
}

func (c *Custom) call(draw func(*Frame) error, f *frame, picture, depths core.Region) error {
	c.frame = Frame{
		Stream: f.Stream, Size: cudamem.Size{W: f.Viewport.Dx(), H: f.Viewport.Dy()}, View: space.Narrow(f.View), Projection: space.Narrow(f.Projection),
		ToWindow: space.Narrow(f.ToWindow.Mul4(f.View)), FromWindow: space.Narrow(f.FromEye.Mul4(f.FromWindow)), Near: float32(f.Near), Far: float32(f.Far),
		Picture: cudamem.View[[4]uint8](picture), Depths: cudamem.View[float32](depths),
	}
	c.frame.aim(f.FromEye.Mul4(f.FromWindow), f.Near, f.Far)
	c.scene.writing = true
	defer func() { c.scene.writing = false }()
	if err := draw(&c.frame); err != nil {
		return fmt.Errorf("%s: %w", c.Name(), err)
	}
	return nil
}

// aim needs float64, because a direction is the difference of two points that may be close.
func (f *Frame) aim(fromWindow mgl64.Mat4, near, far float64) {
	at := func(depth float64) mgl64.Mat3 {
		corner := fromWindow.Mul4x1(mgl64.Vec4{0, 0, depth, 1})
		return mgl64.Mat3FromCols(fromWindow.Col(0).Vec3(), fromWindow.Col(1).Vec3(), corner.Vec3()).Mul(1 / corner.W())
	}
	origins := at(near)
	directions := at((near + far) / 2).Sub(origins) // the far plane may be at infinity
	directions = directions.Mul(1 / directions.Col(2).Len())
	for i := range origins {
		f.Origins[i], f.Directions[i] = float32(origins[i]), float32(directions[i])
	}
}
