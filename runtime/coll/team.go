// Package coll holds the collective algorithms and the table that chooses among them.
//
// An algorithm is written once, as a function that lists one rank's steps in a plan. A plan is
// immutable and holds no addresses; a Run carries it out on the buffers of one call.
package coll

import (
	"mpigo/runtime/engine"
	"mpigo/runtime/shmem"
	"mpigo/runtime/tool"
)

// Members are the processes of a team, by rank.
type Members interface {
	Size() int
	Peer(rank int) *engine.Peer
	// Host returns the number of a rank's host.
	Host(rank int) int
}

// A Team is the collective side of one communicator. Its members make the same calls in the same order.
type Team struct {
	Engine   *engine.Engine
	Settings *tool.Settings
	Shared   *shmem.Host // nil unless ranks of this host may share memory
	Context  uint64
	Members  Members
	Rank     int

	calls int32
}

// nextTag keeps apart the messages of calls that overlap.
func (t *Team) nextTag() int32 {
	t.calls = (t.calls + 1) & (1<<31 - 1)
	return t.calls
}
