package subscribe

import (
	"errors"
	"fmt"
	"slices"
	"sync/atomic"
	"unsafe"

	"github.com/go-cugl/cugl/internal/core"
	"github.com/go-cugl/cugl/internal/driver"
	"github.com/go-cugl/cugl/internal/driver/cuda"
	"github.com/go-cugl/cugl/internal/wire"
)

// slot is a producer's memory, mapped on the device that has it.
type slot struct {
	wire.Slot
	memory core.Region

	// These are for a constant array's.
	revision uint64
	whole    bool
	copied   core.Region // on the subscriber's device, if the memory is on another
}

func (s *slot) close() error { return errors.Join(s.memory.Close(), s.copied.Close()) }

// revisions numbers the constant arrays of all producers.
var revisions atomic.Uint64

// devices are the viewer's own, through its stream, and the others that producers use.
type devices struct {
	stream *core.Stream
	others map[wire.Card]*core.Device
}

// slots keeps one producer's mappings, which are dear to make.
type slots struct {
	*devices
	mapped  []*slot
	staging core.Region // for frames from other devices
	stamp   [1]uint32
}

func (ss *slots) open(described wire.Slot, fd int, constant bool) (*slot, error) {
	if i := slices.IndexFunc(ss.mapped, func(s *slot) bool { return s.Number == described.Number }); i >= 0 {
		if s := ss.mapped[i]; s.Card != described.Card || s.Size != described.Size || constant != (s.revision > 0) {
			return nil, fmt.Errorf("%w: slot %d has changed its size or device", wire.ErrProtocol, s.Number)
		}
		return ss.mapped[i], nil
	}
	d, err := ss.at(described.Card)
	if err != nil {
		return nil, err
	}
	s := &slot{Slot: described}
	if s.memory, err = d.OpenShared(fd, s.Size); err != nil {
		return nil, fmt.Errorf("cannot map the producer's %d bytes: %w", s.Size, err)
	}
	if constant {
		s.revision = revisions.Add(1)
	}
	ss.mapped = append(ss.mapped, s)
	return s, nil
}

func (ds *devices) at(card wire.Card) (d *core.Device, err error) {
	if own := ds.stream.Device(); card.Is(own.Properties()) {
		return own, nil
	}
	if d = ds.others[card]; d != nil {
		return d, nil
	}
	choice := core.Choice{CPU: true}
	if card != (wire.Card{}) {
		if choice, err = findCard(card); err != nil {
			return nil, fmt.Errorf("the arrays are on the card at %q, which this process cannot use: %w", card, err)
		}
	}
	if d, err = choice.Open(0, false); err != nil {
		return nil, err
	}
	if ds.others == nil {
		ds.others = map[wire.Card]*core.Device{}
	}
	ds.others[card] = d
	return d, nil
}

func (ds *devices) close() (err error) {
	for _, d := range ds.others {
		err = errors.Join(err, d.Close())
	}
	return err
}

func findCard(wanted wire.Card) (core.Choice, error) {
	cards, err := cuda.Devices()
	if err != nil {
		return core.Choice{}, err
	}
	for _, card := range cards {
		if wanted.Is(card) {
			return core.Choice{CUDA: true, Ordinal: card.Ordinal, Origin: wanted.String()}, nil
		}
	}
	return core.Choice{}, fmt.Errorf("%w: CUDA_VISIBLE_DEVICES or a container hides it", driver.ErrNoCUDA)
}

// whole reports whether the producer's streams have written all of a frame's stamps.
func (ss *slots) whole(f *Frame) (whole bool, err error) {
	for _, s := range f.constants[:f.Count] {
		if s != nil && !s.whole {
			if s.whole, err = ss.stamped(s, s.Stamp); !s.whole {
				return false, err
			}
		}
	}
	return ss.stamped(f.slot, f.Stamp)
}

func (ss *slots) stamped(s *slot, stamp uint32) (bool, error) {
	helper, err := s.memory.Device().Helper()
	if err == nil {
		err = helper.Copy(core.HostRegion(unsafe.Pointer(&ss.stamp), len(ss.stamp), core.ElementFor[uint32]()), s.memory.Slice(0, 4).Reinterpret(core.ElementFor[uint32]()))
	}
	return err == nil && ss.stamp[0] == stamp, err
}

// fetch gives a frame its memory on the stream's device, by copies of what is on another.
func (ss *slots) fetch(f *Frame) error {
	own, used := ss.stream.Device(), wire.Alignment
	for i, s := range f.constants[:f.Count] {
		if s == nil {
			used = max(used, f.All[i].End())
		} else if s.memory.Device() != own && s.copied.Len() == 0 {
			if err := ss.copyHere(&s.copied, s, s.Size); err != nil {
				return err
			}
		}
	}
	if f.Memory = f.slot.memory; f.Memory.Device() == own {
		return nil
	}
	err := ss.copyHere(&ss.staging, f.slot, used)
	f.Memory = ss.staging
	return err
}

func (ss *slots) copyHere(to *core.Region, from *slot, bytes int) (err error) {
	own := ss.stream.Device()
	if to.Len() != from.Size {
		if err := to.Close(); err != nil {
			return err
		}
		if *to, err = own.Allocate(core.ElementFor[byte](), [3]int{from.Size}, false); err != nil {
			return err
		}
	}
	// A card's stream does the copy. The subscriber's is idle, since it has released the last frame.
	stream := ss.stream
	if !own.Properties().CUDA {
		if stream, err = from.memory.Device().Helper(); err != nil {
			return err
		}
	}
	return stream.Copy(to.Slice(0, bytes).AsHost(), from.memory.Slice(0, bytes).AsHost())
}

// drop closes the mappings that are of no more use.
func (ss *slots) drop(useless func(*slot) bool) (err error) {
	ss.mapped = slices.DeleteFunc(ss.mapped, func(s *slot) bool {
		if !useless(s) {
			return false
		}
		err = errors.Join(err, s.close())
		return true
	})
	return err
}
