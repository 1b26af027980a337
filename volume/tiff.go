package volume

import (
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"sync"
)

// tiffStack is the pages of one image, and what the file says of them.
type tiffStack struct {
	*request
	h     Header
	pages []tiffDirectory // of one shape
	first *ifd
	// axes describes the values of all pages in turn, fastest first.
	axes     []axis
	channels []Channel
	windows  [][2]float64 // of each channel, in stored values
	image    string       // the part of Select that chose this image, with its slash
}

func openTIFF(r *request) (Header, source, error) {
	s := &tiffStack{request: r, h: newHeader("TIFF")}
	data, err := s.open()
	return s.h, data, err
}

func (s *tiffStack) open() (data source, err error) {
	file, offset, err := readTIFFHeader(s.path, s.file, s.size)
	if err != nil {
		return nil, err
	}
	if s.pages, err = file.directories(offset); err != nil {
		return nil, err
	}
	if s.first, err = file.readIFD(offset); err != nil {
		return nil, err
	}
	if err := s.describe(); err != nil {
		return nil, err
	}
	if s.h.Type, err = s.shape().voxelType(); err != nil {
		return nil, err
	}
	l, err := s.arrange(&s.h, s.axes)
	if errors.Is(err, ErrChoiceNeeded) && s.image != "" {
		err = fmt.Errorf("%w; name both, as in %s0", err, s.image)
	}
	if err != nil {
		return nil, err
	}
	if err := s.describeDisplay(l.component); err != nil {
		return nil, err
	}
	return s.source(l)
}

func (s *tiffStack) shape() tiffShape { return s.pages[0].tiffShape }

// describe narrows pages to one image and finds its axes, by the conventions
// of the program that wrote the file.
func (s *tiffStack) describe() error {
	for _, text := range s.first.texts(tagDescription) {
		if isOMEXML(text) {
			return s.describeOME(text)
		}
	}
	if err := cmp.Or(s.first.err, s.chooseShape()); err != nil {
		return err
	}
	var err error
	switch text := s.first.text(tagDescription); {
	case s.first.has(tagLSMInfo):
		err = s.describeLSM()
	case strings.HasPrefix(text, "ImageJ=") || strings.HasPrefix(text, "SCIFIO="):
		err = s.describeImageJ(text)
	case s.first.has(tagSTKPlanes):
		err = s.describeSTK()
	case s.first.has(tagFluoView):
		err = s.describeFluoView()
	case s.isScanImage(text):
		err = s.describeScanImage(text)
	default:
		if err = s.refuseOtherWriter(); err == nil {
			err = s.describeShaped(text)
		}
	}
	if s.first.err != nil {
		return s.first.err
	}
	return err
}

// refuseOtherWriter names the files whose pages are known not to be planes.
func (s *tiffStack) refuseOtherWriter() error {
	const ndtiffSignature = 483729
	if head, err := s.first.bytes(8, 4); err == nil && s.first.unsigned(head) == ndtiffSignature {
		return unsupported("Micro-Manager's NDTiff, whose axes are in its index file; %s", toOME)
	}
	if strings.HasPrefix(s.first.text(tagSoftware), "PerkinElmer-QPI") {
		return unsupported("PerkinElmer QPTIFF; %s", toOME)
	}
	return nil
}

// chooseShape sorts the pages by shape, leaving out thumbnails and masks.
func (s *tiffStack) chooseShape() error {
	var stacks [][]tiffDirectory
	byShape := map[tiffShape]int{}
	for _, page := range s.pages {
		if page.auxiliary {
			continue
		}
		if _, ok := byShape[page.tiffShape]; !ok {
			byShape[page.tiffShape], stacks = len(stacks), append(stacks, nil)
		}
		i := byShape[page.tiffShape]
		stacks[i] = append(stacks[i], page)
	}
	if len(stacks) == 0 {
		return corrupt("no full-size page")
	}
	return s.chooseStack("stacks", stacks)
}

func (s *tiffStack) chooseStack(what string, stacks [][]tiffDirectory) error {
	choices := make([]choice, len(stacks))
	for i, pages := range stacks {
		p := pages[0]
		choices[i] = choice{number: i, detail: fmt.Sprintf("%dx%dx%d, %d-bit", p.width, p.height, p.depth*len(pages), p.bits)}
	}
	i, err := s.chooseImage(what, choices)
	if err != nil {
		return err
	}
	s.pages = stacks[i]
	first, err := s.pages[0].file.readIFD(s.pages[0].offset)
	if err == nil {
		s.first = first
	}
	return err
}

// chooseImage takes IMAGE from a Select of "IMAGE" or "IMAGE/CHANNEL", and
// leaves the rest for the next choice. A lone image takes nothing.
func (s *tiffStack) chooseImage(what string, choices []choice) (int, error) {
	if len(choices) == 1 {
		return 0, nil
	}
	whole := s.Select
	i, refusal := s.choose(what, choices)
	rest, err := "", refusal
	for cut := len(whole); err != nil; {
		if cut = strings.LastIndex(whole[:cut], "/"); cut < 0 {
			return 0, refusal
		}
		s.Select, rest = whole[:cut], whole[cut+1:]
		i, err = s.choose(what, choices)
	}
	s.image += fmt.Sprint(choices[i].number, "/")
	s.Select, s.offeredChoice = rest, false
	return i, nil
}

