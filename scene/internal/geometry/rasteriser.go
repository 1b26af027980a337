package geometry

import (
	"errors"
	"image"
	"math"

	"github.com/go-cugl/cugl/cudamem"
	"github.com/go-cugl/cugl/internal/core"
	kernel "github.com/go-cugl/cugl/kernels/builtin/raycast"
	"github.com/go-cugl/cugl/kernels/builtin/vertices"
	"github.com/go-cugl/cugl/scene/internal/space"
	"github.com/go-gl/mathgl/mgl64"
)

const (
	// Points are drawn in rounds, after each of which more can be refused by tile.
	// Each multiplies the total.
	roundGrowth = 4
)

// Rasteriser is the device memory that draws dots and spheres.
type Rasteriser struct {
	keys, farthest, colors core.Region
	large, blocked         core.Region // for spheres
	revision               int         // of the palette that colors has
}

// Close frees it.
func (r *Rasteriser) Close() error {
	err := errors.Join(r.keys.Close(), r.farthest.Close(), r.colors.Close(), r.large.Close(), r.blocked.Close())
	*r = Rasteriser{}
	return err
}

// reserve makes room for a picture.
func (r *Rasteriser) reserve(d *core.Device, pixels int) (err error) {
	if r.keys.Len() >= pixels {
		return nil
	}
	if err = r.Close(); err == nil {
		r.farthest, err = d.Allocate(core.ElementFor[uint16](), [3]int{vertices.MaxTiles}, false)
	}
	if err == nil {
		r.colors, err = d.Allocate(core.ElementFor[uint32](), [3]int{kernel.Bins}, false)
	}
	if err == nil {
		r.keys, err = d.Allocate(core.ElementFor[uint64](), [3]int{pixels}, false)
	}
	return err
}

// newWindow has a key for grain by grain pixels, and the smallest tiles of which there are few enough.
func newWindow(f *space.Frame, b *Buffer, toWorld mgl64.Mat4, grain int) vertices.Window {
	size := f.Viewport.Size().Add(image.Pt(grain-1, grain-1)).Div(grain)
	w := vertices.Window{Size: [2]int32{int32(size.X), int32(size.Y)}, Near: float32(f.Near), Far: float32(f.Far)}
	near, far := f.DepthsOf(f.View.Mul4(toWorld), b.low, b.high)
	if !(math.Abs(far-near) > 1e-7) {
		near, far = f.Near, f.Far
	}
	w.LevelFrom, w.LevelScale = float32(near), float32(1/(far-near))
	for step := int32(2); ; step++ {
		w.TileShift = [2]int32{(step + 1) / 2, step / 2}
		for axis, n := range w.Size {
			w.Tiles[axis] = (n-1)>>w.TileShift[axis] + 1
		}
		if w.Tiles[0]*w.Tiles[1] <= vertices.MaxTiles {
			return w
		}
	}
}

// Cloud is points for a Rasteriser.
type Cloud struct {
	Buffer  *Buffer // for the colouring and the bounds
	Columns Columns // which it has adopted
	ToWorld mgl64.Mat4
	Unlit   bool
}

// Target is a frame's picture, whose area is written or else blended over, and its depths.
type Target struct {
	Picture, Depths core.Region
	Blend           bool
}

// begin clears the keys, and brings the colours up to date.
func (r *Rasteriser) begin(f *space.Frame, c *Cloud, grain int) (vertices.Raster, error) {
	window := newWindow(f, c.Buffer, c.ToWorld, grain)
	shrink := mgl64.Scale3D(1/float64(grain), 1/float64(grain), 1)
	toWindow := space.Narrow(shrink.Mul4(mgl64.Translate3D(0.5, 0.5, 0)).Mul4(f.ToWindow).Mul4(f.View).Mul4(c.Buffer.Placed(c.ToWorld)))
	raster := vertices.Raster{Window: window}
	for i := range raster.ToWindow {
		raster.ToWindow[i] = toWindow.Col(i)
	}
	if err := r.clear(f.Stream, window); err != nil {
		return raster, err
	}
	if palette := &c.Buffer.Palette; r.revision != palette.Revision {
		if err := cudamem.Copy(f.Stream, cudamem.View[uint32](r.colors), cudamem.Reinterpret[uint32](cudamem.Host(palette.Texels[:]))); err != nil {
			return raster, err
		}
		r.revision = palette.Revision
	}
	return raster, nil
}

