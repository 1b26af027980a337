package volume

import (
	"cmp"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"image/color"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/go-cugl/cugl/volume/internal/numbering"
	"github.com/go-cugl/cugl/volume/internal/zarr"
)

// ngff is a group's OME-Zarr attributes. Each is parsed when it is needed, so
// that a fault in one that is not does no harm.
type ngff struct {
	attributes map[string]json.RawMessage
	// level is the one array that was asked for by its own path, if any.
	level string
}

// omeOf takes version 0.5's attributes from "ome", and 0.4's as they are.
func omeOf(node *zarr.Node) ngff {
	var attributes map[string]json.RawMessage
	if json.Unmarshal(node.Attributes["ome"], &attributes) != nil || attributes == nil {
		attributes = node.Attributes
	}
	return ngff{attributes: attributes}
}

// lenient fills value as far as an attribute has the expected form.
func (o ngff) lenient(name string, value any) { _ = json.Unmarshal(o.attributes[name], value) }

type ngffMultiscale struct {
	Name, Version string
	Axes          json.RawMessage
	Datasets      []struct {
		Path       string
		Transforms json.RawMessage `json:"coordinateTransformations"`
	}
	Transforms json.RawMessage `json:"coordinateTransformations"`
}

func (o ngff) multiscales() (all []ngffMultiscale) {
	o.lenient("multiscales", &all)
	return all
}

func (o ngff) isImage() bool { return len(o.multiscales()) > 0 }
func (o ngff) name() string  { return o.multiscales()[0].Name }

// children lists a plate's wells, a well's fields, or any other group's folders.
func (o ngff) children(node *zarr.Node) (names []string, err error) {
	var listed struct{ Wells, Images []struct{ Path string } }
	o.lenient("plate", &listed)
	o.lenient("well", &listed)
	for _, child := range append(listed.Wells, listed.Images...) {
		names = append(names, child.Path)
	}
	if names == nil {
		names, err = node.Children()
		_, names = numbering.Find(names, 0)
	}
	return names, err
}

// pyramidOf finds the image of which an array is a level. It alone says what
// the array's axes are.
func pyramidOf(array *zarr.Node) (*zarr.Node, ngff, bool) {
	for steps := 1; steps <= 3; steps++ {
		if image, below := array.Above(steps); image != nil {
			ome := omeOf(image)
			if ome.level = below; len(ome.pyramid().Datasets) > 0 {
				return image, ome, true
			}
		}
	}
	return nil, ngff{}, false
}

// pyramid returns the first of an image's pyramids, or o.level alone.
func (o ngff) pyramid() ngffMultiscale {
	for _, m := range o.multiscales() {
		if o.level == "" {
			return m
		}
		for i, d := range m.Datasets {
			if path.Clean(d.Path) == o.level {
				m.Datasets = m.Datasets[i : i+1]
				return m
			}
		}
	}
	return ngffMultiscale{}
}

func (r *request) openOMEImage(node *zarr.Node, ome ngff) (Header, source, error) {
	h, m := newHeader("OME-Zarr"), ome.pyramid()
	ome.lenient("version", &m.Version)
	if !slices.Contains([]string{"", "0.4", "0.5"}, strings.TrimSuffix(m.Version, "-dev")) {
		return h, nil, unsupported("OME-Zarr %.40q; versions 0.4 and 0.5 are read", m.Version)
	}
	if r.levels = len(m.Datasets); r.levels == 0 {
		return h, nil, node.In("", corrupt("multiscales lists no datasets"))
	}
	if err := checkLevel(r.Level, r.levels); err != nil {
		return h, nil, err
	}
	level, err := node.Need(m.Datasets[r.Level].Path)
	if err != nil {
		return h, nil, err
	}
	array, err := zarrArray(level)
	if err != nil {
		return h, nil, err
	}
	image := chunkedImage{array: &array.Array, name: node.Path}
	if image.dims, h.Oriented, err = m.dimensions(r.Level, array); err != nil {
		return h, nil, node.In("", err)
	}
	var omero ngffOmero
	ome.lenient("omero", &omero)
	image.channels = omero.channels()
	s, err := r.arrangeChunks(&h, image)
	if errors.Is(err, ErrChoiceNeeded) {
		err = withLabelMaps(err, node)
	}
	if err != nil {
		return h, nil, err
	}
	if h.Channel < len(omero.Channels) {
		c := omero.Channels[h.Channel]
		h.Window, h.Inverted = [2]float64{c.Window.Start, c.Window.End}, c.Inverted
	}
	if above, _ := node.Above(1); ome.attributes["image-label"] != nil || above != nil && omeOf(above).attributes["labels"] != nil {
		h.setLabels(ome.labels())
	}
	err = r.applyOwnFacts(&h, node.Attributes[ownAttribute])
	return h, s, err
}

// withLabelMaps adds an image's label maps to the list of its channels.
func withLabelMaps(err error, image *zarr.Node) error {
	group, _ := image.Child("labels")
	if group == nil {
		return err
	}
	var names []string
	omeOf(group).lenient("labels", &names)
	names = names[:min(len(names), 64)]
	for i, name := range names {
		names[i] = fmt.Sprintf("%.80q", group.Path+"/"+name)
	}
	if len(names) == 0 {
		return err
	}
	return fmt.Errorf("%w, and the label maps %s", err, strings.Join(names, ", "))
}

type ngffAxis struct {
	Name, Type, Unit string
	Orientation      *struct{ Type, Value string }
}

