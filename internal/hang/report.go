package hang

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
)

// These keep the report of any job to about a screen.
const (
	mostStates   = 8 // different calls
	mostVariants = 4 // of one call, by peer and tag
	mostLines    = 32
)

// Deadlock returns the report on a job in which no rank can proceed.
func Deadlock(ranks []Rank) string {
	report := "deadlock: every rank waits, and no message is on its way\n" + states(ranks, false) + mismatch(ranks)
	cycle := findCycle(ranks)
	if cycle == nil {
		return report + "There is no single cycle: what any of several ranks could provide, none will.\n"
	}
	report += "The cycle: " + cycle.String() + ".\n"
	if cycle.onlySends() {
		report += "A send may wait for its receive. Use MPI_Sendrecv, or post MPI_Irecv first.\n"
	}
	return report
}

// Snapshot returns the picture of running jobs, of which some ranks may be unknown.
func Snapshot(ranks []Rank) string {
	var order []string
	jobs := map[string][]Rank{}
	for _, r := range ranks {
		if jobs[r.Job] == nil {
			order = append(order, r.Job)
		}
		jobs[r.Job] = append(jobs[r.Job], r)
	}
	var b strings.Builder
	for _, job := range order {
		known := slices.SortedStableFunc(slices.Values(jobs[job]), func(a, b Rank) int { return cmp.Compare(a.Rank, b.Rank) })
		known = slices.CompactFunc(known, func(a, b Rank) bool { return a.Rank == b.Rank })
		fmt.Fprintf(&b, "A job of %s:\n%s", plural(known[0].Size, "rank"), states(known, true))
		if absent := known[0].Size - len(known); absent > 0 {
			fmt.Fprintf(&b, "  no word from %s: not yet in MPI, ended, or out of reach\n", plural(absent, "rank"))
		}
		b.WriteString(mismatch(known))
		if cycle := findCycle(known); cycle != nil {
			fmt.Fprintf(&b, "Waiting in a cycle: %v.\n", cycle)
		}
	}
	return b.String()
}

// A group is the ranks of which one thing can be said.
type group struct {
	text  string
	ranks []*Rank
}

// groupBy returns groups in the order of their first ranks.
func groupBy(ranks []*Rank, text func(*Rank) string) (groups []*group) {
	byText := map[string]*group{}
	for _, r := range ranks {
		t := text(r)
		if byText[t] == nil {
			byText[t] = &group{text: t}
			groups = append(groups, byText[t])
		}
		byText[t].ranks = append(byText[t].ranks, r)
	}
	return groups
}

// rarest splits off n groups, in their order. It prefers small ones: the odd rank is the likely culprit.
func rarest(groups []*group, n int) (kept []*group, rest []*Rank) {
	if len(groups) <= n {
		return groups, nil
	}
	bySize := slices.SortedStableFunc(slices.Values(groups), func(a, b *group) int { return cmp.Compare(len(a.ranks), len(b.ranks)) })
	for _, g := range groups {
		if g == bySize[len(bySize)-1] || slices.Contains(bySize[:max(0, n-2)], g) {
			kept = append(kept, g)
		} else {
			rest = append(rest, g.ranks...)
		}
	}
	return kept, rest
}

func states(all []Rank, timed bool) string {
	ranks := make([]*Rank, len(all))
	for i := range all {
		ranks[i] = &all[i]
	}
	slices.SortFunc(ranks, func(a, b *Rank) int { return cmp.Compare(a.Rank, b.Rank) })
	calls, elsewhere := rarest(groupBy(ranks, heading), mostStates)
	var text string
	for variants := mostVariants; text == "" || strings.Count(text, "\n") > mostLines && variants > 0; variants-- {
		text = " "
		for _, call := range calls {
			text += call.describe(variants, timed)
		}
	}
	if elsewhere != nil {
		text += fmt.Sprintf("  %s: elsewhere\n", nameRanks(elsewhere))
	}
	return text[1:]
}

// describe names peers by number if that takes few lines, and otherwise by distance, as in a ring.
func (call *group) describe(most int, timed bool) (text string) {
	variants := groupBy(call.ranks, func(r *Rank) string { return details(r, false) })
	if len(variants) > most {
		if relative := groupBy(call.ranks, func(r *Rank) string { return details(r, true) }); len(relative) < len(variants) {
			variants = relative
		}
	}
	variants, others := rarest(variants, most)
	for _, v := range variants {
		text += fmt.Sprintf("  %s: %s", nameRanks(v.ranks), call.text)
		if seconds := shortestWait(v.ranks); timed && seconds > 0 {
			text += fmt.Sprintf(", for %d s", seconds)
		}
		text += "\n" + v.text
	}
	if others != nil {
		text += fmt.Sprintf("  %s: %s, with other peers or tags\n", nameRanks(others), call.text)
	}
	return text
}

func shortestWait(ranks []*Rank) int {
	var seconds []int
	for _, r := range ranks {
		for _, call := range r.Calls {
			seconds = append(seconds, call.Seconds)
		}
	}
	if seconds == nil {
		return 0
	}
	return slices.Min(seconds)
}

