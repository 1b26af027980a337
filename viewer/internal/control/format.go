package control

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"regexp"
	"slices"

	"github.com/go-gl/mathgl/mgl32"
	"github.com/go-gl/mathgl/mgl64"

	"github.com/go-cugl/cugl/internal/picture"
	"github.com/go-cugl/cugl/internal/property"
	"github.com/go-cugl/cugl/render"
)

const (
	// Version is that of the files that are written.
	Version = 1
	// MaxBytes is the most that a state may take.
	MaxBytes = 1 << 20

	maxLayers  = 4096
	defaultFOV = 30 // degrees
)

// OverlayNames are in the order of their bits in [Picture.Overlays].
var OverlayNames = []string{"colorbar", "axes", "timing", "scalebar", "box", "step"}

// view is all of a state but its light and its layers.
type view struct {
	Picture
	Camera     render.Camera
	Frame      int
	Parameters parameters
	Flight     *script
}

var numberList = regexp.MustCompile(`\[\n[-+.,e\d\s]+\]`)

// Indent lays out a state, for a file.
func Indent(state []byte) ([]byte, error) {
	var out bytes.Buffer
	if err := json.Indent(&out, state, "", "  "); err != nil {
		return nil, err
	}
	return append(numberList.ReplaceAllFunc(out.Bytes(), func(list []byte) []byte {
		return fmt.Appendf(nil, "[%s]", bytes.Join(bytes.Fields(list[1:len(list)-1]), []byte(" ")))
	}), '\n'), nil
}

// ReadFile gives a saved state, and its picture's settings, which are zero where it has none.
func ReadFile(path string) (state []byte, p Picture, err error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, p, err
	}
	state, err = io.ReadAll(io.LimitReader(file, MaxBytes+1))
	if err = errors.Join(err, file.Close()); err != nil {
		return nil, p, err
	}
	if state, p, err = readSaved(state); err != nil {
		return nil, p, fmt.Errorf("%s: %w", path, err)
	}
	return state, p, nil
}

// readSaved checks all that needs no scene.
func readSaved(text []byte) ([]byte, Picture, error) {
	state, err := wellFormed(text)
	if err != nil {
		return nil, Picture{}, err
	}
	if given, _ := property.Members(state); given != nil && given["version"] == nil {
		return nil, Picture{}, errors.New(`version: it is missing, so this is no view state; those begin with {"version": 1`)
	}
	v, err := readWithoutScene(state)
	return state, v.Picture, err
}

func readWithoutScene(state []byte) (v view, err error) {
	err = v.fields(property.Codec{Read: checkLight}, property.Codec{Read: func(raw json.RawMessage) error {
		_, err := property.Items(raw, maxLayers)
		return err
	}}).Read(state)
	return v, err
}

// WithoutLayers is the rest of a state that has been read, less its keyframes, which may
// name layers. The controls that they name get the values with which the flight starts.
func (c *Controller) WithoutLayers(state []byte) []byte {
	given, _ := property.Members(state)
	v, _ := readWithoutScene(state)
	values := map[string]json.RawMessage{}
	_ = json.Unmarshal(given["parameters"], &values) // applying the whole state reports what is malformed
	for _, k := range slices.Backward(v.Flight.all()) {
		var keyed map[string]json.RawMessage
		_ = json.Unmarshal(k.Parameters, &keyed)
		for _, d := range c.Controls() {
			if value, named := keyed[d.Name]; named && values != nil {
				values[d.Name] = value
				given["parameters"] = jsonOf(values)
			}
		}
	}
	delete(given, "layers")
	delete(given, "keyframes")
	return jsonOf(given)
}

// wellFormed drops a byte order mark, and places a mistake in the syntax.
func wellFormed(state []byte) ([]byte, error) {
	if len(state) > MaxBytes {
		return nil, fmt.Errorf("a view state has at most %d bytes", MaxBytes)
	}
	state = bytes.TrimPrefix(state, []byte("\ufeff"))
	var whole json.RawMessage
	err := json.Unmarshal(state, &whole)
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		return nil, fmt.Errorf("line %d is not JSON in UTF-8: %w", 1+bytes.Count(state[:max(syntax.Offset-1, 0)], []byte("\n")), err)
	}
	if property.IsNull(whole) {
		return nil, property.Want("an object", whole)
	}
	return whole, err
}

