//go:build mpi

package main

import (
	"bufio"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/go-cugl/cugl/cmd/cugl/internal/attach"
	"github.com/go-cugl/cugl/cudamem"
	"github.com/go-cugl/cugl/internal/testkit/devicetest"
	"github.com/go-cugl/cugl/internal/testkit/livetest"
	"github.com/go-cugl/cugl/internal/testkit/maintest"
	"github.com/go-cugl/cugl/internal/testkit/mpitest"
	"github.com/go-cugl/cugl/live"
)

func TestMPIAttachBehavesAsPlainAttach(t *testing.T) {
	for name, test := range map[string]func(*testing.T, maintest.Env){
		"records": recordsOneStepFromEveryPiece, "outlives": outlivesAPiece, "misfits": namesPiecesThatDoNotFit, "steers": steersEveryPiece,
	} {
		t.Run(name, func(t *testing.T) { test(t, onRanks(t, 3)) })
	}
}

// pinwheel has unequal blocks of the waves, as offsets and sizes. No plane parts the first five.
var pinwheel = [][2][3]int{
	{{0, 0, 0}, {23, 9, 20}}, {{23, 0, 0}, {14, 19, 20}}, {{11, 19, 0}, {26, 10, 20}}, {{0, 9, 0}, {11, 20, 20}}, {{11, 9, 0}, {12, 10, 20}},
	{{0, 0, 20}, {37, 29, 1}}, {{0, 0, 21}, {37, 29, 2}},
}

// block has a layer of ghost cells.
func block[T any](b [2][3]int, convert func(byte) T) cudamem.Memory {
	w, h, d := b[1][0]+2, b[1][1]+2, b[1][2]+2
	cells := make([]T, w*h*d)
	for i := range cells {
		cells[i] = convert(wave(b[0][0]+i%w-1, b[0][1]+i/w%h-1, b[0][2]+i/w/h-1, 0))
	}
	return box(w, h, d, cells...)
}

func scatter(seed, count int, b [2][3]int) cudamem.Memory {
	random, points := rand.New(rand.NewPCG(1, uint64(seed))), make([][4]float32, count)
	for i := range points {
		for axis := range 3 {
			points[i][axis] = float32(b[0][axis]) + random.Float32()*float32(b[1][axis])
		}
		points[i][3] = points[i][0] + 2*points[i][2]
	}
	return box(count, 0, 0, points...)
}

func publishPinwheel(t *testing.T, name string, arrays func(i int, b [2][3]int) []live.Array) {
	for i, b := range pinwheel {
		p := publisher(t, name, live.Options{Block: live.Block{
			Offset: cudamem.Point{X: b[0][0], Y: b[0][1], Z: b[0][2]}, Whole: cudamem.Size{W: wavesSize[0], H: wavesSize[1], D: wavesSize[2]}, Ghost: 1,
		}})
		devicetest.Check(t, p.PublishFrame(nil, live.Frame{Step: 1, Arrays: arrays(i, b)}))
	}
}

func TestMPIAttachDrawsWhatOneProcessDoes(t *testing.T) {
	livetest.PrivateFolder(t)
	publishPinwheel(t, "bytes", func(_ int, b [2][3]int) []live.Array {
		return []live.Array{{Name: "a", Kind: live.Volume, Data: block(b, func(v byte) byte { return v })}}
	})
	publishPinwheel(t, "mixed", func(i int, b [2][3]int) []live.Array {
		data := block(b, func(v byte) float64 { return float64(v) })
		if i%2 == 0 {
			data = block(b, func(v byte) int16 { return int16(v) })
		}
		return []live.Array{
			{Name: "a", Kind: live.Volume, Data: data},
			{Name: "few", Kind: live.Points, Data: scatter(i, i, b), Style: `{"radius": 2}`},
			{Name: "sail", Kind: live.Mesh, Data: scatter(i+9, 3, b), Faces: live.Constant{Memory: box(1, 0, 0, [3]int32{0, 1, 2})}},
		}
	})
	publishPinwheel(t, "labels", func(_ int, b [2][3]int) []live.Array {
		return []live.Array{{Name: "a", Kind: live.Labels, Data: block(b, func(v byte) uint16 { return uint16(max(v, 160)/20 - 8) })}}
	})
	for i, b := range pinwheel {
		dots := live.Array{Name: "a", Kind: live.Points, Data: scatter(i, i*attach.ManyPoints/20, b)}
		devicetest.Check(t, publisher(t, "dots", live.Options{Piece: i, Pieces: len(pinwheel)}).PublishFrame(nil, live.Frame{Arrays: []live.Array{dots}}))
	}
	for args, counts := range map[string][]int{"bytes": {3, 8}, "bytes --iso 150 --zoom 9": {2}, "mixed": {3}, "labels": {5}, "dots": {3}} {
		args := words("attach --size 64x48", args)
		want := noDisplay.Picture(t, args...)
		for _, count := range counts {
			checkAlike(t, fmt.Sprint(count, " ranks, ", args), onRanks(t, count).Picture(t, args...), want)
		}
	}

	publishPinwheel(t, "wind", func(_ int, b [2][3]int) []live.Array {
		return []live.Array{{Name: "a", Kind: live.Streamlines, Data: block(b, func(byte) [3]float32 { return [3]float32{1} })}}
	})
	huge := live.Array{Name: "a", Kind: live.Mesh, Data: box(23<<20+1, 0, 0, make([][3]float32, 23<<20+1)...)}
	devicetest.Check(t, publisher(t, "huge", live.Options{Pieces: 1}).PublishFrame(nil, live.Frame{Arrays: []live.Array{huge}}))
	for name, want := range map[string]string{"wind": "streamlines cannot be drawn", "huge": "its 277 MiB would be sent"} {
		if r := onRanks(t, 2).Run(t, "attach", name, "-o", t.TempDir()+"/out.png"); r.Exit != 1 || !strings.Contains(r.Stderr, want) {
			t.Errorf("got %+v, want %q", r, want)
		}
	}
}

