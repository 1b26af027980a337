package subscribe

import (
	"cmp"
	"errors"
	"slices"
	"time"

	"golang.org/x/sys/unix"

	"github.com/go-cugl/cugl/internal/core"
	"github.com/go-cugl/cugl/internal/wire"
)

const (
	// maxKept bounds the frames that a piece is asked to keep for one viewer.
	maxKept = 3
	// recheck is how often a piece that Accept has turned down is looked at, in case it has a successor.
	recheck = time.Second
	// company is how long a first piece is kept waiting for the others, before they are taken to be its own process's.
	company = time.Second
)

// Pieces follows all the pieces of a name on this machine, through the lives of their
// producers. It finds none while the name is published whole, and a [Subscriber]
// finds nothing while it is in pieces, so a viewer can run both. It is for one goroutine.
type Pieces struct {
	// Accept, if set, chooses the pieces to follow by a frame's message, which has their Card and Piece.
	Accept func(*wire.Message) bool
	// Agree, if set, must replace the tally by the sum of those of all viewers that share the pieces,
	// added in one order. Each Next calls it equally often in all, and they give frames of the same step.
	Agree func(*Tally) error
	// Partial gives frames although some pieces have never been seen, as when they are on
	// other machines. Viewers that agree must set it alike.
	Partial bool

	name      string
	devices   devices
	members   []*member
	scanned   time.Time
	agreement agreement
	tally     Tally // the last that was agreed
	life      int
	frames    []*Frame
	controls  []wire.Control
	polled    []unix.PollFd
}

// member is the connection to one piece.
type member struct {
	Subscriber
	accepted, declined bool       // by Accept; neither until it has answered
	counted            bool       // a tally has told of its coming
	piece              wire.Piece // as it last stated, or zero
	card               wire.Card
	pid                int
	asked              wire.Mark
	behind             time.Time // since when others have had a frame and it has not, or zero
}

// NewPieces needs no producer yet. Frames are read on the stream.
func NewPieces(name string, stream *core.Stream) (*Pieces, error) {
	if err := wire.CheckName(name); err != nil {
		return nil, err
	}
	return &Pieces{name: name, devices: devices{stream: stream}}, nil
}

// Producer reports whether any piece is there. Its life counts the times that this has become so.
func (p *Pieces) Producer() (there bool, life int) { return p.tally.pieces+p.tally.lost > 0, p.life }

// Next releases the last frames, and returns one of the same step from every piece, or
// nil. They last until Release. It waits for no producer. Once a piece has gone, there
// are no frames until it is back or others fill its place. With Agree, a viewer that
// has no piece gets an empty slice when the others get frames.
func (p *Pieces) Next() ([]*Frame, error) {
	if err := cmp.Or(p.Release(), p.Listen()); err != nil {
		return nil, err
	}
	for again := true; again; {
		if err := p.count(); err != nil {
			return nil, err
		}
		t, a := &p.tally, &p.agreement
		switch again = false; {
		case t.joined: // it may have a step that the others have given already
			a.start(earliest)
			again = true
		case t.lost > 0 && !t.complete():
			a.start(never) // so that no piece waits for this viewer
		case t.lacking > 0 && t.impatient:
			a.retreat()
		case t.lacking > 0 || t.pieces == 0:
		case t.low != t.high:
			a.raise(t.high)
			again = true
		case t.coming == 0 && (p.Partial || t.complete()):
			return p.take()
		}
	}
	for _, m := range p.members {
		m.askFrom(&p.agreement)
		p.excuse(m)
	}
	return nil, p.forget()
}

// excuse lets a piece that waits for viewers go on from a frame, if its process may owe the rest of that step.
func (p *Pieces) excuse(m *member) {
	t := &p.tally
	if len(m.pending) == 0 || m.gone || t.lacking == 0 && t.complete() {
		return
	}
	f := &m.pending[len(m.pending)-1]
	if !f.excused && (!t.complete() && time.Since(f.arrived) > company ||
		slices.ContainsFunc(p.members, func(other *member) bool { return other != m && other.pid == m.pid })) {
		f.excused = true
		m.request(wire.Request{Verb: wire.Excuse, Number: f.Slot})
	}
}

// Listen stands in for Next in a viewer that is paused. It follows pieces and their controls,
// leaves the device alone, and keeps pieces that wait for viewers waiting.
func (p *Pieces) Listen() error {
	err := p.scan()
	for _, m := range p.members {
		err = cmp.Or(err, m.failed(m.hear(p.Accept)))
	}
	return err
}

// Reconsider has Accept asked again at once about the pieces that it has turned down.
func (p *Pieces) Reconsider() {
	for _, m := range p.members {
		if m.declined {
			m.dialled = time.Time{}
		}
	}
}

func (p *Pieces) scan() error {
	if time.Since(p.scanned) < redial || p.tally.complete() && time.Since(p.scanned) < recheck {
		return nil
	}
	p.scanned = time.Now()
	folder, err := wire.OpenFolder()
	if err != nil {
		return err
	}
	addresses, err := folder.Pieces(p.name)
	for _, address := range addresses {
		if !slices.ContainsFunc(p.members, func(m *member) bool { return m.address == address }) {
			p.members = append(p.members, &member{Subscriber: Subscriber{address: address, slots: slots{devices: &p.devices}}})
		}
	}
	return errors.Join(err, folder.Close())
}

