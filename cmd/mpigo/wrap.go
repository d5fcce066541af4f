package main

import (
	"flag"

	"mpigo/pmpi/wrap"
)

var _ = register(command{"wrap", "[NAME...]", "Prints a PMPI tool in C with hooks around the named procedures, such as MPI_Send or 'MPI_File_*', or around all.",
	func(*flag.FlagSet) action { return wrap.Write }})
