// Package composite merges the pictures of ranks on the first. Each rank merges
// every so many-th row, and only what lies between a row's first and last word that is not 0 is sent.
package composite

import (
	"image"
	"math"
	"unsafe"

	"github.com/go-cugl/cugl/internal/ranks"
)

// Merge adds words to those that are in front of them. kernels/builtin/parts/share.cuh has their formats.
type Merge func(front, back []uint64)

// Over is for premultiplied colours with 16 bits a channel, in which 1<<15 is 1.
func Over(front, back []uint64) {
	const one, lanes, half = 1 << 15, 0x0000ffff_0000ffff, 0x00004000_00004000
	const spent = one / 128 // the light left at which a ray stops
	for i, word := range back[:len(front)] {
		if clear := one - min(front[i]>>48, one); clear > spent {
			front[i] += ((word&lanes)*clear+half)>>15&lanes | ((word>>16&lanes)*clear+half)>>15&lanes<<16
		}
	}
}

// Greatest keeps the greater word.
func Greatest(front, back []uint64) {
	for i, word := range back[:len(front)] {
		front[i] = max(front[i], word)
	}
}

// Sums is for pairs of float32.
func Sums(front, back []uint64) {
	for i, word := range back[:len(front)] {
		sum := func(shift int) uint64 {
			return uint64(math.Float32bits(math.Float32frombits(uint32(front[i]>>shift))+math.Float32frombits(uint32(word>>shift)))) << shift
		}
		front[i] = sum(0) | sum(32)
	}
}

// Tile is one rank's picture of part of the area. Only that rank has its words, by rows.
type Tile struct {
	Rank  int
	Area  image.Rectangle
	Words []uint64
}

// Row says where the words of a row are among those of a merged picture.
type Row struct{ Start, First, Count int32 }

// Compositor keeps its memory from one picture to the next.
type Compositor struct {
	// Room gives the memory for a merged picture's words.
	Room func(words int) ([]uint64, error)

	out, merged []uint64
	lengths     []int
	rows        []Row
	own         []*Tile
}

// Run takes the same tiles on every rank, from front to back. The first rank gets the area's rows, and their words in Room.
func (c *Compositor) Run(team *ranks.Team, area image.Rectangle, tiles []Tile, merge Merge) ([]Row, error) {
	size, width := team.Size(), area.Dx()
	// Rows count from the area's corner here. firstRow is a rank's first in a tile.
	firstRow := func(rank int, t *Tile) int { y := t.Area.Min.Y - area.Min.Y; return y + (rank+size-y%size)%size }

	c.out, c.lengths, c.own = c.out[:0], ranks.Resized(c.lengths, size), c.own[:0]
	for i := range tiles {
		if tiles[i].Rank == team.Rank() {
			c.own = append(c.own, &tiles[i])
		}
	}
	for to := range size {
		before := len(c.out)
		for _, t := range c.own {
			for y := firstRow(to, t) + area.Min.Y; y < t.Area.Max.Y; y += size {
				c.out = appendRow(c.out, t.Words[(y-t.Area.Min.Y)*t.Area.Dx():][:t.Area.Dx()], t.Area.Min.X-area.Min.X)
			}
		}
		c.lengths[to] = 8 * (len(c.out) - before)
	}
	received, err := team.Swap(ranks.Slice(c.out), c.lengths)
	if err != nil {
		return nil, err
	}

	own := (area.Dy() - team.Rank() + size - 1) / size
	c.merged = ranks.Resized(c.merged, own*width)
	clear(c.merged)
	for i := range tiles {
		t := &tiles[i]
		words := unsafe.Slice((*uint64)(unsafe.Pointer(unsafe.SliceData(received[t.Rank]))), len(received[t.Rank])/8)
		for y := firstRow(team.Rank(), t); y < t.Area.Max.Y-area.Min.Y; y += size {
			first, count := int(words[0]>>32), int(uint32(words[0]))
			merge(c.merged[y/size*width+first:][:count], words[1:])
			words, received[t.Rank] = words[1+count:], received[t.Rank][8+8*count:]
		}
	}

	c.out = c.out[:0]
	for y := range own {
		c.out = appendRow(c.out, c.merged[y*width:][:width], 0)
	}
	return c.gather(team, area.Dy())
}

// appendRow adds a word with the row's first column and length, and then its words.
func appendRow(out, row []uint64, first int) []uint64 {
	for len(row) > 0 && row[len(row)-1] == 0 {
		row = row[:len(row)-1]
	}
	for len(row) > 0 && row[0] == 0 {
		row, first = row[1:], first+1
	}
	return append(append(out, uint64(first)<<32|uint64(len(row))), row...)
}

func (c *Compositor) gather(team *ranks.Team, height int) ([]Row, error) {
	lengths, err := team.Lengths(8 * len(c.out))
	var words []uint64
	if err == nil && team.Rank() == 0 {
		words, err = c.Room(ranks.Sum(lengths) / 8)
	}
	if err == nil {
		err = team.Gather(ranks.Slice(c.out), ranks.Slice(words), lengths)
	}
	if err != nil || team.Rank() > 0 {
		return nil, err
	}
	c.rows = ranks.Resized(c.rows, height)
	next := int32(0)
	for rank := range team.Size() {
		for y := rank; y < height; y += team.Size() {
			c.rows[y] = Row{next + 1, int32(words[next] >> 32), int32(words[next])}
			next += 1 + c.rows[y].Count
		}
	}
	return c.rows, nil
}
