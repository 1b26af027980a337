package attach

import (
	"errors"
	"fmt"
	"slices"

	"github.com/go-cugl/cugl/cudamem"
	"github.com/go-cugl/cugl/internal/core"
	"github.com/go-cugl/cugl/internal/driver"
	"github.com/go-cugl/cugl/internal/ranks"
	"github.com/go-cugl/cugl/internal/subscribe"
	"github.com/go-cugl/cugl/internal/wire"
	"github.com/go-cugl/cugl/scene"
	"github.com/go-cugl/cugl/volume"
)

// Spread is one rank's part in showing the frames of [Followers]. Volumes and dots stay
// on their ranks, and the other layers are brought to the first.
type Spread struct {
	// Share must be set on the first rank. Its finder leaves voxels and points to the spread.
	Share *scene.Share

	*Followers
	reader reader
	// whole is the layer that is being shown, and own has this rank's parts of it.
	whole, own Layer
	placed     []placedPart
	voxels     []cudamem.View[byte] // by part of the whole
	points     [1]scene.Vertices
	ends       extents
	courier    courier

	// These are for the first rank.
	step   []*remoteFrame // by a part's Piece
	blocks []scene.Piece
}

// placedPart holds no pointers.
type placedPart struct {
	Part
	place
}

// NewSpread answers the team from then on. What it allocates is freed with the stream's device.
func NewSpread(team *ranks.Team, stream *cudamem.Stream) (*Spread, error) {
	s := &Spread{Followers: NewFollowers(team, stream)}
	s.own.among = &s.whole
	team.Handle("layer", s.takeLayer)
	team.Handle("measure", s.measure)
	team.Handle("bring", s.carry)
	return s, s.reader.open(stream)
}

// adopt reports whether a step's frames are the followers'.
func (s *Spread) adopt(frames []*subscribe.Frame) bool {
	s.step = s.step[:0]
	for _, frame := range frames {
		if i := slices.Index(s.all, frame); i >= 0 {
			s.step = append(s.step, s.remote[i])
		}
	}
	return len(s.step) > 0
}

// Source is for the first rank. It has memory only for a layer that has been brought.
func (s *Spread) Source(p *Part) (core.Region, uint64) {
	return s.courier.brought, s.step[p.Piece].revisions[p.Array]
}

// ownMemory is that of this rank's frames.
type ownMemory Spread

func (m *ownMemory) Source(p *Part) (core.Region, uint64) {
	f := m.frames[p.Piece]
	return f.Source(&f.All[p.Array])
}

// stays reports whether a layer is drawn where its pieces are.
func stays(a *array, l *Layer) bool {
	if points, is := a.layer.(*scene.Points); is && points.Style().Shape != scene.Dots {
		return false
	}
	return isVolume(l.Kind) || l.Kind == wire.Points && l.count(l.Kind) > ManyPoints
}

// admit refuses a layer that can neither stay nor be brought. It points the parts of one that is to be brought to where they will be.
func (s *Spread) admit(l *Layer, stays bool) error {
	if isFlow(l.Kind) {
		return fmt.Errorf("%w: %s cannot be drawn from a field that is split among ranks", errors.ErrUnsupported, l.Kind)
	} else if stays {
		return nil
	}
	return s.planTransport(l)
}

// announce tells every rank of a layer that stays.
func (s *Spread) announce(l *Layer) error {
	s.placed = s.placed[:0]
	for _, p := range l.Parts {
		s.placed = append(s.placed, placedPart{p, s.step[p.Piece].place})
	}
	return s.team.Call("layer", ranks.Slice(s.placed))
}

func (s *Spread) takeLayer(m ranks.Message) error {
	s.placed, s.whole.Parts, s.own.Parts = ranks.Rest(m, s.placed), s.whole.Parts[:0], s.own.Parts[:0]
	for _, p := range s.placed {
		if s.whole.Parts, p.Piece = append(s.whole.Parts, p.Part), p.Frame; p.Rank == s.team.Rank() {
			s.own.Parts = append(s.own.Parts, p.Part)
		}
	}
	s.whole.Kind, s.own.Kind = s.placed[0].Kind, s.placed[0].Kind
	if isVolume(s.whole.Kind) {
		s.findVoxels()
	}
	return nil
}

