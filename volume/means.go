package volume

import "slices"

// sumBytes is what boxMeans takes for each voxel.
const sumBytes = 16

// boxMeans averages fine voxels into a box of coarse ones, leaving NaN out.
type boxMeans struct {
	Box
	sums, counts []float64
	row          []float64
}

func (m *boxMeans) reset(box Box) {
	n := box.voxels()
	m.Box, m.sums, m.counts = box, slices.Grow(m.sums[:0], n)[:n], slices.Grow(m.counts[:0], n)[:n]
	clear(m.sums)
	clear(m.counts)
}

// add takes in a part of a block whose voxels are finer by factors.
func (m *boxMeans) add(t Type, src block, part Box, factors [3]int) {
	width := part.Max[0] - part.Min[0]
	m.row = slices.Grow(m.row[:0], width)[:width]
	for z := part.Min[2]; z < part.Max[2]; z++ {
		for y := part.Min[1]; y < part.Max[1]; y++ {
			t.decode(m.row, src.from(part.Min[0], y, z))
			at := m.index(part.Min[0]/factors[0], y/factors[1], z/factors[2])
			for x, end := 0, factors[0]-part.Min[0]%factors[0]; x < width; x, end, at = end, end+factors[0], at+1 {
				sum, count := 0.0, 0
				for _, v := range m.row[x:min(end, width)] {
					if v == v {
						sum += v
						count++
					}
				}
				m.sums[at] += sum
				m.counts[at] += float64(count)
			}
		}
	}
}

// addSums takes in all that went into means that are finer by factors.
func (m *boxMeans) addSums(finer *boxMeans, factors [3]int) {
	from := 0
	for z := finer.Min[2]; z < finer.Max[2]; z++ {
		for y := finer.Min[1]; y < finer.Max[1]; y++ {
			row := m.index(0, y/factors[1], z/factors[2])
			for x := finer.Min[0]; x < finer.Max[0]; x, from = x+1, from+1 {
				m.sums[row+x/factors[0]] += finer.sums[from]
				m.counts[row+x/factors[0]] += finer.counts[from]
			}
		}
	}
}

// store puts the means into a block that holds their box.
func (m *boxMeans) store(t Type, dst block) {
	width, from := m.Max[0]-m.Min[0], 0
	m.row = slices.Grow(m.row[:0], width)[:width]
	for z := m.Min[2]; z < m.Max[2]; z++ {
		for y := m.Min[1]; y < m.Max[1]; y, from = y+1, from+width {
			for x := range m.row {
				m.row[x] = m.sums[from+x] / m.counts[from+x] // 0/0 is the NaN of an empty box
			}
			t.encode(dst.from(m.Min[0], y, z)[:width*dst.size], m.row)
		}
	}
}

// pickFrom sets each voxel whose middle lies in a part of src to the value
// there. src belongs to a grid of dims that is finer by factors.
func (b block) pickFrom(src block, part Box, factors, dims [3]int) {
	middle := func(axis, i int) int { return (i*factors[axis] + min((i+1)*factors[axis], dims[axis])) / 2 }
	coarse := part.cells(factors)
	for i := range 3 {
		if middle(i, coarse.Min[i]) < part.Min[i] {
			coarse.Min[i]++
		}
		if middle(i, coarse.Max[i]-1) >= part.Max[i] {
			coarse.Max[i]--
		}
		if coarse.Min[i] >= coarse.Max[i] {
			return
		}
	}
	last := coarse.Max[0] - 1 // its box may be cut short
	for z := coarse.Min[2]; z < coarse.Max[2]; z++ {
		for y := coarse.Min[1]; y < coarse.Max[1]; y++ {
			row, fineY, fineZ := b.from(coarse.Min[0], y, z)[:(last-coarse.Min[0])*b.size], middle(1, y), middle(2, z)
			gatherValues(row, src.from(middle(0, coarse.Min[0]), fineY, fineZ), b.size, factors[0]*b.size)
			copy(b.from(last, y, z)[:b.size], src.from(middle(0, last), fineY, fineZ))
		}
	}
}
