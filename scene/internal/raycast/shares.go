package raycast

import (
	"cmp"
	"image"
	"math"
	"unsafe"

	"github.com/go-cugl/cugl/cudamem"
	"github.com/go-cugl/cugl/internal/composite"
	"github.com/go-cugl/cugl/internal/core"
	"github.com/go-cugl/cugl/internal/ranks"
	"github.com/go-cugl/cugl/kernels/builtin/labels"
	"github.com/go-cugl/cugl/kernels/builtin/mix"
	"github.com/go-cugl/cugl/kernels/builtin/partlabels"
	"github.com/go-cugl/cugl/kernels/builtin/partmix"
	"github.com/go-cugl/cugl/kernels/builtin/parts"
	kernel "github.com/go-cugl/cugl/kernels/builtin/raycast"
	"github.com/go-cugl/cugl/scene/internal/field"
	"github.com/go-cugl/cugl/scene/internal/source"
	"github.com/go-gl/mathgl/mgl64"
)

// job is what to draw of parted fields, as it goes to other ranks.
type job struct {
	Kind    jobKind
	Holding int32 // what its words will hold
	Area    image.Rectangle
	HasEnds bool

	// These place the regions of a split field in the picture.
	ToWindow mgl64.Mat4
	Viewport image.Rectangle
	Eye      mgl64.Vec4

	Rays        kernel.Cast // for mixing
	Section     kernel.Section
	Lookup      kernel.Lookup
	Search      int32
	Goal, Limit float32
}

type jobKind int32

const (
	castOne jobKind = iota
	castMixed
	paintSlice
	pickRay
)

func (j *job) merge() composite.Merge {
	switch j.Holding {
	case parts.HoldingLight:
		return composite.Over
	case parts.HoldingAverage:
		return composite.Sums
	}
	return composite.Greatest
}

// order is a job's arguments for one field.
type order struct {
	Split        int
	Params       kernel.Cast
	ToVoxels     kernel.Transform
	Mode         Mode
	Plain, Quick bool
}

// sharer is an order with a field that this rank has: a paged one, a block, or in a mixture a whole one.
type sharer struct {
	*Caster
	order
	shadows core.Sampler
}

// glass is what lies on a mixture's rays besides volumes.
type glass struct {
	Fragments
	surfaces                 mix.Surfaces
	backdrop, backdropDepths core.Region
}

// shareOf is for words that cover an area. The box is a region of a field's, or all of it.
func shareOf(box field.Box, size [3]int, area image.Rectangle) (s parts.Share) {
	s.Corner, s.Width = [2]int32{int32(area.Min.X), int32(area.Min.Y)}, int32(area.Dx())
	for i, n := range size {
		if s.Low[i], s.High[i] = float32(box.Min[i]), float32(box.Max[i]); box.Min[i] == 0 {
			s.Low[i] = float32(math.Inf(-1))
		}
		if box.Max[i] == n {
			s.High[i] = float32(math.Inf(1))
		}
	}
	return s
}

// paging is the kernels' PART_PARAMETERS after the textures.
func (s *sharer) paging(share parts.Share) (directory, entries, list core.Region, _ parts.Share) {
	if share.Origin = field.Floats(s.field.Origin); s.field.Pages == nil {
		return directory, entries, list, share
	}
	return s.field.Pages.Directory, s.field.Pages.Entries, s.field.Pages.List, share
}

// within gives the parameters for a tile, and the distances for skipping.
func (s *sharer) within(stream *cudamem.Stream, tile image.Rectangle) (kernel.Cast, core.Region, error) {
	params := s.Params
	params.Corner, params.Extent = pixelsOf(tile)
	params.Cells = s.field.Cells.Layout()
	distances, err := s.distances(stream, s.Mode)
	return params, distances, err
}

func tileGrid(tile image.Rectangle) core.Grid {
	return core.Over(tile.Dx(), tile.Dy()).Block(kernel.BlockWidth, kernel.BlockHeight)
}

