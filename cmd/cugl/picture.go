package main

import (
	"cmp"
	"image/color"
	"strings"

	"github.com/go-gl/mathgl/mgl32"
	"github.com/spf13/pflag"

	"github.com/go-cugl/cugl/internal/picture"
	"github.com/go-cugl/cugl/render"
	"github.com/go-cugl/cugl/scene"
)

// pictureFlags say how a volume is shown. Nil means that a flag was not given.
type pictureFlags struct {
	width, height  int
	background     color.Color
	view           *direction
	ortho, nearest bool

	preset *scene.Style
	mode   *scene.Mode
	bounds *[2]float64
	colors scene.Colormap
	iso    *float64

	crop          *[3]span
	slices, clips []cut
}

func (p *pictureFlags) bind(flags *pflag.FlagSet) {
	parsedFlag(flags, "size", "picture size as `WxH` (default 1280x720)", func(text string) (err error) {
		p.width, p.height, err = picture.ParseSize(text)
		return err
	})
	parsedFlag(flags, "mode", "the `MODE`: composite (default), mip, minip, average or iso", optional(&p.mode, scene.ParseMode))
	parsedFlag(flags, "range", "the values `LO:HI` that the colour map spans (default automatic)", optional(&p.bounds, parseRange))
	parsedFlag(flags, "colormap", "the colour map's `NAME`: "+strings.Join(scene.ColormapNames(), ", "), into(&p.colors, scene.NamedColormap))
	parsedFlag(flags, "preset", "a style by `NAME`: "+strings.Join(scene.PresetNames(), ", "), optional(&p.preset, scene.Preset))
	parsedFlag(flags, "iso", "show the surface at `VALUE`; implies --mode iso", optional(&p.iso, parseNumber))
	parsedFlag(flags, "slice", "show the plane `AXIS=POS` (z=40, z=0.5, z=50%) or NX,NY,NZ=FRACTION, "+
		"and hide the volume unless --mode is given; repeatable", repeated(&p.slices, parseCut))
	parsedFlag(flags, "clip", "cut away what lies past the plane `AXIS=POS`, written as for --slice; "+
		"-z=POS cuts the other side; repeatable", repeated(&p.clips, parseCut))
	parsedFlag(flags, "crop", "keep only `X0:X1,Y0:Y1,Z0:Z1`, in voxels or fractions", optional(&p.crop, parseTriple(parseSpan)))
	parsedFlag(flags, "view", "look from `SIDE`: +x, -x, +y, -y, +z or -z (default three-quarter)", optional(&p.view, parseDirection))
	flags.BoolVar(&p.ortho, "ortho", false, "use a parallel projection")
	flags.BoolVar(&p.nearest, "nearest", false, "show voxels as cubes, without interpolation")
	parsedFlag(flags, "background", "a CSS `COLOUR` name, #RGB or #RRGGBB; render also takes transparent", into(&p.background, parseColor))
}

// check finds contradictions, and needs no file.
func (p *pictureFlags) check() error {
	if p.iso != nil && p.mode != nil && *p.mode != scene.Iso {
		return usagef("--iso needs --mode iso, not %v", *p.mode)
	}
	if len(p.clips) > scene.MaxClips {
		return usagef("--clip may be given at most %d times", scene.MaxClips)
	}
	return nil
}

// checkPositions finds the positions that lie outside l, and needs no voxels.
func (p *pictureFlags) checkPositions(l lattice) (err error) {
	for _, c := range p.slices {
		err = cmp.Or(err, l.checkCut("slice", c))
	}
	for _, c := range p.clips {
		err = cmp.Or(err, l.checkCut("clip", c))
	}
	if err == nil && p.crop != nil {
		_, err = l.crop(*p.crop)
	}
	return err
}

func (p *pictureFlags) transparent() bool { return p.background == color.Transparent }

func (p *pictureFlags) aim(camera *render.Camera) {
	camera.Ortho = p.ortho
	if p.view == nil {
		return
	}
	up := mgl32.Vec3{0, 0, 1}
	if p.view.axis == 2 {
		up = mgl32.Vec3{0, 1, 0}
	}
	camera.LookFrom(p.view.vector(), up)
}

// dress styles v and adds its slices. What the flags leave out stays as it is.
func (p *pictureFlags) dress(sc *scene.Scene, v *scene.Volume, l lattice) (err error) {
	style := v.Style()
	override(&style, p.preset)
	override(&style.Range, p.bounds)
	if len(p.slices) > 0 {
		style.Mode = scene.Hidden
	}
	override(&style.Mode, p.mode)
	if p.iso != nil {
		style.Mode, style.Iso = scene.Iso, p.iso
	}
	if p.colors != nil {
		style.Colors = p.colors
	}
	style.Nearest = style.Nearest || p.nearest
	if p.crop != nil {
		if style.Crop, err = l.crop(*p.crop); err != nil {
			return err
		}
	}
	for _, c := range p.clips {
		plane := l.plane(v, c)
		plane.Normal = plane.Normal.Mul(-1) // a scene keeps the side that the normal points to
		style.Clips = append(style.Clips, plane)
	}
	if err := v.SetStyle(style); err != nil {
		return err
	}
	for _, c := range p.slices {
		if _, err := sc.AddSlice(v, l.plane(v, c)); err != nil {
			return err
		}
	}
	return nil
}

func override[T any](target, value *T) {
	if value != nil {
		*target = *value
	}
}
