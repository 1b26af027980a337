package bench

import (
	"encoding/binary"
	"math"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/go-cugl/cugl/internal/testkit/benchrow"
	dt "github.com/go-cugl/cugl/internal/testkit/devicetest"
	"github.com/go-cugl/cugl/internal/testkit/interoptest"
	"github.com/go-cugl/cugl/scene"
	"github.com/go-cugl/cugl/volume"
	"github.com/go-gl/mathgl/mgl32"
)

// bonsaiZarr writes the scan enlarged, as uint16 with four bits of noise in every voxel, to a zstd pyramid.
func bonsaiZarr(b *testing.B, factor int) string {
	const n = 256
	scan, path := dt.Must(openScan(b, "bonsai").ReadFrame(0)).Data, filepath.Join(b.TempDir(), "bonsai.zarr")
	around := func(at int) (low, high int, share float32) {
		p := min(max((float32(at)+0.5)/float32(factor)-0.5, 0), n-1)
		return int(p), min(int(p)+1, n-1), p - float32(int(p))
	}
	var lows, highs [n * 8]int
	var shares [n * 8]float32
	for x := range n * factor {
		lows[x], highs[x], shares[x] = around(x)
	}
	dt.Check(b, volume.WriteZarr(b.Context(), path, volume.Header{Dims: [3]int{n * factor, n * factor, n * factor}, Type: volume.Uint16},
		func(_ int, box volume.Box, data []byte) error {
			var row [n]float32
			for z := box.Min[2]; z < box.Max[2]; z++ {
				for y := box.Min[1]; y < box.Max[1]; y++ {
					for x := lows[box.Min[0]]; x <= highs[box.Max[0]-1]; x++ {
						plane := func(z int) float32 {
							return float32(scan[(z*n+lows[y])*n+x])*(1-shares[y]) + float32(scan[(z*n+highs[y])*n+x])*shares[y]
						}
						row[x] = 16 * (plane(lows[z])*(1-shares[z]) + plane(highs[z])*shares[z])
					}
					noise := uint32((z*4096+y)*4096+box.Min[0])*2654435761 | 1
					for x := box.Min[0]; x < box.Max[0]; x, data = x+1, data[2:] {
						noise *= 747796405
						binary.LittleEndian.PutUint16(data, uint16(row[lows[x]]+(row[highs[x]]-row[lows[x]])*shares[x])+uint16(noise>>28))
					}
				}
			}
			return nil
		}, volume.WriteOptions{}))
	return path
}

func wordStyle(lit bool) scene.Style {
	style := rampStyle(0.45, lit)
	style.Range[1] *= 16
	return style
}

func openPaged(st *studio, path string, opts scene.PageOptions) *scene.Volume {
	file := dt.Must(volume.Open(path, volume.Options{}))
	st.b.Cleanup(func() { dt.Check(st.b, file.Close()) })
	v := dt.Must(st.scene.PageVolume(st.stream, file, opts))
	dt.Check(st.b, v.SetStyle(wordStyle(true)))
	return v
}

// BenchmarkPagedKernel compares a volume whose bricks are all on the card with the same in one texture.
func BenchmarkPagedKernel(b *testing.B) {
	c, s := interoptest.Card(b)
	st := newStudio(b, c, s, fullHD)
	defer st.close()
	path := bonsaiZarr(b, 4)
	dense, paged := openPaged(st, path, scene.PageOptions{}), openPaged(st, path, scene.PageOptions{Always: true})
	for _, lit := range []bool{false, true} {
		dt.Check(b, dense.SetStyle(wordStyle(lit)), paged.SetStyle(wordStyle(lit)))
		dense.SetVisible(true)
		paged.SetVisible(false)
		cached := st.kernelTime(3, nil)
		plain, picture := st.uncached(st.kernelTime), st.picture()
		dense.SetVisible(false)
		paged.SetVisible(true)
		own, work := st.kernelTime(3, nil), "1024³ uint16 with every brick resident, unlit"
		if lit {
			work = "The same, lit"
		}
		benchrow.Report(b, benchrow.Row{Work: work, Result: own, Unit: "ms", Baseline: plain, Against: "dense", Target: benchrow.OfItsTime(1.4)},
			benchrow.Row{Work: "  against dense with its caches", Result: own, Unit: "ms", Baseline: cached, Against: "cached"},
			benchrow.Row{Work: "  mean difference in their pictures", Result: st.difference(picture), Unit: "/255", Target: benchrow.AtMost(1)})
	}
}

