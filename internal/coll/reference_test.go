package coll_test

import (
	"fmt"
	"slices"
	"unsafe"

	"mpigo/internal/coll"
	"mpigo/internal/datatype"
	"mpigo/internal/mpi"
	"mpigo/internal/reduce"
)

// An exercise is one collective call whose result is checked against the standard's definition.
type exercise struct {
	kind    coll.Kind
	mode    coll.Mode
	count   int
	root    int
	inPlace bool
	ordered bool // a user's operation that does not commute
	gaps    bool // for data that only moves, on odd ranks alone
}

const untouched = -7

var spaced = func() *datatype.Type {
	t, _ := datatype.Resized(datatype.Int64, 0, 16)
	t.Commit()
	return t
}()

// compose chains affine maps of 32-bit numbers, which is associative and not commutative.
func compose(f, g int64) int64 {
	a, b, c, d := uint32(f>>32), uint32(f), uint32(g>>32), uint32(g)
	return int64(a*c)<<32 | int64(a*d+b)
}

var composition = reduce.New(func(in, inout datatype.Buffer) {
	for i := range in.Count {
		result := (*int64)(inout.Items(i, 1).Base)
		*result = compose(*(*int64)(in.Items(i, 1).Base), *result)
	}
}, false)

// datum is item i of what one rank has for another.
func datum(from, to, i int) int64 {
	return int64(2*(from*31+i)+3)<<32 | int64(from*1000003+to*1009+i)
}

// A row is a buffer of blocks, and what it should hold after the call.
type row struct {
	mpi.Blocks
	values, want []int64
	stride       int
}

// newRow lays varied blocks out backwards, with an item between them.
func newRow(blocks int, count func(int) int, varied bool, t *datatype.Type) *row {
	r := &row{Blocks: mpi.Blocks{Type: t, Counts: make([]int, blocks), Displs: make([]int, blocks)}, stride: t.Extent() / 8}
	total := 0
	for i := range blocks {
		if varied {
			i, total = blocks-1-i, total+1
		}
		r.Counts[i], r.Displs[i] = count(i), total
		total += count(i)
	}
	r.values = slices.Repeat([]int64{untouched}, (total+1)*r.stride)
	r.want, r.Base = slices.Clone(r.values), unsafe.Pointer(&r.values[0])
	return r
}

func (r *row) set(into []int64, block int, value func(i int) int64) {
	for i := range r.Counts[block] {
		into[(r.Displs[block]+i)*r.stride] = value(i)
	}
}

func (r *row) buffer() datatype.Buffer {
	return datatype.Buffer{Base: r.Base, Count: r.Counts[0], Type: r.Type}
}

func (r *row) typed() mpi.Blocks {
	b := mpi.Blocks{Base: r.Base, Counts: r.Counts, Types: slices.Repeat([]*datatype.Type{r.Type}, len(r.Counts))}
	for _, displ := range r.Displs {
		b.Displs = append(b.Displs, displ*r.Type.Extent())
	}
	return b
}

// A setting is where a rank stands in an exercise.
type setting struct {
	exercise
	rank, size, peers int
	inter, isRoot     bool
	idle              bool // in the root's group of an intercommunicator, but not the root
}

func (e exercise) run(c *mpi.Comm, rootsGroup bool) error {
	s := setting{exercise: e, rank: c.Rank(), size: c.Size(), peers: c.Size(), inter: c.IsInter()}
	s.isRoot = s.rank == e.root && (rootsGroup || !s.inter)
	root := e.root
	if s.inter {
		remote, _ := c.RemoteGroup()
		s.peers, s.inPlace = remote.Size(), false
		if s.isRoot {
			root = mpi.Root
		} else if rootsGroup {
			root, s.idle = mpi.ProcNull, true
		}
	}
	prepare := s.movement
	if e.kind >= coll.Reduce {
		prepare = s.reduction
	}
	in, out := prepare()
	before := slices.Clone(out.values)
	op := reduce.Sum
	if e.ordered {
		op = composition
	}
	err := call(c, e.kind, e.mode, in, out, op, root, func() { copy(out.values, before) })
	if err == nil && s.inPlace && (e.kind == coll.ReduceScatter || e.kind == coll.ReduceScatterBlock) {
		n := s.share(s.rank) * out.stride
		out.values, out.want = out.values[:n], out.want[:n]
	}
	if err == nil && !(slices.Equal(out.values, out.want) && slices.Equal(in.values, in.want)) {
		err = fmt.Errorf("wrong data, from %x on", out.values[:min(8, len(out.values))])
	}
	if err != nil {
		return fmt.Errorf("%s %+v: %w", e.kind.Procedure(e.mode), e, err)
	}
	return nil
}

