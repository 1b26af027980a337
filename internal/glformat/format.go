// Package glformat describes the sized internal formats that OpenGL and CUDA share.
package glformat

import (
	"fmt"
	"slices"

	"github.com/go-gl/gl/v4.3-core/gl"
)

// Class says how a channel's bits are read.
type Class uint8

// The classes of channel.
const (
	Unorm Class = iota // unsigned, sampled as 0 to 1
	Uint
	Int
	Float
)

// Format describes a sized internal format.
type Format struct {
	// Internal is the format itself. Layout and Type are the arguments that
	// transfer its texels unconverted.
	Internal, Layout, Type uint32
	Name                   string // without the GL_ prefix
	Channels, ChannelBytes int
	Class                  Class
}

var formats = []Format{
	{gl.R8, gl.RED, gl.UNSIGNED_BYTE, "R8", 1, 1, Unorm},
	{gl.RG8, gl.RG, gl.UNSIGNED_BYTE, "RG8", 2, 1, Unorm},
	{gl.RGBA8, gl.RGBA, gl.UNSIGNED_BYTE, "RGBA8", 4, 1, Unorm},
	{gl.R16, gl.RED, gl.UNSIGNED_SHORT, "R16", 1, 2, Unorm},
	{gl.RG16, gl.RG, gl.UNSIGNED_SHORT, "RG16", 2, 2, Unorm},
	{gl.RGBA16, gl.RGBA, gl.UNSIGNED_SHORT, "RGBA16", 4, 2, Unorm},
	{gl.R16F, gl.RED, gl.HALF_FLOAT, "R16F", 1, 2, Float},
	{gl.RG16F, gl.RG, gl.HALF_FLOAT, "RG16F", 2, 2, Float},
	{gl.RGBA16F, gl.RGBA, gl.HALF_FLOAT, "RGBA16F", 4, 2, Float},
	{gl.R32F, gl.RED, gl.FLOAT, "R32F", 1, 4, Float},
	{gl.RG32F, gl.RG, gl.FLOAT, "RG32F", 2, 4, Float},
	{gl.RGBA32F, gl.RGBA, gl.FLOAT, "RGBA32F", 4, 4, Float},
	{gl.R8UI, gl.RED_INTEGER, gl.UNSIGNED_BYTE, "R8UI", 1, 1, Uint},
	{gl.RG8UI, gl.RG_INTEGER, gl.UNSIGNED_BYTE, "RG8UI", 2, 1, Uint},
	{gl.RGBA8UI, gl.RGBA_INTEGER, gl.UNSIGNED_BYTE, "RGBA8UI", 4, 1, Uint},
	{gl.R16UI, gl.RED_INTEGER, gl.UNSIGNED_SHORT, "R16UI", 1, 2, Uint},
	{gl.RG16UI, gl.RG_INTEGER, gl.UNSIGNED_SHORT, "RG16UI", 2, 2, Uint},
	{gl.RGBA16UI, gl.RGBA_INTEGER, gl.UNSIGNED_SHORT, "RGBA16UI", 4, 2, Uint},
	{gl.R32UI, gl.RED_INTEGER, gl.UNSIGNED_INT, "R32UI", 1, 4, Uint},
	{gl.RG32UI, gl.RG_INTEGER, gl.UNSIGNED_INT, "RG32UI", 2, 4, Uint},
	{gl.RGBA32UI, gl.RGBA_INTEGER, gl.UNSIGNED_INT, "RGBA32UI", 4, 4, Uint},
	{gl.R8I, gl.RED_INTEGER, gl.BYTE, "R8I", 1, 1, Int},
	{gl.RG8I, gl.RG_INTEGER, gl.BYTE, "RG8I", 2, 1, Int},
	{gl.RGBA8I, gl.RGBA_INTEGER, gl.BYTE, "RGBA8I", 4, 1, Int},
	{gl.R16I, gl.RED_INTEGER, gl.SHORT, "R16I", 1, 2, Int},
	{gl.RG16I, gl.RG_INTEGER, gl.SHORT, "RG16I", 2, 2, Int},
	{gl.RGBA16I, gl.RGBA_INTEGER, gl.SHORT, "RGBA16I", 4, 2, Int},
	{gl.R32I, gl.RED_INTEGER, gl.INT, "R32I", 1, 4, Int},
	{gl.RG32I, gl.RG_INTEGER, gl.INT, "RG32I", 2, 4, Int},
	{gl.RGBA32I, gl.RGBA_INTEGER, gl.INT, "RGBA32I", 4, 4, Int},
	{gl.SRGB8_ALPHA8, gl.RGBA, gl.UNSIGNED_BYTE, "SRGB8_ALPHA8", 4, 1, Unorm},
}

