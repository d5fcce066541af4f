! The last of three ranks exits, and the others go on.
program survive
#ifdef F08
  use mpi_f08
  use mpi_ext_f08
  implicit none
  type(MPI_Comm) :: rest
  type(MPI_Request) :: request
#else
  use mpi
  use mpi_ext
  implicit none
  integer :: rest, request
#endif
  integer :: rank, members, acked, error
  integer, asynchronous :: flag
  logical :: revoked

  call MPI_Init(error)
  call MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_RETURN, error)
  call MPI_Comm_rank(MPI_COMM_WORLD, rank, error)
  if (rank == 2) stop
  flag = 6 + rank
  call MPIX_Comm_iagree(MPI_COMM_WORLD, flag, request, error)
  call MPI_Wait(request, MPI_STATUS_IGNORE, error)
  if (error /= MPIX_ERR_PROC_FAILED .or. flag /= 6) error stop 'agree'
  call MPIX_Comm_ack_failed(MPI_COMM_WORLD, 3, acked, error)
  call MPIX_Comm_revoke(MPI_COMM_WORLD, error)
  call MPIX_Comm_is_revoked(MPI_COMM_WORLD, revoked, error)
  call MPIX_Comm_ishrink(MPI_COMM_WORLD, rest, request, error)
  call MPI_Wait(request, MPI_STATUS_IGNORE, error)
  call MPI_Comm_size(rest, members, error)
  if (acked /= 1 .or. .not. revoked .or. members /= 2) error stop 'shrink'
  call MPI_Finalize(error)
  print '(a)', 'ok'
end program
