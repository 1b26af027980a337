package volume

import (
	"bufio"
	"encoding/binary"
	"errors"
	"io"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/klauspost/compress/flate"
)

type dicomTag uint32

const (
	tagTransferSyntax dicomTag = 0x0002_0010
	tagFloatPixels    dicomTag = 0x7fe0_0008
	tagDoublePixels   dicomTag = 0x7fe0_0009
	tagPixels         dicomTag = 0x7fe0_0010
	tagItem           dicomTag = 0xfffe_e000
	tagItemEnd        dicomTag = 0xfffe_e00d
	tagSequenceEnd    dicomTag = 0xfffe_e0dd
	tagSharedGroups   dicomTag = 0x5200_9229
	tagPerFrameGroups dicomTag = 0x5200_9230

	undefinedLength = 0xffff_ffff
	maxNesting      = 32
)

// dicomText and dicomBinary name the attributes that are kept.
var dicomText = map[dicomTag]string{
	tagTransferSyntax: "TransferSyntaxUID",
	0x0008_0008:       "ImageType",
	0x0008_0018:       "SOPInstanceUID",
	0x0008_103e:       "SeriesDescription",
	0x0018_0050:       "SliceThickness",
	0x0018_0088:       "SpacingBetweenSlices",
	0x0018_1164:       "ImagerPixelSpacing",
	0x0020_000e:       "SeriesInstanceUID",
	0x0020_0011:       "SeriesNumber",
	0x0020_0013:       "InstanceNumber",
	0x0020_0032:       "ImagePositionPatient",
	0x0020_0037:       "ImageOrientationPatient",
	0x0020_0100:       "TemporalPositionIdentifier",
	0x0028_0004:       "PhotometricInterpretation",
	0x0028_0008:       "NumberOfFrames",
	0x0028_0030:       "PixelSpacing",
	0x0028_1052:       "RescaleIntercept",
	0x0028_1053:       "RescaleSlope",
	0x3004_000c:       "GridFrameOffsetVector",
	0x3004_000e:       "DoseGridScaling",
}

var dicomBinary = map[dicomTag]string{
	0x0020_9128: "TemporalPositionIndex",
	0x0028_0002: "SamplesPerPixel",
	0x0028_0006: "PlanarConfiguration",
	0x0028_0010: "Rows",
	0x0028_0011: "Columns",
	0x0028_0100: "BitsAllocated",
	0x0028_0101: "BitsStored",
	0x0028_0102: "HighBit",
	0x0028_0103: "PixelRepresentation",
	0x0028_3002: "LUTDescriptor",
}

// dicomMacros are the sequences whose attributes count as their parent's:
// frame content, plane position and orientation, pixel measures, the value
// transformation, the modality table, and the shared functional groups that hold them.
var dicomMacros = map[dicomTag]bool{
	0x0020_9111: true, 0x0020_9113: true, 0x0020_9116: true, 0x0028_9110: true, 0x0028_9145: true,
	0x0028_3000: true, tagSharedGroups: true,
}

var dicomCompressions = []struct{ prefix, name string }{
	{"1.2.840.10008.1.2.5", "RLE"},
	{"1.2.840.10008.1.2.4.20", "High-Throughput JPEG 2000"},
	{"1.2.840.10008.1.2.4.10", "MPEG"},
	{"1.2.840.10008.1.2.4.11", "JPEG XL"},
	{"1.2.840.10008.1.2.4.9", "JPEG 2000"},
	{"1.2.840.10008.1.2.4.8", "JPEG-LS"},
	{"1.2.840.10008.1.2.4.", "JPEG"},
	{"", "compressed"},
}

const (
	implicitSyntax  = "1.2.840.10008.1.2"
	explicitSyntax  = "1.2.840.10008.1.2.1"
	deflatedSyntax  = "1.2.840.10008.1.2.1.99"
	bigEndianSyntax = "1.2.840.10008.1.2.2"
	preambleBytes   = 128
)

func hasDICOMPrefix(head []byte) bool {
	return len(head) >= preambleBytes+4 && string(head[preambleBytes:][:4]) == "DICM"
}

