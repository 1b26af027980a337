package main

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"

	"github.com/spf13/cobra"

	"github.com/go-cugl/cugl/cmd/cugl/internal/doctor"
)

const windowOnlyFlag = "window-only"

func doctorCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "doctor",
		Short: "Report the devices, drivers and route, and how to get zero-copy",
		Example: `  cugl doctor
  cugl doctor --json | jq -r .route`,
		Args:              cobra.NoArgs,
		ValidArgsFunction: cobra.NoFileCompletions,
	}
	asJSON := command.Flags().Bool("json", false, "print JSON")
	windowOnly := command.Flags().Bool(windowOnlyFlag, false, "")
	command.Flags().Lookup(windowOnlyFlag).Hidden = true
	command.RunE = func(*cobra.Command, []string) error {
		if *windowOnly {
			return json.NewEncoder(os.Stdout).Encode(doctor.ProbeWindow())
		}
		self, err := os.Executable()
		if err != nil {
			return err
		}
		report := doctor.Gather(exec.Command(self, "doctor", "--"+windowOnlyFlag)).Report()
		if err := printResult(report, *asJSON); err != nil || report.Route != doctor.NoRoute {
			return err
		}
		return fmt.Errorf("nothing can be drawn: %s", report.Reason)
	}
	return command
}
