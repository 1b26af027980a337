package volume

import (
	"cmp"
	"io/fs"
	"math"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/go-cugl/cugl/internal/hostmem"
)

// mostReaders is more than any machine keeps busy.
const mostReaders = 1024

// PyramidOptions adjust [File.Pyramid]. The zero value suits most files.
type PyramidOptions struct {
	// Labels says that the values number regions, so that a coarse voxel takes
	// the one in its middle and never an average. Header.LabelMap implies it.
	// A file's own levels are then used only if it says that it is a label map.
	Labels bool
	// Memory is about the most host memory for decoded chunks and coarse levels,
	// in bytes. 0 is a third of what is free, and at most 1.5 GiB unless large
	// chunks or planes need more.
	Memory int64
}

// Level is one resolution of a [Pyramid].
type Level struct {
	Dims [3]int
	// Factors is how many of the finest voxels one voxel spans along each axis.
	// The outer corners of voxel (0, 0, 0) coincide in all levels.
	Factors [3]float64
}

// Pyramid reads boxes of one frame at any resolution, in bounded memory. It is
// safe for concurrent use, and its reads run side by side.
type Pyramid struct {
	file   *File
	typ    Type
	labels bool
	levels []Level
	voxels []*tiling // of each level
	cache  tileCache
	turns  chan struct{} // bounds the reads at one time, where tiles are large
	damage atomic.Pointer[error]

	mu     sync.RWMutex // reads share it
	closed bool
	tiler  tiler
}

// Pyramid gives a frame at every resolution from the open level down to one
// voxel. Levels that the file lacks are made: those that are small, now, in one
// pass that Options.Progress follows, and the others as they are read. A file
// that cannot be read by box is held in memory, or refused with [ErrTooLarge].
// The File must stay open until the Pyramid is closed.
func (f *File) Pyramid(frame int, opts PyramidOptions) (*Pyramid, error) {
	p := &Pyramid{file: f, typ: f.header.Type, labels: opts.Labels || f.header.LabelMap, tiler: tiler{opened: f.opened.taken}}
	if err := p.open(frame, opts.Memory); err != nil {
		_ = p.Close() // it never fails
		return nil, f.named(err)
	}
	return p, nil
}

func (p *Pyramid) open(frame int, memory int64) error {
	const usualMemory, mostKept, brick = 3 << 29, 256 << 20, 70
	if memory < 0 {
		return outOfRange("%d bytes of memory", memory)
	}
	if err := p.addStoredLevels(frame); err != nil {
		return err
	}
	var oneLoad, oneBrick int64 = 1, 0
	for _, t := range p.voxels {
		if t.whole == nil {
			oneLoad, oneBrick = max(oneLoad, t.loadBytes()), max(oneBrick, t.bytesUnder([3]int{brick, brick, brick}))
		}
	}
	room := hostmem.Free()
	memory = min(cmp.Or(memory, max(usualMemory, 4*oneBrick)), room.Bytes/3)
	kept := min(memory/6, mostKept)
	p.cache.budget = memory - 2*kept
	// Where a brick's tiles cannot be kept, every brick decodes them all again.
	if oneBrick > max(p.cache.budget, usualMemory) || oneLoad > max(room.Bytes/2, freeBytes) {
		return needsConverting("chunks or planes of which a small box needs %d MiB, with %v", max(oneBrick, oneLoad)>>20, room)
	}
	p.turns = make(chan struct{}, min(max(1, p.cache.budget/oneLoad), mostReaders))
	return p.addMadeLevels(kept)
}

func needsConverting(format string, args ...any) error {
	return tooLarge(format+"; `cugl convert` makes a copy that can be read in small parts", args...)
}

// addStoredLevels leaves out those that are no coarser copy of the one before.
func (p *Pyramid) addStoredLevels(frame int) error {
	f := p.file
	f.mu.Lock()
	defer f.mu.Unlock()
	if err := f.checkRead(frame, 0, 1); err != nil {
		return err
	}
	end := f.levels
	if p.labels && !f.header.LabelMap { // its levels may be averages
		end = f.options.Level + 1
	}
	for i := f.options.Level; i < end; i++ {
		r, err := f.resolution(i)
		if err != nil {
			return err
		}
		level := Level{r.header.Dims, [3]float64{1, 1, 1}}
		if len(p.levels) > 0 {
			var coarser bool
			if level, coarser = storedLevel(&f.header, &r.header, p.levels[len(p.levels)-1]); !coarser {
				continue
			}
		}
		voxels, err := p.storedVoxels(r, frame)
		if err != nil {
			return err
		}
		p.levels, p.voxels = append(p.levels, level), append(p.voxels, voxels)
	}
	return nil
}

