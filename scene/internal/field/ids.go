package field

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/go-cugl/cugl/cudamem"
	"github.com/go-cugl/cugl/internal/core"
	"github.com/go-cugl/cugl/kernels/builtin/labels"
	"github.com/go-cugl/cugl/kernels/builtin/voxels"
	"github.com/go-cugl/cugl/scene/internal/source"
	"github.com/go-cugl/cugl/scene/internal/space"
)

// FullCode is the stored voxel that a label map's texture reads as 1, or 0 if it gives integers.
func (f *Field) FullCode() float32 {
	return float32(f.encoding.Full) * space.Flag(!f.encoding.HoldsIDs())
}

func (f *Field) scalesIDs() bool {
	return f.encoding.HoldsIDs() && (f.givenSlope != 1 || f.givenIntercept != 0)
}

// storeIDs waits to learn whether every value was an id.
func (f *Field) storeIDs(stream *cudamem.Stream, at [3]int, box core.Region) error {
	size, bias := source.Extent(box), f.encoding.Bias
	result, err := source.Results[float64](f.stage, stream, 1, 0)
	if err == nil {
		err = voxels.StoreIds((*core.Stream)(stream), core.Over(size[:]...),
			f.store.array, box, source.Box(box), space.Int3(at), f.givenSlope, f.givenIntercept, bias, result)
	}
	refused, unread := source.Fetch[float64](f.stage, stream, 1)
	if err = cmp.Or(err, unread); err != nil || refused[0] == 0 {
		return err
	}
	f.changed(at, size) // by the others
	return fmt.Errorf("%w: labels are whole numbers from %.0f to %.0f, and one is %v", cudamem.ErrInvalid, 0-bias, math.MaxUint32-bias, refused[0])
}

// IDs waits for a label map's ids, in ascending order. Of several thousands, some may be left out.
func (f *Field) IDs(stream *cudamem.Stream) (ids []int64, err error) {
	f = f.surveyed()
	set, err := f.stage.Device.Allocate(core.ElementFor[uint32](), [3]int{2 * labels.ListedCodes}, false)
	if err != nil {
		return nil, err
	}
	err = f.take(stream, tally{Kind: listCodes, Picked: voxels.Survey{Stride: 1}}, set, func(words []uint32) {
		for key := range slices.Chunk(words, 2) {
			if key := int64(key[1])<<32 | int64(key[0]); key != 0 {
				ids = append(ids, key-1-int64(f.encoding.Bias))
			}
		}
	})
	slices.Sort(ids)
	return slices.Compact(ids), errors.Join(err, set.Close())
}
