package bind

import (
	"sync"

	"mpigo/capi/abi"
	"mpigo/internal/mpi"
	"mpigo/internal/mpierr"
	"mpigo/runtime/info"
)

var _ = onOpen(func(l *Library) {
	l.sessions.open(l, sessionKind, abi.Sessions, mpierr.Session, "session")
	l.sessions.mu = new(sync.Mutex)
})

func (l *Library) openSession(hints *info.Info, handler *mpierr.Handler) (*mpi.Session, error) {
	l.confirmABI()
	if err := checkErrhandler(mpierr.Session, handler); err != nil {
		return nil, err
	}
	session, err := l.process.NewSession(hints)
	if err != nil {
		return nil, err
	}
	session.SetErrhandler(handler)
	l.watchExit()
	return session, nil
}

func nthProcessSet(session *mpi.Session, n int) string {
	sets := session.ProcessSets()
	if n < 0 || n >= len(sets) {
		refuse(mpierr.Arg, "there is no process set number %d; they are numbered 0 to %d", n, len(sets)-1)
	}
	return sets[n]
}
