package picture

import "image"

// Shrink averages squares of factor×factor premultiplied pixels, so that clear
// ones lend no colour, and returns them with straight alpha.
func Shrink(src *image.RGBA, factor int) *image.NRGBA {
	width, height, samples := src.Rect.Dx()/factor, src.Rect.Dy()/factor, factor*factor
	dst := image.NewNRGBA(image.Rect(0, 0, width, height))
	for y := range height {
		for x := range width {
			var sum [4]int
			for row := range factor {
				for i, value := range src.Pix[(y*factor+row)*src.Stride+4*x*factor:][:4*factor] {
					sum[i&3] += int(value)
				}
			}
			alpha := sum[3]
			if alpha == 0 {
				continue
			}
			pixel := dst.Pix[y*dst.Stride+4*x:]
			for channel, value := range sum[:3] {
				pixel[channel] = uint8(min((255*value+alpha/2)/alpha, 255))
			}
			pixel[3] = uint8((alpha + samples/2) / samples)
		}
	}
	return dst
}
