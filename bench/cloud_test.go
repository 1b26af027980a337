package bench

import (
	_ "embed"
	"math"
	"testing"
	"time"

	"github.com/go-cugl/cugl/cudamem"
	"github.com/go-cugl/cugl/internal/testkit/benchrow"
	dt "github.com/go-cugl/cugl/internal/testkit/devicetest"
	"github.com/go-cugl/cugl/internal/testkit/interoptest"
	"github.com/go-cugl/cugl/kernels"
	"github.com/go-cugl/cugl/scene"
	"github.com/go-gl/mathgl/mgl32"
)

//go:embed cloud.cu
var cloudSource string

// cloudStudio circles a cloud of float4 points at 1080p.
//
// The points are in random order, all in view, and cover about half the picture.
// They fill a lumpy ellipsoid, or lie on its skin, where far fewer are well hidden.
type cloudStudio struct {
	*studio
	module *kernels.Module
	cloud  *cudamem.Buffer[mgl32.Vec4]
	points *scene.Points
}

const cloudDistance = 4

func newCloudStudio(b *testing.B, count int, style scene.PointStyle) cloudStudio {
	c, s := interoptest.Card(b)
	if free := dt.Must(c.Device().FreeMemory()); free < count*18 {
		b.Skipf("the card has %d bytes free, and the points take %d", free, count*16)
	}
	st := cloudStudio{studio: newStudio(b, c, s, fullHD), module: dt.Must(kernels.Load(c.Device(), "cloud.cu", cloudSource))}
	st.camera = func(view int) (mgl32.Mat4, mgl32.Mat4) {
		sin, cos := math.Sincos(2 * math.Pi * float64(view) / views)
		return mgl32.LookAtV(mgl32.Vec3{float32(sin), 0, float32(cos)}.Mul(cloudDistance), mgl32.Vec3{}, mgl32.Vec3{0, 1, 0}),
			mgl32.Perspective(float32(2*math.Atan(halfView)), float32(fullHD.X)/float32(fullHD.Y), 1, 8)
	}
	st.cloud, st.points = dt.Must(cudamem.NewBuffer[mgl32.Vec4](c.Device(), count)), dt.Must(st.scene.AddPoints(scene.PointsOptions{Style: style}))
	return st
}

func (st cloudStudio) close() {
	st.studio.close()
	dt.Check(st.b, st.cloud.Close())
}

var cloudForms = []string{"skin", "solid"}

// scatter gives the cloud one of cloudForms, and binds it.
func (st cloudStudio) scatter(form int, radii cudamem.Memory) {
	count := st.cloud.Len()
	dt.Check(st.b, dt.Must(st.module.Kernel("scatter")).Launch(st.stream, kernels.Over(count), st.cloud, int64(count), int32(form)),
		st.points.Bind(st.stream, scene.Vertices{Positions: st.cloud, Values: cudamem.Field[float32](st.cloud, 12), Radii: radii}))
}

// report times whole frames, which must allocate nothing.
func (st cloudStudio) report(what string, target float64) {
	frame := timeRow(what+": whole frame", st.wholeFrames(3, nil), target)
	frame.Baseline, frame.Against = st.readTime(dt.Must(st.module.Kernel("count_right")), st.cloud), "only reading"
	benchrow.Report(st.b, frame, timeRow("  kernels", st.kernelTime(1, nil), 0))
	st.checkDrawn()
	view, projection := st.matrices(0)
	dt.NoAllocations(st.b, func() error { return st.scene.Draw(st.stream, view, projection) })
}

// BenchmarkBillionPoints draws 2³¹ dots, coloured by w and shaded.
func BenchmarkBillionPoints(b *testing.B) {
	st := newCloudStudio(b, 1<<31, scene.PointStyle{Shape: scene.Dots})
	defer st.close()
	for form, name := range cloudForms {
		st.scatter(form, nil)
		st.report("2³¹ dots, "+name, 14)
	}
}

// BenchmarkSpheres draws 10⁸ of them, lit and with occlusion, whose radius is 1.5 pixels at the cloud's centre.
func BenchmarkSpheres(b *testing.B) {
	radius := float32(1.5 * 2 * halfView * cloudDistance / float64(fullHD.Y))
	st := newCloudStudio(b, 100_003_840, scene.PointStyle{Radius: radius}) // count_right takes whole blocks
	defer st.close()
	for form, name := range cloudForms {
		st.scatter(form, nil)
		st.report("10⁸ spheres, "+name, 8)
	}
	radii := dt.Must(cudamem.NewBuffer[float32](st.stream.Device(), st.cloud.Len()))
	dt.Check(b, radii.Fill(st.stream, 1))
	st.scatter(0, radii)
	st.report("10⁸ spheres on the skin, each with a radius", 8)
	dt.Check(b, radii.Close())
}

// readTime is the milliseconds that a kernel takes only to read the cloud.
func (st *studio) readTime(countRight *kernels.Kernel, cloud *cudamem.Buffer[mgl32.Vec4]) float64 {
	b, s := st.b, st.stream
	counts := dt.Must(cudamem.NewBuffer[uint8](s.Device(), cloud.Len()/16))
	ms := perView(1, func(int) time.Duration {
		dt.Check(b, s.Record(st.start), countRight.Launch(s, kernels.Over(counts.Len()).Block(256), cloud, counts), s.Record(st.end), s.Sync())
		return dt.Must(st.end.Since(st.start))
	})
	right := 0
	for _, n := range dt.Read(b, s, counts.View) {
		right += int(n)
	}
	if share := float64(right) / float64(cloud.Len()); math.Abs(share-0.5) > 0.01 {
		b.Errorf("%.4f of the points are on the right, want half", share)
	}
	dt.Check(b, counts.Close())
	return ms
}
