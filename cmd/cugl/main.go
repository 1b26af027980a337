// Command cugl shows volumes, ray-cast by CUDA and drawn by OpenGL.
// See docs/command.md, or run cugl --help.
package main

import (
	"errors"
	"fmt"
	"os"
	"runtime/debug"
	"strings"

	"github.com/spf13/cobra"
)

const (
	exitFailure     = 1
	exitUsage       = 2
	exitInterrupted = 130
)

func main() {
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
	if err == nil {
		return
	}
	lines := strings.FieldsFunc(err.Error(), func(r rune) bool { return r == '\n' || r == '\t' })
	message := strings.ReplaceAll(strings.Join(lines, "; "), "?;", "?")
	if errors.Is(err, errInterrupted) {
		fmt.Fprintln(os.Stderr, "cugl:", message)
		os.Exit(exitInterrupted)
	}
	if started && !errors.As(err, new(usageError)) {
		fmt.Fprintln(os.Stderr, "cugl:", message)
		os.Exit(exitFailure)
	}
	fmt.Fprintf(os.Stderr, "cugl: %s (see %s --help)\n", message, command.CommandPath())
	os.Exit(exitUsage)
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
