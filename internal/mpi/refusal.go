package mpi

import (
	"math"
	"slices"

	"mpigo/internal/coll"
	"mpigo/internal/mpierr"
)

// A collective call that one rank refuses counts as made there, so that its next calls match the others'.
// Those that would wait for it in the call get an error.

// refusedAnswer is what such a rank gives as its answer in a split.
const refusedAnswer = math.MinInt64

// silentConstructors are the C procedures that make a communicator with no messages.
var silentConstructors = []string{"MPI_Comm_dup", "MPI_Comm_dup_with_info", "MPI_Comm_idup", "MPI_Comm_idup_with_info",
	"MPI_Comm_create", "MPI_Cart_create", "MPI_Cart_sub", "MPI_Graph_create", "MPI_Dist_graph_create_adjacent"}

// RefuseCollective takes the place of a C procedure whose arguments could not be decoded, if it is collective.
func (c *Comm) RefuseCollective(procedure string, err error) {
	kind, mode, isCollective := coll.ParseProcedure(procedure)
	switch {
	case isCollective:
		c.collectives().Refuse(kind, mode, err)
	case procedure == "MPI_Comm_split" || procedure == "MPI_Comm_create" && c.IsInter():
		c.refuseAllgather(2, err)
	case procedure == "MPI_Comm_split_type":
		c.refuseAllgather(len(resources)+1, err)
	case procedure == "MPI_Intercomm_merge" && c.IsInter():
		c.refuseAllgather(1, err)
	case procedure == "MPI_Dist_graph_create" && !c.IsInter():
		c.exchangeSparse(nil, err)
	case slices.Contains(silentConstructors, procedure):
		c.refuseSilently(err)
	}
}

// refuseSilently takes the place of a constructor that sends nothing, and returns its error.
func (c *Comm) refuseSilently(err error) error {
	c.nextContext()
	return err
}

// refuseAllgather takes the place of an allgather whose answers have this length, and returns its error.
func (c *Comm) refuseAllgather(length int, err error) error {
	if !c.errorsEndJob() { // the others' errors would only hide the cause
		c.allgatherAnswers(slices.Repeat([]int64{refusedAnswer}, length)...)
	}
	return err
}

func checkAnswers(answers [][]int64) error {
	if slices.ContainsFunc(answers, func(answer []int64) bool { return answer[0] == refusedAnswer }) {
		return mpierr.Arg.New("the arguments of another rank were refused")
	}
	return nil
}

// AbandonCollective ends the collective, if any, that a fault has interrupted.
func (c *Comm) AbandonCollective(err error) {
	if c.team != nil {
		c.team.Abandon(err)
	}
}
