//go:build mpi

// Package mpi is a [ranks.Group] on the site's MPI. A program that imports it is linked with
// the flags that scripts/mpi-ldflags prints.
package mpi

/*
#include "site/site.h"
*/
import "C"

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"runtime"
	"strconv"
	"time"
	"unsafe"
)

// A wait spins for so many seconds before it sleeps. Calls often follow each other at
// once, and within one the ranks are about as far apart as their kernels' times.
const announceSpin, callSpin = 200e-6, 5e-3

// patience is how long the first rank may take to finish its outputs after another has failed.
const patience = 20 * time.Second

// World is all the processes that mpirun or srun has started.
type World struct {
	rank, size, local C.int
	failure           error
	own               [1]int
}

// Join is for once in a process. It locks the goroutine to its thread, and no other may use the world.
func Join() (*World, error) {
	runtime.LockOSThread()
	w := new(World)
	if err := w.note(C.cugl_mpi_join(&w.rank, &w.size, &w.local)); err != nil {
		return nil, err
	}
	// Under another MPI's launcher, each process takes itself for the whole job.
	started, _ := strconv.Atoi(cmp.Or(os.Getenv("OMPI_COMM_WORLD_SIZE"), os.Getenv("PMI_SIZE"), os.Getenv("SLURM_STEP_NUM_TASKS")))
	if w.size == 1 && started > 1 {
		w.Leave()
		return nil, fmt.Errorf("%d processes were started, but MPI does not join them: use the mpirun of the MPI that built this program, or srun's --mpi", started)
	}
	return w, nil
}

// note keeps a failure, after which messages are under way that no later call must meet.
func (w *World) note(failure *C.char) error {
	if failure != nil {
		w.failure = errors.New(C.GoString(failure))
	}
	return w.failure
}

// LocalRank counts the ranks of one machine from 0.
func (w *World) LocalRank() int { return int(w.local) }

// [ranks.Group] describes these.

func (w *World) Rank() int                   { return int(w.rank) }
func (w *World) Size() int                   { return int(w.size) }
func (w *World) Broadcast(data []byte) error { return w.broadcast(data, callSpin) }
func (w *World) Announce(data []byte) error  { return w.broadcast(data, announceSpin) }

func (w *World) Gather(data, room []byte, received []int) error {
	w.own[0] = len(data)
	return w.Exchange(data, w.own[:], room, received)
}

func (w *World) Exchange(data []byte, sent []int, room []byte, received []int) error {
	if w.failure != nil {
		return w.failure
	}
	return w.note(C.cugl_mpi_exchange(bytes(data), lengths(sent), C.int(len(sent)), bytes(room), lengths(received), C.int(len(received)), callSpin))
}

func (w *World) broadcast(data []byte, spin C.double) error {
	if w.failure != nil {
		return w.failure
	}
	return w.note(C.cugl_mpi_broadcast(bytes(data), C.int64_t(len(data)), spin))
}

// Complain fails the first rank's next wait with an error of another's, so that one rank
// speaks however many have failed. It returns only if the job has not ended in time.
func (w *World) Complain(err error) {
	text := []byte(err.Error())
	C.cugl_mpi_complain(bytes(text), C.int(len(text)), C.double(patience.Seconds()))
}

// Leave must be called by every rank.
func (w *World) Leave() { C.cugl_mpi_leave() }

// Abort ends every rank, and does not return.
func (w *World) Abort(status int) {
	time.Sleep(100 * time.Millisecond) // or the launcher may drop what was last printed
	C.cugl_mpi_abort(C.int(status))
	os.Exit(status)
}

// bytes is typed, since cgo would refuse an untyped pointer to a field of a struct that has pointers.
func bytes(s []byte) *C.char { return (*C.char)(unsafe.Pointer(unsafe.SliceData(s))) }

func lengths(s []int) *C.int64_t { return (*C.int64_t)(unsafe.Pointer(unsafe.SliceData(s))) }
