package live_test

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"os/signal"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"

	"github.com/go-cugl/cugl/cudamem"
	"github.com/go-cugl/cugl/internal/core"
	"github.com/go-cugl/cugl/internal/subscribe"
	"github.com/go-cugl/cugl/internal/testkit/devicetest"
	"github.com/go-cugl/cugl/internal/testkit/livetest"
	"github.com/go-cugl/cugl/live"
)

// Every publisher is tested as a process that takes a name as its last argument.
// It obeys lines of its input, and answers each with "ok" or an error:
//
//	count FIRST FRAMES SIDE WAIT  publishes a cube and a square that are filled with the step, and
//	                              overwrites them at once; 0 frames are endless
//	stalled STEP SIDE             counts one frame behind a slow kernel, which it must not wait for
//	pinned STEP                   counts one frame in pinned memory, behind a slow kernel
//	trap ENDING                   has SIGTERM close the name and then end the process at once (0) or
//	                              in good order (1), or publish, close and stop counting (2)
//	samples                       publishes views of a 6×7×8 ramp
//	layers MISTAKE                publishes every kind of layer, from device and host, or with that mistake
//	constant REVISION STEP        publishes a mesh whose constant faces it has filled with the step
//	steer STEP                    declares controls, and publishes what it reads from them as numbers
//	block RANK FIRST FRAMES MICROSECONDS WAIT
//	                              counts in a block of a 6×4×3 field with a ghost, and sleeps after each frame.
//	                              Ranks 0 to 2 own 1, 2 and 3 planes, 3 overlaps 2, and 4 lies outside
//	points RANK STEP              publishes RANK points, as one of three numbered pieces
//	fork                          starts a child that exits when the input ends
//	close                         gives up the name

const roleVariable = "CUGL_TEST_ROLE"

func TestMain(m *testing.M) {
	role, device, _ := strings.Cut(os.Getenv(roleVariable), " ")
	if role == "" {
		folder := must(os.MkdirTemp("", "cugl-live-test-"))
		defer func() { _ = os.RemoveAll(folder) }()
		must(0, os.Setenv("CUGL_LIVE_DIR", folder))
		m.Run()
		return
	}
	stream := must(must(cudamem.Open(cudamem.Options{Name: device})).NewStream())
	if name := os.Args[len(os.Args)-1]; role == "producer" {
		(&goProducer{name: name, stream: stream}).run()
	} else {
		runViewer(name, stream)
	}
	os.Exit(0)
}

func must[T any](value T, err error) T { return devicetest.Must(value, err) }

func self(role, device string) []string {
	return []string{"env", roleVariable + "=" + role + " " + device, must(os.Executable())}
}

// runViewer says "ok" at its first frame. It then holds that if told "hold", and
// otherwise goes on viewing, until it is killed.
func runViewer(name string, stream *cudamem.Stream) {
	var verb string
	must(fmt.Scanln(&verb))
	s := must(subscribe.New(name, (*core.Stream)(stream)))
	for must(s.Next()) == nil {
		s.Wait()
	}
	fmt.Println("ok")
	if verb == "hold" {
		must(io.ReadAll(os.Stdin))
		return
	}
	for {
		if must(s.Next()) == nil {
			s.Wait()
		}
	}
}

type goProducer struct {
	name      string
	stream    *cudamem.Stream
	publisher *live.Publisher
	blocks    map[int]*live.Publisher // by rank
	cube      *cudamem.Buffer[float32]
	square    *cudamem.Buffer[float64]
}