func (m *member) hear(accept func(*wire.Message) bool) error {
	if m.gone && len(m.pending) == 0 && m.current.slot == nil {
		if err := m.hangUp(); err != nil {
			return err
		}
	}
	known := m.greeted
	if err := cmp.Or(m.dial(), m.receive()); err != nil || !m.greeted {
		return err
	}
	if !known {
		m.accepted, m.counted, m.pid = accept == nil || m.inbox.Count > 0 && accept(&m.inbox.Message), false, m.contact.pid
	}
	m.piece, m.card = m.inbox.Piece, m.inbox.Card
	if m.declined = !m.accepted; m.accepted {
		return nil
	} else if m.inbox.Count > 0 {
		m.dialled = time.Now().Add(recheck)
	}
	return m.hangUp()
}

// count brings the tally up to date.
func (p *Pieces) count() error {
	there, _ := p.Producer()
	p.tally = Tally{impatient: p.agreement.isImpatient()}
	for _, m := range p.members {
		if m.accepted {
			own, err := m.count(p.agreement.floor)
			if err != nil {
				return m.failed(err)
			}
			p.tally.Add(own)
		}
	}
	if p.Agree != nil {
		if err := p.Agree(&p.tally); err != nil {
			return err
		}
	}
	if !there && p.tally.pieces > 0 {
		p.life++
	}
	for _, m := range p.members {
		if len(m.pending) > 0 && m.pending[0].whole || p.tally.lacking+p.tally.coming == p.tally.pieces {
			m.behind = time.Time{}
		} else if m.behind.IsZero() {
			m.behind = time.Now()
		}
	}
	return nil
}

func (m *member) count(floor wire.Mark) (t Tally, err error) {
	t.joined, m.counted = !m.counted, true
	for !t.joined && len(m.pending) > 0 && !m.isReady(floor) {
		f := &m.pending[0]
		if f.Mark().Compare(floor) >= 0 {
			if f.whole, err = m.slots.whole(f); f.whole || !m.gone || err != nil {
				break
			}
		}
		m.skip(1)
	}
	piece := &m.piece
	if m.greeted && !m.gone {
		t.running = 1
	}
	switch {
	case len(m.pending) > 0:
		f := &m.pending[0]
		if t.low, t.high, piece = f.Mark(), f.Mark(), &f.Piece; !f.whole {
			t.coming = 1
		}
		err = cmp.Or(err, m.tidy(f))
	case t.running == 0:
		t.lost = 1
		return t, err
	default:
		t.lacking = 1
	}
	t.pieces, t.count, t.cells, t.wholeCells = 1, piece.Count, cells(piece.Size), cells(piece.Whole)
	return t, err
}

func (m *member) isReady(floor wire.Mark) bool {
	return m.pending[0].whole && m.pending[0].Mark().Compare(floor) >= 0
}

func cells(size [3]int) float64 { return float64(size[0]) * float64(size[1]) * float64(size[2]) }

func (m *member) askFrom(a *agreement) {
	for len(m.pending) > 0 && m.pending[0].Mark().Compare(a.floor) < 0 {
		m.skip(1)
	}
	n := len(m.pending)
	if !m.accepted || !m.greeted || m.asking && m.asked == a.target || n >= maxKept || n > 0 && m.pending[n-1].Mark().Compare(a.target) >= 0 {
		return
	}
	m.asking, m.asked = true, a.target
	m.request(wire.FromMark(a.target))
}

func (p *Pieces) take() ([]*Frame, error) {
	p.agreement.finish(p.tally.high)
	for _, m := range p.members {
		if len(m.pending) == 0 {
			continue
		}
		m.current = m.pending[0]
		m.pending = slices.Delete(m.pending, 0, 1)
		if err := m.slots.fetch(&m.current); err != nil {
			return nil, m.failed(err)
		}
		p.frames = append(p.frames, &m.current)
	}
	if p.frames == nil {
		return []*Frame{}, nil
	}
	return p.frames, nil
}

// forget drops the pieces that have gone, if none is running or the others do without them.
func (p *Pieces) forget() (err error) {
	over := p.tally.running == 0
	p.members = slices.DeleteFunc(p.members, func(m *member) bool {
		absent := !m.connected && !m.contact.listening
		done := over && m.accepted || absent && (!m.accepted || p.tally.complete())
		if done {
			err = errors.Join(err, m.leave())
		}
		return done
	})
	if over {
		p.tally = Tally{}
	}
	return err
}

// Release waits for the work on the stream, and gives the last frames' slots back.
func (p *Pieces) Release() (err error) {
	if len(p.frames) == 0 {
		return nil
	}
	p.frames = p.frames[:0]
	for _, m := range p.members {
		err = errors.Join(err, m.Release())
		m.askFrom(&p.agreement)
	}
	return err
}

// Wait returns when Next may have something new, which is soon in any case.
func (p *Pieces) Wait() {
	if p.tally.lacking == 0 && p.tally.coming > 0 {
		time.Sleep(50 * time.Microsecond)
		return
	}
	p.polled = p.polled[:0]
	for _, m := range p.members {
		if m.connected && !m.gone {
			p.polled = append(p.polled, unix.PollFd{Fd: int32(m.socket), Events: unix.POLLIN})
		}
	}
	_, _ = unix.Poll(p.polled, int(redial.Milliseconds()/4)) // any return will do
}

// Close lets go of the producers and their memory. It hangs up without releasing the
// last frames, so pieces that wait for their first viewer go on waiting.
func (p *Pieces) Close() (err error) {
	for _, m := range p.members {
		err = errors.Join(err, m.leave())
	}
	p.members, p.frames = nil, nil
	return errors.Join(err, p.devices.close())
}
