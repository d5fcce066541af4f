package bind

import (
	"errors"
	"sync"
	"time"

	"mpigo/capi/abi"
	"mpigo/capi/host"
	"mpigo/internal/engine"
	"mpigo/internal/mpierr"
	"mpigo/internal/tool"
)

type errorState struct {
	// noFile holds the handler of MPI_FILE_NULL.
	noFile mpierr.Handled
	// latest holds the text of the last error of each class, which MPI_Error_string adds to the
	// class's own. Codes stay equal to classes, since programs compare them.
	latest sync.Map
	users  *mpierr.Registry
}

var _ = onOpen(func(l *Library) {
	l.errhandlers.open(l, errhandlerKind, abi.Errhandlers, mpierr.Errhandler, "error handler")
	l.errhandlers.mu = new(sync.Mutex)
	l.errhandlers.define("MPI_ERRORS_ARE_FATAL", mpierr.AreFatal)
	l.errhandlers.define("MPI_ERRORS_ABORT", mpierr.Abort)
	l.errhandlers.define("MPI_ERRORS_RETURN", mpierr.Return)
	lastCode, _ := abi.ErrorClasses.Translate(int(mpierr.LastCode), abi.Standard, l.abi)
	l.errors.users = mpierr.NewRegistry(lastCode)
	l.errors.noFile.SetErrhandler(mpierr.Return)
})

// An ownerTable is a table, seen without its type.
type ownerTable interface {
	ownerAt(argument word, byPointer bool) mpierr.Owner
	// handleOf returns the handle of an owner, or the null handle if it has none any more.
	handleOf(mpierr.Owner) word
}

func (t *table[T]) ownerAt(argument word, byPointer bool) mpierr.Owner {
	if byPointer && argument != 0 {
		argument = load(argument, t.width)
	}
	if object := t.find(argument); object != nil {
		return any(object).(mpierr.Owner)
	}
	return nil
}

func (t *table[T]) handleOf(owner mpierr.Owner) word {
	t.lock()
	defer t.unlock()
	object, _ := any(owner).(*T)
	if handle, ok := t.handles.find(object); ok {
		return handle
	}
	return t.null
}

var ownerKinds = map[mpierr.Class]handleKind{
	mpierr.Comm: commKind, mpierr.Win: winKind, mpierr.File: fileKind, mpierr.Session: sessionKind,
}

// senderGrace lets the rank that is to blame be the one that ends the job.
const senderGrace = 3 * time.Second

// raise does what the error handler asks.
func (l *Library) raise(p *procedure, call *host.Call, err error) {
	code := l.errorCode(err)
	if _, requested := errors.AsType[handlerRequest](err); !requested {
		l.errors.latest.Store(mpierr.ClassOf(err), err.Error())
		call.Result = code
	}
	if p.returnsErrors {
		return
	}
	owner := l.ownerOf(p, call, err)
	handler := errhandlerOf(owner)
	if (handler.Function != 0 || handler == mpierr.Return) && l.isNamed(p, call, owner) {
		releaseOthers(p, owner, err)
	}
	switch {
	case handler.Function != 0:
		if many, ok := errors.AsType[inStatus](err); ok {
			code = l.errorCode(many.cause)
		}
		call.Handler, call.Code = handler.Function, int32(code)
		call.Object = l.owners[ownerKinds[handler.For]].handleOf(owner)
	case handler != mpierr.Return:
		host.FlushOutput()
		if errors.Is(err, engine.ErrAtSender) {
			time.Sleep(senderGrace)
		}
		l.checkFailure(p, err)
		tool.Complain("%s%s: %v (%v)", l.rankPrefix(), describeCall(call), err, mpierr.ClassOf(err))
		l.process.Abort(exitStatus(int(mpierr.ClassOf(err))))
	}
}

// isNamed reports whether the owner of an error is the call's own object, and not one that stands in for an invalid one.
func (l *Library) isNamed(p *procedure, call *host.Call, owner mpierr.Owner) bool {
	kind := p.owner.kind
	return !p.anytime && (kind == commKind || kind == fileKind || kind == winKind) && l.owners[kind].ownerAt(call.Args[p.owner.argument], p.owner.byPointer) == owner
}

func (l *Library) ownerOf(p *procedure, call *host.Call, err error) mpierr.Owner {
	if owned, ok := errors.AsType[*mpierr.OwnedError](err); ok {
		return owned.Owner
	}
	if p.owner.kind == errhandlerKind {
		if handler := l.errhandlers.find(call.Args[p.owner.argument]); handler != nil && !errors.Is(err, mpierr.Errhandler) {
			return handledBy(handler)
		}
	} else if table := l.owners[p.owner.kind]; table != nil {
		if owner := table.ownerAt(call.Args[p.owner.argument], p.owner.byPointer); owner != nil {
			return owner
		}
	}
	switch {
	case p.owner.kind == fileKind:
		return &l.errors.noFile
	case l.process.CheckInitialized() != nil:
		return handledBy(l.initialErrhandler())
	case l.process.Self().Errhandler() == nil:
		// Programs written before MPI 4 expect such errors on MPI_COMM_WORLD.
		return l.process.World()
	}
	return l.process.Self()
}

// errorCode encodes an error for the caller.
func (l *Library) errorCode(err error) word {
	if err == nil {
		return 0 // under every ABI
	}
	if given, ok := errors.AsType[*callersError](err); ok && !errors.Is(err, mpierr.InStatus) {
		return word(given.code)
	}
	class := mpierr.ClassOf(err)
	code, ok := translateClass(int(class), abi.Standard, l.abi)
	if !ok {
		code, _ = abi.ErrorClasses.Translate(int(mpierr.Other), abi.Standard, l.abi)
	}
	return word(code)
}
