package kernels_test

import (
	"math/bits"
	"slices"
	"testing"

	"github.com/go-cugl/cugl/internal/compile"
	. "github.com/go-cugl/cugl/internal/testkit/devicetest"
	"github.com/go-cugl/cugl/kernels"
)

// rows runs two blocks of a kernel, and compares each thread's row of results with want.
func rows(t *testing.T, s suite, kernel string, block [3]int, want func(rank, lane int) []int) {
	t.Helper()
	threads, columns := block[0]*block[1]*block[2], len(want(0, 0))
	out := Upload(t, s.s, make([]int32, 2*threads*columns))
	Check(t, s.launch(kernel, kernels.Over(2*block[0], block[1], block[2]).Block(block[:]...).Shared(4*threads), out, int32(columns)))
	got := Read(t, s.s, out.View)
	for i := range 2 * threads {
		rank := i % threads
		if row, want := got[i*columns:][:columns], want(rank, rank%32); !slices.EqualFunc(row, want, func(a int32, b int) bool { return a == int32(b) }) {
			t.Fatalf("thread %d of block %d: got %v, want %v", rank, i/threads, row, want)
		}
	}
}

func either(condition bool, yes, no int) int {
	if condition {
		return yes
	}
	return no
}

// series adds up count numbers from first.
func series(first, count int) int { return count*first + count*(count-1)/2 }

// rowTests makes a test of each kernel.
type rowTests map[string]struct {
	block [3]int
	want  func(rank, lane int) []int
}

func (cases rowTests) run(t *testing.T, file string) {
	tests := map[string]func(*testing.T, suite){}
	for kernel, c := range cases {
		tests[kernel] = func(t *testing.T, s suite) {
			if p := s.d.Properties(); kernel == "matches" && p.Major > 0 && p.Major < 8 {
				t.Skip("the card is too old")
			}
			rows(t, s, kernel, c.block, c.want)
		}
	}
	onEachDevice(t, file, tests)
}

func TestWarps(t *testing.T) {
	rowTests{
		"shuffles": {[3]int{4, 8, 2}, func(rank, lane int) []int {
			own, first := 100+rank, 100+rank-lane
			return []int{
				first + 5, first + lane/8*8 + (lane+7)%8, own - either(lane%16 >= 3, 3, 0), own + either(lane%8 < 5, 3, 0),
				first + (lane ^ 9), first + lane&^8, 2*(own+either(lane < 31, 1, 0)) + 1, first + (lane ^ 1),
			}
		}},
		"votes": {[3]int{96, 1, 1}, func(rank, _ int) []int {
			second := either(rank/32 == 1, 1, 0)
			return []int{0x22222222, second, 1 - second, 1 - second}
		}},
		"branches": {[3]int{64, 1, 1}, func(rank, lane int) []int {
			last := 131 + rank - lane
			return []int{either(lane%2 == 1, 100+(rank^2), 0x55), 100 + rank + lane/8*(100+(rank^1)), last + 3*(last-1)}
		}},
		"leavers": {[3]int{42, 1, 1}, func(rank, lane int) []int {
			if lane < 3 || lane > 20 {
				return []int{0, 0}
			}
			return []int{either(rank < 32, 0x1ffff8, 0x3f8), 103 + rank - lane}
		}},
		"block_sum": {[3]int{256, 1, 1}, func(int, int) []int { return []int{series(100, 256)} }},
		"groups": {[3]int{16, 4, 1}, func(rank, lane int) []int {
			third := lane%3 == 0
			return []int{
				series(100, 64), series(100+rank/4*4, 4), rank/32*100 + lane/8*10 + lane%8, series(100+rank-lane, 32),
				100 + (rank | 7), lane % 8 * 2, 100 + rank + either(lane%8 < 6, 2, 0), 0xc0,
				either(third, 1100+lane/3, 2100+lane-lane/3-1), either(third, 165, 496-165), rank,
			}
		}},
		"matches": {[3]int{64, 1, 1}, func(rank, lane int) []int {
			return []int{
				0x11111111 << (lane % 4), either(rank < 32, -1, 0), either(rank < 32, 1, 0), series(100+rank-lane, 32),
				-100 - (rank | 15), 0xffff, either(lane < 30, 10, 2),
			}
		}},
	}.run(t, "warps.cu")
}

func TestLanesInStep(t *testing.T) {
	rowTests{
		"old_sum": {[3]int{256, 1, 1}, func(rank, _ int) []int { return []int{either(rank == 0, series(100, 256), 0)} }},
		"old_scans": {[3]int{64, 1, 1}, func(_, lane int) []int {
			return []int{series(0, lane+1), 1 + bits.OnesCount(uint(31-lane)), 1 << bits.OnesCount(uint(31-lane))}
		}},
		"active": {[3]int{40, 1, 1}, func(rank, lane int) []int {
			return []int{either(rank < 32, -1, 0xff), 1030, either(lane < 4, 3<<(lane&2), 0)}
		}},
		"flags": {[3]int{64, 1, 1}, func(int, int) []int { return []int{7, 2 * series(0, 32)} }},
	}.run(t, "lockstep.cu")
}

func TestSuitesCompileForCards(t *testing.T) {
	NeedNVRTC(t)
	for file, architecture := range map[string]int{"warps.cu": 90, "lockstep.cu": 60, "faults.cu": 75} {
		source := Must(compile.ReadSource(compile.Beside("testdata/"+file), file))
		if compiled, err := compile.ForCard(source, AnyDriver(architecture)); err != nil || len(compiled.Kernels) == 0 {
			t.Errorf("%s has %d kernels: %v", file, len(compiled.Kernels), err)
		}
	}
}
