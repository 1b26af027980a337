package zarr

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math"
	"os"
	"path"
	"strconv"
	"sync"

	"github.com/go-cugl/cugl/internal/reading"
	"github.com/go-cugl/cugl/volume/internal/chunked"
	"github.com/go-cugl/cugl/volume/internal/codec"
)

// decoder reads an array's files on one goroutine. It keeps the last one open,
// because a shard's chunks come one after another.
type decoder struct {
	*Array
	key   string
	file  *os.File // nil if key is not stored
	info  fs.FileInfo
	index []byte // of the open shard

	raw    []byte
	blocks [maxShardDepth + 1]struct {
		scratch   codec.Scratch
		assembled []byte
	}
}

func (d *decoder) Rest() {
	if d.file != nil {
		_ = d.file.Close() // it was only read
	}
	d.key, d.file, d.index = "", nil, nil
}

func (d *decoder) Decode(index []int, dst []byte) (data []byte, err error) {
	noun, file, inner := "chunk", index, make([]int, len(index))
	if d.stored.shard != nil {
		noun = "shard"
	}
	if d.stored.readsInParts() {
		file = make([]int, len(index))
		for i, n := range d.stored.shard.grid {
			file[i], inner[i] = index[i]/n, index[i]%n
		}
	}
	key := d.chunkKey(file)
	switch err = d.open(key); {
	case err != nil || d.file == nil:
	case d.stored.readsInParts():
		data, err = d.decodeInner(inner, dst)
	default:
		data, err = d.decodeRange(d.stored, 0, d.info.Size(), dst)
	}
	if err != nil {
		d.Rest()
		return nil, fmt.Errorf("%s %.200q: %w", noun, path.Join(d.node.Path, key), err)
	}
	return data, nil
}

func (a *Array) chunkKey(index []int) string {
	key := []byte(a.keyPrefix)
	for i, n := range index {
		if i > 0 {
			key = append(key, a.separator...)
		}
		key = strconv.AppendInt(key, int64(n), 10)
	}
	return string(key)
}

func (d *decoder) open(key string) (err error) {
	if key == d.key {
		return nil
	}
	d.Rest()
	d.key = key
	name := d.node.file(key)
	if d.file, err = reading.Open(name); err == nil {
		if d.info, err = d.file.Stat(); err == nil {
			d.noteWritten(d.info)
		}
	} else if errors.Is(err, fs.ErrNotExist) {
		return d.checkAbsent(name)
	}
	return err
}

// checkAbsent tells a chunk that was never written from one that is lost: a
// link whose target is gone, or an array that was moved while it was open.
func (d *decoder) checkAbsent(name string) error {
	if _, err := os.Lstat(name); err == nil {
		return reading.Truncated("it is a link to a file that is not there")
	}
	_, err := os.Stat(d.node.file(""))
	return err
}

func (d *decoder) decodeInner(inner []int, dst []byte) (data []byte, err error) {
	s := d.stored.shard
	if d.index == nil {
		if d.index, err = d.indexes.read(s, d.key, d.file, d.info); err != nil {
			return nil, err
		}
	}
	offset, length, err := s.locate(d.index, inner, d.info.Size())
	if err == nil && length != absent {
		data, err = d.decodeRange(s.inner, offset, length, dst)
	}
	if err != nil {
		return nil, fmt.Errorf("chunk %v: %w", inner, err)
	}
	return data, nil
}

// decodeRange decodes a block from a range of the open file.
func (d *decoder) decodeRange(p *pipeline, offset, length int64, dst []byte) ([]byte, error) {
	if most := p.storedBound(d.Size); length > int64(most) {
		return nil, reading.Corrupt("%d bytes are too many for a chunk of %v", length, p.shape)
	}
	raw := dst
	if p.shard != nil || len(p.bytes) > 0 || length != int64(len(dst)) {
		d.raw = codec.Resize(d.raw, int(length))
		raw = d.raw
	}
	if _, err := d.file.ReadAt(raw, offset); err != nil {
		return nil, reading.Classify(err)
	}
	return d.decodeBlock(p, raw, dst, 0)
}

// storedBound returns the most bytes that a block can take.
func (p *pipeline) storedBound(size int) int {
	if s := p.shard; s != nil {
		// Shards may have gaps, as where chunks are aligned or were replaced.
		return codec.Bound(2*chunked.Product(p.shape)*size + 4096*chunked.Product(s.grid))
	}
	return codec.Bound(chunked.Product(p.shape) * size)
}

