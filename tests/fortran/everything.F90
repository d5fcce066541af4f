! Passes each sort of argument, through whichever interface and MPI it is compiled with. For 2 ranks.
#include "binding.h"

module callbacks
  use, intrinsic :: iso_c_binding
  BINDING
  HEADER
  integer :: handled = 0, deleted = 0
  integer(kind=MPI_ADDRESS_KIND), parameter :: big = 2_MPI_ADDRESS_KIND**40
contains
  subroutine keep_larger(invec, inoutvec, len, datatype)
    type(c_ptr), value :: invec, inoutvec
    integer :: len
    HANDLE(MPI_Datatype) :: datatype
    integer, pointer :: a(:), b(:)
    CHECK(datatype == MPI_INTEGER)
    call c_f_pointer(invec, a, [len])
    call c_f_pointer(inoutvec, b, [len])
    b = max(a, b)
  end subroutine

  subroutine on_error(comm, code)
    HANDLE(MPI_Comm) :: comm
    integer :: code, class, e
    call MPI_Error_class(code, class, e)
    CHECK(comm == MPI_COMM_WORLD .and. class == MPI_ERR_RANK)
    handled = handled + 1
  end subroutine

  subroutine copy_plus_extra(comm, key, extra, old, new, flag, e)
    HANDLE(MPI_Comm) :: comm
    integer :: key, e
    integer(kind=MPI_ADDRESS_KIND) :: extra, old, new
    logical :: flag
    CHECK(comm == MPI_COMM_WORLD .and. key /= MPI_KEYVAL_INVALID)
    new = old + extra
    flag = .true.
    e = MPI_SUCCESS
  end subroutine

  subroutine count_deletion(comm, key, value, extra, e)
    HANDLE(MPI_Comm) :: comm
    integer :: key, e
    integer(kind=MPI_ADDRESS_KIND) :: value, extra
    CHECK(comm /= MPI_COMM_NULL .and. key /= MPI_KEYVAL_INVALID .and. value >= big .and. extra == 5)
    deleted = deleted + 1
    e = MPI_SUCCESS
  end subroutine

  subroutine query(extra, status, e)
    integer(kind=MPI_ADDRESS_KIND) :: extra
    STATUS(status)
    integer :: e
    call MPI_Status_set_elements(status, MPI_INTEGER, int(extra - big), e)
    call MPI_Status_set_cancelled(status, .false., e)
  end subroutine

  subroutine release(extra, e)
    integer(kind=MPI_ADDRESS_KIND) :: extra
    integer :: e
    deleted = int(extra - big)
    e = MPI_SUCCESS
  end subroutine

  subroutine cancel(extra, complete, e)
    integer(kind=MPI_ADDRESS_KIND) :: extra
    logical :: complete
    integer :: e
    CHECK(extra == big + 7 .and. .not. complete)
    handled = -1
    e = MPI_SUCCESS
  end subroutine

  ! This representation stores each integer plus the extra state.
  subroutine to_file(userbuf, datatype, count, filebuf, position, extra, e)
    type(c_ptr), value :: userbuf, filebuf
    HANDLE(MPI_Datatype) :: datatype
    integer :: count, e
    integer(kind=MPI_OFFSET_KIND) :: position
    integer(kind=MPI_ADDRESS_KIND) :: extra
    integer, pointer :: user(:), file(:)
    CHECK(datatype == MPI_INTEGER)
    call c_f_pointer(userbuf, user, [position + count])
    call c_f_pointer(filebuf, file, [count])
    file = user(position + 1:) + int(extra)
    e = MPI_SUCCESS
  end subroutine

  subroutine extent_in_file(datatype, extent, extra, e)
    HANDLE(MPI_Datatype) :: datatype
    integer(kind=MPI_ADDRESS_KIND) :: extent, extra
    integer :: e
    CHECK(datatype == MPI_INTEGER .and. extra == 100)
    extent = 4
    e = MPI_SUCCESS
  end subroutine
end module