// pageAxes describes one page.
func (s *tiffStack) pageAxes() []axis {
	shape := s.shape()
	axes := spaceAxes(shape.width, shape.height)
	if shape.depth != 1 {
		axes = append(axes, axis{size: shape.depth})
	}
	samples := axis{size: shape.samples, role: componentAxis}
	if len(s.channels) == shape.samples {
		samples.names = channelNames(s.channels)
	}
	if strings.Join(samples.names, "") == "" && s.first.number(tagPhotometric, 1) == tiffRGB {
		samples.names = colourNames
	}
	if shape.planar {
		return append(axes, samples)
	}
	return append([]axis{samples}, axes...)
}

// setAxes takes the axes that the pages run along as letters of "CZT", fastest
// first. It reports whether order has each of them once.
func (s *tiffStack) setAxes(order string, c, z, t int) bool {
	byLetter := map[rune]axis{'C': {c, componentAxis, channelNames(s.channels)}, 'Z': {size: z}, 'T': {size: t, role: frameAxis}}
	s.axes = s.pageAxes()
	for _, letter := range strings.ToUpper(order) {
		s.axes = append(s.axes, byLetter[letter])
		delete(byLetter, letter)
	}
	return len(byLetter) == 0 && len(order) == 3
}

// describeDisplay records what the file says about showing the open channel.
func (s *tiffStack) describeDisplay(channel int) error {
	if slices.ContainsFunc(s.channels, func(c Channel) bool { return c != Channel{} }) || len(s.channels) > 1 {
		if channel < len(s.channels) {
			s.h.setChannels(s.channels, channel)
		}
		if len(s.channels) == 1 && strings.EqualFold(strings.TrimSpace(s.Select), s.channels[0].Name) {
			s.offeredChoice = true
		}
	}
	if channel < len(s.windows) {
		low, high := s.windows[channel][0]*s.h.Slope+s.h.Intercept, s.windows[channel][1]*s.h.Slope+s.h.Intercept
		s.h.Window = [2]float64{min(low, high), max(low, high)}
	}
	s.h.Inverted = s.first.number(tagPhotometric, 1) == tiffMinIsWhite
	if s.shape().bits == 1 {
		s.h.setLabels(nil)
	}
	if err := s.orient(s.first.number(tagOrientation, 1)); err != nil {
		return err
	}
	return s.first.err
}

// orient places the stored rows and columns where the Orientation tag shows
// them, in a world whose x runs rightwards and whose y runs down the picture.
func (s *tiffStack) orient(orientation int) error {
	if orientation > 8 {
		return unsupported("TIFF Orientation %d", orientation)
	}
	if orientation >= 5 {
		s.h.Affine[0], s.h.Affine[1] = s.h.Affine[1], s.h.Affine[0]
	}
	for i, reversedIn := range [][]int{{2, 3, 7, 8}, {3, 4, 6, 7}} {
		if slices.Contains(reversedIn, orientation) {
			var last vec3
			last[i] = float64(s.h.Dims[i] - 1)
			s.h.moveOrigin(last)
			s.h.setColumn(i, s.h.column(i).scale(-1))
		}
	}
	return nil
}

// source checks the pages against the layout and joins them.
func (s *tiffStack) source(l layout) (source, error) {
	shape, voxel := s.shape(), s.h.Type
	pageBytes, err := checkedBytes(voxel, shape.width, shape.height, shape.depth, shape.samples)
	if err != nil {
		return nil, err
	}
	page, closer, err := s.pages[0].open(voxel)
	if err != nil {
		return nil, err
	}
	release(closer)
	switch images := l.bytes / pageBytes; {
	case images < int64(len(s.pages)):
		return nil, corrupt("%d pages, but the description lists %d", len(s.pages), images)
	case images == int64(len(s.pages)):
	case len(s.pages) == 1 && page.contiguous():
		// MetaMorph, and ImageJ past 4 GB, write one directory for all planes.
		return l.source(voxel, page.order == binary.BigEndian, region{path: page.path, offset: page.offsets[0]})
	default:
		return nil, truncated("%d of the %d images that the description lists", len(s.pages), images)
	}
	if _, closer, err = s.pages[len(s.pages)-1].open(voxel); err != nil {
		return nil, err
	}
	release(closer)
	pages, idle := s.pages, &sync.Pool{New: func() any { return new(pageReader) }}
	joined := &stream{partSize: pageBytes, openPart: func(index int) (io.ReadCloser, error) {
		page, closer, err := pages[index].open(voxel)
		if err != nil {
			return nil, err
		}
		reader := idle.Get().(*pageReader)
		reader.start(page)
		return lentPageReader{reader, closer, idle}, nil
	}}
	return l.over(array{stream: joined, typ: voxel}), nil
}

// lentPageReader goes back to its pool, so that its buffers are reused.
type lentPageReader struct {
	*pageReader
	opened io.Closer
	idle   *sync.Pool
}

func (r lentPageReader) Close() error {
	r.idle.Put(r.pageReader)
	return r.opened.Close()
}