// voxelElement is the element in which all of a volume's pieces are given to the scene, and whether they lie so already.
func (l *Layer) voxelElement() (e *core.Element, plain bool) {
	e = l.Parts[0].plain()
	if e == nil || slices.ContainsFunc(l.Parts, func(p Part) bool { return p.plain() != e }) {
		return l.widest(l.Kind), false
	}
	return e, true
}

// findVoxels leaves its errors in the views.
func (s *Spread) findVoxels() {
	r, from := &s.reader, (*ownMemory)(s)
	element, plain := s.whole.voxelElement()
	var room core.Region
	if count := s.own.count(s.own.Kind); !plain && count > 0 {
		room = r.reserve(r.room(s.own.Kind), element, count)
	}
	s.voxels = ranks.Resized(s.voxels, len(s.placed))
	for i, own, at := 0, s.own.Parts, 0; len(own) > 0; i++ {
		if s.placed[i].Rank != s.team.Rank() {
			continue
		}
		p := &own[0]
		if own = own[1:]; plain {
			s.voxels[i] = cudamem.View[byte](r.dense(slotOf(from, p), &p.Form))
			continue
		}
		out := room.Slice(at, at+p.count())
		s.voxels[i], at = cudamem.View[byte](p.finish(out, p.size(), r.gather(out, slotOf(from, p), &p.Form))), at+p.count()
	}
}

// Voxels is for [scene.Finder].
func (s *Spread) Voxels(_ string, piece int) cudamem.Memory { return &s.voxels[piece] }

// Points is for [scene.Finder].
func (s *Spread) Points(string) []scene.Vertices {
	if len(s.own.Parts) == 0 {
		return nil
	}
	s.points[0] = s.reader.vertices((*ownMemory)(s), &s.own)
	return s.points[:]
}

// extents covers all ranks' pieces of the layer that was announced.
func (s *Spread) extents() (extents, error) {
	err := s.team.Call("measure")
	return s.ends, err
}

func (s *Spread) measure(ranks.Message) (err error) {
	if s.ends, err = s.reader.extents((*ownMemory)(s), &s.own); err != nil {
		return err
	}
	all, err := s.team.Collect(ranks.Value(&s.ends))
	for _, m := range all {
		var other extents
		m.Read(ranks.Value(&other))
		for i := range other {
			s.ends[i] = s.ends[i].Union(other[i])
		}
	}
	return err
}

var volumeTypes = map[driver.Scalar]volume.Type{
	driver.Uint8: volume.Uint8, driver.Int8: volume.Int8, driver.Uint16: volume.Uint16, driver.Int16: volume.Int16,
	driver.Uint32: volume.Uint32, driver.Int32: volume.Int32, driver.Uint64: volume.Uint64, driver.Int64: volume.Int64,
	driver.Float16: volume.Float16, driver.Float32: volume.Float32, driver.Float64: volume.Float64,
}

// fill has every rank take a snapshot of the layer that was announced.
func (s *Spread) fill(a *array, l *Layer) error {
	stream := (*cudamem.Stream)(s.stream)
	if points, is := a.layer.(*scene.Points); is {
		return points.UpdatePieces(stream, s.Share, "")
	}
	s.blocks = s.blocks[:0]
	for _, p := range s.placed {
		box := volume.Box{Min: p.At, Max: p.size()}
		for axis, at := range p.At {
			box.Max[axis] += at
		}
		s.blocks = append(s.blocks, scene.Piece{Box: box, Rank: p.Rank})
	}
	element, _ := l.voxelElement()
	return a.layer.(*scene.Volume).UpdatePieces(stream, s.Share, "", a.cells(), volumeTypes[element.Scalar], s.blocks)
}
