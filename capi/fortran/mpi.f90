! Handles are integers, and a buffer is an address of any type.
module mpi
  use mpigo_shared
  implicit none

  include 'mpi.gen.f90'

  interface
    subroutine MPI_F_sync_reg(buf)
      !GCC$ ATTRIBUTES NO_ARG_CHECK :: buf
      type(*), dimension(*) :: buf
    end subroutine
    subroutine MPI_Status_f2f08(f_status, f08_status, ierror)
      import
      integer :: f_status(MPI_STATUS_SIZE), ierror
      type(MPI_Status) :: f08_status
    end subroutine
    subroutine MPI_Status_f082f(f08_status, f_status, ierror)
      import
      type(MPI_Status) :: f08_status
      integer :: f_status(MPI_STATUS_SIZE), ierror
    end subroutine
  end interface
  procedure(MPI_F_sync_reg) :: PMPI_F_sync_reg
  procedure(MPI_Status_f2f08) :: PMPI_Status_f2f08
  procedure(MPI_Status_f082f) :: PMPI_Status_f082f
end module
