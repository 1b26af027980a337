package volume

import (
	"cmp"
	"maps"
	"math"
	"strings"
)

// pixelFormat is what the images of one volume must share.
type pixelFormat struct {
	columns, rows, samples int
	planar                 bool
	bits                   int
	kind                   byte // 'u', 'i' or 'f'
}

// dicomImage is one plane: a file, or one frame of it.
type dicomImage struct {
	*dicomPixels
	index              int // among its file's frames
	placed, oriented   bool
	position           vec3
	across, down       vec3 // directions along a row and down a column
	spacing            vec3 // the third is what the file states, not what positions show
	slope, intercept   float64
	temporal, instance int
}

// dicomPixels is one file's pixel data.
type dicomPixels struct {
	pixelFormat
	region
	frames              int
	bigEndian           bool
	bitsStored, highBit int
	rgb                 bool
	uid                 string
	// refusal is reported only if the file's series is the one chosen.
	refusal error
}

func (d *dicomFile) describePixels() *dicomPixels {
	p := &dicomPixels{region: d.pixels, frames: d.integer("NumberOfFrames", 1), bigEndian: d.bigEndian, uid: d.text("SOPInstanceUID")}
	p.pixelFormat = pixelFormat{
		columns: d.integer("Columns", 0), rows: d.integer("Rows", 0), samples: d.integer("SamplesPerPixel", 1),
		planar: d.integer("PlanarConfiguration", 0) == 1, bits: d.integer("BitsAllocated", 0), kind: 'u',
	}
	if d.pixelTag != tagPixels {
		p.kind = 'f'
	} else if d.integer("PixelRepresentation", 0) == 1 {
		p.kind = 'i'
	}
	p.bitsStored = d.integer("BitsStored", p.bits)
	p.highBit = d.integer("HighBit", p.bitsStored-1)
	p.rgb = d.text("PhotometricInterpretation") == "RGB"
	p.refusal = d.checkPixels(p)
	return p
}

func (d *dicomFile) checkPixels(p *dicomPixels) error {
	d.require("Rows", "Columns", "BitsAllocated")
	if err := cmp.Or(d.checkSyntax(), d.err); err != nil {
		return err
	}
	switch photometric := d.text("PhotometricInterpretation"); {
	case p.storedType() == 0:
		return unsupported("BitsAllocated %d", p.bits)
	case p.bitsStored < 1 || p.highBit >= p.bits || p.highBit < p.bitsStored-1:
		return corrupt("BitsStored %d and HighBit %d with BitsAllocated %d", p.bitsStored, p.highBit, p.bits)
	case photometric != "" && !p.rgb && !strings.HasPrefix(photometric, "MONOCHROME"):
		return unsupported("PhotometricInterpretation %.40q", photometric)
	case strings.Contains(d.text("ImageType"), "MOSAIC"):
		return unsupported("a Siemens mosaic; convert the folder with dcm2niix")
	case d.has("LUTDescriptor"):
		return unsupported("a modality lookup table in place of a slope and intercept")
	case d.bigEndian && d.wordPixels && p.bits != 16:
		return unsupported("%d-bit pixels in big-endian 16-bit words", p.bits)
	case len(d.perFrame) != 0 && len(d.perFrame) != p.frames:
		return corrupt("%d functional groups for %d frames", len(d.perFrame), p.frames)
	case p.frames > maxFiles:
		return tooLarge("%d frames in one file; the limit is %d", p.frames, maxFiles)
	}
	bytes, err := checkedBytes(p.storedType(), p.columns, p.rows, p.samples, p.frames)
	if err != nil {
		return err
	}
	if d.pixelLength < bytes {
		return corrupt("PixelData has %d bytes, but %dx%dx%d of %v needs %d",
			d.pixelLength, p.columns, p.rows, p.frames, p.storedType(), bytes)
	}
	return p.check(bytes)
}

func (f pixelFormat) storedType() Type { return sizedType(f.kind, f.bits) }

// images lists the file's planes. A refused file still gives one, which
// carries the refusal into its series.
func (d *dicomFile) images() []*dicomImage {
	pixels := d.describePixels()
	frames := pixels.frames
	if pixels.refusal != nil {
		frames = 1
	}
	var offsets []float64
	if frames > 1 && d.has("GridFrameOffsetVector") {
		offsets = d.floats("GridFrameOffsetVector", frames, 0)
	}
	images := make([]*dicomImage, frames)
	common := newDICOMImage(pixels, &d.fields)
	for i := range images {
		image := common
		if i < len(d.perFrame) {
			attrs := fields{values: map[string]string{}}
			maps.Copy(attrs.values, d.values)
			maps.Copy(attrs.values, d.perFrame[i].values)
			image = newDICOMImage(pixels, &attrs)
			d.fail(attrs.err)
		}
		// Frames without positions of their own follow the first along the normal.
		if frames > 1 && (i >= len(d.perFrame) || !d.perFrame[i].has("ImagePositionPatient")) {
			distance := float64(i) * image.spacing[2]
			if offsets != nil {
				distance = offsets[i] - offsets[0]
			}
			image.position = image.position.add(image.normal().scale(distance))
		}
		image.index = i
		images[i] = &image
	}
	pixels.refusal = cmp.Or(pixels.refusal, d.err)
	return images
}