func (s setting) movement() (in, out *row) {
	t := datatype.Int64
	if s.gaps && s.rank%2 == 1 {
		t = spaced
	}
	k := s.kind
	gathers, scatters := k == coll.Gather || k == coll.Gatherv, k == coll.Scatter || k == coll.Scatterv
	varied := k == coll.Gatherv || k == coll.Scatterv || k == coll.Allgatherv || k >= coll.Alltoallv
	perReader, single := scatters || k >= coll.Alltoall, scatters || k == coll.Bcast
	count := func(from, to int) int {
		if !varied {
			return s.count
		} else if !perReader {
			to = 0
		}
		return (from + to) % 3 * s.count
	}
	sends, receives := 1, s.peers
	if perReader {
		sends = s.peers
	}
	source := func(block int) int { return block }
	if single {
		receives, source = 1, func(int) int { return s.root }
	}
	in = newRow(sends, func(to int) int { return count(s.rank, to) }, varied && perReader, t)
	out = newRow(receives, func(b int) int { return count(source(b), s.rank) }, varied && !single, t)
	target := 0
	if perReader {
		target = s.rank
	}
	for to := range sends {
		in.set(in.values, to, func(i int) int64 { return datum(s.rank, to, i) })
	}
	copy(in.want, in.values)
	gets := k != coll.Barrier && !(gathers && !s.isRoot) && !(single && s.inter && (s.idle || s.isRoot))
	for b := 0; b < receives && gets; b++ {
		out.set(out.want, b, func(i int) int64 { return datum(source(b), target, i) })
	}
	switch {
	case k == coll.Bcast && s.isRoot:
		return in, in
	case !s.inPlace || k <= coll.Bcast || (gathers || scatters) && !s.isRoot:
	case scatters:
		out.Base, out.want = mpi.InPlace, out.values
	case perReader:
		in.Base = mpi.InPlace
		for to := range sends {
			out.set(out.values, to, func(i int) int64 { return datum(s.rank, to, i) })
		}
	default:
		in.Base = mpi.InPlace
		out.set(out.values, s.rank, func(i int) int64 { return datum(s.rank, 0, i) })
	}
	return in, out
}

// share returns a rank's items in a reduce-scatter. Two groups' shares have the same sum.
func (s setting) share(rank int) int {
	switch {
	case s.inter:
		return s.count * s.peers
	case s.kind == coll.ReduceScatter:
		return (rank + 1) % 3 * s.count
	}
	return s.count
}

func (s setting) reduction() (in, out *row) {
	t, total, first, mine := datatype.Int64, s.count, 0, s.count
	if s.gaps && s.ordered {
		t = spaced
	}
	var shares []int
	if s.kind == coll.ReduceScatter || s.kind == coll.ReduceScatterBlock {
		total, mine = 0, s.share(s.rank)
		for rank := range s.size {
			if rank == s.rank {
				first = total
			}
			shares, total = append(shares, s.share(rank)), total+s.share(rank)
		}
	}
	operands := map[coll.Kind]int{coll.Scan: s.rank + 1, coll.Exscan: s.rank}
	n, scans := operands[s.kind]
	if !scans {
		n = s.peers
	}
	if s.kind == coll.Reduce && !s.isRoot {
		n, s.inPlace = 0, false
	}
	in, out = newRow(1, func(int) int { return total }, false, t), newRow(1, func(int) int { return total }, false, t)
	own := func(i int) int64 { return datum(s.rank, 0, i) }
	in.set(in.values, 0, own)
	copy(in.want, in.values)
	if s.inPlace {
		in.Base = mpi.InPlace
		out.set(out.values, 0, own)
		out.set(out.want, 0, own)
	}
	out.Counts[0] = mine
	if n > 0 {
		out.set(out.want, 0, func(i int) int64 {
			result := datum(0, 0, first+i)
			for rank := 1; rank < n; rank++ {
				if s.ordered {
					result = compose(result, datum(rank, 0, first+i))
				} else {
					result += datum(rank, 0, first+i)
				}
			}
			return result
		})
	}
	in.Counts = shares
	return in, out
}

