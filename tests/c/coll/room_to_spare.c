/* ranks: 1 3 */
/* Receivers of a scatterv or a gatherv may give the capacity of their buffer as the count. What gets no data stays as it was. */
#include "check.h"

enum { MOST_RANKS = 64 };

static void exchange(int unit, int blocking) {
    int rank = world_rank(), size, counts[MOST_RANKS], rooms[MOST_RANKS], places[MOST_RANKS];
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    int room = size * unit, *all = malloc(sizeof(int) * room * size), *own = malloc(sizeof(int) * room), root = size - 1;
    for (int r = 0; r < size; r++) counts[r] = r * unit, rooms[r] = room, places[r] = r * room;
    for (int i = 0; i < room * size; i++) all[i] = i;
    for (int i = 0; i < room; i++) own[i] = -1;

    MPI_Request request = MPI_REQUEST_NULL;
    if (blocking) MPI_Scatterv(all, counts, places, MPI_INT, own, room, MPI_INT, root, MPI_COMM_WORLD);
    else MPI_Iscatterv(all, counts, places, MPI_INT, own, room, MPI_INT, root, MPI_COMM_WORLD, &request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    for (int i = 0; i < room; i++) CHECK(own[i] == (i < counts[rank] ? rank * room + i : -1));

    for (int i = 0; i < room * size; i++) all[i] = -2;
    if (blocking) MPI_Gatherv(own, counts[rank], MPI_INT, all, rooms, places, MPI_INT, root, MPI_COMM_WORLD);
    else MPI_Igatherv(own, counts[rank], MPI_INT, all, rooms, places, MPI_INT, root, MPI_COMM_WORLD, &request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    for (int i = 0; rank == root && i < room * size; i++) CHECK(all[i] == (i % room < counts[i / room] ? i : -2));
    free(all);
    free(own);
}

int main(void) {
    int size;
    MPI_Init(NULL, NULL);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    for (int blocking = 0; blocking < 2; blocking++) {
        exchange(1, blocking);
        exchange(size <= 3 ? 100000 : 1000000 / (size * size), blocking);
    }
    return finish();
}
