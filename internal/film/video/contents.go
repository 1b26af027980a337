package video

import (
	"cmp"
	"encoding/binary"
	"errors"
	"io"
	"math/bits"
	"os"
)

// contents is what a file really holds. ffmpeg cannot be asked: it may have been
// killed, and some versions report success after a write has failed.
type contents struct {
	frames   int   // that are whole
	end      int64 // of the last of them
	finished bool  // the file has its index and duration, and lacks nothing
}

// contentsOf fails rather than take a file that it cannot read for a short one.
func (f *Format) contentsOf(path string) (contents, error) {
	file, err := os.Open(path)
	if err != nil {
		return contents{}, err
	}
	size, err := file.Seek(0, io.SeekEnd)
	t := &tree{file: file, err: err}
	held := f.inspect(t, size)
	return held, cmp.Or(t.err, file.Close())
}

// element is a box of MP4 and QuickTime, or an element of WebM.
type element struct {
	kind       uint32
	start, end int64 // of its content
}

// tree reads nested elements. parse gives the lengths of a header and of the content behind it.
type tree struct {
	file  io.ReaderAt
	parse func(head [16]byte) (kind uint32, header, content int64)
	err   error // of the first read that failed
}

// at pads with zeros what is past the end.
func (t *tree) at(offset int64) (head [16]byte) {
	if _, err := t.file.ReadAt(head[:], offset); !errors.Is(err, io.EOF) {
		t.err = cmp.Or(t.err, err)
	}
	return head
}

func (t *tree) elementAt(offset int64) (e element, ok bool) {
	kind, header, content := t.parse(t.at(offset))
	e = element{kind, offset + header, offset + header + content}
	return e, header > 0 && content >= 0 && e.end >= e.start
}

// walk visits the children of parent that are whole, and reports whether they fill it.
func (t *tree) walk(parent element, visit func(element)) bool {
	for offset := parent.start; offset < parent.end; {
		e, ok := t.elementAt(offset)
		if !ok || e.end > parent.end {
			return false
		}
		visit(e)
		offset = e.end
	}
	return true
}

// find visits the elements at a path of kinds below parent.
func (t *tree) find(parent element, visit func(element), path ...uint32) {
	if len(path) == 0 {
		visit(parent)
		return
	}
	t.walk(parent, func(e element) {
		if e.kind == path[0] {
			t.find(e, visit, path[1:]...)
		}
	})
}

func box(name string) uint32 { return binary.BigEndian.Uint32([]byte(name)) }

func parseBox(head [16]byte) (kind uint32, header, content int64) {
	size, header := int64(binary.BigEndian.Uint32(head[:])), 8
	if size == 1 {
		size, header = int64(binary.BigEndian.Uint64(head[8:])), 16
	}
	return binary.BigEndian.Uint32(head[4:]), header, size - header
}

// inspectBoxes counts the frames that an index or a fragment's header announces, once their data has followed.
func inspectBoxes(t *tree, size int64) (c contents) {
	t.parse = parseBox
	announced, indexed := 0, false
	countAt := func(offset int) func(element) {
		return func(e element) {
			head := t.at(e.start)
			announced += int(binary.BigEndian.Uint32(head[offset:]))
		}
	}
	whole := t.walk(element{end: size}, func(e element) {
		switch e.kind {
		case box("moov"):
			t.find(e, countAt(8), box("trak"), box("mdia"), box("minf"), box("stbl"), box("stsz"))
			indexed = announced > 0
		case box("moof"):
			t.find(e, countAt(4), box("traf"), box("trun"))
		case box("mdat"):
			c.frames, c.end = announced, e.end
		}
	})
	c.finished = whole && indexed
	return c
}

// Matroska's element IDs.
const (
	idInfo        = 0x1549A966
	idDuration    = 0x4489
	idCluster     = 0x1F43B675
	idSimpleBlock = 0xA3
	idBlockGroup  = 0xA0
)

// parseEBML reads two numbers, each of which gives its length by its leading zeros.
func parseEBML(head [16]byte) (kind uint32, header, content int64) {
	idBytes := bits.LeadingZeros8(head[0]) + 1
	if idBytes > 4 || head[idBytes] == 0 {
		return 0, 0, 0
	}
	sizeBytes := bits.LeadingZeros8(head[idBytes]) + 1
	size := binary.BigEndian.Uint64(head[idBytes:]) << sizeBytes >> (64 - 7*sizeBytes)
	return binary.BigEndian.Uint32(head[:]) >> (32 - 8*idBytes), int64(idBytes + sizeBytes), int64(size)
}

// inspectWebM relies on the segment's size and the duration being written last.
func inspectWebM(t *tree, size int64) (c contents) {
	t.parse = parseEBML
	timed := false
	header, _ := t.elementAt(0)
	segment, ok := t.elementAt(header.end)
	if !ok {
		return c
	}
	whole := t.walk(element{start: segment.start, end: size}, func(e element) {
		switch e.kind {
		case idInfo:
			t.find(e, func(element) { timed = true }, idDuration)
		case idCluster:
			c.end = e.end
			t.walk(e, func(block element) {
				if block.kind == idSimpleBlock || block.kind == idBlockGroup {
					c.frames++
				}
			})
		}
	})
	c.finished = whole && timed && segment.end == size
	return c
}
