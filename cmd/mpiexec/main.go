// Mpiexec starts an MPI job.
package main

import (
	"flag"
	"fmt"
	"os"

	"mpigo/runtime/launch"
)

func main() {
	ranks := flag.Int("n", 1, "the number of ranks")
	flag.Parse()
	if flag.NArg() == 0 {
		flag.Usage()
		os.Exit(2)
	}
	status, err := launch.Run(*ranks, flag.Args())
	if err != nil {
		fmt.Fprintln(os.Stderr, "mpiexec:", err)
	}
	os.Exit(status)
}
