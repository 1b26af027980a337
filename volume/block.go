package volume

// block is a box's voxels in memory, x fastest.
type block struct {
	Box
	data []byte
	size int // of a value
}

func newBlock(box Box, t Type) block {
	return block{box, alignedBytes(int64(box.voxels()) * int64(t.Size())), t.Size()}
}

func (b Box) voxels() int {
	size := b.size()
	return size[0] * size[1] * size[2]
}

// index counts the voxels that come before one.
func (b Box) index(x, y, z int) int {
	return ((z-b.Min[2])*(b.Max[1]-b.Min[1])+y-b.Min[1])*(b.Max[0]-b.Min[0]) + x - b.Min[0]
}

func (b Box) intersect(other Box) Box {
	for i := range 3 {
		b.Min[i], b.Max[i] = max(b.Min[i], other.Min[i]), min(b.Max[i], other.Max[i])
	}
	return b
}

// cells returns which cells of a grid the box touches.
func (b Box) cells(cell [3]int) Box {
	for i, n := range cell {
		b.Min[i], b.Max[i] = b.Min[i]/n, (b.Max[i]+n-1)/n
	}
	return b
}

// scaled is the reverse of cells.
func (b Box) scaled(cell [3]int) Box {
	for i, n := range cell {
		b.Min[i], b.Max[i] = b.Min[i]*n, b.Max[i]*n
	}
	return b
}

// nth is the reverse of index, and gives a box of one voxel.
func (b Box) nth(n int) Box {
	for i, size := range b.size() {
		b.Min[i], n = b.Min[i]+n%size, n/size
		b.Max[i] = b.Min[i] + 1
	}
	return b
}

// from returns the bytes from a voxel on.
func (b block) from(x, y, z int) []byte { return b.data[b.index(x, y, z)*b.size:] }

// copyFrom copies a part that both blocks hold.
func (b block) copyFrom(src block, part Box) {
	size := part.size()
	run, dstPitch, srcPitch := size[0]*b.size, (b.Max[0]-b.Min[0])*b.size, (src.Max[0]-src.Min[0])*b.size
	for z := part.Min[2]; z < part.Max[2]; z++ {
		to, from := b.from(part.Min[0], part.Min[1], z), src.from(part.Min[0], part.Min[1], z)
		for y := range size[1] {
			copy(to[y*dstPitch:][:run], from[y*srcPitch:])
		}
	}
}

// extend fills the block around a part with the part's nearest voxels.
func (b block) extend(part Box) {
	unit := b.size
	for axis, n := range b.Box.size() {
		low, high := (part.Min[axis]-b.Min[axis])*unit, (part.Max[axis]-b.Min[axis])*unit
		if low > 0 || high < n*unit {
			part.Min[axis], part.Max[axis] = b.Min[axis], b.Min[axis]+1
			for i := range part.voxels() {
				at := part.nth(i).Min
				line := b.from(at[0], at[1], at[2])[:n*unit]
				copy(line, line[low:low+unit])
				repeat(line[:low], unit)
				repeat(line[high-unit:], unit)
			}
		}
		part.Min[axis], part.Max[axis] = b.Min[axis], b.Min[axis]+1
		unit *= n
	}
}

// repeat fills data with copies of its first n bytes.
func repeat(data []byte, n int) {
	for ; n < len(data); n *= 2 {
		copy(data[n:], data[:n])
	}
}
