package main

import (
	"bytes"
	"image"
	"image/png"
	"log"
	"os"

	"github.com/go-gl/gl/v4.5-core/gl"
)

const samples = 4

// bindNewFramebuffer binds a new framebuffer with colour and depth.
func bindNewFramebuffer(width, height, samples int) {
	var framebuffer, storage uint32
	gl.CreateFramebuffers(1, &framebuffer)
	for attachment, format := range map[uint32]uint32{gl.COLOR_ATTACHMENT0: gl.RGBA8, gl.DEPTH_ATTACHMENT: gl.DEPTH_COMPONENT24} {
		gl.CreateRenderbuffers(1, &storage)
		gl.NamedRenderbufferStorageMultisample(storage, int32(samples), format, int32(width), int32(height))
		gl.NamedFramebufferRenderbuffer(framebuffer, attachment, gl.RENDERBUFFER, storage)
	}
	gl.BindFramebuffer(gl.FRAMEBUFFER, framebuffer)
	if gl.CheckFramebufferStatus(gl.FRAMEBUFFER) != gl.FRAMEBUFFER_COMPLETE {
		log.Fatalf("cannot make a framebuffer of %dx%d", width, height)
	}
}

// readPicture resolves the bound framebuffer's samples and returns its top row first.
func readPicture(width, height int) image.Image {
	var multisampled, resolved int32
	gl.GetIntegerv(gl.DRAW_FRAMEBUFFER_BINDING, &multisampled)
	bindNewFramebuffer(width, height, 0)
	gl.GetIntegerv(gl.DRAW_FRAMEBUFFER_BINDING, &resolved)
	w, h := int32(width), int32(height)
	gl.BlitNamedFramebuffer(uint32(multisampled), uint32(resolved), 0, 0, w, h, 0, 0, w, h, gl.COLOR_BUFFER_BIT, gl.NEAREST)
	img := image.NewRGBA(image.Rect(0, 0, width, height))
	for y := range height {
		gl.ReadPixels(0, int32(height-1-y), w, 1, gl.RGBA, gl.UNSIGNED_BYTE, gl.Ptr(&img.Pix[y*img.Stride]))
	}
	return img
}

func savePNG(path string, img image.Image) error {
	var encoded bytes.Buffer
	if err := png.Encode(&encoded, img); err != nil {
		return err
	}
	if err := os.WriteFile(path+".part", encoded.Bytes(), 0o666); err != nil {
		return err
	}
	return os.Rename(path+".part", path)
}
