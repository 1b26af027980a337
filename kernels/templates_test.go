package kernels_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/go-cugl/cugl/cudamem"
	. "github.com/go-cugl/cugl/internal/testkit/devicetest"
	"github.com/go-cugl/cugl/kernels"
)

//go:generate go run ../cmd/cuglgen -instance "reduce<float, 256>" -instance apply<solver::detail::Twice,true> testdata/existing/templates.cu

func existing(name string) string { return string(Must(os.ReadFile("testdata/existing/" + name))) }

// results runs a kernel in one thread. Its first argument is where it writes n values.
func results[T any](t *testing.T, s *cudamem.Stream, m *kernels.Module, name string, n int, args ...any) []T {
	t.Helper()
	out := Must(cudamem.NewBuffer[T](s.Device(), n))
	Check(t, Must(m.Kernel(name)).Launch(s, oneThread, append([]any{out}, args...)...))
	return Read(t, s, out.View)
}

// checkSum has a kernel of one block add the numbers from 1 to n.
func checkSum[T int32 | float32](t *testing.T, s *cudamem.Stream, k *kernels.Kernel, block, n int) {
	t.Helper()
	values := make([]T, n)
	for i := range values {
		values[i] = T(i + 1)
	}
	sum := Must(cudamem.NewBuffer[T](s.Device(), 1))
	Check(t, k.Launch(s, kernels.Over(block).Block(block), Upload(t, s, values), sum, int32(n)))
	Equal(t, Read(t, s, sum.View), []T{T(n * (n + 1) / 2)})
}

func checkTemplates(t *testing.T, s *cudamem.Stream, m *kernels.Module) {
	explicit := Must(m.Kernel("reduce<int,64>"))
	for _, name := range []string{"reduce<float, 256>", " reduce < float,256u > ", "::reduce<float,256>"} {
		checkSum[float32](t, s, Must(m.Kernel(name)), 256, 1000)
	}
	checkSum[int32](t, s, explicit, 64, 1000)
	Equal(t, results[int32](t, s, m, "apply<solver::detail::Twice, true>", 1, int32(21)), []int32{-42})
	Equal(t, results[float64](t, s, m, "solver::detail::set<double>", 1, 0.1), []float64{0.1})
	Equal(t, results[int16](t, s, m, "set<short>", 1, int16(6)), []int16{7})
	Equal(t, results[int32](t, s, m, "detail::one", 1), []int32{1})

	integers := Must(cudamem.NewBuffer[int32](s.Device(), 1))
	Refused(t, Must(m.Kernel("reduce<float, 256>")).Launch(s, oneThread, integers, nil, int32(0)), kernels.ErrArgument, "const float* values")
	Refused(t, Must(m.Kernel("set<double>")).Launch(s, oneThread, nil, float32(1)), kernels.ErrArgument, "double value", "want float64")
	for _, name := range []string{"reduce", "redux<float>", "reduce<absent, 1>", "reduce<int, 64>; int x", "reduce<"} {
		Refused(t, Err(m.Kernel(name)), kernels.ErrNotFound, "reduce<float, 256>", "reduce<class T, unsigned Block>", "solver::detail::set<class T>")
	}
}

func TestTemplatesFromSource(t *testing.T) {
	Each(t, func(t *testing.T, d *cudamem.Device, s *cudamem.Stream) {
		needCompiler(t, d)
		checkTemplates(t, s, Must(kernels.Load(d, "templates.cu", existing("templates.cu"), kernels.Instances("apply<solver::detail::Twice, true>"))))
	})
}

func TestTemplatesFromAnArtefact(t *testing.T) {
	Each(t, func(t *testing.T, d *cudamem.Device, s *cudamem.Stream) {
		const path = "testdata/existing/templates.cu"
		m := Must(kernels.LoadFile(d, path))
		checkTemplates(t, s, m)
		Refused(t, Err(m.Kernel("reduce<float, 32>")), kernels.ErrNotFound, "-instance")
		Refused(t, Err(kernels.LoadFile(d, path, kernels.Instances("reduce<float, 32>"))), kernels.ErrStale, "lacks reduce<float, 32>")
	})
}

// testdata/format1-instances.ptx is what the first release made of a source with an explicit instantiation.
func TestTemplatesFromFormat1(t *testing.T) {
	Each(t, func(t *testing.T, d *cudamem.Device, s *cudamem.Stream) {
		m := Must(kernels.LoadFile(d, "testdata/format1-instances.ptx"))
		Equal(t, results[int32](t, s, m, "times<3>", 1, int32(14)), []int32{42})
		Equal(t, results[int32](t, s, m, "offset", 1, int32(14)), []int32{15})
	})
}

func TestInstancesShareVariables(t *testing.T) {
	Each(t, func(t *testing.T, d *cudamem.Device, s *cudamem.Stream) {
		needCompiler(t, d)
		m := Must(kernels.Load(d, "k.cu", "__constant__ int gain;\ntemplate <int N> __global__ void k(int *out) { *out = N * gain; }"))
		Check(t, Err(m.Kernel("k<2>")))
		Check(t, cudamem.Copy(s, Must(kernels.Symbol[int32](m, "gain")), cudamem.Host([]int32{21})))
		Refused(t, Err(m.Kernel("k<3>")), kernels.ErrNotFound, `kernels.Instances("k<3>")`)
		Equal(t, results[int32](t, s, m, "k<2>", 1), []int32{42})
	})
}

func TestReloadKeepsInstancesAndOptions(t *testing.T) {
	Each(t, func(t *testing.T, d *cudamem.Device, s *cudamem.Stream) {
		needCompiler(t, d)
		dir := t.TempDir()
		Check(t, os.CopyFS(dir, os.DirFS("testdata/existing")))
		m := Must(kernels.Watch(d, filepath.Join(dir, "options.cu"), optionsIn(dir)...))
		defer func() { Check(t, m.Close()) }()
		Equal(t, results[int32](t, s, m, "power<4>", 1), []int32{81})

		edit := func(name, from, to string) {
			Check(t, os.WriteFile(filepath.Join(dir, name), []byte(strings.Replace(existing(name), from, to, 1)), 0o600))
		}
		edit("options.cu", "*out = 1", "*out = Factor")
		edit("include/factor.h", "10", "20")
		for deadline := time.Now().Add(2 * time.Minute); results[int32](t, s, m, "power<4>", 1)[0] != 20*81; time.Sleep(20 * time.Millisecond) {
			if Must(m.Reload()); time.Now().After(deadline) {
				t.Fatal("the new version never came")
			}
		}
	})
}
