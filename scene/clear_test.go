package scene

import (
	"testing"

	"github.com/go-cugl/cugl/cudamem"
	"github.com/go-gl/mathgl/mgl32"
)

func TestClear(t *testing.T) { each(t, clearedPointsFreeTheirMemoryAndComeBack) }

func clearedPointsFreeTheirMemoryAndComeBack(r *rig) {
	v, s := Vertices{Positions: cudamem.Host([]mgl32.Vec3{{1, 1, 1}, {5, 2, 3}, {3, 6, 6}})}, along(2, cube(8))
	for _, shape := range []PointShape{Spheres, Dots} {
		p := must(r.scene.AddPoints(PointsOptions{Style: PointStyle{Shape: shape, Radius: 0.4}}))
		for range 2 {
			ok(p.Update(r.stream, v))
			if _, hasBounds := p.Bounds(); !hasBounds || r.draw(s).covered() != 3 {
				r.Errorf("shape %d covers %d pixels, and has bounds: %v", shape, r.draw(s).covered(), hasBounds)
			}
			ok(p.Clear())
			if _, hasBounds := p.Bounds(); hasBounds || !must(p.vertices.Reserve(2, false)) || r.draw(s).covered() != 0 {
				r.Errorf("cleared points of shape %d keep their bounds, memory or pixels", shape)
			}
		}
	}
}
