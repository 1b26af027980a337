// Package cluster makes one cugl of the processes that mpirun starts. The first runs the
// command, and the others draw their shares of its volumes and dots when it says so.
package cluster

import (
	"fmt"
	"os"

	"github.com/go-cugl/cugl/cmd/cugl/internal/attach"
	"github.com/go-cugl/cugl/cudamem"
	"github.com/go-cugl/cugl/internal/core"
	"github.com/go-cugl/cugl/internal/driver/cuda"
	"github.com/go-cugl/cugl/internal/ranks"
	"github.com/go-cugl/cugl/scene"
)

// Job is one rank's part. All its methods but Serve are for the first rank.
type Job struct {
	team      *ranks.Team
	localRank int
	files     files
	loads     int

	// These are nil until the first rank has something to share.
	stream *cudamem.Stream
	share  *scene.Share
	spread *attach.Spread
}

// New touches no device. localRank counts the ranks of this machine.
func New(group ranks.Group, localRank int) *Job {
	j := &Job{team: ranks.NewTeam(group), localRank: localRank, files: files{}}
	j.team.Handle("open", func(ranks.Message) error { return j.team.Agree(j.open()) })
	j.team.Handle("forget", j.forget)
	return j
}

// Serve answers the first rank until it is dismissed. After an error the job must be aborted.
// What the rank holds is freed with its process.
func (j *Job) Serve() error { return j.team.Serve() }

// Dismiss ends the others' Serve. After an error the job must be aborted.
func (j *Job) Dismiss() error { return j.team.Dismiss() }

// TakeCard names this rank's card in CUGL_DEVICE, where OpenGL finds it too, unless that names a device already.
func (j *Job) TakeCard() error {
	choice, err := core.Choose("")
	if err != nil || choice.CPU || choice.Ordinal >= 0 {
		return err
	}
	cards, _ := cuda.Devices() // without any, opening the device says why or takes the CPU
	if len(cards) == 0 {
		return nil
	}
	return os.Setenv("CUGL_DEVICE", fmt.Sprint("cuda:", cards[j.localRank%len(cards)].Ordinal))
}

// begin has every rank open its device, the first time.
func (j *Job) begin(stream *cudamem.Stream) error {
	if j.stream != nil {
		return nil
	}
	j.stream = stream
	err := j.team.Call("open")
	if err != nil {
		j.stream = nil
	}
	return err
}

func (j *Job) open() (err error) {
	if j.stream == nil {
		if j.stream, err = j.openStream(); err != nil {
			return err
		}
	}
	if j.spread, err = attach.NewSpread(j.team, j.stream); err == nil {
		j.share, err = scene.NewShare(j.team, j.stream, finder{j.files, j.spread})
	}
	return err
}

func (j *Job) openStream() (*cudamem.Stream, error) {
	if err := j.TakeCard(); err != nil {
		return nil, err
	}
	device, err := cudamem.Open(cudamem.Options{})
	if err != nil {
		return nil, err
	}
	return device.NewStream()
}

type finder struct {
	files
	*attach.Spread
}

// Follow has every rank follow its own pieces of a name.
func (j *Job) Follow(name string, stream *cudamem.Stream) (*attach.Spread, error) {
	if err := j.begin(stream); err != nil {
		return nil, err
	}
	j.spread.Share = j.share
	return j.spread, j.spread.Follow(name)
}
