package file

import (
	"sync/atomic"

	"mpigo/internal/datatype"
	"mpigo/internal/engine"
	"mpigo/internal/mpi"
	"mpigo/internal/reduce"
	"mpigo/internal/shmem"
)

// A mappedPointer lives in memory that all ranks share, and so needs nothing from any of them.
//
//	word 0         the file's context, by which a rank knows that it has mapped the right memory
//	word 1+r       the number of rank r's view
//	after those    a ring of cells, each an owner and an offset; view v has cell v % ringCells
//
// Rank r alone writes word 1+r, and an offset changes only by atomic adds and swaps. A cell passes to a later view
// only when every rank has left the one that had it. The rank that wins the swap of its owner to resetting clears
// the offset and then stores the new owner, so whoever reads its own view there also finds the offset reset.
type mappedPointer struct {
	file   *File
	host   *shmem.Host
	region shmem.Region
	view   int
}

const (
	ringCells = 1024
	resetting = 1 << 63 // in place of a cell's owner
)

// newMappedPointer returns nil, on all ranks, unless they all can share memory.
func (f *File) newMappedPointer(offset int) (*mappedPointer, error) {
	p := &mappedPointer{file: f, host: f.comm.Process().Shared()}
	size, address := 8*(1+f.comm.Size()+2*ringCells), -1
	if f.comm.Rank() == 0 && p.host != nil {
		if region, err := p.host.Allocate(size); err == nil {
			p.region, address = region, int(region.Offset)
			p.word(0).Store(f.comm.Context())
			_, first := p.cell()
			first.Store(uint64(offset))
		}
	}
	if err := f.broadcast(&address); err != nil || address < 0 {
		return nil, err
	}
	if f.comm.Rank() != 0 && p.host != nil {
		p.region, _ = p.host.Map(int64(address), size) // rank 0 serves the pointer if this fails
	}
	mapped := []int{0}
	if p.region.Bytes != nil && p.word(0).Load() == f.comm.Context() {
		mapped[0] = 1
	}
	if err := f.comm.Allreduce(mpi.InPlace, datatype.Of(mapped), reduce.Min); err != nil || mapped[0] == 0 {
		p.close()
		return nil, err
	}
	return p, nil
}

func (p *mappedPointer) word(i int) *atomic.Uint64 { return shmem.Word(p.region.Bytes, 8*i) }

func (p *mappedPointer) cell() (owner, offset *atomic.Uint64) {
	i := 1 + p.file.comm.Size() + 2*(p.view%ringCells)
	return p.word(i), p.word(i + 1)
}

func (p *mappedPointer) enter(view int) {
	p.view = view
	p.word(1 + p.file.comm.Rank()).Store(uint64(view))
}

func (p *mappedPointer) move(m movement, q *question) {
	if !p.claim() {
		// Nobody rings for this, but a wait never sleeps for long, and a rank is seldom so far behind.
		p.file.engine.Await(p.claim, p.needs)
	}
	_, offset := p.cell()
	if m.absolute {
		q.answer[0] = int(offset.Swap(uint64(m.amount)))
	} else {
		q.answer[0] = int(offset.Add(uint64(m.amount))) - m.amount
	}
}

// claim reports whether the cell belongs to this rank's view, and takes it over if no rank needs it for an earlier one.
func (p *mappedPointer) claim() bool {
	owner, offset := p.cell()
	old := owner.Load()
	if old == uint64(p.view) {
		return true
	}
	if old == resetting || p.straggler() >= 0 || !owner.CompareAndSwap(old, resetting) {
		return false
	}
	offset.Store(0)
	owner.Store(uint64(p.view))
	return true
}

// straggler returns a rank that is a whole ring of views behind this one, or -1.
func (p *mappedPointer) straggler() int {
	for rank := range p.file.comm.Size() {
		if int(p.word(1+rank).Load()) <= p.view-ringCells {
			return rank
		}
	}
	return -1
}

func (p *mappedPointer) needs() []engine.Need {
	if rank := p.straggler(); rank >= 0 {
		return []engine.Need{{Verb: "set a file's view with", Peer: p.file.Group().Peer(rank)}}
	}
	return nil
}

func (p *mappedPointer) close() {
	switch {
	case p.region.Bytes == nil:
	case p.file.comm.Rank() == 0:
		p.host.Free(p.region)
	default:
		p.host.Unmap(p.region)
	}
}
