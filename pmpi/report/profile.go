package report

import (
	"cmp"
	"fmt"
	"io"
	"maps"
	"slices"
	"text/tabwriter"

	"mpigo/pmpi/trace"
)

// mostRows bounds the lists that grow with the job.
const mostRows = 32

// A total adds up calls.
type total struct {
	Name         string
	Calls, Bytes int
	Time         float64
	Longest      float64
	LongestRank  int
	rank         int
}

func (s *total) add(c *Call) {
	took := c.End - c.Start
	s.Calls, s.Time = s.Calls+1, s.Time+took
	if took >= s.Longest {
		s.Longest, s.LongestRank = took, c.Rank
	}
}

// totals groups the calls, and the bytes sent in them, by name. The most time comes first.
func (t *Trace) totals(name func(*Call) string) []*total {
	groups := map[string]*total{}
	for _, c := range t.Calls {
		key := name(c)
		if groups[key] == nil {
			groups[key] = &total{Name: key, rank: c.Rank}
		}
		groups[key].add(c)
	}
	for _, m := range t.Messages {
		if c := t.callAround(m.Send); c != nil {
			groups[name(c)].Bytes += m.Send.Args.Bytes
		}
	}
	return slices.SortedFunc(maps.Values(groups), func(a, b *total) int { return cmp.Or(cmp.Compare(b.Time, a.Time), cmp.Compare(a.Name, b.Name)) })
}

func byProcedure(c *Call) string { return c.Procedure }

// A Wait is the time that a rank spent in a procedure before another had done its part.
type Wait struct {
	Rank, For int
	Procedure string
	Time      float64
}

// Waits returns who waited for whom, longest first. A receiver waits until the send begins, and the
// sender of a rendezvous until the call that receives does. No moment of a call counts twice.
func (t *Trace) Waits() (waits []Wait) {
	sums, explained := map[Wait]float64{}, map[*Call]float64{}
	blame := func(c *Call, other int, until float64) {
		from := max(c.Start, explained[c])
		until = min(until, c.End)
		if until > from && other != c.Rank {
			sums[Wait{c.Rank, other, c.Procedure, 0}] += until - from
			explained[c] = until
		}
	}
	for _, m := range t.Messages {
		if receiving := t.callAround(m.Receive); receiving != nil {
			blame(receiving, m.Send.Rank, m.Send.Time)
			if sending := t.callAround(m.Send); sending != nil && m.Send.Args.Rendezvous {
				blame(sending, m.Receive.Rank, receiving.Start)
			}
		}
	}
	for w, time := range sums {
		w.Time = time
		waits = append(waits, w)
	}
	slices.SortFunc(waits, func(a, b Wait) int {
		return cmp.Or(cmp.Compare(b.Time, a.Time), a.Rank-b.Rank, a.For-b.For, cmp.Compare(a.Procedure, b.Procedure))
	})
	return waits
}

// Notes says what the trace lacks.
func (t *Trace) Notes() (notes []string) {
	if t.State == trace.Pending {
		return []string{"The job's records are not in this file, and its folder of parts is not beside it."}
	}
	if missing := t.Ranks - len(t.recorded); missing > 0 {
		notes = append(notes, fmt.Sprintf("There are no records of %s.", counted(missing, "rank")))
	}
	for _, rank := range slices.Sorted(maps.Keys(t.recorded)) {
		switch note := t.recorded[rank]; {
		case note.dropped > 0:
			notes = append(notes, fmt.Sprintf("Rank %d filled MPIGO_TRACE_LIMIT, or its disk, and dropped %s.", rank, counted(note.dropped, "later event")))
		case note.unfinished:
			notes = append(notes, fmt.Sprintf("Rank %d did not finish%s.", rank, t.lastSeen(rank)))
		}
	}
	if len(notes) > mostRows {
		notes = append(notes[:mostRows], fmt.Sprintf("And so on for %d more ranks.", len(notes)-mostRows))
	}
	return notes
}

func (t *Trace) lastSeen(rank int) string {
	calls := t.byRank[rank]
	for _, c := range slices.Backward(calls) {
		if c.Unfinished {
			return ": it was in " + plain(c.Procedure)
		}
	}
	if len(calls) == 0 {
		return ""
	}
	return ": its last call was " + plain(calls[len(calls)-1].Procedure)
}

func (t *Trace) summary() string {
	return fmt.Sprintf("%s, %s, %s, %s", counted(t.Ranks, "rank"), duration(t.End), counted(len(t.Calls), "call"), counted(len(t.Messages), "message"))
}

// Profile prints the time by procedure and by rank, and who waited for whom.
func (t *Trace) Profile(to io.Writer) {
	fmt.Fprintln(to, t.summary())
	for _, note := range t.Notes() {
		fmt.Fprintln(to, note)
	}
	out := tabwriter.NewWriter(to, 0, 0, 3, ' ', 0)
	defer out.Flush()
	fmt.Fprintln(out, "\nprocedure\tcalls\ttime\tmean\tlongest\tbytes sent")
	for _, s := range t.totals(byProcedure) {
		fmt.Fprintf(out, "%s\t%d\t%s\t%s\t%s (rank %d)\t%d\n",
			plain(s.Name), s.Calls, duration(s.Time), duration(s.Time/float64(s.Calls)), duration(s.Longest), s.LongestRank, s.Bytes)
	}
	t.printRanks(out)
	waits := t.Waits()
	if len(waits) > 0 {
		fmt.Fprintln(out, "\nwho waited\tfor whom\tin\ttime")
	}
	for _, w := range waits[:min(len(waits), mostRows/2)] {
		fmt.Fprintf(out, "rank %d\trank %d\t%s\t%s\n", w.Rank, w.For, plain(w.Procedure), duration(w.Time))
	}
}

func (t *Trace) printRanks(out io.Writer) {
	ranks, mostIn := t.totals(func(c *Call) string { return fmt.Sprint(c.Rank) }), map[int]string{}
	for _, s := range slices.Backward(t.totals(func(c *Call) string { return fmt.Sprint(c.Rank, " ", c.Procedure) })) {
		mostIn[s.rank] = s.Name[len(fmt.Sprint(s.rank, " ")):]
	}
	if len(ranks) > mostRows {
		fmt.Fprintf(out, "\nThe %d ranks with the most time in MPI, and the %[1]d with the least:", mostRows/2)
		ranks = slices.Delete(ranks, mostRows/2, len(ranks)-mostRows/2)
	} else {
		slices.SortFunc(ranks, func(a, b *total) int { return a.rank - b.rank })
	}
	fmt.Fprintln(out, "\nrank\tcalls\ttime in MPI\tmost of it in\tbytes sent")
	for _, s := range ranks {
		fmt.Fprintf(out, "%d\t%d\t%s\t%s\t%d\n", s.rank, s.Calls, duration(s.Time), plain(mostIn[s.rank]), s.Bytes)
	}
}
