package scene

import (
	"math"

	"github.com/go-cugl/cugl/internal/property"
	"github.com/go-gl/mathgl/mgl32"
)

// A row here gives a style's field its checks, its place in view states, its
// control on the page, and its name for cugl's --set.

// Kinds has the properties of each built-in kind of layer that has any. They belong
// to no layer, so they serve to list what can be set and to check a value early.
func Kinds() map[string][]Property {
	return map[string][]Property{
		"volume": new(Volume).Properties(), "isosurface": new(Isosurface).Properties(), "points": new(Points).Properties(),
		"mesh": new(Mesh).Properties(), "lines": new(Lines).Properties(), "image": new(Image).Properties(),
		"glyphs": new(Glyphs).Properties(),
	}
}

var volumeTable = property.NewTable(
	property.NewRow("mode", "Mode", property.Choice[Mode](modeNames...), func(s *Style) *Mode { return &s.Mode }).WithCaptions(
		"Composite: light emitted and absorbed along each ray", "Maximum: the greatest value along each ray (MIP)",
		"Minimum: the least value along each ray (MinIP)", "Average: the mean value along each ray",
		"Surface: where the volume has one value", "Hidden: only slices and isosurface layers"),
	property.NewRow("range", "Range", rangeType, func(s *Style) *[2]float64 { return &s.Range }).AsFitted().LogWith("log"),
	property.NewRow("log", "Logarithmic", property.Bool(), func(s *Style) *bool { return &s.Log }),
	property.NewRow("colors", "Colour map", colormapType, func(s *Style) *Colormap { return &s.Colors }),
	property.NewRow("opacity", "Opacity", curveType, func(s *Style) *Curve { return &s.Opacity }).AsFitted().OnlyIf("mode", "composite"),
	property.NewRow("iso", "Surface value", property.Optional(property.Finite()), func(s *Style) **float64 { return &s.Iso }).
		AsFitted().OnlyIf("mode", "iso"),
	property.NewRow("unit", "Unit length", property.Number[float32](0, math.MaxFloat32), func(s *Style) *float32 { return &s.Unit }).
		AsSize().AsAdvanced().WithHint("A longer unit length makes the volume more transparent."),
	property.NewRow("gradientOpacity", "Edges only", property.Range[float32](0), func(s *Style) *[2]float32 { return &s.GradientOpacity }).
		WithSlider(0, 0.5).AsAdvanced().WithHint("Fades the even parts of the volume."),
	property.NewRow("unlit", "Lighting", property.Bool(), func(s *Style) *bool { return &s.Unlit }).AsOpposite(),
	property.NewRow("emission", "Glow", property.Number[float32](0, 1e6), func(s *Style) *float32 { return &s.Emission }).
		WithSlider(0, 2).AsAdvanced().WithHint("In traced light."),
	property.NewRow("nearest", "Interpolate", property.Bool(), func(s *Style) *bool { return &s.Nearest }).AsOpposite(),
	property.NewRow("jitter", "Jitter", property.Bool(), func(s *Style) *bool { return &s.Jitter }).AsAdvanced(),
	property.NewRow("step", "Step", property.OrZero(property.Number[float32](0.05, 4)), func(s *Style) *float32 { return &s.Step }).
		WithDefault(defaultStep).AsSize().AsAdvanced().WithHint("The voxels between samples."),
	property.NewRow("crop", "Crop", boxType, func(s *Style) *Box { return &s.Crop }),
	property.NewRow("clips", "Clip planes", planesType(MaxClips), func(s *Style) *[]Plane { return &s.Clips }),
	property.NewRow("window", "Range on slices", rangeType, func(s *Style) *[2]float64 { return &s.Window }).AsFitted().AsAdvanced().LogWith("log"),
	property.NewRow("sliceOpacity", "Opacity on slices", property.Number[float32](0, 1), func(s *Style) *float32 { return &s.SliceOpacity }).
		WithSlider(0.01, 1).AsAdvanced().WithHint("Over the slice of an earlier volume."),
	property.NewRow("additive", "Add on slices", property.Bool(), func(s *Style) *bool { return &s.Additive }).AsAdvanced(),
	colorByRow(func(s *Style) *string { return &s.ColorBy }).AsAdvanced(),
	property.NewRow("labels", "Labels", labelsType, func(s *Style) *[]Label { return &s.Labels }),
	property.NewRow("labelOpacity", "Opacity", property.Number[float32](0, 1), func(s *Style) *float32 { return &s.LabelOpacity }).
		WithDefault(1).WithSlider(0.01, 1),
	property.NewRow("outline", "Outline on slices", property.Bool(), func(s *Style) *bool { return &s.Outline }),
)

// Only a label map shows the first of these, and it shows both.
var (
	labelRows  = []string{"labels", "labelOpacity", "outline"}
	sharedRows = []string{"visible", "title", "mode", "unlit", "nearest", "crop", "clips", "slices", "sliceOpacity"}
)

func colorByRow[S any](name func(*S) *string) property.Row[S] {
	return property.NewRow("colorBy", "Colour by", property.Line("volume"), name).WithHint("Takes the colours of another volume's slices.")
}

