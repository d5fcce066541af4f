program stuck
#ifdef MODERN
  use mpi_f08
#else
  use mpi
#endif
  implicit none
  integer :: value, error
  call MPI_Init(error)
  call MPI_Recv(value, 1, MPI_INTEGER, command_argument_count(), 3, MPI_COMM_WORLD, MPI_STATUS_IGNORE, error) ! /* @receive */
  call MPI_Finalize(error)
end program
