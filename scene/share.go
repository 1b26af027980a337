package scene

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/go-cugl/cugl/cudamem"
	"github.com/go-cugl/cugl/internal/core"
	"github.com/go-cugl/cugl/internal/ranks"
	"github.com/go-cugl/cugl/internal/zero"
	"github.com/go-cugl/cugl/scene/internal/field"
	"github.com/go-cugl/cugl/scene/internal/geometry"
	"github.com/go-cugl/cugl/scene/internal/merging"
	"github.com/go-cugl/cugl/scene/internal/raycast"
	"github.com/go-cugl/cugl/scene/internal/source"
	"github.com/go-cugl/cugl/volume"
)

// Share is one rank's part in drawing the split layers of the first rank's scene. It needs no OpenGL.
// It serves the command cugl-mpi, and any release may change it and the functions that take it.
type Share struct {
	stage   source.Stage
	merger  merging.Merger
	shelf   *field.Shelf
	crew    *raycast.Crew
	spreads *geometry.Spreads
	finder  Finder
	pieces  []field.Piece
}

// Finder gives a [Share] its own rank's data, by the key that the first rank named.
type Finder interface {
	// File stays the finder's to close. level is the one that it was opened at.
	File(key string) (file *volume.File, level int, err error)
	// Voxels are those of a [Piece] of this rank's, by its number, without ghost cells.
	Voxels(key string, piece int) cudamem.Memory
	// Points are all this rank's pieces, which have the same parts and types on every rank.
	Points(key string) []Vertices
}

// Piece is a box of a volume's voxels, and the rank that has them.
type Piece struct {
	volume.Box
	Rank int
}

// NewShare answers the team's calls from then on. On the first rank the stream must be of the scene's device.
func NewShare(team *ranks.Team, stream *cudamem.Stream, finder Finder) (*Share, error) {
	h := &Share{finder: finder}
	if err := h.stage.Open((*core.Device)(stream.Device())); err != nil {
		return nil, failed("new share", err)
	}
	h.shelf = field.NewShelf(team, stream, &h.stage, encodings[:])
	h.crew = raycast.NewCrew(h.shelf, &h.merger)
	h.spreads = geometry.NewSpreads(team, stream, &h.stage, &h.merger, h.findPoints)
	h.shelf.Handle("read", h.read)
	h.shelf.Handle("take", h.take)
	return h, nil
}

// Close comes after the scene's, on the first rank.
func (h *Share) Close() error {
	return failed("close share", errors.Join(h.shelf.Close(), h.crew.Close(), h.spreads.Close(), h.merger.Close(), h.stage.Close()))
}

// LoadSplit is [Scene.LoadVolume] for a file of which each rank reads and draws a box. It is a label map only if labels is set.
func (s *Scene) LoadSplit(stream *cudamem.Stream, share *Share, file *volume.File, key string, labels bool) (*Volume, error) {
	if _, err := s.roomFor(file); err != nil {
		return nil, failed("load volume", err)
	}
	h := file.Header()
	v, err := s.addFor(file, labels, [3]int{1, 1, 1}, h.Affine)
	if err != nil {
		return nil, failed("load volume", err)
	}
	v.file.key, s.parts.Crew = key, share.crew
	err = v.field.Share(share.shelf, h.Dims, &encodings[voxelFor(&h, labels)], deal(field.Box{Max: h.Dims}, 0, share.shelf.Team.Size(), nil))
	if errors.Is(err, cudamem.ErrOutOfMemory) || errors.Is(err, cudamem.ErrSize) {
		err = fmt.Errorf("%w; more ranks, or a coarser level, may fit", err)
	} else if err == nil {
		err = v.readSplit(stream, 0)
	}
	if err != nil {
		return nil, failed("load volume", cmp.Or(err, v.Close()))
	}
	return v, nil
}

// deal cuts a box across its longest side, again and again, among some ranks.
func deal(box field.Box, first, count int, pieces []field.Piece) []field.Piece {
	size := box.Size()
	axis := 2 - slices.Index([]int{size[2], size[1], size[0]}, slices.Max(size[:]))
	if count == 1 || size[axis] == 1 {
		return append(pieces, field.Piece{Box: box, Rank: first})
	}
	low, high := box, box
	low.Max[axis] = box.Min[axis] + max(size[axis]*(count/2)/count, 1)
	high.Min[axis] = low.Max[axis]
	return deal(high, first+count/2, count-count/2, deal(low, first, count/2, pieces))
}

