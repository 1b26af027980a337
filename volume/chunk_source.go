package volume

import (
	"runtime"

	"github.com/go-cugl/cugl/internal/hostmem"
	"github.com/go-cugl/cugl/volume/internal/chunked"
)

const (
	maxFrameChunks = 1 << 30
	// maxAheadBytes bounds what is decoded before it is asked for.
	maxAheadBytes = 2 << 30
	// noAxis stands for an index axis or a time axis that the array lacks.
	noAxis = -1
)

// span is a box of x, y, z and frames.
type span struct{ start, count [4]int }

// chunkSource reads one channel of a chunked array. A slab or frame often ends
// inside its chunks, so it keeps the rest of them for the reads that follow.
type chunkSource struct {
	array   *chunked.Array
	axes    [4]int // the array's axes that are x, y, z and time
	corner  []int  // the array's index of the first voxel
	size    [4]int
	chunk   [4]int
	stored  Type
	typ     Type // of the voxels, which differs where mask needs room for NaN
	mask    *valueMask
	release func() // may be nil

	aheadBytes int // the most that ahead may hold
	ahead      span
	aheadData  []byte
	last       struct{ frame, z int } // where the last slab ended
	hasRead    bool
}

func newChunkSource(array *chunked.Array, stored Type, axes [4]int, corner []int) (*chunkSource, error) {
	s := &chunkSource{array: array, axes: axes, corner: corner, stored: stored, typ: stored}
	s.aheadBytes = int(min(maxAheadBytes, hostmem.Free().Bytes/8))
	for i, axis := range axes {
		if s.size[i], s.chunk[i] = 1, 1; axis != noAxis {
			s.size[i], s.chunk[i] = array.Shape[axis], min(array.Shape[axis], array.Chunk[axis])
		}
	}
	if n := s.chunksAlong(0) * s.chunksAlong(1) * s.chunksAlong(2); n > maxFrameChunks {
		return nil, tooLarge("%d chunks in a frame; the limit is %d", n, maxFrameChunks)
	}
	return s, nil
}

func (s *chunkSource) close() {
	s.ahead, s.aheadData = span{}, nil
	if s.release != nil {
		s.release()
	}
}

func (s *chunkSource) chunksAlong(i int) int { return (s.size[i] + s.chunk[i] - 1) / s.chunk[i] }
func (s *chunkSource) planeBytes() int       { return s.size[0] * s.size[1] * s.typ.Size() }

// chunkEnd returns where the nth chunk from a position along an axis ends.
func (s *chunkSource) chunkEnd(i, position, n int) int {
	return min(s.size[i], (position/s.chunk[i]+n)*s.chunk[i])
}

// workers is the number of cores, or fewer if their buffers, each of which
// holds a chunk before and after decoding, would be large beside a frame.
func (s *chunkSource) workers() int {
	room := min(s.aheadBytes, s.planeBytes()*s.size[2]/10+56<<20)
	return min(runtime.GOMAXPROCS(0), max(2, room/(2*s.array.ChunkBytes())))
}

// busyLayers returns how many layers of a box's chunks give every worker one.
func (s *chunkSource) busyLayers(box Box) int {
	perLayer := 1
	for i := range 2 {
		perLayer *= (box.Max[i]-1)/s.chunk[i] - box.Min[i]/s.chunk[i] + 1
	}
	return (s.workers() + perLayer - 1) / perLayer
}

func (s *chunkSource) readPlanes(out *sink, frame, z0, z1 int) error {
	box := Box{[3]int{0, 0, z0}, [3]int{s.size[0], s.size[1], z1}}
	ascending := z0 == 0 || s.last.frame == frame && s.last.z == z0
	if s.hasRead && frame != s.last.frame && z0 == 0 && s.kept(frame, 0) == 0 {
		s.keepFrames(frame)
	}
	s.hasRead, s.last.frame, s.last.z = true, frame, z1
	for z := z0; z < z1; z = box.Max[2] {
		box.Min[2], box.Max[2] = z, z1
		end := s.chunkEnd(2, z, s.busyLayers(box))
		if ascending && end > z1 && s.kept(frame, z) == 0 {
			s.keepPlanes(frame, z, z1, end)
		}
		if n := s.kept(frame, z); n > 0 {
			box.Max[2] = min(z1, z+n, z+max(1, chunkBytes/s.planeBytes()))
			at := (frame-s.ahead.start[3])*s.ahead.count[2] + z - s.ahead.start[2]
			copy(out.next(int64((box.Max[2]-z)*s.planeBytes())), s.aheadData[at*s.planeBytes():])
			continue
		}
		if ascending && end <= z1 && z1 < s.size[2] {
			box.Max[2] = z1 / s.chunk[2] * s.chunk[2]
		}
		if err := s.readBox(out, frame, box); err != nil {
			return err
		}
	}
	if z1 == s.size[2] && s.ahead.count[3] == 1 {
		s.ahead, s.aheadData = span{}, nil
	}
	return nil
}

