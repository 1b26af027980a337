// Package embedded carries the files of the folders assets and shaders to package
// scene. Go embeds only from a package's own folder, and this way those two export nothing.
package embedded

import "embed"

// Each is set by importing the package of its name.
var Assets, Shaders embed.FS
