package bench

import (
	"image"
	"math"
	"testing"
	"time"

	"github.com/go-cugl/cugl/cudamem"
	dt "github.com/go-cugl/cugl/internal/devicetest"
	"github.com/go-cugl/cugl/internal/interoptest"
	"github.com/go-cugl/cugl/kernels"
	"github.com/go-cugl/cugl/scene"
	"github.com/go-gl/mathgl/mgl32"
)

// BenchmarkScanFrame times whole frames of bonsai at 1080p as the command shows
// it: lit, with the automatic style. The target is 1.5 ms.
func BenchmarkScanFrame(b *testing.B) {
	c, s := interoptest.Card(b)
	st := newStudio(b, c, s, fullHD)
	defer st.close()
	dt.Must(st.scene.LoadVolume(s, openScan(b, "bonsai")))
	b.ReportMetric(st.kernelTime(3, nil), "kernel-ms")
	b.ReportMetric(st.wholeFrames(15, nil), "frame-ms")
	st.checkDrawn()
	st.scene.SetHostDepth(true)
	b.ReportMetric(st.wholeFrames(15, nil), "frame-with-host-depth-ms")
	st.checkDrawn()
	b.ReportMetric(0, "ns/op")
}

// castCase is a scan's stored values in cubic voxels.
type castCase struct {
	name, scan string
	factor     int
	pixels     image.Point
	floor      float32 // above 40, no voxel is empty
	peak       float32
}

var castCases = []castCase{
	{"bonsai", "bonsai", 1, fullHD, 0, 0.45},
	{"avm", "avm", 1, fullHD, 0, 0.45},
	{"bonsai4", "bonsai", 4, fourK, 0, 0.45},
	{"avm4", "avm", 4, fourK, 0, 0.45},
	{"full-thin", "bonsai", 2, fourK, 64, 0.01}, // rays cross the whole volume
	{"full-thick", "bonsai", 2, fourK, 64, 0.45},
}

// BenchmarkRayCast compares the unlit kernel with a brute-force one, and times
// whole lit frames. The targets are 10 times and 5 ms for the scans enlarged
// four times, and 0.95 times for volumes with no empty space.
func BenchmarkRayCast(b *testing.B) {
	for _, cc := range castCases {
		b.Run(cc.name, func(b *testing.B) {
			c, s := interoptest.Card(b)
			st := newStudio(b, c, s, cc.pixels)
			defer st.close()
			voxels, size := enlarged[uint8](b, s, cc.scan, cc.factor, cc.floor)
			v := dt.Must(st.scene.AddVolume(scene.VolumeOptions{Size: size, Voxel: scene.Uint8, Style: rampStyle(cc.peak, false)}))
			dt.Check(b, v.Update(s, voxels))

			own := st.kernelTime(3, nil)
			baseline, picture := bruteForce(st, voxels.Reshape(size), cc.peak)
			b.ReportMetric(baseline, "baseline-ms")
			b.ReportMetric(own, "kernel-ms")
			b.ReportMetric(baseline/own, "times")
			b.ReportMetric(st.difference(picture), "mean-diff/255")

			dt.Check(b, v.SetStyle(rampStyle(cc.peak, true)))
			b.ReportMetric(st.kernelTime(1, nil), "lit-kernel-ms")
			b.ReportMetric(st.wholeFrames(3, nil), "lit-frame-ms")
			st.checkDrawn()
			b.ReportMetric(0, "ns/op")
		})
	}
}

