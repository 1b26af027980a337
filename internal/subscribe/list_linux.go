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

var errSilent = errors.New("the producer does not answer: it is stopped or busy, or has 16 viewers")

// Publication is a name and its newest frame.
type Publication struct {
	Name   string
	PID    int
	Newest wire.Message
	Err    error // why there is no description
}

// List gives what is published, in order of name, and removes dead producers'
// sockets. It waits so long for those that are slow to answer.
func List(patience time.Duration) ([]Publication, error) {
	folder, err := wire.OpenFolder()
	if err != nil {
		return nil, err
	}
	names, err := folder.Names()
	all := make([]Publication, len(names))
	var asking sync.WaitGroup
	for i, name := range names {
		p := &all[i]
		var socket wire.Socket
		p.Name = name
		if socket, p.PID, p.Err = folder.Dial(name); p.Err == nil {
			asking.Go(func() {
				defer socket.Close()
				p.Err = greeting(socket, &p.Newest, time.Now().Add(patience))
			})
		}
	}
	asking.Wait()
	for i := range all {
		if p := &all[i]; errors.Is(p.Err, wire.ErrNothing) || errors.Is(p.Err, io.EOF) {
			p.Err = errSilent
		}
	}
	return slices.DeleteFunc(all, func(p Publication) bool { return errors.Is(p.Err, wire.ErrAbsent) }), errors.Join(err, folder.Close())
}

func greeting(socket wire.Socket, m *wire.Message, deadline time.Time) error {
	for {
		fd, err := socket.Receive(m)
		if fd != wire.NoSlot {
			return unix.Close(fd)
		}
		if !errors.Is(err, wire.ErrNothing) || time.Now().After(deadline) {
			return err
		}
		time.Sleep(time.Millisecond)
	}
}
