package remotetest

import (
	"image"
	"math"
)

// PSNR compares the red, green and blue of two pictures of one size, in decibels.
func PSNR(got, want *image.RGBA) float64 {
	if got.Rect.Size() != want.Rect.Size() {
		return 0
	}
	squares := 0
	for i := range got.Pix {
		if difference := int(got.Pix[i]) - int(want.Pix[i]); i%4 != 3 {
			squares += difference * difference
		}
	}
	return 10 * math.Log10(255*255*float64(len(got.Pix)/4*3)/float64(squares))
}
