// Package shaders holds the GLSL of cugl's own passes. Its contents follow the
// needs of package scene, and are not a stable interface.
package shaders

import "embed"

// Files holds the shaders, named by pass and stage.
//
//go:embed *.vert *.frag *.comp *.glsl
var Files embed.FS
