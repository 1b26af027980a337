package volume

import (
	"bytes"
	"fmt"
	"io/fs"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"time"
)

func mustPyramid(t testing.TB, f *File, frame int, opts PyramidOptions) *Pyramid {
	t.Helper()
	p, err := f.Pyramid(frame, opts)
	check(t, err)
	t.Cleanup(func() { check(t, p.Close()) })
	return p
}

// readLevel fills a box's memory with something else first.
func readLevel(p *Pyramid, level int, box Box) (*Grid, error) {
	g := &Grid{Header: Header{Dims: box.size(), Type: p.typ, Slope: 1}, Data: newBlock(box, p.typ).data}
	copy(g.Data, bytes.Repeat([]byte{0x5a}, len(g.Data)))
	return g, p.Read(level, box, g.Data)
}

// checkPyramid has every example read as a pyramid, with an apron.
func checkPyramid(t *testing.T, f *File) {
	frame := f.Header().Frames - 1
	whole, err := f.ReadFrame(frame)
	check(t, err)
	whole.Slope, whole.Intercept = 1, 0
	box := Box{[3]int{-2, -1, -3}, [3]int{nx + 1, ny + 3, nz + 2}}
	g, err := readLevel(mustPyramid(t, f, frame, PyramidOptions{Labels: true}), 0, box)
	check(t, err)
	checkBox(t, g, box, func(x, y, z int) float64 {
		v, _ := whole.At(min(max(x, 0), nx-1), min(max(y, 0), ny-1), min(max(z, 0), nz-1))
		return v
	})
}

// noise is a seeded volume, and what its levels should hold.
type noise struct {
	dims   [3]int
	values []float32
}

// newNoise has whole numbers, so that sums are exact in any order.
func newNoise(dims [3]int, withNaN bool) noise {
	random, n := rand.New(rand.NewPCG(1, 2)), noise{dims, make([]float32, dims[0]*dims[1]*dims[2])}
	for i := range n.values {
		if n.values[i] = float32(random.IntN(60000)); withNaN && (random.IntN(3) == 0 || i < 4*dims[0]*dims[1]) {
			n.values[i] = float32(math.NaN())
		}
	}
	return n
}

func (n noise) at(x, y, z int) float64 { return float64(n.values[(z*n.dims[1]+y)*n.dims[0]+x]) }

// under lists the values that a coarse voxel covers.
func (n noise) under(factors [3]float64, x, y, z int) (values []float64) {
	fx, fy, fz := int(factors[0]), int(factors[1]), int(factors[2])
	for k := z * fz; k < min((z+1)*fz, n.dims[2]); k++ {
		for j := y * fy; j < min((y+1)*fy, n.dims[1]); j++ {
			for i := x * fx; i < min((x+1)*fx, n.dims[0]); i++ {
				values = append(values, n.at(i, j, k))
			}
		}
	}
	return values
}

func meanOf(values []float64, t Type) float64 {
	sum, count := 0.0, 0.0
	for _, v := range values {
		if !math.IsNaN(v) {
			sum, count = sum+v, count+1
		}
	}
	if t == Float32 {
		return float64(float32(sum / count))
	}
	return math.RoundToEven(sum / count)
}

// checkLevel compares a box that may reach past its level.
func (n noise) checkLevel(t *testing.T, g *Grid, l Level, box Box, labels bool) {
	checked := map[[3]int]uint64{}
	for at := range everyIndex(g.Dims[:]) {
		var i [3]int
		for axis := range i {
			i[axis] = min(max(box.Min[axis]+at[axis], 0), l.Dims[axis]-1)
		}
		got, _ := g.At(at[0], at[1], at[2])
		if bits, found := checked[i]; found && bits == math.Float64bits(got) {
			continue
		}
		checked[i] = math.Float64bits(got)
		under := n.under(l.Factors, i[0], i[1], i[2])
		if want := meanOf(under, g.Type); labels && !slices.Contains(under, got) || !labels && got != want && !(math.IsNaN(got) && math.IsNaN(want)) {
			t.Errorf("%v, %v: voxel %v is %v, where the mean is %v", l, box, i, got, want)
			return
		}
	}
}

