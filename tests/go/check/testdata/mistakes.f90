! With an argument, the count runs past the array, and the types of the two ends differ.
program mistakes
    use mpi_f08
    implicit none
    integer :: rank, more, whole(5), got(8), grid(4, 4)
    real :: parts(8)
    type(MPI_Request) :: request

    more = command_argument_count()
    whole = 0
    grid = 0
    call MPI_Init()
    call MPI_Comm_rank(MPI_COMM_WORLD, rank)
    if (rank == 0) then
        call MPI_Send(whole, 5 + more, MPI_INTEGER, 1, 0, MPI_COMM_WORLD) ! @fortran
        call MPI_Isend(grid(1, :), 4, MPI_INTEGER, 1, 0, MPI_COMM_WORLD, request)
        grid(2, :) = 1
        call MPI_Wait(request, MPI_STATUS_IGNORE)
    else
        if (more == 0) call MPI_Recv(got, 8, MPI_INTEGER, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE)
        if (more == 1) call MPI_Recv(parts, 8, MPI_REAL, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE) ! @fortran
        call MPI_Recv(got, 4, MPI_INTEGER, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE)
    end if
    call MPI_Finalize()
end program
