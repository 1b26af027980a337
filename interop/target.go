package interop

import (
	"fmt"

	"github.com/go-cugl/cugl/internal/glctx"
	"github.com/go-gl/gl/v4.3-core/gl"
)

// Target is a kind of texture. Each constant equals OpenGL's.
type Target uint32

const (
	Texture2D        Target = gl.TEXTURE_2D
	Texture3D        Target = gl.TEXTURE_3D
	TextureRectangle Target = gl.TEXTURE_RECTANGLE
	Texture2DArray   Target = gl.TEXTURE_2D_ARRAY
	TextureCube      Target = gl.TEXTURE_CUBE_MAP // layers 0 to 5 are +X, -X, +Y, -Y, +Z, -Z
	Renderbuffer     Target = gl.RENDERBUFFER
)

var targets = map[Target]struct {
	name             string
	binding, maxSide uint32
}{
	Texture2D:        {"2D", gl.TEXTURE_BINDING_2D, gl.MAX_TEXTURE_SIZE},
	Texture3D:        {"3D", gl.TEXTURE_BINDING_3D, gl.MAX_3D_TEXTURE_SIZE},
	TextureRectangle: {"rectangle", gl.TEXTURE_BINDING_RECTANGLE, gl.MAX_RECTANGLE_TEXTURE_SIZE},
	Texture2DArray:   {"2D array", gl.TEXTURE_BINDING_2D_ARRAY, gl.MAX_TEXTURE_SIZE},
	TextureCube:      {"cube", gl.TEXTURE_BINDING_CUBE_MAP, gl.MAX_CUBE_MAP_TEXTURE_SIZE},
	Renderbuffer:     {"renderbuffer", gl.RENDERBUFFER_BINDING, gl.MAX_RENDERBUFFER_SIZE},
}

func (t Target) String() string {
	if known, found := targets[t]; found {
		return known.name
	}
	return fmt.Sprintf("target 0x%04X", uint32(t))
}

func (t Target) kind() glctx.Kind {
	if t == Renderbuffer {
		return glctx.Renderbuffer
	}
	return glctx.Texture
}

// image is the target that names one layer's texels.
func (t Target) image(layer int) uint32 {
	if t == TextureCube {
		return gl.TEXTURE_CUBE_MAP_POSITIVE_X + uint32(layer)
	}
	return uint32(t)
}

func (t Target) check() error {
	if _, found := targets[t]; found {
		return nil
	}
	switch t {
	case gl.TEXTURE_2D_MULTISAMPLE, gl.TEXTURE_2D_MULTISAMPLE_ARRAY:
		return errMultisample
	case gl.TEXTURE_1D, gl.TEXTURE_1D_ARRAY:
		return fmt.Errorf("%w: it is 1D; use a 2D texture one texel high, or a buffer", ErrTarget)
	case gl.TEXTURE_BUFFER:
		return fmt.Errorf("%w: it is a buffer texture; register its buffer", ErrTarget)
	}
	return fmt.Errorf("%w: %s; use a 2D, rectangle, 3D, 2D array or cube texture, or a renderbuffer", ErrTarget, t)
}
