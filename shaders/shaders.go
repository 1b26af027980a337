// Package shaders holds the GLSL of package scene, named by pass and stage. It
// exports nothing.
package shaders

import (
	"embed"

	"github.com/go-cugl/cugl/internal/embedded"
)

//go:embed *.vert *.frag *.comp *.glsl
var files embed.FS

func init() { embedded.Shaders = files }
