package rma

import (
	"cmp"
	"slices"
	"unsafe"

	"mpigo/internal/datatype"
	"mpigo/internal/mpi"
	"mpigo/internal/mpierr"
	"mpigo/runtime/info"
)

// Create makes a window on size bytes of the caller's memory, in which displacements count
// dispUnit bytes. Like all that make a window, it is collective, and fails on all ranks or none.
func Create(comm *mpi.Comm, base unsafe.Pointer, size, dispUnit int, hints *info.Info) (*Win, error) {
	return newWin(comm, Created, Segment{base, size, dispUnit}, hints)
}

// Allocate makes a window on new memory, which Base returns.
func Allocate(comm *mpi.Comm, size, dispUnit int, hints *info.Info) (*Win, error) {
	return newWin(comm, Allocated, Segment{nil, size, dispUnit}, hints)
}

// AllocateShared makes a window on new memory that all ranks can load from and store to. Each
// rank's part follows the one before, unless all give the hint alloc_shared_noncontig.
func AllocateShared(comm *mpi.Comm, size, dispUnit int, hints *info.Info) (*Win, error) {
	return newWin(comm, Shared, Segment{nil, size, dispUnit}, hints)
}

// CreateDynamic makes a window to which each rank attaches memory later. Displacements are addresses.
func CreateDynamic(comm *mpi.Comm, hints *info.Info) (*Win, error) {
	return newWin(comm, Dynamic, Segment{DispUnit: 1}, hints)
}

// Refuse takes the place of a call that makes a window and whose arguments could not be decoded, so that it fails on all ranks.
func Refuse(comm *mpi.Comm, err error) {
	if !comm.IsInter() {
		comm.Private().Free()
		exchange(comm, offer{}, err)
	}
}

// An offer is what a rank tells the others of its part of a new window.
type offer struct {
	size, unit int
	address    int // of the caller's memory
	alignment  int
	chunk      place // the piece of the arena that the caller's memory lies in, if any
	inArena    bool  // the rank has access to its host's shared memory
	direct     bool  // its settings let operations use that
	apart      bool  // its part need not follow the one before
	memchecked bool  // it runs under Valgrind's Memcheck
}

func newWin(comm *mpi.Comm, flavor Flavor, memory Segment, hints *info.Info) (*Win, error) {
	if comm.IsInter() {
		return nil, mpierr.Comm.New("a window cannot be made on an intercommunicator; merge it first")
	}
	w := &Win{comm: comm.Private(), engine: comm.Process().Engine(), service: serviceOf(comm.Process()), flavor: flavor}
	// The rounds are the caller's communicator's, which is likely to have its shared cells by now.
	offers, err := exchange(comm, w.offer(memory, hints), checkMemory(flavor, memory, hints))
	if err == nil {
		w.targets = make([]target, len(offers))
		for rank, o := range offers {
			w.targets[rank] = target{rank: rank, size: o.size, unit: o.unit, address: o.address, peer: w.Group().Peer(rank)}
		}
		w.self = &w.targets[comm.Rank()]
		w.self.view, w.self.mapped = memory.Base, true
		err = w.setUpMemory(comm, offers)
		w.avoidKernelCopyUnderMemcheck(offers)
	}
	if err == nil {
		w.startCheck(memory)
		w.service.windows[w.comm.Context()] = w
		err = comm.Barrier() // no message may come before the window is ready for it
	}
	if mpierr.NeedsRecovery(err) {
		w.comm.Revoke() // it may have been made in other ranks
		w.giveUp()
		return nil, err
	}
	if err != nil {
		w.dispose()
		return nil, err
	}
	w.initHints(hints)
	return w, nil
}

func checkMemory(flavor Flavor, memory Segment, hints *info.Info) error {
	switch {
	case memory.Size < 0:
		return mpierr.Size.New("the window's size, %d, is negative", memory.Size)
	case memory.DispUnit <= 0:
		return mpierr.Disp.New("the displacement unit, %d, is not positive", memory.DispUnit)
	case flavor != Created:
		return cmp.Or(checkRoom(memory.Size), checkRoom(alignmentOf(hints)))
	case memory.Base == nil && memory.Size > 0:
		return mpierr.Base.New("the window's base is NULL but its size is %d", memory.Size)
	}
	return nil
}

func (w *Win) offer(memory Segment, hints *info.Info) offer {
	p := w.comm.Process()
	noncontiguous, _ := hints.Bool(noncontiguousHint)
	return offer{
		size: memory.Size, unit: memory.DispUnit, address: address(memory.Base), alignment: alignmentOf(hints),
		memchecked: underMemcheck(),
		chunk:      heapOf(p).locate(address(memory.Base), memory.Size),
		inArena:    p.Shared() != nil, direct: p.Settings().Bool(useSharedMemory) && !p.Survives(), apart: w.flavor != Shared || noncontiguous,
	}
}

// exchange gives every rank each rank's value, which holds no pointers; or an error, if any rank has one.
func exchange[T any](comm *mpi.Comm, value T, failure error) ([]T, error) {
	type entry struct {
		value T
		class mpierr.Class
	}
	mine, all := []entry{{value, mpierr.ClassOf(failure)}}, make([]entry, comm.Size())
	send, recv := datatype.OfBytes(bytesOfSlice(mine)), datatype.OfBytes(bytesOfSlice(all))
	recv.Count = send.Count
	if err := cmp.Or(comm.Allgather(send, recv), failure); err != nil {
		return nil, err
	}
	if rank := slices.IndexFunc(all, func(e entry) bool { return e.class != mpierr.Success }); rank >= 0 {
		return nil, all[rank].class.New("rank %d could not make its part of the window", rank)
	}
	values := make([]T, len(all))
	for rank := range all {
		values[rank] = all[rank].value
	}
	return values, nil
}

// Free deletes the attributes, ends the window and frees the memory that was allocated with it.
// It is collective, and returns when no rank can reach this one's memory any more.
// After a member's death it closes any epoch, and waits for nobody.
func (w *Win) Free() error {
	if err := w.CheckLive(); err != nil {
		return err
	}
	if w.comm.Failure() != nil {
		w.closeEpochs()
	}
	if err := cmp.Or(w.checkNoAccess(), w.checkNoExposure()); err != nil {
		return err
	}
	if err := w.attributes.Clear(w); err != nil {
		return err
	}
	if w.checked != nil {
		w.checked.Freeing()
	}
	switch err := w.comm.Barrier(); {
	case mpierr.NeedsRecovery(err):
		w.giveUp()
	case err != nil:
		return err
	default:
		w.dispose()
	}
	return nil
}

func (w *Win) dispose() {
	if w.checked != nil {
		w.checked.Freed()
	}
	delete(w.service.windows, w.comm.Context())
	w.releaseMemory()
	w.comm.Free()
	w.targets, w.contacted = nil, nil
	w.self = new(target)
}

// CheckLive returns an error once the window has been freed.
func (w *Win) CheckLive() error {
	if w.targets == nil {
		return mpierr.Win.New("the window has already been freed")
	}
	return nil
}