// isBareDICOM recognises a file without the preamble by its first element.
func isBareDICOM(head []byte) bool {
	if len(head) < 8 {
		return false
	}
	group, element := binary.LittleEndian.Uint16(head), binary.LittleEndian.Uint16(head[2:])
	length := binary.LittleEndian.Uint32(head[4:])
	return (group == 2 || group == 8) && element <= 0x20 && (isVR(head[4:6]) || length > 0 && length <= 256)
}

func isVR(b []byte) bool { return b[0] >= 'A' && b[0] <= 'Z' && b[1] >= 'A' && b[1] <= 'Z' }

// dicomFile is what one file says before its pixels. Values are text, with
// spaces between multiple ones.
type dicomFile struct {
	fields
	perFrame    []fields
	pixels      region
	pixelTag    dicomTag // 0 if the file is not an image
	pixelLength int64
	bigEndian   bool
	wordPixels  bool // the VR is OW
}

// dicomParser reads data elements. Its offset counts decoded bytes.
type dicomParser struct {
	*dicomFile
	in       *bufio.Reader
	offset   int64
	order    binary.ByteOrder
	explicit bool
	kept     int64
}

// readDICOMFile returns nil for a file that is not DICOM.
func readDICOMFile(path string) (*dicomFile, error) {
	file, err := openRegular(path)
	if err != nil {
		return nil, err
	}
	defer release(file)
	p := &dicomParser{dicomFile: &dicomFile{pixels: region{path: path}}, in: bufio.NewReader(file), order: binary.LittleEndian}
	head, _ := p.in.Peek(preambleBytes + 4) // a shorter file is judged by what it has
	if hasDICOMPrefix(head) {
		err = p.skip(preambleBytes + 4)
	} else if !isBareDICOM(head) {
		return nil, nil
	}
	if err == nil {
		err = p.parse()
	}
	return p.dicomFile, readFailure(err)
}

func (p *dicomParser) parse() error {
	for {
		head, err := p.in.Peek(6)
		if err != nil {
			return err
		}
		if p.explicit = isVR(head[4:]); binary.LittleEndian.Uint16(head) != 2 {
			break
		}
		if _, err := p.element(&p.fields, 0); err != nil {
			return err
		}
	}
	// Whether VRs are explicit was seen above: some writers misstate it.
	switch p.text("TransferSyntaxUID") {
	case bigEndianSyntax:
		p.order, p.bigEndian = binary.BigEndian, true
	case deflatedSyntax:
		p.pixels.offset, p.pixels.encoding = p.offset, deflated
		p.in, p.offset, p.explicit = bufio.NewReader(flate.NewReader(p.in)), 0, true
	}
	for p.pixelTag == 0 {
		if _, err := p.in.Peek(1); errors.Is(err, io.EOF) {
			return nil
		}
		if _, err := p.element(&p.fields, 0); err != nil {
			return err
		}
	}
	return nil
}

func (p *dicomParser) skip(n int64) error {
	skipped, err := p.in.Discard(int(n))
	p.offset += int64(skipped)
	return err
}

// take returns n bytes that last until the next read.
func (p *dicomParser) take(n int) ([]byte, error) {
	data, err := p.in.Peek(n)
	if err != nil {
		return nil, err
	}
	return data, p.skip(int64(n))
}

func (p *dicomParser) elementHeader() (tag dicomTag, vr string, length int64, err error) {
	head, err := p.take(8)
	if err != nil {
		return 0, "", 0, err
	}
	tag = dicomTag(p.order.Uint16(head))<<16 | dicomTag(p.order.Uint16(head[2:]))
	if !p.explicit || tag>>16 == 0xfffe {
		return tag, "", int64(p.order.Uint32(head[4:])), nil
	}
	if !isVR(head[4:]) {
		return 0, "", 0, corrupt("element (%04X,%04X) has value representation %q", tag>>16, tag&0xffff, head[4:6])
	}
	switch vr = string(head[4:6]); vr {
	case "OB", "OD", "OF", "OL", "OV", "OW", "SQ", "SV", "UC", "UN", "UR", "UT", "UV":
		if head, err = p.take(4); err != nil {
			return 0, "", 0, err
		}
		return tag, vr, int64(p.order.Uint32(head)), nil
	}
	return tag, vr, int64(p.order.Uint16(head[6:])), nil
}

