package volume

import (
	"errors"
	"io"

	"github.com/klauspost/compress/gzip"

	"github.com/go-cugl/cugl/internal/reading"
)

// stream gives random access to decoded bytes that are stored as parts of one
// size: a single region, a list of files, or the pages of a TIFF. It keeps its
// place, so that reading forward never decodes anything twice.
type stream struct {
	partSize int64
	regions  []region // nil where openPart finds the parts itself
	openPart func(part int) (io.ReadCloser, error)
	// verified says that file sizes have shown every byte to exist.
	verified bool
	// checksummed says that each part ends with a checksum.
	checksummed bool
	// exact forbids more data before that checksum.
	exact bool

	reader   io.ReadCloser
	part     int
	position int64 // within part
}

// newStream spreads size bytes evenly over regions that share an encoding.
func newStream(size int64, regions ...region) (*stream, error) {
	partSize := size / int64(len(regions))
	for _, r := range regions {
		if err := r.check(partSize); err != nil {
			return nil, err
		}
	}
	e := regions[0].encoding
	return &stream{
		partSize:    partSize,
		regions:     regions,
		verified:    e == plain,
		checksummed: e == gzipped || e == zlibbed || e == bzipped,
		exact:       regions[0].exact,
		openPart:    func(part int) (io.ReadCloser, error) { return regions[part].open(partSize) },
	}, nil
}

// fork returns a stream of the same bytes with a place of its own, for another goroutine.
func (s *stream) fork() *stream {
	return &stream{partSize: s.partSize, openPart: s.openPart, verified: s.verified, checksummed: s.checksummed, exact: s.exact}
}

func (s *stream) readAt(dst []byte, offset int64) error {
	for len(dst) > 0 {
		position := offset % s.partSize
		n := min(int64(len(dst)), s.partSize-position)
		if err := s.readPart(dst[:n], int(offset/s.partSize), position); err != nil {
			s.close()
			return reading.Classify(err)
		}
		dst, offset = dst[n:], offset+n
	}
	return nil
}

func (s *stream) readPart(dst []byte, part int, position int64) error {
	if err := s.seek(part, position); err != nil {
		return err
	}
	n, err := io.ReadFull(s.reader, dst)
	s.position = position + int64(n)
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		return truncated("the data ends after %d of %d bytes", s.position, s.partSize)
	}
	if err != nil || s.position < s.partSize {
		return err
	}
	defer s.close()
	if decoded, ok := s.reader.(readCloser); ok {
		if numbers, ok := decoded.Reader.(*numberReader); ok {
			return numbers.checkEnd()
		}
	}
	if !s.checksummed {
		return nil
	}
	// A decompressor tests its checksum only when asked for more. Padding
	// after a gzip member is harmless.
	extra, err := io.CopyN(io.Discard, s.reader, reading.BufferBytes)
	if extra > 0 && s.exact {
		return corrupt("more data than the %d bytes that the dimensions and type take", s.partSize)
	}
	if errors.Is(err, io.EOF) || errors.Is(err, gzip.ErrHeader) {
		return nil
	}
	return err
}

func (s *stream) seek(part int, position int64) error {
	if _, canSeek := s.reader.(io.Seeker); s.reader == nil || part != s.part || position < s.position && !canSeek {
		s.close()
		reader, err := s.openPart(part)
		if err != nil {
			return err
		}
		s.reader, s.part, s.position = reader, part, 0
	}
	var err error
	if seeker, ok := s.reader.(io.Seeker); ok {
		_, err = seeker.Seek(position, io.SeekStart)
	} else if position > s.position {
		_, err = io.CopyN(io.Discard, s.reader, position-s.position)
	}
	return err
}

func (s *stream) close() {
	if s.reader != nil {
		release(s.reader)
		s.reader = nil
	}
}
