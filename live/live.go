// Package live publishes a program's arrays, so that 'cugl attach' can show them
// from another process while it runs. The folders python and include hold the
// same for Python and for C and C++. See docs/publishing.md.
package live

import (
	"cmp"
	"errors"
	"fmt"
	"math/rand/v2"
	"sync"

	"github.com/go-cugl/cugl/cudamem"
	"github.com/go-cugl/cugl/internal/core"
	"github.com/go-cugl/cugl/internal/wire"
)

// ErrTaken says that another publisher has the name. Other errors match those of cudamem.
var ErrTaken = wire.ErrTaken

// Options are those of a [Publisher].
type Options struct {
	// Wait is for recording every frame. Publishing then returns only once all
	// attached viewers have taken the frame, and the first waits for one to attach.
	Wait bool

	// Piece and Pieces make the publisher number Piece, from 0, of so many that share
	// the name. Viewers show frames with the same Step from all as one.
	Piece, Pieces int
	// Block does so too, with or without those, for a box of a field.
	Block Block
}

// Block is the part of a field that a publisher owns. Every volume, image and vector field
// of its frames is that box, with Ghost more cells on every side. They are placed as the whole is.
type Block struct {
	Offset cudamem.Point // the index in the whole of the first cell that it owns
	Whole  cudamem.Size
	Ghost  int // none along an axis on which the whole has one cell
}

func (o *Options) piece() (wire.Piece, error) {
	b := &o.Block
	p := wire.Piece{Index: o.Piece, Count: o.Pieces}
	if *b != (Block{}) {
		p.Offset, p.Size, p.Whole = [3]int{b.Offset.X, b.Offset.Y, b.Offset.Z}, [3]int{1, 1, 1}, [3]int{b.Whole.W, b.Whole.H, cmp.Or(b.Whole.D, 1)}
	}
	for axis, whole := range p.Whole {
		if whole > 1 {
			p.Ghost[axis] = b.Ghost
		}
	}
	if err := p.Check(); err != nil {
		return p, invalid("%w", err)
	}
	return p, nil
}

// Publisher offers frames under one name. Any goroutine may call it.
type Publisher struct {
	name   string
	wait   bool
	server *server

	closing sync.Mutex // so that a second Close returns only when the first has given up the name

	mu        sync.Mutex // held through each publication
	draft     draft
	encoded   []byte
	lastStep  int64
	slots     slots
	constants constants
	host      *core.Stream // for publishing with no stream
}

// New claims a name of 1 to 63 letters, digits and "_.-", with neither '.' nor '-' first.
func New(name string, opts Options) (*Publisher, error) {
	piece, err := opts.piece()
	if err = cmp.Or(wire.CheckName(name), err); err != nil {
		return nil, fmt.Errorf("live: %w", err)
	}
	p := &Publisher{name: name, wait: opts.Wait}
	// An odd stamp from a random start is not what new memory happens to hold.
	p.draft.Piece, p.draft.Stamp = piece, rand.Uint32()|1
	if p.server, err = serve(wire.Address{Name: name, Piece: piece.Key()}); err != nil {
		return nil, p.failed(err)
	}
	p.slots.server = p.server
	return p, nil
}

// Publish is [Publisher.PublishFrame] for one array, named as the publisher is.
func (p *Publisher) Publish(stream *cudamem.Stream, data cudamem.Memory) error {
	if p == nil {
		return errUnset
	}
	return p.PublishFrame(stream, Frame{Arrays: []Array{{Name: p.name, Data: data}}})
}

var errUnset = fmt.Errorf("live: %w: the publisher was not made by New", cudamem.ErrInvalid)

// PublishFrame takes a snapshot on the stream's device, in stream order: later
// work on the stream may overwrite the arrays. For Go memory the stream may be nil.
//
// It waits for no viewer. It waits for the device only to copy Go memory, or to
// free snapshots after the frame's size has changed or the last viewer has left.
func (p *Publisher) PublishFrame(stream *cudamem.Stream, frame Frame) error {
	if p == nil || p.server == nil {
		return errUnset
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.failed(p.publish((*core.Stream)(stream), &frame))
}

func (p *Publisher) publish(stream *core.Stream, frame *Frame) (err error) {
	if p.server.isClosed() {
		return fmt.Errorf("the publisher %w", cudamem.ErrClosed)
	}
	d, offered := &p.draft, false
	defer func() {
		clear(d.sources[:d.Count]) // which would keep Go memory alive
		err = errors.Join(err, p.constants.sweep(offered))
	}()
	if err := d.describe(frame); err != nil {
		return err
	}
	if stream == nil {
		if stream, err = p.hostStream(d.sources[:d.Count]); err != nil {
			return err
		}
	}
	if err := p.constants.bind(d, &p.slots, stream); err != nil {
		return err
	}
	if p.encoded = d.Encode(p.encoded); len(p.encoded) > wire.MaxFrame {
		return invalid("the titles, units and styles make a message of %d bytes, and the most is %d", len(p.encoded), wire.MaxFrame)
	}
	s, err := p.slots.take(stream.Device(), d.bytes, p.wait)
	if err != nil {
		return err
	}
	if d.Sequence > 0 && d.Step <= p.lastStep && d.Piece != (wire.Piece{}) {
		d.Piece.Lap++
	}
	if d.Sequence, p.lastStep = d.Sequence+1, d.Step; s == nil { // a recording then counts the skipped frame as missed
		return nil
	}
	d.Stamp += 2
	d.Slot, d.Oldest, d.Size, d.Card = s.number, p.slots.oldest, s.memory.Len(), wire.CardOf(stream.Device().Properties())
	if err := s.fill(stream, d); err != nil {
		return err
	}
	p.encoded, p.constants.fds[0] = d.Encode(p.encoded), s.fd
	p.server.offer(&d.Message, p.encoded, p.constants.fds, s, p.wait)
	offered = true
	return nil
}

func (p *Publisher) hostStream(sources []source) (*core.Stream, error) {
	for i := range sources {
		if sources[i].Device() != nil {
			return nil, fmt.Errorf("%w: only Go memory can be published with a nil stream", cudamem.ErrInvalid)
		}
	}
	if p.host != nil {
		return p.host, nil
	}
	device, err := core.Choice{CPU: true}.Open(0, true)
	if err == nil {
		p.host, err = device.NewStream()
	}
	return p.host, err
}

// Close hands the last frame to attached viewers, and gives up the name. It ends
// the wait of a publication in another goroutine.
func (p *Publisher) Close() error {
	if p == nil || p.server == nil {
		return nil
	}
	p.closing.Lock()
	defer p.closing.Unlock()
	if !p.server.refuse() {
		return nil
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	p.slots.finish()
	p.constants.finish()
	return p.failed(errors.Join(p.server.close(), p.slots.keep(nil), p.constants.sweep(true), p.host.Device().Close()))
}

func (p *Publisher) failed(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("live: %s: %w", p.name, err)
}
