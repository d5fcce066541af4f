! The Fortran rank of a job in three languages; see go/main.go.
program fortran_rank
  use, intrinsic :: iso_c_binding
  use mpi_f08
  implicit none
  type, bind(c) :: parcel
    integer(c_int32_t) :: hops
    real(c_double) :: weight
  end type
  type(parcel) :: p
  type(MPI_Datatype) :: parcel_type
  integer :: rank, ranks
  integer(c_int32_t) :: total

  call MPI_Init()
  call MPI_Comm_rank(MPI_COMM_WORLD, rank)
  call MPI_Comm_size(MPI_COMM_WORLD, ranks)
  call MPI_Type_create_struct(2, [1, 1], [0_MPI_ADDRESS_KIND, 8_MPI_ADDRESS_KIND], [MPI_INT32_T, MPI_DOUBLE], parcel_type)
  call MPI_Type_commit(parcel_type)

  call MPI_Recv(p, 1, parcel_type, rank - 1, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE)
  p = parcel(p%hops + 1, p%weight + 0.25)
  call MPI_Send(p, 1, parcel_type, mod(rank + 1, ranks), 0, MPI_COMM_WORLD)

  call MPI_Allreduce(rank, total, 1, MPI_INT32_T, MPI_SUM, MPI_COMM_WORLD)
  call MPI_Type_free(parcel_type)
  call MPI_Finalize()
end program
