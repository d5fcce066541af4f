package check

import "mpigo/internal/engine"

// A nonblocking collective writes its result at times that the checker does not see. But what changes between
// two calls of a C program, while the engine does nothing, is the program's work. The first such gap is watched.

type absence struct {
	results  []*claim // of the collectives that the latest call has started
	sealed   bool
	activity engine.Activity // when it returned
}

// Returning is called when a call of a C program has done its work.
func (c *Checker) Returning() {
	a := &c.absence
	if len(a.results) == 0 || a.sealed {
		return
	}
	activity, underWay := c.engine.Activity()
	a.activity = activity
	if underWay {
		a.results = nil
		return
	}
	a.sealed = true
	for _, k := range a.results {
		k.seal()
	}
}

// Entering is called before a call of a C program does any.
func (c *Checker) Entering() {
	a := &c.absence
	if !a.sealed {
		return
	}
	activity, underWay := c.engine.Activity()
	for _, k := range a.results {
		if activity == a.activity && !underWay {
			c.unseal(k, func() part { return c.own(c.caller(), "is the next call") })
		}
		k.sealed = 0
	}
	*a = absence{}
}

// watchResults is told of the claims of a collective that has been started.
func (c *Checker) watchResults(claims []*claim) {
	for _, k := range claims {
		if k.use == Writes && c.program != nil && !c.process.Threaded() {
			c.absence.results = append(c.absence.results, k)
		}
	}
}
