package bind

import (
	"mpigo/capi/abi"
	"mpigo/runtime/mpi"
	"mpigo/runtime/mpierr"
)

// sentHandle stands for every send that was complete when it started. No table has its kind.
const sentHandle word = word(handleKinds) << kindShift

var _ = onOpen(func(l *Library) {
	l.requests.open(l, requestKind, abi.Requests, mpierr.Request, "request")
	l.requests.handles = nil
	l.requests.constant = fixedHandle[mpi.Request]{sentHandle, l.process.Sent()}
	l.requests.fix(sentHandle, l.process.Sent())
})

// retire nulls the handle at address, and reuses the request, if it has completed for good.
func (l *Library) retire(address word, r *mpi.Request) {
	if !r.Persistent() {
		store(address, l.requests.width, l.requests.release(load(address, l.requests.width)))
		r.Recycle()
	}
}

func (l *Library) wait(address word) (mpi.Status, error) {
	r := l.requests.optional(load(nonNull(address, "request"), l.requests.width))
	if r == nil {
		return mpi.EmptyStatus, nil
	}
	status, err := r.Wait()
	l.retire(address, r)
	return status, err
}

// loadRequests decodes an array of requests, null ones as nil, into memory that keepList takes back.
func (l *Library) loadRequests(count int, array word) (list []*mpi.Request) {
	if last := len(l.requestLists) - 1; last >= 0 {
		list, l.requestLists = l.requestLists[last], l.requestLists[:last]
	}
	for i := range checkArray(array, "array_of_requests", count) {
		list = append(list, l.requests.optional(load(l.requestAt(array, i), l.requests.width)))
	}
	return list
}

func (l *Library) keepList(list []*mpi.Request) { l.requestLists = append(l.requestLists, list[:0]) }

func (l *Library) requestAt(array word, i int) word { return array + word(i*l.requests.width) }

func (l *Library) waitAll(count int, array, statuses word) error {
	list := l.loadRequests(count, array)
	defer l.keepList(list)
	if count > 0 {
		l.checkStatus(statuses)
	}
	l.process.AwaitAll(list)
	var first error
	for i, r := range list {
		status, err := mpi.EmptyStatus, error(nil)
		if r != nil {
			status, err = r.Wait()
			l.retire(l.requestAt(array, i), r)
		}
		l.storeStatus(l.statusAt(statuses, i), status)
		if err != nil && first == nil {
			first = mpierr.InStatus.New("request %d: %w", i, err)
			for earlier := range i {
				l.storeStatusError(l.statusAt(statuses, earlier), nil)
			}
		}
		if first != nil {
			l.storeStatusError(l.statusAt(statuses, i), err)
		}
	}
	return first
}