func (v *Volume) readSplit(stream *cudamem.Stream, frame int) error {
	return v.field.Refill(stream, "read", ranks.Value(&frame), []byte(v.file.key))
}

func (h *Share) read(split *field.Split, m ranks.Message) error {
	var frame int
	m.Read(ranks.Value(&frame))
	return split.Fill(func() error {
		file, level, err := h.finder.File(string(m))
		if err != nil {
			return err
		} else if got := file.Header().Dims; got != split.Size {
			return fmt.Errorf("the file has %v voxels here, and %v on the first rank", got, split.Size)
		}
		for i, block := range split.Own {
			box := split.WithHalo(i)
			planes := slabPlanes(box.Size(), file.Header().Type)
			for z := box.Min[2]; z < box.Max[2] && err == nil; z += planes {
				slab := volume.Box(box)
				slab.Min[2], slab.Max[2] = z, min(z+planes, box.Max[2])
				var grid *volume.Grid
				if grid, err = file.ReadBox(level, frame, slab); err == nil {
					err = block.Update(h.shelf.Stream, [3]int{0, 0, z - box.Min[2]}, sourceOf(grid))
				}
			}
		}
		return cmp.Or(err, file.CheckUnchanged())
	})
}

// UpdatePieces makes the volume a split one of a size, and takes a snapshot of every piece, whose
// elements are of a type. They must fill the volume and not overlap. It waits until all ranks are done.
func (v *Volume) UpdatePieces(stream *cudamem.Stream, share *Share, key string, size cudamem.Size, t volume.Type, pieces []Piece) error {
	if err := v.check(); err != nil {
		return failed("update volume", err)
	} else if fileTypes[t].element == nil {
		return failed("update volume", fmt.Errorf("%w: unknown type %d", cudamem.ErrInvalid, t))
	}
	share.pieces = share.pieces[:0]
	for _, p := range pieces {
		share.pieces = append(share.pieces, field.Piece{Box: field.Box(p.Box), Rank: p.Rank})
	}
	before := v.field.Split
	v.scene.parts.Crew = share.crew
	err := v.field.Share(share.shelf, [3]int{size.W, size.H, size.D}, &encodings[voxelFor(&volume.Header{Type: t, Slope: 1}, v.field.Labels)], share.pieces)
	if v.field.Split != before {
		v.file, v.cleared, v.sent = volumeFile{reduction: [3]int{1, 1, 1}}, false, false
	}
	if err == nil {
		err = v.field.Refill(stream, "take", ranks.Value(&t), []byte(key))
	}
	return failed("update volume", err)
}

func (h *Share) take(split *field.Split, m ranks.Message) error {
	var t volume.Type
	m.Read(ranks.Value(&t))
	found := make([]core.Region, len(split.Pieces))
	for i := range split.Own {
		found[i] = core.RegionOf(h.finder.Voxels(string(m), i))
	}
	return split.Take(fileTypes[t].element, func(piece int) core.Region { return found[piece] })
}

// UpdatePieces replaces the points with a snapshot of every rank's, which stay there. They can only be [Dots].
func (p *Points) UpdatePieces(stream *cudamem.Stream, share *Share, key string) error {
	err := p.check()
	if spread := zero.IfNil(p).spread; err == nil && spread == nil {
		err = cmp.Or(p.unbind(), p.vertices.Clear())
		p.spread = share.spreads.New()
	}
	if err == nil {
		err = p.spread.Update(stream, key)
		p.bound = p.spread.Columns()
		p.count = p.bound.Count()
	}
	if err == nil {
		err = p.vertices.Adopt(stream, &p.bound)
	}
	return failed("update points", err)
}

func (h *Share) findPoints(key string) (all []geometry.Parts, err error) {
	for _, v := range h.finder.Points(key) {
		v.Radii = nil
		parts, count, err := v.regions()
		if err != nil {
			return nil, err
		} else if count > 0 {
			all = append(all, parts)
		}
	}
	return all, nil
}
