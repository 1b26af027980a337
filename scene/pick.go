package scene

import (
	"cmp"
	"errors"
	"image"
	"math"
	"slices"

	"github.com/go-cugl/cugl/cudamem"
	"github.com/go-cugl/cugl/internal/zero"
	"github.com/go-cugl/cugl/scene/internal/geometry"
	"github.com/go-cugl/cugl/scene/internal/space"
	"github.com/go-gl/mathgl/mgl32"
)

// Hit is the voxel, image pixel or vertex that shows at a place in the picture.
type Hit struct {
	// Layer is the [*Volume], [*Image], [*Points], [*Mesh], [*Lines] or [*Glyphs] that holds the value.
	Layer Layer
	World mgl32.Vec3    // on the pixel's line of sight
	Index cudamem.Point // for a vertex or a glyph, X is its number
	Value float64       // as stored, after slope and intercept; NaN for a vertex that has none
}

// pickable is a layer that a line of sight can meet.
type pickable interface {
	layer
	pickKind() pickKind
	// pick finds the scene mapped, and looks as far as the sight's Limit.
	pick(*space.Sight) (contact, error)
}

type pickKind uint8

const (
	unpickable   pickKind = iota
	solidSurface          // it ends the line
	cloud                 // it dims what is behind it
	glass                 // it counts only where nothing else does
)

// contact is where a line of sight meets a layer, unless alpha is 0.
type contact struct {
	layer           Layer // nil for something that has nothing to tell
	alpha, distance float64
	index           [3]int
	value           float64
	projected       bool    // the layer lies behind the clouds
	brightness      float64 // which decides among layers that add their light
}

func vertexContact(l Layer, p geometry.Pick) contact {
	return contact{layer: l, alpha: float64(space.Flag(p.Found)), distance: p.Distance, index: [3]int{p.Vertex}, value: p.Value}
}

// faintest is the least share of a pixel that can be picked.
const faintest = 0.02

// Pick finds the value that shows at a pixel, counted from the top left of the
// last Draw's viewport. Of several layers it takes the one that gives most of the
// colour. It waits for the stream, and leaves the scene unmapped.
func (s *Scene) Pick(stream *cudamem.Stream, pixel mgl32.Vec2) (hit Hit, found bool, err error) {
	return zero.IfNil(s).own.Pick(stream, pixel)
}

// Pick is [Scene.Pick] for this view's last Draw.
func (v *View) Pick(stream *cudamem.Stream, pixel mgl32.Vec2) (hit Hit, found bool, err error) {
	if err := v.check(); err != nil {
		return Hit{}, false, failed("pick", err)
	}
	var c contact
	if err = v.scene.mapper.Hold(stream); err == nil && v.aim(stream, pixel) {
		c, err = v.pick()
	}
	if err = errors.Join(cmp.Or(err, stream.Sync()), v.scene.mapper.Release()); err != nil || c.layer == nil {
		return Hit{}, false, failed("pick", err)
	}
	return Hit{c.layer, space.Narrow3(v.sight.At(c.distance)), cudamem.Point{X: c.index[0], Y: c.index[1], Z: c.index[2]}, c.value}, true, nil
}

// aim reports whether the last Draw had such a pixel.
func (v *View) aim(stream *cudamem.Stream, pixel mgl32.Vec2) (ok bool) {
	size := v.frame.Viewport.Size()
	if pixel[0] >= 0 && pixel[0] < float32(size.X) && pixel[1] >= 0 && pixel[1] < float32(size.Y) {
		v.sight, ok = space.NewSight(&v.frame.Frame, image.Pt(int(pixel[0]), size.Y-1-int(pixel[1])))
		v.sight.Stream = stream
	}
	return ok
}

// pick layers things as Draw does: the nearest surface, and over it the clouds.
func (v *View) pick() (surface contact, err error) {
	for _, s := range v.sheets {
		c, err := s.pick(&v.sight)
		if err != nil {
			return contact{}, err
		} else if c.alpha > 0 {
			surface, v.sight.Limit = c, c.distance
		}
	}
	if v.isCut() {
		return surface, nil
	}
	if surface, err = v.nearest(solidSurface, surface); err == nil {
		surface, err = v.beforeStrangers(surface)
	}
	if err == nil {
		err = v.meetClouds()
	}
	best, most, clear := contact{}, faintest, 1.0
	_, onVolume := surface.layer.(*Volume)
	for _, c := range v.contacts {
		if c.projected && onVolume && v.frame.isGrounded() {
			break
		}
		if clear*c.alpha > most {
			best, most = c, clear*c.alpha
		}
		clear *= 1 - c.alpha
	}
	switch {
	case surface.layer != nil && clear > most:
		return surface, err
	case best.layer != nil || err != nil:
		return best, err
	}
	return v.nearest(glass, contact{})
}

// meetClouds lists their contacts from the eye on, and then the projections from the brightest on.
func (v *View) meetClouds() error {
	clear(v.contacts)
	v.contacts = v.contacts[:0]
	for _, l := range v.scene.layers {
		if l, ok := l.(pickable); ok && v.shows(l) && l.pickKind() == cloud {
			c, err := l.pick(&v.sight)
			if err != nil {
				return err
			}
			v.contacts = append(v.contacts, c)
		}
	}
	slices.SortStableFunc(v.contacts, func(a, b contact) int {
		return cmp.Or(cmp.Compare(space.Flag(a.projected), space.Flag(b.projected)), cmp.Compare(b.brightness, a.brightness), cmp.Compare(a.distance, b.distance))
	})
	return nil
}

// nearest ends the line at the first layer of a kind that it meets, if that is before another.
func (v *View) nearest(kind pickKind, nearest contact) (contact, error) {
	for _, l := range v.scene.layers {
		if l, ok := l.(pickable); ok && v.shows(l) && l.pickKind() == kind {
			c, err := l.pick(&v.sight)
			if err != nil {
				return contact{}, err
			} else if c.alpha > 0 {
				nearest, v.sight.Limit = c, c.distance
			}
		}
	}
	return nearest, nil
}

// beforeStrangers ends the line at the host's geometry or a custom layer, if that
// hides the surface. Only the depth that ended the last Draw's rays tells of them.
func (v *View) beforeStrangers(surface contact) (contact, error) {
	s, f, sight := v.scene, &v.frame, &v.sight
	custom := slices.ContainsFunc(s.layers, func(l layer) bool { _, ok := l.(*Custom); return ok })
	if !s.hostDepth && !custom || f.Area.Empty() || !f.readDepth && !f.surfaces {
		return surface, nil
	}
	bits, err := s.stage.Texel(sight.Stream, f.depths(), f.rayAt(sight.Pixel))
	slack := 0.0 // by which the depth buffer may have the same surface nearer
	if surface.alpha > 0 {
		low, high := s.Bounds().Exact()
		if surface.layer != nil {
			b, _ := surface.layer.Bounds()
			low, high = b.Exact()
		}
		slack = high.Sub(low).Len()/100 + 2*sight.PixelSizeAt(surface.distance)
	}
	if distance := sight.DistanceAt(math.Abs(float64(math.Float32frombits(bits)))); distance < sight.Limit-slack {
		surface, sight.Limit = contact{}, distance
	}
	return surface, err
}
