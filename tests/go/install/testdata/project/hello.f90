program hello
  use mpi_f08
  implicit none
  integer :: ranks, length
  character(MPI_MAX_LIBRARY_VERSION_STRING) :: version
  call MPI_Init()
  call MPI_Comm_size(MPI_COMM_WORLD, ranks)
  call MPI_Get_library_version(version, length)
  print '(a, i0, 2a)', 'Fortran on ', ranks, ' ranks of ', version(1:5)
  call MPI_Finalize()
end program
