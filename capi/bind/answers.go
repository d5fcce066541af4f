package bind

import (
	"mpigo/capi/abi"
	"mpigo/capi/host"
	"mpigo/internal/datatype"
	"mpigo/internal/mpi"
)

// C gives the answers that never change: a rank's place in a communicator at any time, and a few more in a forked child.

// The build fails unless C finds a handle's index where the tables put it.
var _ [indexBits]byte = [host.IndexBits]byte{}

// showPlace tells C of a communicator's new handle or, with nil, of one that is gone.
func (l *Library) showPlace(handle word, comm *mpi.Comm) {
	var place *host.Place
	switch {
	case !l.comms.isFixed(handle):
		place = host.PlaceAt(int(handle & indexMask))
	case handle == l.predefined(abi.Comms.Handles[1]):
		place = host.PredefinedPlace(0)
	default:
		place = host.PredefinedPlace(1)
	}
	if comm == nil {
		place.Clear()
	} else {
		place.Set(handle, comm.Rank(), comm.Size())
	}
}

// showMeasures tells C the size and bounds of a datatype's new handle or, with nil, that the handle is gone.
func (l *Library) showMeasures(handle word, t *datatype.Type) {
	measures := host.NamedMeasures(firstProbe(handle))
	if !l.datatypes.isFixed(handle) {
		measures = host.MeasuresAt(int(handle & indexMask))
	}
	if t == nil {
		measures.Set(0, 0, 0, 0)
	} else {
		measures.Set(handle, t.Size(), t.LowerBound(), t.Extent())
	}
}

var _ = onOpen(func(l *Library) {
	answerText := func(procedure, text string, room abi.Constant) {
		text = text[:min(len(text), l.limit(room)-1)]
		host.AnswerInChild(procedure, text, len(text))
	}
	name, _ := machine()
	answerText("MPI_Get_processor_name", name, abi.MaxProcessorName)
	answerText("MPI_Get_library_version", l.libraryVersion(), abi.MaxLibraryVersionString)
	host.AnswerInChild("MPI_Get_version", standardVersion, standardSubversion)
	major, minor := l.abiVersion()
	host.AnswerInChild("MPI_Abi_get_version", major, minor)
	host.AnswerInChild("MPI_Free_mem") // the child's copy lasts until it exits
})

// The version of the standard.
const standardVersion, standardSubversion = 5, 0

func (l *Library) answerThreadLevelInChild(level mpi.ThreadLevel) {
	host.AnswerInChild("MPI_Query_thread", int(l.choiceWord(abi.ThreadLevels, int(level))))
}
