package bind

import (
	"errors"

	"mpigo/internal/mpi"
	"mpigo/internal/mpierr"
)

// A completionMode is what tells MPI_Wait, MPI_Test and MPI_Request_get_status apart.
type completionMode int

const (
	waiting completionMode = iota
	polling
	peeking
)

// result returns the outcome of a request that is nil or done, whose handle is at address.
func (l *Library) result(how completionMode, r *mpi.Request, address word) (mpi.Status, error) {
	switch {
	case r == nil:
		return mpi.EmptyStatus, nil
	case how == peeking:
		return r.Peek()
	case r == l.process.Sent():
		store(address, l.requests.width, l.requests.null)
		return mpi.EmptyStatus, nil
	}
	if status, ok := r.TryFinishReceive(); ok {
		l.dropRequest(address)
		return status, nil
	}
	if !r.Active() && !r.Persistent() {
		store(address, l.requests.width, l.requests.null)
		return mpi.EmptyStatus, mpierr.Request.New("the request has just been completed; is its handle in the array twice?")
	}
	status, err := r.Wait()
	if !stillPending(err) {
		l.retire(address, r)
	}
	return status, err
}

// noRequest returns the empty status of a call that has no active request. Its error field is set too, unlike any other's.
func (l *Library) noRequest(statusAt word) (status mpi.Status, done bool, err error) {
	l.storeStatusError(statusAt, nil)
	return mpi.EmptyStatus, true, nil
}

// one is MPI_Wait and MPI_Test.
func (l *Library) one(how completionMode, address, statusAt word) (status mpi.Status, done bool, err error) {
	r := l.requests.optional(load(nonNull(address, "request"), l.requests.width))
	if r == nil {
		return l.noRequest(statusAt)
	}
	if how == polling && !r.Ready() {
		return mpi.EmptyStatus, false, nil
	}
	status, err = l.result(how, r, address)
	return status, true, err
}

// peek is MPI_Request_get_status.
func (l *Library) peek(r *mpi.Request, statusAt word) (status mpi.Status, done bool, err error) {
	if r == nil {
		return l.noRequest(statusAt)
	}
	if !r.Ready() {
		return mpi.EmptyStatus, false, nil
	}
	status, err = l.result(peeking, r, 0)
	return status, true, err
}

// loadRequests decodes an array of requests, null ones as nil, into memory that keepList takes back.
func (l *Library) loadRequests(count int, array word) (list []*mpi.Request) {
	if last := len(l.requestLists) - 1; last >= 0 {
		list, l.requestLists = l.requestLists[last], l.requestLists[:last]
	}
	for i := range checkArray(array, "array_of_requests", count) {
		handle, r := load(l.requestAt(array, i), l.requests.width), l.process.Sent()
		if handle != sentHandle {
			r = l.requests.own(handle)
			if r == nil {
				r = l.requests.optional(handle)
			}
		}
		list = append(list, r)
	}
	return list
}

func (l *Library) keepList(list []*mpi.Request) { l.requestLists = append(l.requestLists, list[:0]) }

// firstReady returns the first of the requests that is done, MPI_UNDEFINED if none is active, or NoneDone.
// Programs poll between steps of a few nanoseconds, so it makes a list only for a wait or for the watch.
func (l *Library) firstReady(how completionMode, count int, array word) int {
	checkArray(array, "array_of_requests", count)
	moved := how != waiting && l.process.Engine().Progress()
	first := l.firstDone(count, array)
	if first == mpi.NoneDone && (how == waiting || !moved && l.process.PollsInVain()) {
		return l.followUp(how, count, array)
	}
	return first
}

// firstDone looks at every handle, so that a bad one is refused whichever request is done.
func (l *Library) firstDone(count int, array word) int {
	first, requests := mpi.Undefined, &l.requests
	for i := range count {
		handle := load(l.requestAt(array, i), requests.width)
		if handle == requests.null {
			continue
		}
		r := requests.own(handle)
		if r == nil {
			r = requests.object(handle)
		}
		if first < 0 && r.Active() {
			first = mpi.NoneDone
			if r.Finished() {
				first = i
			}
		}
	}
	return first
}

// followUp waits for one of the requests, or tells the watch of a poll in vain.
//
//go:noinline
func (l *Library) followUp(how completionMode, count int, array word) int {
	list := l.loadRequests(count, array)
	defer l.keepList(list)
	if how == waiting {
		return l.process.AwaitAny(list)
	}
	l.process.ShowPoll(list)
	return mpi.NoneDone
}

