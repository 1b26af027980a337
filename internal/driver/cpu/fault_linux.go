package cpu

/*
#cgo nocallback cugl_run
#include <setjmp.h>
#include <signal.h>
#include <stdio.h>
#include <ucontext.h>
#include "include/cugl_abi.h"

static __thread struct {
	cugl_launch *launch; // while this thread is in a kernel
	sigjmp_buf escape;
} cugl_thread;

static struct sigaction cugl_earlier[NSIG];

// A signal that no kernel raised goes to the handler that was there before, which is Go's.
static void cugl_catch(int number, siginfo_t *info, void *context) {
	cugl_launch *launch = cugl_thread.launch;
	if (!launch || info->si_code <= 0) return cugl_earlier[number].sa_sigaction(number, info, context);
	if (cugl_first_fault(launch, CUGL_FAULT_SIGNAL)) launch->signal = number, launch->address = (uintptr_t)info->si_addr;
	__atomic_store_n(&launch->next, (uint64_t)1 << 63, __ATOMIC_RELAXED); // no more blocks start
	pthread_sigmask(SIG_SETMASK, &((ucontext_t *)context)->uc_sigmask, 0);
	siglongjmp(cugl_thread.escape, 1);
}

// Go's flags and mask are kept: they give the handler a stack of its own.
static void cugl_catch_faults(void) {
	const int numbers[] = {SIGSEGV, SIGBUS, SIGILL, SIGFPE};
	for (int i = 0; i < 4; i++) {
		struct sigaction *earlier = &cugl_earlier[numbers[i]];
		if (sigaction(numbers[i], 0, earlier) || !(earlier->sa_flags & SA_SIGINFO)) continue;
		struct sigaction own = *earlier;
		own.sa_sigaction = cugl_catch;
		sigaction(numbers[i], &own, 0);
	}
}

// A Go program ends without flushing C's streams, which would lose what printf wrote.
static void cugl_run(const cugl_kernel *kernel, cugl_launch *launch) {
	if (!sigsetjmp(cugl_thread.escape, 0)) {
		cugl_thread.launch = launch;
		kernel->run(launch);
	}
	cugl_thread.launch = 0;
	fflush(stdout);
}
*/
import "C"

import (
	"fmt"
	"sync"
	"syscall"

	"github.com/go-cugl/cugl/internal/driver"
)

var catchFaults = sync.OnceFunc(func() { C.cugl_catch_faults() })

// runBlocks takes blocks until none is left. A fault in one ends the launch, not the process.
func runBlocks(kernel *C.cugl_kernel, state *C.cugl_launch) {
	catchFaults()
	C.cugl_run(kernel, state)
}

// describeFault is empty if the launch had none.
func describeFault(state *C.cugl_launch) string {
	switch signal := syscall.Signal(state.signal); {
	case state.fault == 0:
		return ""
	case state.fault == C.CUGL_FAULT_SURFACE:
		return "a surface access was out of range or misaligned"
	case state.fault == C.CUGL_FAULT_STATED:
		return C.GoString(&state.statement[0])
	case signal == syscall.SIGFPE:
		return "an integer division by zero, or one that overflowed"
	case signal == syscall.SIGILL:
		return "an illegal instruction"
	case state.address == 0: // the processor gives no address for the last two
		return "an illegal memory access, through a null, wild or misaligned pointer"
	}
	return fmt.Sprintf("an illegal memory access at %#x%s", state.address, whereabouts(driver.Ptr(state.address)))
}