// kept returns how many planes from z on are decoded already.
func (s *chunkSource) kept(frame, z int) int {
	frame, z = frame-s.ahead.start[3], z-s.ahead.start[2]
	if frame < 0 || frame >= s.ahead.count[3] || z < 0 || z >= s.ahead.count[2] {
		return 0
	}
	return s.ahead.count[2] - z
}

// keepPlanes decodes planes [z, end), or those that fit if they pass needed.
func (s *chunkSource) keepPlanes(frame, z, needed, end int) {
	if fit := z + s.aheadBytes/s.planeBytes(); fit < end {
		if end = fit / s.chunk[2] * s.chunk[2]; end < needed {
			end = fit
		}
	}
	if end > needed {
		s.keep(span{[4]int{0, 0, z, frame}, [4]int{s.size[0], s.size[1], end - z, 1}})
	}
}

// keepFrames decodes the frames that share this one's chunks, or those that
// fit. It waits for a second frame, since many files are opened for one.
func (s *chunkSource) keepFrames(frame int) {
	first, end := frame/s.chunk[3]*s.chunk[3], s.chunkEnd(3, frame, 1)
	if fit := s.aheadBytes / (s.planeBytes() * s.size[2]); end-first > fit {
		first, end = frame, min(end, frame+fit)
	}
	if end-first > 1 {
		s.keep(span{[4]int{0, 0, 0, first}, [4]int{s.size[0], s.size[1], s.size[2], end - first}})
	}
}

// keep decodes a span for later. After a failure it stops reading ahead, so
// that a damaged chunk fails only the reads that need it.
func (s *chunkSource) keep(next span) {
	n := chunked.Product(next.count[:]) * s.typ.Size()
	if cap(s.aheadData) < n {
		s.aheadData = nil // so that the collector can take it first
		s.aheadData = alignedBytes(int64(n))
	}
	s.ahead, s.aheadData = next, s.aheadData[:n]
	if s.decode(s.aheadData, next, s.workers()) != nil {
		s.ahead, s.aheadData, s.aheadBytes = span{}, nil, 0
	}
}

// readBox goes some layers of chunks at a time, so that progress is reported
// and memory follows the data that has been decoded.
func (s *chunkSource) readBox(out *sink, frame int, box Box) error {
	size := box.size()
	planeBytes := size[0] * size[1] * s.typ.Size()
	layers := max(s.busyLayers(box), freeBytes/(planeBytes*s.chunk[2]))
	for z := box.Min[2]; z < box.Max[2]; z += size[2] {
		size[2] = min(box.Max[2], s.chunkEnd(2, z, layers)) - z
		part := span{[4]int{box.Min[0], box.Min[1], z, frame}, [4]int{size[0], size[1], size[2], 1}}
		if err := s.decode(out.next(int64(size[2]*planeBytes)), part, s.workers()); err != nil {
			return err
		}
	}
	return nil
}

func (s *chunkSource) decode(dst []byte, part span, workers int) error {
	n := len(s.corner)
	box := chunked.Box{Start: make([]int, n), Count: make([]int, n), Strides: make([]int, n)}
	for axis, at := range s.corner {
		box.Start[axis], box.Count[axis] = at, 1
	}
	values := 1
	for i, axis := range s.axes {
		if axis != noAxis {
			box.Start[axis], box.Count[axis], box.Strides[axis] = part.start[i], part.count[i], values
			values *= part.count[i]
		}
	}
	stored := dst[len(dst)-values*s.stored.Size():]
	if err := s.array.Read(stored, box, workers); err != nil {
		return err
	}
	s.toVoxels(dst, stored)
	return nil
}

// toVoxels fills dst from the stored values that lie at its end.
func (s *chunkSource) toVoxels(dst, stored []byte) {
	if s.array.BigEndian {
		swapBytes(stored, s.stored.Size())
	}
	if s.mask != nil {
		s.mask.apply(dst, s.typ, stored, s.stored)
	}
}
