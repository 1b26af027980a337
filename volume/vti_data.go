package volume

import (
	"bufio"
	"bytes"
	"encoding/base64"
	"encoding/binary"
	"errors"
	"io"
	"strings"

	"github.com/klauspost/compress/zlib"
)

// vtiBinary is one array in VTK's binary form: counts, then plain bytes or
// zlib blocks, all perhaps in base64.
type vtiBinary struct {
	path                         string
	offset, size                 int64
	base64, compressed, bigOrder bool
	countBytes                   int
}

// values locates the size bytes of an array, and checks its counts.
func (doc *vtiDocument) values(path string, a *vtiArray, t Type, size int64) (array, error) {
	b := vtiBinary{path: path, offset: a.textOffset, size: size, base64: true}
	format := fieldKey(a.text("format"))
	switch format {
	case "ascii", "binary":
	case "appended":
		offset := int64(a.integer("offset", -1))
		if offset < 0 || offset > maxBytes || doc.appendedOffset == 0 {
			return array{}, corrupt("array %.40q has offset %.40q into missing AppendedData", a.text("Name"), a.text("offset"))
		}
		b.offset, b.base64 = doc.appendedOffset+offset, doc.appendedBase64
	default:
		return array{}, unsupported("DataArray format %.40q", format)
	}
	if b.offset == 0 {
		return array{}, truncated("array %.40q is empty", a.text("Name"))
	}
	if format == "ascii" {
		s, err := newStream(size, region{path: path, offset: b.offset, encoding: numberText, textType: t})
		return array{stream: s, typ: t}, err
	}
	if err := b.configure(&doc.file); err != nil {
		return array{}, err
	}
	s, err := b.stream()
	return array{stream: s, typ: t, bigEndian: b.bigOrder}, err
}

func (b *vtiBinary) configure(file *fields) error {
	order := fieldKey(file.text("byte_order"))
	if b.bigOrder = order == "bigendian"; !b.bigOrder && order != "littleendian" && order != "" {
		return corrupt("byte_order is %.40q", file.text("byte_order"))
	}
	b.countBytes = map[string]int{"": 4, "uint32": 4, "uint64": 8}[fieldKey(file.text("header_type"))]
	if b.countBytes == 0 {
		return unsupported("header_type %.40q", file.text("header_type"))
	}
	compressor := file.text("compressor")
	if b.compressed = compressor != ""; b.compressed && !strings.EqualFold(compressor, "vtkZLibDataCompressor") {
		return unsupported("compressor %.40q; save with zlib or none", compressor)
	}
	return nil
}

func (b *vtiBinary) stream() (*stream, error) {
	stored := region{path: b.path, offset: b.offset + int64(b.countBytes)}
	if b.compressed {
		stored.encoding = zlibbed
	}
	trial, err := b.open(0)
	if err != nil {
		return nil, readFailure(err)
	}
	release(trial)
	s, err := newStream(b.size, stored)
	if err == nil && (b.compressed || b.base64) {
		s.openPart, s.verified = b.open, false
	}
	return s, err
}

func (b *vtiBinary) open(int) (io.ReadCloser, error) {
	file, err := openRegular(b.path)
	if err != nil {
		return nil, err
	}
	in := readerFrom(file, b.offset)
	if b.base64 {
		in = bufio.NewReader(&base64Reader{text: withoutSpace{in}})
	}
	values, err := b.readCounts(in)
	if err != nil {
		release(file)
		return nil, err
	}
	return readCloser{values, file}, nil
}