// bruteForce times the baseline, and gives its last picture.
func bruteForce(st *studio, voxels cudamem.View[uint8], peak float32) (float64, [][4]uint8) {
	b, s, d, size := st.b, st.stream, st.stream.Device(), voxels.Size()
	array := dt.Must(cudamem.NewArray[uint8](d, size))
	picture := dt.Must(cudamem.NewArray[[4]uint8](d, cudamem.Size{W: st.pixels.X, H: st.pixels.Y}))
	defer func() { dt.Check(b, array.Close(), picture.Close()) }()
	dt.Check(b, cudamem.Copy(s, array, voxels))
	sampler, kernel := dt.Must(cudamem.NewSampler(array, cudamem.Sampling{Filter: true})), volumeKernel(d, "brute_force")

	box, w, h := st.scene.Bounds(), float32(st.pixels.X), float32(st.pixels.Y)
	ms := perView(3, func(view int) time.Duration {
		eye, centre := orbit(box, view)
		forward, up := centre.Sub(eye).Normalize(), mgl32.Vec3{0, 2 * halfView / h, 0}
		right := forward.Cross(up)
		camera := [4]mgl32.Vec3{eye.Sub(box.Min), forward.Sub(right.Mul((w - 1) / 2)).Sub(up.Mul((h - 1) / 2)), right, up}
		dt.Check(b, s.Record(st.start),
			kernel.Launch(s, kernels.OverSize(picture.Size()).Block(8, 16),
				picture, [2]int32{int32(w), int32(h)}, sampler, box.Max.Sub(box.Min), camera, peak),
			s.Record(st.end))
		return dt.Must(st.end.Since(st.start))
	})
	return ms, dt.Read(b, s, picture.View)
}

// difference is the mean, over the pixels that either covers, between the
// framebuffer and a picture whose first row is the bottom. Past 4/255 the two
// did not draw the same thing.
func (st *studio) difference(other [][4]uint8) float64 {
	picture := dt.Must(st.framebuffer.ReadImage())
	var sum, covered float64
	for i, want := range other {
		got := picture.RGBAAt(i%st.pixels.X, st.pixels.Y-1-i/st.pixels.X)
		if got.A > 0 || want[3] > 0 {
			sum += (math.Abs(float64(got.R)-float64(want[0])) + math.Abs(float64(got.A)-float64(want[3]))) / 2
			covered++
		}
	}
	if !(sum/covered < 4) {
		st.b.Errorf("the pictures differ by %.2f/255 over %.0f pixels", sum/covered, covered)
	}
	return sum / covered
}

// BenchmarkLiveVolume times whole lit frames at 1080p of a 512³ float32 bonsai
// that is replaced every frame. The target is 2.5 ms.
func BenchmarkLiveVolume(b *testing.B) {
	c, s := interoptest.Card(b)
	st := newStudio(b, c, s, fullHD)
	defer st.close()
	first, size := enlarged[float32](b, s, "bonsai", 2, 0)
	second, _ := enlarged[float32](b, s, "bonsai", 2, 8)
	v := dt.Must(st.scene.AddVolume(scene.VolumeOptions{Size: size, Style: rampStyle(0.45, true)}))
	update := func(view int) error { return v.Update(s, [...]*cudamem.Buffer[float32]{first, second}[view%2]) }

	b.ReportMetric(st.wholeFrames(9, update), "frame-ms")
	st.checkDrawn()
	b.ReportMetric(st.kernelTime(3, update), "rebuild-and-cast-ms")
	b.ReportMetric(st.kernelTime(3, nil), "cast-ms")
	b.ReportMetric(testing.AllocsPerRun(10, func() {
		dt.Check(b, update(0))
		st.frame(0)
	}), "allocs/frame")
	b.ReportMetric(0, "ns/op")
}

// BenchmarkTransferEdit is what a new transfer function adds to a whole frame
// of bonsai at 1024³. The target is 1 ms.
func BenchmarkTransferEdit(b *testing.B) {
	c, s := interoptest.Card(b)
	st := newStudio(b, c, s, fullHD)
	defer st.close()
	voxels, size := enlarged[uint8](b, s, "bonsai", 4, 0)
	styles := [...]scene.Style{rampStyle(0.45, true), rampStyle(0.45, true)}
	styles[1].Opacity[0].At = 39.0 / 255
	v := dt.Must(st.scene.AddVolume(scene.VolumeOptions{Size: size, Voxel: scene.Uint8, Style: styles[0]}))
	dt.Check(b, v.Update(s, voxels))

	still := st.wholeFrames(9, nil)
	edited := st.wholeFrames(9, func(view int) error { return v.SetStyle(styles[view%2]) })
	st.checkDrawn()
	b.ReportMetric(still, "still-ms")
	b.ReportMetric(edited-still, "extra-ms")
	b.ReportMetric(0, "ns/op")
}