// drawShare queues the words of a tile.
func (p *Parts) drawShare(stream *cudamem.Stream, j *job, members []sharer, share parts.Share, tile image.Rectangle, words core.Region, ends core.Sampler, g *glass) error {
	if j.Kind == castMixed {
		return p.mixShare(stream, j, members, share, tile, words, ends, g)
	}
	m, s, f := &members[0], (*core.Stream)(stream), members[0].field
	texture, unfiltered := f.Sampler(m.Params.Nearest == 0 || f.Labels), f.Sampler(false)
	directory, entries, list, share := m.paging(share)
	if j.Kind == paintSlice {
		first, end := [2]int32{int32(tile.Min.X), int32(tile.Min.Y)}, [2]int32{int32(tile.Max.X), int32(tile.Max.Y)}
		if f.Labels {
			return partlabels.ShareCodes(s, tileGrid(tile), j.Section, first, end, texture, unfiltered, directory, entries, list, share, m.coding(), words)
		}
		return parts.ShareSlice(s, tileGrid(tile), j.Section, first, end, j.Lookup, texture, unfiltered, directory, entries, list, share, words)
	}
	params, distances, err := m.within(stream, tile)
	if err != nil {
		return err
	} else if f.Labels {
		return partlabels.ShareLabels(s, tileGrid(tile), params, texture, unfiltered, directory, entries, list, share, m.coding(), m.paints.table, distances, words, ends, m.shadows)
	}
	quick, careful := shareKernels[m.Mode][0], shareKernels[m.Mode][1]
	if m.Plain {
		quick, careful = parts.QuickPlain, parts.SharePlain
	}
	launch := func(kernel shareLauncher, paired int32) error {
		return kernel(s, tileGrid(tile), params, texture, unfiltered, directory, entries, list, share, paired, f.Cells.Holes, distances, f.Cells.Ranges, m.transfer.sums, words, ends, m.shadows)
	}
	switch {
	case quick == nil || !m.Quick || params.Nearest != 0 || params.Log.Scale != 0:
		return launch(careful, 0)
	case f.Cells.Holes.Len() == 0:
		return launch(quick, 0)
	}
	return cmp.Or(launch(quick, 1), launch(careful, 1))
}

// shareKernels has each mode's quick kernel, if it has one, and its careful one.
var shareKernels = [...][2]shareLauncher{
	Composite: {parts.QuickShaded, parts.ShareShaded}, MIP: {parts.QuickMaximum, parts.ShareMaximum},
	MinIP: {nil, parts.ShareMinimum}, Average: {nil, parts.ShareAverage}, Iso: {nil, parts.ShareIso},
}

type shareLauncher = func(stream *core.Stream, grid core.Grid, c kernel.Cast, texture, unfiltered core.Sampler, directory, entries, list core.Region,
	share parts.Share, paired int32, holes, distances, ranges, sums, words core.Region, depths, shadows core.Sampler) error

func (p *Parts) mixShare(stream *cudamem.Stream, j *job, members []sharer, share parts.Share, tile image.Rectangle, words core.Region, ends core.Sampler, g *glass) error {
	s := (*core.Stream)(stream)
	if err := reserveList[byte](s.Device(), &p.table, MaxMixed*partmix.MemberBytes); err != nil {
		return err
	}
	for i := range members {
		m := &members[i]
		params, distances, err := m.within(stream, tile)
		if directory, entries, list, share := m.paging(share); err == nil {
			err = partmix.SetPart(s, core.Over(1).Block(1), p.table, int32(i), params, m.ToVoxels, m.field.Sampler(params.Nearest == 0), m.field.Sampler(false),
				directory, entries, list, share, distances, m.transfer.sums, m.shadows)
		}
		if err != nil {
			return err
		}
	}
	rays := j.Rays
	rays.Corner, rays.Extent = pixelsOf(tile)
	return partmix.ShareMixed(s, tileGrid(tile), rays, p.table, int32(len(members)), share, g.Heads, g.Nodes, g.surfaces, g.backdrop, g.backdropDepths, words, ends)
}

// pickBytes is the size of what pickShare finds.
func pickBytes(f *field.Field) int {
	if f.Labels {
		return int(unsafe.Sizeof(labels.Picked{}))
	}
	return kernel.Stretches * int(unsafe.Sizeof(kernel.Stretch{}))
}

// pickShare waits for a labels.Picked or for the stretches of a ray, and appends them.
func (m *sharer) pickShare(stream *cudamem.Stream, j *job, share parts.Share, found []byte) ([]byte, error) {
	s, f, warp := (*core.Stream)(stream), m.field, core.Over(kernel.Stretches).Block(kernel.Stretches)
	directory, entries, list, share := m.paging(share)
	results, err := source.Results[byte](f.Stage(), stream, pickBytes(f), 0)
	if err == nil && f.Labels {
		params, distances, unready := m.within(stream, j.Area)
		if err = unready; err == nil {
			err = partlabels.PickShareBorder(s, warp, params, f.Sampler(true), f.Sampler(false), directory, entries, list, share, m.coding(), m.paints.table, distances,
				j.Limit, results.Reinterpret(core.ElementFor[labels.Picked]()))
		}
	} else if err == nil {
		err = parts.PickShare(s, warp, m.Params, f.Sampler(m.Params.Nearest == 0), f.Sampler(false), directory, entries, list, share, m.transfer.sums,
			j.Limit, j.Search, j.Goal, results.Reinterpret(core.ElementFor[kernel.Stretch]()))
	}
	if err != nil {
		return found, err
	}
	own, err := source.Fetch[byte](f.Stage(), stream, pickBytes(f))
	return append(found, ranks.Slice(own)...), err
}
