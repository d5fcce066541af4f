// Package mpi is MPI for Go programs.
//
// Start with [Main]. The generic functions, such as [Send] and [Allreduce], take slices of numbers, bools, and arrays and
// structs of those. [SendValue], [BcastValue] and their kin take strings, maps and any other value that can be encoded.
// The methods of [Comm] take buffers with any MPI datatype. Errors are values, and carry a class of package mpierr.
//
// Any goroutine may call at any time. As in any MPI, all ranks make a communicator's collective calls in one
// order, so goroutines that make them at once need a communicator each, from [Comm.Dup].
package mpi

import (
	"os"

	"mpigo/internal/boot"
	innermpi "mpigo/internal/mpi"
	"mpigo/internal/tool"
	"mpigo/provider"
)

// Main calls body between Init and Finalize. If any of the three fails, Main prints the error
// and ends the whole job with status 1, so that no other rank is left waiting.
func Main(body func(world *Comm) error) {
	world, err := Init()
	if err != nil {
		tool.Complain("%v", err)
		os.Exit(1)
	}
	if err = body(world); err == nil {
		err = world.Process().Finalize()
	}
	if err != nil {
		tool.Complain("rank %d: %v", world.Rank(), err)
		world.Process().Abort(1)
	}
}

// Init joins the job that started this program, or makes a job of one rank, and returns the
// communicator of all ranks. Call it once, and end with world.Process().Finalize().
func Init() (world *Comm, err error) {
	p := NewProcess(Config{})
	if err := p.Init(ThreadMultiple); err != nil {
		return nil, err
	}
	return p.World(), nil
}

// A Config says what a process has in place of the operating system's.
type Config struct {
	// Environ returns the environment; nil means os.Environ.
	Environ func() []string
	// Exit ends the process after an abort; nil means os.Exit.
	Exit func(status int)
	// OpenFabric may be ofi.Open of mpigo/provider/ofi, for libfabric. That needs cgo.
	OpenFabric provider.OpenFabric
	// JoinPMIx may be pmix.Join of mpigo/runtime/boot/pmix, for a launcher that speaks only PMIx. That needs cgo.
	JoinPMIx func(*tool.Settings) (boot.Job, error)
}

// NewProcess returns a process that has not yet joined its job. It is for a program that uses sessions or a Config.
func NewProcess(config Config) *Process {
	return (*Process)(innermpi.NewProcess(innermpi.Config{Environ: config.Environ, Exit: config.Exit, OpenFabric: config.OpenFabric, JoinPMIx: config.JoinPMIx}))
}

// Located is a value and where it came from, for reduce.MinLoc and reduce.MaxLoc.
// Its fields are Value T and Index int32. Located[float64] is C's MPI_DOUBLE_INT, and so on.
type Located[T any] = innermpi.Located[T]
