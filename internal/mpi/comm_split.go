package mpi

import (
	"cmp"
	"slices"

	"mpigo/internal/contextid"
	"mpigo/internal/datatype"
	"mpigo/internal/mpierr"
)

// Split returns the communicator of the members that give the same color, ordered by key and then
// by rank. It returns nil for the color Undefined, and for one that the other group of an
// intercommunicator lacks.
func (c *Comm) Split(color, key int) (*Comm, error) {
	if color < 0 && color != Undefined {
		return nil, c.refuseAllgather(2, mpierr.Arg.New("the color is %d; it must be MPI_UNDEFINED, or 0 or more", color))
	}
	ours, theirs, err := c.allgatherAnswers(int64(color), int64(key))
	if err != nil {
		return nil, err
	}
	return c.splitBy(ours, theirs, 0), nil
}

// allgatherAnswers returns what each rank of the local and of the remote group has answered.
func (c *Comm) allgatherAnswers(answer ...int64) (ours, theirs [][]int64, err error) {
	all := c
	if c.IsInter() {
		all = c.process.newComm(c.bothGroups(c.first), c.nextContext())
		defer all.release()
		defer c.Tie(all)()
	}
	flat := make([]int64, all.Size()*len(answer))
	if err := all.Allgather(datatype.Of(answer), datatype.Of(flat[:len(answer)])); err != nil {
		if mpierr.NeedsRecovery(err) {
			c.nextContext() // as those have in which the constructor succeeds
		}
		return nil, nil, err
	}
	answers := slices.AppendSeq(make([][]int64, 0, all.Size()), slices.Chunk(flat, len(answer)))
	switch err := checkAnswers(answers); {
	case err != nil:
		return nil, nil, err
	case !c.IsInter():
		return answers, answers, nil
	case c.first:
		return answers[:c.Size()], answers[c.Size():], nil
	}
	return answers[c.remote.Size():], answers[:c.remote.Size()], nil
}

func (c *Comm) bothGroups(localFirst bool) *Group {
	if localFirst {
		return c.local.derive(slices.Concat(c.local.peers, c.remote.peers))
	}
	return c.local.derive(slices.Concat(c.remote.peers, c.local.peers))
}

// splitBy ends a split, given answers that have a color in this column and the key in the last.
func (c *Comm) splitBy(ours, theirs [][]int64, column int) *Comm {
	color := ours[c.Rank()][column]
	context := contextid.Derive(c.nextContext(), uint64(color))
	if color == Undefined {
		return nil
	}
	local := c.local.pick(ranksOfColor(ours, column, color))
	if !c.IsInter() {
		return c.child(local, local, context)
	}
	if remote := c.remote.pick(ranksOfColor(theirs, column, color)); remote.Size() > 0 {
		return c.child(local, remote, context)
	}
	return nil
}

func ranksOfColor(answers [][]int64, column int, color int64) (ranks []int) {
	for rank, answer := range answers {
		if answer[column] == color {
			ranks = append(ranks, rank)
		}
	}
	key := len(answers[0]) - 1
	slices.SortFunc(ranks, func(a, b int) int { return cmp.Or(cmp.Compare(answers[a][key], answers[b][key]), a-b) })
	return ranks
}

// Create returns the communicator of a subgroup, or nil to a process outside it. It is collective
// over c, whose members may give different groups if those are disjoint.
func (c *Comm) Create(g *Group) (*Comm, error) {
	if c.IsInter() {
		return c.createInter(g)
	}
	context := c.nextContext()
	if err := cmp.Or(c.checkSubgroup(g), c.checkRevoked()); err != nil || g.rank == Undefined {
		return nil, err
	}
	g = c.local.derive(g.peers)
	return c.child(g, g, contextid.Derive(context, uint64(c.local.rankOf(g.peers[0])))), nil
}

func (c *Comm) createInter(g *Group) (*Comm, error) {
	wrong := c.checkSubgroup(g)
	if wrong != nil || g.rank == Undefined {
		_, err := c.Split(Undefined, 0)
		return nil, cmp.Or(wrong, err)
	}
	return c.Split(0, g.rank)
}

func (c *Comm) checkSubgroup(g *Group) error {
	if rank := slices.IndexFunc(g.peers, func(peer int32) bool { return !c.local.has(peer) }); rank >= 0 {
		return mpierr.Group.New("rank %d of the group is not a member of the communicator", rank)
	}
	return nil
}

// Merge returns an intracommunicator of both groups of an intercommunicator. A group that
// gives high comes after one that does not.
func (c *Comm) Merge(high bool) (*Comm, error) {
	if err := c.needInter(); err != nil {
		return nil, err
	}
	var answer int64
	if high {
		answer = 1
	}
	ours, theirs, err := c.allgatherAnswers(answer)
	if err != nil {
		return nil, err
	}
	for _, group := range [][][]int64{ours, theirs} {
		if rank := slices.IndexFunc(group, func(a []int64) bool { return a[0] != group[0][0] }); rank >= 0 {
			return nil, mpierr.NotSame.New("ranks 0 and %d of one group differ in the argument high", rank)
		}
	}
	localFirst := !high
	if answer == theirs[0][0] {
		localFirst = c.first
	}
	merged := c.bothGroups(localFirst)
	return c.child(merged, merged, c.nextContext()), nil
}
