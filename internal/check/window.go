package check

import (
	"slices"
	"strings"
	"unsafe"

	"mpigo/internal/check/finding"
	"mpigo/internal/check/signature"
	"mpigo/internal/check/span"
	"mpigo/internal/datatype"
	"mpigo/internal/reduce"
)

// Assertions are those of package rma.
type Assertions int

// The assertions.
const (
	NoCheck Assertions = 1024 << iota
	NoPrecede
	NoPut
	NoStore
	NoSucceed
)

func (a Assertions) String() string {
	var names []string
	for i, name := range []string{"NOCHECK", "NOPRECEDE", "NOPUT", "NOSTORE", "NOSUCCEED"} {
		if a&(NoCheck<<i) != 0 {
			names = append(names, "MPI_MODE_"+name)
		}
	}
	if names == nil {
		return "none of them"
	}
	return strings.Join(names, " and ")
}

// AllTargets stands for every rank of a window.
const AllTargets = -1

// A Window checks one rank's use of a window.
type Window struct {
	checker *Checker
	team    *Team
	freed   [][]part  // of the regions that were freed, until it is known whether the window is used again
	regions []*region // of the program's memory

	origins  map[int]*origin // by target; those with operations that are not complete
	followed int             // operations among them
	issuer   *Caller         // of the first operation since the last fence, if that is in its epoch
	fences   int
	exposed  exposures

	era, sentInEra int
}

type region struct {
	span.Span
	caller *Caller
	gone   bool
}

// An origin is this rank's operations on one target.
type origin struct {
	accesses []*access
	tree     span.Tree[*access]
	claims   []*claim
	settled  int // how many of the accesses are complete at the origin
}

// mostFollowed bounds the memory for an epoch that never ends. Later operations are compared with these, but not kept.
const mostFollowed = 1 << 14

// NewWindow returns the checker of a window, whose private communicator has this team.
func (c *Checker) NewWindow(team *Team) *Window {
	w := &Window{checker: c, team: team, origins: map[int]*origin{}}
	c.windows[team.Context] = w
	return w
}

// Attach is told of memory that the program gives the window.
func (w *Window) Attach(base unsafe.Pointer, size int) {
	if size <= 0 {
		return
	}
	c, b := w.checker, datatype.Buffer{Base: base, Count: size, Type: datatype.Byte}
	r := &region{Span: footprintOf(b).Span, caller: c.caller()}
	w.regions = append(w.regions, r)
	if !isMapped(r.Span) {
		r.gone = true
		c.report(finding.BufferOverrun, say("the memory of a window does not exist"), c.own(r.caller, "gives %d bytes at %#x", size, r.Low))
		return
	}
	c.Spans(b)
}

// Detach undoes Attach.
func (w *Window) Detach(base unsafe.Pointer) {
	w.judgeFreed(false)
	w.checkRegions()
	w.regions = slices.DeleteFunc(w.regions, func(r *region) bool { return r.Low == addressOf(datatype.Buffer{Base: base}) })
}

func (w *Window) memoryFreed(b Block) {
	c := w.checker
	for _, r := range w.regions {
		if !r.gone && r.Overlaps(b.Span) {
			r.gone = true
			w.freed = append(w.freed, []part{c.own(r.caller, "gave it to the window"), c.aside(b, "frees it")})
		}
	}
}

// judgeFreed reports the memory that has been freed. That does no harm if the window is only given up afterwards.
func (w *Window) judgeFreed(usedAgain bool) {
	c := w.checker
	for _, parts := range w.freed {
		if usedAgain {
			c.report(finding.FreedMemory, say("the memory of a window was freed while the window is in use"), append(parts, c.own(c.caller(), "uses the window"))...)
		} else {
			c.report(finding.Habit, say("the memory of a window was freed before the window"), parts...)
		}
	}
	w.freed = nil
}