func (n noise) nrrd(kind, encoding, values string) string {
	return fmt.Sprintf("NRRD0004\ntype: %s\ndimension: 3\nsizes: %s\nendian: little\nencoding: %s\n\n%s", kind, spell(n.dims[:]), encoding, values)
}

// files has the volume as uint16 in each kind of storage.
func (n noise) files(t testing.TB) map[string]string {
	values := as[uint16](n.values)
	block, plane := zarrBlock{[]int{n.dims[2], n.dims[1], n.dims[0]}, values}, n.dims[0]*n.dims[1]
	var fortran []uint16
	for at := range everyIndex(n.dims[:]) {
		fortran = append(fortran, uint16(n.at(at[0], at[1], at[2])))
	}
	slices := files{}
	for z := range n.dims[2] {
		slices[fmt.Sprintf("s%d.npy", z)] = npy("'<u2'", "False", fmt.Sprint(n.dims[1], ",", n.dims[0])) + pack(little, values[z*plane:][:plane])
	}
	return map[string]string{
		"raw":     writeFile(t, "a.nrrd", n.nrrd("ushort", "raw", pack(little, values))),
		"gzip":    writeFile(t, "a.nrrd", n.nrrd("ushort", "gzip", gz(pack(little, values)))),
		"fortran": writeFile(t, "a.npy", npy("'<u2'", "True", fmt.Sprint(n.dims[2], ",", n.dims[1], ",", n.dims[0]))+pack(little, fortran)),
		"chunks":  block.v3(littleBytes.then("zstd", zs), 7, 9, 11).write(t),
		"shards":  block.v3(bigBytes.inShards("end", 8, 8, 8), 16, 16, 32).write(t),
		"slices":  slices.write(t),
	}
}

// checkBricks reads seeded boxes of every level from several goroutines.
func (n noise) checkBricks(t *testing.T, p *Pyramid, labels bool) {
	var readers sync.WaitGroup
	for level, l := range p.Levels() {
		readers.Go(func() {
			random := rand.New(rand.NewPCG(3, uint64(level)))
			for range 6 {
				var box Box
				for i, size := range l.Dims {
					box.Min[i] = random.IntN(size+12) - 10
					box.Max[i] = box.Min[i] + 1 + random.IntN(22)
				}
				g, err := readLevel(p, level, box)
				if err != nil {
					t.Error(err)
				}
				n.checkLevel(t, g, l, box, labels)
			}
		})
	}
	readers.Wait()
}

func TestPyramidAgainstBruteForce(t *testing.T) {
	n, gaps := newNoise([3]int{70, 37, 21}, false), newNoise([3]int{33, 70, 18}, true)
	// The less memory, the more levels are made as they are read.
	paths := n.files(t)
	for _, memory := range []int64{0, 60 << 10, 4 << 10} {
		for kind, path := range paths {
			if memory == 4<<10 && kind != "gzip" { // only what is held needs no cache
				continue
			}
			t.Run(fmt.Sprint(kind, memory), func(t *testing.T) {
				n.checkBricks(t, mustPyramid(t, mustOpen(t, path, Options{}), 0, PyramidOptions{Memory: memory}), false)
				n.checkBricks(t, mustPyramid(t, mustOpen(t, path, Options{Spacing: [3]float64{1, 2, 5}}), 0, PyramidOptions{Memory: memory, Labels: true}), true)
			})
		}
		f := mustOpen(t, writeFile(t, "a.nrrd", gaps.nrrd("float", "raw", pack(little, gaps.values))), Options{Spacing: [3]float64{4, 1, 1}})
		gaps.checkBricks(t, mustPyramid(t, f, 0, PyramidOptions{Memory: memory}), false)
	}
}

