// Package mpi is MPI's objects: processes, groups, communicators and requests. The C binding and
// the Go API, runtime/mpi, are both built on it. All state hangs off a Process, and callers are inside its gate.
package mpi

import (
	"os"
	"sync"
	"sync/atomic"

	"mpigo/internal/boot"
	"mpigo/internal/check"
	"mpigo/internal/coll"
	"mpigo/internal/datatype"
	"mpigo/internal/engine"
	"mpigo/internal/names"
	"mpigo/internal/network"
	"mpigo/internal/port"
	"mpigo/internal/shmem"
	"mpigo/internal/survival"
	"mpigo/internal/tool"
	"mpigo/internal/watch"
	"mpigo/provider"
)

// A Config says where a process runs. The zero value means the real launcher and transports.
type Config struct {
	// Environ returns the environment; nil means os.Environ.
	Environ func() []string
	// ABI names the caller's binary interface for the banner; "" means Go.
	ABI string
	// Job, Provider and Sleeper, if set, replace the launcher, all transports and the way to sleep.
	Job      boot.Job
	Provider provider.Provider
	Sleeper  engine.Sleeper
	// OpenFabric, if set, makes provider ofi available.
	OpenFabric provider.OpenFabric
	// JoinPMIx, if set, lets the process start under a launcher that speaks PMIx.
	JoinPMIx func(*tool.Settings) (boot.Job, error)
	// Tracer, if set, takes part in the process's beginning and end.
	Tracer Tracer
	// ExpectSIGUSR1, if set, is called if the launcher will send that signal when a rank dies.
	ExpectSIGUSR1 func()
	// Exit ends the process after an abort; nil means os.Exit.
	Exit func(status int)
}

// A Process is one rank's MPI. It exists before Init and after Finalize.
type Process struct {
	gate   engine.Gate
	engine *engine.Engine // nil until the process has joined its job
	config Config

	settings    *tool.Settings
	settingsErr error
	services    []any
	observers   []Observer

	// The gate guards all but the atomics. Init and NewSession may come from outside it,
	// so joining, leaving and each change of users also hold lifecycle.
	lifecycle sync.Mutex
	phase     atomic.Int32
	job       boot.Job
	place     boot.Place
	network   *network.Network
	ports     *port.Ports
	names     *names.Service
	watch     *watch.Watch
	survival  *survival.Service
	checker   *check.Checker // nil unless MPIGO_CHECK is on
	program   Program        // nil in a Go program
	level     ThreadLevel
	threaded  atomic.Bool // several threads may call at once

	users     atomic.Int32 // the world model, if it is live, and the open sessions
	exiting   bool
	signedOff bool // the launcher has been told that this rank is done

	world, self *Comm
	parent      *Comm
	memoryKinds string // of the world model
	nobody      Group
	comms       map[uint64]*Comm // by context
	typeNotes   map[*datatype.Type]*typeNotes
	requests    requestPool
	callers     callers
	collState   *coll.ProcessState // nil until the first collective
}

// A ThreadLevel says how threads may share a process.
type ThreadLevel int

// The thread levels, in rising order.
const (
	ThreadSingle     ThreadLevel = 0
	ThreadFunneled   ThreadLevel = 1024
	ThreadSerialized ThreadLevel = 2048
	ThreadMultiple   ThreadLevel = 4096
)

var threadLevelNames = map[ThreadLevel]string{
	ThreadSingle: "MPI_THREAD_SINGLE", ThreadFunneled: "MPI_THREAD_FUNNELED",
	ThreadSerialized: "MPI_THREAD_SERIALIZED", ThreadMultiple: "MPI_THREAD_MULTIPLE",
}

// String returns the level's C name.
func (l ThreadLevel) String() string { return threadLevelNames[l] }

// NewProcess returns a process that has not yet joined its job.
func NewProcess(config Config) *Process {
	if config.Environ == nil {
		config.Environ = os.Environ
	}
	if config.Exit == nil {
		config.Exit = os.Exit
	}
	if config.Tracer == nil {
		config.Tracer = noTracer{}
	}
	p := &Process{config: config, comms: map[uint64]*Comm{}, typeNotes: map[*datatype.Type]*typeNotes{}}
	p.nobody = Group{process: p, rank: Undefined}
	p.requests.sent = p.newTransfer(nil, sendRole)
	p.settings, p.settingsErr = tool.Read(config.Environ())
	return p
}

// World returns the communicator of all ranks, or nil before Init.
func (p *Process) World() *Comm { return p.world }

// Self returns the communicator of this rank alone, or nil before Init.
func (p *Process) Self() *Comm { return p.self }

// ThreadLevel returns what Init was asked for.
func (p *Process) ThreadLevel() ThreadLevel { return p.level }

// Settings returns the process's MPIGO_* settings.
func (p *Process) Settings() *tool.Settings { return p.settings }

// Engine returns the messaging underneath, for the packages that build windows and files.
// It is nil until the process has joined its job.
func (p *Process) Engine() *engine.Engine { return p.engine }

// Shared returns this host's shared memory, or nil if ranks may not share any.
func (p *Process) Shared() *shmem.Host {
	if p.network == nil {
		return nil
	}
	return p.network.Shared()
}

// Place returns where the process stands in its job. Its Size is 0 until the process has joined.
func (p *Process) Place() boot.Place { return p.place }

// Gate returns what Enter and Leave pass through.
func (p *Process) Gate() *engine.Gate { return &p.gate }

// Enter passes the gate: it waits until no other thread is using the process.
func (p *Process) Enter() { p.gate.Enter() }

// Leave ends what Enter began.
func (p *Process) Leave() { p.gate.Leave() }

// Outside runs a user's callback with other goroutines let in, so that it may call MPI or block.
func (p *Process) Outside(callback func()) { p.gate.Outside(callback) }

// Abort ends the whole job with this exit status.
func (p *Process) Abort(status int) {
	if p.checker != nil {
		p.checker.Aborting()
	}
	p.config.Tracer.Aborting()
	if p.job != nil {
		tool.Stdout.Drain()
		tool.Stderr.Drain()
		p.job.Abort(status)
	}
	p.config.Exit(status)
}
