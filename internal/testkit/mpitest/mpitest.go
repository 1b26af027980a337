// Package mpitest starts a test binary on several ranks.
package mpitest

import (
	"cmp"
	"os"
	"os/exec"
	"strconv"
	"syscall"
	"testing"

	"github.com/go-cugl/cugl/internal/testkit/maintest"
)

// Permissions let Open MPI run as root and with more ranks than cores, and keep its own
// remarks out of the output. MPICH needs none.
var Permissions = maintest.Env{
	"OMPI_ALLOW_RUN_AS_ROOT=1", "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1", "OMPI_MCA_orte_execute_quiet=1",
	"OMPI_MCA_rmaps_base_oversubscribe=1", "OMPI_MCA_hwloc_base_binding_policy=none",
	"PRTE_MCA_rmaps_default_mapping_policy=:oversubscribe", "PRTE_MCA_hwloc_default_binding_policy=none",
	"OMPI_MCA_odls_base_sigkill_timeout=0", // or each failure takes two seconds
	"OMPI_MCA_pml=ob1",                     // looking for other networks takes most of the time that a short job has
}

// Launcher is $MPIRUN, or mpirun.
func Launcher(t testing.TB) string {
	t.Helper()
	path, err := exec.LookPath(cmp.Or(os.Getenv("MPIRUN"), "mpirun"))
	if err != nil {
		t.Fatal(err)
	}
	return path
}

// On has the program run on so many ranks. more are the launcher's arguments, or a wrapper for each rank.
func On(t testing.TB, env maintest.Env, ranks int, more ...string) maintest.Env {
	t.Helper()
	return Permissions.With(env...).Under(append([]string{Launcher(t), "-n", strconv.Itoa(ranks)}, more...)...)
}

// Command runs any program on so many ranks, until the test ends.
func Command(t testing.TB, ranks int, words ...string) *exec.Cmd {
	t.Helper()
	command := exec.CommandContext(t.Context(), Launcher(t), append([]string{"-n", strconv.Itoa(ranks)}, words...)...)
	command.Env = append(os.Environ(), Permissions...)
	command.Cancel = func() error { return command.Process.Signal(syscall.SIGTERM) }
	return command
}
