package rma

import (
	"slices"
	"sort"
)

// A span is the addresses or offsets from start up to, but not including, end.
type span struct{ start, end int }

// A spanSet holds spans that do not overlap, in order. They are cut into runs, none empty, so that a change moves few.
type spanSet [][]span

const longestRun = 512

// search returns the place of the first span that ends after an address. Without one, that is past the end of the last run.
func (set spanSet) search(address int) (run, at int) {
	run = sort.Search(len(set)-1, func(i int) bool { return set[i][len(set[i])-1].end > address })
	return run, sort.Search(len(set[run]), func(i int) bool { return set[run][i].end > address })
}

// next returns the first span that ends after an address.
func (set spanSet) next(address int) (s span, ok bool) {
	if len(set) == 0 {
		return span{}, false
	}
	run, at := set.search(address)
	if at == len(set[run]) {
		return span{}, false
	}
	return set[run][at], true
}

// covers reports whether s lies in one of the spans, or in several that touch.
func (set spanSet) covers(s span) bool {
	for {
		next, ok := set.next(s.start)
		if !ok || next.start > s.start {
			return false
		}
		if next.end >= s.end {
			return true
		}
		s.start = next.end
	}
}

// with returns the set with a span that overlaps none of it.
func (set spanSet) with(s span) spanSet {
	if len(set) == 0 {
		return spanSet{{s}}
	}
	run, at := set.search(s.start)
	spans := slices.Insert(set[run], at, s)
	if len(spans) <= longestRun {
		set[run] = spans
		return set
	}
	return slices.Replace(set, run, run+1, spans[:longestRun/2], slices.Clone(spans[longestRun/2:]))
}

// without returns the set less one of its spans.
func (set spanSet) without(s span) spanSet {
	run, at := set.search(s.start)
	set[run] = slices.Delete(set[run], at, at+1)
	if len(set[run]) == 0 {
		return slices.Delete(set, run, run+1)
	}
	return set
}
