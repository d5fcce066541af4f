package mpi

import (
	"mpigo/internal/coll"
	"mpigo/internal/reduce"
)

// Bcast copies root's values to every other rank's.
func Bcast[T any](c *Comm, values []T, root int) error {
	return c.runChecked(bcastOf(values, root))
}

// Ibcast starts a Bcast.
func Ibcast[T any](c *Comm, values []T, root int) (*Request, error) {
	return c.startChecked(bcastOf(values, root))
}

// Gather fills root's recv with all ranks' send, in the order of the ranks. Elsewhere recv may be nil.
// Send may be root's own part of recv.
func Gather[T any](c *Comm, send, recv []T, root int) error {
	return c.runChecked(gatherOf(c, coll.Gather, send, recv, nil, root))
}

// Igather starts a Gather.
func Igather[T any](c *Comm, send, recv []T, root int) (*Request, error) {
	return c.startChecked(gatherOf(c, coll.Gather, send, recv, nil, root))
}

// Gatherv is Gather with counts[i] values from rank i. Only root needs counts.
func Gatherv[T any](c *Comm, send, recv []T, counts []int, root int) error {
	return c.runChecked(gatherOf(c, coll.Gatherv, send, recv, counts, root))
}

// Igatherv starts a Gatherv.
func Igatherv[T any](c *Comm, send, recv []T, counts []int, root int) (*Request, error) {
	return c.startChecked(gatherOf(c, coll.Gatherv, send, recv, counts, root))
}

// Scatter deals root's send to the ranks in equal parts. Elsewhere send may be nil.
// Recv may be root's own part of send.
func Scatter[T any](c *Comm, send, recv []T, root int) error {
	return c.runChecked(scatterOf(c, coll.Scatter, send, recv, nil, root))
}

// Iscatter starts a Scatter.
func Iscatter[T any](c *Comm, send, recv []T, root int) (*Request, error) {
	return c.startChecked(scatterOf(c, coll.Scatter, send, recv, nil, root))
}

// Scatterv is Scatter with counts[i] values for rank i. Only root needs counts.
func Scatterv[T any](c *Comm, send []T, counts []int, recv []T, root int) error {
	return c.runChecked(scatterOf(c, coll.Scatterv, send, recv, counts, root))
}

// Iscatterv starts a Scatterv.
func Iscatterv[T any](c *Comm, send []T, counts []int, recv []T, root int) (*Request, error) {
	return c.startChecked(scatterOf(c, coll.Scatterv, send, recv, counts, root))
}

// Allgather is a Gather to every rank.
func Allgather[T any](c *Comm, send, recv []T) error {
	return c.runChecked(allgatherOf(c, coll.Allgather, send, recv, nil))
}

// Iallgather starts an Allgather.
func Iallgather[T any](c *Comm, send, recv []T) (*Request, error) {
	return c.startChecked(allgatherOf(c, coll.Allgather, send, recv, nil))
}

// Allgatherv is a Gatherv to every rank.
func Allgatherv[T any](c *Comm, send, recv []T, counts []int) error {
	return c.runChecked(allgatherOf(c, coll.Allgatherv, send, recv, counts))
}

// Iallgatherv starts an Allgatherv.
func Iallgatherv[T any](c *Comm, send, recv []T, counts []int) (*Request, error) {
	return c.startChecked(allgatherOf(c, coll.Allgatherv, send, recv, counts))
}

// Alltoall makes part j of rank i's send part i of rank j's recv. The two may be the same slice.
func Alltoall[T any](c *Comm, send, recv []T) error {
	return c.runChecked(alltoallOf(c, coll.Alltoall, send, nil, recv, nil))
}

// Ialltoall starts an Alltoall.
func Ialltoall[T any](c *Comm, send, recv []T) (*Request, error) {
	return c.startChecked(alltoallOf(c, coll.Alltoall, send, nil, recv, nil))
}

// Alltoallv is Alltoall with parts of the given lengths.
func Alltoallv[T any](c *Comm, send []T, sendCounts []int, recv []T, recvCounts []int) error {
	return c.runChecked(alltoallOf(c, coll.Alltoallv, send, sendCounts, recv, recvCounts))
}

// Ialltoallv starts an Alltoallv.
func Ialltoallv[T any](c *Comm, send []T, sendCounts []int, recv []T, recvCounts []int) (*Request, error) {
	return c.startChecked(alltoallOf(c, coll.Alltoallv, send, sendCounts, recv, recvCounts))
}

// Reduce combines all ranks' send, value by value, into root's recv. Elsewhere recv may be nil.
// In this and all other reductions, send and recv may be the same slice.
func Reduce[T any](c *Comm, send, recv []T, op *reduce.Op, root int) error {
	return c.runChecked(reduceOf(c, send, recv, op, root))
}

// Ireduce starts a Reduce.
func Ireduce[T any](c *Comm, send, recv []T, op *reduce.Op, root int) (*Request, error) {
	return c.startChecked(reduceOf(c, send, recv, op, root))
}

// Allreduce is a Reduce to every rank.
func Allreduce[T any](c *Comm, send, recv []T, op *reduce.Op) error {
	return c.runChecked(reductionOf(c, coll.Allreduce, send, recv, op))
}

// Iallreduce starts an Allreduce.
func Iallreduce[T any](c *Comm, send, recv []T, op *reduce.Op) (*Request, error) {
	return c.startChecked(reductionOf(c, coll.Allreduce, send, recv, op))
}

// ReduceScatter combines all ranks' send, and gives rank i the next counts[i] values of the result.
// Recv may be the start of send.
func ReduceScatter[T any](c *Comm, send, recv []T, counts []int, op *reduce.Op) error {
	return c.runChecked(reduceScatterOf(c, send, recv, counts, op))
}

// IreduceScatter starts a ReduceScatter.
func IreduceScatter[T any](c *Comm, send, recv []T, counts []int, op *reduce.Op) (*Request, error) {
	return c.startChecked(reduceScatterOf(c, send, recv, counts, op))
}

// Scan gives each rank the combination of send over the ranks up to its own.
func Scan[T any](c *Comm, send, recv []T, op *reduce.Op) error {
	return c.runChecked(reductionOf(c, coll.Scan, send, recv, op))
}

// Iscan starts a Scan.
func Iscan[T any](c *Comm, send, recv []T, op *reduce.Op) (*Request, error) {
	return c.startChecked(reductionOf(c, coll.Scan, send, recv, op))
}

// Exscan gives each rank the combination of send over the ranks before it. Rank 0's recv is left alone.
func Exscan[T any](c *Comm, send, recv []T, op *reduce.Op) error {
	return c.runChecked(reductionOf(c, coll.Exscan, send, recv, op))
}

// Iexscan starts an Exscan.
func Iexscan[T any](c *Comm, send, recv []T, op *reduce.Op) (*Request, error) {
	return c.startChecked(reductionOf(c, coll.Exscan, send, recv, op))
}

// AllreduceValue returns the combination of all ranks' values.
func AllreduceValue[T any](c *Comm, value T, op *reduce.Op) (T, error) {
	both := []T{value, value}
	err := Allreduce(c, both[:1], both[1:], op)
	return both[1], err
}