// decodeBlock returns a block with its axes in p.order.
func (d *decoder) decodeBlock(p *pipeline, raw, dst []byte, depth int) ([]byte, error) {
	buffers, size, s := &d.blocks[depth], chunked.Product(p.shape)*d.Size, p.shard
	if s == nil {
		return p.bytes.Decode(&buffers.scratch, dst, raw, size)
	}
	raw, err := p.bytes.DecodeUpTo(&buffers.scratch, nil, raw, p.storedBound(d.Size))
	if err != nil {
		return nil, err
	}
	index, err := s.readIndex(bytes.NewReader(raw), int64(len(raw)))
	if err != nil {
		return nil, err
	}
	if dst == nil {
		buffers.assembled = codec.Resize(buffers.assembled, size)
		dst = buffers.assembled
	}
	strides, innerStrides := chunked.Strides(p.shape, p.order), chunked.Strides(s.inner.shape, s.inner.order)
	for n := range chunked.Product(s.grid) {
		inner, corner := chunked.Unravel(n, s.grid), 0
		for i, at := range inner {
			corner += at * s.inner.shape[i] * strides[i] * d.Size
		}
		data, dataStrides := d.Fill[:], []int(nil)
		offset, length, err := s.locate(index, inner, int64(len(raw)))
		if err == nil && length != absent {
			data, err = d.decodeBlock(s.inner, raw[offset:][:length], nil, depth+1)
			dataStrides = innerStrides
		}
		if err != nil {
			return nil, fmt.Errorf("chunk %v: %w", inner, err)
		}
		chunked.Copy(dst[corner:], data, d.Size, s.inner.shape, strides, dataStrides)
	}
	return dst, nil
}

func (s *sharding) readIndex(shard io.ReaderAt, size int64) ([]byte, error) {
	decoded := 16 * chunked.Product(s.grid)
	stored, _ := s.indexCodecs.EncodedSize(decoded)
	offset := size - int64(stored)
	if offset < 0 {
		return nil, reading.Truncated("%d bytes cannot hold an index of %d", size, stored)
	}
	if s.indexFirst {
		offset = 0
	}
	raw := make([]byte, stored)
	_, err := shard.ReadAt(raw, offset)
	if err == nil {
		raw, err = s.indexCodecs.Decode(nil, nil, raw, decoded)
	}
	if err != nil {
		return nil, fmt.Errorf("index: %w", reading.Classify(err))
	}
	return raw, nil
}

// absent is the length of an inner chunk that is not stored.
const absent = -1

// locate finds an inner chunk in a shard of the given size.
func (s *sharding) locate(index []byte, inner []int, size int64) (offset, length int64, err error) {
	at := 0
	for i, n := range inner {
		at += n * s.indexStrides[i]
	}
	first, count := s.indexOrder.Uint64(index[8*at:]), s.indexOrder.Uint64(index[8*(at+s.indexStrides[len(inner)]):])
	if first == math.MaxUint64 && count == math.MaxUint64 {
		return 0, absent, nil
	}
	if first > uint64(size) || count > uint64(size)-first {
		return 0, 0, reading.Truncated("the index puts %d bytes at %d, in a shard of %d", count, first, size)
	}
	return int64(first), int64(count), nil
}

// indexCache keeps the indexes of recent shards, since a row of chunks crosses
// several shards and the next row comes back to them.
type indexCache struct {
	mu      sync.Mutex
	indexes map[shardVersion][]byte
	bytes   int
}

// shardVersion changes when a shard is written again.
type shardVersion struct {
	key           string
	size, written int64
}

func (c *indexCache) read(s *sharding, key string, file *os.File, info fs.FileInfo) ([]byte, error) {
	const mostBytes, entryBytes = 16 << 20, 128
	version := shardVersion{key, info.Size(), info.ModTime().UnixNano()}
	c.mu.Lock()
	defer c.mu.Unlock()
	if index, ok := c.indexes[version]; ok {
		return index, nil
	}
	index, err := s.readIndex(file, info.Size())
	if err != nil {
		return nil, err
	}
	// Large indexes would otherwise push each other out within every row.
	if c.indexes == nil || c.bytes > max(mostBytes, 16*len(index)) {
		c.indexes, c.bytes = map[shardVersion][]byte{}, 0
	}
	c.indexes[version], c.bytes = index, c.bytes+len(index)+entryBytes
	return index, nil
}
