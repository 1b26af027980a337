package core

import (
	"fmt"
	"math"

	"github.com/go-cugl/cugl/internal/driver"
)

// Copy queues a copy between any two regions of one shape. A one-dimensional
// end takes the shape of the other.
func (s *Stream) Copy(dst, src Region) error {
	if err := s.begin(); err != nil {
		return err
	}
	defer s.end()
	if err := s.holdEnds(&dst, &src); err != nil {
		return err
	}
	switch {
	case dst.size == src.size:
	case dst.Len() == src.Len() && src.rank == 1 && src.place != inArray:
		src = src.reshaped(dst.size, dst.rank)
	case dst.Len() == src.Len() && dst.rank == 1 && dst.place != inArray:
		dst = dst.reshaped(src.size, src.rank)
	default:
		return fmt.Errorf("%w: the destination is %s and the source %s",
			ErrSize, sizeText(dst.size, dst.rank), sizeText(src.size, src.rank))
	}
	if dst.Len() == 0 {
		return nil
	}
	if overlaps(&dst, &src) {
		return ErrOverlap
	}
	return s.device.Explain(s.transfer(dst, src))
}

func (s *Stream) holdEnds(dst, src *Region) error {
	if err := s.holdDestination(dst); err != nil {
		return err
	}
	if err := s.holdRegion(src); err != nil {
		return fmt.Errorf("source: %w", err)
	}
	if d, e := dst.element, src.element; !d.Matches(e) {
		return fmt.Errorf("%w: the destination holds %s (%d bytes) and the source %s (%d bytes); Reinterpret one to copy their bits",
			ErrElement, d.Name, d.Size, e.Name, e.Size)
	}
	return nil
}

func (s *Stream) holdDestination(dst *Region) error {
	err := s.holdRegion(dst)
	if err == nil && dst.readOnly {
		err = ErrReadOnly
	}
	if err != nil {
		return fmt.Errorf("destination: %w", err)
	}
	return nil
}

// transfer picks the way to move two checked regions of one size.
func (s *Stream) transfer(dst, src Region) error {
	switch {
	case dst.Contiguous() && src.Contiguous():
		return s.driverCopy(&dst, &src, [3]int{dst.Len() * dst.element.Size, 1, 1})
	case !dst.denseRows() || !src.denseRows():
		return s.transferStrided(dst, src)
	case s.pours(&dst, &src):
		// pour takes whole 16-byte words, and move the columns left over.
		width := dst.rowBytes() &^ 15 / dst.element.Size
		if err := s.pour(&dst, &src); err != nil || width == dst.size[0] {
			return err
		}
		at, rest := [3]int{width}, [3]int{dst.size[0] - width, dst.size[1], dst.size[2]}
		return s.move(dst.box(at, rest), src.box(at, rest))
	case max(dst.stride[1], src.stride[1]) > math.MaxInt32 && dst.size[1]*dst.size[2] > 1:
		return eachRow(dst, src, s.transfer) // past the driver's largest pitch
	}
	return s.driverCopy(&dst, &src, [3]int{dst.rowBytes(), dst.size[1], dst.size[2]})
}

// transferStrided moves regions whose elements do not touch.
func (s *Stream) transferStrided(dst, src Region) error {
	if s.local(&dst) && s.local(&src) {
		return s.move(dst, src)
	}
	if dst.place == inArray || src.place == inArray {
		between, err := s.temporary(dst.element, dst.size)
		if err == nil {
			err = s.transfer(between, src)
		}
		if err != nil {
			return err
		}
		return s.transfer(dst, between)
	}
	if dst.even() && src.even() {
		line := [3]int{dst.Len(), 1, 1}
		dst, src = dst.reshaped(line, 1), src.reshaped(line, 1)
	}
	// To the driver, each row is a column one element wide.
	return eachRow(dst, src, func(dst, src Region) error {
		column := [3]int{1, dst.size[0], 1}
		dst.size, dst.stride[1] = column, dst.stride[0]
		src.size, src.stride[1] = column, src.stride[0]
		return s.driverCopy(&dst, &src, [3]int{dst.element.Size, column[1], 1})
	})
}

func eachRow(dst, src Region, f func(dst, src Region) error) error {
	row := [3]int{dst.size[0], 1, 1}
	for z := range dst.size[2] {
		for y := range dst.size[1] {
			if err := f(dst.box([3]int{0, y, z}, row), src.box([3]int{0, y, z}, row)); err != nil {
				return err
			}
		}
	}
	return nil
}

// local reports whether r is in the memory of the stream's own context.
func (s *Stream) local(r *Region) bool { return r.place >= inDevice && r.life.device.Same(s.device) }

func (s *Stream) driverCopy(dst, src *Region, size [3]int) error {
	op := driver.Copy{
		Dst: s.driverEnd(dst, size), Src: s.driverEnd(src, size), Size: size,
		Wait: dst.place == inGo || src.place == inGo,
	}
	op.Peer = op.Dst.Context != s.device.handle || op.Src.Context != s.device.handle
	return s.device.context.Copy(s.handle, op)
}

func (s *Stream) driverEnd(r *Region, size [3]int) driver.End {
	end := driver.End{Context: s.device.handle}
	if r.place >= inDevice {
		end.Context = r.life.device.handle
	}
	if r.place == inArray {
		end.Array, end.At = r.array.Handle, [3]int{r.at[0] * r.element.Size, r.at[1], r.at[2]}
		return end
	}
	end.Host, end.Device, end.Pitch, end.Rows = r.host, r.device, size[0], size[1]
	if size[1] > 1 || size[2] > 1 {
		end.Pitch = r.stride[1]
	}
	if size[2] > 1 {
		end.Rows = r.stride[2] / r.stride[1]
	}
	return end
}

// CopyNow waits for the work queued on both ends' devices, copies, and waits.
func CopyNow(dst, src Region) error {
	var d *Device
	for _, r := range []*Region{&src, &dst} {
		if err := r.Err(); err != nil {
			return err
		}
		if r.life == nil {
			continue
		}
		if err := r.life.device.Sync(); err != nil {
			return err
		}
		d = r.life.device
	}
	if d == nil {
		return fmt.Errorf("%w: both ends are Go memory; use Copy on a stream, or the built-in copy", ErrWrongMemory)
	}
	// Mapped memory can be used only on its mapping's stream.
	s, err := d.Helper()
	for _, r := range []*Region{&src, &dst} {
		if r.lease != nil {
			s = r.lease.stream.Load()
		}
	}
	if err == nil {
		err = s.Copy(dst, src)
	}
	if err != nil {
		return err
	}
	return s.Sync()
}
