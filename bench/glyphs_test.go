package bench

import (
	"testing"

	"github.com/go-cugl/cugl/internal/testkit/benchrow"
	dt "github.com/go-cugl/cugl/internal/testkit/devicetest"
	"github.com/go-cugl/cugl/internal/testkit/interoptest"
	"github.com/go-cugl/cugl/scene"
)

// BenchmarkGlyphs times whole 1080p frames that each update 137,000 glyphs, or trace 1,000
// streamlines of 128 steps and draw them as tubes.
func BenchmarkGlyphs(b *testing.B) {
	setup := interoptest.ZeroCopy
	setup.GL(b)
	c, s := setup.Open(b, interoptest.Device(b, setup.Driver()))
	st, data := newStudio(b, c, s, fullHD), newSwirl(b, s)
	defer st.close()
	report := func(what string, layer scene.Layer, update func(int) error) {
		dt.Check(b, update(0))
		benchrow.Report(b, timeRow("whole frame that updates "+what, st.wholeFrames(3, update), 0))
		st.checkDrawn()
		dt.Check(b, layer.Close())
	}
	for i, name := range []string{"arrows", "boxes", "ellipsoids"} {
		glyphs := dt.Must(st.scene.AddGlyphs(scene.GlyphsOptions{Style: scene.GlyphStyle{Shape: scene.ArrowGlyphs + scene.GlyphShape(i)}}))
		report("137,000 "+name, glyphs, func(int) error {
			return glyphs.Update(s, scene.Vertices{Positions: data.cloud}, scene.Poses{Directions: data.cloud})
		})
	}
	tubes := dt.Must(st.scene.AddLines(scene.LinesOptions{Style: scene.LineStyle{Shape: scene.Tubes}}))
	report("1,000 streamlines as tubes", tubes, func(int) error {
		return tubes.UpdateStreamlines(s, data.velocity, scene.Streamlines{Seeds: scene.Seeds{Spacing: 12.8}})
	})
}
