// Package rankstest has groups of ranks that are goroutines.
package rankstest

import (
	"errors"
	"fmt"
	"sync"

	"github.com/go-cugl/cugl/internal/ranks"
)

var errAborted = errors.New("the job was aborted")

// Rank is one of a group's. Unlike MPI, it checks that the lengths at both ends agree.
type Rank struct {
	*job
	rank int
}

type job struct {
	pipes   [][]chan []byte // by sender and receiver
	aborted chan struct{}
	once    sync.Once
}

// New gives every rank of a group.
func New(size int) []Rank {
	j, all := &job{pipes: make([][]chan []byte, size), aborted: make(chan struct{})}, make([]Rank, size)
	for i := range all {
		all[i] = Rank{j, i}
		for range size {
			j.pipes[i] = append(j.pipes[i], make(chan []byte, 1))
		}
	}
	return all
}

var _ ranks.Group = Rank{}

// Abort fails every call from now on.
func (j *job) Abort() { j.once.Do(func() { close(j.aborted) }) }

// [ranks.Group] describes these.

func (r Rank) Rank() int                  { return r.rank }
func (r Rank) Size() int                  { return len(r.pipes) }
func (r Rank) Announce(data []byte) error { return r.Broadcast(data) }

func (r Rank) Broadcast(data []byte) (err error) {
	if r.rank > 0 {
		return r.receive(0, data)
	}
	for to := 1; to < r.Size(); to++ {
		err = errors.Join(err, r.send(to, data))
	}
	return err
}

func (r Rank) Gather(data, room []byte, lengths []int) error {
	if err := r.send(0, data); err != nil || r.rank > 0 {
		return err
	}
	return r.receiveAll(room, lengths)
}

func (r Rank) Exchange(data []byte, sent []int, room []byte, received []int) error {
	for to, n := range sent {
		if err := r.send(to, data[:n]); err != nil {
			return err
		}
		data = data[n:]
	}
	return r.receiveAll(room, received)
}

func (r Rank) receiveAll(room []byte, lengths []int) error {
	for from, n := range lengths {
		if err := r.receive(from, room[:n]); err != nil {
			return err
		}
		room = room[n:]
	}
	return nil
}

func (r Rank) send(to int, data []byte) error {
	select {
	case r.pipes[r.rank][to] <- append([]byte(nil), data...):
		return nil
	case <-r.aborted:
		return errAborted
	}
}

func (r Rank) receive(from int, room []byte) error {
	select {
	case data := <-r.pipes[from][r.rank]:
		if copy(room, data); len(data) != len(room) {
			return fmt.Errorf("rank %d sent %d bytes, and rank %d had room for %d", from, len(data), r.rank, len(room))
		}
		return nil
	case <-r.aborted:
		return errAborted
	}
}