func newDICOMImage(pixels *dicomPixels, f *fields) dicomImage {
	image := dicomImage{
		dicomPixels: pixels, across: vec3{1, 0, 0}, down: vec3{0, 1, 0},
		placed: f.has("ImagePositionPatient"), position: toVec3(f.floats("ImagePositionPatient", 3, 0)),
		oriented:  f.has("ImageOrientationPatient"),
		slope:     cmp.Or(f.floats("RescaleSlope", 1, 0)[0], f.floats("DoseGridScaling", 1, 0)[0], 1),
		intercept: f.floats("RescaleIntercept", 1, 0)[0],
		temporal:  f.integer("TemporalPositionIndex", f.integer("TemporalPositionIdentifier", 0)),
		instance:  f.integer("InstanceNumber", 0),
	}
	if image.oriented {
		cosines := f.floats("ImageOrientationPatient", 6, 0)
		image.across, image.down = toVec3(cosines).unit(), toVec3(cosines[3:]).unit()
	}
	if !isFinite(image.position.dot(image.normal())) || !isFinite(image.slope) || !isFinite(image.intercept) {
		f.fail(corrupt("position %.80q, orientation %.120q or the rescale is unusable",
			f.text("ImagePositionPatient"), f.text("ImageOrientationPatient")))
	}
	name := "PixelSpacing"
	if !f.has(name) {
		name = "ImagerPixelSpacing"
	}
	between := f.floats(name, 2, 1) // rows first, then columns
	thickness := cmp.Or(f.floats("SpacingBetweenSlices", 1, 0)[0], f.floats("SliceThickness", 1, 0)[0], 1)
	image.spacing = vec3{cmp.Or(between[1], 1), cmp.Or(between[0], 1), math.Abs(thickness)}
	return image
}

func (m *dicomImage) normal() vec3 { return m.across.cross(m.down).unit() }

// stacksWith reports whether two images can be planes of one grid.
func (m *dicomImage) stacksWith(other *dicomImage) bool {
	const tolerance = 1e-3
	near := func(a, b float64) bool { return math.Abs(a-b) <= tolerance*math.Abs(a) }
	return m.pixelFormat == other.pixelFormat && m.placed == other.placed &&
		m.across.sub(other.across).length() < tolerance && m.down.sub(other.down).length() < tolerance &&
		near(m.spacing[0], other.spacing[0]) && near(m.spacing[1], other.spacing[1])
}

// dicomSource reads sorted images: frame by frame, and in each along the normal.
type dicomSource struct {
	images    []*dicomImage
	depth     int
	component int64
	// rescaleTo is the type of the result where each image has its own slope
	// and intercept. Otherwise it is 0 and values stay as stored.
	rescaleTo Type

	current *dicomPixels
	values  array
	stored  []byte
	decoded []float64
}

func (s *dicomSource) readPlanes(out *sink, frame, z0, z1 int) error {
	for _, image := range s.images[frame*s.depth:][z0:z1] {
		if err := s.appendImage(out, image); err != nil {
			return inFile(image.path, err)
		}
	}
	return nil
}

func (s *dicomSource) appendImage(out *sink, image *dicomImage) error {
	t, count, samples := image.storedType(), int64(image.columns)*int64(image.rows), int64(image.samples)
	size := int64(t.Size())
	if s.current != image.dicomPixels {
		s.close()
		data, err := newStream(count*samples*size*int64(image.frames), image.region)
		if err != nil {
			return err
		}
		s.current, s.values = image.dicomPixels, array{data, t, image.bigEndian, s.values.scratch}
	}
	first, step := int64(image.index)*count*samples+s.component, samples
	if image.planar {
		first, step = (int64(image.index)*samples+s.component)*count, 1
	}
	const block = 1 << 16
	if s.rescaleTo != 0 && s.stored == nil {
		s.stored, s.decoded = alignedBytes(block*size), make([]float64, block)
	}
	for done := int64(0); done < count; done += block {
		n := min(block, count-done)
		stored := s.stored
		if s.rescaleTo == 0 {
			stored = out.next(n * size)
		}
		if err := s.values.read(stored[:n*size], first+done*step, step); err != nil {
			return err
		}
		keepBits(stored[:n*size], t, image.bitsStored, image.highBit)
		if s.rescaleTo != 0 {
			t.decode(s.decoded[:n], stored)
			for i, v := range s.decoded[:n] {
				s.decoded[i] = v*image.slope + image.intercept
			}
			s.rescaleTo.encode(out.next(n*int64(s.rescaleTo.Size())), s.decoded[:n])
		}
	}
	return nil
}

func (s *dicomSource) close() {
	if s.current != nil {
		s.values.close()
		s.current = nil
	}
}

// keepBits drops what lies outside the stored bits, such as overlays, and
// extends the sign.
func keepBits(data []byte, t Type, stored, high int) {
	up, down := 8*t.Size()-1-high, 8*t.Size()-stored
	if down == 0 {
		return
	}
	switch t {
	case Uint8:
		shift(data, up, down)
	case Int8:
		shift(view[int8](data), up, down)
	case Uint16:
		shift(view[uint16](data), up, down)
	case Int16:
		shift(view[int16](data), up, down)
	case Uint32:
		shift(view[uint32](data), up, down)
	case Int32:
		shift(view[int32](data), up, down)
	case Uint64:
		shift(view[uint64](data), up, down)
	case Int64:
		shift(view[int64](data), up, down)
	}
}

func shift[T integer](values []T, up, down int) {
	for i, v := range values {
		values[i] = v << up >> down
	}
}