func (g *goProducer) run() {
	const most = 160
	g.blocks = map[int]*live.Publisher{}
	g.cube = must(cudamem.NewBuffer[float32](g.stream.Device(), most*most*most))
	g.square = must(cudamem.NewBuffer[float64](g.stream.Device(), most*most))
	for lines := bufio.NewScanner(os.Stdin); lines.Scan(); {
		var verb string
		var n [5]int
		_, _ = fmt.Sscan(lines.Text(), &verb, &n[0], &n[1], &n[2], &n[3], &n[4])
		first, frames, side := n[0], n[1], n[2]
		var err error
		if verb == "block" {
			err = g.chooseBlock(n)
		} else if g.publisher == nil && verb != "trap" {
			g.publisher, err = live.New(g.name, optionsFor(verb, n))
		}
		switch {
		case err != nil:
		case verb == "count":
			if err = g.count(first, frames, side); errors.Is(err, cudamem.ErrClosed) {
				err = nil
			}
		case verb == "trap":
			g.trap(first)
		case verb == "samples":
			err = g.samples()
		case verb == "layers":
			err = g.layers(n[0])
		case verb == "constant":
			err = g.constant(n[0], n[1])
		case verb == "steer":
			err = g.steer(n[0])
		case verb == "block":
			err = g.block(n[0], n[1], n[2], n[3])
		case verb == "points":
			err = g.publisher.PublishFrame(nil, live.Frame{Step: n[1], Arrays: []live.Array{{Name: "a", Data: cudamem.Host(make([][3]float32, n[0]))}}})
		case verb == "fork":
			child := exec.Command("cat")
			child.Stdin = os.Stdin
			err = child.Start()
		case verb == "close":
			err, g.publisher = g.publisher.Close(), nil
			clear(g.blocks)
		}
		fmt.Println(cmp.Or(err, errors.New("ok")))
	}
	must(0, g.publisher.Close())
}

func (g *goProducer) trap(ending int) {
	term := make(chan os.Signal, 1)
	signal.Notify(term, syscall.SIGTERM)
	go func() {
		<-term
		if must(0, g.publisher.Close()); ending < 2 {
			os.Exit(0)
		}
	}()
}

func (g *goProducer) count(first, frames, side int) (err error) {
	cube := g.cube.Slice(0, side*side*side).Reshape(cudamem.Size{W: side, H: side, D: side})
	square := g.square.Slice(0, side*side).Reshape(cudamem.Size{W: side, H: side})
	arrays := []live.Array{{Name: "cube", Data: cube}, {Name: "square", Data: square}}
	for step := first; err == nil && (frames == 0 || step < first+frames); step++ {
		err = errors.Join(
			cube.Fill(g.stream, float32(step)), square.Fill(g.stream, float64(step)),
			g.publisher.PublishFrame(g.stream, live.Frame{Arrays: arrays, Step: step, Time: float64(step) / 4}),
			cube.Fill(g.stream, -1), square.Fill(g.stream, -1))
		if step%8 == 0 { // the CPU device's queue is long
			err = errors.Join(err, g.stream.Sync())
		}
	}
	return err
}

func ramp[T int16 | float32 | float64](s *cudamem.Stream) cudamem.View[T] {
	host := make([]T, 6*7*8)
	for i := range host {
		host[i] = T(i)
	}
	buffer := must(cudamem.NewBuffer[T](s.Device(), len(host)))
	must(0, cudamem.Copy(s, buffer, cudamem.Host(host)))
	return buffer.Reshape(cudamem.Size{W: 8, H: 7, D: 6})
}

func (g *goProducer) samples() error {
	turned := make([]float32, 8*7)
	for i := range turned {
		turned[i] = float32(2*56 + i%7*8 + i/7)
	}
	rows := cudamem.Reinterpret[[8]float64](ramp[float64](g.stream)).Reshape(cudamem.Size{W: 7, H: 6})
	return g.publisher.PublishFrame(g.stream, live.Frame{Arrays: []live.Array{
		{Name: "whole", Data: ramp[int16](g.stream)},
		{
			Name: "inner", Spacing: [3]float64{0.5, 2, 3},
			Data: ramp[float32](g.stream).Sub(cudamem.Point{X: 1, Y: 1, Z: 1}, cudamem.Size{W: 6, H: 5, D: 4}),
		},
		{Name: "column", Data: cudamem.Field[float64](rows, 3*8)},
		{Name: "turned", Data: cudamem.Host(turned).Reshape(cudamem.Size{W: 7, H: 8})},
	}})
}

// kind is a way to start a producer.
type kind struct {
	name, device string // the device is where it publishes
	kills        int    // how often each side is killed
	command      func(t *testing.T) []string
}

