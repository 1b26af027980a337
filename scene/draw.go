package scene

import (
	"cmp"
	"errors"
	"fmt"
	"image"
	"math"
	"slices"

	"github.com/go-cugl/cugl/cudamem"
	"github.com/go-cugl/cugl/scene/internal/canvas"
	"github.com/go-cugl/cugl/scene/internal/space"
	"github.com/go-gl/mathgl/mgl32"
	"github.com/go-gl/mathgl/mgl64"
)

// Pane is a view in a part of the framebuffer.
type Pane struct {
	View       *View
	Viewport   image.Rectangle // as glViewport takes it, from the bottom left
	Camera     mgl64.Mat4      // the view matrix, as for [Scene.DrawExact]
	Projection mgl32.Mat4
}

// frame is what the layers share while one view is drawn.
type frame struct {
	space.Frame
	rays   space.Frustum // with a pixel for each ray; Area counts in these
	target *View
	into   *targets // that casts draw into

	depthFormat uint32
	readDepth   bool // the depths texture has the framebuffer's
	surfaces    bool // an opaque caster writes to it
	samples     int
	lowered     bool       // there are fewer rays than pixels
	refused     bool       // something in it cannot be drawn, so nothing that was cast is shown
	fragments   bool       // it has some
	ordered     bool       // translucent geometry goes into the view's fragments
	alphas      [2]float32 // a patchy layer draws what is above the first and up to the second

	drawn    []drawing
	castings []casting
}

type drawing struct {
	drawn
	coverage coverage
}

// DrawPanes draws several views, each at most once, with the mappings of one
// [Scene.Draw]. It leaves the viewport as it was.
func (s *Scene) DrawPanes(stream *cudamem.Stream, panes ...Pane) error {
	err := s.check()
	for i, p := range panes {
		if err = cmp.Or(err, p.View.check()); err == nil && (p.View.scene != s || slices.ContainsFunc(panes[:i], func(other Pane) bool { return other.View == p.View })) {
			err = fmt.Errorf("%w: each pane needs a view of its own, of this scene", cudamem.ErrInvalid)
		}
	}
	if err != nil {
		return failed("draw", err)
	}
	defer s.passes.SetViewport(s.passes.Viewport())
	s.lacking, s.shortfall, err = 0, nil, s.beginPages(stream)
	each := func(step func(*View) error) {
		for i := 0; i < len(panes) && err == nil; i++ {
			if v := panes[i].View; !v.frame.Viewport.Empty() {
				s.passes.SetViewport(v.frame.Viewport)
				refusal := step(v)
				err, v.frame.refused = s.putUpWith(refusal), v.frame.refused || refusal != nil
			}
		}
	}
	for i := 0; i < len(panes) && err == nil; i++ {
		err = panes[i].View.begin(stream, &panes[i])
	}
	each((*View).prepare)
	each((*View).lower)
	each((*View).drawGeometry)
	each((*View).hold)
	if err == nil {
		err = record(stream, s.start)
	}
	each((*View).order)
	each((*View).cast)
	if err == nil {
		err = record(stream, s.end)
	}
	err = errors.Join(err, s.mapper.Release())
	each((*View).present)
	each((*View).postProcess)
	if err == nil {
		err = s.endPages(stream)
	}
	return failed("draw", err)
}

func record(stream *cudamem.Stream, event *cudamem.Event) error {
	if event == nil {
		return nil
	}
	return stream.Record(event)
}

func (v *View) begin(stream *cudamem.Stream, p *Pane) (err error) {
	s, f := v.scene, &v.frame
	clear(f.drawn)
	clear(f.castings)
	*f = frame{target: v, into: &v.targets, drawn: f.drawn[:0], castings: f.castings[:0]}
	f.Stream, f.Grain = stream, s.supersampling
	if f.Frustum, err = s.passes.Frustum(p.Viewport, p.Camera, p.Projection); err != nil || f.Viewport.Empty() {
		return err
	}
	f.Key = s.lighting.key(&f.Frustum)
	f.rays = f.Frustum
	f.depthFormat, err = s.passes.DepthFormat()
	f.samples = s.passes.Samples()
	return err
}