// ngffDirections gives the RAS axis along which each orientation runs.
var ngffDirections = map[string]string{
	"left-to-right": "+x", "right-to-left": "-x",
	"posterior-to-anterior": "+y", "anterior-to-posterior": "-y",
	"inferior-to-superior": "+z", "superior-to-inferior": "-z",
}

func (m ngffMultiscale) dimensions(level int, array *zarr.Array) (dims []dimension, oriented bool, err error) {
	var axes []ngffAxis
	if json.Unmarshal(m.Axes, &axes) != nil {
		return nil, false, unsupported("multiscales without the axes of OME-Zarr 0.4 or 0.5")
	}
	if len(axes) != len(array.Shape) {
		return nil, false, corrupt("multiscales has %d axes, and its array %d", len(axes), len(array.Shape))
	}
	for i, a := range axes {
		if array.Names != nil && array.Names[i] != "" && !strings.EqualFold(array.Names[i], a.Name) {
			return nil, false, corrupt("axis %d is %.40q in multiscales and %.40q in its array", i, a.Name, array.Names[i])
		}
		d := namedDimension(a.Name)
		if a.Type != "" {
			roles := map[string]dimensionRole{"space": spaceDimension, "time": timeDimension, "channel": channelDimension}
			d.role = cmp.Or(roles[strings.ToLower(a.Type)], strangeDimension)
		}
		d.unit = a.Unit
		dims = append(dims, d)
	}
	if m.Datasets[level].Transforms == nil && level > 0 {
		return nil, false, corrupt("level %d states no scale", level)
	}
	if err := cmp.Or(transformDimensions(dims, m.Datasets[level].Transforms), transformDimensions(dims, m.Transforms)); err != nil {
		return nil, false, err
	}
	oriented, err = orientDimensions(dims, axes)
	return dims, oriented, err
}

func transformDimensions(dims []dimension, list json.RawMessage) error {
	var transforms []struct {
		Type, Path         string
		Scale, Translation []float64
	}
	if list == nil {
		return nil
	}
	if err := json.Unmarshal(list, &transforms); err != nil {
		return fmt.Errorf("coordinateTransformations: %w", zarr.Malformed(err))
	}
	for _, t := range transforms {
		switch {
		case t.Type == "identity":
		case t.Type == "scale" && len(t.Scale) == len(dims):
			for i, factor := range t.Scale {
				dims[i].step, dims[i].origin = dims[i].step*factor, dims[i].origin*factor
			}
		case t.Type == "translation" && len(t.Translation) == len(dims):
			for i, shift := range t.Translation {
				dims[i].origin += shift
			}
		case t.Type != "scale" && t.Type != "translation":
			return unsupported("the coordinate transformation %.40q", t.Type)
		case t.Path != "":
			return unsupported("a %s that is stored in the array %.80q", t.Type, t.Path)
		default:
			return corrupt("a %s of %d numbers for %d axes", t.Type, len(t.Scale)+len(t.Translation), len(dims))
		}
	}
	return nil
}

// orientDimensions follows the axes' anatomical orientations, and reports
// whether all three have one.
func orientDimensions(dims []dimension, axes []ngffAxis) (bool, error) {
	if !slices.ContainsFunc(axes, func(a ngffAxis) bool { return a.Orientation != nil }) {
		return false, nil
	}
	oriented := 0
	for i, a := range axes {
		if dims[i].world = 0; a.Orientation == nil {
			continue
		}
		direction, known := ngffDirections[a.Orientation.Value]
		if !known || a.Orientation.Type != "anatomical" {
			return false, unsupported("the %.40q orientation %.40q", a.Orientation.Type, a.Orientation.Value)
		}
		if dims[i].world = direction[1]; direction[0] == '-' {
			dims[i].flip()
		}
		oriented++
	}
	return oriented == 3, nil
}

// ngffOmero says how to show the channels.
type ngffOmero struct {
	Channels []struct {
		Label, Color string
		Inverted     bool
		Window       struct{ Start, End float64 }
	}
}

func (o ngffOmero) channels() []Channel {
	channels := make([]Channel, len(o.Channels))
	for i, c := range o.Channels {
		channels[i].Name = c.Label
		if rgb, err := hex.DecodeString(strings.TrimPrefix(c.Color, "#")); err == nil && len(rgb) >= 3 {
			channels[i].Color = color.NRGBA{rgb[0], rgb[1], rgb[2], 255}
		}
	}
	return channels
}

// labels takes a name from the properties that writers commonly use for one.
func (o ngff) labels() []Label {
	var stated struct {
		Colors, Properties []struct {
			Value              *float64 `json:"label-value"`
			RGBA               []float64
			Name, Label, Class string
		}
	}
	o.lenient("image-label", &stated)
	labels := map[int64]Label{}
	for _, s := range append(stated.Colors, stated.Properties...) {
		if s.Value == nil {
			continue
		}
		l := labels[int64(*s.Value)]
		l.Value, l.Name = int64(*s.Value), cmp.Or(s.Name, s.Label, s.Class, l.Name)
		if len(s.RGBA) == 4 && slices.Min(s.RGBA) >= 0 && slices.Max(s.RGBA) <= 255 {
			l.Color = color.NRGBA{uint8(s.RGBA[0]), uint8(s.RGBA[1]), uint8(s.RGBA[2]), uint8(s.RGBA[3])}
		}
		if l.Name != "" || l.Color != (color.NRGBA{}) {
			labels[l.Value] = l
		}
	}
	return slices.Collect(maps.Values(labels))
}