program everything
  use callbacks
  implicit none
  integer :: e, rank, peer, provided
  logical :: flag

  call MPI_Initialized(flag, e)
  CHECK(.not. flag)
  call MPI_Init_thread(MPI_THREAD_FUNNELED, provided, e)
  CHECK(provided == MPI_THREAD_FUNNELED .and. e == MPI_SUCCESS)
  call MPI_Comm_rank(MPI_COMM_WORLD, rank, e)
  peer = 1 - rank
  call requests
  call sentinels
  call strings
  call topologies
  call operations_and_handlers
  call attributes
  call generalized_requests
  call windows
  call files
  call MPI_Finalize(e)
  if (rank == 0) print '(a)', 'ok'

contains

  subroutine requests
    integer, parameter :: many = 300
    HANDLE(MPI_Request) :: r(many)
    STATUS(status)
    STATUSES(statuses, many)
    integer, volatile :: got(many)
    integer :: i, index, n, indices(many)
    r = MPI_REQUEST_NULL
    call MPI_Irecv(got(1), 1, MPI_INTEGER, MPI_ANY_SOURCE, MPI_ANY_TAG, MPI_COMM_WORLD, r(2), e)
    call MPI_Send(rank, 1, MPI_INTEGER, peer, 9, MPI_COMM_WORLD, e)
    call MPI_Waitany(3, r, index, status, e)
    CHECK(index == 2 .and. r(2) == MPI_REQUEST_NULL .and. got(1) == peer)
    CHECK(FIELD(status, MPI_SOURCE) == peer .and. FIELD(status, MPI_TAG) == 9)
    call MPI_Get_count(status, MPI_INTEGER, n, e)
    CHECK(n == 1)
    call MPI_Testany(3, r, index, flag, MPI_STATUS_IGNORE, e)
    CHECK(flag .and. index == MPI_UNDEFINED)
    call MPI_Irecv(got(1), 1, MPI_INTEGER, MPI_PROC_NULL, 0, MPI_COMM_WORLD, r(many), e)
    call MPI_Waitsome(many, r, n, indices, MPI_STATUSES_IGNORE, e)
    CHECK(n == 1 .and. indices(1) == many)
    call MPI_Barrier(MPI_COMM_WORLD, e)
    do i = 1, many
      call MPI_Irecv(got(i), 1, MPI_INTEGER, peer, i, MPI_COMM_WORLD, r(i), e)
    end do
    do i = 1, many
      call MPI_Send(-i, 1, MPI_INTEGER, peer, i, MPI_COMM_WORLD, e)
    end do
    call MPI_Waitall(many, r, statuses, e)
    CHECK(got(many) == -many .and. FIELD_OF(statuses, many, MPI_TAG) == many .and. r(many) == MPI_REQUEST_NULL)
    CHECK(FIELD(MPI_STATUS_IGNORE, MPI_TAG) == 0 .and. FIELD_OF(MPI_STATUSES_IGNORE, 1, MPI_TAG) == 0)
    CHECK(MPI_Wtime() > 0 .and. MPI_Wtick() > 0)
  end subroutine

  subroutine sentinels
    integer, volatile :: number, pair(2)
    double precision, volatile :: fraction
    integer(kind=MPI_ADDRESS_KIND) :: addresses(2)
    HANDLE(MPI_Datatype) :: both, types(2)
    number = rank + 1
    call MPI_Allreduce(MPI_IN_PLACE, number, 1, MPI_INTEGER, MPI_SUM, MPI_COMM_WORLD, e)
    CHECK(number == 3)
    number = rank
    fraction = rank + 0.5d0
    call MPI_Get_address(number, addresses(1), e)
    call MPI_Get_address(fraction, addresses(2), e)
    types = [MPI_INTEGER, MPI_DOUBLE_PRECISION]
    call MPI_Type_create_struct(2, [1, 1], addresses, types, both, e)
    call MPI_Type_commit(both, e)
    call MPI_Bcast(MPI_BOTTOM, 1, both, 1, MPI_COMM_WORLD, e)
    CHECK(number == 1 .and. fraction > 1)
    call MPI_Type_free(both, e)
    CHECK(both == MPI_DATATYPE_NULL)
    pair = 10 * rank + [0, 1]
    types = MPI_INTEGER
    call MPI_Alltoallw(MPI_IN_PLACE, [0], [0], [MPI_DATATYPE_NULL], pair, [1, 1], [0, 4], types, MPI_COMM_WORLD, e)
    CHECK(all(pair == rank + [0, 10]))
  end subroutine

  subroutine strings
    HANDLE(MPI_Info) :: info
    character(len=MPI_MAX_OBJECT_NAME) :: name
    character(len=MPI_MAX_LIBRARY_VERSION_STRING) :: version
    character(len=8) :: value
    integer :: n
    call MPI_Get_library_version(version, n, e)
    CHECK(index(version, 'mpigo') > 0 .and. n == len_trim(version))
    call MPI_Comm_set_name(MPI_COMM_SELF, ' one rank   ', e)
    call MPI_Comm_get_name(MPI_COMM_SELF, name, n, e)
    CHECK(name == ' one rank' .and. n == 9)
    call MPI_Info_create(info, e)
    call MPI_Info_set(info, '  key ', '  a b  ', e)
    value = 'as it is'
    call MPI_Info_get(info, 'other', 8, value, flag, e)
    CHECK(.not. flag .and. value == 'as it is')
    call MPI_Info_get(info, 'key', 8, value, flag, e)
    CHECK(flag .and. value == 'a b')