func (v *view) fields(light, layers property.Codec) property.Object {
	version := Version
	return property.Object{
		{Name: "version", Codec: property.Checked(property.Scalar("a whole number", &version), func() error {
			if version != Version {
				return fmt.Errorf("this cugl reads version %d, not %d", Version, version)
			}
			return nil
		})},
		{Name: "size", Codec: property.Checked(property.Numbers(v.Size[:]), func() error { return picture.CheckSize(v.Size[0], v.Size[1]) })},
		{Name: "scale", Codec: property.Checked(property.Scalar("a number", &v.Scale), func() error { return property.Between(v.Scale, 0.25, 16) })},
		{Name: "background", Codec: property.Converted(property.Text, func() string { return picture.FormatColor(v.Background) }, func(name string) (err error) {
			v.Background, err = picture.ParseColor(property.Plain(name))
			return err
		})},
		{Name: "overlays", Codec: overlays(&v.Overlays)},
		{Name: "lengthUnit", Codec: lengthUnit(&v.LengthUnit)},
		{Name: "frame", Codec: property.Checked(property.Scalar("a whole number", &v.Frame), func() error { return property.Between(v.Frame, 0, math.MaxInt32) })},
		{Name: "parameters", Codec: property.Codec{Write: func() any { return v.Parameters }, Read: v.Parameters.read}},
		{Name: "camera", Codec: camera(&v.Camera)},
		{Name: "panes", Codec: v.Panes.codec()},
		{Name: "light", Codec: light},
		{Name: "layers", Codec: layers},
		{Name: "keyframes", Codec: keyframes(&v.Flight)},
	}
}

// lengthUnit is written only if it is set.
func lengthUnit(unit *string) property.Codec {
	codec := property.Checked(property.Text(unit), func() error { return property.Line("text").Check(*unit) })
	if *unit == "" {
		codec.Write = nil
	}
	return codec
}

func overlays(bits *uint8) property.Codec {
	return property.Converted(
		func(on *[]int) property.Codec {
			return property.List(on, 8, func(i *int) property.Codec { return property.OneOf(i, OverlayNames) })
		},
		func() (on []int) {
			for i := range OverlayNames {
				if *bits>>i&1 == 1 {
					on = append(on, i)
				}
			}
			return on
		},
		func(on []int) error {
			*bits = 0
			for _, i := range on {
				*bits |= 1 << i
			}
			return nil
		})
}

func camera(c *render.Camera) property.Codec {
	const radiansPerDegree, farthest = math.Pi / 180, 1e30
	before := c.ExactTarget()
	target := before
	rounds := func(near mgl64.Vec3) mgl64.Vec3 {
		other := *c
		other.SetExactTarget(near)
		return other.ExactTarget()
	}
	fields := property.Object{
		{Name: "target", Codec: property.Checked(property.Position(&target, rounds), func() error {
			return cmp.Or(property.Between(slices.Min(target[:]), -farthest, farthest), property.Between(slices.Max(target[:]), -farthest, farthest))
		})},
		{Name: "orientation", Codec: property.Converted(vec4,
			func() mgl32.Vec4 { return c.Orientation.V.Vec4(c.Orientation.W) },
			func(q mgl32.Vec4) error {
				c.Orientation = mgl32.Quat{V: q.Vec3(), W: q.W()}
				return nil
			})},
		{Name: "distance", Codec: property.Checked(property.Scalar("a number", &c.Distance), func() error { return property.Between(c.Distance, 0, farthest) })},
		{Name: "fov", Codec: property.Converted(func(degrees *float64) property.Codec { return property.Scalar("a number", degrees) },
			func() float64 { return cmp.Or(float64(c.FOV)/radiansPerDegree, defaultFOV) },
			func(degrees float64) error {
				if c.FOV = 0; degrees == 0 || degrees == defaultFOV { // which float32 radians only come near
					return nil
				}
				c.FOV = float32(degrees * radiansPerDegree)
				return property.Between(degrees, 0.01, 179)
			})},
		{Name: "ortho", Codec: property.Scalar("true or false", &c.Ortho)},
		{Name: "up", Codec: property.Numbers(c.Up[:])},
	}
	return property.Checked(fields.Codec(), func() error {
		if target != before {
			c.SetExactTarget(target)
		}
		return nil
	})
}

func vec4(v *mgl32.Vec4) property.Codec { return property.Numbers(v[:]) }
