package volume

import (
	"cmp"
	"fmt"
	"image/color"
	"math"
	"strconv"
	"strings"
	"sync"

	"github.com/go-cugl/cugl/volume/internal/zarr"
)

// storePlan is the layout of a pyramid to be written: OME-Zarr 0.4 on Zarr 2, which
// both versions of zarr-python read.
type storePlan struct {
	channels []Header // alike in size, type and place
	times    []float64

	labels, compressed bool
	chunk              [3]int   // powers of two. A level that is smaller has its own size
	factors            [][3]int // of each level

	measuring sync.Mutex
	ranges    [][2]float64 // each channel's stored values, if omero is to be written
}

type jsonObject = map[string]any

// choose sets the chunks, and levels down to the first level that is one chunk.
func (o *storePlan) choose(opts WriteOptions) error {
	h, side := &o.channels[0], cmp.Or(opts.Chunk, 64)
	if side < 4 || side > 256 || side&(side-1) != 0 {
		return outOfRange("chunks of %d; want a power of two from 4 to 256", side)
	} else if opts.Memory < 0 {
		return outOfRange("%d bytes of memory", opts.Memory)
	}
	if o.labels, o.compressed = h.LabelMap, !opts.Uncompressed; opts.Labels != nil {
		o.labels = *opts.Labels
	}
	all := Box{Max: h.Dims}
	o.chunk = [3]int{side, side, side}
	for range 3 { // the chunks of a thin volume are wider
		for i, n := range h.Dims {
			if o.chunk[i] < n && 2*all.intersect(Box{Max: o.chunk}).voxels() <= side*side*side {
				o.chunk[i] *= 2
			}
		}
	}
	o.factors = [][3]int{{1, 1, 1}}
	for _, factors := range halvings(h.Dims, h.Spacing) {
		if all.cells(o.factors[len(o.factors)-1]).cells(o.chunk).voxels() > 1 {
			o.factors = append(o.factors, factors)
		}
	}
	for i := 0; i < len(o.channels) && h.channels != ""; i++ {
		o.ranges = append(o.ranges, [2]float64{math.Inf(1), math.Inf(-1)})
	}
	return nil
}

func (o *storePlan) dims(level int) [3]int {
	return Box{Max: o.channels[0].Dims}.cells(o.factors[level]).Max
}

// chunkAt returns the whole chunk that holds a box of a level.
func (o *storePlan) chunkAt(level int, box Box) Box {
	return box.cells(o.chunk).scaled(Box{Max: o.chunk}.intersect(Box{Max: o.dims(level)}).Max)
}

// alongAxes lists a value for each of the array's axes: time and channels where
// there are several, then z, y and x.
func alongAxes[T any](o *storePlan, time, channel T, space [3]T) (values []T) {
	if o.channels[0].Frames > 1 {
		values = append(values, time)
	}
	if len(o.channels) > 1 {
		values = append(values, channel)
	}
	return append(values, space[2], space[1], space[0])
}

func (o *storePlan) chunkName(level, frame, channel int, index [3]int) string {
	name := strconv.Itoa(level)
	for _, n := range alongAxes(o, frame, channel, index) {
		name += "/" + strconv.Itoa(n)
	}
	return name
}

// measure widens a channel's range. Many goroutines call it at once.
func (o *storePlan) measure(channel int, data []byte) {
	if o.ranges == nil {
		return
	}
	stats := (&Grid{Header: Header{Type: o.channels[0].Type, Slope: 1}, Data: data}).Stats()
	o.measuring.Lock()
	defer o.measuring.Unlock()
	if r := &o.ranges[channel]; stats.Finite > 0 {
		r[0], r[1] = min(r[0], stats.Min), max(r[1], stats.Max)
	}
}

