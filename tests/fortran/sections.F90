! Array sections with gaps, in each sort of call, and what else only mpi_f08 has. For 2 ranks.
#include "binding.h"

program sections
  use, intrinsic :: iso_c_binding
  use mpi_f08
  implicit none
  integer, asynchronous :: a(6, 5, 4), b(6, 5, 4)
  integer :: theirs(6, 5, 4), want(6, 5, 4), rank, peer, i, e
  type(MPI_Request) :: r(2)

  call MPI_Init()
  call MPI_Comm_rank(MPI_COMM_WORLD, rank)
  peer = 1 - rank
  a = reshape([(1000 * rank + i, i = 1, size(a))], shape(a))
  theirs = a + 1000 * (peer - rank)
  call every_count
  call straddling_datatype
  call collectives
#ifndef MPICH_4
  call completed_in_c
#endif
  call windows
  call characters_and_large_counts
  call MPI_Finalize()
  if (rank == 0) print '(a)', 'ok'

contains

  subroutine every_count
    integer :: n, flat(27), sent(27), got
    type(MPI_Status) :: s(2)
    sent = reshape(theirs(6:1:-2, 2:4, 2:), [27])
    do n = 0, 27
      b = 0
      call MPI_Irecv(b(1:3, 1:5:2, 3:1:-1), n, MPI_INTEGER, peer, 0, MPI_COMM_WORLD, r(1))
      call MPI_Isend(a(6:1:-2, 2:4, 2:), n, MPI_INTEGER, peer, 0, MPI_COMM_WORLD, r(2))
      call MPI_Waitall(2, r, s)
      call MPI_Get_count(s(1), MPI_INTEGER, got)
      flat = 0
      flat(:n) = sent(:n)
      want = 0
      want(1:3, 1:5:2, 3:1:-1) = reshape(flat, [3, 3, 3])
      CHECK(all(b == want) .and. got == n)
    end do
    call MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_RETURN)
    call MPI_Isend(a(1, :, 1), 6, MPI_INTEGER, peer, 0, MPI_COMM_WORLD, r(1), e)
    CHECK(e == MPI_ERR_ARG)
    call MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_ARE_FATAL)
  end subroutine

  ! The datatype applies to the section as if that were contiguous.
  subroutine straddling_datatype
    type(MPI_Datatype) :: odd
    logical :: done
    call MPI_Type_vector(3, 1, 2, MPI_INTEGER, odd)
    call MPI_Type_commit(odd)
    b = 0
    want = 0
    want(2, 1:5:2, 1) = theirs(1, 1:5:2, 1)
    call MPI_Irecv(b(2, :, 1), 1, odd, peer, 0, MPI_COMM_WORLD, r(1))
    call MPI_Send(a(1, :, 1), 1, odd, peer, 0, MPI_COMM_WORLD)
    done = .false.
    do while (.not. done)
      call MPI_Request_get_status(r(1), done, MPI_STATUS_IGNORE)
    end do
    CHECK(all(b == want))
    b = 0
    call MPI_Wait(r(1), MPI_STATUS_IGNORE)
    CHECK(all(b == 0))
    call MPI_Type_free(odd)
  end subroutine

#ifndef MPICH_4
  ! The copy goes back whichever language completes the request. In MPICH's C, MPI_Request_f2c is a macro.
  subroutine completed_in_c
    interface
      integer(c_int) function c_wait(request, status) bind(c, name='MPI_Wait')
        import
        integer(c_intptr_t) :: request, status(8)
      end function
      integer(c_intptr_t) function c_request(request) bind(c, name='MPI_Request_f2c')
        import
        integer(c_int), value :: request
      end function
    end interface
    integer(c_intptr_t) :: request, status(8)
    b = 0
    call MPI_Iallreduce(a(1, :, 1), b(3, :, 2), 5, MPI_INTEGER, MPI_SUM, MPI_COMM_WORLD, r(1))
    request = c_request(r(1)%MPI_VAL)
    CHECK(c_wait(request, status) == 0)
    CHECK(all(b(3, :, 2) == a(1, :, 1) + theirs(1, :, 1)))
  end subroutine
#endif

  subroutine collectives
    integer :: round
    b = 0
    want = 0
    want(3, :, 2) = a(1, :, 1) + theirs(1, :, 1)
    call MPI_Allreduce(a(1, :, 1), b(3, :, 2), 5, MPI_INTEGER, MPI_SUM, MPI_COMM_WORLD)
    CHECK(all(b == want))
    want(4, 1, 1 + 2 * rank:2 + 2 * rank) = a(1, 1:2, 1)
    want(4, 1, 1 + 2 * peer:2 + 2 * peer) = theirs(1, 1:2, 1)
    call MPI_Iallgather(a(1, 1:2, 1), 2, MPI_INTEGER, b(4, 1, :), 2, MPI_INTEGER, MPI_COMM_WORLD, r(1))
    call MPI_Wait(r(1), MPI_STATUS_IGNORE)
    CHECK(all(b == want))
    call MPI_Allreduce_init(MPI_IN_PLACE, b(5, :, 3), 5, MPI_INTEGER, MPI_SUM, MPI_COMM_WORLD, MPI_INFO_NULL, r(1))
    do round = 1, 3
      b(5, :, 3) = round + rank
      want(5, :, 3) = 2 * round + 1
      call MPI_Start(r(1))
      call MPI_Wait(r(1), MPI_STATUS_IGNORE)
      CHECK(all(b == want))
    end do
    call MPI_Request_free(r(1))
  end subroutine

  subroutine windows
    type(MPI_Win) :: win
    b = 0
    want = 0
    want(1:5, 1, 1) = theirs(2, :, 2)
    call MPI_Win_create(b, 4_MPI_ADDRESS_KIND * size(b), 4, MPI_INFO_NULL, MPI_COMM_WORLD, win)
    call MPI_Win_fence(0, win)
    call MPI_Accumulate(a(2, :, 2), 5, MPI_INTEGER, peer, 0_MPI_ADDRESS_KIND, 5, MPI_INTEGER, MPI_SUM, win)
    call MPI_Win_fence(0, win)
    CHECK(all(b == want))
    call MPI_Win_free(win)
  end subroutine

  subroutine characters_and_large_counts
    character(len=3), asynchronous :: words(4)
    integer(kind=MPI_COUNT_KIND) :: bytes
    type(MPI_Datatype) :: huge_type
    type(c_ptr), volatile :: detached, attached
    integer, target :: room(1000)
    integer :: n
    words = merge(['one', 'two', 'six', 'ten'], ['   ', '   ', '   ', '   '], rank == 0)
    call MPI_Ibcast(words(2::2), 6_MPI_COUNT_KIND, MPI_CHARACTER, root=0, comm=MPI_COMM_WORLD, request=r(1))
    call MPI_Wait(r(1), MPI_STATUS_IGNORE)
    CHECK(words(2) == 'two' .and. words(4) == 'ten' .and. (rank == 0 .or. words(3) == ''))
    call MPI_Type_contiguous(2_MPI_COUNT_KIND**33, MPI_BYTE, huge_type)
    call PMPI_Type_size(huge_type, bytes)
    CHECK(bytes == 2_MPI_COUNT_KIND**33)
    call MPI_Type_free(huge_type)
    call MPI_Buffer_attach(room, 4000)
    call MPI_Buffer_detach(detached, n)
    attached = c_loc(room)
    CHECK(n == 4000 .and. c_associated(detached, attached))
    call MPI_F_sync_reg(room)
    call MPI_Sizeof(1d0, n, e)
    CHECK(n == 8)
  end subroutine
end program
