package main

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/go-cugl/cugl/internal/testkit/devicetest"
	"github.com/go-cugl/cugl/internal/testkit/livetest"
	"github.com/go-cugl/cugl/internal/testkit/maintest"
)

// runPython runs a file of testdata/python, with this binary as the cugl on PATH.
func runPython(t *testing.T, module string, env maintest.Env) {
	folder, python := t.TempDir(), livetest.Python(t, "numpy")
	script := fmt.Sprintf("#!/bin/sh\nCUGL_TEST_AS_MAIN=1 exec '%s' \"$@\"\n", devicetest.Must(os.Executable()))
	devicetest.Check(t, os.WriteFile(filepath.Join(folder, "cugl"), []byte(script), 0o700))
	command := exec.CommandContext(t.Context(), python[0], append(python[1:], "-W", "error::UserWarning", "-m", "unittest", module)...)
	command.Dir = livetest.Source("cmd/cugl/testdata/python")
	command.Env = append(os.Environ(), env.With("PATH="+folder+":"+os.Getenv("PATH"), "CUGL_LIVE_DIR="+filepath.Join(folder, "live"))...)
	if output, err := command.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
}

func TestPythonRenders(t *testing.T) {
	t.Parallel()
	maintest.Each(t, func(t *testing.T, env maintest.Env) {
		saved := filepath.Join(t.TempDir(), "saved.png")
		runPython(t, "test_render", env.With("SAVED_PICTURE="+saved))
		if !bytes.Equal(maintest.ReadPNG(t, saved).Pix, devicetest.Must(os.ReadFile(saved+".rgba"))) {
			t.Error("the saved PNG does not have the picture's pixels")
		}
	})
}

func TestPythonShows(t *testing.T) {
	t.Parallel()
	maintest.Each(t, func(t *testing.T, env maintest.Env) { runPython(t, "test_show", env) })
}
