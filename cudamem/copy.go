package cudamem

import "github.com/go-cugl/cugl/internal/core"

// Copy queues a copy between any two kinds of memory, in any contexts. The ends
// have one size, or one of them is linear, one-dimensional and as long as the
// other. Their elements have the same size and scalar type.
//
// If an end is Go memory, Copy waits for the stream; otherwise it does not.
func Copy(s *Stream, dst, src Memory) error {
	return failed("copy", s.core().Copy(core.RegionOf(dst), core.RegionOf(src)))
}

// CopyNow is [Copy] with no stream to think about: it waits for all the work
// queued on both ends' devices, copies, and waits for the copy.
func CopyNow(dst, src Memory) error {
	return failed("copy", core.CopyNow(core.RegionOf(dst), core.RegionOf(src)))
}

// CopyFlat is [Copy] for count elements in reading order. Each end starts at
// its position, and goes on into its own next row and plane.
func CopyFlat(s *Stream, dst Memory, dstAt Point, src Memory, srcAt Point, count int) error {
	return failed("flat copy", s.core().CopyFlat(core.RegionOf(dst), dstAt.axes(), core.RegionOf(src), srcAt.axes(), count))
}
