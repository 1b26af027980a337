package volume

import (
	"bytes"
	"context"
	"math/bits"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/klauspost/compress/zstd"

	"github.com/go-cugl/cugl/volume/internal/zarr"
)

// blockReader fills a block. Many goroutines call it at once.
type blockReader func(block) error

// pyramidWriter writes the chunks of every level in one pass over the finest. Each
// of the finest chunks adds its share to one chunk of every coarser level, which is
// written when it has all its shares. So means are exact, and few chunks wait.
type pyramidWriter struct {
	*storePlan
	draft          *zarr.Draft
	zstd           *zstd.Encoder
	workers        []chunkWorker
	frame, channel int

	mu      sync.Mutex
	waiting map[chunkKey]*coarseChunk

	progress func(done, total int64)
	done     atomic.Int64
	total    int64
	passes   int // over this frame
}

type chunkKey struct {
	level int
	box   Box
}

type coarseChunk struct {
	block
	sync.Mutex
	means   boxMeans // only where a voxel spans several of the finest chunks
	missing int      // how many of those have yet to come
}

// chunkWorker is what one core keeps from chunk to chunk.
type chunkWorker struct {
	read, padded, encoded []byte
	means                 [2]boxMeans
}

func newPyramidWriter(image *storePlan, draft *zarr.Draft, progress func(done, total int64)) (*pyramidWriter, error) {
	h := &image.channels[0]
	w := &pyramidWriter{
		storePlan: image, draft: draft, workers: make([]chunkWorker, runtime.GOMAXPROCS(0)), waiting: map[chunkKey]*coarseChunk{},
		progress: progress, total: h.planeBytes() * int64(h.Dims[2]*h.Frames*len(image.channels)), passes: 1,
	}
	var err error
	// A single segment states its size, which numcodecs needs.
	w.zstd, err = zstd.NewWriter(nil, zstd.WithEncoderLevel(zstd.SpeedFastest), zstd.WithAllLitEntropyCompression(true), zstd.WithSingleSegment(true))
	return w, err
}

func (w *pyramidWriter) advance(box Box) {
	w.done.Add(int64(box.voxels() * w.channels[0].Type.Size() / w.passes))
}

func (w *pyramidWriter) report(done int64) {
	if w.progress != nil {
		w.progress(done, w.total)
	}
}

// writeFrame goes through the volume in cells, which are whole chunks, and opens
// each in its turn. Cells that are slabs come in ascending order.
func (w *pyramidWriter) writeFrame(ctx context.Context, cell [3]int, open func(cell Box) (blockReader, error)) error {
	type job struct {
		box  Box
		read blockReader
	}
	ctx, fail := context.WithCancelCause(ctx)
	defer fail(nil)
	h := &w.channels[0]
	all := Box{Max: h.Dims}
	// The next cell is opened while this one is written.
	jobs := make(chan job, min(Box{Max: cell}.intersect(all).cells(w.chunk).voxels(), 1<<12))
	var workers sync.WaitGroup
	for i := range min(len(w.workers), all.cells(w.chunk).voxels()) {
		workers.Go(func() {
			for j := range jobs {
				if ctx.Err() != nil {
					continue
				}
				if err := w.writeChunks(&w.workers[i], j.box, j.read); err != nil {
					fail(err)
				}
			}
		})
	}
	extent := vec3{float64(cell[0]) * h.Spacing[0], float64(cell[1]) * h.Spacing[1], float64(cell[2]) * h.Spacing[2]}
	inZOrder(all.cells(cell), extent, func(at Box) bool {
		box := at.scaled(cell).intersect(all)
		read, err := open(box)
		if err != nil {
			fail(err)
		}
		for n, chunks := 0, box.cells(w.chunk); n < chunks.voxels() && ctx.Err() == nil; n++ {
			jobs <- job{chunks.nth(n).scaled(w.chunk).intersect(all), read}
			w.report(w.done.Load())
		}
		return ctx.Err() == nil
	})
	close(jobs)
	workers.Wait()
	return context.Cause(ctx)
}

