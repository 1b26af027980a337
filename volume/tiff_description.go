package volume

import (
	"encoding/json"
	"encoding/xml"
	"errors"
	"io"
	"math"
	"slices"
	"strings"
)

// imageJAxes follows a hyperstack's order: channel, slice, frame.
func imageJAxes(f *fields, pages int) []axis {
	channels, frames := f.integer("channels", 1), f.integer("frames", 1)
	depth, images := f.integer("slices", 1), f.integer("images", pages)
	if channels == 1 && frames == 1 && !f.has("slices") {
		depth = images
	}
	if f.has("images") && channels*depth*frames != images {
		f.fail(corrupt("ImageJ lists %d images, but %d channels, %d slices and %d frames", images, channels, depth, frames))
	}
	return []axis{{size: channels, role: componentAxis}, {size: depth}, {size: frames, role: frameAxis}}
}

func calibrateImageJ(h *Header, f *fields, first *ifd) {
	depth := math.Abs(f.floats("spacing", 1, 1)[0])
	if depth == 0 {
		depth = 1
	}
	h.setSpacing(vec3{first.pixelSize(tagXResolution), first.pixelSize(tagYResolution), depth})
	// Calibration function 0 is a straight line, which is also how ImageJ
	// keeps signed 16-bit data.
	if f.text("cf") == "0" && f.has("c1") {
		h.Intercept, h.Slope = f.floats("c0", 1, 0)[0], f.floats("c1", 1, 1)[0]
	}
}

// omeUnits gives lengths in micrometres, OME's default.
var omeUnits = map[string]float64{"": 1, "µm": 1, "Å": 1e-4, "nm": 1e-3, "mm": 1e3, "cm": 1e4, "m": 1e6}

// omeAxes reads an OME-TIFF that holds one image, whole, in its stated order.
func omeAxes(h *Header, text string, samples, pages int) ([]axis, error) {
	var pixels []fields
	decoder := xml.NewDecoder(strings.NewReader(text))
	for {
		token, err := decoder.RawToken()
		if errors.Is(err, io.EOF) {
			break
		}
		if err != nil {
			return nil, corrupt("OME-XML: %+.80q", err.Error())
		}
		if element, ok := token.(xml.StartElement); ok && element.Name.Local == "Pixels" {
			pixels = append(pixels, attributes(element))
		}
	}
	if len(pixels) != 1 {
		return nil, unsupported("an OME-TIFF that describes %d images", len(pixels))
	}
	f := &pixels[0]
	byLetter := map[rune]axis{
		'Z': {size: f.integer("SizeZ", 1)},
		'C': {size: max(1, f.integer("SizeC", 1)/samples), role: componentAxis},
		'T': {size: f.integer("SizeT", 1), role: frameAxis},
	}
	if planes := byLetter['Z'].size * byLetter['C'].size * byLetter['T'].size; planes > pages {
		return nil, unsupported("an OME-TIFF with %d of its %d planes in this file", pages, planes)
	}
	var axes []axis
	for _, letter := range f.text("DimensionOrder") {
		if a, ok := byLetter[letter]; ok {
			axes = append(axes, a)
			delete(byLetter, letter)
		}
	}
	if len(axes) != 3 {
		return nil, corrupt("OME DimensionOrder is %.40q", f.text("DimensionOrder"))
	}
	var spacing vec3
	for i, name := range []string{"PhysicalSizeX", "PhysicalSizeY", "PhysicalSizeZ"} {
		spacing[i] = f.floats(name, 1, 1)[0]
		// Express every axis in the unit of x.
		if unit, xUnit := omeUnits[f.text(name+"Unit")], omeUnits[f.text("PhysicalSizeXUnit")]; f.has(name) && unit*xUnit != 0 {
			spacing[i] *= unit / xUnit
		}
	}
	h.setSpacing(spacing)
	return axes, f.err
}

// shapedAxes splits the pages as the JSON description of Python's tifffile
// says. Pages without one are planes.
func shapedAxes(text string, page tiffShape, pages int) []axis {
	var described struct {
		Shape     []int
		Axes      string
		Truncated bool // one directory stands for all pages
	}
	planes := spaceAxes(pages)
	inPage := 2 + min(1, page.samples-1)
	if json.Unmarshal([]byte(text), &described) != nil || len(described.Shape) <= inPage || len(described.Shape) > 6 {
		return planes
	}
	axes, images := spaceAxes(described.Shape[:len(described.Shape)-inPage]...), 1
	for i, a := range axes {
		images *= a.size
		if len(described.Axes) == len(described.Shape) {
			axes[i].role = map[byte]axisRole{'T': frameAxis, 'C': componentAxis}[described.Axes[i]]
		}
	}
	if images != pages && !described.Truncated { // it describes only the first of several writes
		return planes
	}
	slices.Reverse(axes)
	return axes
}
