! Some programs are built with 8-byte default integers, which moves MPICH's constants within their common block.
program wide_integers
  implicit none
  include 'mpif.h'
  integer :: e = 0, ranks = 1
  call MPI_Init(e)
  call MPI_Allreduce(MPI_IN_PLACE, ranks, 1, MPI_INTEGER8, MPI_SUM, MPI_COMM_WORLD, e)
  call MPI_Recv(ranks, 1, MPI_INTEGER8, MPI_PROC_NULL, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE, e)
  if (ranks /= 2 .or. any(MPI_STATUS_IGNORE /= 0)) stop 1
  call MPI_Finalize(e)
  print '(a)', 'ok'
end program
