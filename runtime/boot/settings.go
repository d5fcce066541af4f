package boot

import "mpigo/runtime/tool"

// PMIxLibrary is for package pmix. It is declared where a program without cgo can list it.
var PMIxLibrary = tool.Declare(tool.Setting{
	Name: "PMIX_LIBRARY", Kind: tool.Text, Default: "libpmix.so.2", Verbosity: tool.UserDetail,
	Help: "The library through which to talk to Open MPI's mpirun or to srun --mpi=pmix: a name or a path.",
})
