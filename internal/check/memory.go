package check

import (
	"slices"

	"mpigo/internal/check/finding"
	"mpigo/internal/check/span"
	"mpigo/internal/check/variable"
	"mpigo/internal/datatype"
	"mpigo/internal/engine"
	"mpigo/internal/symbol"
)

// A Program is the C or Fortran code around a process. Its methods are called on the thread of the call at hand.
type Program interface {
	// Block returns the block of the heap that holds an address. From then on its end is told to MemoryFreed.
	Block(address int) (Block, bool)
	// Sanitized reports whether the program has AddressSanitizer, and Poisoned the first address of a span that it forbids, or 0.
	Sanitized() bool
	Poisoned(span.Span) int
	// Frames returns the frame that has made the call, and the one that holds an address. Each is zero if unknown.
	Frames(address int) (calling, holding variable.Frame)
	// IsDead reports whether an address is on the thread's stack, beyond the frames that exist.
	IsDead(address int) bool
	// FlushOutput writes out what the program has printed.
	FlushOutput()
}

// A Block is memory from malloc or the like.
type Block struct {
	span.Span
	Procedure string  // that has made it, or freed it
	From      uintptr // the return address of that call
}

func (c *Checker) aside(b Block, does string) part {
	return part{c.CallerAt(b.Procedure, b.From, symbol.Source{}), c.rank, say("%s", does), true}
}

func (c *Checker) inCallOfC() bool { return c.program != nil && !c.engine.InBackground() }

func (c *Checker) isDead(address int) bool { return c.inCallOfC() && c.program.IsDead(address) }

// MemoryFreed reports the operations and windows that still had a block when the program freed it.
func (c *Checker) MemoryFreed(b Block) {
	for use := range c.claims {
		for k := range c.claims[use].Overlapping(b.Span) {
			whole := span.OfPieces([]span.Span{b.Span})
			if _, found := k.footprint.Common(&whole); found && !k.spoiled {
				k.spoiled = true
				c.report(finding.FreedMemory, say("the buffer of an operation was freed before that was complete"),
					c.own(k.caller, "%v it", k.use), c.aside(b, "frees it"))
			}
		}
	}
	for _, w := range c.windows {
		w.memoryFreed(b)
	}
}

// Touches checks a buffer that the call at hand is done with when it returns.
func (c *Checker) Touches(b datatype.Buffer, use Use) {
	c.dropClaim(c.claim(usage{b, use}, c.caller()))
}

// Spans checks only that memory of the call at hand exists, such as an array among its arguments.
func (c *Checker) Spans(b datatype.Buffer) {
	if b.Size() > 0 {
		c.inspect(usage{b, Reads}, c.caller())
	}
}

// isDue thins out the dear checks: a place gets them at first, for each buffer that is larger than any before, and then now and again.
func (caller *Caller) isDue(size int) bool {
	const first, interval = 64, 61
	caller.visits++
	due := caller.visits <= first || caller.visits%interval == 0 || size > caller.largest
	caller.largest = max(caller.largest, size)
	return due
}

// inspect checks a buffer that is not empty against the memory that it lies in, and returns false if it overruns that.
func (c *Checker) inspect(u usage, caller *Caller) (fits bool) {
	footprint, due := footprintOf(u.Buffer), caller.isDue(u.Size())
	if due && u.use != Reads && !u.Type.Ascending(u.Count) {
		if address, found := footprint.Repeated(); found {
			c.report(finding.BufferOverlap, say("the datatype of a buffer that is written names the byte at offset %d twice", address-addressOf(u.Buffer)),
				c.own(caller, "writes it"))
		}
	}
	if !c.inCallOfC() {
		return true
	}
	first := addressOf(u.Buffer) + u.Type.Displacement(0)
	if block, found := c.program.Block(first); found && overruns(u.Buffer, block.Span) {
		c.reportOverrun(u, caller, block.Span, say("a block of the heap"), c.aside(block, "made the block"))
		return false
	}
	return !due || c.inspectVariables(u, caller, first) && c.inspectPoison(&footprint, u, caller)
}

// overruns spares a datatype that may join several variables by their addresses.
func overruns(b datatype.Buffer, room span.Span) bool {
	return !room.Contains(footprintOf(b).Span) && (room.Contains(footprintOf(b.Items(0, 1)).Span) || !hasAddresses(b.Type))
}

