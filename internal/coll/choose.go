package coll

import (
	"math/bits"
	"slices"
	"strings"

	"mpigo/internal/reduce"
	"mpigo/internal/tool"
)

type algorithm uint8

const (
	automatic algorithm = iota
	binomial
	dissemination
	recursiveDoubling
	reduceScatterGather
	reduceScatterAllgather
	recursiveHalving
	scatterAllgather
	bruck
	ring
	linear
	pairwise
	chain
	swap
	leaders
)

var algorithmNames = [...]string{"auto", "binomial", "dissemination", "recursive_doubling",
	"reduce_scatter_gather", "reduce_scatter_allgather", "recursive_halving", "scatter_allgather",
	"bruck", "ring", "linear", "pairwise", "chain", "swap", "leaders"}

// A rule is a row of the table: which algorithms a collective has, and where one gives way to the other.
type rule struct {
	latency, bandwidth algorithm
	algorithms         []algorithm // the choices of setting
	setting, limit     *tool.Setting
	hint               string
	// fewRanks is the size up to which the bandwidth algorithm takes about as few rounds, and copies less.
	fewRanks int
	// pays, if set, says whether the bandwidth algorithm suits a call above the limit, and if not, why.
	pays func(size, count int, op *reduce.Op) (bool, string)
}

var table = func() (table [kinds]*rule) {
	row := func(name string, latency, bandwidth algorithm, limit, unit string, kinds ...Kind) *rule {
		r := declareRule(name, latency, bandwidth, limit, unit)
		for _, k := range kinds {
			table[k] = r
		}
		return r
	}
	const whole, block = "buffer", "block"
	row("BARRIER", dissemination, binomial, "", "", Barrier)
	row("BCAST", binomial, scatterAllgather, "128K", whole, Bcast).pays = treeIsDeep
	row("GATHER", binomial, linear, "2K", block, Gather)
	row("SCATTER", binomial, linear, "2K", block, Scatter)
	row("ALLGATHER", bruck, ring, "32K", block, Allgather, Allgatherv).fewRanks = 3
	row("ALLTOALL", bruck, linear, "256", block, Alltoall).fewRanks = 7
	row("ALLTOALLV", linear, pairwise, "", "", Alltoallv, Alltoallw)
	row("REDUCE", binomial, reduceScatterGather, "2K", whole, Reduce).pays = predefinedAndDivisible
	row("ALLREDUCE", recursiveDoubling, reduceScatterAllgather, "16K", whole, Allreduce).pays = divisible
	row("REDUCE_SCATTER", recursiveHalving, pairwise, "4K", block, ReduceScatterBlock, ReduceScatter).fewRanks = 3
	row("SCAN", recursiveDoubling, chain, "256K", whole, Scan, Exscan).pays = chainIsShort
	return table
}()

func declareRule(name string, latency, bandwidth algorithm, limit, unit string) *rule {
	r := &rule{latency: latency, bandwidth: bandwidth, algorithms: []algorithm{automatic, latency, bandwidth},
		hint: strings.ToLower(tool.Prefix + name + "_ALGORITHM")}
	if name == "ALLTOALL" {
		r.algorithms = append(r.algorithms, pairwise)
	}
	var choices []string
	for _, a := range r.algorithms {
		choices = append(choices, algorithmNames[a])
	}
	procedure := "MPI_" + name[:1] + strings.ToLower(name[1:])
	r.setting = tool.Declare(tool.Setting{
		Name: name + "_ALGORITHM", Kind: tool.Choice, Choices: choices, Default: "auto",
		Verbosity: tool.TunerBasic, Scope: tool.AllEqual,
		Help: "The algorithm of " + procedure + " and its kin. Any but auto runs over messages, whatever the size and the hosts.",
	})
	if limit != "" {
		r.limit = tool.Declare(tool.Setting{
			Name: name + "_SHORT_LIMIT", Kind: tool.Bytes, Default: limit, Verbosity: tool.TunerDetail, Scope: tool.AllEqual,
			Help: "Over messages, " + procedure + " uses " + choices[1] + " for a " + unit + " up to this size, and " +
				choices[2] + " above it where that pays.",
		})
	}
	return r
}