// any is MPI_Waitany, MPI_Testany and MPI_Request_get_status_any.
func (l *Library) any(how completionMode, count int, array, index, statusAt word) (status mpi.Status, done bool, err error) {
	nonNull(index, "index")
	i := l.firstReady(how, count, array)
	if i == mpi.NoneDone {
		*at[int32](index) = mpi.Undefined
		return mpi.EmptyStatus, false, nil
	}
	store(index, 4, word(i))
	if i == mpi.Undefined {
		return l.noRequest(statusAt)
	}
	address := l.requestAt(array, i)
	status, err = l.result(how, l.requests.object(load(address, l.requests.width)), address)
	return status, true, err
}

// all is MPI_Waitall, MPI_Testall and MPI_Request_get_status_all. With the statuses ignored, it frees finished requests without making any.
func (l *Library) all(how completionMode, count int, array, statuses word) (done bool, err error) {
	list := l.loadRequests(count, array)
	defer l.keepList(list)
	results := l.statusList(count, statuses)
	results.setsSuccess = how == waiting
	if how != waiting && !l.process.AllReady(list) {
		return false, nil
	}
	address, width, sent, ready := array, l.requests.width, l.process.Sent(), 0
	for i, r := range list {
		if how == waiting && i == ready {
			ready += l.process.AwaitLeading(list[i:])
		}
		if r == sent && how != peeking && statuses == l.statusIgnore {
			store(address, width, l.requests.null)
		} else if r != nil && how != peeking && statuses == l.statusIgnore && r.TryRecycleReceive() {
			l.requests.vacate(load(address, width))
			store(address, width, l.requests.null)
		} else if status, err := l.result(how, r, address); err != nil || statuses != l.statusIgnore {
			results.add(status, err)
		}
		address += word(width)
	}
	return !results.pending, results.err
}

// some is MPI_Waitsome, MPI_Testsome and MPI_Request_get_status_some.
func (l *Library) some(how completionMode, count int, array, outcount, indices, statuses word) error {
	nonNull(outcount, "outcount")
	checkArray(array, "array_of_requests", count)
	checkArray(indices, "array_of_indices", count)
	results := l.statusList(count, statuses)
	if how == waiting {
		l.process.Engine().Progress() // or one request that is always done could starve the others
	}
	switch l.firstReady(how, count, array) {
	case mpi.Undefined:
		*at[int32](outcount) = mpi.Undefined
		return nil
	case mpi.NoneDone:
		*at[int32](outcount) = 0
		return nil
	}
	list := l.loadRequests(count, array)
	defer l.keepList(list)
	for i, r := range list {
		if r.Finished() {
			store(indices+word(4*results.length), 4, word(i))
			results.add(l.result(how, r, l.requestAt(array, i)))
		}
	}
	store(outcount, 4, word(results.length))
	return results.err
}

// A statusList fills in the caller's array. The error fields are set only if some request failed.
type statusList struct {
	library *Library
	array   word
	length  int
	err     error
	pending bool // some request has stayed active

	// setsSuccess sets them in any case. MPICH's and Open MPI's MPI_Waitall do, so programs read them after it.
	setsSuccess bool
}

func (l *Library) statusList(count int, array word) statusList {
	if count > 0 {
		l.checkStatus(array)
	}
	return statusList{library: l, array: array}
}

func (s *statusList) add(status mpi.Status, err error) {
	s.library.storeStatus(s.library.statusAt(s.array, s.length), status)
	if err != nil || s.err != nil {
		s.addError(err)
	} else if s.setsSuccess {
		s.library.storeStatusError(s.library.statusAt(s.array, s.length), nil)
	}
	s.length++
}

// An inStatus is the error of a call on many requests. An error handler is given the code of its cause instead.
type inStatus struct {
	error
	cause error
}

func (e inStatus) Unwrap() error { return e.error }

func (s *statusList) addError(err error) {
	l := s.library
	s.pending = s.pending || stillPending(err)
	if s.err == nil {
		s.err = inStatus{mpierr.InStatus.New("%v", err), err}
		if owned, ok := errors.AsType[*mpierr.OwnedError](err); ok {
			s.err = mpierr.On(owned.Owner, s.err)
		}
		for earlier := range s.length {
			l.storeStatusError(l.statusAt(s.array, earlier), nil)
		}
	}
	l.storeStatusError(l.statusAt(s.array, s.length), err)
}