// checkRegions looks at the first few, since a dynamic window may have many.
func (w *Window) checkRegions() {
	c := w.checker
	for _, r := range w.regions[:min(len(w.regions), 8)] {
		if !r.gone && c.isDead(r.Low) {
			r.gone = true
			c.report(finding.FreedMemory, say("the memory of a window has ceased to exist, as a function's variable does when that returns"),
				c.own(r.caller, "gave it to the window"), c.own(c.caller(), "still has the window"))
		}
	}
}

// An Access is a one-sided operation whose arguments the library has accepted.
type Access struct {
	Target, Offset, Count int // Offset is in bytes
	Type                  *datatype.Type
	Origin, Compare       datatype.Buffer // those that the call lacks or ignores are zero
	Result                datatype.Buffer
	Op                    *reduce.Op // nil for a put or a get
	Epoch                 Epoch
}

// An Epoch says how an access is synchronised.
type Epoch int

// The epochs.
const (
	Fenced Epoch = iota
	Started
	SharedLock
	ExclusiveLock
)

// Refused is given the buffers of an operation that the library refuses. One of them may be the cause.
func (w *Window) Refused(buffers ...datatype.Buffer) {
	for _, b := range buffers {
		if b.ObviouslyValid() {
			w.checker.Spans(b)
		}
	}
}

// An Issued operation is one that Issue has seen.
type Issued struct {
	window *Window
	access *access
	claims []*claim
}

// Issue is called before an operation is carried out, and Performed after.
func (w *Window) Issue(a Access) *Issued {
	c := w.checker
	caller := c.caller()
	if a.Epoch == Fenced && w.issuer == nil {
		w.issuer = caller
	}
	w.compareTypes(a, caller)
	o := w.origins[a.Target]
	if o == nil {
		o = new(origin)
		w.origins[a.Target] = o
	}
	issued := &Issued{window: w, access: c.accessOf(a, caller), claims: c.claimAll(usesOfAccess(a), caller)}
	if issued.access.writes && !a.Type.Ascending(a.Count) {
		if offset, found := issued.access.footprint.Repeated(); found {
			c.report(finding.BufferOverlap, say("the target datatype names byte %d of the window twice", offset), c.own(caller, "writes it"))
		}
	}
	c.findConflict(&o.tree, issued.access, int(w.team.Local[a.Target]), atOrigin)
	if w.followed < mostFollowed {
		w.followed++
		issued.access.node = o.tree.Insert(issued.access.footprint.Span, issued.access)
		o.accesses = append(o.accesses, issued.access)
		o.claims = append(o.claims, issued.claims...)
	}
	return issued
}

func usesOfAccess(a Access) (uses []usage) {
	for _, u := range [...]usage{{a.Origin, Reads}, {a.Compare, Reads}, {a.Result, receives}} {
		if u.Type != nil {
			uses = append(uses, u)
		}
	}
	return uses
}

// Performed is called when the operation's result, if it has one, is in its buffer.
func (i *Issued) Performed() {
	for _, k := range i.claims {
		if k.use == receives {
			i.window.checker.fill(k)
			k.seal()
		}
		if i.access.node == nil {
			i.window.checker.dropClaim(k)
		}
	}
}

// Attach has a request complete the operation at its origin.
func (i *Issued) Attach(o *Operation, target int) {
	o.onDone = func() {
		for _, k := range i.claims {
			i.window.checker.endClaim(k)
		}
		if from := i.window.origins[target]; from != nil {
			i.window.settle(from, i.access)
		}
	}
}

