package place

import (
	"fmt"
	"strconv"
	"strings"
)

// SlurmHosts reads an allocation: nodes such as "n[01-03,7],gpu1" and tasks such as "4(x3),2(x2)".
func SlurmHosts(nodes, tasks string) ([]Host, error) {
	var hosts []Host
	depth := 0
	for _, pattern := range strings.FieldsFunc(strings.Map(func(r rune) rune {
		switch {
		case r == '[':
			depth++
		case r == ']':
			depth--
		case r == ',' && depth == 0:
			return ' '
		}
		return r
	}, nodes), func(r rune) bool { return r == ' ' }) {
		if !expand(pattern, &hosts) {
			return nil, fmt.Errorf("%q is not a list of nodes", nodes)
		}
	}
	if len(hosts) == 0 {
		return nil, fmt.Errorf("%q names no node", nodes)
	}
	rest := hosts
	for _, run := range strings.FieldsFunc(tasks, func(r rune) bool { return r == ',' }) {
		count, times, repeated := strings.Cut(strings.TrimSuffix(run, ")"), "(x")
		slots, err := parseSlots(count)
		n := 1
		if repeated && err == nil {
			n, err = strconv.Atoi(times)
		}
		if err != nil {
			return nil, fmt.Errorf("%q is not a list of task counts", tasks)
		}
		for ; n > 0 && len(rest) > 0; n, rest = n-1, rest[1:] {
			rest[0].Slots, rest[0].Uncounted = slots, false
		}
	}
	return hosts, nil
}

func expand(pattern string, hosts *[]Host) bool {
	prefix, rest, bracketed := strings.Cut(pattern, "[")
	if !bracketed {
		host, err := parseHost(pattern)
		*hosts = append(*hosts, host)
		return err == nil && len(*hosts) <= MaxRanks
	}
	ranges, suffix, ok := strings.Cut(rest, "]")
	for span := range strings.SplitSeq(ranges, ",") {
		first, last, valid := ParseSpan(span)
		digits, _, _ := strings.Cut(span, "-")
		ok = ok && valid
		for n := first; ok && n <= last; n++ {
			ok = expand(fmt.Sprintf("%s%0*d%s", prefix, len(digits), n, suffix), hosts)
		}
	}
	return ok
}

// ParseSpan reads "3" or "3-7".
func ParseSpan(span string) (first, last int, ok bool) {
	low, high, isRange := strings.Cut(span, "-")
	if !isRange {
		high = low
	}
	first, firstErr := strconv.Atoi(low)
	last, lastErr := strconv.Atoi(high)
	return first, last, firstErr == nil && lastErr == nil && first <= last
}
