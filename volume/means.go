package volume

import (
	"math"
	"slices"
)

// sumBytes is what boxMeans takes for each voxel.
const sumBytes = 16

// boxMeans averages fine voxels into a box of coarse ones, leaving NaN out.
type boxMeans struct {
	Box
	sums, counts                []float64
	row, columnSums, columnGaps []float64
	wholeSums                   []int64
}

func (m *boxMeans) reset(box Box) {
	m.Box, m.sums, m.counts = box, zeros(m.sums, box.voxels()), zeros(m.counts, box.voxels())
}

// zeros reuses the memory of values.
func zeros[T number](values []T, n int) []T {
	values = slices.Grow(values[:0], n)[:n]
	clear(values)
	return values
}

// add takes in a part of a block whose voxels are finer by factors.
func (m *boxMeans) add(t Type, src block, part Box, factors [3]int) {
	width, coarse := part.Max[0]-part.Min[0], part.cells(factors)
	m.row = zeros(m.row, width)
	for z := coarse.Min[2]; z < coarse.Max[2]; z++ {
		for y := coarse.Min[1]; y < coarse.Max[1]; y++ {
			rows := Box{[3]int{coarse.Min[0], y, z}, [3]int{coarse.Max[0], y + 1, z + 1}}.scaled(factors).intersect(part)
			m.sumColumns(t, src, rows)
			at, height := m.index(coarse.Min[0], y, z), float64(rows.voxels()/width)
			for x, end := 0, factors[0]-part.Min[0]%factors[0]; x < width; end, at = end+factors[0], at+1 {
				sum, count := 0.0, 0.0
				for ; x < min(end, width); x++ {
					sum, count = sum+m.columnSums[x], count+height-m.columnGaps[x]
				}
				m.sums[at] += sum
				m.counts[at] += count
			}
		}
	}
}

// sumColumns adds up the rows of a box, and counts their NaNs.
func (m *boxMeans) sumColumns(t Type, src block, rows Box) {
	row := m.row
	m.columnSums, m.columnGaps = zeros(m.columnSums, len(row)), zeros(m.columnGaps, len(row))
	sums, gaps := m.columnSums[:len(row)], m.columnGaps[:len(row)]
	if sum := wholeSummers[t]; sum != nil {
		m.wholeSums = zeros(m.wholeSums, len(row))
		sum(m.wholeSums, src, rows)
		convert(sums, m.wholeSums)
		return
	}
	for z := rows.Min[2]; z < rows.Max[2]; z++ {
		for y := rows.Min[1]; y < rows.Max[1]; y++ {
			t.decode(row, src.from(rows.Min[0], y, z))
			for x, v := range row {
				if math.IsNaN(v) {
					gaps[x]++
				} else {
					sums[x] += v
				}
			}
		}
	}
}

// wholeSummers spare the commonest types a conversion of every value.
var wholeSummers = [len(typeTable)]func(sums []int64, src block, rows Box){
	Uint8: sumWhole[uint8], Uint16: sumWhole[uint16], Int16: sumWhole[int16],
}

func sumWhole[T integer](sums []int64, src block, rows Box) {
	values := view[T](src.data)
	for z := rows.Min[2]; z < rows.Max[2]; z++ {
		for y := rows.Min[1]; y < rows.Max[1]; y++ {
			for x, v := range values[src.index(rows.Min[0], y, z):][:len(sums)] {
				sums[x] += int64(v)
			}
		}
	}
}

// reduce makes m a coarser copy of finer.
func (m *boxMeans) reduce(finer *boxMeans, factors [3]int) {
	m.reset(finer.cells(factors))
	m.addSums(finer, factors)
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
	m.row = zeros(m.row, width)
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
	middle := func(axis, i int) int { return min(i*factors[axis]+factors[axis]/2, dims[axis]-1) }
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
