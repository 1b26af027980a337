// Command cugl shows volumes, ray-cast by CUDA and drawn by OpenGL.
// See docs/command.md, or run cugl --help.
package main

import (
	"errors"
	"fmt"
	"os"
	"runtime/debug"
	"slices"
	"strings"

	"github.com/spf13/cobra"
)

const (
	exitFailure     = 1
	exitUsage       = 2
	exitInterrupted = 130
)

// start is another in cugl-mpi.
var start = run

func main() { os.Exit(start()) }

// run gives the exit status.
func run() int {
	started := false
	root := &cobra.Command{
		Use:   "cugl",
		Short: "Show volumes, ray-cast by CUDA and drawn by OpenGL",
		Long: `Show volumes, ray-cast by CUDA and drawn by OpenGL.

Without an NVIDIA card the same kernels run on the CPU. CUGL_DEVICE=cpu|cuda|cuda:N
and CUGL_ROUTE=zero-copy|staged override the choice.`,
		Example: `  cugl view                            the built-in simulation
  cugl view scan.nii.gz
  cugl view scan.nii.gz --serve :8080  in a browser, from a server with no display
  cugl render scan.nii.gz -o scan.png  needs no display
  cugl attach density                  a running program's array, live
  cugl doctor                          is this machine on the zero-copy route?`,
		Version:          version(),
		SilenceErrors:    true,
		SilenceUsage:     true,
		PersistentPreRun: func(*cobra.Command, []string) { started = true },
	}
	root.AddCommand(viewCommand(), renderCommand(), attachCommand(), infoCommand(), convertCommand(), doctorCommand(), drivenCommand())
	for _, command := range root.Commands() {
		completeValues(command)
	}
	command, err := root.ExecuteC()
	switch {
	case err == nil:
		return 0
	case errors.Is(err, errInterrupted):
		complain(err)
		return exitInterrupted
	case started && !errors.As(err, new(usageError)):
		complain(err)
		return exitFailure
	}
	fmt.Fprintf(os.Stderr, "cugl: %s (see %s --help)\n", asLine(err), command.CommandPath())
	return exitUsage
}

func complain(err error) { fmt.Fprintln(os.Stderr, "cugl:", asLine(err)) }

func asLine(err error) string {
	lines := strings.FieldsFunc(err.Error(), func(r rune) bool { return r == '\n' || r == '\t' })
	return strings.ReplaceAll(strings.Join(slices.Compact(lines), "; "), "?;", "?")
}

// usageError is a mistake in the command line that parsing alone cannot find.
type usageError struct{ error }

func usagef(format string, args ...any) error { return usageError{fmt.Errorf(format, args...)} }

func version() string {
	if build, ok := debug.ReadBuildInfo(); ok && build.Main.Version != "" {
		return build.Main.Version
	}
	return "(devel)"
}
