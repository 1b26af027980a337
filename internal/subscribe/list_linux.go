package subscribe

import (
	"errors"
	"io"
	"slices"
	"sync"
	"time"

	"golang.org/x/sys/unix"

	"github.com/go-cugl/cugl/internal/wire"
)

// Publication is a name, or one of its pieces, and its newest frame.
type Publication struct {
	wire.Address
	PID      int
	Newest   wire.Message
	Controls []wire.Control
	Err      error // why there is no description
}

// List gives what is published, in order of name, with an entry for each piece. It removes dead producers'
// sockets. It waits so long for those that are slow to answer.
func List(patience time.Duration) ([]Publication, error) {
	folder, err := wire.OpenFolder()
	if err != nil {
		return nil, err
	}
	names, err := folder.Names()
	var all []Publication
	for _, name := range names {
		pieces, listErr := folder.Pieces(name)
		for _, address := range append(pieces, wire.Address{Name: name}) {
			all = append(all, Publication{Address: address})
		}
		err = errors.Join(err, listErr)
	}
	var asking sync.WaitGroup
	for i := range all {
		asking.Go(func() { all[i].inquire(folder, patience) })
	}
	asking.Wait()
	return slices.DeleteFunc(all, func(p Publication) bool { return errors.Is(p.Err, wire.ErrAbsent) }), errors.Join(err, folder.Close())
}

// inquire reads a producer's greeting, without attaching to it.
func (p *Publication) inquire(folder wire.Folder, patience time.Duration) {
	for range refusalsWhenFull {
		var socket wire.Socket
		if socket, p.PID, p.Err = folder.Dial(p.Address); p.Err == nil {
			p.Err = p.greeting(socket, time.Now().Add(patience))
			socket.Close()
		}
		if errors.Is(p.Err, wire.ErrNothing) {
			p.Err = errors.New(silence(p.PID).String())
		}
		if !errors.Is(p.Err, io.EOF) {
			return
		}
	}
	p.Err = errors.New(Full.String())
}

func (p *Publication) greeting(socket wire.Socket, deadline time.Time) error {
	var in wire.Inbox
	for {
		err := socket.Receive(&in)
		if err == nil {
			p.Newest, p.Controls = in.Message, in.Controls
			return in.CloseDescriptors()
		}
		if !errors.Is(err, wire.ErrNothing) || time.Now().After(deadline) {
			return err
		}
		_, _ = unix.Poll([]unix.PollFd{{Fd: int32(socket), Events: unix.POLLIN}}, 1) // any return will do
	}
}
