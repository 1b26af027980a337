package attach

import (
	"errors"
	"math"

	"github.com/go-cugl/cugl/cudamem"
	"github.com/go-cugl/cugl/internal/builtin/gather"
	"github.com/go-cugl/cugl/internal/core"
	"github.com/go-cugl/cugl/internal/driver"
)

var elements = [...]*core.Element{
	driver.Uint8: core.ElementFor[uint8](), driver.Int8: core.ElementFor[int8](),
	driver.Uint16: core.ElementFor[uint16](), driver.Int16: core.ElementFor[int16](),
	driver.Uint32: core.ElementFor[uint32](), driver.Int32: core.ElementFor[int32](),
	driver.Uint64: core.ElementFor[uint64](), driver.Int64: core.ElementFor[int64](),
	driver.Float16: core.ElementFor[cudamem.Float16](), driver.Float32: core.ElementFor[float32](), driver.Float64: core.ElementFor[float64](),
}

// reader runs the kernels of gather.cu.
type reader struct {
	stream          *core.Stream
	gather, measure *core.Kernel
	gathered        core.Region
	ranks           *cudamem.Buffer[uint32]
	hostRanks       [8]uint32
}

func (r *reader) open(stream *cudamem.Stream) error {
	r.stream = (*core.Stream)(stream)
	module, err := r.stream.Device().Builtin(gather.Module)
	if err != nil {
		return err
	}
	var errs [3]error
	r.gather, errs[0] = module.Kernel("gather")
	r.measure, errs[1] = module.Kernel("measure")
	r.ranks, errs[2] = cudamem.NewBuffer[uint32](stream.Device(), len(r.hostRanks))
	return errors.Join(errs[:]...)
}

func (r *reader) close() error { return errors.Join(r.gathered.Close(), r.ranks.Close()) }

// grid leaves threads some elements each, where the other axes allow.
func (f *Form) grid() core.Grid {
	size := f.layout.size
	if size[1] == 1 && size[2] == 1 {
		return core.Over(size[0])
	}
	return core.Over(size[0], min(size[1], 1<<10), (min(size[2], 1<<15)+15)/16).Block(32, 8, 1)
}

// dense gives an array's elements in one dimension with no gaps, until the next call.
func (r *reader) dense(slot core.Region, f *Form) (_ core.Region, err error) {
	if l := &f.layout; f.isPlain() {
		e := elements[l.scalar]
		return slot.Slice(l.offset, l.offset+f.count()*e.Size).Reinterpret(e), nil
	}
	floats := f.count() * f.width()
	if r.gathered.Len() < floats {
		room := max(floats, r.gathered.Len()*5/4)
		if err := r.gathered.Close(); err != nil {
			return core.Region{}, err
		}
		if r.gathered, err = r.stream.Device().Allocate(elements[driver.Float32], [3]int{room}, false); err != nil {
			return core.Region{}, err
		}
	}
	out := r.gathered.Slice(0, floats)
	err = r.gather.Launch(r.stream, f.grid(), out, int32(f.width()), slot, f.layout)
	if f.width() == 4 {
		out = out.Reinterpret(core.ElementFor[[4]float32]())
	}
	return out, err
}

// extents is the least and greatest finite value of each channel, or zeros.
type extents [4][2]float64

// extents waits for the stream.
func (r *reader) extents(slot core.Region, f *Form) (e extents, err error) {
	stream := (*cudamem.Stream)(r.stream)
	err = errors.Join(
		r.ranks.Fill(stream, 0),
		r.measure.Launch(r.stream, f.grid(), r.ranks, int32(f.width()), slot, f.layout),
		cudamem.Copy(stream, cudamem.Host(r.hostRanks[:]), r.ranks))
	// This undoes rank of scalar.cuh.
	value := func(rank uint32) float64 {
		return float64(math.Float32frombits(rank ^ (uint32(int32(^rank)>>31) | 1<<31)))
	}
	for i := range e {
		if ranks := r.hostRanks[2*i:]; ranks[1] != 0 {
			e[i] = [2]float64{-value(ranks[0]), value(ranks[1])}
		}
	}
	return e, err
}

// outgrew reports whether a range that was fitted to other extents has become
// useless. Lesser changes do not count, so that colours mostly keep their meaning.
func (e *extents) outgrew(fitted *extents) bool {
	for i, now := range e {
		then := fitted[i]
		width := then[1] - then[0]
		if now[0] < then[0]-width/4 || now[1] > then[1]+width/4 || now[1]-now[0] < width/3 {
			return true
		}
	}
	return false
}
