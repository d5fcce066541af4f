package boot

import "mpigo/internal/tool"

// PMIxLibrary is for package pmix. It is declared where a program without cgo can list it.
var PMIxLibrary = tool.Declare(tool.Setting{
	Name: "PMIX_LIBRARY", Kind: tool.Text, Default: "libpmix.so.2", Verbosity: tool.UserDetail,
	Help: "The library through which to talk to Open MPI's mpirun or to srun --mpi=pmix: a name or a path.",
})

// Survive is set by mpiexec's options.
var Survive = tool.Declare(tool.Setting{
	Name: "SURVIVE", Kind: tool.Boolean, Default: "0", Verbosity: tool.UserDetail,
	Help: "Let the job go on when a rank dies, as mpiexec --with-ft ulfm does. It must be the same in all ranks, and only mpigo's mpiexec and Hydra heed it.",
})
