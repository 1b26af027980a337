package attach

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"slices"
	"time"

	"github.com/go-cugl/cugl/cudamem"
	"github.com/go-cugl/cugl/internal/core"
	"github.com/go-cugl/cugl/internal/ranks"
	"github.com/go-cugl/cugl/internal/subscribe"
	"github.com/go-cugl/cugl/internal/wire"
)

// Followers is one rank's part in following the pieces of a name. On the first rank it stands in for
// a [subscribe.Pieces] that has them all, whose frames have no memory: a [Spread] shows them.
type Followers struct {
	team   *ranks.Team
	stream *core.Stream
	pieces *subscribe.Pieces
	seat   seat
	owners map[claim]int
	seen   []claim // since the last report, and with no owner
	frames []*subscribe.Frame

	tally        subscribe.Tally
	out, encoded []byte

	// These are for the first rank.
	dealer
	sighted  []claim
	controls []wire.Control
	remote   []*remoteFrame
	all      []*subscribe.Frame
	members  []subscribe.Member
	ailment  error
	inbox    wire.Inbox
}

// remoteFrame is what the first rank knows of any rank's frame.
type remoteFrame struct {
	subscribe.Frame
	place
	revisions [wire.MaxArrays]uint64
}

// place finds a frame among the ranks'.
type place struct{ Rank, Frame int }

// NewFollowers answers the team from then on.
func NewFollowers(team *ranks.Team, stream *cudamem.Stream) *Followers {
	f := &Followers{team: team, stream: (*core.Stream)(stream)}
	for name, handler := range map[string]func(ranks.Message) error{
		"follow": f.follow, "deal": f.own, "next": f.next, "members": f.describe, "steer": f.steer,
		"listen":  func(ranks.Message) error { return f.report(nil, f.pieces.Listen()) },
		"release": func(ranks.Message) error { return f.pieces.Release() },
		"hang up": func(ranks.Message) error { return team.Agree(f.pieces.Close()) },
	} {
		team.Handle(name, handler)
	}
	return f
}

// Follow comes first.
func (f *Followers) Follow(name string) error { return f.team.Call("follow", []byte(name)) }

func (f *Followers) follow(name ranks.Message) error {
	if err := f.team.Agree(f.open(string(name))); err != nil {
		return err
	}
	seats, err := f.team.Collect(ranks.Value(&f.seat))
	f.dealer = dealer{make([]seat, len(seats)), make([]int, len(seats)), map[claim]time.Time{}}
	for rank, m := range seats {
		m.Read(ranks.Value(&f.seats[rank]))
	}
	return err
}

func (f *Followers) open(name string) (err error) {
	if f.pieces, err = subscribe.NewPieces(name, f.stream); err != nil {
		return err
	}
	f.pieces.Accept, f.pieces.Agree, f.owners = f.accept, f.agree, map[claim]int{}
	host, _ := os.Hostname() // it is only for messages
	copy(f.seat.Host[:], host)
	f.seat.Card = wire.CardOf(f.stream.Device().Properties())
	folder, err := wire.OpenFolder()
	if err != nil {
		return err
	}
	f.seat.Folder, err = folder.Identity()
	return errors.Join(err, folder.Close())
}

func (f *Followers) accept(m *wire.Message) bool {
	c := claimOf(f.seat.Folder, m)
	rank, owned := f.owners[c]
	if !owned {
		f.seen = append(f.seen, c)
	}
	return owned && rank == f.team.Rank()
}

func (f *Followers) own(m ranks.Message) error {
	for _, d := range ranks.Rest[dealt](m, nil) {
		if f.owners[d.claim] = d.Rank; d.Rank == f.team.Rank() {
			f.pieces.Reconsider()
		}
	}
	return nil
}

func (f *Followers) agree(t *subscribe.Tally) error {
	all, err := f.team.Collect(ranks.Value(t))
	for rank := 1; rank < len(all); rank++ {
		all[rank].Read(ranks.Value(&f.tally))
		t.Add(f.tally)
	}
	return cmp.Or(err, f.team.Broadcast(ranks.Value(t)))
}

func (f *Followers) next(ranks.Message) (err error) {
	f.frames, err = f.pieces.Next()
	return f.report(f.frames, err)
}

