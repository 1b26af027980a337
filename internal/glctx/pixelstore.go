package glctx

import "github.com/go-gl/gl/v4.3-core/gl"

// pixelSettings lists the pixel-store settings of one direction, alignment first.
type pixelSettings [12]uint32

var (
	packSettings = pixelSettings{
		gl.PACK_ALIGNMENT, gl.PACK_SWAP_BYTES, gl.PACK_LSB_FIRST, gl.PACK_ROW_LENGTH,
		gl.PACK_IMAGE_HEIGHT, gl.PACK_SKIP_PIXELS, gl.PACK_SKIP_ROWS, gl.PACK_SKIP_IMAGES,
		gl.PACK_COMPRESSED_BLOCK_WIDTH, gl.PACK_COMPRESSED_BLOCK_HEIGHT,
		gl.PACK_COMPRESSED_BLOCK_DEPTH, gl.PACK_COMPRESSED_BLOCK_SIZE,
	}
	unpackSettings = pixelSettings{
		gl.UNPACK_ALIGNMENT, gl.UNPACK_SWAP_BYTES, gl.UNPACK_LSB_FIRST, gl.UNPACK_ROW_LENGTH,
		gl.UNPACK_IMAGE_HEIGHT, gl.UNPACK_SKIP_PIXELS, gl.UNPACK_SKIP_ROWS, gl.UNPACK_SKIP_IMAGES,
		gl.UNPACK_COMPRESSED_BLOCK_WIDTH, gl.UNPACK_COMPRESSED_BLOCK_HEIGHT,
		gl.UNPACK_COMPRESSED_BLOCK_DEPTH, gl.UNPACK_COMPRESSED_BLOCK_SIZE,
	}
	tightValues = [len(pixelSettings{})]int32{0: 1}
)

// PixelStore restores one direction's pixel-store settings and pixel buffer.
type PixelStore struct {
	settings *pixelSettings
	values   [len(pixelSettings{})]int32
	buffer   Binding
}

// TightPack makes reads write unpadded rows to client memory.
func (c *Context) TightPack() PixelStore { return c.tighten(&packSettings, gl.PIXEL_PACK_BUFFER) }

// TightUnpack makes uploads read unpadded rows from client memory.
func (c *Context) TightUnpack() PixelStore { return c.tighten(&unpackSettings, gl.PIXEL_UNPACK_BUFFER) }

func (c *Context) tighten(settings *pixelSettings, bufferTarget uint32) PixelStore {
	p := PixelStore{settings: settings, buffer: c.BindBuffer(bufferTarget, 0)}
	for i, pname := range settings {
		if p.values[i] = c.Int(pname); p.values[i] != tightValues[i] {
			gl.PixelStorei(pname, tightValues[i])
		}
	}
	return p
}

// Restore puts back every setting and the buffer, whatever changed meanwhile.
func (p PixelStore) Restore() {
	for i, pname := range p.settings {
		gl.PixelStorei(pname, p.values[i])
	}
	p.buffer.Restore()
}
