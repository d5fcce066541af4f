package report

import (
	"cmp"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"text/tabwriter"
)

// Find returns the collectives that a procedure ran. Its name may lack MPI_, and be in any case.
func (t *Trace) Find(procedure string) ([]*Collective, error) {
	var found []*Collective
	others := map[string]bool{}
	for _, c := range t.Collectives {
		names := []string{c.Choices[0].Args.Procedure}
		if call := t.callAround(c.Choices[0]); call != nil && !strings.HasSuffix(names[0], "_init") {
			// The barriers of MPI_Finalize are not calls of MPI_Barrier.
			names = []string{strings.TrimSuffix(call.Procedure, "_c"), call.Procedure}
		}
		others[plain(names[0])] = true
		if slices.ContainsFunc(names, func(name string) bool {
			return strings.EqualFold(name, procedure) || strings.EqualFold(name, "MPI_"+procedure)
		}) {
			found = append(found, c)
		}
	}
	if found == nil {
		return nil, fmt.Errorf("the trace has no collective in %s; it has %s", procedure,
			cmp.Or(strings.Join(slices.Sorted(maps.Keys(others)), ", "), "none at all"))
	}
	return found, nil
}

// A move is a send, and its place in the collective.
type move struct {
	*Event
	step    int  // one more than that of the latest move that its sender had received
	reduced bool // the receiver applied the operation to it
}

func (c *Collective) moves() (moves []*move) {
	reached, moveOf, unreduced := map[int]int{}, map[*Event]*move{}, map[int][]*move{}
	for _, e := range c.inCausalOrder() {
		switch m := moveOf[e.partner]; {
		case e.Name == "send":
			moveOf[e] = &move{Event: e, step: reached[e.Rank] + 1}
			moves = append(moves, moveOf[e])
		case e.Name == "receive" && m != nil:
			reached[e.Rank] = max(reached[e.Rank], m.step)
			unreduced[e.Rank] = append(unreduced[e.Rank], m)
		case e.Name == "reduce":
			unreduced[e.Rank] = slices.DeleteFunc(unreduced[e.Rank], func(m *move) bool {
				got := m.partner.Args
				m.reduced = got.First < e.Args.First+e.Args.Count && e.Args.First < got.First+got.Count
				return m.reduced
			})
		}
	}
	slices.SortStableFunc(moves, func(a, b *move) int { return cmp.Or(a.step-b.step, a.Rank-b.Rank, a.Args.Peer-b.Args.Peer) })
	return moves
}

// inCausalOrder keeps each rank's order and puts every receive after its send, whatever the clocks say.
func (c *Collective) inCausalOrder() (ordered []*Event) {
	queues, done := map[int][]*Event{}, map[*Event]bool{}
	for _, e := range c.Steps {
		queues[e.Rank] = append(queues[e.Rank], e)
		for ready := []int{e.Rank}; len(ready) > 0; ready = ready[1:] {
			for rank := ready[0]; len(queues[rank]) > 0; queues[rank] = queues[rank][1:] {
				next := queues[rank][0]
				if next.Name == "receive" && next.partner != nil && !done[next.partner] {
					break
				}
				ordered = append(ordered, next)
				done[next] = true
				if next.Name == "send" && next.partner != nil {
					ready = append(ready, next.partner.Rank)
				}
			}
		}
	}
	return ordered
}

// Draw prints the algorithm of a collective, its tree if it is one, and its steps. Ranks are those of the job.
func (t *Trace) Draw(out io.Writer, c *Collective) {
	first, moves := c.Choices[0], c.moves()
	on := ""
	if call := t.callAround(first); call != nil && call.Object != "" {
		on = " on " + plain(call.Object)
	}
	fmt.Fprintf(out, "%s%s, %s\n", plain(first.Args.Procedure), on, counted(len(c.Choices), "rank"))
	path := ""
	if first.Args.ByHost {
		path = " between hosts"
	}
	fmt.Fprintf(out, "algorithm: %s%s, because %s\n", plain(first.Args.Algorithm), path, plain(first.Args.Reason))
	if len(c.Choices) < first.Args.Size {
		fmt.Fprintf(out, "The trace lacks %d of its %d ranks.\n", first.Args.Size-len(c.Choices), first.Args.Size)
	}
	if name := strings.ToLower(first.Args.Procedure); strings.Contains(name, "bcast") || strings.Contains(name, "scatter") {
		drawTree(out, moves, "->", func(m *move) (int, int) { return m.Args.Peer, m.Rank })
	} else {
		drawTree(out, moves, "<-", func(m *move) (int, int) { return m.Rank, m.Args.Peer })
	}
	drawSteps(out, moves)
}

// drawTree draws the moves if each rank is the child in those of one parent only.
func drawTree(out io.Writer, moves []*move, arrow string, edge func(*move) (child, parent int)) {
	parents, children := map[int]int{}, map[int][]*move{}
	for _, m := range moves {
		child, parent := edge(m)
		if known, has := parents[child]; !has {
			parents[child] = parent
			children[parent] = append(children[parent], m)
		} else if known != parent {
			return
		}
	}
	roots := slices.DeleteFunc(slices.Collect(maps.Keys(children)), func(rank int) bool { _, has := parents[rank]; return has })
	if len(roots) != 1 {
		return
	}
	var branch func(rank int, indent string)
	branch = func(rank int, indent string) {
		for i, m := range children[rank] {
			fork, trunk := "├", "│    "
			if i == len(children[rank])-1 {
				fork, trunk = "└", "     "
			}
			child, _ := edge(m)
			fmt.Fprintf(out, "%s%s─%s %d  (step %d)\n", indent, fork, arrow, child, m.step)
			branch(child, indent+trunk)
		}
	}
	fmt.Fprintf(out, "\n%d\n", roots[0])
	branch(roots[0], "")
}

func drawSteps(to io.Writer, moves []*move) {
	out, step := tabwriter.NewWriter(to, 0, 0, 2, ' ', 0), 0
	defer out.Flush()
	fmt.Fprintln(out)
	for _, m := range moves {
		if m.step != step {
			step = m.step
			fmt.Fprint(out, "step ", step)
		}
		fmt.Fprintf(out, "\t%d -> %d\t%s", m.Rank, m.Args.Peer, counted(m.Args.Bytes, "byte"))
		if m.Args.Count > 0 {
			fmt.Fprintf(out, "\titems %d..%d", m.Args.First, m.Args.First+m.Args.Count-1)
		}
		if m.Args.Kernel {
			fmt.Fprint(out, "\tby the kernel's copy")
		} else if m.Args.Shared {
			fmt.Fprint(out, "\tby shared cells")
		}
		if m.Args.Payload != "" {
			fmt.Fprint(out, "\tdata ", plain(m.Args.Payload))
		}
		if m.reduced {
			fmt.Fprintf(out, "\treduced by %d", m.Args.Peer)
		} else if m.partner == nil {
			fmt.Fprint(out, "\tnot seen to arrive")
		}
		fmt.Fprintln(out)
	}
}