// call makes a collective in a mode. A persistent one runs twice, with reset in between.
func call(c *mpi.Comm, kind coll.Kind, mode coll.Mode, in, out *row, op *reduce.Op, root int, reset func()) error {
	type forms struct {
		run            func() error
		start, prepare func() (*mpi.Request, error)
	}
	type request = *mpi.Request
	var f forms
	var send datatype.Buffer
	base, recv := in.Base, out.buffer()
	if kind < coll.Reduce {
		send = in.buffer()
	}
	switch kind {
	case coll.Barrier:
		f = forms{func() error { return c.Barrier() },
			func() (request, error) { return c.Ibarrier() },
			func() (request, error) { return c.BarrierInit(nil) }}
	case coll.Bcast:
		f = forms{func() error { return c.Bcast(recv, root) },
			func() (request, error) { return c.Ibcast(recv, root) },
			func() (request, error) { return c.BcastInit(recv, root, nil) }}
	case coll.Gather:
		f = forms{func() error { return c.Gather(send, recv, root) },
			func() (request, error) { return c.Igather(send, recv, root) },
			func() (request, error) { return c.GatherInit(send, recv, root, nil) }}
	case coll.Gatherv:
		f = forms{func() error { return c.Gatherv(send, out.Blocks, root) },
			func() (request, error) { return c.Igatherv(send, out.Blocks, root) },
			func() (request, error) { return c.GathervInit(send, out.Blocks, root, nil) }}
	case coll.Scatter:
		f = forms{func() error { return c.Scatter(send, recv, root) },
			func() (request, error) { return c.Iscatter(send, recv, root) },
			func() (request, error) { return c.ScatterInit(send, recv, root, nil) }}
	case coll.Scatterv:
		f = forms{func() error { return c.Scatterv(in.Blocks, recv, root) },
			func() (request, error) { return c.Iscatterv(in.Blocks, recv, root) },
			func() (request, error) { return c.ScattervInit(in.Blocks, recv, root, nil) }}
	case coll.Allgather:
		f = forms{func() error { return c.Allgather(send, recv) },
			func() (request, error) { return c.Iallgather(send, recv) },
			func() (request, error) { return c.AllgatherInit(send, recv, nil) }}
	case coll.Allgatherv:
		f = forms{func() error { return c.Allgatherv(send, out.Blocks) },
			func() (request, error) { return c.Iallgatherv(send, out.Blocks) },
			func() (request, error) { return c.AllgathervInit(send, out.Blocks, nil) }}
	case coll.Alltoall:
		f = forms{func() error { return c.Alltoall(send, recv) },
			func() (request, error) { return c.Ialltoall(send, recv) },
			func() (request, error) { return c.AlltoallInit(send, recv, nil) }}
	case coll.Alltoallv:
		f = forms{func() error { return c.Alltoallv(in.Blocks, out.Blocks) },
			func() (request, error) { return c.Ialltoallv(in.Blocks, out.Blocks) },
			func() (request, error) { return c.AlltoallvInit(in.Blocks, out.Blocks, nil) }}
	case coll.Alltoallw:
		f = forms{func() error { return c.Alltoallw(in.typed(), out.typed()) },
			func() (request, error) { return c.Ialltoallw(in.typed(), out.typed()) },
			func() (request, error) { return c.AlltoallwInit(in.typed(), out.typed(), nil) }}
	case coll.Reduce:
		f = forms{func() error { return c.Reduce(base, recv, op, root) },
			func() (request, error) { return c.Ireduce(base, recv, op, root) },
			func() (request, error) { return c.ReduceInit(base, recv, op, root, nil) }}
	case coll.Allreduce:
		f = forms{func() error { return c.Allreduce(base, recv, op) },
			func() (request, error) { return c.Iallreduce(base, recv, op) },
			func() (request, error) { return c.AllreduceInit(base, recv, op, nil) }}
	case coll.ReduceScatterBlock:
		f = forms{func() error { return c.ReduceScatterBlock(base, recv, op) },
			func() (request, error) { return c.IreduceScatterBlock(base, recv, op) },
			func() (request, error) { return c.ReduceScatterBlockInit(base, recv, op, nil) }}
	case coll.ReduceScatter:
		f = forms{func() error { return c.ReduceScatter(base, out.Base, in.Counts, out.Type, op) },
			func() (request, error) { return c.IreduceScatter(base, out.Base, in.Counts, out.Type, op) },
			func() (request, error) { return c.ReduceScatterInit(base, out.Base, in.Counts, out.Type, op, nil) }}
	case coll.Scan:
		f = forms{func() error { return c.Scan(base, recv, op) },
			func() (request, error) { return c.Iscan(base, recv, op) },
			func() (request, error) { return c.ScanInit(base, recv, op, nil) }}
	case coll.Exscan:
		f = forms{func() error { return c.Exscan(base, recv, op) },
			func() (request, error) { return c.Iexscan(base, recv, op) },
			func() (request, error) { return c.ExscanInit(base, recv, op, nil) }}
	}
	switch mode {
	case coll.Blocking:
		return f.run()
	case coll.Nonblocking:
		r, err := f.start()
		if err == nil {
			_, err = r.Wait()
		}
		return err
	}
	r, err := f.prepare()
	for i := 0; i < 2 && err == nil; i++ {
		reset()
		if r.Start() != nil {
			return fmt.Errorf("start %d failed", i)
		}
		_, err = r.Wait()
	}
	if err != nil {
		return err
	}
	return r.Free()
}
