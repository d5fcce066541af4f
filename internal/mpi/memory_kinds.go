package mpi

import (
	"slices"
	"strings"

	"mpigo/internal/tool"
)

const (
	memoryKindsKey         = "mpi_memory_alloc_kinds"
	assertedMemoryKindsKey = "mpi_assert_memory_alloc_kinds"
)

var requestedKinds = tool.Declare(tool.Setting{
	Name: "MEMORY_ALLOC_KINDS", Kind: tool.Text, Verbosity: tool.UserDetail, Scope: tool.Constant,
	Help: "The kinds of memory that the job asks for, such as mpi:alloc_mem. All that work are on anyway; this only adds their spelling to the hint mpi_memory_alloc_kinds.",
})

// RequestedMemoryKinds returns what the process was started with, for MPI_INFO_ENV.
func (p *Process) RequestedMemoryKinds() string { return p.settings.Text(requestedKinds) }

// restrictors has those of each kind of memory that the standard defines.
var restrictors = map[string][]string{
	"system": nil,
	"mpi":    {"alloc_mem", "win_allocate", "win_allocate_shared"},
}

// MemoryKinds returns the value of the hint mpi_memory_alloc_kinds for the communicator, and for
// the windows and files made from it.
func (c *Comm) MemoryKinds() string {
	if s := c.Session(); s != nil {
		return s.memoryKinds
	}
	return c.process.memoryKinds
}

// supportedMemoryKinds returns those of the requested kinds that are supported, and then all the others.
func supportedMemoryKinds(requested string) string {
	supported := []string{"mpi", "system"}
	kinds := slices.DeleteFunc(splitKinds(requested), func(kind string) bool { return !among(supported, kind) })
	for _, kind := range supported {
		if !slices.Contains(kinds, kind) {
			kinds = append(kinds, kind)
		}
	}
	return strings.Join(kinds, ",")
}

// supportsMemoryKinds reports whether all of a list are among the communicator's kinds.
func (c *Comm) supportsMemoryKinds(list string) bool {
	supported := splitKinds(c.MemoryKinds())
	return !slices.ContainsFunc(splitKinds(list), func(kind string) bool { return !among(supported, kind) })
}

func splitKinds(list string) []string {
	return strings.FieldsFunc(list, func(r rune) bool { return r == ',' || r == ' ' })
}

// among reports whether a kind, such as "mpi:alloc_mem", is one of the supported with no restrictor that is unknown.
func among(supported []string, kind string) bool {
	words := strings.Split(kind, ":")
	name := words[0]
	return slices.Contains(supported, name) &&
		!slices.ContainsFunc(words[1:], func(restrictor string) bool { return !slices.Contains(restrictors[name], restrictor) })
}
