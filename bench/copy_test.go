package bench

import (
	"testing"

	"github.com/go-cugl/cugl/cudamem"
	"github.com/go-cugl/cugl/internal/core"
	"github.com/go-cugl/cugl/internal/devicetest"
	"github.com/go-cugl/cugl/internal/driver"
)

// BenchmarkCopyIntoArray copies float32 volumes out of linear memory. The target
// for 512³ is 1.5 times the driver's rate, and 90% of the linear copy's.
func BenchmarkCopyIntoArray(b *testing.B) {
	b.Run("512", func(b *testing.B) { benchmarkVolumeCopies(b, cudamem.Size{W: 512, H: 512, D: 512}, 0) })
	b.Run("odd", func(b *testing.B) { benchmarkVolumeCopies(b, cudamem.Size{W: 509, H: 511, D: 513}, 0) })
	b.Run("ghost", func(b *testing.B) { benchmarkVolumeCopies(b, cudamem.Size{W: 512, H: 512, D: 512}, 1) })
}

// benchmarkVolumeCopies copies a box that has the given depth of ghost cells around it.
func benchmarkVolumeCopies(b *testing.B, size cudamem.Size, ghosts int) {
	d := devicetest.Open(b, cudamem.Options{Name: "cuda"})
	s := devicetest.Must(d.NewStream())
	outer := cudamem.Size{W: size.W + 2*ghosts, H: size.H + 2*ghosts, D: size.D + 2*ghosts}
	valueAt := func(index int) float32 { return float32(1 + uint32(index)*2654435761>>8) }
	host := make([]float32, outer.Len())
	for i := range host {
		host[i] = valueAt(i)
	}
	src := devicetest.Upload(b, s, host).Reshape(outer).Sub(cudamem.Point{X: ghosts, Y: ghosts, Z: ghosts}, size)
	array, linear := devicetest.Must(cudamem.NewArray[float32](d, size)), devicetest.Must(cudamem.NewBuffer[float32](d, size.Len()))
	byDriver := driver.Copy{
		Dst:  driver.End{Array: driver.Array(array.Handle())},
		Src:  driver.End{Device: driver.Ptr(devicetest.Must(src.Pointer())), Pitch: 4 * outer.W, Rows: outer.H},
		Size: [3]int{4 * size.W, size.H, size.D},
	}

	run := func(name string, dst cudamem.View[float32], queue func() error) {
		b.Run(name, func(b *testing.B) {
			devicetest.Check(b, queue(), dst.SetBytes(s, 0), s.Sync())
			b.ReportAllocs()
			// b.Loop would stop the clock before the stream has finished.
			b.ResetTimer()
			for range b.N {
				devicetest.Check(b, queue())
			}
			devicetest.Check(b, s.Sync())
			b.StopTimer()
			b.ReportMetric(4*float64(size.Len())*float64(b.N)/b.Elapsed().Seconds()/1e9, "GB/s")

			devicetest.Check(b, cudamem.Copy(s, cudamem.Host(host[:size.Len()]), dst))
			for row := range size.H * size.D {
				first := ((row/size.H+ghosts)*outer.H+row%size.H+ghosts)*outer.W + ghosts
				for x, got := range host[row*size.W:][:size.W] {
					if got != valueAt(first+x) {
						b.Fatalf("element %d of row %d is %v, want %v", x, row, got, valueAt(first+x))
					}
				}
			}
		})
	}
	run("cudamem.Copy", array.View, func() error { return cudamem.Copy(s, array, src) })
	run("cuMemcpy3DAsync", array.View, func() error { return (*core.Device)(d).Driver().Copy(driver.Stream(s.Handle()), byDriver) })
	run("linear", linear.View, func() error { return cudamem.Copy(s, linear, src) })
}
