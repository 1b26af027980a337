package core

import (
	"unsafe"

	"github.com/go-cugl/cugl/internal/builtin/move"
)

// mover holds the kernels of move.cu. They run inside other calls, on
// addresses that those have checked, so they have no launchers.
type mover struct{ move, pour *Kernel }

var surfaceKinds = [...]int32{1: move.Surface1D, 2: move.Surface2D, 3: move.Surface3D}

func endOf(r *Region) move.End {
	if r.place != inArray {
		return move.End{Base: uint64(r.device), Stride: r.stride, Kind: move.Linear}
	}
	end := move.End{Base: uint64(r.array.Surface), Stride: r.stride, Kind: surfaceKinds[r.rank]}
	end.At = [3]int32{int32(r.at[0] * r.element.Size), int32(r.at[1]), int32(r.at[2])}
	if r.array.Layered {
		end.Kind = move.SurfaceLayered
	}
	return end
}

// rowsOf is a box with the rows of r, of width elements that each move as some words.
func rowsOf(r *Region, width, word, words int) move.Box {
	return move.Box{Width: width, Height: r.size[1], Depth: r.size[2], Word: int32(word), Words: int32(words)}
}

func (d *Device) loadMover() (*mover, error) {
	if m := d.mover.Load(); m != nil {
		return m, nil
	}
	var err error
	m := &mover{}
	if m.move, err = d.Builtin(move.Module, "move"); err != nil {
		return nil, err
	}
	if m.pour, err = d.Builtin(move.Module, "pour"); err != nil {
		return nil, err
	}
	d.mover.Store(m)
	return m, nil
}

// move copies between two local regions by kernel, whatever their strides.
func (s *Stream) move(dst, src Region) error {
	size := dst.element.Size
	word := min(dst.alignment(), src.alignment(), size&-size)
	return s.launchMove(endOf(&dst), endOf(&src), rowsOf(&dst, dst.size[0], word, size/word), [16]byte{})
}

func (s *Stream) launchMove(dst, src move.End, box move.Box, constant [16]byte) error {
	m, err := s.device.loadMover()
	if err != nil {
		return err
	}
	block := [3]int{32, 8, 1}
	if box.Height == 1 {
		block = [3]int{256, 1, 1}
	}
	// The kernel strides over whatever the grid does not cover.
	threads := [3]int{min(box.Width, 1<<24), min(box.Height, 1<<15), min(box.Depth, 1<<15)}
	return s.launchInternal(m.move, threads, block, bytesAt(&dst), bytesAt(&src), bytesAt(&box), constant[:])
}

// pours reports whether the 16-byte surface kernel can do a copy. On a card it
// is much faster than the driver's copy into an array.
func (s *Stream) pours(dst, src *Region) bool {
	return dst.place == inArray && dst.rank > 1 && !dst.array.Layered && src.place == inDevice &&
		s.local(dst) && s.local(src) && dst.rowBytes() >= 16 && dst.rowAlignment() == 16 && src.rowAlignment() >= 4
}

func (s *Stream) pour(dst, src *Region) error {
	m, err := s.device.loadMover()
	if err != nil {
		return err
	}
	box := rowsOf(dst, dst.rowBytes()/16, src.rowAlignment(), 0)
	block := [3]int{16, 8, 2}
	if box.Depth == 1 {
		block = [3]int{16, 16, 1}
	}
	to, from := endOf(dst), endOf(src)
	return s.launchInternal(m.pour, [3]int{box.Width, box.Height, box.Depth}, block, bytesAt(&to), bytesAt(&from), bytesAt(&box))
}

func bytesAt[T any](p *T) []byte { return unsafe.Slice((*byte)(unsafe.Pointer(p)), unsafe.Sizeof(*p)) }

// launchInternal runs one of the mover's kernels inside a call that has begun.
func (s *Stream) launchInternal(k *Kernel, threads, block [3]int, args ...[]byte) error {
	if err := s.hold(k.module.life); err != nil {
		return err
	}
	l := k.blankLaunch(s)
	for i, arg := range args {
		copy(l.Params[k.offsets[i]:], arg)
	}
	for i := range 3 {
		l.Grid[i], l.Block[i] = uint32((threads[i]+block[i]-1)/block[i]), uint32(block[i])
	}
	return s.device.context.Launch(s.handle, l)
}
