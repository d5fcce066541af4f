! Passes lists of strings, which only the root need have right. For 2 ranks.
#include "binding.h"

program spawn
  BINDING
  HEADER
  HANDLE(MPI_Comm) :: parent, children
  character(len=1000) :: self(2), word
  character(len=8) :: arguments(2, 3)
  integer :: e, rank, codes(2)

  call MPI_Init(e)
  call MPI_Comm_rank(MPI_COMM_WORLD, rank, e)
  call MPI_Comm_get_parent(parent, e)
  if (parent /= MPI_COMM_NULL) then
    call get_command_argument(1, word)
    CHECK(command_argument_count() == 2 * rank)
    CHECK(rank == 0 .or. word == 'a b')
    call MPI_Comm_disconnect(parent, e)
  else
    call get_command_argument(0, self(1))
    self(2) = self(1)
    arguments(1, :) = ''
    arguments(2, :) = ['  a b', 'c    ', '     ']
    if (rank == 1) arguments = 'endless'
    codes = -1
    call MPI_Comm_spawn_multiple(2, self, arguments, [1, 1], [MPI_INFO_NULL, MPI_INFO_NULL], 0, MPI_COMM_WORLD, children, codes, e)
    CHECK(all(codes == MPI_SUCCESS))
    call MPI_Comm_disconnect(children, e)
    call MPI_Comm_spawn(self(1), MPI_ARGV_NULL, 1, MPI_INFO_NULL, 0, MPI_COMM_WORLD, children, MPI_ERRCODES_IGNORE, e)
    call MPI_Comm_disconnect(children, e)
    if (rank == 0) print '(a)', 'ok'
  end if
  call MPI_Finalize(e)
end program
