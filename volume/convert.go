package volume

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/go-cugl/cugl/internal/hostmem"
	"github.com/go-cugl/cugl/volume/internal/zarr"
)

// WriteOptions adjust [Convert] and [WriteZarr]. The zero value suits most volumes.
type WriteOptions struct {
	// Labels says whether the values number regions, and so are never averaged.
	// nil follows Header.LabelMap.
	Labels *bool
	// Overwrite lets the output replace a Zarr store. Without it, one that is in the
	// way is an [io/fs.ErrExist]. Nothing else is ever replaced.
	Overwrite bool
	// Chunk is the side of a chunk: a power of two from 4 to 256. 0 is 64.
	Chunk int
	// Uncompressed leaves out zstd.
	Uncompressed bool
	// Memory is about the most host memory to use for a file's voxels, in bytes.
	// 0 is a third of what is free, and at most 4 GiB.
	Memory int64
	// Progress is called often, on the calling goroutine, with the voxel bytes of
	// all frames and channels.
	Progress func(done, total int64)
}

// Convert writes all frames of a file's channels, as from [OpenChannels], to an
// OME-Zarr pyramid at path. It uses all cores and bounded memory. The store has
// its name only once it is whole: a failure, or the end of ctx, leaves nothing.
func Convert(ctx context.Context, path string, channels []*File, opts WriteOptions) error {
	if len(channels) == 0 {
		return outOfRange("no channels to write")
	}
	first, image, inputs := channels[0], storePlan{times: channels[0].times}, []string{}
	for _, f := range channels {
		if h, want := &f.header, &first.header; h.Dims != want.Dims || h.Frames != want.Frames || h.Type != want.Type || h.Affine != want.Affine {
			return f.named(unsupported("channels that differ in size, type or place; select one"))
		}
		if image.channels = append(image.channels, f.header); !slices.Equal(f.paths, inputs) {
			inputs = append(inputs, f.paths...)
		}
	}
	memory := min(cmp.Or(opts.Memory, 4<<30), hostmem.Free().Bytes/3)
	write := func(w *pyramidWriter) error { return w.convert(ctx, channels[w.channel], memory) }
	return image.write(ctx, path, inputs, opts, write, func() (err error) {
		for _, f := range channels {
			if err = f.opened.checkAll(); err != nil {
				break
			}
		}
		return err
	})
}

// WriteZarr is [Convert] for voxels that a program makes. h needs only Dims and
// Type; without an Affine, Spacing places it. read fills data with a box of a
// frame, x fastest, and is called from many goroutines at once.
func WriteZarr(ctx context.Context, path string, h Header, read func(frame int, box Box, data []byte) error, opts WriteOptions) error {
	h.Frames, h.Slope = cmp.Or(h.Frames, 1), cmp.Or(h.Slope, 1)
	given := Options{Spacing: h.Spacing}
	if h.Affine == [3][4]float64{} {
		h.setSpacing(vec3{1, 1, 1})
	} else {
		given.Spacing = [3]float64{}
	}
	if h.Type.Size() == 0 {
		return outOfRange("%v is not a voxel type", h.Type)
	}
	_, err := bytesWithin(maxChunkedBytes, h.Type, append(h.Dims[:], h.Frames))
	if err := cmp.Or(err, given.check(), h.finish(given.Spacing)); err != nil {
		return err
	}
	write := func(w *pyramidWriter) error {
		return w.writeFrame(ctx, w.chunk, func(Box) (blockReader, error) {
			return func(b block) error { return read(w.frame, b.Box, b.data) }, nil
		})
	}
	return (&storePlan{channels: []Header{h}}).write(ctx, path, nil, opts, write, func() error { return nil })
}

// write makes the store. writeFrame is called for each channel of each frame, and
// verify has the last word.
func (o *storePlan) write(ctx context.Context, path string, inputs []string, opts WriteOptions,
	writeFrame func(*pyramidWriter) error, verify func() error) (err error) {
	if err := o.choose(opts); err != nil {
		return err
	}
	draft, err := zarr.NewDraft(path, opts.Overwrite, inputs)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, draft.Discard()) }()
	w, err := newPyramidWriter(o, draft, opts.Progress)
	if err != nil {
		return err
	}
	for w.frame = range o.channels[0].Frames {
		for w.channel = range o.channels {
			if err := writeFrame(w); err != nil {
				return cmp.Or(verify(), err)
			}
		}
	}
	if err := cmp.Or(verify(), o.describe(draft), ctx.Err()); err != nil {
		return err
	}
	w.report(w.total)
	return draft.Commit()
}

