package rma

import (
	"os"
	"slices"
	"unsafe"

	"mpigo/internal/mpi"
	"mpigo/internal/mpierr"
	"mpigo/internal/shmem"
	"mpigo/internal/tool"
	"mpigo/provider/shm"
)

var useSharedMemory = tool.Declare(tool.Setting{
	Name: "RMA_SHARED_MEMORY", Kind: tool.Boolean, Default: "1", Verbosity: tool.TunerDetail, Scope: tool.Local,
	Help: "Let ranks on one host reach each other's windows and locks directly. " +
		"With 0, windows made from then on use messages, as they do between hosts.",
})

// windowMemory is the memory that a window gives up when it is freed.
type windowMemory struct {
	block      unsafe.Pointer // from the heap
	region     shmem.Region   // what the window's ranks on this host share
	ownRegion  bool           // this rank allocated it
	borrowed   []*mapping
	contiguous bool // each rank's memory follows that of the one before
}

// A regionLayout divides the region that the window's ranks on one host share:
//
//	for each of them    a control, and in a dynamic window a directory
//	for each of them    its memory, if the window allocates that
type regionLayout struct {
	members    []int // ranks; none if no region is needed
	starts     []int // of each member's memory, before it is shifted into alignment
	size       int
	recordSize int
	direct     bool // operations may use the region
	contiguous bool
	anchor     int // in a contiguous window, the first rank with memory
}

func (w *Win) allocates() bool { return w.flavor == Allocated || w.flavor == Shared }

func (w *Win) plan(offers []offer) (p regionLayout) {
	p.direct = !slices.ContainsFunc(offers, func(o offer) bool { return !o.direct })
	p.contiguous = slices.ContainsFunc(offers, func(o offer) bool { return !o.apart })
	p.anchor = max(0, slices.IndexFunc(offers, func(o offer) bool { return o.size > 0 }))
	for rank := range w.targets {
		t := &w.targets[rank]
		t.hostRank = w.comm.Process().HostRank(t.peer.ID)
		if t.hostRank >= 0 && offers[rank].inArena {
			p.members = append(p.members, rank)
		}
	}
	if len(p.members) < 2 || !offers[w.self.rank].inArena || !p.direct && w.flavor != Shared {
		p.members = nil
	}
	p.recordSize = int(unsafe.Sizeof(control{}))
	if w.flavor == Dynamic {
		p.recordSize += int(unsafe.Sizeof(directory{}))
	}
	p.size = len(p.members) * p.recordSize
	if w.allocates() {
		p.placeMemory(offers)
	}
	return p
}

func (p *regionLayout) placeMemory(offers []offer) {
	page := os.Getpagesize()
	p.size = roundUp(p.size, page)
	for _, rank := range p.members {
		o := offers[rank]
		switch {
		case p.contiguous:
		case o.size >= page:
			// With no gap, a processor that streams through one part would fetch ahead into the next.
			p.size = roundUp(p.size, page) + page
		default:
			p.size = roundUp(p.size, min(page, max(o.alignment, 2*shmem.LineSize)))
		}
		p.starts = append(p.starts, p.size)
		p.size += o.size
		if !p.contiguous {
			p.size += slackFor(o.alignment)
		}
	}
	p.size++
	if p.contiguous { // an empty part at the end has an address too
		p.size += slackFor(offers[p.anchor].alignment)
	}
}

func roundUp(n, unit int) int { return (n + unit - 1) / unit * unit }

// setUpMemory takes two rounds: the first rank of each host says where the region is, and then
// each rank says how far its memory had to be shifted, since each maps the region elsewhere.
func (w *Win) setUpMemory(comm *mpi.Comm, offers []offer) error {
	p, host := w.plan(offers), w.comm.Process().Shared()
	var err error
	switch {
	case w.flavor == Shared && len(offers) > max(1, len(p.members)):
		err = mpierr.RMAShared.New("the communicator's ranks cannot all share memory; split it with MPI_COMM_TYPE_SHARED first")
	case p.members == nil && w.allocates():
		w.memory.block, err = heapOf(w.comm.Process()).allocate(w.self.size, offers[w.self.rank].alignment)
		w.self.view = w.memory.block
	case p.members != nil && p.members[0] == w.self.rank:
		w.memory.region, err = host.Allocate(p.size)
		w.memory.ownRegion = err == nil
	}
	offsets, err := exchange(comm, w.memory.region.Offset, err)
	if err != nil {
		return err
	}
	if p.members != nil && !w.memory.ownRegion {
		w.memory.region, err = host.Map(offsets[p.members[0]], p.size)
	}
	shift := 0
	if err == nil && p.starts != nil {
		i := slices.Index(p.members, w.self.rank)
		shift = padding(w.memory.region.Bytes[p.starts[i]:], offers[w.self.rank].alignment)
	}
	shifts, err := exchange(comm, shift, err)
	if err != nil {
		return err
	}
	w.self.control = new(control)
	if p.direct {
		w.shareControls(p)
	}
	w.shareMemory(p, offers, shifts)
	return nil
}

func (w *Win) shareControls(p regionLayout) {
	region, process := w.memory.region.Bytes, w.comm.Process()
	for i, rank := range p.members {
		t := &w.targets[rank]
		t.control = shmem.At[control](region, i*p.recordSize)
		if w.flavor == Dynamic {
			t.directory = shmem.At[directory](region, i*p.recordSize+int(unsafe.Sizeof(control{})))
		}
		if t != w.self {
			t.kernel = !w.allocates() && shm.KernelCopyAllowed(process.Settings())
			w.neighbours = append(w.neighbours, process.Shared().Doorbell(t.hostRank))
		}
	}
}

func (w *Win) shareMemory(p regionLayout, offers []offer, shifts []int) {
	for i, rank := range p.members {
		switch t := &w.targets[rank]; {
		case w.allocates():
			shift := shifts[rank]
			if p.contiguous {
				shift = shifts[p.anchor]
			}
			t.view, t.mapped = unsafe.Pointer(&w.memory.region.Bytes[p.starts[i]+shift]), p.direct || t == w.self
		case w.flavor == Dynamic || t == w.self:
		case t.size == 0:
			t.mapped = true
		default:
			w.borrow(t, offers[rank].chunk)
		}
	}
	w.memory.contiguous = p.contiguous
}

// borrow maps memory that the target got from AllocMem. If that fails, the other ways remain.
func (w *Win) borrow(t *target, chunk place) {
	if chunk.length == 0 {
		return
	}
	if m := w.service.mappings.acquire(w.comm.Process().Shared(), chunk); m != nil {
		w.memory.borrowed = append(w.memory.borrowed, m)
		t.view, t.mapped = unsafe.Pointer(&m.Bytes[chunk.inside]), true
	}
}

func (w *Win) releaseMemory() {
	process := w.comm.Process()
	if w.memory.block != nil {
		heapOf(process).free(address(w.memory.block))
	}
	if w.memory.ownRegion {
		process.Shared().Free(w.memory.region)
	} else if w.memory.region.Bytes != nil {
		process.Shared().Unmap(w.memory.region)
	}
	for _, m := range w.memory.borrowed {
		w.service.mappings.release(process.Shared(), m)
	}
	w.memory = windowMemory{}
}
