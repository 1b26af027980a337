package geometry

import (
	"cmp"
	"math"

	"github.com/go-cugl/cugl/internal/core"
	"github.com/go-cugl/cugl/kernels/builtin/glyphs"
	"github.com/go-cugl/cugl/kernels/builtin/vertices"
	"github.com/go-cugl/cugl/scene/internal/canvas"
	"github.com/go-cugl/cugl/scene/internal/source"
	"github.com/go-cugl/cugl/scene/internal/space"
	"github.com/go-gl/gl/v4.3-core/gl"
	"github.com/go-gl/mathgl/mgl32"
	"github.com/go-gl/mathgl/mgl64"
)

// Solids draws with hull.glsl and solid.glsl. It is part of a layer, because pointers passed to go-gl escape.
type Solids struct{ toEye, toClip, toWindow mgl32.Mat4 }

// hullCorners is how many vertices hull.glsl makes of a shape.
const hullCorners = 8

// draw calls setUniforms with the program current.
func (s *Solids) draw(p *canvas.Passes, pass canvas.Pass, f *space.Frame, b *Buffer, toWorld mgl64.Mat4, count int, unlit bool, setUniforms func()) error {
	previous, err := p.Use(pass)
	if err != nil {
		return err
	}
	defer previous.Restore()
	defer b.Bind(p.GL).Restore()
	*s = Solids{space.Narrow(f.View.Mul4(b.Placed(toWorld))), space.Narrow(f.Clip), space.Narrow(f.ToWindow)}
	gl.UniformMatrix4fv(0, 1, false, &s.toEye[0])
	gl.UniformMatrix4fv(4, 1, false, &s.toClip[0])
	gl.UniformMatrix4fv(12, 1, false, &s.toWindow[0])
	gl.Uniform1i(16, int32(space.Flag(!unlit)))
	gl.Uniform1i(17, int32(space.Flag(!f.IsParallel())))
	setUniforms()
	gl.Enable(gl.DEPTH_CLAMP) // a hull may cross the near plane where its shape does not
	gl.DrawArraysInstanced(gl.TRIANGLE_FAN, 0, hullCorners, int32(count))
	return nil
}

func rayOf(s *vertices.Sight) glyphs.Ray {
	return glyphs.Ray{Limit: s.Limit, Space: glyphs.Transform{
		Rows: [3]mgl32.Vec3{s.X.Vec3(), s.Y.Vec3(), s.Distance.Vec3()}, Shift: mgl32.Vec3{s.X.W(), s.Y.W(), s.Distance.W()},
	}}
}

// pickSolids waits for a kernel of meet.cuh, whose distances are in a unit.
func (b *Buffer) pickSolids(s *space.Sight, unit float64, launch func(nearest core.Region) error) (Pick, error) {
	nearest, err := source.Results[uint64](b.stage, s.Stream, 1, 0xff)
	if err == nil {
		err = launch(nearest)
	}
	keys, unread := source.Fetch[uint64](b.stage, s.Stream, 1)
	if err = cmp.Or(err, unread); err != nil || keys[0] == math.MaxUint64 {
		return Pick{}, err
	}
	key := keys[0]
	payload, err := b.stage.Texel(s.Stream, b.Vertices().Field(core.ElementFor[uint32](), 12), [3]int{int(uint32(key))})
	return b.found(key, uint32(key), payload, unit), err
}
