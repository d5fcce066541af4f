// Package tests runs real jobs against the tree under build/.
package tests

import (
	"slices"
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
						t.Errorf("on %d ranks with %q: status %d\n%s%s", n, env, r.Status, r.Stdout, r.Stderr)
					}
				}
			}
		})
	}
}
