// Package coll holds the collective algorithms and the table that chooses among them.
//
// An algorithm is written once, as a function that lists one rank's steps in a plan. A plan is
// immutable and holds neither addresses nor counts; a Run carries it out on the buffers of one
// call, whether blocking, nonblocking or persistent. Within one host there is also a path
// without messages: the board.
package coll

import (
	"time"

	"mpigo/internal/engine"
	"mpigo/internal/shmem"
	"mpigo/internal/tool"
)

// Members are the processes of a group, by rank.
type Members interface {
	Size() int
	Peer(rank int) *engine.Peer
	// Host returns the number of a rank's host.
	Host(rank int) int
}

// An Arena is memory that the ranks of a host can share.
type Arena interface {
	Allocate(size int) (shmem.Region, error)
	Map(offset int64, size int) (shmem.Region, error)
	Unmap(shmem.Region)
	Free(shmem.Region)
}

// A ProcessState is what all the teams of one process have in common.
type ProcessState struct {
	Engine   *engine.Engine
	Settings *tool.Settings
	Arena    Arena // nil unless ranks of this host may share memory
	// Reach reports whether a peer shares the arena, and returns its doorbell if it has one.
	Reach func(peer *engine.Peer) (bell *shmem.Doorbell, ok bool)
	// ReadPeer, if set, has the kernel copy from the private memory of a peer that shares the arena.
	ReadPeer  func(peer *engine.Peer, address uint64, into []byte) error
	HostRanks int // how many ranks share the arena
	// Domain, if set, returns a number for the last-level cache or the socket that this rank is bound to.
	Domain  func() int
	Crowded bool // the host has more ranks than cores
	// Observer, if set, is told what happens inside every collective.
	Observer Observer
	// BreakFrom has all members of a team refuse its messages, from the call with this tag on, since one has died.
	BreakFrom func(context uint64, tag int32, cause error)

	spareRuns  []*Run
	active     activeRuns
	cellBytes  int // this rank's share of the boards' cells
	scratch    scratchPool
	boards     []*board
	troubled   map[uint64]bool // the contexts of teams in which a call has failed here, and so may have left messages
	unreported error           // a mismatch that was found when a team was released
	nextSearch time.Duration   // for a mismatch, since epoch
}

// Neighbors are the ranks that a neighbourhood collective talks to.
type Neighbors struct {
	Sources, Destinations []int
	// Cartesian neighbours come in pairs: what is sent downwards arrives from above.
	Cartesian bool
}

// A Team is the collective side of one communicator. Its members make the same calls in the same order.
type Team struct {
	*ProcessState
	Neighbors *Neighbors // must be set before the first neighbourhood collective
	// ErrorsEndJob, if set, reports whether an error of a call would end the job.
	ErrorsEndJob func() bool
	// Inspector, if set, checks every blocking call. It needs an Observer too, which closes the fast paths.
	Inspector Inspector

	context       uint64
	local, remote Members // remote is nil unless this is an intercommunicator
	rank, size    int
	peers         int // the size of the group that roots and blocks refer to

	calls       uint64 // blocking and nonblocking ones so far
	persistents uint64
	history     *history
	discarding  []*discardingReceive
	forced      [kinds]algorithm
	latest      [kinds]*plan
	plans       map[uint64]*plan // by their keys' numbers
	hosts       *hostMap
	arrays      [2]arrays // of the blocking call on the board

	board     *board
	wanted    boardKinds
	noBoard   bool // for good
	sealing   bool // in the last agreement on a board, which the failure of a rank that is past it must not end
	boardless int  // calls that could have used one
}

// NewTeam returns the team of a rank of local, whose messages have this context.
// remote is nil for an intracommunicator.
func (s *ProcessState) NewTeam(context uint64, local, remote Members, rank int) *Team {
	t := &Team{ProcessState: s, context: context, local: local, remote: remote, rank: rank,
		size: local.Size(), peers: local.Size(), history: new(history), noBoard: remote != nil || s.Arena == nil}
	if remote != nil {
		t.peers = remote.Size()
	}
	return t
}

// Run makes a blocking call.
func (t *Team) Run(c *Call) error {
	if t.Inspector != nil && !c.inspected {
		return t.runInspected(*c)
	}
	if err := t.check(c); err != nil {
		return t.Refuse(c.Kind, Blocking, err)
	}
	stamp := t.enter(c, Blocking)
	if t.wantsBoard(c.Kind) {
		c.keepArrays(&t.arrays)
		if t.board == nil {
			if err := t.considerBoard(stamp); err != nil {
				return err
			}
		}
		if t.board != nil && t.board.takes(c) {
			return t.board.run(c, stamp)
		}
	}
	return t.newRun(c, t.choose(c), stamp, t.callTag()).complete()
}

// Start makes a nonblocking call.
func (t *Team) Start(c *Call) (*Run, error) {
	if err := t.check(c); err != nil {
		return nil, t.Refuse(c.Kind, Nonblocking, err)
	}
	stamp := t.enter(c, Nonblocking)
	if t.board != nil && t.wantsBoard(c.Kind) && t.board.takesAsTask(c) {
		return t.board.start(c, stamp, nil), nil
	}
	r := t.newRun(c, t.choose(c), stamp, t.callTag())
	r.Launch()
	return r, nil
}

// Prepare returns a persistent call, which each Launch runs once. hint looks up the keys of its info object.
func (t *Team) Prepare(c *Call, hint func(key string) (string, bool)) (*Run, error) {
	if err := t.check(c); err != nil {
		return nil, t.Refuse(c.Kind, Persistent, err)
	}
	forced := t.forced
	t.applyHint(c.Kind, hint)
	choice := t.choose(c)
	t.forced = forced
	t.persistents++
	return t.newRun(c, choice, t.stampOf(c, Persistent), t.persistentTag()), nil
}

// enter gives a call its place in the team's order.
func (t *Team) enter(c *Call, m Mode) stamp { return t.number(t.stampOf(c, m)) }

func (t *Team) number(s stamp) stamp {
	t.calls++
	t.history.record(t.calls, s)
	return s
}

// A tag is the number of a call, which keeps apart the messages of calls that overlap, and these marks.
const (
	numberMask    = 1<<28 - 1
	noticeTag     = 1 << 28 // the text of a mismatch, for a rank that would wait in vain
	setUpTag      = 1 << 29 // the agreement on a board
	persistentTag = 1 << 30
)

func (t *Team) callTag() int32 { return int32(t.calls & numberMask) }

func (t *Team) persistentTag() int32 { return persistentTag | int32(t.persistents&numberMask) }
