package check

import (
	"cmp"
	"maps"
	"slices"

	"mpigo/internal/check/finding"
	"mpigo/internal/check/wire"
	"mpigo/internal/engine"
	"mpigo/internal/mpierr"
	"mpigo/internal/tool"
)

type ending struct {
	begun     bool // the collectives from here on are the library's own
	gathering bool // findings wait for the summary
	over      bool // the summary has been printed, or left to the collector
	pings     int  // that have no answer yet
	goodbyes  int  // in the collector
}

// Finalizing is called in every rank once all are in MPI_Finalize. It looks for what the program has left
// undone, unless a session may still finish that, and has the collector print the summary.
func (c *Checker) Finalizing(sessionsRemain bool, barrier func() error) error {
	c.ending.begun = true
	c.ending.gathering = true
	c.pingAll()
	c.awaitPings()
	if err := barrier(); err != nil { // now every note has arrived
		return err
	}
	if !sessionsRemain {
		c.reportUnfinished()
	}
	if !sessionsRemain && !c.process.Troubled() {
		c.reportUnreceived()
		c.reportUnmet()
	}
	c.sayGoodbye()
	c.awaitPings()
	err := barrier()
	c.conclude()
	return err
}

// pingAll asks each correspondent for an answer, which shows that it has had all notes before.
func (c *Checker) pingAll() {
	for _, peer := range slices.Sorted(maps.Keys(c.notes.peers)) {
		c.ending.pings++
		c.note(peer, pingTopic).send()
	}
}

func (c *Checker) awaitPings() {
	c.engine.Await(func() bool { return c.ending.pings == 0 || c.engine.Lost(engine.AnyPeer) != nil },
		func() []engine.Need { return []engine.Need{{Verb: "hear from the checker of", Peer: c.engine.Peer(0)}} })
}

// sayGoodbye passes on the counts, and pings the collector.
func (c *Checker) sayGoodbye() {
	r := &c.reporter
	r.mu.Lock()
	defer r.mu.Unlock()
	silenced := 0
	for _, f := range r.order {
		if f.silenced {
			silenced += f.Count
		} else if f.Count > 0 {
			c.publish(f, false)
		}
	}
	if c.collects() || !c.mayReachAll() {
		r.ledger.Silenced += silenced
		return
	}
	n := c.note(c.succession.collector, goodbyeTopic)
	n.Ints(silenced)
	n.send()
	c.ending.pings++
}

func (c *Checker) onGoodbye(from int, r *wire.Reader) {
	c.reporter.mu.Lock()
	defer c.reporter.mu.Unlock()
	c.reporter.ledger.Silenced += r.Int()
	c.ending.goodbyes++
	c.note(from, pongTopic).send()
}

// conclude prints the summary in the collector, and in any rank that has had to keep findings.
func (c *Checker) conclude() {
	r := &c.reporter
	r.mu.Lock()
	defer r.mu.Unlock()
	c.ending.over = true
	c.show(finding.Note)
	if c.collects() || r.ledger.Count(finding.Error)+r.ledger.Count(finding.Warning)+r.ledger.Count(finding.Note) > 0 {
		tool.Complain("%s", r.ledger.Summary())
	}
}

// Exiting is for a process that ends without Finalizing: it has had only sessions, has left out MPI_Finalize, or may survive others.
// The ranks wait a little for each other, so that there is one report if they end together.
func (c *Checker) Exiting(unfinalized bool) {
	if c.ending.over {
		return
	}
	c.ending.gathering = true
	if unfinalized {
		c.report(finding.MissingFinalize, say("the program exits without MPI_Finalize"), c.own(c.caller(), "is its last call"))
	} else {
		c.reportUnfinished()
	}
	c.sayGoodbye()
	if c.collects() && c.mayReachAll() {
		c.awaitBriefly(func() bool { return c.ending.goodbyes >= c.network.Place.Size-1-len(c.engine.Losses()) })
	}
	c.awaitBriefly(func() bool { return c.ending.pings == 0 })
	if c.ending.pings > 0 {
		c.keepAll()
	}
	c.conclude()
}

// keepAll enters this rank's findings in its own ledger, since the collector has not answered.
func (c *Checker) keepAll() {
	r := &c.reporter
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, f := range r.order {
		if !f.silenced && !f.printedHere {
			f.Count = 1
			r.ledger.Add(&f.Finding)
		}
	}
}

// Verdict returns an error in a rank that has printed one.
func (c *Checker) Verdict() error {
	c.reporter.mu.Lock()
	defer c.reporter.mu.Unlock()
	if c.reporter.ledger.Count(finding.Error) > 0 {
		return mpierr.Other.New("the check has found errors")
	}
	return nil
}

// Made notes an object that the program has to free. The key is anything that names it.
func (c *Checker) Made(key any) {
	if c.objects[key] == nil {
		c.objects[key] = c.caller()
	}
}

// Freed undoes Made.
func (c *Checker) Freed(key any) { delete(c.objects, key) }

func (c *Checker) reportUnfinished() {
	operations := slices.SortedFunc(maps.Values(c.operations), func(a, b *Operation) int { return cmp.Compare(a.serial, b.serial) })
	for _, o := range operations {
		if o.request.Active() {
			c.report(finding.PendingRequest, say("a request was never completed"), c.own(o.caller, "made it"))
		} else {
			c.report(finding.Leak, say("a persistent request was never freed"), c.own(o.caller, "made it"))
		}
	}
	for _, w := range c.windows {
		w.judgeFreed(false)
	}
	for _, caller := range slices.SortedFunc(maps.Values(c.objects), func(a, b *Caller) int { return cmp.Compare(a.number, b.number) }) {
		c.report(finding.Leak, say("an object was never freed"), c.own(caller, "made it"))
	}
}