// TestMPIAttachJoinsMachines gives the second rank a folder of its own, so that it alone can reach a piece.
func TestMPIAttachJoinsMachines(t *testing.T) {
	far := livetest.PrivateFolder(t)
	_, right := half(t, 1, false)
	devicetest.Check(t, right(7))
	livetest.PrivateFolder(t)
	_, left := half(t, 0, false)
	devicetest.Check(t, left(7))
	img := onRanks(t, 2, butRank(1, "export CUGL_LIVE_DIR="+far)...).Picture(t, words("attach sim --size 40x40 --nearest --no-overlay")...)
	if img.RGBAAt(10, 20) != stepColor(7) || img.RGBAAt(30, 20) != stepColor(7) {
		t.Errorf("the halves are %v and %v", img.RGBAAt(10, 20), img.RGBAAt(30, 20))
	}
}

// The solver holds its fourth frame until a file is there, and then runs on.
const heldSolver = `
import importlib, os, sys, time
sys.path.insert(0, sys.argv[1])
import scroll
xp, side = importlib.import_module(sys.argv[2]), int(sys.argv[3])
publish = scroll.cugl_live.publish
def held(*args, step, **others):
    publish(*args, step=step, **others)
    if step == 3:
        print("held", flush=True)
        while not os.path.exists(sys.argv[4]):
            time.sleep(0.05)
scroll.cugl_live.publish = held
scroll.solve(xp, side, 0)
`

func TestMPIAttachToTheDemo(t *testing.T) {
	for library, c := range map[string]struct{ ranks, side int }{"numpy": {2, 40}, "cupy": {8, 128}} {
		t.Run(library, func(t *testing.T) {
			rarest := "mpi4py"
			if library == "cupy" {
				devicetest.NeedCUDA(t)
				rarest = library
			}
			livetest.PrivateFolder(t)
			resume := filepath.Join(t.TempDir(), "resume")
			solver := mpitest.Command(t, c.ranks, append(livetest.Python(t, rarest),
				"-c", heldSolver, filepath.Dir(livetest.Source("demos/attach/scroll.py")), library, fmt.Sprint(c.side), resume)...)
			solver.Stderr = os.Stderr
			lines := bufio.NewScanner(devicetest.Must(solver.StdoutPipe()))
			devicetest.Check(t, solver.Start())
			t.Cleanup(func() { _ = solver.Wait() })
			for held := 0; held < c.ranks; held += strings.Count(lines.Text(), "held") {
				if !lines.Scan() {
					t.Fatal("the solver has ended")
				}
			}

			args := words("attach scroll --size 320x240 --range 0:1")
			checkAlike(t, "the held frame", onRanks(t, c.ranks).Picture(t, args...), noDisplay.Picture(t, args...))

			devicetest.Check(t, os.WriteFile(resume, nil, 0o600))
			folder := t.TempDir()
			if r := onRanks(t, c.ranks).Run(t, append(args, "--record", folder+"/%d.png", "--frames", "6", "--timeout", "30s")...); r.Exit != 0 {
				t.Fatalf("%+v", r)
			} else if maintest.Changed(maintest.ReadPNG(t, folder+"/0.png"), maintest.ReadPNG(t, folder+"/5.png")) == 0 {
				t.Errorf("the recording stands still: %+v", r)
			}
		})
	}
}