// treeIsDeep holds once the root of a tree would send more than the two buffers' worth of a scatter and a ring.
func treeIsDeep(size, _ int, _ *reduce.Op) (bool, string) {
	return rounds(size) > 2, "a tree this shallow sends no more than a scatter and an allgather"
}

func divisible(size, count int, _ *reduce.Op) (bool, string) {
	return count >= floorPower(size), "the count is below the largest power of two within the communicator's size"
}

func predefinedAndDivisible(size, count int, op *reduce.Op) (bool, string) {
	if !op.Predefined() {
		return false, "the operation is user-defined"
	}
	return divisible(size, count, op)
}

func chainIsShort(size, _ int, _ *reduce.Op) (bool, string) {
	return size+chainPieces-2 <= chainPieces*rounds(size), "a chain of this many ranks takes too long to fill"
}

// rounds returns ⌈log₂ size⌉.
func rounds(size int) int { return bits.Len(uint(size - 1)) }

// floorPower returns the largest power of two within size.
func floorPower(size int) int { return 1 << (bits.Len(uint(size)) - 1) }

// A choice is how a call will run over messages.
type choice struct {
	algorithm algorithm
	scope     scope
	reason    string
}

// choose looks only at what all ranks agree on: bytes, and counts only in reductions.
func (t *Team) choose(c *Call) choice {
	r := table[c.Kind]
	switch {
	case t.remote != nil:
		return choice{algorithm: interAlgorithm(c.Kind), reason: "the communicator is an intercommunicator"}
	case r == nil:
		return choice{algorithm: linear, reason: "no rank knows all the sizes"}
	case c.inPlace && Alltoall <= c.Kind && c.Kind <= Alltoallw:
		return choice{algorithm: swap, reason: "the call is in place"}
	case t.forced[c.Kind] != automatic:
		return choice{algorithm: t.forced[c.Kind], reason: "a hint asks for it"}
	}
	if i := t.Settings.Int(r.setting); i != 0 {
		return choice{algorithm: r.algorithms[i], reason: "a setting asks for it"}
	}
	var how choice
	how.algorithm, how.reason = t.chooseBySize(c, r)
	if t.composes(c) {
		how.scope = byHost
	}
	return how
}

func (t *Team) chooseBySize(c *Call, r *rule) (algorithm, string) {
	bytes := c.bytes
	if c.Kind == Allgatherv || c.Kind == ReduceScatter || c.Kind == ReduceScatterBlock {
		bytes /= t.size
	}
	switch {
	case r.limit == nil:
		return r.latency, "it is the default"
	case t.size <= r.fewRanks:
		return r.bandwidth, "forwarding would save few messages among so few ranks"
	case bytes <= t.Settings.Int(r.limit):
		return r.latency, "the message is short"
	case r.pays != nil:
		if pays, reason := r.pays(t.size, c.In.Count, c.Op); !pays {
			return r.latency, reason
		}
	}
	return r.bandwidth, "the message is long"
}

// IsHint reports whether an info key names the algorithm of a collective.
func IsHint(key string) bool {
	return slices.ContainsFunc(table[:], func(r *rule) bool { return r != nil && r.hint == key })
}

// ApplyHints forces the algorithms that keys such as mpigo_reduce_algorithm name. Like any
// hint, a value that is not understood is ignored.
func (t *Team) ApplyHints(hint func(key string) (string, bool)) {
	for k := range kinds {
		t.applyHint(k, hint)
	}
	t.wanted.changes = 0
}

func (t *Team) applyHint(k Kind, hint func(key string) (string, bool)) {
	if r := table[k]; r != nil && hint != nil {
		if text, ok := hint(r.hint); ok {
			if i, err := r.setting.Parse(text); err == nil {
				t.forced[k] = r.algorithms[i]
			}
		}
	}
}

// Hints yields the keys and values of the algorithms that hints force.
func (t *Team) Hints(yield func(key, value string) bool) {
	for k, a := range t.forced {
		if a != automatic && table[k] != table[k-1] && !yield(table[k].hint, algorithmNames[a]) {
			return
		}
	}
}
