// Package chunked reads boxes of an array that is stored as a regular grid of
// chunks, each encoded on its own.
package chunked

import (
	"slices"
	"sync"
	"time"

	"github.com/go-cugl/cugl/internal/reading"
	"github.com/go-cugl/cugl/volume/internal/native"
)

// Limits on what an array may describe.
const (
	MaxAxes       = 32
	MaxChunkBytes = 1 << 31
)

// Array describes the stored array. Lists have one entry for each axis.
type Array struct {
	Shape []int
	// Chunk is the shape of every chunk, those that overhang the edge included.
	Chunk []int
	// Order lists the axes as a decoded chunk holds them, slowest first.
	Order []int
	// Kind is 'u', 'i' or 'f', and Size a value's bytes: 1, 2, 4 or 8.
	Kind      byte
	Size      int
	BigEndian bool
	// Fill is the value of a chunk that is not stored, in the chunks' byte order.
	Fill [8]byte
	// NewDecoder is called once for each goroutine that decodes.
	NewDecoder func() Decoder
	// Rewritten, where chunks are files, reports whether the array was replaced
	// or one that has been read was written after a time.
	Rewritten func(since time.Time) bool

	idle sync.Pool
}

// Decoder decodes one chunk after another.
type Decoder interface {
	// Decode returns the chunk at an index of the grid, or nil if it is not
	// stored. The result lasts until the next call. A dst that is not nil has
	// the chunk's size, and is the best place for the result.
	Decode(index []int, dst []byte) ([]byte, error)
	// Rest closes the files that the decoder has kept open.
	Rest()
}

// CheckChunk refuses a chunk shape that does not suit an array of that many axes.
func CheckChunk(chunk []int, axes, size int) error {
	if axes > MaxAxes {
		return reading.TooLarge("%d axes; the limit is %d", axes, MaxAxes)
	}
	if len(chunk) != axes {
		return reading.Corrupt("chunks of %d axes in an array of %d", len(chunk), axes)
	}
	for _, n := range chunk {
		if n < 1 {
			return reading.Corrupt("chunk sizes %v are not all positive", chunk)
		}
		if n > MaxChunkBytes/size {
			return reading.TooLarge("chunks of %v; the limit is %d GiB each", chunk, MaxChunkBytes>>30)
		}
		size *= n
	}
	return nil
}

// ChunkBytes returns the size of a decoded chunk.
func (a *Array) ChunkBytes() int { return Product(a.Chunk) * a.Size }

// Box is a part of an array, and its place in a buffer.
type Box struct {
	Start, Count []int
	// Strides count the values between neighbours in the buffer.
	Strides []int
}

// Read fills dst with a box that lies within the array. Each chunk that the
// box touches is decoded once, on at most that many workers.
func (a *Array) Read(dst []byte, box Box, workers int) error {
	axes := len(a.Shape)
	first, grid := make([]int, axes), make([]int, axes)
	for i, n := range a.Chunk {
		first[i] = box.Start[i] / n
		grid[i] = (box.Start[i]+box.Count[i]-1)/n - first[i] + 1
	}
	chunks, strides := Product(grid), Strides(a.Chunk, a.Order)
	decoders := make([]Decoder, max(1, min(workers, native.Workers(chunks))))
	for i := range decoders {
		if decoders[i], _ = a.idle.Get().(Decoder); decoders[i] == nil {
			decoders[i] = a.NewDecoder()
		}
	}
	defer func() {
		for _, d := range decoders {
			d.Rest()
			a.idle.Put(d)
		}
	}()
	return native.EachOn(len(decoders), chunks, func(worker, n int) error {
		index := Unravel(n, grid)
		for i := range index {
			index[i] += first[i]
		}
		return a.place(dst, box, decoders[worker], index, strides)
	})
}

// place puts what one chunk holds of the box into dst.
func (a *Array) place(dst []byte, box Box, d Decoder, index, strides []int) error {
	count := make([]int, len(index))
	from, to, sameLayout := 0, 0, true
	for i, n := range a.Chunk {
		corner := index[i] * n
		low := max(corner, box.Start[i])
		count[i] = min(corner+n, box.Start[i]+box.Count[i]) - low
		from += (low - corner) * strides[i]
		to += (low - box.Start[i]) * box.Strides[i]
		sameLayout = sameLayout && count[i] == n && (n == 1 || strides[i] == box.Strides[i])
	}
	dst = dst[to*a.Size:]
	var target []byte
	if sameLayout {
		target = dst[:a.ChunkBytes():a.ChunkBytes()]
	}
	data, err := d.Decode(index, target)
	switch {
	case err != nil:
		return err
	case data == nil:
		Copy(dst, a.Fill[:], a.Size, count, box.Strides, nil)
	case !sameLayout || &data[0] != &target[0]:
		Copy(dst, data[from*a.Size:], a.Size, count, box.Strides, strides)
	}
	return nil
}

// Product multiplies sizes that are known not to overflow.
func Product(sizes []int) int {
	product := 1
	for _, n := range sizes {
		product *= n
	}
	return product
}

// RowMajor returns the order in which the last axis varies fastest.
func RowMajor(axes int) []int {
	order := make([]int, axes)
	for i := range order {
		order[i] = i
	}
	return order
}

// Strides returns the values between neighbours along each axis of a dense
// array whose axes lie in the given order, slowest first.
func Strides(shape, order []int) []int {
	strides, stride := make([]int, len(shape)), 1
	for _, axis := range slices.Backward(order) {
		strides[axis] = stride
		stride *= shape[axis]
	}
	return strides
}

// Unravel returns the index of the nth cell of a row-major grid.
func Unravel(n int, grid []int) []int {
	index := make([]int, len(grid))
	for i, size := range slices.Backward(grid) {
		index[i], n = n%size, n/size
	}
	return index
}
