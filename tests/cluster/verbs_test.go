//go:build cluster

package cluster

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"mpigo/tests/job"
)

var (
	// needOneHost are the tests that check what only shared memory gives, or choose it themselves.
	needOneHost = named("comm/hints_and_hardware", "io/shared_pointer", "rma/busy_target", "rma/properties", "rma/repeated_calls", "spawn/bystanders",
		"tools/controls")
	// measureMemory are those whose limit libfabric's buffers exceed.
	measureMemory = named("host/forked_child", "p2p/held_back")
)

// withEachLibfabric runs a subtest for each major version.
func withEachLibfabric(t *testing.T, test func(t *testing.T, version string)) {
	for _, library := range [][2]string{{"1", "libfabric.so.1"}, {"2", filepath.Join(*peers, "mpich/lib/libfabric.so.1")}} {
		t.Run("libfabric"+library[0], func(t *testing.T) {
			t.Setenv("MPIGO_OFI_LIBRARY", library[1])
			test(t, library[0])
		})
	}
}

func TestVerbs(t *testing.T) {
	g := guest{cores: 2, suite: true, programs: programs(t, func(p job.Program) bool { return slices.Max(p.Ranks) > 1 && !needOneHost(p) && !measureMemory(p) })}
	if !g.inside(t) {
		return
	}
	withEachLibfabric(t, func(t *testing.T, version string) {
		t.Run("provider", func(t *testing.T) { providerSuite(*built, "verbs;ofi_rxm").Succeed(t) })
		for _, p := range g.programs {
			t.Run(p.Name, func(t *testing.T) {
				ranks := p.Ranks[slices.IndexFunc(p.Ranks, func(n int) bool { return n > 1 })]
				output := pass(t, job.Mpiexec(ranks, binary(*built, p)).With("MPIGO_PROVIDER=ofi", "MPIGO_PROVIDER_LOG=info"))
				if !strings.Contains(output, "opened ofi (libfabric "+version) || !strings.Contains(output, "verbs;ofi_rxm") {
					t.Errorf("it did not run over verbs:\n%s", output)
				}
			})
		}
	})
}

func TestVerbsWhenAPeerGoes(t *testing.T) {
	g := guest{cores: 2, others: []string{"tests/cluster/testdata/hang_up.c", "tests/c/survive/deaths.c", "tests/go/net/testdata/traffic.c"}}
	if !g.inside(t) {
		return
	}
	t.Setenv("MPIGO_PROVIDER", "ofi")
	t.Setenv("FI_PROVIDER", "verbs;ofi_rxm")
	hangUp, deaths := filepath.Join(*built, "hang_up"), filepath.Join(*built, "deaths")
	withEachLibfabric(t, func(t *testing.T, _ string) {
		t.Run("session", func(t *testing.T) { pass(t, job.Mpiexec(2, hangUp, "session")) })
		t.Run("exit", func(t *testing.T) { pass(t, job.Mpiexec(2, hangUp, "exit")) })
		t.Run("death", func(t *testing.T) { pass(t, job.Mpiexec(2, "--with-ft", "ulfm", hangUp, "death")) })
		t.Run("without a shared queue", func(t *testing.T) {
			output := pass(t, job.Mpiexec(2, hangUp, "session", "unshared").With("MPIGO_PROVIDER_LOG=info"))
			job.Result{Stdout: output}.Shows(t, "rank 1: ofi: info: no shared receive queue")
		})
		t.Run("the fabric fails", func(t *testing.T) {
			// Soft-RoCE connects no more once it has tried to send on a link that is down.
			const replace = "ip link set roce up; rdma link delete rxe0; rdma link add rxe0 type rxe netdev roce"
			defer job.Command{Args: []string{"sh", "-ec", replace}}.Succeed(t)
			run := job.Mpiexec(2, filepath.Join(*built, "traffic"), "whisper-after", "ip link set roce down && echo cut")
			run.Limit = 3 * time.Minute
			run.With("MPIGO_NETWORK_TIMEOUT=8").Run(t).EndedWith(t, 1, "cut\n", "on host guest is out of reach through ofi")
		})
		for _, scene := range []string{"messages", "revocation", "window"} {
			t.Run("surviving "+scene, func(t *testing.T) {
				if output := pass(t, job.Mpiexec(4, "--with-ft", "ulfm", deaths, scene)); strings.Count(output, "ok\n") != 3 {
					t.Errorf("want 3 survivors:\n%s", output)
				}
			})
		}
	})
}

