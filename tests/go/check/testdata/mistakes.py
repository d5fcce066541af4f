"""With an argument, the types of the two ends differ."""
import array
import sys

from mpi4py import MPI

world = MPI.COMM_WORLD
if world.rank == 0:
    world.Send(array.array("i", [1, 2]), 1)  # @python
else:
    world.Recv(array.array("f" if sys.argv[1:] else "i", [0, 0]), 0)  # @python
world.bcast({"an": "object"})
