package pmi

import (
	"fmt"
	"maps"
	"slices"
	"strings"
)

// A Command is one program of a spawned job.
type Command struct {
	Program string
	Args    []string
	Ranks   int
	// Hints are the caller's info. Launchers know "wdir", "path" and "host"; mpigo's also "env",
	// which is lines of NAME=value.
	Hints map[string]string
}

// Format writes the command as number index, from 0, of total. preput holds the values that the new job starts with.
// Only mpigo's mpiexec reads an escaped one, whose texts may hold newlines.
func (c Command) Format(index, total int, preput map[string]string, escaped bool) string {
	var b strings.Builder
	text := func(s string) string { return s }
	b.WriteString("mcmd=spawn\n")
	if escaped {
		b.WriteString("escaped=1\n")
		text = Escape
	}
	fmt.Fprintf(&b, "nprocs=%d\nexecname=%s\ntotspawns=%d\nspawnssofar=%d\n", c.Ranks, text(c.Program), total, index+1)
	for i, arg := range c.Args {
		fmt.Fprintf(&b, "arg%d=%s\n", i+1, text(arg))
	}
	fmt.Fprintf(&b, "argcnt=%d\n", len(c.Args))
	pairs := func(name string, values map[string]string) {
		fmt.Fprintf(&b, "%s_num=%d\n", name, len(values))
		for i, key := range slices.Sorted(maps.Keys(values)) {
			fmt.Fprintf(&b, "%s_key_%d=%s\n%s_val_%d=%s\n", name, i, text(key), name, i, text(values[key]))
		}
	}
	pairs("preput", preput)
	pairs("info", c.Hints)
	return b.String() + "endcmd\n"
}

// ParseCommand reads what Format wrote, or another MPI's library.
func ParseCommand(request Line) (c Command, preput map[string]string) {
	text := func(key string) string {
		if request["escaped"] == "1" {
			return Unescape(request[key])
		}
		return request[key]
	}
	count := func(key string) int { return min(request.Int(key, 0), len(request)) }
	pairs := func(name string) map[string]string {
		values := map[string]string{}
		for i := range count(name + "_num") {
			values[text(fmt.Sprint(name, "_key_", i))] = text(fmt.Sprint(name, "_val_", i))
		}
		return values
	}
	c = Command{Program: text("execname"), Ranks: request.Int("nprocs", 0), Hints: pairs("info")}
	for i := range count("argcnt") {
		c.Args = append(c.Args, text(fmt.Sprint("arg", i+1)))
	}
	return c, pairs("preput")
}
