package finding

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"mpigo/internal/symbol"
)

// A Ledger merges findings, and shows each once.
type Ledger struct {
	Resolve  symbol.Resolver
	Silenced int // occurrences

	entries []*entry
	byKey   map[key]*entry
}

type entry struct {
	Finding
	shown, resolved bool
}

// Add merges a finding into the ledger, and reports whether it is new.
func (l *Ledger) Add(f *Finding) (isNew bool) {
	if e := l.byKey[f.key()]; e != nil {
		e.Count += f.Count
		for _, rank := range f.Ranks {
			e.AddRank(rank)
		}
		return false
	}
	if l.byKey == nil {
		l.byKey = map[key]*entry{}
	}
	e := &entry{Finding: Finding{f.Kind, f.Text, slices.Clone(f.Calls), f.Count, slices.Clone(f.Ranks)}, shown: f.Kind.Told}
	l.byKey[f.key()] = e
	l.entries = append(l.entries, e)
	return true
}

// Count returns the number of different findings of a level.
func (l *Ledger) Count(level Level) (n int) {
	for _, e := range l.entries {
		if e.Kind.Level == level {
			n++
		}
	}
	return n
}

// resolve looks up the lines of all new findings at once, since that runs a command.
func (l *Ledger) resolve() {
	var places []*Place
	var sites []symbol.Site
	for _, e := range l.entries {
		for i := range e.Calls {
			if p := &e.Calls[i].Place; !e.resolved && p.Source.File == "" && p.Site.Path != "" {
				places = append(places, p)
				sites = append(sites, p.Site)
			}
		}
		e.resolved = true
	}
	for i, source := range l.Resolve(sites) {
		places[i].Source = source
	}
}

// Unshown returns the text of each finding, from errors up to a level, that it has not returned before.
func (l *Ledger) Unshown(upTo Level) (texts []string) {
	l.resolve()
	for _, e := range l.byLevel() {
		if !e.shown && e.Kind.Level <= upTo {
			e.shown = true
			texts = append(texts, e.describe())
		}
	}
	return texts
}

func (l *Ledger) byLevel() []*entry {
	return slices.SortedStableFunc(slices.Values(l.entries), func(a, b *entry) int { return cmp.Compare(a.Kind.Level, b.Kind.Level) })
}

// Summary returns the totals, and a line for each finding with how often and where it occurred.
func (l *Ledger) Summary() string {
	l.resolve()
	text := fmt.Sprintf("check: %s, %s, %s", plural(l.Count(Error), "error"), plural(l.Count(Warning), "warning"), plural(l.Count(Note), "note"))
	if l.Silenced > 0 {
		text += fmt.Sprintf("; %d silenced", l.Silenced)
	}
	for _, e := range l.byLevel() {
		text += fmt.Sprintf("\n  %s: %s, %s: %s", e.Kind.Level, e.Kind.Name, e.Calls[0].Place.String(), e.occurrences())
	}
	return text
}

func (f *Finding) describe() string {
	var b strings.Builder
	fmt.Fprintf(&b, "%s: %s [%s]\n", f.Kind.Level, symbol.Printable(f.Text), f.Kind.Name)
	for _, c := range f.Calls {
		fmt.Fprintf(&b, "  %s\n", c)
	}
	return b.String() + "  " + f.Kind.Advice
}

func (c Call) String() string {
	return strings.TrimSpace(fmt.Sprintf("rank %d: %v %s", c.Rank, c.Place, symbol.Printable(c.Does)))
}

func (p Place) String() string {
	return symbol.Printable(strings.TrimSpace(p.Procedure + " " + p.Source.Where(p.Site)))
}

func (f *Finding) occurrences() string {
	times := plural(f.Count, "time")
	if f.Count == 1 {
		times = "once"
	}
	return times + ", on " + NameRanks(f.Ranks)
}

// NameRanks abbreviates ranks that are in order, as in "ranks 0-3, 8".
func NameRanks(ranks []int) string {
	const mostParts = 6
	if len(ranks) == 1 {
		return fmt.Sprint("rank ", ranks[0])
	}
	var parts []string
	for len(ranks) > 0 && len(parts) < mostParts {
		n := 1
		for n < len(ranks) && ranks[n] == ranks[0]+n {
			n++
		}
		if n > 2 {
			parts = append(parts, fmt.Sprintf("%d-%d", ranks[0], ranks[n-1]))
		} else {
			n = 1
			parts = append(parts, fmt.Sprint(ranks[0]))
		}
		ranks = ranks[n:]
	}
	if len(ranks) > 0 {
		parts = append(parts, fmt.Sprintf("and %d more", len(ranks)))
	}
	return "ranks " + strings.Join(parts, ", ")
}

func plural(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}
