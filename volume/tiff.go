package volume

import (
	"encoding/binary"
	"fmt"
	"io"
	"strings"
)

const (
	tiffUncompressed = 1
	tiffLZW          = 5
	tiffDeflate      = 8
	tiffOldDeflate   = 32946
	tiffPackBits     = 32773
)

// tiffRatios bounds how far each supported compression can expand.
var tiffRatios = map[int]int64{
	tiffUncompressed: 1, tiffLZW: 4096, tiffDeflate: maxDeflateRatio, tiffOldDeflate: maxDeflateRatio, tiffPackBits: 64,
}

var tiffRefusedCompressions = map[int]string{
	2: "CCITT", 3: "CCITT", 4: "CCITT", 6: "JPEG", 7: "JPEG", 33003: "JPEG 2000", 33005: "JPEG 2000",
	34712: "JPEG 2000", 34887: "LERC", 34925: "LZMA", 50000: "Zstandard", 50001: "WebP", 50002: "JPEG XL",
}

// tiffShape is what the pages of one stack have in common.
type tiffShape struct {
	width, height, samples int
	bits, sampleFormat     int
	planar                 bool // each sample has a plane of its own
}

func (d *ifd) shape() tiffShape {
	s := tiffShape{
		width: d.number(tagWidth, 0), height: d.number(tagHeight, 0), samples: d.number(tagSamples, 1),
		bits: d.number(tagBitsPerSample, 1), sampleFormat: d.number(tagSampleFormat, 1),
	}
	s.planar = s.samples > 1 && d.number(tagPlanar, 1) == 2
	return s
}

func (s tiffShape) voxelType() (Type, error) {
	t := sizedType(map[int]byte{1: 'u', 2: 'i', 3: 'f', 4: 'u'}[s.sampleFormat], s.bits)
	if t == 0 {
		return 0, unsupported("TIFF samples of %d bits in SampleFormat %d", s.bits, s.sampleFormat)
	}
	return t, nil
}

// tiffStack is the pages of one shape, as offsets of their directories.
type tiffStack struct {
	tiffShape
	pages []int64
}

func openTIFF(r *request) (Header, source, error) {
	h := newHeader("TIFF")
	file, offset, err := readTIFFHeader(r.file, r.size)
	if err != nil {
		return h, nil, err
	}
	stack, err := file.chooseStack(r, offset)
	if err != nil {
		return h, nil, err
	}
	if h.Type, err = stack.voxelType(); err != nil {
		return h, nil, err
	}
	pageBytes, err := checkedBytes(h.Type, stack.width, stack.height, stack.samples)
	if err != nil {
		return h, nil, err
	}
	first, err := file.readIFD(stack.pages[0])
	if err != nil {
		return h, nil, err
	}
	pageAxes, images, err := describeStack(&h, first, len(stack.pages))
	if err != nil {
		return h, nil, err
	}
	l, err := r.arrange(&h, append(stack.axes(first), pageAxes...))
	if err != nil {
		return h, nil, err
	}
	page, err := first.page(h.Type)
	if err != nil {
		return h, nil, err
	}
	if images > len(stack.pages) {
		// Past 4 GB, ImageJ writes one directory and all the planes after it.
		if len(stack.pages) > 1 || !page.contiguous() {
			return h, nil, truncated("%d of the %d images that the description lists", len(stack.pages), images)
		}
		s, err := l.source(h.Type, file.order == binary.BigEndian, region{path: r.path, offset: page.offsets[0]})
		return h, s, err
	}
	if _, err := file.readPage(stack.pages[len(stack.pages)-1], h.Type); err != nil {
		return h, nil, err
	}
	return h, &arraySource{array{stream: stack.stream(r.path, file, h.Type, pageBytes), typ: h.Type}, l}, nil
}

// chooseStack sorts the pages by shape, leaving out thumbnails and masks.
func (t *tiffFile) chooseStack(r *request, offset int64) (*tiffStack, error) {
	var stacks []*tiffStack
	byShape, seen := map[tiffShape]*tiffStack{}, map[int64]bool{}
	for offset != 0 {
		if seen[offset] {
			return nil, corrupt("the page directories form a loop at offset %d", offset)
		}
		if seen[offset] = true; len(seen) > maxAxis {
			return nil, tooLarge("more than %d pages", maxAxis)
		}
		d, err := t.readIFD(offset)
		if err != nil {
			return nil, err
		}
		const reducedOrMask = 0b101
		if shape := d.shape(); d.number(tagSubfileType, 0)&reducedOrMask == 0 {
			if byShape[shape] == nil {
				byShape[shape] = &tiffStack{tiffShape: shape}
				stacks = append(stacks, byShape[shape])
			}
			byShape[shape].pages = append(byShape[shape].pages, offset)
		}
		if d.err != nil {
			return nil, d.err
		}
		offset = d.next
	}
	switch len(stacks) {
	case 0:
		return nil, corrupt("no full-size page")
	case 1:
		return stacks[0], nil
	}
	choices := make([]choice, len(stacks))
	for i, s := range stacks {
		choices[i] = choice{number: i, detail: fmt.Sprintf("%dx%dx%d, %d-bit", s.width, s.height, len(s.pages), s.bits)}
	}
	i, err := r.choose("stacks", choices)
	return stacks[i], err
}

// axes describes one page.
func (s *tiffStack) axes(first *ifd) []axis {
	samples := axis{size: s.samples, role: componentAxis}
	if first.number(tagPhotometric, 1) == 2 {
		samples.names = colourNames
	}
	if s.planar {
		return append(spaceAxes(s.width, s.height), samples)
	}
	return append([]axis{samples}, spaceAxes(s.width, s.height)...)
}

// stream joins the decoded pages.
func (s *tiffStack) stream(path string, t tiffFile, voxel Type, pageBytes int64) *stream {
	reader := &pageReader{} // one at a time, so that its buffers are reused
	return &stream{partSize: pageBytes, openPart: func(index int) (io.ReadCloser, error) {
		file, err := openRegular(path)
		if err != nil {
			return nil, err
		}
		t.file = file
		page, err := t.readPage(s.pages[index], voxel)
		if err == nil && page.tiffShape != s.tiffShape {
			err = corrupt("page %d changed after the file was opened", index)
		}
		if err != nil {
			release(file)
			return nil, err
		}
		reader.start(page)
		return readCloser{reader, file}, nil
	}}
}

// describeStack returns the axes that the pages run along and their product,
// and sets what the first page's description says of spacing and values.
func describeStack(h *Header, first *ifd, pages int) (axes []axis, images int, err error) {
	raw, _ := first.field(tagDescription, maxHeaderBytes)
	text := strings.TrimRight(string(raw), "\x00")
	var f fields
	switch {
	case strings.HasPrefix(text, "ImageJ=") || strings.HasPrefix(text, "SCIFIO="):
		for line := range strings.Lines(text) {
			name, value, _ := strings.Cut(line, "=")
			f.set(name, value)
		}
		axes = imageJAxes(&f, pages)
		calibrateImageJ(h, &f, first)
	case strings.Contains(text, "<OME"):
		axes, err = omeAxes(h, text, first.shape().samples, pages)
	default:
		axes = shapedAxes(text, first.shape(), pages)
	}
	if f.fail(first.err); err != nil || f.err != nil {
		f.fail(err)
		return nil, 0, f.err
	}
	images = 1
	for _, a := range axes {
		images *= max(0, min(a.size, maxAxis)) // arrange refuses the sizes that this clamps
	}
	if images > 0 && images < pages {
		return nil, 0, corrupt("%d pages, but the description lists %d", pages, images)
	}
	return axes, images, nil
}
