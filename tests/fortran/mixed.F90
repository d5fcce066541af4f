! Shares handles, statuses and attributes with mixed_tool.c, which also counts this program's calls. For 2 ranks.
#include "binding.h"

program mixed
  BINDING
  HEADER
  HANDLE(MPI_Comm) :: comm
  STATUS(status)
  integer :: e, rank, key, got
  integer(kind=MPI_ADDRESS_KIND) :: value
  logical :: flag

  call MPI_Init(e)
  call MPI_Comm_dup(MPI_COMM_WORLD, comm, e)
  call MPI_Comm_rank(comm, rank, e)
  call MPI_Sendrecv(rank, 1, MPI_INTEGER, 1 - rank, 4, got, 1, MPI_INTEGER, 1 - rank, 4, comm, status, e)
  call MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, MPI_COMM_NULL_DELETE_FN, key, 0_MPI_ADDRESS_KIND, e)
  call MPI_Comm_set_attr(comm, key, 41_MPI_ADDRESS_KIND, e)
  call look_from_c(comm, MPI_COMM_WORLD, MPI_INTEGER, status, key)
  call compare_ignores(MPI_STATUS_IGNORE, MPI_STATUSES_IGNORE)
  call MPI_Comm_get_attr(comm, key, value, flag, e)
  CHECK(flag .and. value == 42)
  call MPI_Finalize(e)
end program
