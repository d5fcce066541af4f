package engine

import (
	"maps"
	"slices"

	"mpigo/internal/datatype"
)

// The owner of a context may refuse its messages from some moment on, as when a communicator is revoked. A request that
// has not matched then ends with the error, and one that has goes on to its end: so no buffer is given back while a peer uses it.

// Refused returns the error for an envelope, or nil.
func (e *Engine) Refused(v Envelope) error {
	if !e.hasFailures {
		return nil
	}
	return e.failureFor(e.config.Rank, v)
}

// FailureFor returns why no message with this envelope can pass to or from a peer, which may be AnyPeer; or nil.
func (e *Engine) FailureFor(peer int, v Envelope) error {
	if !e.hasFailures {
		return nil
	}
	return e.failureFor(peer, v)
}

func (e *Engine) failureFor(peer int, v Envelope) error {
	if e.Refusal != nil {
		if err := e.Refusal(v); err != nil {
			return err
		}
	}
	if peer == AnyPeer && e.survives {
		return nil
	}
	return e.Lost(peer)
}

// endIfFailed reports whether a request that is starting has ended instead.
func (e *Engine) endIfFailed(r *Request, peer int) bool {
	err := e.failureFor(peer, r.Envelope)
	if err != nil {
		e.endWith(r, err)
	}
	return err != nil
}

// EndRefused must follow each change in what Refusal refuses. A handler may call it.
func (e *Engine) EndRefused() {
	e.hasFailures = true
	for _, r := range e.unmatched() {
		if e.Refused(r.Envelope) != nil { // asked only now, since the end of one may have restarted another
			e.withdraw(r)
		}
	}
	for _, m := range slices.Collect(e.Unexpected()) {
		// A sender that lives withdraws its offer. To take it would tell a synchronous send that it had been received.
		if (m.sender == 0 || m.Peer.lost != nil) && e.Refused(m.Envelope) != nil {
			e.Claim(m)
			e.ReceiveClaimed(new(Request), m, datatype.OfBytes(nil))
		}
	}
	e.WakeWaiters()
}

// unmatched returns the requests that can still be withdrawn. Withheld sends come first, since the end of an open one releases them.
func (e *Engine) unmatched() []*Request {
	requests := slices.Collect(e.posted.all)
	for _, p := range e.peers {
		if p == nil {
			continue
		}
		requests = slices.AppendSeq(requests, p.withheld.all)
		for _, o := range p.ordered.items {
			if o.send != nil {
				requests = append(requests, o.send)
			}
		}
	}
	for _, id := range slices.Sorted(maps.Keys(e.transfers)) {
		requests = append(requests, e.transfers[id])
	}
	return requests
}
