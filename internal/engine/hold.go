package engine

// A checker may keep a send from completing, to see whether the program can do without buffering.
// The message travels as it always does.

// Hold is called by the Observer when a send has Started. The send then completes no sooner than Release.
func (r *Request) Hold() { r.holding = true }

// Held reports whether only Release is missing for the send to complete.
func (r *Request) Held() bool { return r.state == held }

// Release ends a Hold.
func (e *Engine) Release(r *Request) {
	r.holding = false
	if r.state == held {
		e.complete(r)
	}
}

// holdBack reports whether a request that would complete is held instead. One with an id has been matched.
func (r *Request) holdBack() bool {
	if r.holding && r.id == 0 && r.failure == nil && !r.Cancelled {
		r.state = held
		return true
	}
	r.holding = false
	return false
}

// ReceiveFor returns the posted receive that a message with this envelope would match now, or nil.
func (e *Engine) ReceiveFor(v Envelope) *Request {
	if r := e.posted.next(v.key()); r != nil {
		return r
	}
	e.posted.file()
	return e.posted.firstFiled(v.key())
}
