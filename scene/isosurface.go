package scene

import (
	"cmp"
	"errors"
	"fmt"
	"io"

	"github.com/go-cugl/cugl/cudamem"
	"github.com/go-cugl/cugl/internal/zero"
	"github.com/go-cugl/cugl/interop"
	"github.com/go-cugl/cugl/render"
	"github.com/go-cugl/cugl/scene/internal/geometry"
	"github.com/go-cugl/cugl/scene/internal/space"
	"github.com/go-gl/mathgl/mgl32"
	"github.com/go-gl/mathgl/mgl64"
)

// IsosurfaceOptions describes an isosurface.
type IsosurfaceOptions struct {
	// Volume is one of the scene's. The mode [Hidden] shows the surface alone.
	Volume *Volume
	Style  IsosurfaceStyle
}

// IsosurfaceStyle is where an isosurface lies and how it looks.
type IsosurfaceStyle struct {
	Value     float64    // greater values are inside
	Color     mgl32.Vec4 // default ivory; an alpha below 1 blends it
	Wireframe bool
	Unlit     bool
	ColorBy   string // names a volume, whose slices' colours the surface then takes
}

func (s *IsosurfaceStyle) check() error { return checkStyle(isosurfaceTable, *s) }

// Isosurface is the triangles where a volume has one value, extracted on the
// device whenever either changes. It follows the volume's model, and is drawn
// cut by its crop box and clip planes. It is closed, except at the volume's sides, and NaN
// lies outside it. A Draw that extracts it waits for the count of its triangles.
type Isosurface struct {
	member
	volume     *Volume
	style      IsosurfaceStyle
	extraction geometry.Extraction
	surface    geometry.Surface
}

// AddIsosurface adds a surface through one of the scene's volumes.
func (s *Scene) AddIsosurface(opts IsosurfaceOptions) (*Isosurface, error) {
	err := cmp.Or(s.check(), opts.Volume.check(), opts.Style.check())
	if err == nil && opts.Volume.scene != s {
		err = fmt.Errorf("%w: the volume is in another scene", cudamem.ErrInvalid)
	} else if err == nil && opts.Volume.field.Encoding().HoldsIDs() {
		err = fmt.Errorf("%w: a label map of 32-bit ids draws its own surfaces; LoadValues opens its file as numbers", cudamem.ErrInvalid)
	} else if err == nil {
		err = opts.Volume.field.CheckWhole("an isosurface layer, though it can have the mode iso")
	}
	if err != nil {
		return nil, failed("add isosurface", err)
	}
	i := &Isosurface{member: member{scene: s, kind: "isosurface"}, volume: opts.Volume, style: opts.Style}
	if err = i.extraction.Open(&s.mapper, &i.volume.field); err == nil {
		err = s.join(i)
	}
	if err != nil {
		return nil, failed("add isosurface", errors.Join(err, i.extraction.Close(s.passes.GL)))
	}
	return i, nil
}

func (i *Isosurface) check() error { return zero.IfNil(i).member.check() }

// Volume is what the surface goes through.
func (i *Isosurface) Volume() *Volume { return zero.IfNil(i).volume }

// Style is the style as it was set, with no default filled in.
func (i *Isosurface) Style() IsosurfaceStyle { return zero.IfNil(i).style }

// SetStyle changes the value or the look. A bad style changes nothing.
func (i *Isosurface) SetStyle(style IsosurfaceStyle) error {
	err := cmp.Or(i.check(), style.check())
	if err == nil {
		i.style = style
	}
	return failed("set style", err)
}

// Triangles brings the surface up to date, waits for it, and counts its
// triangles.
func (i *Isosurface) Triangles(stream *cudamem.Stream) (int, error) {
	err := i.check()
	if err == nil {
		err = errors.Join(i.extraction.Refresh(stream, i.style.Value), i.scene.mapper.Release())
	}
	if err != nil {
		return 0, failed("extract isosurface", err)
	}
	return i.extraction.Count, nil
}

// Settle extracts every [Isosurface] now and waits for it, which the next Draw
// would otherwise do.
func (s *Scene) Settle(stream *cudamem.Stream) error {
	err := s.check()
	for _, l := range zero.IfNil(s).layers {
		if i, ok := l.(*Isosurface); ok && err == nil {
			_, err = i.Triangles(stream)
		}
	}
	return failed("settle", err)
}

// WritePLY writes the whole surface as binary PLY, in world coordinates, with
// shared vertices and their normals. Faces are anticlockwise from outside. It
// waits for the stream.
func (i *Isosurface) WritePLY(stream *cudamem.Stream, w io.Writer) error {
	if _, err := i.Triangles(stream); err != nil {
		return err
	}
	if w == nil {
		return failed("write PLY", errNil)
	}
	return failed("write PLY", i.extraction.WritePLY(stream, w))
}

// Close removes the surface from the scene.
func (i *Isosurface) Close() error {
	return zero.IfNil(i).leave(i, func() error { return errors.Join(i.extraction.Close(i.scene.passes.GL), i.surface.Close()) })
}

// Bounds is described at [Layer].
func (i *Isosurface) Bounds() (render.Bounds, bool) { return render.Bounds{}, false }

func (i *Isosurface) resources(all []interop.Resource) []interop.Resource {
	return i.surface.Resources(i.extraction.Resources(all))
}

func (i *Isosurface) look() geometry.Look {
	return geometry.Look{Color: cmp.Or(i.style.Color, ivory[0].Color.Vec4(1)), Wireframe: i.style.Wireframe, Unlit: i.style.Unlit}
}

func (i *Isosurface) prepare(f *frame) (coverage, error) {
	e := &i.extraction
	if !i.volume.hasNumbers() {
		return absent, nil
	}
	if err := e.Refresh(f.Stream, i.style.Value); err != nil || e.Count == 0 {
		return absent, err
	}
	painted := geometry.Painted{Count: 3 * e.Count, Revision: e.Revision}
	return surfaceCoverage(i.look()), i.scene.paintSurface(f.Stream, &i.surface, i.style.ColorBy, e.ToWorld(), painted, e.Vertices)
}

// cuts are the volume's, among the voxels' indices.
func (i *Isosurface) cuts() (planes [12]mgl32.Vec4) {
	look, extent, kept := i.volume.look(), i.volume.field.Extent(), planes[:0]
	keep := func(plane mgl64.Vec4) {
		kept = append(kept, space.Narrow3(plane.Vec3()).Vec4(float32(plane.Dot(mgl64.Vec4{0.5, 0.5, 0.5, 1}))))
	}
	for axis, n := range extent {
		var normal mgl64.Vec3
		if normal[axis] = 1; look.Low[axis] > 0 {
			keep(normal.Vec4(-look.Low[axis]))
		}
		if look.High[axis] < n {
			keep(normal.Mul(-1).Vec4(look.High[axis]))
		}
	}
	for _, plane := range look.Clips[:look.ClipCount] {
		keep(plane)
	}
	return planes
}

func (i *Isosurface) draw(f *frame) error {
	look := i.look()
	look.Cuts = i.cuts()
	return i.surface.Draw(&i.scene.passes, "isosurface.vert", &f.Frame, i.extraction.ToWorld(), &look, nil, i.extraction.Draw)
}

func (i *Isosurface) pickKind() pickKind {
	if !i.volume.hasNumbers() {
		return unpickable
	}
	return surfacePickKind(i.look())
}

func (i *Isosurface) pick(s *space.Sight) (contact, error) {
	p, err := i.volume.caster.PickSurface(s, i.volume.look(), i.style.Value)
	return i.volume.contact(p), err
}
