package geometry

import (
	"github.com/go-cugl/cugl/internal/core"
	"github.com/go-cugl/cugl/kernels/builtin/glyphs"
	"github.com/go-cugl/cugl/scene/internal/canvas"
	"github.com/go-cugl/cugl/scene/internal/space"
	"github.com/go-gl/gl/v4.3-core/gl"
	"github.com/go-gl/mathgl/mgl64"
)

// Tubes is a Buffer's strips with a thickness.
type Tubes struct {
	Vertices      *Buffer
	ToWorld       mgl64.Mat4
	Radius        float64 // in the world
	Strip         int     // vertices in each
	Arrows, Unlit bool
}

var tubePass = canvas.Program("tube.vert", "tube.frag")

func (t Tubes) segments() int { return t.Vertices.Count / t.Strip * (t.Strip - 1) }

// Draw keeps them at least as thick as [Buffer.roundSight] does.
func (t Tubes) Draw(p *canvas.Passes, f *space.Frame, solids *Solids) error {
	return solids.draw(p, tubePass, f, t.Vertices, t.ToWorld, t.segments(), t.Unlit, func() {
		gl.Uniform2f(8, float32(t.Radius*f.Scale()), float32(0.75*f.ClipPixelSize()*float64(f.Grain)))
		gl.Uniform1i(9, int32(t.Strip))
		gl.Uniform1i(10, int32(space.Flag(t.Arrows)))
	})
}

// Pick needs the scene mapped, and waits for the stream.
func (t Tubes) Pick(s *space.Sight) (Pick, error) {
	b := t.Vertices
	sight, unit := b.roundSight(s, t.ToWorld, t.Radius)
	return b.pickSolids(s, unit, func(nearest core.Region) error {
		return glyphs.MeetTubes((*core.Stream)(s.Stream), core.Over(t.segments()), nearest, b.Vertices(), glyphs.Tubes{
			LeastRadiusSlope: sight.W.Vec3(), LeastRadius: sight.W.W(), Radius: sight.Radius,
			Segments: int32(t.segments()), Strip: int32(t.Strip), Arrows: int32(space.Flag(t.Arrows)),
		}, rayOf(&sight))
	})
}
