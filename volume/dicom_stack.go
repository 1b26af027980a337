package volume

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
)

const (
	samePosition = 1e-4 // mm; a micro-CT's slices are further apart than this
	// unevenness is how far a slice may lie from its place in the grid, as a
	// share of the step. Positions are often rounded to 0.1 mm.
	unevenness = 0.12
)

// stackImages orders images by frame, and in each frame along the normal.
// Images that share a position are frames. step leads from one plane to the
// next; gantry tilt turns it away from the normal.
func stackImages(images []*dicomImage) (ordered []*dicomImage, depth int, step vec3, err error) {
	first := images[0]
	normal := first.normal()
	slices.SortStableFunc(images, func(a, b *dicomImage) int {
		return cmp.Or(cmp.Compare(a.temporal, b.temporal), cmp.Compare(a.instance, b.instance))
	})
	if !first.placed && first.frames == 1 {
		return images, len(images), normal.scale(first.spacing[2]), nil
	}
	planes := groupByPosition(images, normal)
	depth, frames := len(planes), len(planes[0])
	for _, plane := range planes {
		if len(plane) != frames {
			return nil, 0, step, corrupt("slices are missing or repeated: %d at the position of %s, but %d at that of %s",
				frames, planes[0][0].name(), len(plane), plane[0].name())
		}
	}
	for frame := range frames {
		for _, plane := range planes {
			ordered = append(ordered, plane[frame])
		}
	}
	if depth == 1 {
		step = normal.scale(first.spacing[2])
	} else {
		step = ordered[depth-1].position.sub(ordered[0].position).scale(1 / float64(depth-1))
	}
	for i, image := range ordered {
		want := ordered[0].position.add(step.scale(float64(i % depth)))
		if image.position.sub(want).length() > unevenness*step.length() {
			return nil, 0, step, unevenStack(ordered[:depth], image, normal)
		}
	}
	return ordered, depth, step, nil
}

// groupByPosition keeps the order of images at one position, and drops second
// copies of a file.
func groupByPosition(images []*dicomImage, normal vec3) (planes [][]*dicomImage) {
	type identity struct {
		uid      string
		index    int
		position vec3
	}
	seen, rank := map[identity]bool{}, map[*dicomImage]int{}
	images = slices.DeleteFunc(images, func(m *dicomImage) bool {
		id := identity{m.uid, m.index, m.position}
		isCopy := seen[id] && m.uid != ""
		seen[id], rank[m] = true, len(rank)
		return isCopy
	})
	slices.SortFunc(images, func(a, b *dicomImage) int { return cmp.Compare(a.position.dot(normal), b.position.dot(normal)) })
	for i, image := range images {
		if i == 0 || image.position.sub(images[i-1].position).dot(normal) > samePosition {
			planes = append(planes, nil)
		}
		planes[len(planes)-1] = append(planes[len(planes)-1], image)
	}
	for _, plane := range planes {
		slices.SortFunc(plane, func(a, b *dicomImage) int { return cmp.Compare(rank[a], rank[b]) })
	}
	return planes
}

// unevenStack names the widest gap, or else the stray image.
func unevenStack(stack []*dicomImage, stray *dicomImage, normal vec3) error {
	gaps := make([]float64, len(stack)-1)
	for i := range gaps {
		gaps[i] = stack[i+1].position.sub(stack[i].position).dot(normal)
	}
	if len(gaps) == 0 || slices.Max(gaps) < slices.Min(gaps)*(1+unevenness/10) {
		return unsupported("%s lies beside the stack that the other slices form", stray.name())
	}
	widest := slices.Index(gaps, slices.Max(gaps))
	return unsupported("uneven slice spacing or missing slices: %.6g between %s and %s, but %.6g elsewhere",
		gaps[widest], stack[widest].name(), stack[widest+1].name(), slices.Min(gaps))
}

func (m *dicomImage) name() string {
	if m.frames > 1 {
		return fmt.Sprintf("frame %d of %q", m.index+1, filepath.Base(m.path))
	}
	return fmt.Sprintf("%q", filepath.Base(m.path))
}
