! calls.c in Fortran; MODULE is mpi or mpi_f08.
program calls
  use MODULE
  implicit none
  integer, parameter :: samples = 300, pairs = 5000
  double precision :: value = 1, best = 1d9, began
  integer :: sample, i, error

  call MPI_Init(error)
  do sample = 1, samples
    began = MPI_Wtime()
    do i = 1, pairs
      call MPI_Send(value, 1, MPI_DOUBLE_PRECISION, 0, 1, MPI_COMM_WORLD, error)
      call MPI_Recv(value, 1, MPI_DOUBLE_PRECISION, 0, 1, MPI_COMM_WORLD, MPI_STATUS_IGNORE, error)
    end do
    best = min(best, MPI_Wtime() - began)
  end do
  print '(f0.1)', best * 1d9 / (2 * pairs)
  call MPI_Finalize(error)
end program
