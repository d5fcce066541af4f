package place

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"mpigo/runtime/tool"
)

// A Binding is a rule for giving CPUs to the ranks of a host.
type Binding struct {
	unit   string
	width  int   // units a rank
	spread bool  // leave even gaps between ranks
	list   []int // for the unit "user": a CPU for each rank
}

var units = []string{"auto", "none", "core", "hwthread", "socket", "package", "numa", "user"}

// ParseBinding reads a unit, with modifiers after colons: "core", "core:2", "core:spread", "user:0,2,4-7".
func ParseBinding(text string) (Binding, error) {
	words := strings.Split(strings.ToLower(text), ":")
	b := Binding{unit: words[0], width: 1}
	if b.unit == "" {
		b.unit = "auto"
	}
	if !slices.Contains(units, b.unit) {
		return b, fmt.Errorf("no such unit%s; choose from %s", tool.Suggest(b.unit, units), strings.Join(units, ", "))
	}
	for _, word := range words[1:] {
		switch n, err := strconv.Atoi(word); {
		case b.unit == "user" && b.list == nil:
			b.list = ParseCPUs(word)
		case err == nil && n > 0 && n <= maxCPUs:
			b.width = n
		case word == "spread":
			b.spread = true
		case word != "overload-allowed" && word != "if-supported":
			return b, fmt.Errorf("%q is neither a number of units nor \"spread\"", word)
		}
	}
	if b.unit == "user" && b.list == nil {
		return b, fmt.Errorf("no list of CPUs, such as user:0,2,4-7")
	}
	return b, nil
}

// Assign returns the CPUs of each of a host's ranks, or nil if they are to stay unbound.
func (b Binding) Assign(m Machine, ranks int) ([][]int, error) {
	if b.unit == "none" || b.unit == "auto" && (ranks == 1 || ranks > len(m.CPUs)) {
		return nil, nil
	}
	groups := m.groups(b.unit)
	if b.unit == "user" {
		groups = nil
		for _, cpu := range b.list {
			if !slices.Contains(m.CPUs, cpu) {
				return nil, fmt.Errorf("CPU %d is not among those that the job may use (%s)", cpu, FormatCPUs(m.CPUs))
			}
			groups = append(groups, []int{cpu})
		}
	}
	if b.unit == "auto" {
		if ranks > len(groups) {
			return nil, nil
		}
		// An equal share leaves room for a rank's threads, and for other jobs to move aside.
		b.width, b.spread = len(groups)/ranks, true
	}
	assigned := make([][]int, ranks)
	for rank := range assigned {
		first := rank * b.width
		if b.spread && ranks*b.width <= len(groups) {
			first = rank * len(groups) / ranks
		}
		for i := range min(b.width, len(groups)) {
			assigned[rank] = append(assigned[rank], groups[(first+i)%len(groups)]...)
		}
		slices.Sort(assigned[rank])
	}
	return assigned, nil
}