// element reads one element into attrs, or passes over it if attrs is nil.
func (p *dicomParser) element(attrs *fields, depth int) (dicomTag, error) {
	tag, vr, length, err := p.elementHeader()
	if err != nil {
		return 0, err
	}
	isGroups := tag == tagPerFrameGroups && depth == 0
	switch {
	case tag == tagItemEnd || tag == tagSequenceEnd:
	case depth == 0 && (tag == tagPixels || tag == tagFloatPixels || tag == tagDoublePixels):
		p.pixelTag, p.pixelLength, p.pixels.skip, p.wordPixels = tag, length, p.offset, vr == "OW"
	case attrs != nil && (dicomMacros[tag] || isGroups):
		err = p.sequence(attrs, isGroups, vr, length, depth+1)
	case length == undefinedLength:
		err = p.sequence(nil, false, vr, length, depth+1)
	case attrs != nil && length > 0 && (dicomText[tag] != "" || dicomBinary[tag] != ""):
		err = p.keep(attrs, tag, length)
	default:
		err = p.skip(length)
	}
	return tag, err
}

func (p *dicomParser) keep(attrs *fields, tag dicomTag, length int64) error {
	if p.kept += length; p.kept > 4*maxHeaderBytes || length > 1<<20 {
		return tooLarge("element (%04X,%04X) of %d bytes", tag>>16, tag&0xffff, length)
	}
	value := make([]byte, length)
	if _, err := io.ReadFull(p.in, value); err != nil {
		return err
	}
	p.offset += length
	switch name := dicomBinary[tag]; {
	case name == "":
		attrs.set(dicomText[tag], strings.ReplaceAll(strings.TrimRight(string(value), "\x00"), `\`, " "))
	case length == 4:
		attrs.set(name, strconv.FormatUint(uint64(p.order.Uint32(value)), 10))
	case length >= 2:
		attrs.set(name, strconv.Itoa(int(p.order.Uint16(value))))
	}
	return nil
}

// sequence reads items into attrs, or with perFrame each into a frame of its own.
func (p *dicomParser) sequence(attrs *fields, perFrame bool, vr string, length int64, depth int) error {
	if depth > maxNesting {
		return corrupt("sequences nest more than %d deep", maxNesting)
	}
	if vr == "UN" { // its contents are implicit little endian, whatever the file is
		defer func(explicit bool, order binary.ByteOrder) { p.explicit, p.order = explicit, order }(p.explicit, p.order)
		p.explicit, p.order = false, binary.LittleEndian
	}
	for end := p.offset + length; length == undefinedLength || p.offset < end; {
		tag, _, itemLength, err := p.elementHeader()
		if err != nil || tag == tagSequenceEnd {
			return err
		}
		if tag != tagItem {
			return corrupt("element (%04X,%04X) where a sequence item should be", tag>>16, tag&0xffff)
		}
		if perFrame {
			if p.perFrame = append(p.perFrame, fields{}); len(p.perFrame) > maxFiles {
				return tooLarge("more than %d frames in one file", maxFiles)
			}
			attrs = &p.perFrame[len(p.perFrame)-1]
		}
		if err := p.item(attrs, itemLength, depth); err != nil {
			return err
		}
	}
	return nil
}

func (p *dicomParser) item(attrs *fields, length int64, depth int) error {
	if attrs == nil && length != undefinedLength {
		return p.skip(length)
	}
	for end := p.offset + length; length == undefinedLength || p.offset < end; {
		if tag, err := p.element(attrs, depth); err != nil || tag == tagItemEnd {
			return err
		}
	}
	return nil
}

// checkSyntax refuses compressed pixels, and says how to unpack them.
func (d *dicomFile) checkSyntax() error {
	syntax := d.text("TransferSyntaxUID")
	switch syntax {
	case "", implicitSyntax, explicitSyntax, deflatedSyntax, bigEndianSyntax:
		if d.pixelLength != undefinedLength {
			return nil
		}
	}
	name := ""
	for _, c := range dicomCompressions {
		if name = c.name; strings.HasPrefix(syntax, c.prefix) {
			break
		}
	}
	return unsupported("%s DICOM (transfer syntax %.64q); convert each file as in: mkdir -p unpacked && gdcmconv --raw %q %q",
		name, syntax, d.pixels.path, filepath.Join("unpacked", filepath.Base(d.pixels.path)))
}