// flightSteps are the frames of a flight. It circles the volume once, and halfway round it is inside the crown.
const flightSteps = 360

func flightCamera(side float32) func(int) (mgl32.Mat4, mgl32.Mat4) {
	return func(step int) (mgl32.Mat4, mgl32.Mat4) {
		sin, cos := math.Sincos(2 * math.Pi * float64(step) / flightSteps)
		near := float32(1-cos) / 2
		centre := mgl32.Vec3{0.5, 0.5, 0.5}.Mul(side)
		eye := centre.Add(mgl32.Vec3{float32(sin), 0.2, float32(cos)}.Mul(side * (2 - 1.7*near)))
		return mgl32.LookAtV(eye, centre, mgl32.Vec3{0, 1, 0}),
			mgl32.Perspective(float32(2*math.Atan(halfView)), float32(fullHD.X)/float32(fullHD.Y), side/200, 4*side)
	}
}

// paced draws a frame, and lets the rest of a sixtieth of a second pass.
func (st *studio) paced(step int) (ms float64) {
	start := time.Now()
	st.frame(step)
	took := time.Since(start)
	time.Sleep(time.Second/60 - took)
	return took.Seconds() * 1000
}

// BenchmarkPagedFlight shows a lit volume of 16 GiB through a pool of 2. The file is in the system's cache, having just been written.
func BenchmarkPagedFlight(b *testing.B) {
	c, s := interoptest.Card(b)
	st := newStudio(b, c, s, fullHD)
	defer st.close()
	st.scene.SetProgressive(true)
	st.camera = flightCamera(2048)
	warm := openPaged(st, bonsaiZarr(b, 1), scene.PageOptions{Always: true}) // so that the driver has compiled the kernels
	st.frame(0)
	dt.Check(b, warm.Close())
	path := bonsaiZarr(b, 8)

	start := time.Now()
	openPaged(st, path, scene.PageOptions{Memory: 2 << 30})
	st.frame(0)
	first := time.Since(start).Seconds()
	sharpen := func(step int) float64 {
		start := time.Now()
		for st.paced(step); !st.scene.Converged(); st.paced(step) {
			if time.Since(start) > 15*time.Second {
				b.Fatalf("the picture at step %d stays %.0f%% sharp", step, 100*st.scene.Progress())
			}
		}
		return time.Since(start).Seconds()
	}
	firstSharp := first + sharpen(0)

	var frames, kernels, stops []float64
	st.scene.TimeKernels(st.start, st.end)
	var memory [2][2]float64
	for round := range memory {
		for step := 1; step <= flightSteps; step++ {
			frames = append(frames, st.paced(step))
			if kernels = append(kernels, dt.Must(st.end.Since(st.start)).Seconds()*1000); round == 0 && step%(flightSteps/4) == 0 {
				stops = append(stops, sharpen(step))
			}
		}
		memory[round][0], memory[round][1] = memoryInUse(c.Device())
	}
	b.Logf("sharp after %.2f s at the stops", stops)
	slices.Sort(frames)
	slices.Sort(kernels)
	seconds := func(work string, result, most float64) benchrow.Row {
		row := timeRow(work, result, most)
		row.Unit = "s"
		return row
	}
	benchrow.Report(b, seconds("2048³ uint16 through 2 GiB: first picture", first, 1.5), seconds("  until that is sharp", firstSharp, 0),
		timeRow("  frames in flight, median", frames[len(frames)/2], 0), timeRow("  95th percentile", frames[len(frames)*95/100], 16), timeRow("  that of their rays", kernels[len(kernels)*95/100], 0),
		seconds("  sharp after a stop, the slowest of four", slices.Max(stops), 2),
		benchrow.Row{Work: "  growth of device memory in a second flight", Result: memory[1][0] - memory[0][0], Unit: "MiB"},
		benchrow.Row{Work: "  growth of resident memory", Result: memory[1][1] - memory[0][1], Unit: "MiB"})

	sharpen(0)
	st.checkDrawn()
	shown := st.picture()
	st.scene.SetProgressive(false)
	start = time.Now()
	st.frame(0)
	benchrow.Report(b, seconds("  a saved picture, at the finest level", time.Since(start).Seconds(), 0),
		benchrow.Row{Work: "  its mean difference from the sharp one", Result: st.difference(shown), Unit: "/255"})
}