// emptyPyramid is an OME-Zarr with no chunks, and levels of these shapes.
func emptyPyramid(kind string, shapes ...[]int) files {
	set, datasets := files{}, ""
	for i, shape := range shapes {
		set[fmt.Sprint(i, "/.zarray")] = fmt.Sprintf(`{"zarr_format":2,"shape":%s,"chunks":[32,32,32],"dtype":%q,"order":"C","fill_value":7,"compressor":null}`, jsonText(shape), kind)
		datasets += fmt.Sprintf(`,{"path":"%d","coordinateTransformations":[{"type":"scale","scale":[1000,1,1]}]}`, i)
	}
	return set.and(groupV2(`"multiscales":[{"axes":[` + omeSpace + `],"datasets":[` + datasets[1:] + `]}]`))
}

func TestPyramidLevels(t *testing.T) {
	thick := writeFile(t, "a_9x8x3_uint8.raw", string(make([]byte, 9*8*3)))
	stored := emptyPyramid("<u2", []int{5, 101, 90}, []int{5, 50, 45}, []int{5, 50, 45}, []int{2, 26, 10}, []int{1, 2, 4}).write(t)
	for _, c := range []struct {
		path   string
		opts   Options
		labels bool
		want   string
	}{
		{thick, Options{Spacing: [3]float64{1, 1, 4}}, false, "[{[9 8 3] [1 1 1]} {[5 4 3] [2 2 1]} {[3 2 3] [4 4 1]} {[2 1 2] [8 8 2]} {[1 1 1] [16 8 4]}]"},
		{stored, Options{}, false, "[{[90 101 5] [1 1 1]} {[45 50 5] [2 2 1]} {[10 26 2] [9 4 2]} {[4 2 1] [23 51 4]} {[2 2 1] [46 51 4]} {[1 1 1] [92 102 4]}]"},
		{stored, Options{Level: 3}, false, "[{[10 26 2] [1 1 1]} {[4 2 1] [3 13 2]} {[2 2 1] [6 13 2]} {[1 2 1] [12 13 2]} {[1 1 1] [12 26 2]}]"},
		// The file's levels could be averages.
		{stored, Options{Level: 3}, true, "[{[10 26 2] [1 1 1]} {[5 13 1] [2 2 2]} {[3 7 1] [4 4 2]} {[2 4 1] [8 8 2]} {[1 2 1] [16 16 2]} {[1 1 1] [16 32 2]}]"},
	} {
		if got := fmt.Sprint(mustPyramid(t, mustOpen(t, c.path, c.opts), 0, PyramidOptions{Labels: c.labels}).Levels()); got != c.want {
			t.Errorf("%+v:\n got %s\nwant %s", c.opts, got, c.want)
		}
	}
}

func TestHugePyramidsOpenWithoutReading(t *testing.T) {
	for _, shape := range [][]int{{20000, 20000, 20000}, {40, 2000, 1000000}} {
		var shapes [][]int
		for s := shape; s[2] > 60; s = []int{(s[0] + 1) / 2, (s[1] + 1) / 2, (s[2] + 1) / 2} {
			shapes = append(shapes, s)
		}
		f := mustOpen(t, emptyPyramid("<f4", shapes...).write(t), Options{Progress: func(_, _ int64) { t.Error("voxels were read") }})
		p := mustPyramid(t, f, 0, PyramidOptions{})
		if len(p.cache.tiles) > 0 {
			t.Error("chunks were read")
		}
		box := Box{[3]int{shape[2] - 2, 0, 0}, [3]int{shape[2] + 2, 2, 2}}
		for _, level := range []int{0, len(p.Levels()) - 1} {
			g, err := readLevel(p, level, box)
			check(t, err)
			checkBox(t, g, box, func(_, _, _ int) float64 { return 7 })
		}
	}
}

