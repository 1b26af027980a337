// Package merging takes ranks' words from their devices through package composite to the first rank's device.
package merging

import (
	"errors"
	"image"

	"github.com/go-cugl/cugl/cudamem"
	"github.com/go-cugl/cugl/internal/composite"
	"github.com/go-cugl/cugl/internal/core"
	"github.com/go-cugl/cugl/internal/ranks"
	"github.com/go-cugl/cugl/kernels/builtin/parts"
)

// Merger is one rank's memory for that.
type Merger struct {
	compositor  composite.Compositor
	own, merged *cudamem.Pinned[uint64]
	device      *cudamem.Device
	mergedWords int
	packed      *cudamem.Buffer[uint64]
	rows        *cudamem.Buffer[parts.Row]
}

// Close frees it.
func (m *Merger) Close() error {
	return errors.Join(m.own.Close(), m.merged.Close(), m.packed.Close(), m.rows.Close())
}

func reservePinned(d *cudamem.Device, p **cudamem.Pinned[uint64], n int) (err error) {
	if *p != nil && (*p).Len() >= n {
		return nil
	}
	if err = (*p).Close(); err == nil {
		*p, err = cudamem.NewPinned[uint64](d, n+n/4+1, 0)
	}
	return err
}

func reserveBuffer[T any](d *cudamem.Device, b **cudamem.Buffer[T], n int) (err error) {
	if *b != nil && (*b).Len() >= n {
		return nil
	}
	if err = (*b).Close(); err == nil {
		*b, err = cudamem.NewBuffer[T](d, n+n/4+1)
	}
	return err
}

func (m *Merger) room(words int) ([]uint64, error) {
	if err := reservePinned(m.device, &m.merged, words); err != nil {
		return nil, err
	}
	m.mergedWords = words
	return m.merged.Data()[:words], nil
}

// Merge takes the same tiles on every rank, whose own ones lie in words one after another. The first rank gets
// the area's words in merged. empty is the word of nothing, and all are XORed with it on their way.
func (m *Merger) Merge(team *ranks.Team, stream *cudamem.Stream, area image.Rectangle, tiles []composite.Tile, merge composite.Merge, words, merged core.Region, empty uint64) error {
	if m.device = stream.Device(); m.compositor.Room == nil {
		m.compositor.Room = m.room
	}
	if err := m.fetch(team.Rank(), stream, tiles, words, empty); err != nil {
		return err
	}
	rows, err := m.compositor.Run(team, area, tiles, merge)
	if err != nil || team.Rank() > 0 {
		return err
	}
	if err := errors.Join(reserveBuffer(m.device, &m.packed, m.mergedWords), reserveBuffer(m.device, &m.rows, len(rows))); err != nil {
		return err
	}
	return errors.Join(
		cudamem.Copy(stream, m.rows.Slice(0, len(rows)), cudamem.Reinterpret[parts.Row](cudamem.Host(rows))),
		cudamem.Copy(stream, m.packed.Slice(0, m.mergedWords), m.merged.Slice(0, m.mergedWords)),
		parts.UnpackRows((*core.Stream)(stream), core.Over(area.Dx(), area.Dy()), merged, [2]int32{int32(area.Dx()), int32(area.Dy())},
			core.Region(m.rows.View), core.Region(m.packed.View), empty))
}

// fetch waits for the stream, and so also for the last picture to have left the host.
func (m *Merger) fetch(rank int, stream *cudamem.Stream, tiles []composite.Tile, words core.Region, empty uint64) error {
	count := Words(rank, tiles)
	err := reservePinned(m.device, &m.own, count)
	if err == nil && count > 0 {
		err = cudamem.Copy(stream, m.own.Slice(0, count), cudamem.View[uint64](words).Slice(0, count))
	}
	if err := errors.Join(err, stream.Sync()); err != nil {
		return err
	}
	rest := m.own.Data()[:count]
	for i := 0; i < count && empty != 0; i++ {
		rest[i] ^= empty
	}
	for i, t := range tiles {
		if n := t.Area.Dx() * t.Area.Dy(); t.Rank == rank {
			tiles[i].Words, rest = rest[:n], rest[n:]
		}
	}
	return nil
}

// Words counts those of a rank's tiles.
func Words(rank int, tiles []composite.Tile) (count int) {
	for _, t := range tiles {
		if t.Rank == rank {
			count += t.Area.Dx() * t.Area.Dy()
		}
	}
	return count
}

// Whole appends a tile of all the area for each rank.
func Whole(team *ranks.Team, area image.Rectangle, tiles []composite.Tile) []composite.Tile {
	for rank := range team.Size() {
		tiles = append(tiles, composite.Tile{Rank: rank, Area: area})
	}
	return tiles
}
