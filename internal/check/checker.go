// Package check finds a program's mistakes in its use of MPI, for MPIGO_CHECK.
//
// Each process has a Checker, which lives inside its gate. That sees sends and receives through the engine's
// observer, and is told of collectives, requests and windows by the packages above. Checkers send each other
// notes, as active messages: a note goes ahead of each message, and to one rank of each collective.
// Findings go to one rank, the collector.
//
// A process that is not checked has no Checker, and its callers test for nil.
package check

import (
	"fmt"

	"mpigo/internal/check/finding"
	"mpigo/internal/check/span"
	"mpigo/internal/check/variable"
	"mpigo/internal/contextid"
	"mpigo/internal/engine"
	"mpigo/internal/mpierr"
	"mpigo/internal/network"
	"mpigo/internal/tool"
)

// A Process is what a checker has to ask about MPI's objects.
type Process interface {
	// CommLabel names the communicator with a context. ok is false for a freed one, and for the library's own channels.
	CommLabel(context uint64) (label string, ok bool)
	// IsPrivate reports whether a context is that of a window or a file.
	IsPrivate(context uint64) bool
	// Initialized reports whether the world model is live.
	Initialized() bool
	// Threaded reports whether several threads may call at once.
	Threaded() bool
	// IsRevoked reports whether the communicator with a context is, and Troubled whether any has been, or a rank has died.
	IsRevoked(context uint64) bool
	Troubled() bool
}

// A Checker checks one process.
type Checker struct {
	process Process
	program Program // nil for a Go program
	network *network.Network
	engine  *engine.Engine
	rank    int
	serial  uint64 // orders the events of this process

	callers    callers
	notes      notes
	reporter   reporter
	succession succession

	operations map[*engine.Request]*Operation
	partitions map[*engine.Request]*Operation
	objects    map[any]*Caller
	claims     [2]span.Tree[*claim] // by use
	variables  variable.Index
	absence    absence

	messages  messages
	wildcards wildcards
	holds     holds

	meetings    map[roundKey]*Meeting
	coordinator coordinator

	windows map[uint64]*Window // by context
	era     era
	ending  ending
}

// Start returns the checker of a process whose network has yet to reach others, or nil if none is wanted.
// fail ends the job.
func Start(process Process, program Program, n *network.Network, settings *tool.Settings, fail func(error)) (*Checker, error) {
	if !settings.Bool(finding.CheckSetting) {
		n.Engine.Handle(engine.CheckChannel, func(from *engine.Peer, _ []byte) {
			fail(fmt.Errorf("%s is on in rank %d but not here; set it for all ranks or none", finding.CheckSetting.Variable(), from.ID))
		})
		return nil, nil
	}
	c := &Checker{
		process: process, program: program, network: n, engine: n.Engine, rank: n.Place.Rank,
		operations: map[*engine.Request]*Operation{}, partitions: map[*engine.Request]*Operation{},
		objects: map[any]*Caller{}, meetings: map[roundKey]*Meeting{}, windows: map[uint64]*Window{},
	}
	c.callers.open()
	c.messages.open()
	c.coordinator.open()
	c.holds.all = map[*engine.Envelope]*hold{}
	c.notes.peers = map[int]*correspondent{}
	if err := c.reporter.open(settings, n.Place); err != nil {
		return nil, mpierr.Arg.New("%w", err)
	}
	n.Engine.Handle(engine.CheckChannel, c.receiveFrame)
	n.Engine.OnLoss(c.onLoss)
	return c, nil
}

func (c *Checker) nextSerial() uint64 {
	c.serial++
	return c.serial
}

// inJob reports whether a peer has a checker. Those of other jobs may not.
func (c *Checker) inJob(peer int) bool { return peer < c.network.Place.Size }

// isBroken reports whether the members of a communicator may have stopped making the same calls, and rightly so.
func (c *Checker) isBroken(context uint64) bool {
	return c.engine.Lost(engine.AnyPeer) != nil || c.process.Troubled() && c.process.IsRevoked(contextid.OfComm(context))
}

func (c *Checker) commLabel(context uint64) string {
	if c.process.IsPrivate(context) {
		return "a window or file"
	}
	if label, ok := c.process.CommLabel(context); ok {
		return label
	}
	return "a communicator that has been freed"
}
