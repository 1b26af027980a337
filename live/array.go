package live

import (
	"github.com/go-gl/mathgl/mgl64"

	"github.com/go-cugl/cugl/cudamem"
	"github.com/go-cugl/cugl/internal/wire"
)

// Kind is what an array is shown as.
type Kind int

const (
	// ByType shows three dimensions as a volume, two as an image, and one as points.
	ByType = Kind(wire.ByShape)
	// Volume has one number in an element, or three, whose magnitude is shown.
	Volume = Kind(wire.Volume)
	// Points have two to four numbers each. A fourth colours them.
	Points = Kind(wire.Points)
	// Image has one number in an element, or a colour of three or four.
	Image = Kind(wire.Image)
	// Labels is a volume of ids.
	Labels = Kind(wire.Labels)
	// Channels is a volume for each number of an element.
	Channels = Kind(wire.Channels)
	// Mesh is vertices. Without Faces, every three are a triangle.
	Mesh = Kind(wire.Mesh)
	// Glyphs is the positions of arrows, boxes, ellipsoids or copies of a shape.
	Glyphs = Kind(wire.Glyphs)
	// Lines joins the vertices of each row, so rows of two are segments. Its style can make them tubes.
	Lines = Kind(wire.Lines)
	// Arrows and Streamlines show a box or a plane of vectors, each of which is x, y and perhaps z.
	Arrows      = Kind(wire.Arrows)
	Streamlines = Kind(wire.Streamlines)
)

// Frame is arrays that are shown together.
type Frame struct {
	Arrays  []Array // with different names; 1 to 64, counting their parts
	Step    int
	Time    float64
	Numbers []Number // up to 32, with different names
}

// Number is a value that viewers plot from frame to frame.
type Number struct {
	Name  string // 1 to 63 bytes of any text
	Value float64
}

// Array is one layer of a frame.
type Array struct {
	Name string
	// Data is any memory; pitched, a sub-box or a field will do, and so will a
	// [Constant]. An element is a number, or several of one type.
	Data cudamem.Memory
	Kind Kind
	// Spacing is between cells along x, y and z. Each defaults to 1.
	Spacing [3]float64
	// Origin is the centre of the first cell, or is added to positions.
	Origin [3]float64
	// Affine, in place of Spacing and Origin, takes a cell's indices or a position to the world.
	Affine mgl64.Mat4

	// Title and Units are any text, for the colour bar.
	Title, Units string
	// Style is a JSON object of the layer's properties, such as {"colormap": "hot"}, which the user's edits override.
	Style string
	// Channels names those of that kind, one on each line.
	Channels string

	// The parts are memory as Data is. These have an element for each position:
	Values      cudamem.Memory // a number for the colour map
	Colors      cudamem.Memory // or RGB or RGBA
	Radii       cudamem.Memory // of points
	Directions  cudamem.Memory // of glyphs
	Quaternions cudamem.Memory // in place of those: x, y, z and w, or mathgl's Quat
	Scales      cudamem.Memory // of glyphs: one number or three

	Vertices cudamem.Memory // of the shape that glyphs copy
	Faces    cudamem.Memory // of a mesh or that shape: three integers each, singly or in arrays

	Seeds cudamem.Memory // where arrows stand or streamlines start, in the world; by default evenly spaced
	Flow  Flow
}

// Flow is how [Arrows] and [Streamlines] sample their field. Zeros are the defaults of package scene.
type Flow struct {
	SeedSpacing float64 // between the seeds, if none are given
	Scale       float64 // an arrow's length for each unit of speed
	Step        float64 // a length along a streamline; negative goes upstream
	Steps       int
}

// Constant is memory that rarely changes. It is copied once, for all viewers, and
// again only when its Revision or the view differs from that in the last frame.
type Constant struct {
	cudamem.Memory
	Revision int
}
