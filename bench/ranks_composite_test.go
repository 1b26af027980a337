//go:build mpi

package bench

import (
	"cmp"
	"image"
	"math"
	"slices"
	"testing"
	"time"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/go-cugl/cugl/internal/composite"
	"github.com/go-cugl/cugl/internal/ranks"
	"github.com/go-cugl/cugl/internal/testkit/benchrow"
	dt "github.com/go-cugl/cugl/internal/testkit/devicetest"
	"github.com/go-cugl/cugl/render"
)

// octantTiles are the pictures of a cube's eighths at 1080p from a studio's view, from front to back. The cube
// is a thin fog, so no pixel that it covers is empty or opaque. Only the tiles of one rank, or with -1 all, have words.
func octantTiles(view, rank int) (tiles []composite.Tile) {
	eye, _ := orbit(render.Bounds{Min: mgl32.Vec3{-1, -1, -1}, Max: mgl32.Vec3{1, 1, 1}}, view)
	forward, up := eye.Mul(-1).Normalize(), mgl32.Vec3{0, 2 * halfView / float32(fullHD.Y), 0}
	right := forward.Cross(up)
	nearest := 0
	for axis, at := range eye {
		if at > 0 {
			nearest |= 1 << axis
		}
	}
	for i := range rankCount {
		t := composite.Tile{Rank: i ^ nearest}
		low := mgl32.Vec3{float32(t.Rank&1 - 1), float32(t.Rank>>1&1 - 1), float32(t.Rank>>2 - 1)}.Sub(eye)
		for corner := range 8 {
			p := low.Add(mgl32.Vec3{float32(corner & 1), float32(corner >> 1 & 1), float32(corner >> 2)})
			scale := 1 / (p.Dot(forward) * up.LenSqr())
			at := image.Pt(int(p.Dot(right)*scale), int(p.Dot(up)*scale)).Add(fullHD.Div(2))
			t.Area = t.Area.Union(image.Rectangle{at, at}.Inset(-1))
		}
		t.Area = t.Area.Intersect(image.Rectangle{Max: fullHD})
		for y := t.Area.Min.Y; y < t.Area.Max.Y && (rank < 0 || rank == t.Rank); y++ {
			for x := t.Area.Min.X; x < t.Area.Max.X; x++ {
				ray := forward.Add(right.Mul(float32(x-fullHD.X/2) + 0.5)).Add(up.Mul(float32(y-fullHD.Y/2) + 0.5))
				enter, leave := float32(0), float32(math.MaxFloat32)
				for axis, step := range ray {
					a, b := low[axis]/step, (low[axis]+1)/step
					enter, leave = max(enter, min(a, b)), min(leave, max(a, b))
				}
				alpha := uint64(max(leave-enter, 0) * 12000)
				t.Words = append(t.Words, alpha<<48|alpha>>(t.Rank%3)<<16|alpha*uint64(t.Rank)/8)
			}
		}
		tiles = append(tiles, t)
	}
	return tiles
}

// BenchmarkCompositing times package composite alone, with real MPI and no device.
func BenchmarkCompositing(b *testing.B) {
	onRanks(b, func(j *job) func() []benchrow.Row {
		var tiles [views][]composite.Tile
		for view := range tiles {
			tiles[view] = octantTiles(view, j.Rank())
		}
		var rows []composite.Row
		area, pixels := image.Rectangle{Max: fullHD}, fullHD.X*fullHD.Y
		merged := make([]uint64, pixels+fullHD.Y)
		c := composite.Compositor{Room: func(words int) ([]uint64, error) { return merged[:words], nil }}
		j.Handle("composite", func(m ranks.Message) (err error) {
			rows, err = c.Run(j.Team, area, tiles[m[0]], composite.Over)
			return err
		})
		whole, parts, lengths := slices.Repeat([]byte{1}, 8*pixels), make([]byte, 8*pixels), slices.Repeat([]int{8 * pixels / rankCount}, rankCount)
		j.Handle("bare", func(ranks.Message) error {
			if err := j.Exchange(whole, lengths, parts, lengths); err != nil || j.Rank() == 0 {
				return cmp.Or(err, j.Gather(parts[:lengths[0]], whole, lengths))
			}
			return j.Gather(parts[:lengths[0]], nil, nil)
		})
		j.Handle("nothing", func(ranks.Message) error { return dt.Err(j.Lengths(0)) })
		timed := func(name string, pause time.Duration) float64 {
			return perView(5, func(view int) time.Duration {
				time.Sleep(pause)
				start := time.Now()
				dt.Check(b, j.Call(name, []byte{byte(view)}))
				return time.Since(start)
			})
		}
		return func() []benchrow.Row {
			bare := timed("bare", 0)
			bareLaps := j.takeLaps(b)
			own := timeRow("8 ranks on one host at 1080p: compositing", timed("composite", 0), 8)
			own.Baseline, own.Against = bare, "bare exchange and gather"
			checkMerged(b, rows, merged, octantTiles(views-1, -1))
			l := j.takeLaps(b)
			return []benchrow.Row{
				own, timeRow("  a rank packs its rows", l.mean[preparing], 0), timeRow("  exchanges them", l.mean[exchanging], 0),
				timeRow("  merges its share", l.mean[merging], 0), timeRow("  gathers, or waits for that", l.mean[gathering], 0),
				megabytesRow("  all ranks exchange", l.sent), megabytesRow("  the first gathers", l.brought),
				megabytesRow("  the bare exchange and gather move", bareLaps.sent+bareLaps.brought),
				timeRow("  a call and its answers, 16 ms after the last", timed("nothing", 16*time.Millisecond), 0),
			}
		}
	})
}

// checkMerged lays the tiles over each other in floats.
func checkMerged(b *testing.B, rows []composite.Row, words []uint64, tiles []composite.Tile) {
	for y, row := range rows {
		for x := range fullHD.X {
			var got uint64
			if at := x - int(row.First); at >= 0 && at < int(row.Count) {
				got = words[int(row.Start)+at]
			}
			red, light := 0.0, 1.0
			for _, t := range tiles {
				if p := image.Pt(x, y); p.In(t.Area) {
					word := t.Words[(y-t.Area.Min.Y)*t.Area.Dx()+x-t.Area.Min.X]
					red, light = red+light*float64(uint16(word)), light*(1-float64(word>>48)/(1<<15))
				}
			}
			if math.Abs(float64(uint16(got))-red) > 8 || math.Abs(float64(got>>48)-(1-light)*(1<<15)) > 8 {
				b.Fatalf("pixel %d, %d is %#x, want red %.0f with %.3f of the light left", x, y, got, red, light)
			}
		}
	}
}
