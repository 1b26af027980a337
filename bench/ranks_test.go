//go:build mpi

package bench

import (
	"encoding/json"
	"os"
	"path/filepath"
	"runtime"
	"testing"
	"time"

	"github.com/go-cugl/cugl/internal/ranks"
	"github.com/go-cugl/cugl/internal/ranks/mpi"
	"github.com/go-cugl/cugl/internal/testkit/benchrow"
	dt "github.com/go-cugl/cugl/internal/testkit/devicetest"
	"github.com/go-cugl/cugl/internal/testkit/mpitest"
)

const (
	rankCount = 8
	// rowsVariable tells a process that it is a rank, and where the first leaves its rows.
	rowsVariable = "CUGL_BENCH_RANK_ROWS"
)

// onRanks runs the calling benchmark again under mpirun. There every rank calls
// prepare, and the first then calls what that returns, while the others serve.
func onRanks(b *testing.B, prepare func(*job) (lead func() []benchrow.Row)) {
	path := os.Getenv(rowsVariable)
	if path == "" {
		var rows []benchrow.Row
		path = filepath.Join(b.TempDir(), "rows.json")
		launcher := mpitest.Command(b, rankCount, dt.Must(os.Executable()), "-test.run=^$", "-test.bench=^"+b.Name()+"$", "-test.benchtime=1x")
		launcher.Env = append(launcher.Env, rowsVariable+"="+path)
		if out, err := launcher.CombinedOutput(); err != nil {
			b.Fatalf("%v: %s", err, out)
		}
		dt.Check(b, json.Unmarshal(dt.Must(os.ReadFile(path)), &rows))
		if runtime.NumCPU() < rankCount {
			b.Log("there are fewer cores than ranks, so the targets do not apply")
		}
		benchrow.Report(b, rows...)
		return
	}
	world := dt.Must(mpi.Join())
	j := &job{clock: &clock{Group: world}}
	j.Team = ranks.NewTeam(j.clock)
	j.Handle("laps", j.collectLaps)
	if lead := prepare(j); j.Rank() == 0 {
		dt.Check(b, os.WriteFile(path, dt.Must(json.Marshal(lead())), 0o600), j.Dismiss())
	} else {
		dt.Check(b, j.Serve())
	}
	world.Leave()
}

// job is a team that times the stages of its pictures.
type job struct {
	*ranks.Team
	clock *clock
	all   []laps
}

type stage int

const (
	preparing stage = iota // from the call until the exchange
	exchanging
	merging
	gathering
	stages
)

// laps are one rank's sums over some pictures.
type laps struct {
	Times         [stages]time.Duration
	Pictures      int
	Sent, Brought int // bytes to other ranks, and to the first in the gather
}

// clock tells a picture's stages by the calls that package composite makes.
type clock struct {
	ranks.Group
	laps
	stage stage
	last  time.Time
}

func (c *clock) enter(next stage) {
	now := time.Now()
	c.Times[c.stage] += now.Sub(c.last)
	c.stage, c.last = next, now
}

func (c *clock) Announce(data []byte) error {
	err := c.Group.Announce(data)
	c.stage, c.last = preparing, time.Now()
	return err
}

func (c *clock) Exchange(data []byte, sent []int, room []byte, received []int) error {
	if c.stage == preparing {
		c.Pictures++
	}
	c.enter(exchanging)
	defer c.enter(merging)
	c.Sent += len(data) - sent[c.Rank()]
	return c.Group.Exchange(data, sent, room, received)
}

func (c *clock) Gather(data, room []byte, lengths []int) error {
	if c.stage != preparing {
		c.enter(gathering)
		defer c.enter(gathering)
		c.Brought += len(data)
	}
	return c.Group.Gather(data, room, lengths)
}

func (j *job) collectLaps(ranks.Message) error {
	all, err := j.Collect(ranks.Value(&j.clock.laps))
	j.clock.laps, j.all = laps{}, make([]laps, len(all))
	for rank := range all {
		all[rank].Read(ranks.Value(&j.all[rank]))
	}
	return err
}

// meanLaps are milliseconds and megabytes for one picture.
type meanLaps struct {
	mean, most    [stages]float64 // over the ranks
	sent, brought float64         // by all together
}

// takeLaps starts the count afresh.
func (j *job) takeLaps(b *testing.B) (m meanLaps) {
	dt.Check(b, j.Call("laps"))
	for _, l := range j.all {
		pictures := float64(max(l.Pictures, 1))
		for s, spent := range l.Times {
			ms := spent.Seconds() * 1000 / pictures
			m.mean[s], m.most[s] = m.mean[s]+ms/rankCount, max(m.most[s], ms)
		}
		m.sent, m.brought = m.sent+float64(l.Sent)/pictures/1e6, m.brought+float64(l.Brought)/pictures/1e6
	}
	return m
}

func megabytesRow(work string, megabytes float64) benchrow.Row {
	return benchrow.Row{Work: work, Result: megabytes, Unit: "MB"}
}
