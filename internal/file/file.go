// Package file is MPI-IO: files that a group of processes opens together and sees through views.
//
// Offsets count etypes of the current view; displacements and sizes count bytes. A collective
// call that fails on one rank still takes part, so that no other rank is left waiting.
package file

import (
	"cmp"
	"sync"

	"mpigo/internal/engine"
	"mpigo/internal/mpi"
	"mpigo/internal/mpierr"
	"mpigo/internal/tool"
	"mpigo/runtime/info"
)

var syncOnClose = tool.Declare(tool.Setting{
	Name: "FILE_SYNC_ON_CLOSE", Kind: tool.Boolean, Default: "true", Verbosity: tool.TunerBasic, Scope: tool.Local,
	Help: "Whether MPI_File_close waits until what was written is on storage, as the standard asks.",
})

// A File is one process's handle to a file that a group has opened.
type File struct {
	mpierr.Handled

	comm    *mpi.Comm // private to the file
	engine  *engine.Engine
	storage storage
	path    string // absolute, for DeleteOnClose
	mode    Mode
	closed  bool
	hints   hints

	view     *view
	setViews int // calls of SetView, those that failed included
	position int // the individual pointer
	shared   sharedPointer
	asking   int // nonblocking accesses that have yet to learn the shared pointer

	atomic     bool
	atomicTurn sync.Mutex // among this process's threads, which a lock on the file does not keep apart

	collectives collectives
	started     independentQueue
	split       splitAccess
	buffers     bufferPool
}

// Open opens a file on all ranks of an intracommunicator. It is collective.
func Open(comm *mpi.Comm, name string, mode Mode, hints *info.Info) (*File, error) {
	return openUnless(nil, comm, name, mode, hints)
}

// RefuseOpen takes the place of an Open whose arguments could not be decoded, so that it fails on all ranks.
func RefuseOpen(comm *mpi.Comm, err error) { openUnless(err, comm, "", ReadOnly, nil) }

func openUnless(refusal error, comm *mpi.Comm, name string, mode Mode, hints *info.Info) (*File, error) {
	if comm.IsInter() {
		return nil, mpierr.Comm.New("a file cannot be opened on an intercommunicator")
	}
	process := comm.Process()
	f := &File{comm: comm.Private(), engine: process.Engine(), mode: mode}
	f.storage = storage{name: name, fd: -1, gate: f.engine.Gate}
	f.view = initialView()
	f.hints = defaultHints(comm)
	if process.Survives() { // ranks serve each other here, so one that gives up would leave the others waiting
		f.comm.FailOnAnyDeath()
	}
	defer comm.Tie(f.comm)()
	if err := f.open(refusal, hints); err != nil {
		if mpierr.ClassOf(err) == mpierr.Revoked {
			f.comm.Revoke() // it may have been opened in other ranks
		}
		f.storage.close()
		f.comm.Free()
		return nil, err
	}
	f.hints.window = cmp.Or(f.storage.stripe, f.hints.window) // so that no two aggregators share a stripe's lock
	f.hints.update(hints)
	return f, nil
}

func (f *File) open(refusal error, hints *info.Info) (err error) {
	permissions, err := f.hints.readPermissions(hints)
	if err := f.agreeOn("access mode", int(f.mode), cmp.Or(refusal, f.mode.check(), err)); err != nil {
		return err
	}
	// One rank goes first, so that Exclusive fails only if the file was there before the call.
	var end int
	if f.comm.Rank() == 0 {
		if err = f.storage.open(f.mode, permissions); err == nil && f.mode&Append != 0 {
			end, err = f.storage.size()
		}
	}
	if err := f.agree(err); err != nil {
		return err
	}
	if err := f.broadcast(&end); err != nil {
		return err
	}
	if f.comm.Rank() != 0 {
		err = f.storage.open(f.mode&^(Create|Exclusive), 0)
	}
	if err == nil && f.mode&DeleteOnClose != 0 {
		f.path, err = absolute(pathOf(f.storage.name))
	}
	if err := f.agree(err); err != nil {
		return err
	}
	f.position = end
	f.shared, err = f.newSharedPointer(end)
	return err
}

