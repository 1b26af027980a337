//go:build mpi

package main

import (
	"context"
	"fmt"
	"os"
	"slices"
	"time"

	"github.com/go-cugl/cugl/cmd/cugl/internal/cluster"
	"github.com/go-cugl/cugl/internal/interrupt"
	"github.com/go-cugl/cugl/internal/ranks/mpi"
)

// lingering is how long a rank goes on serving after a signal, while the first finishes its outputs.
const lingering = 20 * time.Second

func init() {
	if !slices.Contains(os.Args, "--"+windowOnlyFlag) { // doctor's child is no rank
		start = runAsRank
	}
}

// runAsRank runs the command on the first rank. Alone, that is plain cugl.
func runAsRank() int {
	world, err := mpi.Join()
	if err != nil {
		complain(err)
		return exitFailure
	}
	if world.Rank() > 0 {
		return serve(world)
	} else if world.Size() == 1 {
		defer world.Leave()
		return run()
	}
	ranks = cluster.New(world, world.LocalRank())
	status := run()
	if err := ranks.Dismiss(); err != nil {
		if status == 0 {
			complain(err)
		}
		world.Abort(max(status, exitFailure))
	}
	world.Leave()
	return status
}

func serve(world *mpi.World) int {
	context.AfterFunc(interrupt.Context(), func() {
		time.Sleep(lingering)
		complain(fmt.Errorf("rank %d: %w", world.Rank(), errInterrupted))
		os.Exit(exitInterrupted)
	})
	if err := cluster.New(world, world.LocalRank()).Serve(); err != nil {
		world.Complain(err)
		complain(fmt.Errorf("rank %d: %w", world.Rank(), err))
		world.Abort(exitFailure)
	}
	world.Leave()
	return 0
}
