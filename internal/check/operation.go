package check

import (
	"mpigo/internal/check/finding"
	"mpigo/internal/datatype"
	"mpigo/internal/engine"
)

// A Request is the program's handle on an Operation.
type Request interface {
	Active() bool
	Persistent() bool
}

// An Operation follows a request, from the call that makes it to the one that ends it.
type Operation struct {
	checker  *Checker
	request  Request
	transfer *engine.Request
	caller   *Caller
	serial   uint64

	wildcard   *pattern // of a receive from any source
	uses       []usage  // that each start claims; a send's or a receive's come from the engine instead
	claims     []*claim
	collective bool
	onDone     func()
	partitions []engine.Request
}

// A usage is a buffer, and what is done with it.
type usage struct {
	datatype.Buffer
	use Use
}

// NewOperation follows a new request. If that is a send or a receive, transfer is the engine's side of it.
func (c *Checker) NewOperation(request Request, transfer *engine.Request) *Operation {
	o := &Operation{checker: c, request: request, transfer: transfer, caller: c.caller(), serial: c.nextSerial(), wildcard: c.wildcards.take()}
	c.operations[transfer] = o
	return o
}

// Partitions gives the engine's side of a partitioned send or receive.
func (o *Operation) Partitions(transfers []engine.Request) {
	o.partitions = transfers
	for i := range transfers {
		o.checker.partitions[&transfers[i]] = o
	}
}

// Uses says that the operation reads or writes a buffer, at times that the checker does not see.
func (o *Operation) Uses(b datatype.Buffer, use Use) { o.adopt([]usage{{b, use}}) }

func (o *Operation) adopt(uses []usage) {
	o.uses = uses
	if o.request.Active() {
		o.Start()
	}
}

// Start is called each time that a persistent request is started.
func (o *Operation) Start() {
	o.claims = append(o.claims, o.checker.claimAll(o.uses, o.caller)...)
	if o.collective {
		o.checker.watchResults(o.claims)
	}
}

// Done is called when the program learns that the operation is complete, and so has its buffers back.
func (o *Operation) Done() {
	for _, k := range o.claims {
		o.checker.endClaim(k)
	}
	o.claims = nil
	if o.onDone != nil {
		o.onDone()
	}
}

// Complete is Done for a wait or a test, which also ends a request that is not persistent.
func (o *Operation) Complete() {
	o.Done()
	if !o.request.Persistent() {
		o.Forget()
	}
}

// Free is called when the program gives the request up.
func (o *Operation) Free(receives, collective bool) {
	c := o.checker
	switch {
	case !o.request.Active():
	case receives && !o.transfer.Cancelled:
		c.report(finding.Habit, say("an active receive is freed, so the program cannot learn when its data has come"),
			c.own(c.caller(), "frees it"), c.own(o.caller, "made it"))
	case collective:
		c.report(finding.Habit, say("the request of a nonblocking collective is freed, and not completed"),
			c.own(c.caller(), "frees it"), c.own(o.caller, "made it"))
	}
	o.Forget()
}

// Forget stops following the request. Its buffers are no longer watched, since nothing will say when they are free.
func (o *Operation) Forget() {
	for _, k := range o.claims {
		o.checker.dropClaim(k)
	}
	o.claims = nil
	delete(o.checker.operations, o.transfer)
	for i := range o.partitions {
		delete(o.checker.partitions, &o.partitions[i])
	}
}
