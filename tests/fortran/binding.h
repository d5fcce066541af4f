! Lets one source use any of the three interfaces: -DUSE_MPI_F08, -DUSE_MPI, or neither for mpif.h.
#if defined(USE_MPI_F08)
#define BINDING use mpi_f08; implicit none
#define HEADER
#define HANDLE(name) type(name)
#define STATUS(name) type(MPI_Status) :: name
#define STATUSES(name, n) type(MPI_Status) :: name(n)
#define FIELD(status, name) status%name
#define FIELD_OF(statuses, i, name) statuses(i)%name
#else
#if defined(USE_MPI)
#define BINDING use mpi; implicit none
#define HEADER
#else
#define BINDING implicit none
#define HEADER include 'mpif.h'
#endif
#define HANDLE(name) integer
#define STATUS(name) integer :: name(MPI_STATUS_SIZE)
#define STATUSES(name, n) integer :: name(MPI_STATUS_SIZE, n)
#define FIELD(status, name) status(name)
#define FIELD_OF(statuses, i, name) statuses(name, i)
#endif
#define CHECK(condition) if (.not. (condition)) call fail(__LINE__)

subroutine fail(line)
  integer, intent(in) :: line
  print '(a, i0)', 'check failed on line ', line
  stop 1
end subroutine