// report tells the first rank of new pieces, the controls and the frames.
func (f *Followers) report(frames []*subscribe.Frame, failure error) error {
	if failure != nil {
		return failure
	}
	f.out = ranks.AppendList(ranks.AppendList(f.out[:0], f.seen), f.pieces.Controls())
	f.seen = f.seen[:0]
	for _, frame := range frames {
		var revisions [wire.MaxArrays]uint64
		for i := range frame.Arrays() {
			if _, own := frame.Source(&frame.All[i]); own > 0 {
				revisions[i] = own*uint64(f.team.Size()) + uint64(f.team.Rank())
			}
		}
		f.encoded = frame.Encode(f.encoded)
		f.out = ranks.AppendList(ranks.AppendList(f.out, revisions[:frame.Count]), f.encoded)
	}
	reports, err := f.team.Collect(f.out)
	f.sighted, f.controls, f.all = f.sighted[:0], f.controls[:0], f.all[:0]
	for rank := 0; rank < len(reports) && err == nil; rank++ {
		err = f.read(rank, reports[rank])
	}
	return err
}

func (f *Followers) read(rank int, m ranks.Message) error {
	f.sighted, f.inbox.Controls = ranks.ReadList(&m, f.sighted), ranks.ReadList(&m, f.inbox.Controls[:0])
	for _, c := range f.inbox.Controls {
		if !declares(f.controls, c.Name) {
			f.controls = append(f.controls, c)
		}
	}
	for index := 0; len(m) > 0; index++ {
		if len(f.remote) == len(f.all) {
			f.remote = append(f.remote, new(remoteFrame))
		}
		r := f.remote[len(f.all)]
		ranks.ReadList(&m, r.revisions[:0])
		f.encoded = ranks.ReadList(&m, f.encoded[:0])
		if err := f.inbox.Decode(f.encoded); err != nil {
			return err
		}
		r.Message, r.place, f.all = f.inbox.Message, place{rank, index}, append(f.all, &r.Frame)
	}
	return nil
}

func declares(controls []wire.Control, name wire.Label) bool {
	return slices.ContainsFunc(controls, func(c wire.Control) bool { return c.Name == name })
}

// hear runs a function that ends in a report, and deals the pieces that it tells of.
func (f *Followers) hear(name string) error {
	if err := f.team.Call(name); err != nil {
		return err
	} else if deals := f.deal(f.sighted); len(deals) > 0 {
		return f.team.Call("deal", ranks.Slice(deals))
	}
	return nil
}

func (f *Followers) describe(ranks.Message) error {
	f.members = f.pieces.AppendMembers(f.members[:0])
	f.out = ranks.AppendList(f.out[:0], f.members)
	if err := f.pieces.Ailment(); err != nil {
		f.out = append(f.out, err.Error()...)
	}
	all, err := f.team.Collect(f.out)
	f.members, f.ailment = f.members[:0], nil
	for rank, m := range all {
		if f.members = ranks.ReadList(&m, f.members); len(m) == 0 || f.ailment != nil {
			continue
		} else if f.ailment = errors.New(string(m)); f.seats[rank].Host != f.seat.Host {
			f.ailment = fmt.Errorf("on %s, %w", f.seats[rank].Host, f.ailment)
		}
	}
	return err
}

type steering struct {
	Name  wire.Label
	Value float64
}

func (f *Followers) steer(m ranks.Message) (err error) {
	var s steering
	if m.Read(ranks.Value(&s)); declares(f.pieces.Controls(), s.Name) {
		err = f.pieces.Set(s.Name, s.Value)
	}
	return f.team.Agree(err)
}

// [subscribe.Pieces] describes the rest. Where one returns no error, the next call finds a broken team.

func (f *Followers) Listen() error            { return f.hear("listen") }
func (f *Followers) Release() error           { return f.team.Call("release") }
func (f *Followers) Close() error             { return f.team.Call("hang up") }
func (f *Followers) Wait()                    { f.pieces.Wait() }
func (f *Followers) Controls() []wire.Control { return f.controls }

func (f *Followers) Next() ([]*subscribe.Frame, error) {
	if err := f.hear("next"); err != nil {
		return nil, err
	}
	return f.all, nil
}

func (f *Followers) Producer() (there bool, life int) {
	there, life = f.pieces.Producer()
	return there || len(f.strays) > 0, life
}

func (f *Followers) AppendMembers(all []subscribe.Member) []subscribe.Member {
	_ = f.team.Call("members")
	return append(all, f.members...)
}

func (f *Followers) Fault() error {
	if err := f.team.Call("members"); err != nil {
		return err
	}
	return cmp.Or(f.stray(), f.ailment, f.pieces.Flaw(f.members))
}

func (f *Followers) Set(name wire.Label, value float64) error {
	if !declares(f.controls, name) {
		return fmt.Errorf("there is no control %q", name)
	}
	return f.team.Call("steer", ranks.Value(&steering{name, value}))
}
