package live_test

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/go-cugl/cugl/cudamem"
	"github.com/go-cugl/cugl/internal/core"
	"github.com/go-cugl/cugl/internal/subscribe"
	"github.com/go-cugl/cugl/internal/testkit/devicetest"
	"github.com/go-cugl/cugl/internal/testkit/livetest"
	"github.com/go-cugl/cugl/internal/wire"
	"github.com/go-cugl/cugl/live"
)

var firstPlanes, planes = []int{0, 1, 3, 4, 5, 4, 1}, []int{1, 2, 3, 1, 2, 2, 3}

func optionsFor(verb string, n [5]int) live.Options {
	switch verb {
	case "block":
		return live.Options{Wait: n[4] != 0, Block: live.Block{Offset: cudamem.Point{Z: firstPlanes[n[0]]}, Whole: cudamem.Size{W: 3, H: 4, D: 6}, Ghost: 1}}
	case "points":
		return live.Options{Piece: n[0], Pieces: 3}
	}
	return live.Options{Wait: n[3] != 0}
}

// chooseBlock keeps a publisher for each block.
func (g *goProducer) chooseBlock(n [5]int) (err error) {
	if g.blocks[n[0]] == nil {
		g.blocks[n[0]], err = live.New(g.name, optionsFor("block", n))
	}
	g.publisher = g.blocks[n[0]]
	return err
}

func (g *goProducer) block(rank, first, frames, microseconds int) (err error) {
	size := cudamem.Size{W: 5, H: 6, D: planes[rank] + 2}
	cells := g.cube.Slice(0, size.Len()).Reshape(size)
	for step := first; err == nil && (frames == 0 || step < first+frames); step++ {
		err = errors.Join(cells.Fill(g.stream, float32(step)),
			g.publisher.PublishFrame(g.stream, live.Frame{Step: step, Arrays: []live.Array{{Name: "a", Data: cells}}}))
		time.Sleep(time.Duration(microseconds) * time.Microsecond)
	}
	return err
}

// follower is a viewer of pieces.
type follower struct {
	*subscribe.Pieces
	reader viewer
}

func follow(t *testing.T, name, device string) *follower {
	stream := must(devicetest.Open(t, cudamem.Options{Name: device}).NewStream())
	f := &follower{must(subscribe.NewPieces(name, (*core.Stream)(stream))), viewer{t: t, stream: stream}}
	t.Cleanup(func() { devicetest.Check(t, f.Close()) })
	return f
}

// until takes frames, and checks that they are all of one step, until they are what is wanted.
func (f *follower) until(what string, wanted func(step int, frames []*subscribe.Frame) bool) {
	t := f.reader.t
	t.Helper()
	for deadline := time.Now().Add(livetest.Patience / 4); time.Now().Before(deadline); f.Wait() {
		frames, step := must(f.Next()), -1
		for _, frame := range frames {
			step = int(frames[0].Step)
			if frame.Piece.HasBlock() && slices.ContainsFunc(f.reader.array(frame, &frame.All[0]), func(v float64) bool { return v != float64(step) }) || frame.Step != int64(step) {
				t.Fatalf("%s of step %d came with step %d", frame.Piece, frame.Step, step)
			}
		}
		if wanted(step, frames) {
			return
		}
	}
	t.Fatalf("gave up waiting for %s: %v", what, f.Fault())
}

func (f *follower) expect(want, pieces int) (all []*subscribe.Frame) {
	f.reader.t.Helper()
	f.until(fmt.Sprint("step ", want), func(step int, frames []*subscribe.Frame) bool {
		all = frames
		return step == want && len(frames) == pieces
	})
	return all
}

// expectFault also checks that no frame comes meanwhile.
func (f *follower) expectFault(words string) {
	f.reader.t.Helper()
	f.until(words, func(step int, _ []*subscribe.Frame) bool {
		if step >= 0 {
			f.reader.t.Fatalf("step %d came in place of %q", step, words)
		}
		return strings.Contains(fmt.Sprint(f.Fault()), words)
	})
}

func (s subject) ranks(t *testing.T) (ranks []*process, f *follower, name string) {
	name = newName()
	for range 3 {
		ranks = append(ranks, start(t, s.command, name))
	}
	return ranks, follow(t, name, s.device), name
}