var isosurfaceTable = property.NewTable(
	property.NewRow("iso", "Surface value", property.Finite(), func(s *IsosurfaceStyle) *float64 { return &s.Value }).InGo("Value"),
	property.NewRow("color", "Colour", property.Color(), func(s *IsosurfaceStyle) *mgl32.Vec4 { return &s.Color }).WithDefault(ivory[0].Color.Vec4(1)),
	property.NewRow("wireframe", "Wireframe", property.Bool(), func(s *IsosurfaceStyle) *bool { return &s.Wireframe }),
	property.NewRow("unlit", "Lighting", property.Bool(), func(s *IsosurfaceStyle) *bool { return &s.Unlit }).AsOpposite(),
	colorByRow(func(s *IsosurfaceStyle) *string { return &s.ColorBy }),
)

var pointsTable = coloredTable(func(s *PointStyle) *Coloring { return &s.Coloring }, []string{"shape", "sprites"},
	property.NewRow("shape", "Shape", property.Choice[PointShape]("spheres", "sprites", "dots"), func(s *PointStyle) *PointShape { return &s.Shape }),
	// A camera must be able to back away from the points.
	property.NewRow("radius", "Radius", property.Number[float32](0, 1e24), func(s *PointStyle) *float32 { return &s.Radius }).
		AsSize().OnlyIf("shape", "spheres", "sprites"),
	property.NewRow("unlit", "Lighting", property.Bool(), func(s *PointStyle) *bool { return &s.Unlit }).AsOpposite(),
	property.NewRow("occlusion", "Occlusion", property.OrNull(property.Number[float32](0, 1), noOcclusion), func(s *PointStyle) *float32 { return &s.Occlusion }).
		WithSlider(0, 1).OnlyIf("shape", "spheres").WithHint("Darkens the hollows among the spheres."),
)

var meshTable = coloredTable(func(s *MeshStyle) *Coloring { return &s.Coloring }, nil,
	property.NewRow("wireframe", "Wireframe", property.Bool(), func(s *MeshStyle) *bool { return &s.Wireframe }),
	property.NewRow("unlit", "Lighting", property.Bool(), func(s *MeshStyle) *bool { return &s.Unlit }).AsOpposite(),
	colorByRow(func(s *MeshStyle) *string { return &s.ColorBy }),
)

var linesTable = coloredTable(func(s *LineStyle) *Coloring { return &s.Coloring }, property.Never,
	property.NewRow("shape", "Shape", property.Choice[LineShape]("flat", "tubes"), func(s *LineStyle) *LineShape { return &s.Shape }),
	property.NewRow("width", "Width", property.Number[float32](0, 256), func(s *LineStyle) *float32 { return &s.Width }).
		WithDefault(defaultWidth).AsSize().WithSlider(0.5, 32).OnlyIf("shape", "flat"),
	property.NewRow("radius", "Radius", property.Number[float32](0, 1e24), func(s *LineStyle) *float32 { return &s.Radius }).AsSize().OnlyIf("shape", "tubes"),
	property.NewRow("unlit", "Lighting", property.Bool(), func(s *LineStyle) *bool { return &s.Unlit }).AsOpposite().OnlyIf("shape", "tubes"),
)

var glyphsTable = coloredTable(func(s *GlyphStyle) *Coloring { return &s.Coloring }, property.Never,
	property.NewRow("shape", "Shape", property.Choice[GlyphShape]("auto", "arrows", "boxes", "ellipsoids"), func(s *GlyphStyle) *GlyphShape { return &s.Shape }),
	property.NewRow("size", "Size", property.Number[float32](0, 1e24), func(s *GlyphStyle) *float32 { return &s.Size }).AsSize(),
	property.NewRow("byLength", "Size by length", property.Bool(), func(s *GlyphStyle) *bool { return &s.ByLength }).
		WithHint("Multiplies each glyph by the length of its direction."),
	property.NewRow("unlit", "Lighting", property.Bool(), func(s *GlyphStyle) *bool { return &s.Unlit }).AsOpposite(),
)

var imageTable = property.NewTable(
	property.NewRow("range", "Range", rangeType, func(s *ImageStyle) *[2]float64 { return &s.Range }).AsFitted().LogWith("log"),
	property.NewRow("log", "Logarithmic", property.Bool(), func(s *ImageStyle) *bool { return &s.Log }).OnlyWith("range"),
	property.NewRow("colors", "Colour map", colormapType, func(s *ImageStyle) *Colormap { return &s.Colors }).OnlyWith("range"),
	property.NewRow("nearest", "Interpolate", property.Bool(), func(s *ImageStyle) *bool { return &s.Nearest }).AsOpposite(),
)

// coloredTable starts with the rows of a style's Coloring. alphaIf says when its alpha has an effect.
func coloredTable[S any](coloring func(*S) *Coloring, alphaIf []string, rows ...property.Row[S]) *property.Table[S] {
	color := property.NewRow("color", "Colour", property.Color(), func(s *S) *mgl32.Vec4 { return &coloring(s).Color }).WithDefault(paleBlue).OnlyWithout("range")
	color.AlphaIf = alphaIf
	return property.NewTable(append([]property.Row[S]{
		property.NewRow("range", "Range", rangeType, func(s *S) *[2]float64 { return &coloring(s).Range }).AsFitted().LogWith("log"),
		property.NewRow("log", "Logarithmic", property.Bool(), func(s *S) *bool { return &coloring(s).Log }).OnlyWith("range"),
		property.NewRow("colors", "Colour map", colormapType, func(s *S) *Colormap { return &coloring(s).Colors }).OnlyWith("range"),
		color,
	}, rows...)...)
}
