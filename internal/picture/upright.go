package picture

import (
	"image"
	"unsafe"
)

// Upright copies texels whose bottom row is first, as OpenGL has them, into a picture.
// That uses the memory of pixels, if there is enough.
func Upright(texels [][4]uint8, width int, pixels []byte) *image.RGBA {
	from, height, stride := unsafe.Slice(&texels[0][0], 4*len(texels)), len(texels)/width, 4*width
	if len(pixels) < len(from) {
		pixels = make([]byte, len(from))
	}
	eachBand(width, height, func(top, bottom int) {
		for y := top; y < bottom; y++ {
			copy(pixels[y*stride:][:stride], from[(height-1-y)*stride:])
		}
	})
	return &image.RGBA{Pix: pixels[:len(from)], Stride: stride, Rect: image.Rect(0, 0, width, height)}
}
