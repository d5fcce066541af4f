//go:build cluster

package cluster

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"mpigo/tests/job"
)

// Each rank works in one folder, through the mount of its own host.
func TestNFS(t *testing.T) {
	g := guest{cores: 2, programs: programs(t, func(p job.Program) bool { return named("io/")(p) && !needOneHost(p) })}
	if !g.inside(t) {
		return
	}
	for _, p := range g.programs {
		t.Run(p.Name, func(t *testing.T) {
			folder, _ := os.MkdirTemp("/export", "")
			enter := fmt.Sprintf(`cd /nfs/$((PMI_RANK %% 2))%s && exec "$0"`, strings.TrimPrefix(folder, "/export"))
			pass(t, job.Mpiexec(slices.Max(p.Ranks), "sh", "-c", enter, binary(*built, p)).With("MPIGO_FAKE_HOSTS=0,1", "MPIGO_PROVIDER=shm,tcp"))
		})
	}
}

// On a workstation, a job of three ranks or more is crowded, and takes other paths than with a core for each.
// A program that is written for any number of ranks runs on eight, and the others on their own number.
func TestEightCores(t *testing.T) {
	g := guest{cores: 8, programs: programs(t, func(p job.Program) bool { return slices.Max(p.Ranks) > 2 })}
	if !g.inside(t) {
		return
	}
	for _, p := range g.programs {
		t.Run(p.Name, func(t *testing.T) {
			ranks := 8
			if len(p.Ranks) == 1 {
				ranks = p.Ranks[0]
			}
			pass(t, job.Mpiexec(ranks, binary(*built, p)))
		})
	}
}
