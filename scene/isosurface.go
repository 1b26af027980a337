package scene

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"unsafe"

	"github.com/go-cugl/cugl/cudamem"
	"github.com/go-cugl/cugl/internal/zero"
	"github.com/go-cugl/cugl/interop"
	"github.com/go-cugl/cugl/render"
	"github.com/go-gl/gl/v4.3-core/gl"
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
}

func (s *IsosurfaceStyle) check() error {
	if !finite(s.Value) || !fractions(s.Color[:]...) {
		return fmt.Errorf("%w: Value %v must be finite, and Color %v from 0 to 1", ErrStyle, s.Value, s.Color)
	}
	return nil
}

// Isosurface is the triangles where a volume has one value, extracted on the
// device whenever either changes. It follows the volume's model, but not its
// crop box or clip planes. It is closed, except at the volume's sides and around
// voxels that are NaN or infinite.
//
// Only its first frame waits for the device. If the surface later grows by more
// than a quarter at once, part of it may be missing for a frame or two, unless
// [Scene.Settle] comes before the Draw.
type Isosurface struct {
	member
	volume     *Volume
	style      IsosurfaceStyle
	extraction extraction
	matrices   surfaceMatrices
	array      uint32 // the vertex array, made by the first draw

	extracted surfaceState // what the buffers hold and a report covers; zero if nothing
	sized     bool         // the buffers have held a whole surface
}

type surfaceState struct {
	revision int // of the volume, from 1
	value    float64
}

// AddIsosurface adds a surface through one of the scene's volumes.
func (s *Scene) AddIsosurface(opts IsosurfaceOptions) (*Isosurface, error) {
	err := cmp.Or(s.check(), opts.Volume.check(), opts.Style.check())
	if err == nil && opts.Volume.scene != s {
		err = fmt.Errorf("%w: the volume is in another scene", cudamem.ErrInvalid)
	}
	if err != nil {
		return nil, failed("add isosurface", err)
	}
	i := &Isosurface{member: member{scene: s, kind: "isosurface"}, volume: opts.Volume, style: opts.Style}
	if err = i.extraction.open(i.volume); err == nil {
		err = s.join(i)
	}
	if err != nil {
		return nil, failed("add isosurface", errors.Join(err, i.extraction.close()))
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
// triangles. The next Draw shows all of them.
func (i *Isosurface) Triangles(stream *cudamem.Stream) (int, error) {
	err := i.check()
	if err == nil {
		err = i.complete(stream)
	}
	if err != nil {
		return 0, failed("extract isosurface", err)
	}
	return i.extraction.needed, nil
}

// Settle makes the next Draw exact, for a frame that will be saved: it brings
// every [Isosurface] up to date and waits for it. Call it after the updates.
func (s *Scene) Settle(stream *cudamem.Stream) error {
	err := s.check()
	for _, l := range zero.IfNil(s).layers {
		if i, ok := l.(*Isosurface); ok && err == nil {
			err = i.complete(stream)
		}
	}
	return failed("settle", err)
}

// WritePLY writes the whole surface as binary PLY, in world coordinates, with
// shared vertices and their normals. Faces are anticlockwise from outside. It
// waits for the stream.
func (i *Isosurface) WritePLY(stream *cudamem.Stream, w io.Writer) error {
	n, err := i.Triangles(stream)
	if err != nil {
		return err
	}
	if w == nil {
		return failed("write PLY", errNil)
	}
	s, triangles := i.scene, make([][3]surfaceVertex, n)
	if err = s.hold(stream); err == nil {
		source := cudamem.Reinterpret[[3]surfaceVertex](i.extraction.vertices.View(s.mapping))
		err = errors.Join(cudamem.Copy(stream, cudamem.Host(triangles), source.Slice(0, n)), s.release())
	}
	if err == nil {
		err = writePLY(w, triangles, i.toWorld())
	}
	return failed("write PLY", err)
}

// Close removes the surface from the scene.
func (i *Isosurface) Close() error {
	return zero.IfNil(i).leave(i, func() error {
		if !i.scene.passes.gl.Destroyed() {
			gl.DeleteVertexArrays(1, &i.array)
		}
		return i.extraction.close()
	})
}

func (i *Isosurface) bounds() (render.Bounds, bool) { return render.Bounds{}, false }

func (i *Isosurface) resources(all []interop.Resource) []interop.Resource {
	return append(all, i.extraction.vertices, i.extraction.command)
}

// toWorld places voxel indices.
func (i *Isosurface) toWorld() mgl64.Mat4 {
	return i.volume.toWorld.Mul4(mgl64.Translate3D(0.5, 0.5, 0.5))
}

// refresh acts on a report, and extracts again if the buffers are out of date.
func (i *Isosurface) refresh(stream *cudamem.Stream, wait bool) error {
	e := &i.extraction
	if err := e.collect(wait); err != nil {
		return err
	}
	if e.crowded() {
		i.extracted = surfaceState{}
		if err := e.grow(i.scene); err != nil {
			return err
		}
	}
	wanted := surfaceState{i.volume.revision, i.style.Value}
	if i.extracted == wanted || !i.volume.filled {
		return nil
	}
	// An extraction that gets no report of its own is repeated, as it may not have fitted.
	reports := !e.awaited
	i.extracted = surfaceState{}
	err := e.run(stream, i.volume, wanted.value)
	if err == nil && reports {
		i.extracted = wanted
	}
	return err
}

// complete refreshes until a report says that the surface is whole, and leaves the scene unmapped.
func (i *Isosurface) complete(stream *cudamem.Stream) error {
	for {
		if err := errors.Join(i.refresh(stream, true), i.scene.release()); err != nil {
			return err
		}
		if !i.extraction.awaited {
			i.sized = i.volume.filled
			return nil
		}
	}
}

func (i *Isosurface) look() surfaceLook {
	return surfaceLook{cmp.Or(i.style.Color, ivory[0].Color.Vec4(1)), i.style.Wireframe, i.style.Unlit}
}

func (i *Isosurface) prepare(f *frame) (coverage, error) {
	if !i.volume.filled {
		return absent, nil
	}
	c := i.look().coverage()
	if !i.sized {
		return c, i.complete(f.stream)
	}
	return c, i.refresh(f.stream, false)
}

func (i *Isosurface) draw(f *frame) error {
	p := &i.scene.passes
	previous, err := p.beginSurface(isosurfacePass, f, i.toWorld(), i.look(), &i.matrices)
	if err != nil {
		return err
	}
	defer previous.Restore()
	if i.array == 0 {
		gl.GenVertexArrays(1, &i.array)
	}
	defer p.gl.BindVertexArray(i.array).Restore()
	defer p.gl.BindBuffer(gl.DRAW_INDIRECT_BUFFER, i.extraction.command.GL()).Restore()
	var v surfaceVertex
	gl.BindVertexBuffer(0, i.extraction.vertices.GL(), 0, int32(unsafe.Sizeof(v)))
	gl.VertexAttribFormat(0, 3, gl.FLOAT, false, 0)
	gl.VertexAttribFormat(1, 4, gl.INT_2_10_10_10_REV, true, uint32(unsafe.Offsetof(v.normal)))
	for attribute := range uint32(2) {
		gl.VertexAttribBinding(attribute, 0)
		gl.EnableVertexAttribArray(attribute)
	}
	p.gl.DrawArraysIndirect(gl.TRIANGLES, 0, 1)
	return nil
}
