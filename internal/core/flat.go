package core

import "fmt"

// CopyFlat copies count elements in reading order, each end going on into its
// own next row and plane.
func (s *Stream) CopyFlat(dst Region, dstAt [3]int, src Region, srcAt [3]int, count int) error {
	if err := s.begin(); err != nil {
		return err
	}
	defer s.end()
	if err := s.holdEnds(&dst, &src); err != nil {
		return err
	}
	if count < 0 {
		return fmt.Errorf("%w: the count %d is negative", ErrSize, count)
	}
	to, err := cutRun(dst, dstAt, count)
	if err != nil {
		return fmt.Errorf("destination: %w", err)
	}
	from, err := cutRun(src, srcAt, count)
	if err != nil {
		return fmt.Errorf("source: %w", err)
	}
	for i := range to.count {
		for j := range from.count {
			if overlaps(&to.boxes[i], &from.boxes[j]) {
				return ErrOverlap
			}
		}
	}
	switch {
	case count == 0:
	case src.Contiguous():
		err = s.scatter(&to, from.boxes[0])
	case dst.Contiguous():
		err = s.gather(to.boxes[0], &from)
	default:
		// The two wrap at different places, so go through memory that has no rows.
		var line Region
		if line, err = s.temporary(dst.element, [3]int{count, 1, 1}); err == nil {
			err = s.gather(line, &from)
		}
		if err == nil {
			err = s.scatter(&to, line)
		}
	}
	return s.device.Explain(err)
}

// run is elements in reading order, as boxes: at most the rest of a row, the
// rest of a plane, whole planes, whole rows and the start of a row.
type run struct {
	boxes [5]Region
	count int
}

func cutRun(r Region, at [3]int, count int) (run run, err error) {
	inside := true
	for i, n := range r.size {
		inside = inside && at[i] >= 0 && at[i] < max(n, 1)
	}
	w, h := r.size[0], r.size[1]
	first := (at[2]*h+at[1])*w + at[0]
	if !inside || count > r.Len()-first {
		return run, fmt.Errorf("%w: %d elements from (%d, %d, %d) do not fit in %s",
			ErrBounds, count, at[0], at[1], at[2], sizeText(r.size, r.rank))
	}
	if r.Contiguous() {
		r, w, h = r.reshaped([3]int{r.Len(), 1, 1}, 1), r.Len(), 1
	}
	for i, end := first, first+count; i < end; run.count++ {
		at, left := [3]int{i % w, i / w % h, i / w / h}, end-i
		size := [3]int{w, h, left / (w * h)}
		if at[0] > 0 || left < w {
			size = [3]int{min(w-at[0], left), 1, 1}
		} else if at[1] > 0 || left < w*h {
			size = [3]int{w, min(h-at[1], left/w), 1}
		}
		run.boxes[run.count] = r.box(at, size)
		i += size[0] * size[1] * size[2]
	}
	return run, nil
}

// pair calls f with each box of the run and the part of line that matches it.
func (run *run) pair(line Region, f func(box, part Region) error) error {
	first := 0
	for _, box := range run.boxes[:run.count] {
		part := line.box([3]int{first}, [3]int{box.Len(), 1, 1}).reshaped(box.size, 3)
		if err := f(box, part); err != nil {
			return err
		}
		first += box.Len()
	}
	return nil
}

func (s *Stream) scatter(to *run, line Region) error {
	return to.pair(line, func(box, part Region) error { return s.transfer(box, part) })
}

func (s *Stream) gather(line Region, from *run) error {
	return from.pair(line, func(box, part Region) error { return s.transfer(part, box) })
}