func hasAddresses(t *datatype.Type) bool {
	contents := t.Contents()
	switch contents.Combiner {
	case datatype.CombinerStruct, datatype.CombinerHindexed, datatype.CombinerHindexedBlock, datatype.CombinerHvector:
		return true
	}
	return slices.ContainsFunc(contents.Types, hasAddresses)
}

func (c *Checker) reportOverrun(u usage, caller *Caller, room span.Span, what phrase, more ...part) {
	used := footprintOf(u.Buffer).Span
	does := c.own(caller, "takes %d of %v, from byte %d to byte %d", u.Count, u.Type, used.Low-room.Low, used.High-room.Low)
	c.report(finding.BufferOverrun, say("a buffer runs past %v, which has %d bytes", what, room.High-room.Low), append([]part{does}, more...)...)
}

func (c *Checker) inspectPoison(footprint *span.Footprint, u usage, caller *Caller) (fits bool) {
	if !c.program.Sanitized() {
		return true
	}
	for _, piece := range footprint.Pieces() {
		if address := c.program.Poisoned(piece); address > 0 {
			c.report(finding.BufferOverrun, say("a buffer runs into memory that AddressSanitizer knows to be no variable's, or freed"),
				c.own(caller, "takes %d of %v, of which byte %d is the first such", u.Count, u.Type, address-addressOf(u.Buffer)))
			return false
		}
	}
	return true
}

// inspectVariables compares a buffer with the variables that it lies in or, if there are none, with those that point to it.
// Several may, and one that suits is enough. It returns false if the buffer overruns them.
func (c *Checker) inspectVariables(u usage, caller *Caller, first int) (fits bool) {
	if caller.pc == 0 || !c.variables.Describes(caller.pc) {
		return true
	}
	calling, holding := c.program.Frames(first)
	if holding.PC == 0 {
		holding = calling
	}
	if holding.PC == 0 {
		return true
	}
	var holders []variable.Object
	for o := range c.variables.Visible(holding) {
		if o.Address <= first && first < o.Address+o.Type.Size {
			holders = append(holders, o)
		}
	}
	if holders == nil {
		c.inspectTypes(u, caller, c.pointersTo(addressOf(u.Buffer), calling), true)
		return true
	}
	if !slices.ContainsFunc(holders, func(o variable.Object) bool { return !overruns(u.Buffer, spanOf(o)) }) {
		c.reportOverrun(u, caller, spanOf(holders[0]), say("the variable %s (%s)", holders[0].Name, holders[0].Type.Name))
		return false
	}
	c.inspectTypes(u, caller, holders, false)
	return true
}

func spanOf(o variable.Object) span.Span {
	return span.Span{Low: o.Address, High: o.Address + o.Type.Size}
}

// pointersTo returns the memory at an address as each of a frame's pointers to it sees that.
func (c *Checker) pointersTo(address int, frame variable.Frame) (targets []variable.Object) {
	if frame.PC == 0 || address == 0 {
		return nil
	}
	engine.Try(func() {
		for o := range c.variables.Visible(frame) {
			if o.Type.Class == variable.Pointer && pointerAt(o.Address) == address {
				targets = append(targets, o.Target(address))
			}
		}
	})
	return targets
}

func (c *Checker) inspectTypes(u usage, caller *Caller, objects []variable.Object, pointedTo bool) {
	var misfit *variable.Misfit
	var object variable.Object
	for _, o := range objects {
		// A pointer may be to a header, with other data behind.
		repeats := pointedTo && (u.Type.Extent() == o.Type.Size || u.Type.Element() != nil && o.Type.Class != variable.Struct)
		m := o.Misfit(addressOf(u.Buffer), u.Count, u.Type, repeats)
		if m == nil {
			return
		}
		if misfit == nil || m.Harmless {
			misfit, object = m, o
		}
	}
	if misfit == nil {
		return
	}
	kind, what := finding.BufferType, say("the variable %s", object.Name)
	if misfit.Harmless {
		kind = finding.Habit
	}
	if pointedTo {
		what = say("the memory that %s points to", object.Name)
	}
	c.report(kind, say("a buffer is not of the type that its datatype says"),
		c.own(caller, "expects %v at byte %d of %v, where there is %s", misfit.Basic, misfit.Offset, what, misfit.Found))
}