func TestEachTileIsLoadedOnceAndTheCacheIsBounded(t *testing.T) {
	var loads atomic.Int64
	level := &tiling{dims: [3]int{32, 32, 32}, tile: [3]int{8, 8, 8}, typ: Uint8, load: func(block) error {
		loads.Add(1)
		time.Sleep(100 * time.Microsecond)
		return nil
	}}
	const tile = 8*8*8 + tileOverhead
	for _, tiles := range []int64{64, 20} {
		cache := tileCache{budget: tiles * tile}
		var readers sync.WaitGroup
		for range 16 {
			readers.Go(func() {
				voxels := 0
				if err := cache.each(level, Box{Max: level.dims}, func(_ block, part Box) { voxels += part.voxels() }); err != nil || voxels != 32*32*32 {
					t.Errorf("%d voxels, and %v", voxels, err)
				}
			})
		}
		if readers.Wait(); tiles == 64 && loads.Load() != 64 || cache.bytes != tiles*tile {
			t.Errorf("with room for %d tiles: %d loads, and %d kept", tiles, loads.Load(), cache.bytes/tile)
		}
	}
}

func TestPyramidShowsTheRestOfADamagedFile(t *testing.T) {
	set := scanBlock("zyx").v2(littleBytes, 2, 2, 2).edited(`"fill_value":0`, `"fill_value":9`).and(files{"0.1.1": "short"})
	p := mustPyramid(t, mustOpen(t, set.write(t), Options{}), 0, PyramidOptions{})
	box := Box{Max: [3]int{nx, ny, nz}}
	g, err := readLevel(p, 0, box)
	checkRefusal(t, err, ErrTruncated, `chunk "0.1.1"`)
	checkBox(t, g, box, func(x, y, z int) float64 {
		if x/2 == 1 && y/2 == 1 && z/2 == 0 {
			return 9
		}
		return scanValue(x, y, z, 0)
	})
	_, err = readLevel(p, 1, box)
	check(t, err)
	checkRefusal(t, p.Damage(), ErrTruncated, `chunk "0.1.1"`)
}

func TestPyramidNoticesFilesThatAreSavedAgain(t *testing.T) {
	n := newNoise([3]int{20, 20, 20}, false)
	for _, c := range [][2]string{{"raw", ""}, {"slices", "s19.npy"}, {"chunks", "c/2/2/1"}, {"shards", "zarr.json"}} {
		path := n.files(t)[c[0]]
		p := mustPyramid(t, mustOpen(t, path, Options{}), 0, PyramidOptions{Memory: 1 << 10})
		saved := time.Now()
		check(t, os.Chtimes(filepath.Join(path, c[1]), saved, saved))
		_, err := readLevel(p, 0, Box{Max: n.dims})
		checkRefusal(t, err, ErrChanged, "saved again")
	}
}

func TestPyramidRefusals(t *testing.T) {
	f := mustOpen(t, writeFile(t, "a_5x4x3_uint16.raw", scanBytes("xyz")), Options{})
	_, err := f.Pyramid(1, PyramidOptions{})
	checkRefusal(t, err, ErrOutOfRange, "frame 1")
	p, one := mustPyramid(t, f, 0, PyramidOptions{}), Box{Max: [3]int{1, 1, 1}}
	checkRefusal(t, p.Read(4, one, make([]byte, 2)), ErrOutOfRange, "0 to 3")
	checkRefusal(t, p.Read(0, one, make([]byte, 1)), ErrOutOfRange, "1 bytes")
	checkRefusal(t, p.Read(0, Box{}, make([]byte, 2)), ErrOutOfRange, "box")
	check(t, p.Close())
	checkRefusal(t, p.Read(0, one, make([]byte, 2)), fs.ErrClosed)

	stream := writeFile(t, "a.nrrd", noise{dims: [3]int{16384, 16384, 16384}}.nrrd("ushort", "gzip", gz("begun")))
	check(t, os.Truncate(stream, 16<<30))
	_, err = mustOpen(t, stream, Options{}).Pyramid(0, PyramidOptions{})
	checkRefusal(t, err, ErrTooLarge, "cugl convert")
}
