package interop

import (
	"fmt"

	"github.com/go-cugl/cugl/cudamem"
	"github.com/go-cugl/cugl/internal/core"
	"github.com/go-cugl/cugl/internal/driver"
	"github.com/go-cugl/cugl/internal/glctx"
	"github.com/go-cugl/cugl/internal/glformat"
	"github.com/go-gl/gl/v4.3-core/gl"
)

// chooseFormat takes the first format that suits e, unless one is asked for.
func chooseFormat(e *core.Element, internal uint32) (glformat.Format, error) {
	for _, f := range glformat.All() {
		if err := checkTexel(e, f); f.Internal == internal || internal == 0 && err == nil {
			return f, err
		}
	}
	if internal == 0 {
		return glformat.Format{}, e.CheckTexel()
	}
	return glformat.Format{}, formatError(internal)
}

// unsized gives what a driver has made of an unsized format, by a channel's bits.
var unsized = map[[2]int]uint32{
	{gl.RED, 8}: gl.R8, {gl.RG, 8}: gl.RG8, {gl.RGBA, 8}: gl.RGBA8,
	{gl.RED, 16}: gl.R16, {gl.RG, 16}: gl.RG16, {gl.RGBA, 16}: gl.RGBA16,
}

func (l layout) withFormat(internal uint32, redBits int) (layout, error) {
	if l.size[0] == 0 || l.size[1] == 0 || l.layers == 0 {
		return layout{}, fmt.Errorf("%w: it has no storage; allocate it first", ErrObject)
	}
	l.internal = internal
	if sized, found := unsized[[2]int{int(internal), redBits}]; found {
		internal = sized
	}
	var known bool
	if l.format, known = glformat.Lookup(internal); !known {
		return layout{}, formatError(internal)
	}
	return l, nil
}

func formatError(internal uint32) error {
	advice := "use R, RG or RGBA with 8, 16, 16F, 32F or integer channels"
	name := glformat.Name(internal)
	switch prefix := name[:min(len(name), 4)]; {
	case prefix == "DEPT" || prefix == "STEN":
		advice = "render or copy depth into an R32F texture"
	case prefix == "SRGB", prefix[:min(len(prefix), 3)] == "RGB" && prefix != "RGBA":
		advice = "CUDA has no three-channel or packed texels, so use an RGBA format"
	}
	return fmt.Errorf("%w: %s; %s", ErrFormat, name, advice)
}

// scalarOf is the Go type of one of the format's channels.
func scalarOf(f glformat.Format) driver.Scalar {
	return map[uint32]driver.Scalar{
		gl.UNSIGNED_BYTE: driver.Uint8, gl.BYTE: driver.Int8, gl.UNSIGNED_SHORT: driver.Uint16, gl.SHORT: driver.Int16,
		gl.UNSIGNED_INT: driver.Uint32, gl.INT: driver.Int32, gl.HALF_FLOAT: driver.Float16, gl.FLOAT: driver.Float32,
	}[f.Type]
}

func (r *resource) checkElement(l layout) error {
	e := r.element
	switch {
	case e.Err != nil:
		return e.Err
	case r.object.Kind != glctx.Buffer:
		return checkTexel(e, l.format)
	case l.size[0]%e.Size != 0 && (!r.empty || l.size[0] != 1):
		return fmt.Errorf("%w: its %d bytes are no whole number of %s; register it as bytes and Reinterpret a slice",
			cudamem.ErrElement, l.size[0], e.Name)
	}
	return nil
}

func checkTexel(e *core.Element, f glformat.Format) error {
	scalar := scalarOf(f)
	if e.Err == nil && e.Scalar == scalar && e.Channels == f.Channels {
		return nil
	}
	want := scalar.String()
	if f.Channels > 1 {
		want = fmt.Sprintf("[%d]%s", f.Channels, scalar)
	}
	return fmt.Errorf("%w: %s texels are not %s; use %s", cudamem.ErrElement, f.Name, e.Name, want)
}
