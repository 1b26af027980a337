package field

import (
	"cmp"

	"github.com/go-cugl/cugl/cudamem"
	"github.com/go-cugl/cugl/internal/core"
	"github.com/go-cugl/cugl/kernels/builtin/labels"
	"github.com/go-cugl/cugl/kernels/builtin/voxels"
	"github.com/go-cugl/cugl/scene/internal/space"
)

// tally is a kernel that adds what it finds in some voxels to a few words, and its arguments.
type tally struct {
	Kind    int
	Picked  voxels.Survey
	Numbers [3]float64
}

const (
	findExtent = iota
	countValues
	sumRoughness
	findSpot
	listCodes
)

// take runs a tally over all the voxels, in counts, and hands the words of each rank to use.
func (f *Field) take(stream *cudamem.Stream, t tally, counts core.Region, use func([]uint32)) error {
	if f.Split != nil {
		return f.Split.take(stream, t, counts.Len(), use)
	}
	words, err := tallied(stream, counts, func() error {
		if f.Pages != nil {
			return f.Pages.eachBrick(stream, func(part Box, at [3]int) error { return t.launch(stream, f, counts, part, at) })
		}
		return t.launch(stream, f, counts, Box{Max: f.size}, [3]int{})
	})
	if err == nil {
		use(words)
	}
	return err
}

func tallied(stream *cudamem.Stream, counts core.Region, launch func() error) ([]uint32, error) {
	words := make([]uint32, counts.Len())
	return words, cmp.Or(cudamem.View[uint32](counts).Fill(stream, 0), launch(), cudamem.Copy(stream, cudamem.Host(words), cudamem.View[uint32](counts)))
}

// launch is for a part of the volume, whose first voxel is at a place in the field's texture.
func (t tally) launch(stream *cudamem.Stream, f *Field, counts core.Region, part Box, at [3]int) error {
	s, texture, picked, n := (*core.Stream)(stream), f.Sampler(false), t.Picked, t.Numbers
	picked.First, picked.End, picked.Shift = space.Int3(part.Min), space.Int3(part.Max), Floats(minus(at, part.Min))
	picks := func(axis int) int { return part.Size()[axis]/int(picked.Stride) + 2 }
	// One thread a column would leave a card waiting for each voxel.
	shares := 1
	if f.stage.Device.Properties().CUDA && t.Kind != listCodes {
		shares = min((picks(2)+31)/32, 8)
	}
	switch grid := core.Over(picks(0), picks(1), shares).Block(32, 8, 1); t.Kind {
	case findExtent:
		return voxels.FindExtent(s, grid, counts, texture, picked)
	case countValues:
		return voxels.CountValues(s, grid, counts, int32(n[0]), texture, picked, n[1], n[2])
	case sumRoughness:
		return voxels.SumRoughness(s, grid, counts.Reinterpret(core.ElementFor[float32]()), texture, picked, float32(n[0]), float32(n[1]))
	case findSpot:
		return voxels.FindBrightestSpot(s, grid, counts, texture, picked, float32(n[0]), float32(n[1]), float32(n[2]))
	default:
		return labels.ListCodes(s, grid, counts.Reinterpret(core.ElementFor[uint64]()), texture, f.FullCode(), space.Int3(at), space.Int3(part.Size()))
	}
}

// Floats is a place as kernels take it.
func Floats(p [3]int) [3]float32 { return [3]float32{float32(p[0]), float32(p[1]), float32(p[2])} }
