"""mpi4py with the arrays of CuPy and PyTorch."""

import cupy
import torch
from mpi4py import MPI

world = MPI.COMM_WORLD
assert "mpigo" in MPI.Get_library_version()
for count in (3, 1 << 22):
    mine = cupy.arange(count, dtype="f8") + world.rank
    theirs = cupy.empty_like(mine)
    world.Sendrecv(mine, 1 - world.rank, recvbuf=theirs)
    assert (theirs == mine + 1 - 2 * world.rank).all()
    world.Iallreduce(mine, theirs).Wait()
    assert (theirs == 2 * cupy.arange(count) + 1).all()
    tensor = torch.full((count,), float(world.rank), device="cuda")
    world.Bcast(tensor, root=1)
    assert tensor.eq(1).all()
if world.rank == 0:
    print("ok")
