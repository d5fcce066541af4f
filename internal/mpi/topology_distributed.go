package mpi

import (
	"cmp"
	"encoding/binary"
	"maps"
	"slices"

	"mpigo/internal/datatype"
	"mpigo/internal/mpierr"
	"mpigo/internal/reduce"
	"mpigo/runtime/info"
)

func (e Edges) clone() Edges { return Edges{slices.Clone(e.Ranks), slices.Clone(e.Weights)} }

func (e Edges) check(role string, size int) error {
	if i := slices.IndexFunc(e.Ranks, func(rank int) bool { return rank < 0 || rank >= size }); i >= 0 {
		return mpierr.Rank.New("%s %d is not among the communicator's ranks, 0 to %d", role, e.Ranks[i], size-1)
	}
	if e.Weights != nil && len(e.Weights) != len(e.Ranks) {
		return mpierr.Arg.New("there are %d weights for %d edges", len(e.Weights), len(e.Ranks))
	}
	if i := slices.IndexFunc(e.Weights, func(weight int) bool { return weight < 0 }); i >= 0 {
		return mpierr.Arg.New("the weight for %s %d is negative (%d)", role, e.Ranks[i], e.Weights[i])
	}
	return nil
}

// checkAdjacent checks the ranks and weights of edges, of which any may lead to ProcNull.
func (e Edges) checkAdjacent(role string, size int) error {
	e = e.clone()
	for i, rank := range e.Ranks {
		if rank == ProcNull {
			e.Ranks[i] = 0
		}
	}
	return e.check(role, size)
}

// CreateDistGraphAdjacent returns a communicator of the same ranks, each of which gives its own
// edges. A neighbour may be ProcNull, as at the edge of a grid. It is collective, but sends nothing.
func (c *Comm) CreateDistGraphAdjacent(in, out Edges, hints *info.Info) (*Comm, error) {
	if err := cmp.Or(c.needIntra(), in.checkAdjacent("source", c.Size()), out.checkAdjacent("destination", c.Size())); err != nil {
		return nil, c.refuseSilently(err)
	}
	return c.withEdges(in.clone(), out.clone(), hints), nil
}

func (c *Comm) withEdges(in, out Edges, hints *info.Info) *Comm {
	created := c.firstRanks(c.Size())
	created.topology = &topology{kind: DistGraph, in: in, out: out}
	return created.withHints(hints)
}

// CreateDistGraph returns a communicator of the same ranks, each of which gives any of the graph's
// edges: the ith leads from sources[i] to to.Ranks[i]. If one rank's are wrong, all ranks fail.
func (c *Comm) CreateDistGraph(sources []int, to Edges, hints *info.Info) (*Comm, error) {
	if err := c.needIntra(); err != nil {
		return nil, err
	}
	wrong := cmp.Or(Edges{Ranks: sources}.check("source", c.Size()), to.check("destination", c.Size()))
	if len(sources) != len(to.Ranks) {
		wrong = mpierr.Arg.New("there are %d sources for %d destinations", len(sources), len(to.Ranks))
	}
	letters := map[int][]byte{}
	if wrong == nil {
		letters = addressEdges(sources, to)
	}
	received, err := c.exchangeSparse(letters, wrong)
	if err != nil {
		return nil, err
	}
	in, out := readEdges(received, c.Rank())
	if to.Weights == nil {
		in.Weights, out.Weights = nil, nil
	}
	return c.withEdges(in, out, hints), nil
}

// An edge travels as its source, its destination and its weight, in eight bytes each.
const edgeSize = 24

// addressEdges returns, for each rank that some edges touch, those edges.
func addressEdges(sources []int, to Edges) map[int][]byte {
	letters := map[int][]byte{}
	for i, source := range sources {
		var edge [edgeSize]byte
		binary.LittleEndian.PutUint64(edge[0:], uint64(source))
		binary.LittleEndian.PutUint64(edge[8:], uint64(to.Ranks[i]))
		if to.Weights != nil {
			binary.LittleEndian.PutUint64(edge[16:], uint64(to.Weights[i]))
		}
		for _, end := range slices.Compact([]int{source, to.Ranks[i]}) {
			letters[end] = append(letters[end], edge[:]...)
		}
	}
	return letters
}

// readEdges keeps the order of the senders, so both ends of parallel edges list them alike.
func readEdges(letters map[int][]byte, rank int) (in, out Edges) {
	in.Weights, out.Weights = []int{}, []int{}
	for _, sender := range slices.Sorted(maps.Keys(letters)) {
		for edge := range slices.Chunk(letters[sender], edgeSize) {
			field := func(i int) int { return int(binary.LittleEndian.Uint64(edge[8*i:])) }
			if field(0) == rank {
				out.Ranks, out.Weights = append(out.Ranks, field(1)), append(out.Weights, field(2))
			}
			if field(1) == rank {
				in.Ranks, in.Weights = append(in.Ranks, field(0)), append(in.Weights, field(2))
			}
		}
	}
	return in, out
}

// exchangeSparse sends each letter to the rank that is its key, and returns the letters for this
// rank by sender. Only ranks with something to say to each other talk. If any has an error, all get one.
func (c *Comm) exchangeSparse(letters map[int][]byte, own error) (map[int][]byte, error) {
	post, failures := c.process.newChannel(c.local, c.local, c.nextContext()), c.Size()
	defer c.Tie(post)()
	counts := make([]int32, c.Size()+1)
	for rank := range letters {
		counts[rank] = 1
	}
	if own != nil {
		counts[failures] = 1
	}
	if err := cmp.Or(own, c.Allreduce(InPlace, datatype.Of(counts), reduce.Sum)); err != nil {
		return nil, err
	}
	if counts[failures] > 0 {
		return nil, mpierr.Arg.New("the arguments of %d other ranks were refused", counts[failures])
	}
	var sends []*Request
	for rank, letter := range letters {
		send, err := post.Isend(datatype.OfBytes(letter), rank, 0)
		if err != nil {
			return nil, err
		}
		sends = append(sends, send)
	}
	received := map[int][]byte{}
	for range counts[c.Rank()] {
		status, err := post.Probe(AnySource, 0)
		if err == nil {
			received[status.Source], err = post.receiveBytes(status.Source)
		}
		if err != nil {
			return nil, err
		}
	}
	for _, send := range sends {
		send.Wait()
	}
	return received, nil
}

// DistGraphEdges returns this rank's edges. The caller must not change them.
func (c *Comm) DistGraphEdges() (in, out Edges, err error) {
	if err := c.needTopology(DistGraph); err != nil {
		return in, out, err
	}
	return c.topology.in, c.topology.out, nil
}
