package volume

import "math"

// Limits on what a header may describe.
const (
	maxAxis         = 1 << 20 // voxels along one axis, frames, or components
	maxBytes        = 1 << 44 // all frames and components together
	maxChunkedBytes = 1 << 50 // the same, of an array in chunks
)

// Header describes a scalar grid, its place in the world, and what the file
// says about showing it. Headers compare with ==.
type Header struct {
	// Format is "NRRD", "NIfTI-1", "NIfTI-2", "Analyze", "MetaImage", "NumPy",
	// "VTI", "VTK", "TIFF", "DICOM", "Zarr", "OME-Zarr", "HDF5", "NetCDF-4",
	// "openPMD" or "raw".
	Format string
	// Dims counts voxels along x, y and z. x varies fastest.
	Dims [3]int
	// Frames is the length of the time series: 1 for a single volume.
	Frames int
	Type   Type
	// Spacing is the length of Affine's first three columns, in Unit.
	Spacing [3]float64
	// Affine takes (x, y, z, 1) to that voxel's centre in the RAS world. It is
	// finite and invertible. A file that states no orientation has its index
	// axes as world axes.
	Affine [3][4]float64
	// A voxel's value is stored*Slope + Intercept. Slope is never 0.
	Slope, Intercept float64

	// Unit is the unit of Spacing and Affine, such as "mm" or "µm", and
	// ValueUnit that of the values. Each is empty where the file states none.
	Unit, ValueUnit string
	// Oriented says that the file states how it lies in a patient or specimen.
	// Otherwise the world's axes are only x, y and z. See [Header.Orientation].
	Oriented bool
	// Channel is the index of the open channel in [Header.Channels].
	Channel int
	// LabelMap says that the values number regions. See [Header.Labels].
	LabelMap bool
	// Window is the lowest and highest value that the file asks to have shown,
	// after Slope and Intercept. Both are 0 where it states none.
	Window [2]float64
	// Inverted says that the lowest value is meant to be white.
	Inverted bool

	channels packed[Channel]
	labels   packed[Label]
	notices  packed[string]
}

func newHeader(format string) Header {
	h := Header{Format: format, Dims: [3]int{1, 1, 1}, Frames: 1, Slope: 1}
	h.setSpacing(vec3{1, 1, 1})
	return h
}

func (h *Header) planeBytes() int64 {
	return int64(h.Dims[0]) * int64(h.Dims[1]) * int64(h.Type.Size())
}

// column returns an index axis (0 to 2) or the origin (3) in world coordinates.
func (h *Header) column(i int) vec3 { return vec3{h.Affine[0][i], h.Affine[1][i], h.Affine[2][i]} }

func (h *Header) setColumn(i int, v vec3) {
	for row := range v {
		h.Affine[row][i] = v[row]
	}
}

// setSpacing makes the index axes the world axes.
func (h *Header) setSpacing(spacing vec3) {
	for i, s := range spacing {
		var axis vec3
		axis[i] = s
		h.setColumn(i, axis)
	}
}

// scaleWorld multiplies each world coordinate by its factor.
func (h *Header) scaleWorld(factors vec3) {
	for row := range h.Affine {
		for i := range h.Affine[row] {
			h.Affine[row][i] *= factors[row]
		}
	}
}

var lpsToRAS = vec3{-1, -1, 1}

// moveOrigin puts voxel (0, 0, 0) where the given index is now.
func (h *Header) moveOrigin(index vec3) {
	for i, steps := range index {
		h.setColumn(3, h.column(3).add(h.column(i).scale(steps)))
	}
}

// completeAxes gives a direction to axes that are one voxel thick and have
// none, as in 2D images.
func (h *Header) completeAxes() {
	for i := range 3 {
		if h.Dims[i] != 1 || h.column(i) != (vec3{}) {
			continue
		}
		a, b := h.column((i+1)%3), h.column((i+2)%3)
		normal := a.cross(b)
		for world := 2; world >= 0 && normal == (vec3{}); world-- {
			var helper vec3
			helper[world] = 1
			normal = helper.cross(a.add(b))
		}
		if normal == (vec3{}) {
			normal[i] = 1
		}
		h.setColumn(i, normal.unit())
	}
}

// invertible also bounds lengths, so that determinants and inverses stay finite.
func (h *Header) invertible() bool {
	const shortest, longest = 1e-90, 1e90
	for i := range 4 {
		if n := h.column(i).length(); !isFinite(n) || n > longest || i < 3 && n < shortest {
			return false
		}
	}
	return math.Abs(h.column(0).unit().cross(h.column(1).unit()).dot(h.column(2).unit())) > 1e-6
}

// finish applies the caller's spacing and checks what Header promises.
func (h *Header) finish(spacing [3]float64) error {
	h.completeAxes()
	for i, s := range spacing {
		if s == 0 {
			continue
		}
		axis := h.column(i).unit()
		if !isFinite(axis.length()) {
			axis = vec3{}
			axis[i] = 1
		}
		h.setColumn(i, axis.scale(s))
	}
	if !h.invertible() {
		return corrupt("spacing or orientation is zero, parallel or not finite: axes %v %v %v, origin %v",
			h.column(0), h.column(1), h.column(2), h.column(3))
	}
	if h.Slope == 0 || !isFinite(h.Slope) || !isFinite(h.Intercept) {
		return corrupt("slope %g and intercept %g", h.Slope, h.Intercept)
	}
	if low, high := h.Window[0], h.Window[1]; !isFinite(low) || !isFinite(high) || low >= high {
		h.Window = [2]float64{}
	}
	for i := range 4 {
		h.setColumn(i, h.column(i).add(vec3{})) // -0 + 0 is 0, which prints better
	}
	for i := range h.Spacing {
		h.Spacing[i] = h.column(i).length()
	}
	return nil
}

// checkedBytes returns the size of an array, or refuses its shape.
func checkedBytes(t Type, sizes ...int) (int64, error) { return bytesWithin(maxBytes, t, sizes) }

func bytesWithin(most int64, t Type, sizes []int) (int64, error) {
	total := int64(t.Size())
	for _, n := range sizes {
		if n < 1 {
			return 0, corrupt("sizes %v are not all positive", sizes)
		}
		if n > maxAxis || total > most/int64(n) {
			return 0, tooLarge("sizes %v of %v; the limits are %d along an axis and %d TiB in all",
				sizes, t, maxAxis, most>>40)
		}
		total *= int64(n)
	}
	return total, nil
}

type vec3 [3]float64

func (a vec3) add(b vec3) vec3      { return vec3{a[0] + b[0], a[1] + b[1], a[2] + b[2]} }
func (a vec3) sub(b vec3) vec3      { return a.add(b.scale(-1)) }
func (a vec3) scale(s float64) vec3 { return vec3{a[0] * s, a[1] * s, a[2] * s} }
func (a vec3) dot(b vec3) float64   { return a[0]*b[0] + a[1]*b[1] + a[2]*b[2] }
func (a vec3) length() float64      { return math.Sqrt(a.dot(a)) }

func (a vec3) unit() vec3 {
	n := a.length()
	return vec3{a[0] / n, a[1] / n, a[2] / n}
}

func (a vec3) cross(b vec3) vec3 {
	return vec3{a[1]*b[2] - a[2]*b[1], a[2]*b[0] - a[0]*b[2], a[0]*b[1] - a[1]*b[0]}
}

// toVec3 takes the first three values, padding with zeros.
func toVec3(values []float64) (v vec3) {
	copy(v[:], values)
	return v
}
