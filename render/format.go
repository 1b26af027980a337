package render

import (
	"fmt"

	"github.com/go-gl/gl/v4.3-core/gl"

	"github.com/go-cugl/cugl/internal/glformat"
)

// Format is a sized internal format. Each constant equals OpenGL's.
type Format uint32

// Colour formats, all of which CUDA can share. It has no three-channel ones.
const (
	R8          Format = gl.R8
	RG8         Format = gl.RG8
	RGBA8       Format = gl.RGBA8
	R16         Format = gl.R16
	RG16        Format = gl.RG16
	RGBA16      Format = gl.RGBA16
	R16F        Format = gl.R16F
	RG16F       Format = gl.RG16F
	RGBA16F     Format = gl.RGBA16F
	R32F        Format = gl.R32F
	RG32F       Format = gl.RG32F
	RGBA32F     Format = gl.RGBA32F
	R8UI        Format = gl.R8UI
	RG8UI       Format = gl.RG8UI
	RGBA8UI     Format = gl.RGBA8UI
	R16UI       Format = gl.R16UI
	RG16UI      Format = gl.RG16UI
	RGBA16UI    Format = gl.RGBA16UI
	R32UI       Format = gl.R32UI
	RG32UI      Format = gl.RG32UI
	RGBA32UI    Format = gl.RGBA32UI
	R8I         Format = gl.R8I
	RG8I        Format = gl.RG8I
	RGBA8I      Format = gl.RGBA8I
	R16I        Format = gl.R16I
	RG16I       Format = gl.RG16I
	RGBA16I     Format = gl.RGBA16I
	R32I        Format = gl.R32I
	RG32I       Format = gl.RG32I
	RGBA32I     Format = gl.RGBA32I
	SRGB8Alpha8 Format = gl.SRGB8_ALPHA8
)

// Depth formats, with the Go type of one texel.
const (
	Depth16         Format = gl.DEPTH_COMPONENT16  // uint16
	Depth24         Format = gl.DEPTH_COMPONENT24  // uint32, scaled to its whole range
	Depth32F        Format = gl.DEPTH_COMPONENT32F // float32
	Depth24Stencil8 Format = gl.DEPTH24_STENCIL8   // uint32, stencil in the low byte
)

var depthFormats = map[Format]glformat.Format{
	Depth16:         {Layout: gl.DEPTH_COMPONENT, Type: gl.UNSIGNED_SHORT, Channels: 1, ChannelBytes: 2},
	Depth24:         {Layout: gl.DEPTH_COMPONENT, Type: gl.UNSIGNED_INT, Channels: 1, ChannelBytes: 4},
	Depth32F:        {Layout: gl.DEPTH_COMPONENT, Type: gl.FLOAT, Channels: 1, ChannelBytes: 4, Class: glformat.Float},
	Depth24Stencil8: {Layout: gl.DEPTH_STENCIL, Type: gl.UNSIGNED_INT_24_8, Channels: 1, ChannelBytes: 4},
}

// String returns OpenGL's name for the format, without the GL_ prefix.
func (f Format) String() string { return glformat.Name(uint32(f)) }

func (f Format) describe() (glformat.Format, error) {
	if info, ok := glformat.Lookup(uint32(f)); ok {
		return info, nil
	}
	if info, ok := depthFormats[f]; ok {
		return info, nil
	}
	return glformat.Format{}, fmt.Errorf("%w: %v: use one of the Format constants", ErrFormat, f)
}

func (f Format) isDepth() bool {
	_, ok := depthFormats[f]
	return ok
}

func isInteger(class glformat.Class) bool { return class == glformat.Uint || class == glformat.Int }