// inZOrder visits a box's cells, each of that extent, so that every aligned block of
// a power of two of them that is about cubic is finished before the next is begun.
func inZOrder(box Box, extent vec3, visit func(Box) bool) bool {
	axis, half, longest := -1, 0, 0.0
	for i, n := range box.size() {
		if n > 1 {
			if part := 1 << (bits.Len(uint(n-1)) - 1); float64(part)*extent[i] >= longest {
				axis, half, longest = i, part, float64(part)*extent[i]
			}
		}
	}
	if axis < 0 {
		return visit(box)
	}
	low, high := box, box
	low.Max[axis], high.Min[axis] = box.Min[axis]+half, box.Min[axis]+half
	return inZOrder(low, extent, visit) && inZOrder(high, extent, visit)
}

// writeChunks writes one of the finest chunks, and the coarser ones that it completes.
func (w *pyramidWriter) writeChunks(k *chunkWorker, box Box, read blockReader) error {
	t, whole := w.channels[0].Type, w.chunkAt(0, box)
	if k.read == nil {
		k.read, k.padded = newBlock(whole, t).data, newBlock(whole, t).data
	}
	fine := block{box, k.read[:box.voxels()*t.Size()], t.Size()}
	if err := read(fine); err != nil {
		return err
	}
	w.measure(w.channel, fine.data)
	stored := fine
	if box != whole {
		clear(k.padded)
		stored = block{whole, k.padded, t.Size()}
		stored.copyFrom(fine, box)
	}
	err := w.put(k, 0, stored)
	for level := 1; level < len(w.factors) && err == nil; level++ {
		if complete := w.share(k, level, fine); complete != nil {
			err = w.put(k, level, complete.block)
		}
	}
	w.advance(box)
	return err
}

// share adds one of the finest chunks to a level, whose chunk it returns if that is
// now complete. It leaves the sums for the next level in k.
func (w *pyramidWriter) share(k *chunkWorker, level int, fine block) *coarseChunk {
	h, factors := &w.channels[0], w.factors[level]
	c := w.coarseChunk(level, fine.Box)
	means := &k.means[level%2]
	switch {
	case w.labels:
		c.pickFrom(fine, fine.Box, factors, h.Dims)
	case level == 1:
		means.reset(fine.cells(factors))
		means.add(h.Type, fine, fine.Box, factors)
	default:
		means.reduce(&k.means[(level-1)%2], quotients(factors, w.factors[level-1]))
	}
	shared := c.means.sums != nil
	if !w.labels && !shared {
		means.store(h.Type, c.block)
	}
	c.Lock()
	defer c.Unlock()
	if shared {
		c.means.addSums(means, [3]int{1, 1, 1})
	}
	if c.missing--; c.missing > 0 {
		return nil
	}
	if shared {
		c.means.store(h.Type, c.block)
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	delete(w.waiting, chunkKey{level, c.Box})
	return c
}

// coarseChunk returns the chunk of a level that lies over one of the finest.
func (w *pyramidWriter) coarseChunk(level int, fine Box) *coarseChunk {
	h, factors := &w.channels[0], w.factors[level]
	key := chunkKey{level, w.chunkAt(level, fine.cells(factors))}
	w.mu.Lock()
	defer w.mu.Unlock()
	c := w.waiting[key]
	if c == nil {
		under := key.box.scaled(factors).intersect(Box{Max: h.Dims})
		c = &coarseChunk{block: newBlock(key.box, h.Type), missing: under.cells(w.chunk).voxels()}
		if q := quotients(w.chunk, factors); !w.labels && slices.Contains(q[:], 0) {
			c.means.reset(under.cells(factors))
		}
		w.waiting[key] = c
	}
	return c
}

// put leaves out a chunk that holds only the fill value, 0.
func (w *pyramidWriter) put(k *chunkWorker, level int, chunk block) error {
	data := chunk.data
	if data[0] == 0 && bytes.Equal(data[1:], data[:len(data)-1]) {
		return nil
	}
	if w.compressed {
		k.encoded = w.zstd.EncodeAll(data, k.encoded[:0])
		data = k.encoded
	}
	return w.draft.Put(w.chunkName(level, w.frame, w.channel, chunk.cells(w.chunk).Min), data)
}
