package interop_test

import (
	"bytes"
	"encoding/binary"
	"math/rand/v2"
	"slices"
	"testing"
	"unsafe"

	"github.com/go-gl/gl/v4.3-core/gl"

	"github.com/go-cugl/cugl/cudamem"
	"github.com/go-cugl/cugl/internal/glformat"
	"github.com/go-cugl/cugl/interop"
)

// This file is the host program: plain OpenGL that shares nothing with interop.

// hostImage is a texture or renderbuffer. Its contents are one slice a level,
// with the layers or faces one after another.
type hostImage struct {
	name   uint32
	target interop.Target
	format glformat.Format
	size   cudamem.Size // as TextureOptions gives it
	levels int
}

func formatOf(internal uint32) glformat.Format {
	f, _ := glformat.Lookup(internal)
	return f
}

func (h hostImage) layers() int {
	return max(map[interop.Target]int{interop.Texture2DArray: h.size.D, interop.TextureCube: 6}[h.target], 1)
}

// extent is one layer of a level.
func (h hostImage) extent(level int) cudamem.Size {
	size := cudamem.Size{W: max(h.size.W>>level, 1), H: max(h.size.H>>level, 1)}
	if h.target == interop.Texture3D {
		size.D = max(h.size.D>>level, 1)
	}
	return size
}

func (h hostImage) layerBytes(level int) int {
	return h.extent(level).Len() * h.format.Channels * h.format.ChannelBytes
}

func (h hostImage) deep() bool {
	return h.target == interop.Texture3D || h.target == interop.Texture2DArray
}

// eachImage binds the texture and visits what OpenGL transfers in one call.
func (h hostImage) eachImage(visit func(image uint32, level, w, h, d int32, offset int)) {
	gl.BindTexture(uint32(h.target), h.name)
	defer gl.BindTexture(uint32(h.target), 0)
	gl.PixelStorei(gl.PACK_ALIGNMENT, 1)
	gl.PixelStorei(gl.UNPACK_ALIGNMENT, 1)
	for level := range h.levels {
		size := h.extent(level)
		if h.target != interop.TextureCube {
			visit(uint32(h.target), int32(level), int32(size.W), int32(size.H), int32(max(size.D, h.layers())), 0)
			continue
		}
		for face := range 6 {
			visit(uint32(gl.TEXTURE_CUBE_MAP_POSITIVE_X+face), int32(level), int32(size.W), int32(size.H), 1, face*h.layerBytes(level))
		}
	}
}

// allocate gives mutable storage, and a name if h has none. Sampling keeps OpenGL's defaults.
func (h hostImage) allocate(internal uint32) hostImage {
	if h.target == interop.Renderbuffer {
		if h.name == 0 {
			h.name = generate(gl.GenRenderbuffers)
		}
		gl.BindRenderbuffer(gl.RENDERBUFFER, h.name)
		gl.RenderbufferStorage(gl.RENDERBUFFER, internal, int32(h.size.W), int32(h.size.H))
		return h
	}
	if h.name == 0 {
		h.name = generate(gl.GenTextures)
	}
	h.eachImage(func(image uint32, level, width, height, depth int32, _ int) {
		if h.deep() {
			gl.TexImage3D(image, level, int32(internal), width, height, depth, 0, h.format.Layout, h.format.Type, nil)
		} else {
			gl.TexImage2D(image, level, int32(internal), width, height, 0, h.format.Layout, h.format.Type, nil)
		}
	})
	return h
}

func (h hostImage) allocateImmutable() hostImage {
	h.name = generate(gl.GenTextures)
	gl.BindTexture(uint32(h.target), h.name)
	if h.deep() {
		gl.TexStorage3D(uint32(h.target), int32(h.levels), h.format.Internal, int32(h.size.W), int32(h.size.H), int32(h.size.D))
	} else {
		gl.TexStorage2D(uint32(h.target), int32(h.levels), h.format.Internal, int32(h.size.W), int32(h.size.H))
	}
	return h
}

// complete makes a texture one that OpenGL can sample.
func (h hostImage) complete() hostImage {
	if h.target == interop.Renderbuffer {
		return h
	}
	target := uint32(h.target)
	gl.BindTexture(target, h.name)
	gl.TexParameteri(target, gl.TEXTURE_MAG_FILTER, gl.NEAREST)
	gl.TexParameteri(target, gl.TEXTURE_MIN_FILTER, gl.NEAREST)
	if h.levels > 1 {
		gl.TexParameteri(target, gl.TEXTURE_MIN_FILTER, gl.NEAREST_MIPMAP_NEAREST)
		gl.TexParameteri(target, gl.TEXTURE_MAX_LEVEL, int32(h.levels-1))
	}
	return h
}

func (h hostImage) delete() {
	if h.target == interop.Renderbuffer {
		gl.DeleteRenderbuffers(1, &h.name)
	} else {
		gl.DeleteTextures(1, &h.name)
	}
}

