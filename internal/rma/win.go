// Package rma is MPI's one-sided communication: windows, and the memory that suits them.
//
// An operation reaches its target in one of three ways: by loads and stores if the target's
// memory is mapped here, by the kernel's copy if it is private memory on this host, and
// otherwise by active messages, which the target serves whenever it is inside MPI. Accumulates
// take the same locks whichever way they come, so they are atomic when the ways meet.
package rma

import (
	"cmp"
	"unsafe"

	"mpigo/internal/check"
	"mpigo/internal/engine"
	"mpigo/internal/mpi"
	"mpigo/internal/mpierr"
	"mpigo/internal/shmem"
	"mpigo/runtime/info"
)

// A Flavor says how a window was made.
type Flavor int

// The flavours.
const (
	Created Flavor = 311 + iota
	Allocated
	Dynamic
	Shared
)

// A Win is a window: memory that each rank of a group opens to the others.
type Win struct {
	mpierr.Handled

	comm    *mpi.Comm // private to the window
	engine  *engine.Engine
	service *service
	flavor  Flavor
	targets []target // by rank
	self    *target

	epoch     epoch
	locks     int       // calls of Lock that await their Unlock
	started   []*target // the group of the last Start
	exposure  exposure
	contacted []*outbox // of the targets that were ever sent an operation
	calls     uint      // counts towards the next poll
	looks     uint      // and towards the next yield
	plain     plainAccumulate
	tainted   bool          // an origin has died while it held this rank's exclusive lock
	checked   *check.Window // nil unless the process is checked

	memory      windowMemory
	neighbours  []shmem.Doorbell // of the other ranks that share locks with this one
	attachments attachments
	ranks       map[*engine.Peer]int // made when a group is first translated
	hints       *info.Info
	attributes  mpi.Attributes
	name        string
}

// A target is what this rank knows of one rank's part of the window.
type target struct {
	rank       int
	size, unit int
	view       unsafe.Pointer // the memory as this process sees it, if it does
	mapped     bool           // operations go through view
	short      bool           // and may take the short ways, which a checker does not see
	kernel     bool           // the kernel may copy to and from it
	open       bool           // it is locked by this rank, or in the group of its Start
	locking    bool           // a thread waits in Lock
	held       LockType       // 0 if no lock was really taken
	control    *control       // nil if only messages reach it
	directory  *directory     // of a dynamic window with a control

	peer     *engine.Peer
	hostRank int
	address  int // of the memory in its own process

	posts   int // calls of Post there that no Start here has matched
	verdict verdict
	gone    error   // it has freed the window without this rank
	out     *outbox // nil until something is sent
	in      *inbox  // nil until something arrives
}

// A control is the state that all who reach a target directly share. Locking a window and
// accumulating into it do not disturb each other's cache lines.
type control struct {
	lock      windowLock
	_         [2*shmem.LineSize - unsafe.Sizeof(windowLock{})]byte
	stripes   stripeLocks
	directory stripeLocks // its first guards a dynamic window's
	_         [2*shmem.LineSize - 2*unsafe.Sizeof(stripeLocks{})]byte
}

// Base returns the start of this rank's memory; nil in a dynamic window.
func (w *Win) Base() unsafe.Pointer { return w.self.view }

// Size returns the bytes of this rank's memory; 0 in a dynamic window.
func (w *Win) Size() int { return w.self.size }

// DispUnit returns the bytes that one step of a displacement into this rank's memory stands for.
func (w *Win) DispUnit() int { return w.self.unit }

// Flavor returns how the window was made.
func (w *Win) Flavor() Flavor { return w.flavor }

// Group returns the processes that share the window.
func (w *Win) Group() *mpi.Group { return w.comm.Group() }

// Name returns what SetName was last given.
func (w *Win) Name() string { return w.name }

// SetName labels the window in this process.
func (w *Win) SetName(name string) { w.name = name }

// Attributes returns the values cached on the window.
func (w *Win) Attributes() *mpi.Attributes { return &w.attributes }

// A Segment is one rank's memory, as this process can load from it and store to it.
type Segment struct {
	Base           unsafe.Pointer
	Size, DispUnit int
}

// SharedQuery returns a rank's memory, with size 0 if this process cannot reach it directly.
// For mpi.ProcNull it returns the first that is not empty.
func (w *Win) SharedQuery(rank int) (Segment, error) {
	if w.flavor == Dynamic {
		return Segment{}, mpierr.RMAFlavor.New("a dynamic window has no memory of its own to share")
	}
	if rank == mpi.ProcNull {
		for i := range w.targets {
			if s := w.targets[i].segment(); s.Size > 0 {
				return s, nil
			}
		}
		rank = 0
	}
	t, err := w.target(rank)
	if err != nil {
		return Segment{}, err
	}
	if t.size == 0 && !w.memory.contiguous {
		return Segment{DispUnit: t.unit}, nil
	}
	return t.segment(), nil
}

func (t *target) segment() Segment {
	if t.view == nil {
		return Segment{DispUnit: t.unit}
	}
	return Segment{t.view, t.size, t.unit}
}

// direct reports whether, in the present epoch, a put or a get on a target is no more than a copy.
func (w *Win) direct(t *target) bool {
	return t.short && (w.epoch == lockedAll || t.open || w.epoch == fenceInUse)
}

// Direct returns a rank's memory if, in the present epoch, a put or a get on it is a copy and a flush a fence.
func (w *Win) Direct(rank int) (Segment, bool) {
	if uint(rank) >= uint(len(w.targets)) || !w.direct(&w.targets[rank]) {
		return Segment{}, false
	}
	return w.targets[rank].segment(), true
}

func (w *Win) target(rank int) (*target, error) {
	if uint(rank) >= uint(len(w.targets)) {
		return nil, w.badRank(rank)
	}
	return &w.targets[rank], nil
}

func (w *Win) badRank(rank int) error {
	return cmp.Or(w.CheckLive(), mpierr.Rank.New("target %d is not among the window's ranks, 0 to %d", rank, len(w.targets)-1))
}

// Calls that need nobody else still serve the others now and then.
const (
	callsPerPoll  = 8
	looksPerYield = 16
)

func (w *Win) poll() {
	w.calls++
	if w.calls%callsPerPoll == 0 {
		w.engine.Progress()
	}
}

// pollAndYield makes progress now and then, for a call that a program may repeat until another rank has acted.
// On a crowded host that rank may need this core, so it also yields.
func (w *Win) pollAndYield() {
	w.poll()
	w.looks++
	if w.looks%looksPerYield == 0 {
		w.engine.Idle()
	}
}

// await drives progress until something that only the target can bring about, or its loss.
func (w *Win) await(verb string, t *target, reached func() bool) {
	w.engine.Await(func() bool { return reached() || t.failure() != nil }, func() []engine.Need { return []engine.Need{{Verb: verb, Peer: t.peer}} })
}

func anybody(verb string) func() []engine.Need {
	return func() []engine.Need { return []engine.Need{{Verb: verb}} }
}

// Process returns the process that the window belongs to.
func (w *Win) Process() *mpi.Process { return w.comm.Process() }