// prepare queues the device's work for OpenGL's layers, and plans the frame.
func (v *View) prepare() error {
	f := &v.frame
	v.gatherSheets()
	for _, s := range v.sheets {
		if err := f.prepareDrawing(s); err != nil {
			return err
		}
	}
	for _, l := range v.scene.layers {
		if !v.shows(l) || v.isCut() {
			continue
		}
		if g, ok := l.(drawn); ok {
			if err := f.prepareDrawing(g); err != nil {
				return err
			}
		}
		if c, ok := l.(caster); ok {
			f.planCasting(c)
		}
	}
	// Opaque layers come first, since they hide what is behind them, and then the rest from back to front.
	slices.SortStableFunc(f.castings, func(a, b casting) int {
		return cmp.Or(cmp.Compare(a.coverage, b.coverage), cmp.Compare(b.distance, a.distance))
	})
	if f.ordered = f.needsOrder(); f.ordered {
		f.Area = image.Rectangle{Max: f.Viewport.Size()}
	}
	f.readDepth = !f.Area.Empty() && f.depthFormat != 0 &&
		(v.scene.hostDepth || slices.ContainsFunc(f.drawn, func(d drawing) bool { return d.coverage == opaque || d.coverage == patchy }))
	return nil
}

func (f *frame) prepareDrawing(g drawn) error {
	coverage, err := g.prepare(f)
	if coverage != absent && err == nil {
		f.drawn = append(f.drawn, drawing{g, coverage})
	}
	return f.target.scene.putUpWith(err)
}

func (f *frame) planCasting(caster caster) {
	if c := caster.plan(f); c.coverage != absent && !c.area.Empty() {
		c.caster = caster
		f.Area, f.surfaces = f.Area.Union(c.area), f.surfaces || c.coverage == opaque || c.needsDepths
		f.castings = append(f.castings, c)
	}
}

// drawGeometry is OpenGL's work before the rays: the opaque layers and then the
// translucent ones, each in the order in which they were added.
func (v *View) drawGeometry() error {
	f := &v.frame
	f.alphas = [2]float32{space.Flag(f.ordered) * nearlyOpaque, math.MaxFloat32}
	err := v.drawEach(func(d drawing) bool { return d.coverage == opaque || d.coverage == patchy })
	if err == nil {
		err = v.drawEach(func(d drawing) bool {
			return d.coverage != opaque && d.coverage != patchy && (!f.ordered || !d.collectable())
		})
	}
	if err == nil && f.ordered {
		err = v.collect()
	}
	if err != nil || f.Area.Empty() {
		return err
	}
	return v.prepareTargets()
}

func (v *View) drawEach(wanted func(drawing) bool) error {
	s, f := v.scene, &v.frame
	for _, d := range f.drawn {
		if !wanted(d) {
			continue
		}
		if err := s.mapper.Release(); err != nil {
			return err
		}
		if err := s.passes.DrawGeometry(&f.Frustum, func() error { return d.draw(f) }); err != nil {
			return err
		}
	}
	return nil
}

// hasEdges reports whether pixels at the edges of geometry get a second ray.
func (f *frame) hasEdges() bool { return f.readDepth && f.samples > 1 && !f.lowered }

// prepareTargets does whatever needs the textures unmapped.
func (v *View) prepareTargets() (err error) {
	s, f, t := v.scene, &v.frame, &v.targets
	size, depthSize := cudamem.Size{W: f.rays.Viewport.Dx(), H: f.rays.Viewport.Dy()}, t.depths.Size()
	if f.readDepth || f.surfaces {
		depthSize = size
	}
	if !f.readDepth && t.picture.Size() == size && t.depths.Size() == depthSize {
		return nil
	}
	if err := errors.Join(s.mapper.Release(), t.picture.Resize(size), t.depths.Resize(depthSize)); err != nil || !f.readDepth {
		return err
	}
	if !f.hasEdges() {
		return s.passes.ReadDepth(&f.Frustum, &v.resolved, f.depthFormat, t.depths.GL(), f.rays.Viewport.Size())
	}
	if v.edges.picture == nil {
		err = v.edges.open(s.mapper.Context)
	}
	if err == nil {
		err = errors.Join(v.edges.picture.Resize(size), v.edges.depths.Resize(size))
	}
	if err != nil {
		return err
	}
	return s.passes.ReadEdges(&f.Frustum, &v.resolved, f.depthFormat, t.depths.GL(), v.edges.depths.GL())
}

// hold maps the scene if the view has rays to cast.
func (v *View) hold() error {
	if v.frame.Area.Empty() {
		return nil
	}
	return v.scene.mapper.Hold(v.frame.Stream)
}

func (v *View) present() error {
	f, t := &v.frame, canvas.Pictures{Picture: v.targets.picture.GL(), Enlarged: v.frame.lowered}
	if f.Area.Empty() || f.refused {
		return nil
	}
	if f.surfaces && f.depthFormat != 0 {
		t.Depths = v.targets.depths.GL()
	}
	if f.hasEdges() {
		t.Ends, t.Edges, t.EdgePicture = v.targets.depths.GL(), v.edges.depths.GL(), v.edges.picture.GL()
	}
	return v.scene.passes.Present(&f.rays, f.Area, t)
}
