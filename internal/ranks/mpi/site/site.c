// scripts/mpi-ldflags compiles this with the site's mpicc. It needs MPI 3.0.
#define _POSIX_C_SOURCE 200809L
#include "site.h"

#include <mpi.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

enum {
	DATA_TAG,
	COMPLAINT_TAG,
	MAX_MESSAGE = 1 << 30, // MPI's counts are ints
	// A longer message moves in fragments, and only while both ends poll.
	MAX_SHORT = 32 << 10,
	MAX_TEXT = 2048,
};

static int own_rank;
static MPI_Request complaint = MPI_REQUEST_NULL; // the first rank always listens for one
static char complaint_text[MAX_TEXT], failure[MAX_TEXT + MPI_MAX_ERROR_STRING];

static MPI_Request *requests;
static int request_count, request_room;

static const char *describe(int code) {
	char text[MPI_MAX_ERROR_STRING] = "";
	int length;
	MPI_Error_string(code, text, &length);
	snprintf(failure, sizeof failure, "MPI: %s", text);
	return failure;
}

#define TRY(call)                                    \
	do {                                             \
		const int code = (call);                     \
		if (code != MPI_SUCCESS) return describe(code); \
	} while (0)

static double now(void) {
	struct timespec t;
	clock_gettime(CLOCK_MONOTONIC, &t);
	return (double)t.tv_sec + 1e-9 * (double)t.tv_nsec;
}

// rest sleeps for a thousandth of the wait so far: 40 µs between frames, and 2 ms in an idle viewer.
static void rest(double waited) {
	const double seconds = waited < 0.04 ? 40e-6 : waited < 2 ? waited / 1000 : 2e-3;
	nanosleep(&(struct timespec){0, (long)(seconds * 1e9)}, NULL);
}

// await stands in for MPI_Waitall, which takes a whole core and hears no complaint.
static const char *await(MPI_Request *all, int count, int64_t longest, double spin) {
	for (const double start = now();;) {
		int done = 0;
		MPI_Status status;
		while (count > 0) {
			TRY(MPI_Test(&all[count - 1], &done, MPI_STATUS_IGNORE));
			if (!done) break;
			count--;
		}
		if (count == 0) return NULL;
		if (complaint != MPI_REQUEST_NULL) {
			TRY(MPI_Test(&complaint, &done, &status));
		}
		if (done) {
			snprintf(failure, sizeof failure, "rank %d: %s", status.MPI_SOURCE, complaint_text);
			return failure;
		}
		const double waited = now() - start;
		if (longest > MAX_SHORT || waited < spin) {
			sched_yield();
		} else {
			rest(waited);
		}
	}
}

const char *cugl_mpi_join(int *rank, int *size, int *local_rank) {
	int provided;
	MPI_Comm machine;
	TRY(MPI_Init_thread(NULL, NULL, MPI_THREAD_FUNNELED, &provided));
	TRY(MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_RETURN));
	TRY(MPI_Comm_rank(MPI_COMM_WORLD, rank));
	TRY(MPI_Comm_size(MPI_COMM_WORLD, size));
	TRY(MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, *rank, MPI_INFO_NULL, &machine));
	TRY(MPI_Comm_rank(machine, local_rank));
	TRY(MPI_Comm_free(&machine));
	own_rank = *rank;
	if (own_rank == 0) {
		TRY(MPI_Irecv(complaint_text, MAX_TEXT - 1, MPI_BYTE, MPI_ANY_SOURCE, COMPLAINT_TAG, MPI_COMM_WORLD, &complaint));
	}
	return NULL;
}

static int message_length(int64_t left) { return left < MAX_MESSAGE ? (int)left : MAX_MESSAGE; }

const char *cugl_mpi_broadcast(char *data, int64_t length, double spin) {
	const char *why = NULL;
	for (int64_t at = 0; at < length && !why; at += MAX_MESSAGE) {
		MPI_Request request;
		TRY(MPI_Ibcast(data + at, message_length(length - at), MPI_BYTE, 0, MPI_COMM_WORLD, &request));
		why = await(&request, 1, length, spin);
	}
	return why;
}

// post starts the messages to or from each rank. It begins after its own, so that no rank gets everyone's at once.
static const char *post(int sending, char *data, const int64_t *lengths, int ranks, int64_t *longest) {
	int64_t total = 0, start = 0;
	for (int rank = 0; rank < ranks; rank++) {
		total += lengths[rank];
		if (rank == own_rank) start = total;
	}
	for (int i = 0, rank = own_rank + 1; i < ranks; i++, start += lengths[rank++]) {
		if (rank >= ranks) rank = 0, start = 0;
		if (lengths[rank] > *longest) *longest = lengths[rank];
		for (int64_t at = 0; at < lengths[rank]; at += MAX_MESSAGE) {
			if (request_count == request_room) {
				request_room = 2 * request_room + 64;
				if (!(requests = realloc(requests, request_room * sizeof *requests))) return "MPI: out of memory";
			}
			const int n = message_length(lengths[rank] - at);
			MPI_Request *request = &requests[request_count++];
			TRY(sending ? MPI_Isend(data + start + at, n, MPI_BYTE, rank, DATA_TAG, MPI_COMM_WORLD, request)
			            : MPI_Irecv(data + start + at, n, MPI_BYTE, rank, DATA_TAG, MPI_COMM_WORLD, request));
		}
	}
	return NULL;
}

// This is MPI_Alltoallv and MPI_Gatherv, whose lengths and displacements stop at 2 GiB before MPI 4.
const char *cugl_mpi_exchange(char *data, int64_t *sent, int takers, char *room, int64_t *received, int givers, double spin) {
	int64_t longest = 0;
	request_count = 0;
	const char *why = post(0, room, received, givers, &longest);
	if (!why) why = post(1, data, sent, takers, &longest);
	return why ? why : await(requests, request_count, longest, spin);
}

void cugl_mpi_complain(const char *text, int length, double patience) {
	MPI_Request request;
	if (MPI_Isend(text, length < MAX_TEXT ? length : MAX_TEXT - 1, MPI_BYTE, 0, COMPLAINT_TAG, MPI_COMM_WORLD, &request) != MPI_SUCCESS) return;
	int done;
	for (const double start = now(); now() - start < patience; rest(now() - start)) {
		MPI_Test(&request, &done, MPI_STATUS_IGNORE);
	}
}

void cugl_mpi_leave(void) {
	if (complaint != MPI_REQUEST_NULL) {
		MPI_Cancel(&complaint);
		MPI_Wait(&complaint, MPI_STATUS_IGNORE);
	}
	MPI_Finalize();
}

void cugl_mpi_abort(int status) { MPI_Abort(MPI_COMM_WORLD, status); }
