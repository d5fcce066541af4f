package pmi

import (
	"fmt"
	"slices"
	"strings"
)

// MappingKey is where a launcher says which ranks share a host.
const MappingKey = "PMI_process_mapping"

// ParseMapping returns each rank's host from a text such as "(vector,(0,2,4))": blocks of
// first host, number of hosts and ranks on each, repeated until all ranks are placed.
func ParseMapping(text string, size int) ([]int, error) {
	blocks, ok := strings.CutPrefix(text, "(vector,(")
	var hosts []int
	for ok && len(hosts) < size {
		for block := range strings.SplitSeq(strings.TrimSuffix(blocks, "))"), "),(") {
			var first, count, each int
			if _, err := fmt.Sscanf(block, "%d,%d,%d", &first, &count, &each); err != nil || first < 0 || count < 1 || each < 1 {
				ok = false
				break
			}
			for i := 0; i/each < count && len(hosts) < size; i++ {
				hosts = append(hosts, first+i/each)
			}
		}
	}
	if !ok {
		return nil, fmt.Errorf("%q is not a process mapping", text)
	}
	return hosts, nil
}

// FormatMapping writes the host of each rank as a text such as "(vector,(0,2,4))", of the shortest pattern that repeats.
func FormatMapping(hosts []int) string {
	period := 1
	for !slices.Equal(hosts[period:], hosts[:len(hosts)-period]) {
		period++
	}
	if hosts[0] == slices.Max(hosts) && period == 1 { // other readers take the count for the host's ranks
		period = len(hosts)
	}
	type block struct{ first, count, each int }
	var blocks []block
	for rest := hosts[:period]; len(rest) > 0; {
		each := 1
		for each < len(rest) && rest[each] == rest[0] {
			each++
		}
		if last := len(blocks) - 1; last >= 0 && blocks[last].each == each && blocks[last].first+blocks[last].count == rest[0] {
			blocks[last].count++
		} else {
			blocks = append(blocks, block{rest[0], 1, each})
		}
		rest = rest[each:]
	}
	text := []byte("(vector")
	for _, b := range blocks {
		text = fmt.Appendf(text, ",(%d,%d,%d)", b.first, b.count, b.each)
	}
	return string(text) + ")"
}