func (s subject) blocks(t *testing.T) {
	ranks, f, name := s.ranks(t)
	// With wait, no step is missed.
	for rank, p := range ranks {
		p.tell("block", rank, 1, 20, 0, 1)
	}
	for step := 1; step <= 20; step++ {
		for _, frame := range f.expect(step, 3) {
			rank := slices.Index(firstPlanes, frame.Piece.Offset[2])
			devicetest.Equal(t, []wire.Piece{frame.Piece}, []wire.Piece{{
				Offset: [3]int{0, 0, firstPlanes[rank]}, Size: [3]int{3, 4, planes[rank]}, Whole: [3]int{3, 4, 6}, Ghost: [3]int{1, 1, 1},
			}})
			if frame.All[0].Kind != wire.Volume || (frame.Card == wire.Card{}) != (s.device == "cpu") {
				t.Fatalf("a block is %q on the card %q", frame.All[0].Kind, frame.Card)
			}
		}
	}
	devicetest.Check(t, f.Fault(), f.Release())
	for _, p := range ranks {
		p.expectOK()
		p.do("close")
	}
	expectNoSocket(t, name)

	// Without it, and at different speeds, the slowest leads and the last step comes.
	for rank, p := range ranks {
		p.do("block", rank, 100, 1, 0, 0)
	}
	f.expect(100, 3)
	for rank, p := range ranks {
		p.tell("block", rank, 101, 400, 500+200*rank, 0)
	}
	f.expect(500, 3)
	for _, p := range ranks {
		p.expectOK()
		if held := holdings(p.command.Process.Pid)[1]; held > 5 {
			t.Errorf("a rank has %d slots", held)
		}
	}

	// A run that starts again from an earlier step is followed too, to its end.
	for rank, p := range ranks {
		p.do("block", rank, 7, 2, 0, 0)
	}
	f.expect(8, 3)
	for rank, p := range ranks {
		p.do("block", rank, 9, 5, 0, 0)
		p.finish()
	}
	f.expect(13, 3)
	f.until("the end", func(int, []*subscribe.Frame) bool { there, _ := f.Producer(); return !there })
}

func (s subject) pieceFaults(t *testing.T) {
	ranks, f, name := s.ranks(t)
	other := start(t, s.command, name)
	again := func(why string, words ...any) {
		t.Helper()
		other.refuses(why, words...)
		other.tell("close") // which the Go producer refuses if it could not open the name
		other.reply()
	}
	ranks[0].do("block", 0, 1, 1, 0, 0)
	ranks[2].do("block", 2, 1, 1, 0, 0)
	again("already published", "count", 1, 1, 4, 0)
	again("already published", "block", 2, 1, 1, 0, 0)
	again("not lie in the whole", "block", 4, 1, 1, 0, 0)
	f.expectFault("gap of 24 of the 72 cells, as at (1, 0, 0)")
	f.Partial = true
	f.expect(1, 2)
	f.Partial = false
	ranks[1].do("block", 1, 1, 1, 0, 0)
	f.expect(1, 3)

	other.do("block", 3, 1, 1, 0, 0)
	f.expect(1, 4)
	f.expectFault("the block at (3, 0, 0) and the block at (4, 0, 0) overlap")
	other.do("close")

	ranks[0].do("block", 0, 2, 1, 0, 0)
	ranks[2].do("block", 2, 2, 1, 0, 0)
	slow := fmt.Sprintf("the block at (1, 0, 0) (process %d)", ranks[1].command.Process.Pid)
	devicetest.Check(t, ranks[1].command.Process.Signal(syscall.SIGSTOP))
	f.expectFault(slow + ": the producer is stopped")
	ranks[1].kill()
	f.expectFault(slow + ": the producer is gone")
	other.do("block", 1, 2, 1, 0, 0)
	f.expect(2, 3)

	// What killed pieces leave behind does not keep the name, and a whole name shuts pieces out.
	ranks[0].do("close")
	ranks[2].kill()
	other.do("close")
	ranks[0].do("count", 1, 1, 4, 0)
	again("already published", "points", 1, 1)
	ranks[0].do("close")
	ranks[0].do("points", 0, 5)
	other.do("points", 2, 5)
	f.expectFault("only 2 of 3 pieces are here: piece 1 is missing")
	start(t, s.command, name).do("points", 1, 5)
	for _, frame := range f.expect(5, 3) {
		devicetest.Equal(t, []int{frame.All[0].Shape[0], frame.Piece.Count}, []int{frame.Piece.Index, 3})
	}
}

