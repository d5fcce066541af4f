package abi

import "mpigo/internal/tool"

// The settings of the C library. They are declared where a program without cgo can list them.
var (
	Setting = tool.Declare(tool.Setting{
		Name: "ABI", Kind: tool.Choice, Default: "auto", Choices: append([]string{"auto"}, Names[:]...), Verbosity: tool.UserDetail, Scope: tool.Constant,
		Help: "The binary interface that the program was compiled for. By default it follows from the MPI library " +
			"that the process has loaded; Intel MPI's is mpich.",
	})
	Resident = tool.Declare(tool.Setting{
		Name: "RESIDENT", Kind: tool.Boolean, Default: "1", Verbosity: tool.TunerDetail, Scope: tool.Constant,
		Help: "Serve calls from C and Fortran by switching to a goroutine's stack. With 0 they go through cgo, which takes several times as long.",
	})
	InitialErrhandler = tool.Declare(tool.Setting{
		Name: "INITIAL_ERRHANDLER", Kind: tool.Choice, Default: "mpi_errors_are_fatal", Verbosity: tool.UserDetail,
		Choices: []string{"mpi_errors_are_fatal", "mpi_errors_abort", "mpi_errors_return"},
		Help:    "The error handler before MPI_Init and after MPI_Finalize, and the one that MPI_COMM_WORLD and MPI_COMM_SELF start with.",
	})
)