func (p *Pyramid) storedVoxels(r resolution, frame int) (*tiling, error) {
	t, err := p.tiler.tile(r, frame)
	if err != nil {
		return nil, err
	} else if t == nil {
		return p.hold(r, frame)
	}
	load := t.load
	t.load = func(b block) error {
		err := load(b)
		return cmp.Or(p.file.opened.checkAll(), err)
	}
	return t, nil
}

// hold reads a whole frame into memory.
func (p *Pyramid) hold(r resolution, frame int) (*tiling, error) {
	h := &r.header
	bytes := h.planeBytes() * int64(h.Dims[2])
	if room, fits := hostmem.Fits(bytes + bytes/2); !fits {
		return nil, needsConverting("%d MiB of voxels that can only be read whole, with %v", bytes>>20, room)
	}
	g, err := r.readBox(frame, Box{Max: h.Dims}, p.file.progress)
	if err = cmp.Or(p.file.opened.checkAll(), err); err != nil {
		return nil, err
	}
	all := block{Box{Max: h.Dims}, g.Data, h.Type.Size()}
	return &tiling{dims: h.Dims, typ: h.Type, whole: func() (block, error) { return all, nil }}, nil
}

// storedLevel relates a level of a file to the finest.
func storedLevel(finest, h *Header, before Level) (l Level, coarser bool) {
	l = Level{h.Dims, before.Factors}
	for i, n := range h.Dims {
		if n > before.Dims[i] {
			return l, false
		}
		if n == before.Dims[i] {
			continue
		}
		ratio, least := float64(finest.Dims[i])/float64(n), before.Factors[i]
		l.Factors[i] = max(least, ratio)
		for _, whole := range []float64{math.Round(h.Spacing[i] / finest.Spacing[i]), math.Round(2 * least), math.Round(ratio)} {
			if whole >= least && math.Abs(float64(finest.Dims[i])/whole-float64(n)) < 1 {
				l.Factors[i] = whole
				break
			}
		}
	}
	return l, h.Dims != before.Dims && h.Type == finest.Type && h.Frames == finest.Frames
}

// Levels lists the resolutions, finest first. The last has one voxel, and no
// factor is smaller than the one before.
func (p *Pyramid) Levels() []Level { return slices.Clone(p.levels) }

// Read fills data with a box of a level: stored values of the file's Type, x
// fastest. Where the box reaches past the level, the nearest voxel repeats.
//
// A damaged chunk of a stored level reads as the fill value: the rest of the box
// is filled in, and the error names the chunk. For made levels, see
// [Pyramid.Damage]. After [ErrChanged], data is of no use.
func (p *Pyramid) Read(level int, box Box, data []byte) error {
	p.mu.RLock()
	defer p.mu.RUnlock()
	if err := p.read(level, box, data); err != nil {
		return p.file.named(err)
	}
	return nil
}

func (p *Pyramid) read(level int, box Box, data []byte) error {
	if p.closed {
		return fs.ErrClosed
	}
	if err := checkLevel(level, len(p.levels)); err != nil {
		return err
	}
	size, bytes := box.size(), float64(p.typ.Size())
	for _, n := range size {
		bytes *= float64(max(0, n))
	}
	if bytes == 0 || bytes > float64(len(data)) {
		return outOfRange("the box from %v up to %v, into %d bytes", box.Min, box.Max, len(data))
	}
	// The box's nearest voxels go where they belong in it, or against its near side.
	var inside Box
	out := block{data: data, size: p.typ.Size()}
	for i, n := range p.levels[level].Dims {
		inside.Min[i], inside.Max[i] = min(max(box.Min[i], 0), n-1), min(max(box.Max[i], 1), n)
		out.Min[i] = inside.Min[i] - min(max(inside.Min[i]-box.Min[i], 0), size[i]-1)
		out.Max[i] = out.Min[i] + size[i]
	}
	if p.voxels[level].whole == nil {
		p.turns <- struct{}{}
		defer func() { <-p.turns }()
	}
	err := p.cache.each(p.voxels[level], inside, out.copyFrom)
	out.extend(inside)
	return err
}

// Damage returns the first damaged chunk that went into a level that was made,
// as its fill value, or nil. Reads of such levels do not report it.
func (p *Pyramid) Damage() error {
	if err := p.damage.Load(); err != nil {
		return p.file.named(*err)
	}
	return nil
}

// Close waits for reads, and releases the memory. It leaves the File open, and
// may be called again.
func (p *Pyramid) Close() error {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.tiler.close()
	p.closed, p.voxels, p.cache = true, nil, tileCache{}
	return nil
}