// One process has all the blocks, and waits for each.
func (s subject) severalBlocks(t *testing.T) {
	name := newName()
	p, f := start(t, s.command, name), follow(t, name, s.device)
	for step := 1; step <= 4; step++ {
		for rank := range 3 {
			p.tell("block", rank, step, 1, 0, 1)
		}
	}
	for step := 1; step <= 4; step++ {
		f.expect(step, 3)
	}
	devicetest.Check(t, f.Release())
	for range 12 {
		p.expectOK()
	}
}

// The border between the last two blocks goes to and fro, and no step is missed.
func (s subject) movingBlock(t *testing.T) {
	if strings.Contains(t.Name(), "/go") {
		t.Skip("a Go publisher has one block for life")
	}
	ranks, f, _ := s.ranks(t)
	for step := 1; step <= 6; step++ {
		for rank, p := range ranks {
			p.tell("block", [2][3]int{{0, 6, 5}, {0, 1, 2}}[step%2][rank], step, 1, 0, 1)
		}
	}
	for step := 1; step <= 6; step++ {
		f.expect(step, 3)
		devicetest.Check(t, f.Fault())
	}
}

// numbered makes pieces in this process, and gives what publishes a step from one.
func numbered(t *testing.T, count int) (name string, publish func(piece, step int)) {
	name = newName()
	var all []*live.Publisher
	for i := range count {
		p := must(live.New(name, live.Options{Piece: i, Pieces: count}))
		t.Cleanup(func() { devicetest.Check(t, p.Close()) })
		all = append(all, p)
	}
	return name, func(piece, step int) {
		devicetest.Check(t, all[piece].PublishFrame(nil, live.Frame{Step: step, Arrays: []live.Array{{Name: "a", Data: square(1, 2, 3, 4)}}}))
	}
}

// Between any two looks of the viewer, these pieces go many steps on, and they are never at the same one.
func TestPiecesThatOutrunTheViewer(t *testing.T) {
	for _, stride := range []int{0, 1, 10} { // 0 is a program that gives no step
		name, publish := numbered(t, 3)
		f, count, seen := follow(t, name, "cpu"), 2, 0
		publish(1, 0)
		publish(2, -stride)
		publish(2, 0)
		f.until("ten frames", func(step int, _ []*subscribe.Frame) bool {
			for range 20 {
				for piece := range 3 {
					publish(piece, (count+piece-2)*stride)
				}
				count++
			}
			if step >= 0 {
				seen++
			}
			return seen == 10
		})
		if count > 2000 {
			t.Errorf("ten frames took %d steps", count)
		}
	}
}

func TestAStalledPieceIsNamed(t *testing.T) {
	name, publish := numbered(t, 2)
	publish(0, 9)
	publish(1, 4)
	follow(t, name, "cpu").expectFault("piece 1 of 2 (process " + fmt.Sprint(syscall.Getpid()) + ") is stalled or behind: it has not reached step 9")
}

func TestViewersThatSharePiecesAgree(t *testing.T) {
	const viewers = 3 // the last has no piece
	name, publish := numbered(t, 4)
	var meetings [viewers][viewers]chan subscribe.Tally
	var followers [viewers]*follower
	for i := range followers {
		for j := range meetings[i] {
			meetings[i][j] = make(chan subscribe.Tally, 2)
		}
		followers[i] = follow(t, name, "cpu")
		followers[i].Accept = func(m *wire.Message) bool { return m.Piece.Index%2 == i }
		followers[i].Agree = func(own *subscribe.Tally) error {
			for j := range viewers {
				meetings[j][i] <- *own
			}
			*own = subscribe.Tally{}
			for j := range viewers {
				own.Add(<-meetings[i][j])
			}
			return nil
		}
	}
	seen, step := 0, 0
	livetest.Eventually(t, "five frames", func() bool {
		step++
		for piece := range 4 {
			publish(piece, step+3*piece)
		}
		var frames [viewers][]*subscribe.Frame
		var looking sync.WaitGroup
		for i, f := range followers {
			looking.Go(func() { frames[i] = must(f.Next()) })
		}
		if looking.Wait(); frames[2] == nil && len(frames[0])+len(frames[1]) == 0 {
			return false
		}
		devicetest.Equal(t, []int{len(frames[0]), len(frames[1]), len(frames[2])}, []int{2, 2, 0})
		for _, frame := range slices.Concat(frames[:]...) {
			devicetest.Equal(t, []int64{frame.Step}, []int64{frames[0][0].Step})
		}
		seen++
		return seen == 5
	})
	time.Sleep(300 * time.Millisecond) // after which a piece that has said nothing is looked into
	devicetest.Check(t, followers[2].Fault())
}
