package volume

import (
	"cmp"
	"container/list"
	"errors"
	"sync"
)

// tiling is a level's voxels, cut into tiles that are each loaded whole.
type tiling struct {
	dims, tile [3]int
	typ        Type
	// load fills a tile, also when it fails. Many goroutines call it at once.
	load func(tile block) error
	// whole replaces tile and load for a level that stays in memory.
	whole func() (block, error)

	scratch      int  // the bytes that a load needs beside its tile
	sharesFrames bool // a load decodes other frames too
}

func (t *tiling) bytes() int { return Box{Max: t.tile}.voxels() * t.typ.Size() }

// loadBytes is what a tile takes while it is loaded.
func (t *tiling) loadBytes() int64 { return int64(t.bytes() + t.scratch) }

// bytesUnder is the most that the tiles under a box of a size take.
func (t *tiling) bytesUnder(size [3]int) int64 {
	bytes := int64(t.bytes())
	for i, n := range t.tile {
		bytes *= int64(min((size[i]+2*n-2)/n, (t.dims[i]+n-1)/n))
	}
	return bytes
}

// tileOverhead is about what the cache spends on keeping a tile.
const tileOverhead = 256

// tileCache keeps the tiles that were used last. One that several goroutines
// want is loaded by the first.
type tileCache struct {
	budget int64 // passed only by tiles that are in use

	mu    sync.Mutex
	tiles map[tileKey]*cachedTile
	order list.List // least recently used first
	bytes int64
	spare map[int]*sync.Pool // removed tiles by their bytes, for their memory
}

type tileKey struct {
	of  *tiling
	box Box
}

type cachedTile struct {
	key     tileKey
	data    []byte
	err     error
	loading sync.RWMutex // held by the goroutine that loads it
	users   int
	place   *list.Element
}

// each calls use with every tile that a box within the level touches, and the
// box's part of it. It goes on after damage, and returns the first.
func (c *tileCache) each(t *tiling, box Box, use func(tile block, part Box)) (err error) {
	if t.whole != nil {
		all, err := t.whole()
		if err == nil {
			use(all, box)
		}
		return err
	}
	// Tiles that others are loading come last, so that this goroutine works meanwhile.
	cells, later := box.cells(t.tile), make([]int, 0, 32)
	for i := 0; i < cells.voxels()+len(later); i++ {
		n, waits := i, i >= cells.voxels()
		if waits {
			n = later[i-cells.voxels()]
		}
		tile := c.acquire(tileKey{t, cells.nth(n).scaled(t.tile).intersect(Box{Max: t.dims})})
		if waits {
			tile.loading.RLock()
		} else if !tile.loading.TryRLock() {
			later = append(later, n)
			c.release(tile, false)
			continue
		}
		failure := tile.err
		use(tile.block(), box.intersect(tile.key.box))
		tile.loading.RUnlock()
		if c.release(tile, failure != nil); errors.Is(failure, ErrChanged) {
			return failure
		}
		err = cmp.Or(err, failure)
	}
	return err
}

func (t *cachedTile) block() block {
	size := t.key.of.typ.Size()
	return block{t.key.box, t.data[:t.key.box.voxels()*size], size}
}

// acquire returns a tile that is loaded, or that another goroutine is loading.
func (c *tileCache) acquire(key tileKey) *cachedTile {
	c.mu.Lock()
	if tile := c.tiles[key]; tile != nil {
		tile.users++
		c.order.MoveToBack(tile.place)
		c.mu.Unlock()
		return tile
	}
	if c.tiles == nil {
		c.tiles, c.spare = map[tileKey]*cachedTile{}, map[int]*sync.Pool{}
	}
	bytes := key.of.bytes()
	c.bytes += int64(bytes) + tileOverhead
	if c.spare[bytes] == nil {
		c.spare[bytes] = &sync.Pool{New: func() any { return new(cachedTile) }}
	}
	c.evict()
	tile := c.spare[bytes].Get().(*cachedTile)
	tile.key, tile.users = key, 1
	c.tiles[key], tile.place = tile, c.order.PushBack(tile)
	tile.loading.Lock()
	defer tile.loading.Unlock()
	c.mu.Unlock()
	if tile.data == nil {
		tile.data = alignedBytes(int64(bytes))
	}
	tile.err = key.of.load(tile.block())
	return tile
}

func (c *tileCache) evict() {
	for place := c.order.Front(); place != nil && c.bytes > c.budget; {
		tile := place.Value.(*cachedTile)
		if place = place.Next(); tile.users == 0 {
			c.remove(tile)
		}
	}
}

// release forgets a tile that failed, since the cause may pass.
func (c *tileCache) release(tile *cachedTile, failed bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if tile.users--; tile.users == 0 && failed {
		c.remove(tile)
	}
}

func (c *tileCache) remove(tile *cachedTile) {
	delete(c.tiles, tile.key)
	c.order.Remove(tile.place)
	c.bytes -= int64(len(tile.data)) + tileOverhead
	c.spare[len(tile.data)].Put(tile)
}
