! Compiled with other spellings of external names, a program finds the procedures, and they its special constants.
program spellings
  use mpi
  implicit none
  integer :: ierror, total, key, copy, before(MPI_STATUS_SIZE)
  integer(kind=MPI_ADDRESS_KIND) :: value, extra = 0
  logical :: found

  call MPI_Init(ierror)
  total = 3
  call MPI_Allreduce(MPI_IN_PLACE, total, 1, MPI_INTEGER, MPI_SUM, MPI_COMM_WORLD, ierror)
  if (total /= 6) stop 1
  before = MPI_STATUS_IGNORE
  call MPI_Sendrecv_replace(total, 1, MPI_INTEGER, 0, 9, 0, 9, MPI_COMM_SELF, MPI_STATUS_IGNORE, ierror)
  if (any(before /= MPI_STATUS_IGNORE)) stop 2

  call MPI_Comm_create_keyval(MPI_COMM_DUP_FN, MPI_COMM_NULL_DELETE_FN, key, extra, ierror)
  value = 5
  call MPI_Comm_set_attr(MPI_COMM_WORLD, key, value, ierror)
  call MPI_Comm_dup(MPI_COMM_WORLD, copy, ierror)
  value = 0
  call MPI_Comm_get_attr(copy, key, value, found, ierror)
  if (.not. found .or. value /= 5) stop 3
  call MPI_Finalize(ierror)
  print '(a)', 'ok'
end program
