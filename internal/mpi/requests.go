package mpi

import "mpigo/internal/engine"

// These calls on many requests only find out which are done; Wait or Peek then gives each result.
// Nil and inactive requests are skipped.

// A wait for this many requests takes long enough that it need not see each at once.
const burstRequests = 8

// AwaitLeading waits until the first request is Ready, and returns how many are before the first that is not.
// It is for a caller that needs them all, and can complete the early ones while the later are on their way.
func (p *Process) AwaitLeading(requests []*Request) (ready int) {
	some := func() bool {
		ready = len(requests) - len(skipDone(requests))
		return ready > 0
	}
	if first := requests[0]; len(requests) < burstRequests && first != nil && first.role != operationRole {
		p.engine.WaitBriefly(&first.transfer)
	}
	if !some() {
		if len(requests) >= burstRequests && !p.engine.Progress() {
			p.backOff(requests[:min(len(requests), engine.LongestBurst)])
		}
		p.engine.Await(some, func() []engine.Need { return needsOf(requests) })
	}
	return ready
}

// backOff leaves a sender in peace if the first few requests each await a short message from it.
func (p *Process) backOff(requests []*Request) {
	first, messages := &requests[0].transfer.Envelope, 0
	for _, r := range requests {
		if r == nil || r.role != receiveRole || !r.transfer.AwaitsShortMessage() ||
			r.transfer.Envelope.Source != first.Source || r.transfer.Envelope.Context != first.Context {
			break
		}
		messages++
	}
	if c, ok := requests[0].owner.(*Comm); ok && messages > 1 && first.Source != AnySource {
		p.engine.BackOff(c.peer(int(first.Source)), messages)
	}
}

func needsOf(requests []*Request) (needs []engine.Need) {
	for _, r := range requests {
		if r != nil && r.active && !r.done() {
			needs = append(needs, r.needs()...)
		}
	}
	return needs
}

// AllReady makes progress if need be, and reports whether every request is Ready.
func (p *Process) AllReady(requests []*Request) bool {
	requests = skipDone(requests)
	return len(requests) == 0 || p.poll(func() bool { return len(skipDone(requests)) == 0 }, func() []engine.Need { return needsOf(requests) })
}

func skipDone(requests []*Request) []*Request {
	for i, r := range requests {
		if r != nil && (!r.transfer.Done() || r.role == operationRole && !r.done()) {
			return requests[i:]
		}
	}
	return nil
}

// AwaitAny waits until some active request is Ready and returns the first such, or Undefined if none is active.
func (p *Process) AwaitAny(requests []*Request) (index int) {
	found := func() bool {
		index = firstDone(requests)
		return index != NoneDone
	}
	if !found() {
		p.engine.Await(found, func() []engine.Need { return needsOf(requests) })
	}
	return index
}

// ShowPoll tells the watch what a poll has needed in vain, when PollsInVain has asked for that.
func (p *Process) ShowPoll(requests []*Request) { p.watch.LookAtPoll(needsOf(requests)) }

// NoneDone stands for the first request that is done while all active ones are under way.
const NoneDone = -1

func firstDone(requests []*Request) int {
	index := Undefined
	for i, r := range requests {
		if r != nil && r.active {
			if r.done() {
				return i
			}
			index = NoneDone
		}
	}
	return index
}

// Finished reports, without making progress, whether the request is active and Wait would return at once.
func (r *Request) Finished() bool { return r != nil && r.active && r.done() }