// convert writes a frame of a file in the cheapest way that keeps to the memory.
func (w *pyramidWriter) convert(ctx context.Context, f *File, memory int64) error {
	tiles := tiler{opened: f.opened.taken}
	defer tiles.close()
	t, err := f.tile(&tiles, w.frame)
	if err != nil {
		return f.named(err)
	}
	dims := f.header.Dims
	slab := [3]int{dims[0], dims[1], w.chunk[2]}
	// One slab is read while another is written, and more wait for the collector.
	slabsFit := f.header.planeBytes()*int64(min(slab[2], dims[2])) <= memory/6
	switch {
	case slabsFit && (t == nil || t.sharesFrames):
		return w.writeFrame(ctx, slab, func(cell Box) (blockReader, error) {
			g, err := f.ReadSlab(w.frame, cell.Min[2], cell.Max[2])
			return func(b block) error { b.copyFrom(block{cell, g.Data, b.size}, b.Box); return nil }, err
		})
	case t != nil && t.bytesUnder(w.cellOver(t.tile)) <= max(memory/3, 27*int64(t.bytes())):
		return w.writeTiles(ctx, t, memory, f.named)
	}
	return w.writeThroughScratch(ctx, f, t, memory)
}

func (f *File) tile(tiles *tiler, frame int) (*tiling, error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if err := f.checkRead(frame, 0, 1); err != nil {
		return nil, err
	}
	return tiles.tile(resolution{f.header, f.source}, frame)
}

// cellOver returns the least box of a power of two chunks that covers a tile.
func (w *pyramidWriter) cellOver(tile [3]int) [3]int {
	cell := w.chunk
	for i := range cell {
		for cell[i] < tile[i] {
			cell[i] *= 2
		}
	}
	return cell
}

func (w *pyramidWriter) writeTiles(ctx context.Context, t *tiling, memory int64, named func(error) error) error {
	cell := w.cellOver(t.tile)
	if room, fits := hostmem.Fits(2 * t.loadBytes()); !fits {
		return named(tooLarge("chunks or planes of %d MiB, with %v", t.bytes()>>20, room))
	}
	cache := tileCache{budget: min(memory/2, max(256<<20, 2*t.bytesUnder(cell)))}
	turns := make(chan struct{}, min(max(1, memory/4/t.loadBytes()), mostReaders))
	read := func(b block) error {
		turns <- struct{}{}
		defer func() { <-turns }()
		if err := cache.each(t, b.Box, b.copyFrom); err != nil {
			return named(err)
		}
		return nil
	}
	return w.writeFrame(ctx, cell, func(Box) (blockReader, error) { return read, nil })
}

// writeThroughScratch is for planes so large that a layer of chunks does not fit
// the memory. It copies the frame to a raw file, which can be read by box.
// t is nil where the file has no tiles.
func (w *pyramidWriter) writeThroughScratch(ctx context.Context, f *File, t *tiling, memory int64) (err error) {
	scratch, err := w.draft.NewScratch()
	if err != nil {
		return err
	}
	defer func() { err = cmp.Or(err, scratch.Remove()) }()
	h, all := f.header, Box{Max: f.header.Dims}
	step := [3]int{h.Dims[0], h.Dims[1], 1}
	if _, byRows := f.source.(*arraySource); byRows && t == nil {
		step[1] = 1
	} else if t != nil {
		step[1], step[2] = t.tile[1], t.tile[2]
	}
	for i := 1; i < 3; i++ {
		for step[i] < h.Dims[i] && int64(Box{Max: step}.voxels()*h.Type.Size()) <= min(memory/16, 8*freeBytes) && (i == 1 || step[1] >= h.Dims[1]) {
			step[i] *= 2
		}
	}
	bytes, steps := h.planeBytes()*int64(h.Dims[2]), all.cells(step)
	w.passes = 2
	defer func() { w.passes = 1 }()
	for n := range steps.voxels() {
		box := steps.nth(n).scaled(step).intersect(all)
		g, err := f.ReadBox(f.options.Level, w.frame, box)
		for z := box.Min[2]; z < box.Max[2] && err == nil; z++ {
			rows := g.planeBytes()
			err = scratch.Put(g.Data[int64(z-box.Min[2])*rows:][:rows], int64(all.index(0, box.Min[1], z)*h.Type.Size()))
		}
		if err := cmp.Or(err, ctx.Err()); err != nil {
			return err
		}
		w.advance(box)
		w.report(w.done.Load())
	}
	raw, err := newStream(bytes, region{path: scratch.Path})
	if err != nil {
		return err
	}
	dense := layout{dims: h.Dims, strides: [3]int64{1, int64(h.Dims[0]), int64(h.Dims[0]) * int64(h.Dims[1])}}
	return w.writeTiles(ctx, (&arraySource{array{stream: raw, typ: h.Type}, dense}).tiling(&h, 0), memory, f.named)
}