// heading says which call a rank is in.
func heading(r *Rank) (text string) {
	threads := map[string]int{}
	for _, call := range r.Calls {
		threads[strings.TrimSpace(call.Procedure+" "+call.Place.where())]++
	}
	var calls []string
	for _, call := range slices.Sorted(maps.Keys(threads)) {
		if n := threads[call]; n > 1 {
			call += fmt.Sprintf(" in %d threads", n)
		}
		calls = append(calls, call)
	}
	switch {
	case calls != nil:
		text = strings.Join(calls, " and ")
	case r.Phase == Finalized:
		text = "past MPI_Finalize"
	case r.Latest.where() != "":
		text = "computing or polling; last called MPI " + r.Latest.where()
	default:
		text = "computing or polling"
	}
	if r.Stopped {
		return "STOPPED by a signal or a debugger; " + text
	}
	return text
}

func (p Place) where() string { return p.Source.Where(p.Site) }

// details returns the lines under a rank's heading.
func details(r *Rank, relative bool) string {
	const mostWants = 3
	var lines []string
	more := 0
	for _, call := range r.Calls {
		more += call.More
		for _, want := range call.Wants {
			if line := r.wording(want, relative); slices.Contains(lines, line) {
				continue
			} else if len(lines) < mostWants {
				lines = append(lines, line)
			} else {
				more++
			}
		}
	}
	if more > 0 && lines != nil {
		lines[len(lines)-1] += fmt.Sprintf(", and for %d more", more)
	}
	if len(r.Unreceived) > 0 {
		m, label := r.Unreceived[0], "not received"
		if r.Miss(m) == 1 {
			label = "near miss"
		}
		lines = append(lines, fmt.Sprintf("%s: a message of %s has come from %s", label, plural(m.Bytes, "byte"), r.envelope(m, relative)))
	}
	if lines == nil {
		return ""
	}
	return "      " + strings.Join(lines, "\n      ") + "\n"
}

func (r *Rank) wording(w Want, relative bool) string {
	switch {
	case w.Verb == "":
		return "waits for other ranks of " + w.Comm
	case w.Comm != "":
		return "waits to " + w.Verb + " " + r.envelope(w.Message, relative)
	case w.Peer != Any || strings.HasSuffix(w.Verb, " from") || strings.HasSuffix(w.Verb, " with"):
		return "waits to " + w.Verb + " " + r.peer(w.Message, relative)
	}
	if rest, ok := strings.CutPrefix(w.Verb, "wait "); ok {
		return "waits " + rest
	}
	return "waits to " + w.Verb
}

func (r *Rank) envelope(m Message, relative bool) string {
	tag := "any tag"
	if m.Tag != Any {
		tag = fmt.Sprint("tag ", m.Tag)
	}
	text := fmt.Sprintf("%s, %s, on %s", r.peer(m, relative), tag, m.Comm)
	if m.PeerInComm != m.Peer && m.PeerInComm != Any && !relative {
		text += fmt.Sprint(", where it is rank ", m.PeerInComm)
	}
	return text
}

func (r *Rank) peer(m Message, relative bool) string {
	switch {
	case m.Peer == Any:
		return "any rank"
	case m.Peer >= r.Size:
		return "a rank of another job"
	case !relative:
		return fmt.Sprint("rank ", m.Peer)
	}
	distance := (m.Peer - r.Rank + r.Size) % r.Size
	if distance > r.Size/2 {
		distance -= r.Size
	}
	return fmt.Sprintf("its own rank%+d", distance)
}

// nameRanks abbreviates runs and strides, as in "ranks 0-3, 8" or "ranks 0, 2, ... 998".
func nameRanks(ranks []*Rank) string {
	const mostParts = 5
	numbers := make([]int, len(ranks))
	for i, r := range ranks {
		numbers[i] = r.Rank
	}
	slices.Sort(numbers)
	if len(numbers) == 1 {
		return fmt.Sprint("rank ", numbers[0])
	}
	var parts []string
	for len(numbers) > 0 && len(parts) < mostParts {
		n := min(2, len(numbers))
		for n < len(numbers) && numbers[n]-numbers[n-1] == numbers[1]-numbers[0] {
			n++
		}
		switch {
		case n > 2 && numbers[1] == numbers[0]+1:
			parts = append(parts, fmt.Sprintf("%d-%d", numbers[0], numbers[n-1]))
		case n > 4:
			parts = append(parts, fmt.Sprintf("%d, %d, ... %d", numbers[0], numbers[1], numbers[n-1]))
		default:
			parts = append(parts, fmt.Sprint(numbers[0]))
			n = 1
		}
		numbers = numbers[n:]
	}
	if len(numbers) > 0 {
		parts = append(parts, fmt.Sprintf("and %d more", len(numbers)))
	}
	return "ranks " + strings.Join(parts, ", ")
}

func plural(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprint(n, " ", noun)
}
