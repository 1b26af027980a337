// Package raycast draws a field, samples its slices and picks in it, on the device. It needs no OpenGL.
package raycast

import (
	"cmp"
	"errors"

	"github.com/go-cugl/cugl/internal/core"
	"github.com/go-cugl/cugl/kernels/builtin/labels"
	kernel "github.com/go-cugl/cugl/kernels/builtin/raycast"
	"github.com/go-cugl/cugl/scene/internal/field"
	"github.com/go-cugl/cugl/scene/internal/space"
)

// Caster draws one field with one transfer function.
type Caster struct {
	// These are for tests, which compare with and without.
	SkipNothing bool
	AsOnACard   int // caches are made as for a picture of so many pixels on a card

	field    *field.Field
	parts    *Parts
	transfer transfer
	skipping skipping
	paints   paints
	slopes   slopes
	octants  octants
	blocks   blocks
	styles   int    // counts changes to transfer and paints
	told     [2]int // the split and the styles that other ranks last heard of
}

// Open takes a field that has a size. Close is needed even if it fails.
func (c *Caster) Open(f *field.Field, parts *Parts) (err error) {
	c.field, c.parts, c.transfer.host = f, parts, make([][4]uint32, Bins+1)
	if c.transfer.sums, err = f.Stage().Device.Allocate(core.ElementFor[[4]uint32](), [3]int{Bins + 1}, false); err != nil {
		return err
	}
	return c.skipping.reserve(f)
}

// Close leaves the field open.
func (c *Caster) Close() error {
	return errors.Join(c.DropCaches(), c.blocks.majorants.close(), c.skipping.close(), c.transfer.sums.Close(), c.paints.table.Close())
}

// Target is what a cast draws into.
type Target struct {
	Picture   core.Region
	Blend     bool         // over what is there
	Ends      core.Sampler // the depths at which rays end, if they do
	EndsArray core.Region  // that texture
	Depths    core.Region  // to which surfaces write; for a view it is the same one
}

func (to *Target) blend() int32 { return kernel.BlendOver * int32(space.Flag(to.Blend)) }

func pixelGrid(frame *space.Frame) core.Grid {
	return core.Over(frame.Area.Dx(), frame.Area.Dy()).Block(kernel.BlockWidth, kernel.BlockHeight)
}

// Cast queues the rays of the frame's area. A label map is drawn opaque.
func (c *Caster) Cast(frame *space.Frame, look *Look, to Target) error {
	if look.Mode != Iso && !c.field.Labels {
		to.Depths = core.Region{}
	}
	return c.cast(frame, look, &to, to.blend())
}

// AddProjection is Cast for a projection that adds its colour where it blends.
func (c *Caster) AddProjection(frame *space.Frame, look *Look, to Target) error {
	to.Depths = core.Region{}
	return c.cast(frame, look, &to, kernel.BlendAdd*int32(space.Flag(to.Blend)))
}

// CastDepths writes the depth of an isosurface or of opaque labels, and leaves the picture alone.
func (c *Caster) CastDepths(frame *space.Frame, look *Look, to Target) error {
	return c.cast(frame, look, &to, kernel.BlendKeep)
}

func (c *Caster) cast(frame *space.Frame, look *Look, to *Target, blend int32) error {
	f, stream, grid := c.field, (*core.Stream)(frame.Stream), pixelGrid(frame)
	if p := look.Paint.Caster; look.Mode == Iso && p != nil && !f.Labels {
		if err := cmp.Or(f.CheckWhole("a surface in another's colours"), p.field.CheckWhole("its colours on another's surface")); err != nil {
			return err
		}
	}
	if f.IsParted() {
		return c.parts.cast(frame, c, look, to, blend)
	}
	distances, err := c.distances(frame.Stream, look.Mode)
	if err != nil {
		return err
	}
	params, shadows, sloped := c.params(&frame.Frustum, frame.Area, look), look.shadows(), false
	if distances.Len() > 0 {
		var directed bool
		if directed, err = c.hasOctants(frame, look); directed {
			params.OctantCells, distances = int32(distances.Len()), c.octants.maps
		}
	}
	if err == nil {
		sloped, err = c.hasSlopes(frame, look, params.Levels)
	}
	switch params.Blend = blend; {
	case err != nil:
		return err
	case sloped:
		return c.castSloped(frame, params, distances, to, shadows)
	case f.Labels:
		return labels.CastLabels(stream, grid, params, c.coding(), f.Sampler(true), f.Sampler(false), c.paints.table, distances, to.Picture, to.Ends, to.Depths, shadows)
	case look.Mode == Iso && look.Paint.Caster != nil:
		p := &look.Paint
		return kernel.CastPainted(stream, grid, params, f.Sampler(!look.Nearest), f.Sampler(false), distances, c.transfer.sums, to.Picture, to.Ends, to.Depths, shadows,
			p.lookup(f.Place.ToWorld), p.field.Sampler(!p.Nearest), p.field.Sampler(false), p.paints.table)
	}
	launch := [...]launcher{Composite: kernel.CastShaded, MIP: kernel.CastMaximum, MinIP: kernel.CastMinimum, Average: kernel.CastAverage, Iso: kernel.CastIso}[look.Mode]
	if look.isPlain() {
		launch = kernel.CastPlain
	}
	return launch(stream, grid, params, f.Sampler(!look.Nearest), f.Sampler(false), f.Cells.Holes, distances, f.Cells.Ranges, c.transfer.sums, to.Picture, to.Ends, to.Depths, shadows)
}

type launcher = func(stream *core.Stream, grid core.Grid, c kernel.Cast, texture, unfiltered core.Sampler,
	holes, distances, ranges, sums, picture core.Region, depths core.Sampler, hits core.Region, shadows core.Sampler) error
