// Package assets holds the colour maps and presets that package scene offers by
// name. It exports nothing.
package assets

import (
	"embed"

	"github.com/go-cugl/cugl/internal/embedded"
)

// In colormaps.json a map is evenly spaced RRGGBB colours. In presets.json,
// colours are that or a map's name.
//
//go:embed *.json
var files embed.FS

func init() { embedded.Assets = files }
