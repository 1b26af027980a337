package geometry

import (
	"github.com/go-cugl/cugl/internal/core"
	"github.com/go-cugl/cugl/internal/glctx"
	"github.com/go-cugl/cugl/kernels/builtin/glyphs"
	"github.com/go-cugl/cugl/scene/internal/canvas"
	"github.com/go-cugl/cugl/scene/internal/space"
	"github.com/go-gl/gl/v4.3-core/gl"
	"github.com/go-gl/mathgl/mgl64"
)

// Glyphs is a shape in each pose.
type Glyphs struct {
	Poses    *Poses
	Shape    *Shape // nil for ellipsoids
	ToWorld  mgl64.Mat4
	Size     float32
	ByLength bool // a direction's length multiplies the size
	Aimed    bool // a glyph whose direction is zero is left out
	Unlit    bool
}

var ellipsoidPass = canvas.Program("ellipsoid.vert", "ellipsoid.frag")

// Draw uses one of the two.
func (g *Glyphs) Draw(p *canvas.Passes, f *space.Frame, surface *Surface, solids *Solids) error {
	b := &g.Poses.Vertices
	defer p.GL.BindStorage(5, g.Poses.buffer.GL()).Restore()
	if g.Shape == nil {
		return solids.draw(p, ellipsoidPass, f, b, g.ToWorld, b.Count, g.Unlit, g.setUniforms)
	}
	defer p.GL.BindStorage(6, g.Shape.corners.buffer.GL()).Restore()
	look := Look{Color: b.Color.Vec3().Vec4(1), Unlit: g.Unlit}
	return surface.Draw(p, "glyph.vert", f, b.Placed(g.ToWorld), &look, b, func(c *glctx.Context) {
		g.setUniforms()
		origin := space.Narrow3(g.Shape.corners.origin)
		gl.Uniform3f(38, origin[0], origin[1], origin[2])
		g.Shape.triangles.drawCopies(c, b.Count)
	})
}

// setUniforms feeds glyph.glsl.
func (g *Glyphs) setUniforms() {
	gl.Uniform1f(35, g.Size)
	gl.Uniform1i(36, int32(space.Flag(g.ByLength)))
	gl.Uniform1i(37, int32(space.Flag(g.Aimed)))
}

// Pick needs the scene mapped, and waits for the stream.
func (g *Glyphs) Pick(s *space.Sight) (Pick, error) {
	b, stream := &g.Poses.Vertices, (*core.Stream)(s.Stream)
	sight, unit := b.roundSight(s, g.ToWorld, 0)
	sizing := glyphs.Sizing{Size: g.Size, ByLength: int32(space.Flag(g.ByLength)), Aimed: int32(space.Flag(g.Aimed))}
	return b.pickSolids(s, unit, func(nearest core.Region) error {
		if g.Shape == nil {
			return glyphs.MeetEllipsoids(stream, core.Over(b.Count), nearest, b.Vertices(), g.Poses.mapped(), int32(b.Count), sizing, rayOf(&sight))
		}
		// Few glyphs of many triangles need more than a thread each.
		corners, t := &g.Shape.corners, &g.Shape.triangles
		grid := core.Over(b.Count, max(min(t.Count/64, 1<<16/b.Count, 1024), 1)).Block(32)
		return glyphs.MeetMeshes(stream, grid, nearest, b.Vertices(), g.Poses.mapped(), int32(b.Count), sizing, rayOf(&sight),
			corners.Vertices(), core.Region(t.indices.View(b.mapper.Mapping)),
			glyphs.Model{Origin: space.Narrow3(corners.origin), Reach: float32(g.Shape.Reach()), Triangles: int32(t.Count)})
	})
}
