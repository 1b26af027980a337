package interop

import (
	"errors"
	"fmt"
	"unsafe"

	"github.com/go-cugl/cugl/cudamem"
	"github.com/go-cugl/cugl/internal/core"
	"github.com/go-gl/gl/v4.3-core/gl"
)

const (
	// chunkBytes holds any texture's row, and stays in the processor's cache
	// between the device's write and the copy.
	chunkBytes = 4 << 20
	laneCount  = 4
)

// conduit carries the staged route's data. Uploads go in chunks over several
// lanes, so that the device's copy, the host's and OpenGL's all overlap.
type conduit struct {
	context    *Context
	persistent bool // OpenGL can keep a buffer mapped
	lanes      []lane
	next       int         // the lane that has rested longest
	pinned     core.Region // where downloads land
}

// lane is one chunk's way from the device to OpenGL.
type lane struct {
	pinned  core.Region
	arrived *core.Event
	buffer  uint32
	mapped  []byte  // the buffer's memory, where OpenGL can keep it mapped
	fence   uintptr // after OpenGL's last read of the buffer
}

// landing is pinned memory of the given size, good until the next call.
func (c *conduit) landing(bytes int) (core.Region, error) {
	if c.pinned.Element() == nil || c.pinned.Len() < bytes {
		err := c.pinned.Close()
		if c.pinned = (core.Region{}); err == nil {
			c.pinned, err = c.context.device.AllocatePinned(core.ElementFor[byte](), bytes, 0)
		}
		if err != nil {
			return core.Region{}, err
		}
	}
	landing := c.pinned.Slice(0, bytes)
	return landing, landing.Err()
}

func (c *conduit) addLane() (err error) {
	var l lane
	d, glc := c.context.device, c.context.gl
	if l.pinned, err = d.AllocatePinned(core.ElementFor[byte](), chunkBytes, 0); err != nil {
		return err
	}
	if l.arrived, err = d.NewEvent(false); err != nil {
		return errors.Join(err, l.pinned.Close())
	}
	l.buffer = genBuffer()
	defer glc.BindBuffer(gl.COPY_READ_BUFFER, l.buffer).Restore()
	if c.persistent {
		const flags = gl.MAP_WRITE_BIT | gl.MAP_PERSISTENT_BIT | gl.MAP_COHERENT_BIT
		gl.BufferStorage(gl.COPY_READ_BUFFER, chunkBytes, nil, flags|gl.CLIENT_STORAGE_BIT)
		memory := gl.MapBufferRange(gl.COPY_READ_BUFFER, 0, chunkBytes, flags)
		if memory == nil {
			gl.GetError() // the failed allocation's, which is not the host's to find
			return errors.Join(fmt.Errorf("OpenGL is %w", cudamem.ErrOutOfMemory), l.close(true))
		}
		l.mapped = unsafe.Slice((*byte)(memory), chunkBytes)
	}
	c.lanes = append(c.lanes, l)
	return nil
}

// chunks cuts a box into the largest pieces that fit a lane: whole planes,
// else whole rows, else parts of a row.
type chunks struct{ size, step, count [3]int }

func cut(r core.Region) (c chunks) {
	room := chunkBytes / r.Element().Size
	for i, n := range r.Size() {
		c.size[i] = max(n, 1)
		c.step[i] = max(min(c.size[i], room), 1)
		c.count[i] = (c.size[i] + c.step[i] - 1) / c.step[i]
		room /= c.size[i]
	}
	return c
}

func (c *chunks) box(index int) (at, size [3]int) {
	for i := range at {
		at[i] = index % c.count[i] * c.step[i]
		size[i] = min(c.step[i], c.size[i]-at[i])
		index /= c.count[i]
	}
	return at, size
}

// send brings src to OpenGL. For each chunk it calls store, with the chunk at
// the start of the buffer that is bound to target.
func (c *conduit) send(s *core.Stream, src core.Region, target uint32, store func(at, size [3]int)) (err error) {
	if err := src.Err(); err != nil || src.Len() == 0 {
		return err
	}
	chunks := cut(src)
	total := chunks.count[0] * chunks.count[1] * chunks.count[2]
	for len(c.lanes) < laneCount {
		if err := c.addLane(); err != nil {
			return err
		}
	}
	defer c.context.gl.BindBuffer(target, 0).Restore()
	defer func() {
		if err != nil {
			_ = s.Sync() // no copy may still be on its way into a lane
		}
	}()

	first := c.next
	c.next = (first + total) % laneCount
	for asked, stored := 0, 0; stored < total; stored++ {
		for ; asked < min(stored+laneCount, total); asked++ {
			l, piece := &c.lanes[(first+asked)%laneCount], src.Sub(chunks.box(asked))
			if err := s.Copy(l.pinned.Slice(0, piece.Len()*piece.Element().Size).Reinterpret(piece.Element()), piece); err != nil {
				return err
			}
			if err := s.Record(l.arrived); err != nil {
				return err
			}
		}
		l := &c.lanes[(first+stored)%laneCount]
		if err := l.arrived.Sync(); err != nil {
			return err
		}
		at, size := chunks.box(stored)
		l.load(target, size[0]*size[1]*size[2]*src.Element().Size)
		store(at, size)
		if l.mapped != nil {
			l.fence = gl.FenceSync(gl.SYNC_GPU_COMMANDS_COMPLETE, 0)
			gl.Flush()
		}
	}
	return nil
}

// load moves an arrived chunk into the lane's buffer, and binds that.
func (l *lane) load(target uint32, bytes int) {
	gl.BindBuffer(target, l.buffer)
	if l.mapped == nil {
		gl.BufferData(target, bytes, l.pinned.Host(), gl.STREAM_DRAW)
		return
	}
	waitFence(&l.fence)
	copy(l.mapped, unsafe.Slice((*byte)(l.pinned.Host()), bytes))
}

// waitFence waits for a fence, if there is one, and deletes it.
func waitFence(fence *uintptr) {
	const second = 1e9
	if *fence != 0 {
		for gl.ClientWaitSync(*fence, gl.SYNC_FLUSH_COMMANDS_BIT, second) == gl.TIMEOUT_EXPIRED {
		}
		gl.DeleteSync(*fence)
		*fence = 0
	}
}

func (l *lane) close(alive bool) error {
	if alive {
		waitFence(&l.fence)
		deleteBuffer(l.buffer)
	}
	return errors.Join(l.pinned.Close(), l.arrived.Close())
}

func (c *conduit) close(alive bool) error {
	err := c.pinned.Close()
	for i := range c.lanes {
		err = errors.Join(err, c.lanes[i].close(alive))
	}
	c.lanes = nil
	return err
}
