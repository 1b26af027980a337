package picture

import (
	"encoding/hex"
	"errors"
	"fmt"
	"image/color"
	"strings"

	"golang.org/x/image/colornames"
)

// DefaultBackground is nearly black.
var DefaultBackground color.Color = color.RGBA{R: 10, G: 11, B: 16, A: 255}

// ParseColor reads a CSS name, #RGB, #RRGGBB or #RRGGBBAA, in lower case.
func ParseColor(text string) (color.Color, error) {
	if text == "transparent" {
		return color.Transparent, nil
	}
	if named, found := colornames.Map[strings.ReplaceAll(text, " ", "")]; found {
		return named, nil
	}
	digits := strings.TrimPrefix(text, "#")
	if len(digits) == 3 {
		digits = string([]byte{digits[0], digits[0], digits[1], digits[1], digits[2], digits[2]})
	}
	if len(digits) == 6 {
		digits += "ff"
	}
	rgba, err := hex.DecodeString(digits)
	if err != nil || len(rgba) != 4 {
		return nil, errors.New("want a CSS colour name such as white, #RGB or #RRGGBB")
	}
	return color.NRGBA{R: rgba[0], G: rgba[1], B: rgba[2], A: rgba[3]}, nil
}

// FormatColor writes what ParseColor reads. Nil is the default background.
func FormatColor(c color.Color) string {
	if c == nil {
		c = DefaultBackground
	}
	straight := color.NRGBAModel.Convert(c).(color.NRGBA)
	text := fmt.Sprintf("#%02x%02x%02x", straight.R, straight.G, straight.B)
	if straight.A != 255 {
		text += fmt.Sprintf("%02x", straight.A)
	}
	return text
}

// IsOpaque is also true of nil, the default background.
func IsOpaque(c color.Color) bool {
	if c == nil {
		return true
	}
	_, _, _, alpha := c.RGBA()
	return alpha == 0xffff
}
