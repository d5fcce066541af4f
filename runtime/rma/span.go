package rma

import "slices"

// A span is the addresses or offsets from start up to, but not including, end.
type span struct{ start, end int }

// compare places the span before (-1), around (0) or after (1) an address.
func (s span) compare(address int) int {
	switch {
	case s.end <= address:
		return -1
	case s.start > address:
		return 1
	}
	return 0
}

// search finds the one of some ordered spans that holds an address, or the place for one that would.
func search(spans []span, address int) (at int, found bool) {
	return slices.BinarySearchFunc(spans, address, span.compare)
}

// covers reports whether s lies in one of the ordered spans, or in several that touch.
func covers(spans []span, s span) bool {
	at, found := search(spans, s.start)
	for ; found && spans[at].end < s.end; at++ {
		found = at+1 < len(spans) && spans[at+1].start == spans[at].end
	}
	return found
}
