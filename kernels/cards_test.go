package kernels_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/go-cugl/cugl/cudamem"
	"github.com/go-cugl/cugl/internal/builtin/move"
	"github.com/go-cugl/cugl/internal/compile"
	"github.com/go-cugl/cugl/internal/core"
	"github.com/go-cugl/cugl/internal/driver"
	. "github.com/go-cugl/cugl/internal/testkit/devicetest"
	"github.com/go-cugl/cugl/internal/testkit/standin"
	"github.com/go-cugl/cugl/kernels"
)

func machine(architecture int, release driver.Release, nvrtc ...driver.Release) standin.Machine {
	return standin.Machine{Driver: release, Cards: []standin.Card{{Architecture: architecture}}, NVRTC: nvrtc}
}

func TestNVRTCIsChosenByCardAndDriver(t *testing.T) {
	for name, c := range map[string]struct {
		standin.Machine
		want, refusal string
	}{
		"Pascal":                 {Machine: machine(61, 13000, 13000, 12000), want: "12.0"},
		"Volta":                  {Machine: machine(70, 13000, 13000, 12000), want: "12.0"},
		"Hopper":                 {Machine: machine(90, 13000, 13000, 12000), want: "13.0"},
		"driver 535":             {Machine: machine(90, 12020, 13000, 12080), want: "12.8"},
		"card newer than NVRTC":  {Machine: machine(120, 12080, 13000, 12000), want: "12.0"},
		"Pascal and only 13":     {Machine: machine(61, 13000, 13000), refusal: "NVRTC 13.0 has dropped compute capability 6.1"},
		"driver 535 and only 13": {Machine: machine(90, 12020, 13000), refusal: "NVRTC 13.0 is too new for a driver of CUDA 12.2"},
	} {
		c.Run(t, name, func(t *testing.T) {
			d := Must(cudamem.Open(cudamem.Options{Name: "cuda"}))
			_, err := kernels.Load(d, "k.cu", offsetSource(1))
			if c.refusal != "" {
				Refused(t, err, kernels.ErrNoCompiler, c.refusal, "install NVRTC 12")
				return
			}
			Check(t, err)
			Equal(t, []string{Must(compile.NVRTCVersion(compile.CardOf((*core.Device)(d).Properties())))}, []string{c.want})
		})
	}
}

func TestArtefactsComeFromTheOldestNVRTC(t *testing.T) {
	machine(90, 13000, 13000, 12000).Run(t, "12 and 13", func(t *testing.T) {
		path := filepath.Join(t.TempDir(), "k.cu.ptx")
		Check(t, compile.WriteArtefact(compile.Source{Name: "k.cu", Files: map[string]string{"k.cu": ""}}, path))
		if text := string(Must(os.ReadFile(path))); !strings.Contains(text, ".version 8.0\n.target sm_60") {
			t.Errorf("got %s", text)
		}
	})
}

// withHeader is the first release's artefact as another NVRTC would have made it.
func withHeader(t *testing.T, header string) (artefact, ptx string) {
	a := Must(compile.ParseArtefact(string(format1())))
	before, after, found := strings.Cut(a.PTX, ".version 8.0\n.target sm_60")
	if a.PTX = before + header + after; !found {
		t.Fatal("the artefact's PTX has another header")
	}
	return string(Must(a.Marshal())), a.PTX
}

func TestRefusedPTXIsCompiledFromItsSource(t *testing.T) {
	const fromNVRTC13 = ".version 9.0\n.target sm_75"
	for name, m := range map[string]standin.Machine{"Pascal": machine(61, 13000, 12000), "driver 535": machine(90, 12020, 12000)} {
		m.Run(t, name, func(t *testing.T) {
			d := Must(cudamem.Open(cudamem.Options{Name: "cuda"}))
			artefact, ptx := withHeader(t, fromNVRTC13)
			Refused(t, Err(kernels.Load(d, "bare.ptx", ptx)), driver.ErrCodeRefused)
			Check(t, Err(kernels.Load(d, "k.cu.ptx", artefact)))
		})
	}
	machine(90, 12020).Run(t, "no NVRTC", func(t *testing.T) {
		d := Must(cudamem.Open(cudamem.Options{Name: "cuda"}))
		artefact, _ := withHeader(t, fromNVRTC13)
		Refused(t, Err(kernels.Load(d, "k.cu.ptx", artefact)), kernels.ErrNoCompiler, "refused its PTX", "222", "install NVRTC")
		Check(t, Err(kernels.Load(d, "format1.ptx", format1())))
	})
	Subtest(t, "a real card", func(t *testing.T) {
		d := Open(t, cudamem.Options{Name: "cuda"})
		NeedNVRTC(t)
		for _, header := range []string{".version 9.9\n.target sm_75", ".version 8.7\n.target sm_120"} {
			artefact, _ := withHeader(t, header)
			checkOffset(t, Must(d.NewStream()), offsetOf(kernels.Load(d, "k.cu.ptx", artefact)), 42)
		}
	})
}

// Containers often lack the driver's JIT compiler.
func TestCardRunsWithoutItsJIT(t *testing.T) {
	NeedCUDA(t)
	if NeedNVRTC(t); !Alone(t, "CUDA_DISABLE_PTX_JIT=1", "CUDA_CACHE_DISABLE=1") {
		return
	}
	d := Open(t, cudamem.Options{Name: "cuda"})
	Refused(t, Err(kernels.Load(d, "bare.ptx", barePTX(t, "format1.ptx"))), driver.ErrCodeRefused)
	checkOffset(t, Must(d.NewStream()), offsetOf(kernels.Load(d, "format1.ptx", format1())), 42)
	Check(t, Err((*core.Device)(d).Builtin(move.Module, "move")))
}
