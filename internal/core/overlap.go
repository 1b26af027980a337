package core

// overlaps reports exactly whether two regions, neither empty, share a byte.
func overlaps(a, b *Region) bool {
	if a.place == inArray || b.place == inArray {
		if a.place != b.place || a.array.Handle != b.array.Handle {
			return false
		}
		for i := range a.at {
			if a.at[i] >= b.at[i]+b.size[i] || b.at[i] >= a.at[i]+a.size[i] {
				return false
			}
		}
		return true
	}
	if a.limit() <= b.address() || b.limit() <= a.address() || interleaved(a, b) {
		return false
	}
	// Both are ascending runs of bytes, so one pass over the two finds any clash.
	for x, y := runsOf(a), runsOf(b); x.index < x.count && y.index < y.count; {
		switch p, q := x.start(), y.start(); {
		case p+x.bytes <= q:
			x.index++
		case q+y.bytes <= p:
			y.index++
		default:
			return true
		}
	}
	return false
}

// limit is the address just past the last element.
func (r *Region) limit() int {
	limit := r.address() + r.element.Size
	for i, n := range r.size {
		limit += (n - 1) * r.stride[i]
	}
	return limit
}

// interleaved recognises different fields of the same records without a pass.
func interleaved(a, b *Region) bool {
	record := a.stride[0]
	if b.stride[0] != record || a.stride[1]%record != 0 || b.stride[1]%record != 0 {
		return false
	}
	gap := ((b.address()-a.address())%record + record) % record
	return gap >= a.element.Size && gap+b.element.Size <= record
}

// runs walks a region's rows, or its elements where they do not touch.
type runs struct {
	base, bytes, perRow, rows int
	stride                    [3]int
	index, count              int
}

func runsOf(r *Region) runs {
	w := runs{base: r.address(), bytes: r.rowBytes(), perRow: 1, rows: r.size[1], stride: r.stride}
	if !r.denseRows() {
		w.bytes, w.perRow = r.element.Size, r.size[0]
	}
	w.count = w.perRow * r.size[1] * r.size[2]
	return w
}

func (w *runs) start() int {
	row := w.index / w.perRow
	return w.base + w.index%w.perRow*w.stride[0] + row%w.rows*w.stride[1] + row/w.rows*w.stride[2]
}
