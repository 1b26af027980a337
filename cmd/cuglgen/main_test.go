package main

import (
	"io/fs"
	"os"
	"path/filepath"
	"testing"

	"github.com/go-cugl/cugl/cudamem"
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
