package mpi

import (
	"mpigo/internal/check"
	"mpigo/internal/coll"
	"mpigo/internal/contextid"
	"mpigo/internal/engine"
	"mpigo/internal/network"
)

// This file joins a process to its checker. Where there is none, each hook costs a test for nil.

// Checker returns the process's checker, or nil.
func (p *Process) Checker() *check.Checker { return p.checker }

// startChecker comes before any peer can be reached, since its notes may then arrive.
func (p *Process) startChecker(n *network.Network) (err error) {
	program, _ := p.program.(check.Program)
	p.checker, err = check.Start(checkedProcess{watchedProcess{p}}, program, n, p.settings, p.fail)
	if p.checker != nil {
		p.observers = append(p.observers, p.checker)
	}
	return err
}

type checkedProcess struct{ watchedProcess }

func (p checkedProcess) CommLabel(context uint64) (label string, ok bool) {
	if c := p.comms[context]; c != nil {
		return watchedComm{c}.Label(), true
	}
	return "", false
}

func (p checkedProcess) IsPrivate(context uint64) bool {
	c := p.comms[context]
	return c != nil && c.checked != nil && c.checked.Private
}

func (p checkedProcess) IsRevoked(context uint64) bool {
	c := p.comms[context]
	return c != nil && c.revoked
}

func (p checkedProcess) Troubled() bool { return p.survival != nil && p.survival.Troubled() }

// finishCheck is the checker's part of Finalize.
func (p *Process) finishCheck() error {
	if p.checker == nil || p.Survives() { // then a rank may yet die, and the checker ends with the process, with time limits
		return nil
	}
	return p.checker.Finalizing(p.users.Load() > 1, p.newChannel(p.world.local, p.world.local, contextid.Derive(finalContext, 1)).Barrier)
}

// verdict fails a Go program. A C program's Finalize succeeds, and its exit status is changed instead.
func (p *Process) verdict() error {
	if p.checker == nil || p.program != nil {
		return nil
	}
	return p.checker.Verdict()
}

// CheckedTeam returns the checker of the communicator's collectives, in a process that is checked.
func (c *Comm) CheckedTeam() *check.Team {
	if c.checked == nil {
		members := check.Members{Context: c.context, Rank: c.Rank(), Local: c.local.peers, First: c.first}
		if c.IsInter() {
			members.Remote = c.remote.peers
		}
		c.checked = c.process.checker.NewTeam(members)
	}
	return c.checked
}

// countsLeaks is true in a Go program that is checked. In C, leaks are counted by their handles.
func (p *Process) countsLeaks() bool { return p.checker != nil && p.program == nil }

// newFreshRequest makes a request that is not from the pool, as all are in a process that is checked.
func (p *Process) newFreshRequest() *Request {
	r := &Request{process: p}
	if p.checker != nil {
		r.checked, r.unusual = p.checker.NewOperation(r, &r.transfer), true
	}
	return r
}

// Checked returns what follows the request in a process that is checked, and otherwise nil.
func (r *Request) Checked() *check.Operation { return r.checked }

// Completed returns a request for an operation that was complete when it started.
func (p *Process) Completed() *Request {
	if p.checker != nil {
		return p.newTransfer(nil, sendRole)
	}
	return p.Sent()
}

// startInspected starts a nonblocking collective, or prepares a persistent one, and tells the checker of it.
func (c *Comm) startInspected(call coll.Call, mode coll.Mode, hint func(string) (string, bool)) (*Request, error) {
	team := c.collectives()
	call.CloneArrays()
	var meeting *check.Meeting
	if x := team.Describe(call, mode); x != nil {
		meeting = c.CheckedTeam().Enter(x)
	}
	var operation Operation
	if mode == coll.Persistent {
		run, err := team.Prepare(&call, hint)
		if err != nil {
			return nil, err
		}
		operation = persistentCollective{nonblockingCollective{run}}
	} else {
		run, err := team.Start(&call)
		if err != nil {
			return nil, err
		}
		operation = heldCollective{nonblockingCollective{run}, meeting}
	}
	r := c.process.NewRequest(c, operation)
	meeting.Attach(r.checked)
	return r, nil
}

// A heldCollective completes only once all ranks have started it.
type heldCollective struct {
	nonblockingCollective
	meeting *check.Meeting
}

func (h heldCollective) Done() bool { return h.Run.Done() && h.meeting.Over() }

func (h heldCollective) Needs() []engine.Need {
	if h.Run.Done() {
		return h.meeting.Needs()
	}
	return h.Run.Needs()
}
