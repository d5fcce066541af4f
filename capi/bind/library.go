// Package bind decodes C calls and runs them. Most of it is generated from the API table; the
// rest is the tables of handles, and the procedures that are more than a line.
//
// A decoder that meets a bad argument panics with a refusal, which serve turns into an MPI
// error. That keeps checks off the path of a good call, and out of every table entry.
package bind

import (
	"sync/atomic"

	"mpigo/capi/abi"
	"mpigo/capi/host"
	"mpigo/internal/datatype"
	"mpigo/internal/engine"
	"mpigo/internal/file"
	"mpigo/internal/mpi"
	"mpigo/internal/mpierr"
	"mpigo/internal/reduce"
	"mpigo/internal/rma"
	"mpigo/internal/tool"
	"mpigo/provider/ofi"
	"mpigo/runtime/boot/pmix"
	"mpigo/runtime/info"
)

type word = uintptr

// A Library is the C view of one process.
//
// Open sets the ABI's constants, which never change afterwards. The rest belongs to the thread that is inside the
// gate, except for what has a lock or an atomic of its own: procedures marked anytime touch only those.
type Library struct {
	process  *mpi.Process
	gate     *engine.Gate // the process's
	abi      abi.ABI
	slowPath atomic.Uint32 // the reasons for which calls may not take the short way

	status            abi.StatusLayout
	statusIgnore      word
	inPlace           word
	anySource, anyTag word

	owners         [handleKinds]ownerTable
	openMPIHandles func() map[*abi.HandleType][]word

	comms table[mpi.Comm]
	world worldState

	blockArrays blockArrays

	sessions table[mpi.Session]

	keyvals        table[keyval]
	commAttributes attributeCalls[mpi.Comm]
	typeAttributes attributeCalls[datatype.Type]

	groups table[mpi.Group]

	datatypes  table[datatype.Type]
	spareTypes datatype.Spares

	ops              table[reduce.Op]
	spareOpArguments *opArguments

	wins          table[rma.Win]
	winAttributes attributeCalls[rma.Win]

	requests     table[mpi.Request]
	requestLists [][]*mpi.Request // spare memory for calls on many requests
	messages     table[mpi.Message]

	infos table[info.Info]

	errhandlers table[mpierr.Handler]
	errors      errorState

	files           table[file.File]
	representations file.Representations

	tools toolState
	trace traceState
	check checkState
}

// openers prepare each part of a Library; the part's own file adds to them.
var openers []func(*Library)

func onOpen(f func(*Library)) bool {
	openers = append(openers, f)
	return true
}

// Open returns the library for the ABI that this process was linked for.
func Open() host.Server {
	chosen, err := chooseABI()
	if err != nil {
		tool.Complain("%v", err)
		host.Exit(1)
	}
	l := &Library{abi: chosen, status: abi.StatusLayouts[chosen]}
	l.process = mpi.NewProcess(mpi.Config{Environ: host.Environ, ABI: chosen.String(), Exit: host.Exit, ExpectSIGUSR1: host.ExpectSIGUSR1,
		JoinPMIx: pmix.Join, OpenFabric: ofi.Open, Tracer: &l.trace})
	l.gate = l.process.Gate()
	l.statusIgnore, l.inPlace = l.sentinel(abi.StatusIgnore), l.sentinel(abi.InPlace)
	l.anySource, l.anyTag = l.choiceWord(abi.Ranks, mpi.AnySource), l.choiceWord(abi.Tags, mpi.AnyTag)
	for _, open := range openers {
		open(l)
	}
	host.SetHandleMask(l.comms.mask)
	server := host.Server{General: func(call *host.Call) { l.serve(call, (*engine.Gate).Enter) }, Away: l.process.Away, Back: l.process.Back, Ticks: &l.slowPath}
	if l.process.Settings().Bool(abi.Resident) {
		server.Resident, server.Recover = l.residentServer(), l.recoverResident
	}
	return server
}
