package tests

import (
	"slices"
	"strings"
	"testing"

	"mpigo/tests/job"
)

// layers is the house from the top down. A package imports only from layers further down.
// An entry covers the packages beneath it that have no entry of their own.
var layers = [][]string{
	{"tests", "examples", "scripts"},
	{"runtime/rma", "runtime/file"},
	{"runtime/mpi"},
	{"runtime/datatype", "runtime/reduce", "runtime/mpierr"},
	{"capi"},
	{"capi/symbols", "capi/fortran"},
	{"capi/bind"},
	{"capi/host"},
	{"cmd"},
	{"pmpi"},
	{"capi/spec", "capi/abi"},
	{"internal/rma", "internal/file", "internal/mpi/mpitest"},
	{"internal/mpi"},
	{"internal/spawn", "internal/watch"},
	{"internal/check", "internal/port", "internal/names", "internal/survival"},
	{"internal/network", "internal/coll"},
	{"internal/launch"},
	{"internal/hang"},
	{"internal/engine", "internal/symbol"},
	{"runtime/boot"},
	{"internal/boot"},
	{"provider/shm", "provider/tcp", "provider/ofi", "provider/sim"},
	{"provider"},
	{"internal/reduce"},
	{"internal/datatype"},
	{"internal/shmem"},
	{"internal/tool", "runtime/info"},
	{"internal/mpierr", "internal/contextid", "internal/codec", "internal/procfs", "internal/autotune"},
}

// mayUseCgo lists where C is allowed; everything else builds with CGO_ENABLED=0.
var mayUseCgo = []string{"capi", "provider/ofi", "runtime/boot/pmix"}

func within(pkg, entry string) bool { return pkg == entry || strings.HasPrefix(pkg, entry+"/") }

func entryOf(pkg string) (entry string, depth int) {
	for i, layer := range layers {
		for _, candidate := range layer {
			if within(pkg, candidate) && len(candidate) > len(entry) {
				entry, depth = candidate, i
			}
		}
	}
	return entry, depth
}

func TestLayering(t *testing.T) {
	list := job.Command{Args: []string{"go", "list", "-f", `{{.ImportPath}} {{join .Imports " "}}`, "./..."}, Dir: job.Path(".")}
	for line := range strings.Lines(list.Succeed(t).Stdout) {
		words := strings.Fields(line)
		pkg := strings.TrimPrefix(words[0], "mpigo/")
		entry, depth := entryOf(pkg)
		if entry == "" {
			t.Errorf("%s is in no layer", pkg)
		}
		for _, imported := range words[1:] {
			if imported == "C" && !slices.ContainsFunc(mayUseCgo, func(entry string) bool { return within(pkg, entry) }) {
				t.Errorf("%s uses cgo", pkg)
			}
			if imported, ours := strings.CutPrefix(imported, "mpigo/"); ours {
				if theirs, theirDepth := entryOf(imported); theirs != entry && theirDepth <= depth {
					t.Errorf("%s imports %s, which is not further down", pkg, imported)
				}
			}
		}
	}
}
