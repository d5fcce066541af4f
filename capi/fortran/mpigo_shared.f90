! What the modules mpi and mpi_f08 both offer: constants, types, comparisons of handles, and MPI_Sizeof.
module mpigo_shared
  implicit none

  include 'mpigo_shared.gen.f90'

  type, bind(c) :: MPI_Status
    integer(kind=MPI_INTEGER_KIND) :: MPI_SOURCE, MPI_TAG, MPI_ERROR
    integer(kind=MPI_INTEGER_KIND) :: MPI_INTERNAL(5)
  end type

  interface
    subroutine MPI_Sizeof_fts(x, size, ierror)
      type(*), dimension(..) :: x
      integer, intent(out) :: size
      integer, optional, intent(out) :: ierror
    end subroutine
  end interface
  procedure(MPI_Sizeof_fts) :: PMPI_Sizeof_fts
  interface MPI_Sizeof
    procedure MPI_Sizeof_fts
  end interface
  interface PMPI_Sizeof
    procedure PMPI_Sizeof_fts
  end interface

contains

  include 'comparisons.gen.f90'
end module
