package rma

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
