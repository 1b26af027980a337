package kernels_test

import (
	"runtime"
	"testing"

	"github.com/go-cugl/cugl/cudamem"
	. "github.com/go-cugl/cugl/internal/testkit/devicetest"
	"github.com/go-cugl/cugl/kernels"
)

// provoke runs a kernel of faults.cu on 1000 integers, in a context of its own.
func provoke(t *testing.T, device, kernel string, argument int64) error {
	d := Must(cudamem.Open(cudamem.Options{Name: device, Private: true}))
	t.Cleanup(func() { _ = d.Close() })
	s := suite{d, Must(d.NewStream()), Must(kernels.LoadFile(d, "testdata/faults.cu"))}
	out := Must(cudamem.NewBuffer[int32](d, 1000))
	// The launch itself may already see the fault, and a later one must not take the blame.
	_ = s.launch(kernel, kernels.Over(8*64).Block(64), out, argument)
	if device == "cpu" {
		_ = s.launch("store", oneThread, out, int64(0))
	}
	return s.s.Sync()
}

func TestFaultsOnTheCPU(t *testing.T) {
	for _, c := range []struct {
		kernel   string
		argument int64
		cause    string
	}{
		{"store", 1000, "just past the end of an allocation of 4000 bytes"},
		{"store", 3000, "8000 bytes past the end of an allocation of 4000"},
		{"store", -1, "4 bytes before an allocation of 4000"},
		{"store", 1 << 55, "illegal memory access"},
		{"poke<int>", 1001, "just past the end"},
		{"claim", 37, "thread (37, 0, 0): faults.cu:7: assert(threadIdx.x != i) failed"},
		{"print", 64, "illegal memory access at 0x40"},
		{"recurse", 1, "illegal memory access"},
		{"absent", 16, "__shfl_down_sync with mask 0xffffffff would wait for ever: lane 16 is in __syncthreads"},
		{"crossed", 5, "__any_sync with mask 0xffffffff would wait for ever: lane 5 is in __ballot_sync"},
		{"outsider", 0xf, "__syncwarp was called by lane 4, which its mask 0x0000000f leaves out"},
		{"uneven", 12, "a width of 12"},
	} {
		Subtest(t, c.kernel, func(t *testing.T) {
			Refused(t, provoke(t, "cpu", c.kernel, c.argument), cudamem.ErrContextLost, `kernel "`+c.kernel+`": `, c.cause)
		})
	}
	Check(t, provoke(t, "cpu", "store", 999), provoke(t, "cpu", "claim", 64))

	defer func() {
		if _, panicked := recover().(runtime.Error); !panicked {
			t.Error("Go's own faults no longer panic")
		}
	}()
	var nothing *int
	t.Log(*nothing)
}

func TestFailedAssertOnACard(t *testing.T) {
	if NeedCUDA(t); Alone(t) {
		Refused(t, provoke(t, "cuda", "claim", 37), cudamem.ErrContextLost, `"claim"`)
	}
}
