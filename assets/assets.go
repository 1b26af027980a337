// Package assets holds the colour maps and presets that package scene offers by
// name. Its contents are not a stable interface.
package assets

import "embed"

// Files holds colormaps.json, in which a map is evenly spaced RRGGBB colours,
// and presets.json, in which colours are that or a map's name.
//
//go:embed *.json
var Files embed.FS
