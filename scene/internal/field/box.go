package field

// Box is the voxels from Min up to Max.
type Box struct{ Min, Max [3]int }

func product(size [3]int) int { return size[0] * size[1] * size[2] }

func minus(a, b [3]int) [3]int { return [3]int{a[0] - b[0], a[1] - b[1], a[2] - b[2]} }

// Size is along each axis.
func (b Box) Size() [3]int { return minus(b.Max, b.Min) }

func (b Box) empty() bool {
	return b.Min[0] >= b.Max[0] || b.Min[1] >= b.Max[1] || b.Min[2] >= b.Max[2]
}

func (b Box) within(other Box) Box {
	for i := range 3 {
		b.Min[i], b.Max[i] = max(b.Min[i], other.Min[i]), min(b.Max[i], other.Max[i])
	}
	return b
}

func (b Box) grown(margin int) Box {
	return Box{minus(b.Min, [3]int{margin, margin, margin}), minus(b.Max, [3]int{-margin, -margin, -margin})}
}