// readCounts checks the counts before the values, and returns the values.
func (b *vtiBinary) readCounts(in *bufio.Reader) (io.Reader, error) {
	var err error
	next := func() int64 {
		var raw [8]byte
		if err == nil {
			_, err = io.ReadFull(in, raw[:b.countBytes])
		}
		if b.bigOrder {
			swapBytes(raw[:], b.countBytes)
		}
		return int64(min(binary.LittleEndian.Uint64(raw[:]), 1<<62))
	}
	first := next()
	if !b.compressed {
		if err == nil && first != b.size {
			err = corrupt("an array has %d bytes where its extent needs %d", first, b.size)
		}
		return in, err
	}
	blocks, blockSize, lastSize := first, next(), next()
	if lastSize == 0 {
		lastSize = blockSize
	}
	if err != nil {
		return nil, err
	}
	if blockSize == 0 || blocks != (b.size+blockSize-1)/blockSize || lastSize != b.size-(blocks-1)*blockSize {
		return nil, corrupt("an array has %d blocks of %d bytes where its extent needs %d bytes", blocks, blockSize, b.size)
	}
	r := &blockReader{in: in, blockSize: blockSize, left: b.size}
	for int64(len(r.stored)) < blocks && err == nil {
		r.stored = append(r.stored, next())
	}
	return r, err
}

// blockReader joins zlib blocks of known sizes.
type blockReader struct {
	in              io.Reader
	stored          []int64 // compressed sizes of the blocks not yet begun
	blockSize, left int64
	inBlock         int64 // decoded bytes still due from this block
	block           io.LimitedReader
	inflater        inflater
}

func (r *blockReader) Read(p []byte) (int, error) {
	if r.left == 0 {
		return 0, io.EOF
	}
	if r.inBlock == 0 {
		if _, err := io.Copy(io.Discard, &r.block); err != nil {
			return 0, err
		}
		r.block, r.stored = io.LimitedReader{R: r.in, N: r.stored[0]}, r.stored[1:]
		if err := r.inflater.reset(&r.block); err != nil {
			return 0, err
		}
		r.inBlock = min(r.blockSize, r.left)
	}
	n, err := io.ReadFull(r.inflater, p[:min(int64(len(p)), r.inBlock)])
	r.inBlock, r.left = r.inBlock-int64(n), r.left-int64(n)
	if err == nil && r.inBlock == 0 {
		if err = r.inflater.finish(); err != nil {
			return 0, err // io.ReadFull drops an error that comes with enough bytes
		}
	}
	return n, err
}

// inflater decodes one zlib block after another without making garbage.
type inflater struct {
	io.ReadCloser
	buffered *bufio.Reader
}

func (z *inflater) reset(in io.Reader) (err error) {
	if z.buffered == nil {
		z.buffered = bufio.NewReader(nil)
	}
	z.buffered.Reset(in)
	if z.ReadCloser != nil {
		return z.ReadCloser.(zlib.Resetter).Reset(z.buffered, nil)
	}
	z.ReadCloser, err = zlib.NewReader(z.buffered)
	return err
}

// finish reads on to the block's checksum.
func (z *inflater) finish() error {
	if _, err := io.CopyN(io.Discard, z.ReadCloser, bufferBytes); !errors.Is(err, io.EOF) {
		return err
	}
	return nil
}

// base64Reader decodes up to the next XML tag. Unlike the standard decoder it
// goes on after padding, since VTK encodes counts and values separately.
type base64Reader struct {
	text    io.Reader
	encoded [4096]byte
	decoded [3072]byte
	pending []byte
	err     error
}

func (r *base64Reader) Read(p []byte) (int, error) {
	for len(r.pending) == 0 {
		if r.err != nil {
			return 0, r.err
		}
		r.fill()
	}
	n := copy(p, r.pending)
	r.pending = r.pending[n:]
	return n, nil
}

func (r *base64Reader) fill() {
	n, err := io.ReadFull(r.text, r.encoded[:])
	text, _, ended := bytes.Cut(r.encoded[:n], []byte("<"))
	if r.err = err; ended {
		r.err = io.EOF
	}
	length := 0
	for text = text[:len(text)&^3]; len(text) > 0; {
		end := len(text)
		if padding := bytes.IndexByte(text, '='); padding >= 0 {
			end = padding&^3 + 4
		}
		n, err := base64.StdEncoding.Decode(r.decoded[length:], text[:end])
		length, text = length+n, text[end:]
		if err != nil {
			r.err = corrupt("the data is not base64")
			break
		}
	}
	r.pending = r.decoded[:length]
}
