// Package tests runs real jobs against the tree under build/.
package tests

import (
	"flag"
	"slices"
	"strconv"
	"strings"
	"testing"

	"mpigo/tests/job"
)

// TestC runs every program of job.Programs, on each of its numbers of ranks: by both ways into Go, and in its other environments.
func TestC(t *testing.T) {
	for _, p := range job.Programs(t) {
		t.Run(p.Name, func(t *testing.T) {
			t.Parallel()
			program := job.Compile(t, p.Source())
			for _, n := range p.Ranks {
				for _, env := range slices.Concat(job.WaysIn, p.AlsoWith) {
					if r := job.Mpiexec(n, program).With(env...).Run(t); r.Status != 0 || !slices.Contains(strings.Split(r.Stdout, "\n"), "ok") {
						t.Errorf("on %d ranks with %q, want status 0 and a line \"ok\"; got status %d\n%s%s", n, env, r.Status, r.Stdout, r.Stderr)
					}
				}
			}
		})
	}
}

var manyRanks = flag.String("uncrowded", "3", "the numbers of ranks for TestCUncrowded, such as \"3 9 17 64\"")

// TestCUncrowded runs the programs that take any number of ranks as on a host with a core for each, with its rings, shuttles and groups.
func TestCUncrowded(t *testing.T) {
	for _, p := range job.Programs(t) {
		area, _, _ := strings.Cut(p.Name, "/")
		if len(p.Ranks) < 2 || !slices.Contains([]string{"p2p", "coll", "rma", "comm", "topo"}, area) {
			continue
		}
		t.Run(p.Name, func(t *testing.T) {
			t.Parallel()
			program := job.Compile(t, p.Source())
			for word := range strings.FieldsSeq(*manyRanks) {
				n, _ := strconv.Atoi(word)
				if r := job.Mpiexec(n, program).With("MPIGO_CROWDED=no").Run(t); r.Status != 0 || !slices.Contains(strings.Split(r.Stdout, "\n"), "ok") {
					t.Errorf("on %d ranks: status %d\n%s%s", n, r.Status, r.Stdout, r.Stderr)
				}
			}
		})
	}
}
