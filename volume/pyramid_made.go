package volume

import (
	"errors"
	"math"
	"sync"
	"sync/atomic"

	"github.com/go-cugl/cugl/volume/internal/native"
)

// halvings lists the factors of the levels below a grid, down to one voxel.
// Each level halves the axes that are finest, which keeps voxels near cubic.
func halvings(dims [3]int, spacing [3]float64) (all [][3]int) {
	for factors := [3]int{1, 1, 1}; ; {
		finest := math.Inf(1)
		for i, n := range dims {
			if factors[i] < n {
				finest = min(finest, spacing[i]*float64(factors[i]))
			}
		}
		if math.IsInf(finest, 1) {
			return all
		}
		for i, n := range dims {
			if factors[i] < n && spacing[i]*float64(factors[i]) < finest*math.Sqrt2 {
				factors[i] *= 2
			}
		}
		all = append(all, factors)
	}
}

// addMadeLevels goes on from the coarsest stored level. It keeps those in memory
// that come after the first to take at most keptBytes.
func (p *Pyramid) addMadeLevels(keptBytes int64) error {
	last, base := p.levels[len(p.levels)-1], p.voxels[len(p.levels)-1]
	spacing := p.file.header.Spacing
	for i, factor := range last.Factors {
		spacing[i] *= factor
	}
	all, factors := Box{Max: base.dims}, halvings(base.dims, spacing)
	firstKept := 0
	for firstKept+1 < len(factors) && (int64(all.cells(factors[firstKept]).voxels()*p.typ.Size()) > keptBytes ||
		int64(all.cells(factors[firstKept+1]).voxels()*sumBytes) > keptBytes) {
		firstKept++
	}
	var progress func(done, total int64)
	kept := sync.OnceValues(func() ([]block, error) { return p.reduceAll(base, factors[firstKept:], progress) })
	for n, by := range factors {
		level := Level{all.cells(by).Max, last.Factors}
		t := &tiling{dims: level.Dims, typ: p.typ}
		for i := range by {
			level.Factors[i] *= float64(by[i])
			t.tile[i] = min(level.Dims[i], [3]int{32, 16, 16}[i])
		}
		if n < firstKept {
			t.load = func(tile block) error {
				sums := idleSums.Get().(*boxMeans)
				defer idleSums.Put(sums)
				return p.reduce(tile, tile.Box, base, by, sums)
			}
		} else {
			t.whole = func() (block, error) {
				levels, err := kept()
				if err != nil {
					return block{}, err
				}
				return levels[n-firstKept], nil
			}
		}
		p.levels, p.voxels = append(p.levels, level), append(p.voxels, t)
	}
	// What little lies below a file's own pyramid can wait until it is read.
	if len(factors) == 0 || p.file.levels > 1 && all.voxels()*p.typ.Size() <= freeBytes {
		return nil
	}
	if base.whole == nil { // or else its reading has been reported
		progress = p.file.progress
	}
	_, err := kept()
	return err
}

var idleSums = sync.Pool{New: func() any { return new(boxMeans) }}

// reduce makes a box of the level that is coarser than base by factors. Unless
// the values are labels, it leaves their sums in sums.
func (p *Pyramid) reduce(dst block, box Box, base *tiling, factors [3]int, sums *boxMeans) error {
	fine := box.scaled(factors).intersect(Box{Max: base.dims})
	var err error
	if p.labels {
		err = p.cache.each(base, fine, func(tile block, part Box) { dst.pickFrom(tile, part, factors, base.dims) })
	} else {
		sums.reset(box)
		err = p.cache.each(base, fine, func(tile block, part Box) { sums.add(p.typ, tile, part, factors) })
		sums.store(p.typ, dst)
	}
	if err != nil && !errors.Is(err, ErrChanged) {
		p.damage.CompareAndSwap(nil, &err)
		return nil
	}
	return err
}

// reduceAll makes whole levels in one pass over base, on all cores. The first is
// made part by part, and the rest from its exact sums.
func (p *Pyramid) reduceAll(base *tiling, factors [][3]int, progress func(done, total int64)) ([]block, error) {
	all, levels := Box{Max: base.dims}, make([]block, len(factors))
	for i, by := range factors {
		levels[i] = newBlock(all.cells(by), p.typ)
	}
	second := factors[min(1, len(factors)-1)]
	var totals boxMeans
	if !p.labels {
		totals.reset(all.cells(second))
	}
	part := partSize(base.tile, factors[0], second)
	parts := all.cells(part)
	sums := make([]boxMeans, min(cap(p.turns), native.Workers(parts.voxels())))
	var done atomic.Int64
	var reported int64
	total := int64(all.voxels() * p.typ.Size())
	err := native.EachOn(len(sums), parts.voxels(), func(worker, n int) error {
		fine := parts.nth(n).scaled(part).intersect(all)
		err := p.reduce(levels[0], fine.cells(factors[0]), base, factors[0], &sums[worker])
		if !p.labels {
			totals.addSums(&sums[worker], quotients(second, factors[0]))
		}
		if now := done.Add(int64(fine.voxels() * p.typ.Size())); worker == 0 && progress != nil && now-reported >= chunkBytes {
			reported = now
			progress(now, total)
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	for i := 1; i < len(levels); i++ {
		if p.labels {
			levels[i].pickFrom(levels[0], levels[0].Box, quotients(factors[i], factors[0]), levels[0].Max)
			continue
		}
		if i > 1 {
			var coarser boxMeans
			coarser.reduce(&totals, quotients(factors[i], factors[i-1]))
			totals = coarser
		}
		totals.store(p.typ, levels[i])
	}
	if progress != nil {
		progress(total, total)
	}
	return levels, nil
}

// partSize covers a tile, unless its sums would be large. It is whole voxels of
// the second level, so that no two parts add to one sum.
func partSize(tile, first, second [3]int) (part [3]int) {
	const mostSums = 1 << 19
	for i, least := range [3]int{64, 32, 8} {
		part[i] = (max(tile[i], least) + second[i] - 1) / second[i] * second[i]
	}
	for i := 2; i >= 0; i-- {
		for part[i] > second[i] && (Box{Max: part}).cells(first).voxels() > mostSums {
			part[i] = part[i] / second[i] / 2 * second[i]
		}
	}
	return part
}

func quotients(a, b [3]int) [3]int { return [3]int{a[0] / b[0], a[1] / b[1], a[2] / b[2]} }