func python(library string, env ...string) func(*testing.T) []string {
	return func(t *testing.T) []string {
		return slices.Concat([]string{"env"}, env, livetest.Python(t, library), []string{livetest.Source("live/testdata/producer.py"), library})
	}
}

// killsOnCard is few unless it is asked for, since each process there takes up to seconds to start.
var killsOnCard = must(strconv.Atoi(cmp.Or(os.Getenv("CUGL_TEST_KILLS"), "3")))

var kinds = []kind{
	{"go", "cpu", 10, func(*testing.T) []string { return self("producer", "cpu") }},
	{"numpy", "cpu", 100, python("numpy")},
	{"c", "cpu", 100, func(t *testing.T) []string {
		return []string{livetest.Build(t, "cc", "-std=c99", "-Wall", "-pedantic", "-Werror", livetest.Source("live/testdata/producer.c"), "-pthread", "-ldl")}
	}},
	{"go-cuda", "cuda", killsOnCard, func(*testing.T) []string { return self("producer", "cuda") }},
	{"c++-cuda", "cuda", killsOnCard, func(t *testing.T) []string {
		return []string{livetest.Build(t, livetest.NVCC(t), "-arch=native", "-x", "cu", livetest.Source("live/testdata/producer.c"), "-ldl")}
	}},
	{"torch", "cuda", killsOnCard, python("torch")},
	{"torch-expandable", "cuda", killsOnCard, python("torch", "PYTORCH_CUDA_ALLOC_CONF=expandable_segments:True")},
	{"cupy", "cuda", killsOnCard, python("cupy")},
	{"numba", "cuda", killsOnCard, python("numba")},
}

// process is a producer or a viewer.
type process struct {
	t       *testing.T
	command *exec.Cmd
	input   io.WriteCloser
	replies *bufio.Reader
}

func start(t *testing.T, command []string, name string) *process {
	p := &process{t: t, command: exec.Command(command[0], append(slices.Clone(command[1:]), name)...)}
	// A pipe of our own, which Wait leaves open for a forked child.
	read, write, err := os.Pipe()
	p.command.Stdin, p.command.Stderr, p.input = read, os.Stderr, write
	p.replies = bufio.NewReader(must(p.command.StdoutPipe()))
	devicetest.Check(t, err, p.command.Start(), read.Close())
	t.Cleanup(func() { p.kill(); _ = p.input.Close() })
	return p
}

func (p *process) tell(words ...any) { must(fmt.Fprintln(p.input, words...)) }

func (p *process) reply() string {
	line, err := p.replies.ReadString('\n')
	if err != nil {
		return fmt.Sprint("no reply: ", err)
	}
	return strings.TrimSpace(line)
}

func (p *process) expectOK() {
	p.t.Helper()
	if reply := p.reply(); reply != "ok" {
		p.t.Fatal(reply)
	}
}

func (p *process) do(words ...any) {
	p.t.Helper()
	p.tell(words...)
	p.expectOK()
}

// refuses checks that a command fails, and says why.
func (p *process) refuses(why string, words ...any) {
	p.t.Helper()
	if p.tell(words...); !strings.Contains(p.reply(), why) {
		p.t.Errorf("%v was not refused with %q", words, why)
	}
}

func (p *process) kill() {
	_ = p.command.Process.Kill() // it may have ended
	_ = p.command.Wait()
}

// finish ends the input, and checks that the process leaves in good order.
func (p *process) finish() {
	p.t.Helper()
	devicetest.Check(p.t, p.input.Close(), p.command.Wait())
}

// holdings counts the descriptors and the mapped slots of a process.
func holdings(pid int) [2]int {
	maps := must(os.ReadFile(fmt.Sprintf("/proc/%d/maps", pid)))
	return [2]int{len(must(os.ReadDir(fmt.Sprintf("/proc/%d/fd", pid)))), strings.Count(string(maps), "memfd:cugl-live")}
}

var names atomic.Int64

func newName() string { return fmt.Sprint("name-", names.Add(1)) }
