//go:build mpi

package mpi

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/go-cugl/cugl/internal/ranks"
	"github.com/go-cugl/cugl/internal/testkit/maintest"
	"github.com/go-cugl/cugl/internal/testkit/mpitest"
)

func TestMain(m *testing.M) { maintest.Main(m, rank) }

// rank runs the function that its argument names, and prints the first rank's result.
func rank() {
	w, err := Join()
	if err != nil {
		panic(err)
	}
	team := ranks.NewTeam(w)
	team.Handle("uneven", func(ranks.Message) error { return team.Agree(uneven(team)) })
	team.Handle("huge", func(ranks.Message) error { return team.Agree(huge(w)) })
	team.Handle("fail", func(ranks.Message) error {
		if w.Rank() > 0 {
			return errors.New("it broke")
		}
		return team.Agree(nil)
	})
	if w.Rank() == 0 {
		fmt.Println(team.Call(os.Args[1], make([]byte, 100_000)))
		err = team.Dismiss()
	} else if err = team.Serve(); err != nil {
		w.Complain(err)
	}
	if err != nil {
		w.Abort(3)
	}
	w.Leave()
}

// uneven has some pairs send nothing, and others more than goes at once.
func uneven(team *ranks.Team) error {
	part := func(from, to int) []byte { return slices.Repeat([]byte{byte(from), byte(to), 7}, (from+2*to)%3*20_000) }
	var data []byte
	var sent []int
	for to := range team.Size() {
		data, sent = append(data, part(team.Rank(), to)...), append(sent, len(part(team.Rank(), to)))
	}
	got, err := team.Swap(data, sent)
	for from, m := range got {
		if !slices.Equal(m, part(from, team.Rank())) {
			err = fmt.Errorf("the part from rank %d is wrong", from)
		}
	}
	return err
}

// huge gathers more than an int counts, and so puts the last rank's part further on than that.
func huge(w *World) error {
	const length, stride = 1<<31 + 5, 1 << 26
	lengths, room := []int{0, length, 1}, []byte(nil)
	data := make([]byte, lengths[w.Rank()])
	for i := 0; i < len(data); i += stride {
		data[i] = byte(100*w.Rank() + i/stride)
	}
	if w.Rank() > 0 {
		return w.Gather(data, nil, nil)
	}
	room = make([]byte, length+1)
	err := w.Gather(nil, room, lengths)
	for i := 0; i < length; i += stride {
		if room[i] != byte(100+i/stride) || room[length] != 200 {
			err = fmt.Errorf("byte %d is %d, and the last %d", i, room[i], room[length])
		}
	}
	return err
}

func TestMPIMessagesArrive(t *testing.T) {
	for function, count := range map[string]int{"uneven": 5, "huge": 3} {
		if r := mpitest.On(t, nil, count).Run(t, function); r.Exit != 0 || r.Stdout != "<nil>\n" {
			t.Errorf("%s: %+v", function, r)
		}
	}
}

func TestMPIFailuresReachTheFirstRank(t *testing.T) {
	if r := mpitest.On(t, nil, 3).Run(t, "fail"); r.Exit != 3 || strings.Count(r.Stdout, ": it broke") != 1 || !strings.HasPrefix(r.Stdout, "rank ") {
		t.Errorf("got %+v", r)
	}
}
