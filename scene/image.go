package scene

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/go-cugl/cugl/cudamem"
	"github.com/go-cugl/cugl/internal/zero"
	"github.com/go-cugl/cugl/interop"
	"github.com/go-cugl/cugl/render"
	"github.com/go-cugl/cugl/scene/internal/canvas"
	"github.com/go-cugl/cugl/scene/internal/space"
	"github.com/go-gl/gl/v4.3-core/gl"
	"github.com/go-gl/mathgl/mgl32"
	"github.com/go-gl/mathgl/mgl64"
)

// ImageOptions describes an image.
type ImageOptions struct {
	Size cudamem.Size // W and H, in pixels
	// Model takes (column, row, 0) to a pixel's centre in the world. The zero
	// value is the identity, which has row 0 at the bottom.
	Model mgl32.Mat4
	Style ImageStyle
}

// ImageStyle is how an image looks. Colors and Range apply to scalars only.
type ImageStyle struct {
	Colors Colormap // default viridis
	// Range is the values at the ends of Colors. If zero, it is the least and
	// greatest finite value; see [Image.Refit].
	Range   [2]float64
	Log     bool // values are spaced by their logarithms, and Range lies above 0
	Nearest bool // no interpolation between pixels
}

// Image is a rectangle that shows a 2D field of scalars or colours, and writes
// depth wherever it is opaque. NaN is transparent. It draws
// nothing until it has been updated.
type Image struct {
	member
	place space.Placement // of texture coordinates, in which centres are at 0.5, 1.5, ...

	size  cudamem.Size
	style ImageStyle

	// The first update of each kind makes its texture.
	values *interop.Texture[float32]
	colors *interop.Texture[[4]uint8]
	shown  uint32 // the OpenGL name of the one updated last

	palette canvas.Palette
	scalar  bool // that one has values

	toClip mgl32.Mat4 // pointers passed to go-gl escape
}

func (s ImageStyle) coloring() Coloring {
	return Coloring{Colors: s.Colors, Range: s.Range, Log: s.Log}
}

// AddImage adds an image.
func (s *Scene) AddImage(opts ImageOptions) (*Image, error) {
	im, err := s.addImage(opts)
	return im, failed("add image", err)
}

func (s *Scene) addImage(opts ImageOptions) (im *Image, err error) {
	if err := cmp.Or(s.check(), checkStyle(imageTable, opts.Style), checkLog(opts.Style.Log, "Range", opts.Style.Range)); err != nil {
		return nil, err
	}
	im = &Image{member: member{scene: s, kind: "image"}}
	if err := im.resize(opts.Size); err != nil {
		return nil, err
	}
	if im.place, err = space.NewPlacement(space.Widen(opts.Model), 0.5); err != nil {
		return nil, err
	}
	if err = im.keepStyle(opts.Style); err == nil {
		err = s.join(im)
	}
	if err != nil {
		return nil, errors.Join(err, im.palette.Close())
	}
	return im, nil
}

func (im *Image) check() error { return zero.IfNil(im).member.check() }

// Size is in pixels.
func (im *Image) Size() cudamem.Size { return zero.IfNil(im).size }

// Resize gives the image another size and no pixels, so that it draws nothing
// until its next update. All else stays as it is.
func (im *Image) Resize(size cudamem.Size) error {
	err := im.check()
	if err == nil {
		err = im.resize(size)
	}
	return failed("resize image", err)
}

func (im *Image) resize(size cudamem.Size) error {
	if most := int(im.scene.passes.GL.Int(gl.MAX_TEXTURE_SIZE)); min(size.W, size.H) < 1 || max(size.W, size.H) > most || size.D != 0 && size.D != 1 {
		return fmt.Errorf("%w: an image has two sides of 1 to %d pixels, not %v", cudamem.ErrSize, most, size)
	}
	if size.D, im.shown, im.cleared = 0, 0, false; size == im.size {
		return nil
	}
	err := errors.Join(im.scene.mapper.Release(), im.values.Close(), im.colors.Close())
	im.size, im.values, im.colors = size, nil, nil
	return err
}

// Model takes (column, row, 0) to a pixel's centre in the world.
func (im *Image) Model() mgl32.Mat4 { return space.Narrow(zero.IfNil(im).place.Model) }

// SetModel moves the image.
func (im *Image) SetModel(model mgl32.Mat4) error { return im.SetExactModel(space.Widen(model)) }

// Style is a copy of the style as it was set, with no default filled in.
func (im *Image) Style() ImageStyle {
	style := zero.IfNil(im).style
	style.Colors = slices.Clone(style.Colors)
	return style
}

// SetStyle takes a copy of the style. A bad one changes nothing.
func (im *Image) SetStyle(style ImageStyle) error {
	if err := checkLog(style.Log, "Range", style.Range); err != nil {
		return failed("set style", err)
	}
	return im.setStyle(style)
}

func (im *Image) setStyle(style ImageStyle) error {
	err := cmp.Or(im.check(), checkStyle(imageTable, style))
	if err == nil {
		err = im.keepStyle(style)
	}
	return failed("set style", err)
}

func (im *Image) keepStyle(style ImageStyle) error {
	kept, err := style.coloring().follow(&im.palette, im.style.coloring())
	im.style, im.style.Colors = style, kept.Colors
	return err
}

// Refit fits an automatic range to the data again at the next Draw, which then
// waits for the stream. Otherwise it is fitted once, to the first data that is
// not constant, so that a colour keeps its meaning from frame to frame.
func (im *Image) Refit() {
	zero.IfNil(im).palette.Fitted, zero.IfNil(im).palette.Unseen = [2]float64{}, true
}

// Range is the values at the ends of the colour map: the style's, or else those
// that Draw last fitted.
func (im *Image) Range() [2]float64 { return zero.IfNil(im).palette.Ends() }

// Close removes the image from the scene.
func (im *Image) Close() error {
	return zero.IfNil(im).leave(im, func() error { return errors.Join(im.values.Close(), im.colors.Close(), im.palette.Close()) })
}

// Bounds is described at [Layer].
func (im *Image) Bounds() (render.Bounds, bool) {
	return boundsOf(im.place.ToWorld, mgl64.Vec3{0, 0, 0.5}, mgl64.Vec3{float64(im.size.W), float64(im.size.H), 0.5}), !im.cleared
}

func (im *Image) resources(all []interop.Resource) []interop.Resource {
	if im.values != nil {
		all = append(all, im.values)
	}
	if im.colors != nil {
		all = append(all, im.colors)
	}
	return all
}
