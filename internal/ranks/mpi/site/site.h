// What package mpi needs of the site's MPI. Only site.c sees mpi.h, so a change of MPI rebuilds no Go.
// Each function that returns text gives NULL, or else why it failed.
#include <stdint.h>

const char *cugl_mpi_join(int *rank, int *size, int *local_rank);
// The wait spins for so many seconds, and then sleeps.
const char *cugl_mpi_broadcast(char *data, int64_t length, double spin);
// sent and received have a length for each of the first so many ranks.
const char *cugl_mpi_exchange(char *data, int64_t *sent, int takers, char *room, int64_t *received, int givers, double spin);
// The first rank's wait then fails with this text. It returns if the job still runs after so many seconds.
void cugl_mpi_complain(const char *text, int length, double patience);
void cugl_mpi_leave(void);
void cugl_mpi_abort(int status);
