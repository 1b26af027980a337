package volume

import (
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"runtime"
	"testing"

	"github.com/go-cugl/cugl/internal/testkit/benchrow"
	"github.com/go-cugl/cugl/volume/internal/native"
)

// BenchmarkPyramid writes 512 MiB of noisy uint16 as a pyramid, and reads it in
// bricks of 64 with an apron of 3. Rates are for each core.
func BenchmarkPyramid(b *testing.B) {
	const brick, apron = 64, 3
	h := Header{Dims: [3]int{1024, 512, 512}, Type: Uint16}
	generate := func(_ int, box Box, data []byte) error {
		random := rand.NewPCG(1, uint64(Box{Max: h.Dims}.index(box.Min[0], box.Min[1], box.Min[2])))
		for i := range len(data) / 2 {
			view[uint16](data)[i] = uint16(box.Min[2] + i>>8&255 + int(random.Uint64()&63))
		}
		return nil
	}
	cores, bricks := runtime.GOMAXPROCS(0), Box{Max: h.Dims}.cells([3]int{brick, brick, brick})
	for _, opts := range []WriteOptions{{Chunk: 64}, {Chunk: 128}, {Chunk: 64, Uncompressed: true}} {
		path, kind := filepath.Join(b.TempDir(), "bench.zarr"), map[bool]string{false: "zstd", true: "raw"}[opts.Uncompressed]
		writing := secondsFor(func() { check(b, WriteZarr(b.Context(), path, h, generate, opts)) })
		p, buffers := mustPyramid(b, mustOpen(b, path, Options{}), 0, PyramidOptions{}), make([][]byte, cores)
		for i := range buffers {
			buffers[i] = make([]byte, 70*70*70*2)
		}
		reading := secondsFor(func() {
			check(b, native.Each(bricks.voxels(), func(worker, n int) error {
				box := bricks.nth(n).scaled([3]int{brick, brick, brick})
				for i := range 3 {
					box.Min[i], box.Max[i] = box.Min[i]-apron, box.Max[i]+apron
				}
				return p.Read(0, box, buffers[worker])
			}))
		})
		check(b, p.Close())
		benchrow.Report(b,
			benchrow.Row{Work: fmt.Sprintf("bricks from %s chunks of %d³", kind, opts.Chunk), Unit: "MiB/s a core",
				Result: float64(bricks.voxels()*len(buffers[0])>>20) / reading / float64(cores), Target: benchrow.AtLeast(128)},
			benchrow.Row{Work: "  writing that pyramid", Result: 512 / writing / float64(cores), Unit: "MiB/s a core", Target: benchrow.AtLeast(25)})
	}
}
