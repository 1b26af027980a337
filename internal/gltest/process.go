package gltest

import (
	"os"
	"os/exec"
	"testing"
)

// InOwnProcess reports whether the test has its process to itself. If not, it has
// just run the test in a new one. A test with a window needs that if others in its
// package are headless: CUDA serves only the kind of context that it meets first.
func InOwnProcess(t *testing.T) bool {
	t.Helper()
	const marker = "CUGL_TEST_ALONE"
	if os.Getenv(marker) == t.Name() {
		return true
	}
	NeedDisplay(t)
	command := exec.CommandContext(t.Context(), os.Args[0], "-test.v", "-test.run=^"+t.Name()+"$")
	command.Env = append(os.Environ(), marker+"="+t.Name())
	output, err := command.CombinedOutput()
	if t.Logf("%s", output); err != nil {
		t.Error(err)
	}
	return false
}
