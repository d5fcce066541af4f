package mpi

import (
	"slices"
	"sync"
	"unsafe"

	"mpigo/internal/coll"
	"mpigo/internal/contextid"
	"mpigo/internal/datatype"
	"mpigo/internal/engine"
	"mpigo/internal/mpierr"
	"mpigo/internal/shmem"
	"mpigo/provider/shm"
	"mpigo/runtime/info"
)

// InPlace, as the base of a collective's buffer, says that the data is already in the other buffer.
var InPlace unsafe.Pointer = coll.InPlace

// Blocks are the buffers of a collective in which each rank has a block of its own size and place.
// The slices may be reused as soon as the call returns.
type Blocks struct {
	Base           unsafe.Pointer
	Counts, Displs []int
	Type           *datatype.Type   // for the v forms, whose Displs count its extents
	Types          []*datatype.Type // for the w forms, whose Displs count bytes
}

func (b Blocks) side() (s coll.Side) {
	b.writeTo(&s, datatype.Buffer{})
	return s
}

// writeTo makes s these blocks or, if there are none, the single one.
func (b *Blocks) writeTo(s *coll.Side, single datatype.Buffer) {
	if b == nil {
		s.Buffer = single
		return
	}
	s.Base, s.Type, s.Counts, s.Displs, s.Types = b.Base, b.Type, b.Counts, b.Displs, b.Types
}

func sharesOf(base unsafe.Pointer, counts []int, t *datatype.Type) coll.Side {
	return Blocks{Base: base, Counts: counts, Type: t}.side()
}

// Collectives returns what the collectives of all the process's communicators share, for tools
// that observe them. The process must have joined its job.
func (p *Process) Collectives() *coll.ProcessState {
	if p.collState == nil {
		p.collState = &coll.ProcessState{Engine: p.engine, Settings: p.settings, Reach: p.doorbellOf, Domain: sync.OnceValue(boundDomain)}
		p.collState.BreakFrom = func(context uint64, tag int32, cause error) { p.survival.BreakFrom(context, tag, cause) }
		p.updateCollState()
	}
	return p.collState
}

// updateCollState tells the collectives what is known of the host by now.
func (p *Process) updateCollState() {
	p.collState.Crowded = p.network.Crowded()
	if p.Shared() == nil || p.Survives() { // only messages can be refused when a rank has died
		return
	}
	p.collState.Arena, p.collState.HostRanks = p.Shared(), p.Shared().Ranks()
	if shm.KernelCopyAllowed(p.settings) {
		p.collState.ReadPeer = p.readPeer
	}
}

func (p *Process) doorbellOf(peer *engine.Peer) (*shmem.Doorbell, bool) {
	rank := p.HostRank(peer.ID)
	if rank < 0 {
		return nil, false
	}
	bell := p.Shared().Doorbell(rank)
	return &bell, true
}

func (p *Process) readPeer(peer *engine.Peer, address uint64, into []byte) error {
	return p.Shared().ReadPeer(p.HostRank(peer.ID), address, into)
}

func (c *Comm) collectives() *coll.Team {
	if c.team == nil {
		c.makeTeam()
	}
	return c.team
}

func (c *Comm) makeTeam() {
	var remote coll.Members
	if c.IsInter() {
		remote = c.remote
	}
	c.team = c.process.Collectives().NewTeam(c.context|contextid.Collective, c.local, remote, c.local.rank)
	c.team.ErrorsEndJob = c.errorsEndJob
	if c.process.checker != nil {
		c.team.Inspector = c.CheckedTeam()
	}
}

// errorsEndJob is never true in a Go program, which gets its errors as values.
func (c *Comm) errorsEndJob() bool {
	handler := c.Errhandler()
	return c.process.program != nil && (handler == nil || handler == mpierr.AreFatal || handler == mpierr.Abort)
}

// applyCollectiveHints forces the algorithms that keys such as mpigo_reduce_algorithm name.
func (c *Comm) applyCollectiveHints(hints *info.Info) {
	if hints != nil && slices.ContainsFunc(hints.Keys(), coll.IsHint) {
		c.collectives().ApplyHints(hints.Get)
	}
}

// releaseCollectives frees what the communicator's collectives hold. Those under way still finish.
func (c *Comm) releaseCollectives() {
	if c.team != nil {
		c.team.Release()
	}
}

// finalContext is for the last meeting of all ranks. Nobody can revoke it.
var finalContext = contextid.Named(contextid.World, "finalize")

// finishCollectives is the barrier of Finalize. It also reports calls that did not match and that
// nothing has caught since, unless a session may still have calls under way.
func (p *Process) finishCollectives() (mismatch, err error) {
	if p.Survives() {
		p.meetSurvivors()
	} else if err := unlessRecovering(p.world.collectives().Run(&coll.Call{Kind: coll.Barrier, Final: true})); err != nil {
		return nil, err
	}
	p.watch.Retire()
	if p.survival.Troubled() { // calls have been cut short, and notices may be on their way
		p.engine.Flush()
	} else if p.users.Load() == 1 {
		mismatch = p.world.collectives().FindUnreportedMismatch(func(context uint64) bool {
			return contextid.IsCollective(context) && contextid.OfComm(context) != finalContext
		})
	}
	// No rank may open a session and make new calls while another still looks.
	if !p.Survives() {
		err = p.newChannel(p.world.local, p.world.local, finalContext).Barrier()
	}
	if p.users.Load() == 1 {
		p.survival.StopSpreading()
	}
	return mpierr.On(p.world, mismatch), err
}

func (c *Comm) startCollective(call *coll.Call) (*Request, error) {
	if c.process.checker != nil {
		return c.startInspected(*call, coll.Nonblocking, nil)
	}
	run, err := c.collectives().Start(call)
	if err != nil {
		return nil, err
	}
	return c.process.NewRequest(c, nonblockingCollective{run}), nil
}

func (c *Comm) prepareCollective(call *coll.Call, hints *info.Info) (*Request, error) {
	if c.process.checker != nil {
		return c.startInspected(*call, coll.Persistent, hints.Get)
	}
	run, err := c.collectives().Prepare(call, hints.Get)
	if err != nil {
		return nil, err
	}
	return c.process.NewRequest(c, persistentCollective{nonblockingCollective{run}}), nil
}

type nonblockingCollective struct{ *coll.Run }

func (n nonblockingCollective) Result() (Status, error) { return EmptyStatus, n.Err() }

func (n nonblockingCollective) Release() error {
	n.Recycle()
	return nil
}

type persistentCollective struct{ nonblockingCollective }

func (p persistentCollective) Start() error {
	p.Launch()
	return nil
}