func TestVerbsByDefault(t *testing.T) {
	g := guest{cores: 2, programs: programs(t, named("p2p/reused_address", "coll/allreduce_same_bits")), others: []string{"tests/go/net/testdata/busy.c"}}
	if !g.inside(t) {
		return
	}
	t.Setenv("MPIGO_FAKE_HOSTS", "2")
	t.Setenv("MPIGO_DEBUG", "1")
	const onVerbs, onTCP = "provider verbs;ofi_rxm on rxe0), tcp", "provider: shm, tcp"
	for _, c := range []struct{ name, setUp, banner, warning string }{
		{"as it is", "true", onVerbs, ""},
		{"by its interface", "export MPIGO_INTERFACES=roce", onVerbs, ""},
		{"just enough locked memory to share receives", "ulimit -l 262144", onVerbs, ""},
		{"enough locked memory", "ulimit -l 65536", onVerbs, ""},
		{"little locked memory", "ulimit -l 32768", onTCP, "ulimit -l unlimited"},
		{"the usual locked memory", "ulimit -l 8192", onTCP, "ulimit -l unlimited"},
		{"a queue too long", "export FI_UNIVERSE_SIZE=1024", onTCP, "cannot open verbs;ofi_rxm on rxe0"},
		{"tcp by choice", "export MPIGO_PROVIDER=shm,tcp", onTCP, ""},
	} {
		t.Run(c.name, func(t *testing.T) {
			run := job.Mpiexec(4, filepath.Join(*built, "coll-allreduce_same_bits"))
			run.Args = slices.Concat([]string{"sh", "-c", c.setUp + ` && exec setpriv --bounding-set -ipc_lock "$@"`, "-"}, run.Args)
			output := pass(t, run)
			if warnings := strings.Count(output, "there is fabric hardware (rxe0)"); warnings != min(len(c.warning), 1) ||
				!strings.Contains(output, c.banner) || !strings.Contains(output, c.warning) {
				t.Errorf("want %q, and the warning %q:\n%s", c.banner, c.warning, output)
			}
		})
	}
	withEachLibfabric(t, func(t *testing.T, _ string) {
		for _, caching := range []string{"FI_MR_CACHE_MONITOR=memhooks", "FI_MR_CACHE_MONITOR=userfaultfd", "FI_MR_CACHE_MONITOR=uffd",
			"FI_MR_CACHE_MONITOR=disabled", "FI_MR_CACHE_MAX_COUNT=0", "MPIGO_OFI_CACHE_LIMIT=0"} {
			t.Run(caching, func(t *testing.T) { pass(t, job.Mpiexec(2, filepath.Join(*built, "p2p-reused_address")).With(caching)) })
		}
	})
	for _, role := range []string{"callee", "sender"} {
		t.Run("busy "+role, func(t *testing.T) {
			pass(t, job.Mpiexec(2, filepath.Join(*built, "busy"), role).With("MPIGO_NETWORK_TIMEOUT=4"))
		})
	}
	t.Run("two adapters", func(t *testing.T) {
		job.Command{Args: []string{"sh", "-ec", `ip link add second type dummy; ip addr add 192.0.2.2/32 dev second; ip link set second up
			rdma link add rxe1 type rxe netdev second`}}.Succeed(t)
		// The two cannot reach each other, so the ranks of one host are only asked what they open.
		r := job.Mpiexec(2, filepath.Join(*built, "busy"), "sender").With("MPIGO_FAKE_HOSTS=", "MPIGO_PROVIDER=ofi", "MPIGO_PROVIDER_LOG=info", "MPIGO_NETWORK_TIMEOUT=4").Run(t)
		r.Shows(t, "verbs;ofi_rxm on rxe0), RMA true", "verbs;ofi_rxm on rxe1), RMA true", "on host guest is out of reach through ofi")
	})
}
