package bind

import (
	"fmt"

	"mpigo/capi/host"
	"mpigo/runtime/mpi"
	"mpigo/runtime/tool"
)

func (l *Library) initialize(required mpi.ThreadLevel) error {
	if err := l.process.Init(required); err != nil {
		return err
	}
	l.process.Enter()
	defer l.process.Leave()
	l.comms.define("MPI_COMM_WORLD", l.process.World())
	l.comms.define("MPI_COMM_SELF", l.process.Self())
	host.SetPhase(host.Initialized)
	return nil
}

func (l *Library) finalize() error {
	if err := l.process.Finalize(); err != nil {
		return err
	}
	l.comms.define("MPI_COMM_WORLD", nil)
	l.comms.define("MPI_COMM_SELF", nil)
	host.SetPhase(host.Finalized)
	return nil
}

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