#ifndef BEFORE_MPI_4
    n = 2
    call MPI_Info_get_string(info, 'key', n, value, flag, e)
    CHECK(flag .and. value == 'a' .and. n == 3)
#endif
    call MPI_Info_free(info, e)
    CHECK(info == MPI_INFO_NULL)
  end subroutine

  subroutine topologies
    HANDLE(MPI_Comm) :: comm
    integer :: dims(2), coords(2), in, out, got(1)
    logical :: periods(2)
    call MPI_Cart_create(MPI_COMM_WORLD, 2, [2, 1], [.false., .true.], .false., comm, e)
    call MPI_Cart_get(comm, 2, dims, periods, coords, e)
    CHECK(all(periods .eqv. [.false., .true.]) .and. coords(1) == rank)
    call MPI_Comm_free(comm, e)
    call MPI_Dist_graph_create_adjacent(MPI_COMM_WORLD, 1, [peer], MPI_UNWEIGHTED, 1, [peer], MPI_UNWEIGHTED, &
                                        MPI_INFO_NULL, .false., comm, e)
    call MPI_Dist_graph_neighbors_count(comm, in, out, flag, e)
    CHECK(in == 1 .and. out == 1 .and. .not. flag)
    call MPI_Neighbor_alltoallw([rank], [1], [big - big], [MPI_INTEGER], got, [1], [big - big], [MPI_INTEGER], comm, e)
    CHECK(got(1) == peer)
    call MPI_Comm_free(comm, e)
    CHECK(comm == MPI_COMM_NULL)
  end subroutine

  subroutine operations_and_handlers
    HANDLE(MPI_Op) :: op
    HANDLE(MPI_Errhandler) :: handler
    integer :: larger(2)
    call MPI_Op_create(keep_larger, .true., op, e)
    call MPI_Allreduce([rank, 5 * peer], larger, 2, MPI_INTEGER, op, MPI_COMM_WORLD, e)
    CHECK(all(larger == [1, 5]))
    call MPI_Op_free(op, e)
    call MPI_Comm_create_errhandler(on_error, handler, e)
    call MPI_Comm_set_errhandler(MPI_COMM_WORLD, handler, e)
    call MPI_Errhandler_free(handler, e)
    call MPI_Send(rank, 1, MPI_INTEGER, 2, 0, MPI_COMM_WORLD, e)
    CHECK(handled == 1 .and. e == MPI_ERR_RANK)
    call MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_ARE_FATAL, e)
    call MPI_Comm_get_errhandler(MPI_COMM_WORLD, handler, e)
    CHECK(handler == MPI_ERRORS_ARE_FATAL)
  end subroutine

  subroutine attributes
    HANDLE(MPI_Comm) :: copy
    integer :: key, plain
    integer(kind=MPI_ADDRESS_KIND) :: value
    call MPI_Comm_get_attr(MPI_COMM_WORLD, MPI_TAG_UB, value, flag, e)
    CHECK(flag .and. value >= 32767 .and. value <= huge(0))
    call MPI_Comm_create_keyval(copy_plus_extra, count_deletion, key, big - big + 5, e)
    call MPI_Comm_create_keyval(MPI_COMM_DUP_FN, MPI_COMM_NULL_DELETE_FN, plain, big, e)
    call MPI_Comm_set_attr(MPI_COMM_WORLD, key, big, e)
    call MPI_Comm_set_attr(MPI_COMM_WORLD, plain, -big, e)
    call MPI_Comm_dup(MPI_COMM_WORLD, copy, e)
    call MPI_Comm_get_attr(copy, key, value, flag, e)
    CHECK(flag .and. value == big + 5)
    call MPI_Comm_get_attr(copy, plain, value, flag, e)
    CHECK(flag .and. value == -big)
    call MPI_Comm_free(copy, e)
    call MPI_Comm_delete_attr(MPI_COMM_WORLD, key, e)
    call MPI_Comm_free_keyval(key, e)
    CHECK(deleted == 2 .and. key == MPI_KEYVAL_INVALID)
  end subroutine

  subroutine generalized_requests
    HANDLE(MPI_Request) :: request
    STATUS(status)
    integer(kind=MPI_ADDRESS_KIND), volatile :: extra
    integer :: n
    extra = big + 7
    call MPI_Grequest_start(query, release, cancel, extra, request, e)
    extra = 0
    call MPI_Cancel(request, e)
    call MPI_Grequest_complete(request, e)
    call MPI_Wait(request, status, e)
    call MPI_Get_count(status, MPI_INTEGER, n, e)
    CHECK(n == 7 .and. deleted == 7 .and. handled == -1)
  end subroutine

  subroutine windows
    HANDLE(MPI_Win) :: win
    type(c_ptr) :: base
    integer, pointer, volatile :: memory(:)
    integer(kind=MPI_ADDRESS_KIND) :: bytes, value
    bytes = 8
    call MPI_Win_allocate(bytes, 4, MPI_INFO_NULL, MPI_COMM_WORLD, base, win, e)
    call c_f_pointer(base, memory, [2])
    call MPI_Win_get_attr(win, MPI_WIN_SIZE, value, flag, e)
    CHECK(flag .and. value == 8)
    call MPI_Win_get_attr(win, MPI_WIN_BASE, value, flag, e)
    CHECK(flag .and. value == transfer(base, value))
    call MPI_Win_fence(MPI_MODE_NOPRECEDE, win, e)
    call MPI_Put(rank, 1, MPI_INTEGER, peer, bytes / 8, 1, MPI_INTEGER, win, e)
    call MPI_Win_fence(0, win, e)
    CHECK(memory(2) == peer)
    call MPI_Win_free(win, e)
    CHECK(win == MPI_WIN_NULL)
  end subroutine

  subroutine files
    HANDLE(MPI_File) :: file
    integer(kind=MPI_OFFSET_KIND) :: offset
    integer :: got(2)
#if defined(USE_MPI) && defined(MPICH_4)
    external :: MPI_CONVERSION_FN_NULL
#endif
    call MPI_Register_datarep('shifted ', MPI_CONVERSION_FN_NULL, to_file, extent_in_file, big - big + 100, e)
    call MPI_File_open(MPI_COMM_WORLD, 'numbers  ', MPI_MODE_CREATE + MPI_MODE_RDWR, MPI_INFO_NULL, file, e)
    inquire(file='numbers', exist=flag)
    CHECK(e == MPI_SUCCESS .and. flag)
    offset = 8 * rank
    call MPI_File_set_view(file, offset, MPI_INTEGER, MPI_INTEGER, 'shifted', MPI_INFO_NULL, e)
    call MPI_File_write(file, [rank, 7], 2, MPI_INTEGER, MPI_STATUS_IGNORE, e)
    offset = 0
    call MPI_File_read_at(file, offset, got, 2, MPI_INTEGER, MPI_STATUS_IGNORE, e)
    CHECK(all(got == [100 + rank, 107]))
    call MPI_File_close(file, e)
    CHECK(file == MPI_FILE_NULL)
  end subroutine
end program
