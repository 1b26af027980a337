package volume

import (
	"encoding/binary"
	"io"
	"slices"
)

const (
	tagSubfileType   = 254
	tagWidth         = 256
	tagHeight        = 257
	tagBitsPerSample = 258
	tagCompression   = 259
	tagPhotometric   = 262
	tagFillOrder     = 266
	tagDescription   = 270
	tagStripOffsets  = 273
	tagSamples       = 277
	tagRowsPerStrip  = 278
	tagStripBytes    = 279
	tagXResolution   = 282
	tagYResolution   = 283
	tagPlanar        = 284
	tagPredictor     = 317
	tagTileWidth     = 322
	tagTileHeight    = 323
	tagTileOffsets   = 324
	tagTileBytes     = 325
	tagSampleFormat  = 339
	tagImageDepth    = 32997
)

// tiffFieldSizes covers the unsigned field types, text and rationals.
var tiffFieldSizes = map[uint16]int64{1: 1, 2: 1, 3: 2, 4: 4, 5: 8, 13: 4, 16: 8, 18: 8}

func isTIFF(head []byte) bool {
	return len(head) >= 4 && slices.Contains([]string{"II*\x00", "MM\x00*", "II+\x00", "MM\x00+"}, string(head[:4]))
}

// tiffFile reads the structure of a classic TIFF or a BigTIFF.
type tiffFile struct {
	file       io.ReaderAt
	size       int64
	order      binary.ByteOrder
	offsetSize int64 // 4, or 8 in a BigTIFF
}

func readTIFFHeader(file io.ReaderAt, size int64) (t tiffFile, first int64, err error) {
	t = tiffFile{file, size, binary.LittleEndian, 4}
	head, err := t.bytes(0, 16)
	if err != nil {
		return t, 0, err
	}
	if !isTIFF(head) {
		return t, 0, corrupt("no TIFF signature")
	}
	if head[0] == 'M' {
		t.order = binary.BigEndian
	}
	if t.order.Uint16(head[2:]) == '+' {
		t.offsetSize = 8
	}
	return t, t.unsigned(head[t.offsetSize:][:t.offsetSize]), nil
}

func (t *tiffFile) holds(offset, length int64) error {
	if offset > t.size || length > t.size-offset {
		return truncated("%d bytes at offset %d lie past the file's %d", length, offset, t.size)
	}
	return nil
}

func (t *tiffFile) bytes(offset, length int64) ([]byte, error) {
	if err := t.holds(offset, length); err != nil {
		return nil, err
	}
	if length > maxHeaderBytes {
		return nil, tooLarge("a TIFF field of %d bytes; the limit is %d MiB", length, maxHeaderBytes>>20)
	}
	data := make([]byte, length)
	_, err := t.file.ReadAt(data, offset)
	return data, readFailure(err)
}

// unsigned saturates, so that sums and small products of its results cannot overflow.
func (t *tiffFile) unsigned(data []byte) int64 {
	switch len(data) {
	case 1:
		return int64(data[0])
	case 2:
		return int64(t.order.Uint16(data))
	case 4:
		return int64(t.order.Uint32(data))
	}
	return int64(min(t.order.Uint64(data), 1<<56))
}

// ifd is one page's directory. Like fields, it keeps the first error.
type ifd struct {
	*tiffFile
	entries []byte
	next    int64
	err     error
}

func (t *tiffFile) readIFD(offset int64) (*ifd, error) {
	countSize := map[int64]int64{4: 2, 8: 8}[t.offsetSize]
	count, err := t.bytes(offset, countSize)
	if err != nil {
		return nil, err
	}
	if t.unsigned(count) > 4096 {
		return nil, corrupt("a directory of %d fields at offset %d", t.unsigned(count), offset)
	}
	length := t.unsigned(count) * (4 + 2*t.offsetSize)
	data, err := t.bytes(offset+countSize, length+t.offsetSize)
	if err != nil {
		return nil, err
	}
	return &ifd{tiffFile: t, entries: data[:length], next: t.unsigned(data[length:])}, nil
}

// field returns a tag's bytes and the size of each value, or nil.
func (d *ifd) field(tag uint16, mostValues int64) (data []byte, size int64) {
	for entry := range slices.Chunk(d.entries, int(4+2*d.offsetSize)) {
		if d.order.Uint16(entry) != tag || d.err != nil {
			continue
		}
		if size = tiffFieldSizes[d.order.Uint16(entry[2:])]; size == 0 {
			return nil, 1
		}
		length, value := size*d.unsigned(entry[4:4+d.offsetSize]), entry[4+d.offsetSize:]
		if length > size*mostValues {
			d.err = tooLarge("%d values in TIFF tag %d; the limit is %d", length/size, tag, mostValues)
			return nil, 1
		}
		if length <= d.offsetSize {
			return value[:length], size
		}
		if data, d.err = d.bytes(d.unsigned(value), length); d.err == nil {
			return data, size
		}
	}
	return nil, 1
}

func (d *ifd) list(tag uint16, mostValues int64) []int64 {
	data, size := d.field(tag, mostValues)
	values := make([]int64, 0, int64(len(data))/size)
	for value := range slices.Chunk(data, int(size)) {
		values = append(values, d.unsigned(value))
	}
	return values
}

// number returns a tag's value, which must be the same for every sample.
func (d *ifd) number(tag uint16, fallback int) int {
	values := d.list(tag, maxComponents)
	if len(values) == 0 {
		return fallback
	}
	if slices.Min(values) != slices.Max(values) {
		d.err = unsupported("TIFF tag %d differs between a pixel's samples", tag)
	}
	return int(values[0])
}

// pixelSize inverts a resolution. It is 1 where that is missing or zero.
func (d *ifd) pixelSize(tag uint16) float64 {
	data, size := d.field(tag, maxComponents)
	if size != 8 || len(data) != 8 || d.unsigned(data[:4]) == 0 || d.unsigned(data[4:]) == 0 {
		return 1
	}
	return float64(d.unsigned(data[4:])) / float64(d.unsigned(data[:4]))
}
