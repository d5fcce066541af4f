// Package reduce names the operations by which reductions and accumulates combine values.
// They work on each number of an array or a struct. For another operation, see mpi.NewOp.
package reduce