func (w *Window) compareTypes(a Access, caller *Caller) {
	c, there, room := w.checker, signature.Of(a.Type), a.Count*a.Type.Size()
	if a.Origin.Type != nil {
		here := signature.Of(a.Origin.Type)
		if d := signature.Compare(here, there, a.Origin.Size()); d != nil {
			c.reportDifference(d, c.own(caller, "has %s at the origin, and %s at the target", here.Describe(a.Origin.Size()), there.Describe(room)))
		}
	}
	if a.Result.Type != nil {
		here := signature.Of(a.Result.Type)
		if d := signature.Compare(there, here, room); d != nil {
			c.reportDifference(d, c.own(caller, "has %s at the target, and %s at the origin", there.Describe(room), here.Describe(a.Result.Size())))
		}
	}
	if a.Op != nil {
		c.checkOperation(a.Op, a.Type.Element(), caller)
	}
}

func (w *Window) eachOrigin(target int, visit func(target int, o *origin)) {
	if o := w.origins[target]; o != nil {
		visit(target, o)
	} else if target == AllTargets {
		for target, o := range w.origins {
			visit(target, o)
		}
	}
}

// CompleteLocally is called when the operations on a target, or on AllTargets, are complete at the origin.
func (w *Window) CompleteLocally(target int) {
	w.eachOrigin(target, func(_ int, o *origin) {
		for _, k := range o.claims {
			w.checker.endClaim(k)
		}
		for _, a := range o.accesses[o.settled:] {
			w.settle(o, a)
		}
		o.claims, o.settled = nil, len(o.accesses)
	})
}

// settle notes that an access is complete at its origin. One that has fetched is then complete at its target too.
func (w *Window) settle(o *origin, a *access) {
	if a.fetches && a.node != nil {
		w.checker.era.informed = true
		o.tree.Remove(a.node)
		a.node = nil
	}
}

// Complete is called before the operations on a target, or on AllTargets, are completed there too.
func (w *Window) Complete(target int) {
	w.CompleteLocally(target)
	w.eachOrigin(target, func(target int, o *origin) {
		w.sendAccesses(target, o.accesses)
		w.followed -= len(o.accesses)
		for _, a := range o.accesses {
			a.node = nil
		}
		delete(w.origins, target)
	})
}

// Fence is called before a fence.
func (w *Window) Fence(assert Assertions) {
	c := w.checker
	w.Synchronizes(assert, NoStore|NoPut|NoPrecede|NoSucceed)
	if assert&NoPrecede != 0 && w.issuer != nil {
		c.report(finding.RMAAssertion, say("a fence with MPI_MODE_NOPRECEDE completes an operation"), c.own(c.caller(), "asserts that"), c.own(w.issuer, "came before it"))
	}
	w.Complete(AllTargets)
	w.issuer = nil
	w.fences++
	w.exposed.open(epochKey{Fenced, w.fences}, assert, c.caller())
	w.team.purpose = &purpose{"MPI_Win_fence", int(assert & (NoPrecede | NoSucceed))}
}

// Post is called when this rank opens its memory to a group.
func (w *Window) Post(assert Assertions) {
	w.Synchronizes(assert, NoCheck|NoStore|NoPut)
	w.exposed.open(epochKey{Started, 0}, assert, w.checker.caller())
}

// Synchronizes is called for a call that opens an epoch, with the assertions that it takes.
func (w *Window) Synchronizes(assert, allowed Assertions) {
	w.judgeFreed(true)
	w.checkRegions()
	if assert&^allowed != 0 {
		w.checker.Habit("the call does not take the assertion %v", assert&^allowed)
	}
}

// Learns is called for a call by which this rank may learn what another has done.
func (w *Window) Learns() {
	w.judgeFreed(true)
	w.checker.era.informed = true
}

// Habit is Checker.Habit.
func (w *Window) Habit(text string) { w.checker.Habit("%s", text) }

// Freeing is called before the window's last barrier, and Freed after it.
func (w *Window) Freeing() {
	w.judgeFreed(false)
	w.checkRegions()
	w.team.purpose = &purpose{name: "MPI_Win_free"}
}

// Freed takes in the accesses that have been announced so far.
func (w *Window) Freed() {
	w.checker.engine.Progress()
	delete(w.checker.windows, w.team.Context)
}
