package bind

import (
	"fmt"
	"strconv"
	"sync"
	"syscall"

	"mpigo/capi/host"
	"mpigo/internal/mpi"
	"mpigo/internal/mpierr"
	"mpigo/internal/tool"
	"mpigo/runtime/info"
)

type worldState struct {
	mainThread  int
	environment *info.Info // MPI_INFO_ENV
	exitHook    sync.Once
	fortran     fortranRegistration
}

func (l *Library) initialize(required mpi.ThreadLevel) error {
	l.confirmABI()
	if err := l.process.Init(required); err != nil {
		return err
	}
	l.process.Enter()
	defer l.process.Leave()
	l.world.mainThread = syscall.Gettid()
	l.describeLaunch(l.world.environment, nil)
	l.world.environment.Set("maxprocs", strconv.Itoa(l.process.World().Size()))
	l.world.environment.Set("thread_level", required.String())
	if handler := l.initialErrhandler(); handler != mpierr.AreFatal {
		l.process.World().SetErrhandler(handler)
		l.process.Self().SetErrhandler(handler)
		if parent := l.process.Parent(); parent != nil {
			parent.SetErrhandler(handler)
		}
	}
	l.comms.define("MPI_COMM_WORLD", l.process.World())
	l.comms.define("MPI_COMM_SELF", l.process.Self())
	l.answerThreadLevelInChild(required)
	host.SetPhase(host.Initialized)
	l.watchExit()
	host.TrimAfterStart()
	return nil
}

func (l *Library) finalize() error {
	err := l.process.Finalize()
	l.noteLife()
	if l.process.Finalized() {
		l.comms.define("MPI_COMM_WORLD", nil)
		l.comms.define("MPI_COMM_SELF", nil)
		host.SetPhase(host.Finalized)
	}
	return err
}

// watchExit is for a program that never calls MPI_Finalize, and for sessions, of which no call says that it is the last.
func (l *Library) watchExit() { l.world.exitHook.Do(func() { host.AtExit(l.leaveJob) }) }

func (l *Library) leaveJob(status int) (final int) {
	if status == 0 && l.process.CheckInitialized() == nil {
		l.gate.Enter()
		l.process.FlushAtExit()
		l.gate.Leave()
	}
	if err := l.process.Close(); err != nil {
		tool.Complain("%s%v", l.rankPrefix(), err)
	}
	return l.checkedStatus(status)
}

func (l *Library) isMainThread() bool { return syscall.Gettid() == l.world.mainThread }

func (l *Library) abort(code int) {
	host.FlushOutput()
	tool.Complain("%sMPI_Abort was called with code %d", l.rankPrefix(), code)
	l.process.Abort(exitStatus(code))
}

// exitStatus keeps a failure from looking like success when only its low byte survives.
func exitStatus(code int) int {
	if code != 0 && code&0xff == 0 {
		return 1
	}
	return code & 0xff
}

func (l *Library) rankPrefix() string {
	if place := l.process.Place(); place.Size > 0 {
		return fmt.Sprintf("rank %d: ", place.Rank)
	}
	return ""
}
