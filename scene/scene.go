package scene

import (
	"errors"
	"fmt"
	"slices"

	"github.com/go-cugl/cugl/cudamem"
	"github.com/go-cugl/cugl/internal/core"
	"github.com/go-cugl/cugl/internal/glctx"
	"github.com/go-cugl/cugl/internal/zero"
	"github.com/go-cugl/cugl/interop"
	"github.com/go-cugl/cugl/scene/internal/canvas"
	"github.com/go-cugl/cugl/scene/internal/raycast"
	"github.com/go-cugl/cugl/scene/internal/source"
	"github.com/go-cugl/cugl/scene/internal/space"
	"github.com/go-gl/mathgl/mgl32"
	"github.com/go-gl/mathgl/mgl64"
)

// Scene is a set of layers that are drawn together, with one depth buffer.
type Scene struct {
	mapper canvas.Mapper
	passes canvas.Passes
	stage  source.Stage
	mixer  raycast.Mixer
	parts  raycast.Parts
	post   func(Post) error

	layers []layer // by ID
	lastID int
	views  []*View
	own    *View // for Draw and Pick

	clouds, projections, media []raycast.Member // of the view that is being cast

	lighting    Lighting
	shadows     raycast.Shadows
	progressive bool
	lacking     float64 // the share of its samples or bricks, in the last Draw
	shortfall   error

	hostDepth     bool
	caching       bool
	supersampling int
	start, end    *cudamem.Event
	writing       bool // inside a function of the program's
	closed        bool
}

// New makes an empty scene. The context's OpenGL context must be current.
func New(c *interop.Context) (s *Scene, err error) {
	s = &Scene{hostDepth: true, caching: true, supersampling: 1}
	s.mapper = canvas.Mapper{Context: c, List: s.resources}
	if s.own, err = s.newView(); err != nil {
		return nil, failed("new scene", err)
	}
	gl, err := glctx.Current()
	if err == nil {
		err = s.stage.Open((*core.Device)(c.Device()))
	}
	if err != nil {
		return nil, failed("new scene", errors.Join(err, s.own.targets.close()))
	}
	s.passes.Open(gl)
	return s, nil
}

// SetHostDepth says whether the framebuffer holds opaque geometry that volumes
// must stop at. It is on at first. Turning it off saves copying the depth
// buffer, and a second mapping in frames that update a volume.
func (s *Scene) SetHostDepth(on bool) { zero.IfNil(s).hostDepth = on }

// SetSupersampling says that the host will average k by k pixels into one. Lines,
// wireframes and dots are then drawn k times as wide, so that they keep their look.
func (s *Scene) SetSupersampling(k int) { zero.IfNil(s).supersampling = max(k, 1) }

// SetCaching says whether the scene may spend spare device memory on copies that
// make volumes faster to draw. It is on at first. Turning it off frees them.
func (s *Scene) SetCaching(on bool) error {
	err := s.check()
	if err == nil {
		if s.caching = on; !on {
			err = s.dropCaches()
		}
	}
	return failed("set caching", err)
}

func (s *Scene) dropCaches() error {
	err := s.mixer.DropCaches()
	for _, l := range s.layers {
		if v, ok := l.(*Volume); ok {
			err = errors.Join(err, v.caster.DropCaches())
		}
	}
	return err
}

// TimeKernels has each Draw record two timing events, before and after its
// kernels. Nil events stop that.
func (s *Scene) TimeKernels(start, end *cudamem.Event) {
	zero.IfNil(s).start, zero.IfNil(s).end = start, end
}

func (s *Scene) check() error {
	switch {
	case s == nil || s.mapper.Context == nil:
		return errNil
	case s.closed:
		return fmt.Errorf("scene %w", cudamem.ErrClosed)
	case s.writing:
		return fmt.Errorf("a volume or the frame is %w", interop.ErrMapped)
	}
	return s.passes.GL.Check()
}

func (s *Scene) resources(all []interop.Resource) []interop.Resource {
	for _, v := range s.views {
		all = v.resources(all)
	}
	for _, l := range s.layers {
		all = l.resources(all)
	}
	return all
}

// Draw draws every layer into the bound framebuffer and viewport, with matrices
// as the host's own shaders use them. Colours are blended as premultiplied, and
// are not converted for an sRGB framebuffer: they are display values already.
// Opaque layers write depth.
func (s *Scene) Draw(stream *cudamem.Stream, view, projection mgl32.Mat4) error {
	return s.DrawExact(stream, space.Widen(view), projection)
}

// DrawExact is [Scene.Draw] for a camera that may be too far from the origin for
// float32. It takes [render.Camera.ExactView].
func (s *Scene) DrawExact(stream *cudamem.Stream, view mgl64.Mat4, projection mgl32.Mat4) error {
	return zero.IfNil(s).own.DrawExact(stream, view, projection)
}

// checkClose allows closing on OpenGL's thread, or anywhere once its context is gone.
func (s *Scene) checkClose() error {
	if err := s.check(); s.writing || !s.passes.GL.Destroyed() {
		return err
	}
	return nil
}

// Close closes the scene and its layers.
func (s *Scene) Close() error {
	if s == nil || s.mapper.Context == nil || s.closed {
		return nil
	}
	if err := s.checkClose(); err != nil {
		return failed("close scene", err)
	}
	err := s.mapper.Release()
	for _, l := range slices.Clone(s.layers) {
		err = errors.Join(err, l.Close())
	}
	for _, v := range slices.Clone(s.views) {
		err = errors.Join(err, v.Close())
	}
	s.closed = true
	s.passes.Close()
	return failed("close scene", errors.Join(err, s.stage.Close(), s.mixer.Close(), s.parts.Close(), s.shadows.Close()))
}
