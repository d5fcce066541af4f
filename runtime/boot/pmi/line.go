// Package pmi is the wire format of PMI 1.1, which ranks and launchers speak:
// one line of key=value pairs a request, and one a reply.
package pmi

import (
	"fmt"
	"strconv"
	"strings"
)

// The protocol's limits, in bytes.
const (
	MaxKey   = 64
	MaxValue = 1024
	MaxLine  = 4096
)

// A Line is a parsed request or reply.
type Line map[string]string

// Parse splits a line into its pairs. A word without "=" continues the value before it.
func Parse(text string) Line {
	line, last := Line{}, ""
	for word := range strings.FieldsSeq(text) {
		if key, value, ok := strings.Cut(word, "="); ok {
			line[key], last = value, key
		} else if last != "" {
			line[last] += " " + word
		}
	}
	return line
}

// Int returns a value as a number, or fallback if it is none.
func (l Line) Int(key string, fallback int) int {
	if n, err := strconv.Atoi(l[key]); err == nil {
		return n
	}
	return fallback
}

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