// describe writes the metadata. The group's comes last, since it makes the folder a store.
func (o *storePlan) describe(draft *zarr.Draft) error {
	h := &o.channels[0]
	var datasets []jsonObject
	for level, factors := range o.factors {
		if err := draft.PutJSON(fmt.Sprint(level, "/.zarray"), o.array(level)); err != nil {
			return err
		}
		var scale, centre vec3
		for i, n := range factors {
			scale[i], centre[i] = h.Spacing[i]*float64(n), h.Affine[i][3]+h.Spacing[i]*float64(n-1)/2
		}
		datasets = append(datasets, jsonObject{"path": strconv.Itoa(level), "coordinateTransformations": []jsonObject{
			{"type": "scale", "scale": alongAxes(o, 1, 1, [3]float64(scale))},
			{"type": "translation", "translation": alongAxes(o, 0, 0, [3]float64(centre))},
		}})
	}
	var space [3]jsonObject
	for i := range space {
		if space[i] = (jsonObject{"name": "xyz"[i : i+1], "type": "space"}); h.Unit != "" {
			name, _, _ := strings.Cut(parseLengthUnit(h.Unit).names, " ")
			space[i]["unit"] = cmp.Or(name, h.Unit)
		}
	}
	pyramid := jsonObject{
		"version": "0.4", "type": "mean", "datasets": datasets,
		"axes": alongAxes(o, jsonObject{"name": "t", "type": "time"}, jsonObject{"name": "c", "type": "channel"}, space),
	}
	attributes := jsonObject{"multiscales": []jsonObject{pyramid}, ownAttribute: o.ownFacts()}
	if o.ranges != nil {
		attributes["omero"] = o.omero()
	}
	if o.labels {
		pyramid["type"], attributes["image-label"] = "nearest", imageLabel(h.Labels())
	}
	if err := draft.PutJSON(".zattrs", attributes); err != nil {
		return err
	}
	return draft.PutJSON(".zgroup", jsonObject{"zarr_format": 2})
}

func (o *storePlan) array(level int) jsonObject {
	h := &o.channels[0]
	array := jsonObject{
		"zarr_format": 2, "order": "C", "fill_value": 0, "filters": nil, "compressor": nil, "dimension_separator": "/",
		"shape":  alongAxes(o, h.Frames, len(o.channels), o.dims(level)),
		"chunks": alongAxes(o, 1, 1, o.chunkAt(level, Box{Max: [3]int{1, 1, 1}}).Max),
		"dtype":  fmt.Sprintf("<%.1s%d", h.Type, h.Type.Size()),
	}
	if h.Type.Size() == 1 {
		array["dtype"] = fmt.Sprintf("|%.1s1", h.Type)
	}
	if o.compressed {
		array["compressor"] = jsonObject{"id": "zstd", "level": 1}
	}
	return array
}

// channelOf returns what a header says of its own channel.
func channelOf(h *Header) Channel {
	if all := h.Channels(); h.Channel < len(all) {
		return all[h.Channel]
	}
	return Channel{}
}

// omero must give every channel a colour and a window, in stored values.
func (o *storePlan) omero() jsonObject {
	var channels []jsonObject
	for i := range o.channels {
		h, values := &o.channels[i], o.ranges[i]
		if values[0] > values[1] {
			values = [2]float64{0, 1}
		}
		window, c := values, channelOf(h)
		if a, b := (h.Window[0]-h.Intercept)/h.Slope, (h.Window[1]-h.Intercept)/h.Slope; a != b && isFinite(a-b) {
			window = [2]float64{min(a, b), max(a, b)}
		}
		if c.Color.A == 0 {
			c.Color = color.NRGBA{255, 255, 255, 255}
		}
		channels = append(channels, jsonObject{
			"label": c.Name, "color": fmt.Sprintf("%02X%02X%02X", c.Color.R, c.Color.G, c.Color.B), "active": true, "inverted": h.Inverted,
			"window": jsonObject{"min": min(values[0], window[0]), "max": max(values[1], window[1]), "start": window[0], "end": window[1]},
		})
	}
	return jsonObject{"version": "0.4", "channels": channels}
}

func imageLabel(labels []Label) jsonObject {
	var colors, properties []jsonObject
	for _, l := range labels {
		if c := l.Color; c != (color.NRGBA{}) {
			colors = append(colors, jsonObject{"label-value": l.Value, "rgba": []int{int(c.R), int(c.G), int(c.B), int(c.A)}})
		}
		if l.Name != "" {
			properties = append(properties, jsonObject{"label-value": l.Value, "name": l.Name})
		}
	}
	described := jsonObject{"version": "0.4"}
	for name, list := range map[string][]jsonObject{"colors": colors, "properties": properties} {
		if list != nil {
			described[name] = list
		}
	}
	return described
}