func (r *Rasteriser) clear(stream *cudamem.Stream, window vertices.Window) error {
	if err := r.reserve((*core.Stream)(stream).Device(), pixelsOf(window)); err != nil {
		return err
	}
	return errors.Join(cudamem.View[uint64](r.keys).Slice(0, pixelsOf(window)).SetBytes(stream, 0xff), cudamem.View[uint16](r.farthest).SetBytes(stream, 0xff))
}

func pixelsOf(w vertices.Window) int { return int(w.Size[0]) * int(w.Size[1]) }

// inRounds has draw rasterise all the points. The first round has so many a pixel.
func (r *Rasteriser) inRounds(stream *core.Stream, c *Cloud, raster vertices.Raster, first int, draw func(core.Grid, vertices.Raster) error) (err error) {
	window := raster.Window
	raster.Packed = int32(space.Flag(c.Columns.Count() > 0 && c.Columns.isPacked()))
	for end := first * pixelsOf(window); err == nil && raster.End < c.Columns.Count(); end *= roundGrowth {
		if raster.End > 0 {
			err = vertices.FindFarthest(stream, core.Over(int(window.Tiles[0]*window.Tiles[1])).Block(64), window, r.keys, r.farthest)
		}
		if raster.First, raster.End = raster.End, min(end, c.Columns.Count()); err == nil {
			err = draw(c.Buffer.striding(raster.End-raster.First).Block(vertices.RasterThreads), raster)
		}
	}
	return err
}

func (c *Cloud) resolving(f *space.Frame, window vertices.Window, grain int, blend bool) vertices.Resolving {
	z, w := f.EyeDepth()
	ramp := c.Buffer.Palette.Ramp()
	return vertices.Resolving{
		Window: window, Up: float32(f.Up), Shading: space.Flag(!c.Unlit), Blend: int32(space.Flag(blend)),
		Extent: [2]int32{int32(f.Area.Dx()), int32(f.Area.Dy())}, Grain: int32(grain),
		EyeZ: [2]float32{float32(z[0] / float64(grain)), float32(z[1] / float64(grain))}, EyeW: [2]float32{float32(w[0]), float32(w[1])},
		Payload: c.Buffer.payload, LastColour: kernel.Bins - 1, Colour: c.Buffer.Color,
		LogScale: ramp.Log.Scale, LogBias: ramp.Log.Bias, Scale: ramp.Levels.Scale, Bias: ramp.Levels.Bias,
	}
}

// DrawDots gives each point one pixel of the averaged picture.
func (r *Rasteriser) DrawDots(f *space.Frame, c *Cloud, to Target) error {
	const shading = 0.55
	raster, err := r.begin(f, c, f.Grain)
	if spread := c.Columns.spread; err == nil && spread != nil {
		err = spread.rasterise(f.Stream, &c.Columns, raster, r.keys)
	} else if err == nil {
		err = r.rasteriseDots(f.Stream, c, raster)
	}
	if err != nil {
		return err
	}
	resolving := c.resolving(f, raster.Window, f.Grain, to.Blend)
	resolving.Shading *= shading
	return vertices.Resolve((*core.Stream)(f.Stream), core.Over(f.Area.Dx(), f.Area.Dy()), resolving, r.keys, r.colors, to.Picture, to.Depths)
}

func (r *Rasteriser) rasteriseDots(stream *cudamem.Stream, c *Cloud, raster vertices.Raster) error {
	const firstRound = 8
	s, p := (*core.Stream)(stream), &c.Columns.regions
	return r.inRounds(s, c, raster, firstRound, func(grid core.Grid, round vertices.Raster) error {
		return vertices.Rasterise(s, grid, p[0], p[1], p[2], p[3], c.Columns.layout(), round, r.keys, r.farthest)
	})
}
