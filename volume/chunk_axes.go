package volume

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/go-cugl/cugl/volume/internal/chunked"
)

type dimensionRole int

const (
	unstatedDimension dimensionRole = iota // its position decides
	spaceDimension
	timeDimension
	channelDimension
	strangeDimension // stated, and not understood
)

// dimension is what a file says of one axis of a chunked array.
type dimension struct {
	name         string
	role         dimensionRole
	world        byte // 'x', 'y' or 'z' where the file says which it runs along
	step, origin float64
	unit         string
}

func unstatedDimensions(n int) []dimension { return slices.Repeat([]dimension{{step: 1}}, n) }

// dimensionWords are the words of axis names, in the order in which they decide:
// "z_t" is a depth.
var dimensionWords = []struct {
	role  dimensionRole
	world byte
	words string
}{
	{spaceDimension, 'x', "x nx xc xf xh xq xt xu xi lon lons longitude nlon rlon east easting"},
	{spaceDimension, 'y', "y ny yc yf yh yq yt yv eta lat lats latitude nlat rlat north northing"},
	{spaceDimension, 'z', "z nz zc zf zi zl zt zw bottom alt altitude"},
	{timeDimension, 0, "t nt time times timestep timepoint frame frames step iteration"},
	{channelDimension, 0, "c ch channel channels band bands component components rgb rgba"},
	{spaceDimension, 0, "i j k ni nj nk width height depth col cols column columns row rows slice slices plane planes " +
		"lev nlev plev level levels layer layers"},
}

var axisWord = regexp.MustCompile(`^(dim(ension)?|axis)|(dim|axis)$`)

// namedDimension knows the usual names of axes, such as "Z", "x_rho", "YDim" and "dim_0".
func namedDimension(name string) dimension {
	d := dimension{name: name, step: 1}
	words := strings.FieldsFunc(strings.ToLower(name), func(r rune) bool { return !unicode.IsLetter(r) })
	for i, word := range words {
		words[i] = axisWord.ReplaceAllString(word, "")
	}
	if strings.Join(words, "") == "" || words[0] == "phony" { // NetCDF's name for an axis that has none
		return d
	}
	for _, kind := range dimensionWords {
		if slices.ContainsFunc(strings.Fields(kind.words), func(w string) bool { return slices.Contains(words, w) }) {
			d.role, d.world = kind.role, kind.world
			return d
		}
	}
	d.role = strangeDimension
	return d
}

// sortDimensions returns the axes of each role, fastest first. Axes with no
// stated role are ([t,] z, y, x), after those of length 1 that are spare.
func sortDimensions(dims []dimension, shape []int) (space, time, channel []int, err error) {
	var unstated []int
	for axis, d := range slices.Backward(dims) {
		switch {
		case d.role == spaceDimension:
			space = append(space, axis)
		case d.role == unstatedDimension:
			unstated = append(unstated, axis)
		case shape[axis] == 1:
		case d.role == timeDimension:
			time = append(time, axis)
		case d.role == channelDimension:
			channel = append(channel, axis)
		default:
			return nil, nil, nil, unsupported("the axis %.40q, which is not known to be space, time or channels", d.name)
		}
	}
	for len(unstated) > 0 && len(space)+len(unstated) > 3 && shape[unstated[0]] == 1 {
		unstated = unstated[1:]
	}
	for _, axis := range unstated {
		if len(space) < 3 {
			space = append(space, axis)
		} else if shape[axis] > 1 {
			time = append(time, axis)
		}
	}
	slices.SortFunc(space, func(a, b int) int { return b - a })
	if len(space) > 3 {
		space = slices.DeleteFunc(space, func(axis int) bool { return shape[axis] == 1 })
	}
	if len(space) == 0 || len(space) > 3 || len(time) > 1 || len(channel) > 1 {
		return nil, nil, nil, unsupported("an array of %v with the axes %.200s; a volume has one to three of space, "+
			"and at most one each of time and channels", shape, listDimensions(dims))
	}
	return space, time, channel, nil
}

func listDimensions(dims []dimension) string {
	var names []string
	for _, d := range dims {
		if d.name == "" {
			names = append(names, "unnamed")
		} else {
			names = append(names, fmt.Sprintf("%.40q", d.name))
		}
	}
	return strings.Join(names, ", ")
}

// chunkedImage is an array, and what its file says about it.
type chunkedImage struct {
	array    *chunked.Array
	name     string
	dims     []dimension
	channels []Channel // may be short or nil
}

// arrangeChunks fills h's type, sizes, place and channels, and has the caller
// choose a channel.
func (r *request) arrangeChunks(h *Header, image chunkedImage) (*chunkSource, error) {
	shape := image.array.Shape
	h.Type = sizedType(image.array.Kind, 8*image.array.Size)
	if _, err := bytesWithin(maxChunkedBytes, h.Type, shape); err != nil {
		return nil, err
	}
	space, time, channel, err := sortDimensions(image.dims, shape)
	if err != nil {
		return nil, err
	}
	axes, placed := [4]int{noAxis, noAxis, noAxis, noAxis}, unstatedDimensions(3)
	for i, axis := range space {
		axes[i], placed[i], h.Dims[i] = axis, image.dims[axis], shape[axis]
	}
	for _, axis := range time {
		axes[3], h.Frames = axis, shape[axis]
		if image.dims[axis].role == unstatedDimension && h.Dims[0] <= 4 {
			h.notify("the axes %v have no names, and are read as time, z, y and x", shape)
		}
	}
	corner, channels := make([]int, len(shape)), 1
	for _, axis := range channel {
		channels = shape[axis]
	}
	if err := r.chooseChunkChannel(h, image, channels); err != nil {
		return nil, err
	}
	for _, axis := range channel {
		corner[axis] = h.Channel
	}
	if err := h.placeDimensions(placed); err != nil {
		return nil, err
	}
	return newChunkSource(image.array, h.Type, axes, corner)
}

func (r *request) chooseChunkChannel(h *Header, image chunkedImage, count int) error {
	if count > maxComponents {
		return tooLarge("%d channels; the limit is %d", count, maxComponents)
	}
	if count == 1 && len(image.channels) == 0 {
		_, err := r.choose("volumes", []choice{{name: image.name, detail: "the only one"}})
		return err
	}
	channels, choices := make([]Channel, count), make([]choice, count)
	copy(channels, image.channels)
	for i, c := range channels {
		choices[i] = choice{number: i, name: c.Name}
	}
	open, err := r.chooseChannel("channels", choices)
	h.setChannels(channels, open)
	return err
}

// placeDimensions points each of the three index axes along the world axis that
// it names. The others take those that are left, in order.
func (h *Header) placeDimensions(dims []dimension) error {
	left := "xyz"
	for _, d := range dims {
		if d.world != 0 && !strings.Contains(left, string(d.world)) {
			return unsupported("the axes %s, of which two run along %c", listDimensions(dims), d.world)
		}
		left = strings.Replace(left, string(d.world), "", 1)
	}
	var origin vec3
	var units [3]string
	for i, d := range dims {
		if d.world == 0 {
			d.world, left = left[0], left[1:]
		}
		var axis vec3
		world := d.world - 'x'
		axis[world], origin[world], units[world] = d.step, d.origin, d.unit
		h.setColumn(i, axis)
	}
	h.setColumn(3, origin)
	return h.setUnits(units[0], units[1], units[2])
}

// flip makes an axis run against its world axis.
func (d *dimension) flip() { d.step, d.origin = -d.step, -d.origin }
