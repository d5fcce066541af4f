package bind

import (
	"mpigo/capi/host"
	"mpigo/internal/mpi"
)

func (l *Library) startGeneralized(query, free, cancel, state word) *mpi.Request {
	call := func(name string, function, argument word) error {
		var code word
		if function != 0 {
			l.process.Outside(func() { code = host.Invoke(function, state, argument) })
		}
		return l.callbackError(code, name)
	}
	status := new([4]word) // large enough under every ABI
	return l.process.StartGeneralized(&mpi.Generalized{
		Query: func() (mpi.Status, error) {
			l.writeStatus(wordOf(status), mpi.EmptyStatus)
			err := call("query", query, wordOf(status))
			return l.loadStatus(wordOf(status)), err
		},
		Free:     func() error { return call("free", free, 0) },
		Withdraw: func(complete bool) error { return call("cancel", cancel, truth(complete)) },
	})
}

func (l *Library) completeGeneralized(handle word) error {
	r := l.requests.object(handle)
	if g := r.Generalized(); g != nil && g.Released() && !g.Done() {
		defer l.requests.release(handle)
	}
	return r.Complete()
}