// Close puts what was written on storage and closes the file. It is collective.
// The file is closed even if there is an error.
func (f *File) Close() error {
	f.awaitNonblocking()
	err := f.checkNoSplit()
	if f.mode&DeleteOnClose == 0 && f.comm.Process().Settings().Bool(syncOnClose) {
		err = cmp.Or(err, f.storage.sync())
	}
	err = f.agree(cmp.Or(err, f.storage.close()))
	f.shared.close()
	f.closed = true
	if f.mode&DeleteOnClose != 0 {
		err = cmp.Or(err, f.remove())
	}
	f.comm.Free()
	return err
}

// CheckLive returns an error once the file has been closed.
func (f *File) CheckLive() error {
	if f.closed {
		return mpierr.File.New("%q has already been closed", f.storage.name)
	}
	return nil
}

// remove deletes a file that all have closed. It is collective.
func (f *File) remove() (err error) {
	if f.comm.Rank() == 0 {
		err = Delete(f.path)
	}
	err = f.agree(err)
	if mpierr.NeedsRecovery(err) && f.comm.Rank() != 0 && f.Group().Difference(f.comm.Failed()).Rank() == 0 {
		Delete(f.path) // rank 0 has died, perhaps first
	}
	refreshName(f.path)
	return err
}

// awaitNonblocking waits for this rank's nonblocking accesses. Every collective call but those that
// start one begins with it, which keeps the traffic of all ranks in one order.
func (f *File) awaitNonblocking() {
	if !f.nonblockingDone() {
		f.engine.Await(f.nonblockingDone, f.needs)
	}
}

func (f *File) nonblockingDone() bool {
	return f.asking == 0 && len(f.started.queue) == 0 && len(f.collectives.queue) == 0
}

func (f *File) needs() []engine.Need {
	if len(f.collectives.queue) > 0 {
		return f.collectives.needs()
	}
	return f.shared.needs()
}

// Sync puts this rank's writes on storage, and makes visible to it what others have put there.
// The standard calls it collective, but it waits for nobody: programs often call it only where they wrote.
func (f *File) Sync() error {
	f.awaitNonblocking()
	if f.checkDirection(writing) == nil {
		f.storage.dirty = true // an aggregator may have written for this rank
	}
	err := cmp.Or(f.checkNoSplit(), f.storage.sync())
	f.storage.refresh()
	return err
}

// Size returns the length of the file.
func (f *File) Size() (int, error) {
	f.awaitStarted()
	return f.storage.size()
}

// SetSize truncates or extends the file. It is collective.
func (f *File) SetSize(size int) error { return f.resize(size, f.storage.truncate) }

// Preallocate reserves storage for the first size bytes, extending the file if it is shorter. It is collective.
func (f *File) Preallocate(size int) error { return f.resize(size, f.storage.allocate) }

func (f *File) resize(size int, change func(size int) error) error {
	f.awaitNonblocking()
	err := cmp.Or(f.checkNoSplit(), f.checkSeekable(), f.checkDirection(writing))
	if size < 0 {
		err = mpierr.Arg.New("size %d is negative", size)
	}
	if err := f.agreeOn("size", size, err); err != nil {
		return err
	}
	if f.comm.Rank() == 0 {
		err = change(size)
	}
	err = f.agree(err)
	f.storage.refresh()
	return err
}

// SetAtomic turns atomic mode on or off. It is collective.
func (f *File) SetAtomic(atomic bool) error {
	f.awaitNonblocking()
	flag := 0
	if atomic {
		flag = 1
	}
	if err := f.agreeOn("flag", flag, f.checkNoSplit()); err != nil {
		return err
	}
	f.atomic = atomic
	return nil
}

// Atomic reports whether the file is in atomic mode.
func (f *File) Atomic() bool { return f.atomic }

// Mode returns the mode that the file was opened in.
func (f *File) Mode() Mode { return f.mode }

// Group returns the processes that opened the file.
func (f *File) Group() *mpi.Group { return f.comm.Group() }

// Process returns the process that the file belongs to.
func (f *File) Process() *mpi.Process { return f.comm.Process() }
