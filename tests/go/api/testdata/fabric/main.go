// Fabric is a Go program with libfabric and PMIx, as docs/go.md shows.
package main

import (
	"fmt"
	"log"

	"mpigo/provider/ofi"
	"mpigo/runtime/boot/pmix"
	"mpigo/runtime/mpi"
	"mpigo/runtime/reduce"
)

func main() {
	process := mpi.NewProcess(mpi.Config{OpenFabric: ofi.Open, JoinPMIx: pmix.Join})
	if err := process.Init(mpi.ThreadMultiple); err != nil {
		log.Fatal(err)
	}
	sum, err := mpi.AllreduceValue(process.World(), 1, reduce.Sum)
	fmt.Println("ranks:", sum, err, process.Finalize())
}