// otherNames names formats that are outside the table, for error messages.
var otherNames = map[uint32]string{
	gl.RED:                           "RED",
	gl.RG:                            "RG",
	gl.RGB:                           "RGB",
	gl.RGBA:                          "RGBA",
	gl.RGB8:                          "RGB8",
	gl.SRGB8:                         "SRGB8",
	gl.RGB16:                         "RGB16",
	gl.RGB16F:                        "RGB16F",
	gl.RGB32F:                        "RGB32F",
	gl.RGB8UI:                        "RGB8UI",
	gl.RGB16UI:                       "RGB16UI",
	gl.RGB32UI:                       "RGB32UI",
	gl.RGB8I:                         "RGB8I",
	gl.RGB16I:                        "RGB16I",
	gl.RGB32I:                        "RGB32I",
	gl.R8_SNORM:                      "R8_SNORM",
	gl.RG8_SNORM:                     "RG8_SNORM",
	gl.RGB8_SNORM:                    "RGB8_SNORM",
	gl.RGBA8_SNORM:                   "RGBA8_SNORM",
	gl.R16_SNORM:                     "R16_SNORM",
	gl.RG16_SNORM:                    "RG16_SNORM",
	gl.RGB16_SNORM:                   "RGB16_SNORM",
	gl.RGBA16_SNORM:                  "RGBA16_SNORM",
	gl.RGB565:                        "RGB565",
	gl.RGBA4:                         "RGBA4",
	gl.RGB5_A1:                       "RGB5_A1",
	gl.RGB10_A2:                      "RGB10_A2",
	gl.RGB10_A2UI:                    "RGB10_A2UI",
	gl.R11F_G11F_B10F:                "R11F_G11F_B10F",
	gl.RGB9_E5:                       "RGB9_E5",
	gl.COMPRESSED_RED_RGTC1:          "COMPRESSED_RED_RGTC1",
	gl.COMPRESSED_RG_RGTC2:           "COMPRESSED_RG_RGTC2",
	gl.COMPRESSED_RGBA_BPTC_UNORM:    "COMPRESSED_RGBA_BPTC_UNORM",
	gl.COMPRESSED_RGB8_ETC2:          "COMPRESSED_RGB8_ETC2",
	gl.COMPRESSED_RGBA8_ETC2_EAC:     "COMPRESSED_RGBA8_ETC2_EAC",
	gl.COMPRESSED_RGB_S3TC_DXT1_EXT:  "COMPRESSED_RGB_S3TC_DXT1_EXT",
	gl.COMPRESSED_RGBA_S3TC_DXT1_EXT: "COMPRESSED_RGBA_S3TC_DXT1_EXT",
	gl.COMPRESSED_RGBA_S3TC_DXT3_EXT: "COMPRESSED_RGBA_S3TC_DXT3_EXT",
	gl.COMPRESSED_RGBA_S3TC_DXT5_EXT: "COMPRESSED_RGBA_S3TC_DXT5_EXT",
	gl.DEPTH_COMPONENT:               "DEPTH_COMPONENT",
	gl.DEPTH_COMPONENT16:             "DEPTH_COMPONENT16",
	gl.DEPTH_COMPONENT24:             "DEPTH_COMPONENT24",
	gl.DEPTH_COMPONENT32:             "DEPTH_COMPONENT32",
	gl.DEPTH_COMPONENT32F:            "DEPTH_COMPONENT32F",
	gl.DEPTH_STENCIL:                 "DEPTH_STENCIL",
	gl.DEPTH24_STENCIL8:              "DEPTH24_STENCIL8",
	gl.DEPTH32F_STENCIL8:             "DEPTH32F_STENCIL8",
	gl.STENCIL_INDEX8:                "STENCIL_INDEX8",
}

// All returns every format in the table.
func All() []Format { return slices.Clone(formats) }

// Lookup finds an internal format in the table.
func Lookup(internal uint32) (Format, bool) {
	for i := range formats {
		if formats[i].Internal == internal {
			return formats[i], true
		}
	}
	return Format{}, false
}

// Name names an internal format, in the table or not.
func Name(internal uint32) string {
	if f, ok := Lookup(internal); ok {
		return f.Name
	}
	if name, ok := otherNames[internal]; ok {
		return name
	}
	return fmt.Sprintf("format 0x%04X", internal)
}
