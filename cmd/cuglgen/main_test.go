package main

import (
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/go-cugl/cugl/cudamem"
	"github.com/go-cugl/cugl/internal/compile"
	. "github.com/go-cugl/cugl/internal/testkit/devicetest"
	"github.com/go-cugl/cugl/kernels"
)

func TestMain(m *testing.M) { WithEmptyCache(m) }

func TestGeneratedFileRunsAlone(t *testing.T) {
	NeedNVRTC(t)
	dir := t.TempDir()
	path := filepath.Join(dir, "answer.cu")
	write := func(name, text string) { Check(t, os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600)) }
	Refused(t, request{}.generate(path), fs.ErrNotExist, "answer.cu")

	write("answer.cu", "#include \"value.cuh\"\n__global__ void answer(int *out) { *out = Value; }\n")
	write("value.cuh", "constexpr int Value = 42;\n")
	Check(t, request{}.generate(path))
	first := Must(os.ReadFile(path + ".ptx"))
	Check(t, request{}.generate(path))
	Equal(t, Must(os.ReadFile(path+".ptx")), first)

	write("value.cuh", "\nconstexpr int Value = typo;\n")
	Refused(t, request{}.generate(path), kernels.ErrCompile, "value.cuh:2:", "typo")
	Equal(t, Must(os.ReadFile(path+".ptx")), first)

	Each(t, func(t *testing.T, d *cudamem.Device, s *cudamem.Stream) {
		Refused(t, Err(kernels.LoadFile(d, path)), kernels.ErrStale, "value.cuh")
		out := Must(cudamem.NewBuffer[int32](d, 1))
		Check(t, Must(Must(kernels.Load(d, "answer", first)).Kernel("answer")).Launch(s, kernels.Over(1).Block(1), out))
		Equal(t, Read(t, s, out.View), []int32{42})
	})
}

func TestBadRequestsWriteNothing(t *testing.T) {
	NeedNVRTC(t)
	path := filepath.Join(t.TempDir(), "k.cu")
	Check(t, os.WriteFile(path, []byte("template <int N> __global__ void k() {}\n"), 0o600))
	Refused(t, request{instances: []string{"j<1>"}}.generate(path), kernels.ErrNotFound, "no kernel template j", "k<int N>")
	Refused(t, request{instances: []string{"k<float>"}}.generate(path), kernels.ErrCompile, "k")
	Refused(t, request{Options: compile.Options{Flags: []string{"-Xfast"}}}.generate(path), cudamem.ErrInvalid, "-Xfast")
	Refused(t, Err(os.Stat(path+".ptx")), fs.ErrNotExist)

	Check(t, request{compile.Options{Flags: []string{"-arch=sm_80"}}, []string{"k<1>"}}.generate(path))
	if text := string(Must(os.ReadFile(path + ".ptx"))); !strings.Contains(text, ".target sm_80") || !strings.Contains(text, ".entry _Z1kILi1EEvv") {
		t.Errorf("got %s", text)
	}
}
