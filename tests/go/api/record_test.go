package api

import (
	"flag"
	"os"
	"slices"
	"strings"
	"testing"

	"mpigo/tests/job"
)

var add = flag.Bool("add", false, "add what is new to the records in testdata; nothing is ever taken out")

// compareWithRecord fails for each recorded line that is gone, and for new ones until they are recorded.
func compareWithRecord(t *testing.T, name string, present []string) {
	t.Helper()
	path := "testdata/" + name
	recorded := linesOf(t, path)
	slices.Sort(recorded)
	slices.Sort(present)
	for _, line := range without(recorded, present) {
		t.Errorf("promised in %s, but removed or changed: %s", path, line)
	}
	switch added := without(present, recorded); {
	case added == nil:
	case !*add:
		t.Errorf("not in %s; `make promise` adds them, for good:\n%s", path, strings.Join(added, "\n"))
	default:
		all := slices.Sorted(slices.Values(append(recorded, added...)))
		if err := os.WriteFile(path, []byte(strings.Join(all, "\n")+"\n"), 0o644); err != nil {
			t.Fatal(err)
		}
	}
}

func linesOf(t *testing.T, path string) []string {
	t.Helper()
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return strings.FieldsFunc(string(text), func(r rune) bool { return r == '\n' })
}

func without(lines, sorted []string) (rest []string) {
	for _, line := range lines {
		if _, found := slices.BinarySearch(sorted, line); !found {
			rest = append(rest, line)
		}
	}
	return rest
}

// symbols returns the names that nm lists. Twins for profiling are held by tests/go/host.
func symbols(t *testing.T, args ...string) (names []string) {
	t.Helper()
	for name := range strings.FieldsSeq(job.Command{Args: append([]string{"nm", "--format=just-symbols"}, args...)}.Succeed(t).Stdout) {
		if !strings.HasPrefix(name, "PMPI_") && !strings.HasPrefix(name, "pmpi_") {
			names = append(names, name)
		}
	}
	return names
}

func TestPromisedSymbols(t *testing.T) {
	compareWithRecord(t, "symbols.txt", symbols(t, "-D", "--defined-only", job.Path("build/lib/libmpi.so")))
	bare := symbols(t, "-D", "--defined-only", job.Path("build/lib/libmpifort_abi.so"))
	bare = slices.DeleteFunc(bare, func(name string) bool { return !strings.Contains(name[:4], "mpi") || strings.HasSuffix(name, "_") })
	compareWithRecord(t, "bare_symbols.txt", bare)
}

func TestPromisedPrototypes(t *testing.T) {
	var lines []string
	for _, p := range procedures(t) {
		var types []string
		for _, param := range p.Params {
			param.Name = ""
			types = append(types, strings.TrimSpace(param.Declaration(p.Large)))
		}
		lines = append(lines, p.Name+"("+strings.Join(types, ", ")+") "+p.ResultType())
	}
	compareWithRecord(t, "prototypes.txt", lines)
}