// attach binds a new framebuffer that has level 0 as its colour.
func (h hostImage) attach(target uint32) (detach func()) {
	framebuffer := generate(gl.GenFramebuffers)
	gl.BindFramebuffer(target, framebuffer)
	if h.target == interop.Renderbuffer {
		gl.FramebufferRenderbuffer(target, gl.COLOR_ATTACHMENT0, gl.RENDERBUFFER, h.name)
	} else {
		gl.FramebufferTexture(target, gl.COLOR_ATTACHMENT0, h.name, 0)
	}
	return func() { gl.DeleteFramebuffers(1, &framebuffer) }
}

// blit copies between a renderbuffer and a texture. Reading pixels instead
// would decode sRGB on some drivers.
func blit(to, from hostImage) {
	defer from.attach(gl.READ_FRAMEBUFFER)()
	defer to.attach(gl.DRAW_FRAMEBUFFER)()
	width, height := int32(to.size.W), int32(to.size.H)
	gl.BlitFramebuffer(0, 0, width, height, 0, 0, width, height, gl.COLOR_BUFFER_BIT, gl.NEAREST)
}

func (h hostImage) likeTexture() hostImage {
	h.target = interop.Texture2D
	return h.allocateImmutable().complete()
}

func (h hostImage) write(contents [][]byte) {
	if h.target == interop.Renderbuffer {
		texture := h.likeTexture()
		defer texture.delete()
		texture.write(contents)
		blit(h, texture)
		return
	}
	h.eachImage(func(image uint32, level, width, height, depth int32, offset int) {
		if data := gl.Ptr(contents[level][offset:]); h.deep() {
			gl.TexSubImage3D(image, level, 0, 0, 0, width, height, depth, h.format.Layout, h.format.Type, data)
		} else {
			gl.TexSubImage2D(image, level, 0, 0, width, height, h.format.Layout, h.format.Type, data)
		}
	})
}

func (h hostImage) read() [][]byte {
	if h.target == interop.Renderbuffer {
		texture := h.likeTexture()
		defer texture.delete()
		blit(texture, h)
		return texture.read()
	}
	contents := h.blank()
	h.eachImage(func(image uint32, level, _, _, _ int32, offset int) {
		gl.GetTexImage(image, level, h.format.Layout, h.format.Type, gl.Ptr(contents[level][offset:]))
	})
	return contents
}

func (h hostImage) blank() (contents [][]byte) {
	for level := range h.levels {
		contents = append(contents, make([]byte, h.layers()*h.layerBytes(level)))
	}
	return contents
}

// noise is new contents each time. Floats are normal numbers, which every transfer keeps.
func (h hostImage) noise() [][]byte {
	contents := h.blank()
	for level, data := range contents {
		contents[level] = noise(len(data))
		for i := h.format.ChannelBytes - 1; h.format.Class == glformat.Float && i < len(data); i += h.format.ChannelBytes {
			contents[level][i] = contents[level][i]&^0x60 | 0x40
		}
	}
	return contents
}

var random = rand.New(rand.NewPCG(1, 2))

func noise(n int) []byte {
	data := make([]byte, 0, n+8)
	for len(data) < n {
		data = binary.LittleEndian.AppendUint64(data, random.Uint64())
	}
	return data[:n]
}

func generate(gen func(int32, *uint32)) (name uint32) {
	gen(1, &name)
	return name
}

// hostBuffer gives a buffer storage, and a name if it has none.
func hostBuffer(name uint32, data []byte) uint32 {
	if name == 0 {
		name = generate(gl.GenBuffers)
	}
	gl.BindBuffer(gl.ARRAY_BUFFER, name)
	gl.BufferData(gl.ARRAY_BUFFER, len(data), gl.Ptr(data), gl.DYNAMIC_DRAW)
	return name
}

func writeBuffer(name uint32, data []byte) {
	gl.BindBuffer(gl.ARRAY_BUFFER, name)
	gl.BufferSubData(gl.ARRAY_BUFFER, 0, len(data), gl.Ptr(data))
}

func readBuffer[T any](name uint32) []T {
	var size int32
	gl.BindBuffer(gl.ARRAY_BUFFER, name)
	gl.GetBufferParameteriv(gl.ARRAY_BUFFER, gl.BUFFER_SIZE, &size)
	data := make([]byte, size, size+16)
	gl.GetBufferSubData(gl.ARRAY_BUFFER, 0, len(data), unsafe.Pointer(unsafe.SliceData(data)))
	return recast[T](data)
}

func recast[To, From any](s []From) []To {
	return unsafe.Slice((*To)(unsafe.Pointer(unsafe.SliceData(s))), uintptr(len(s))*unsafe.Sizeof(s[0])/unsafe.Sizeof(*new(To)))
}

func sameContents(t testing.TB, reader string, got, want [][]byte) {
	t.Helper()
	for level := range want {
		if !bytes.Equal(got[level], want[level]) {
			i := 0
			for i < min(len(got[level]), len(want[level])) && got[level][i] == want[level][i] {
				i++
			}
			t.Errorf("%s finds % x at byte %d of %d in level %d, want % x", reader,
				got[level][i:min(i+8, len(got[level]))], i, len(want[level]), level, want[level][i:min(i+8, len(want[level]))])
			return
		}
	}
}

func sameBytes(t testing.TB, reader string, got, want []byte) {
	t.Helper()
	sameContents(t, reader, [][]byte{got}, [][]byte{want})
}

func repeated[T any](value T, n int) []T { return slices.Repeat([]T{value}, n) }
