! An array section on the device works both where it is copied and where a datatype stands for it.
program sections
  use, intrinsic :: iso_c_binding
  use mpi_f08
  implicit none
  interface
    integer(c_int) function driver_init(flags) bind(c, name='cuInit')
      import
      integer(c_int), value :: flags
    end function
    integer(c_int) function retain(context, device) bind(c, name='cuDevicePrimaryCtxRetain')
      import
      type(c_ptr) :: context
      integer(c_int), value :: device
    end function
    integer(c_int) function push(context) bind(c, name='cuCtxPushCurrent_v2')
      import
      type(c_ptr), value :: context
    end function
    integer(c_int) function allocate_bytes(memory, bytes) bind(c, name='cuMemAlloc_v2')
      import
      type(c_ptr) :: memory
      integer(c_size_t), value :: bytes
    end function
  end interface
  type(c_ptr) :: context, memory
  integer, pointer :: device(:)
  integer :: host(6), rank
  type(MPI_Request) :: request

  call MPI_Init()
  call MPI_Comm_rank(MPI_COMM_WORLD, rank)
  if (driver_init(0) /= 0) error stop 'cuInit'
  if (retain(context, 0) /= 0) error stop 'cuDevicePrimaryCtxRetain'
  if (push(context) /= 0) error stop 'cuCtxPushCurrent'
  if (allocate_bytes(memory, 24_c_size_t) /= 0) error stop 'cuMemAlloc'
  call c_f_pointer(memory, device, [6])

  call MPI_Allreduce([1, 2, 3, 4, 5, 6], device, 6, MPI_INTEGER, MPI_SUM, MPI_COMM_WORLD)
  call MPI_Irecv(device(1:5:2), 3, MPI_INTEGER, 1 - rank, 0, MPI_COMM_WORLD, request)
  call MPI_Send([7, 8, 9], 3, MPI_INTEGER, 1 - rank, 0, MPI_COMM_WORLD)
  call MPI_Wait(request, MPI_STATUS_IGNORE)
  call MPI_Allreduce(device(1:5:2), device(6:2:-2), 3, MPI_INTEGER, MPI_SUM, MPI_COMM_WORLD)
  call MPI_Allreduce(device, host, 6, MPI_INTEGER, MPI_MAX, MPI_COMM_WORLD)
  if (any(host /= [7, 18, 8, 16, 9, 14])) error stop 'wrong values'
  call MPI_Finalize()
  if (rank == 0) print '(a)', 'ok'
end program
