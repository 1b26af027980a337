package core

import "fmt"

// Sub is a box within r. A size of 0 means 1 along the axes that r lacks.
func (r Region) Sub(at, size [3]int) Region {
	if err := r.usable(nil); err != nil {
		return Failed(err)
	}
	for i := range size {
		if i >= r.rank && size[i] == 0 {
			size[i] = 1
		}
	}
	for i := range size {
		if at[i] < 0 || size[i] < 0 || at[i] > r.size[i] || size[i] > r.size[i]-at[i] {
			rank := max(r.rank, i+1)
			return Failed(fmt.Errorf("%w: %s elements at (%d, %d, %d) do not fit in %s",
				ErrBounds, sizeText(size, rank), at[0], at[1], at[2], sizeText(r.size, rank)))
		}
	}
	return r.box(at, size)
}

// Slice is the elements from one x up to another, in every row.
func (r Region) Slice(from, to int) Region {
	return r.Sub([3]int{from}, [3]int{to - from, r.size[1], r.size[2]})
}

// Reshape sees evenly spaced elements as a box that holds as many.
func (r Region) Reshape(size [3]int) Region {
	if err := r.usable(nil); err != nil {
		return Failed(err)
	}
	full, rank, err := Shape(size, r.element)
	switch {
	case err != nil:
		return Failed(err)
	case !r.even():
		return Failed(fmt.Errorf("%w: only linear memory with no gaps between rows can be reshaped", ErrWrongMemory))
	case full[0]*full[1]*full[2] != r.Len():
		return Failed(fmt.Errorf("%w: %d elements cannot be reshaped to %s", ErrSize, r.Len(), sizeText(full, rank)))
	}
	return r.reshaped(full, rank)
}

func (r Region) reshaped(size [3]int, rank int) Region {
	r.size, r.rank = size, rank
	r.stride[1] = r.stride[0] * size[0]
	r.stride[2] = r.stride[1] * size[1]
	return r
}

// Reinterpret cuts each row's bytes into elements of another type.
func (r Region) Reinterpret(e *Element) Region {
	if err := r.retypable(e); err != nil {
		return Failed(err)
	}
	switch row := r.rowBytes(); {
	case !r.denseRows() && e.Size != r.element.Size:
		return Failed(fmt.Errorf("%w: a field of %s cannot be recut as %s", ErrElement, r.element.Name, e.Name))
	case row%e.Size != 0:
		return Failed(fmt.Errorf("%w: a row of %d bytes is no whole number of %s", ErrElement, row, e.Name))
	case e.Size != r.element.Size:
		r.size[0], r.stride[0] = row/e.Size, e.Size
	}
	return r.retyped(e)
}

// Field is the part of every element that starts offset bytes into it.
func (r Region) Field(e *Element, offset int) Region {
	if err := r.retypable(e); err != nil {
		return Failed(err)
	}
	if offset < 0 || offset > r.element.Size-e.Size {
		return Failed(fmt.Errorf("%w: a %s at byte %d is not inside a %s", ErrBounds, e.Name, offset, r.element.Name))
	}
	if r.Len() > 0 {
		r.advance(offset)
	}
	return r.retyped(e)
}

func (r *Region) retypable(e *Element) error {
	if err := r.usable(nil); err != nil {
		return err
	}
	if r.place == inArray {
		return fmt.Errorf("%w: an array keeps its element type; reinterpret the other end", ErrWrongMemory)
	}
	return e.Err
}

func (r Region) retyped(e *Element) Region {
	if r.Len() > 0 && r.alignment() < e.Align {
		return Failed(fmt.Errorf("%w: %s needs %d-byte alignment and this memory has %d", ErrAlignment, e.Name, e.Align, r.alignment()))
	}
	r.element = e
	return r
}

// alignment is the largest power of two up to 16 that divides the address of
// every element.
func (r *Region) alignment() int {
	mask := r.rowAlignment()
	if r.size[0] > 1 {
		mask |= r.stride[0]
	}
	return mask & -mask
}

// rowAlignment is the same for the start of every row.
func (r *Region) rowAlignment() int {
	mask := 16
	if r.place == inArray {
		mask |= r.at[0] * r.element.Size
		return mask & -mask
	}
	mask |= r.address()
	for i := 1; i < 3; i++ {
		if r.size[i] > 1 {
			mask |= r.stride[i]
		}
	}
	return mask & -mask
}
