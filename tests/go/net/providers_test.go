// Package net tests the network providers and dynamic processes with real jobs. Each runs in a
// network namespace of its own.
package net

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"mpigo/tests/job"
)

func traffic(t *testing.T) string { return job.Compile(t, "tests/go/net/testdata/traffic.c") }

func mpiexec(ranks int, environment string, args ...string) job.Command {
	c := job.Mpiexec(ranks, args...).With(strings.Fields(environment)...)
	c.Isolated = true
	return c
}

func wantFailure(t *testing.T, r job.Result, texts ...string) {
	t.Helper()
	if r.Status == 0 {
		t.Errorf("the job succeeded:\n%s%s", r.Stdout, r.Stderr)
	}
	r.Shows(t, texts...)
}

func TestEveryPathOverEveryProvider(t *testing.T) {
	t.Parallel()
	program := traffic(t)
	for environment, banner := range map[string]string{
		"MPIGO_PROVIDER=tcp":                     "provider: tcp (loopback)\n",
		"MPIGO_PROVIDER=tcp MPIGO_EAGER_LIMIT=0": "provider: tcp (loopback)\n",
		"MPIGO_FAKE_HOSTS=2":                     "provider: shm, tcp (loopback)\n",
		"MPIGO_FAKE_HOSTS=0,1 I_MPI_OFI_PROVIDER=tcp I_MPI_OFI_LIBRARY_INTERNAL=0": "provider: shm, ofi (libfabric ",
		"MPIGO_PROVIDER=ofi FI_PROVIDER=shm":                                       ", provider shm on",
		"MPIGO_PROVIDER=ofi,tcp MPIGO_OFI_LIBRARY=/nowhere":                        "provider: tcp (loopback)\n",
	} {
		mpiexec(3, environment+" MPIGO_DEBUG=1", program).Succeed(t).Shows(t, banner, "ok\n")
	}
}

func TestBadChoicesAreExplained(t *testing.T) {
	t.Parallel()
	program := traffic(t)
	for environment, texts := range map[string][]string{
		"MPIGO_PROVIDER=tpc":                           {"MPIGO_PROVIDER=tpc: no such provider", "choose from shm, tcp, ofi"},
		"MPIGO_PROVIDER=shm MPIGO_FAKE_HOSTS=2":        {"shared memory cannot join the job's hosts or containers"},
		"MPIGO_PROVIDER=ofi FI_PROVIDER=warp":          {"FI_PROVIDER=warp: libfabric", "no such provider", "sockets, tcp"},
		"MPIGO_PROVIDER=ofi I_MPI_OFI_LIBRARY=/no.so":  {"cannot load libfabric (/no.so", "shm and tcp"},
		"MPIGO_REMOTE_JOBS=1 MPIGO_INTERFACES=ib0":     {"MPIGO_INTERFACES=ib0 leaves no network interface", "lo 127.0.0.1"},
		"MPIGO_PROVIDER=tcp MPIGO_INTERFACES=10.1/400": {`"10.1/400" is neither a name`},
	} {
		wantFailure(t, mpiexec(2, environment, program).Run(t), texts...)
	}
}

func TestPortsOfOneHost(t *testing.T) {
	t.Parallel()
	program := traffic(t)
	for environment, want := range map[string]string{"": "", "MPIGO_PROVIDER=tcp": "127.0.0.1 127.0.0.1 "} {
		const list = `ss -Hltun | awk '{sub(/:.*/, "", $5); printf "%s ", $5}'; ! grep -q libfabric /proc/$PPID/maps`
		if got := mpiexec(2, environment, program, "talk-after", list).Succeed(t).Stdout; got != want+"ok\n" {
			t.Errorf("with %q the job listens at %q", environment, got)
		}
	}
}

func TestLibfabricLeavesNoFile(t *testing.T) {
	t.Parallel()
	const list = `grep -o '/dev/shm/.*' /proc/$PPID/maps`
	r := mpiexec(2, "MPIGO_PROVIDER=ofi FI_PROVIDER=shm", traffic(t), "talk-after", list).Succeed(t)
	for _, file := range strings.Fields(strings.TrimSuffix(r.Stdout, "ok\n")) {
		if _, err := os.Stat(file); err == nil {
			t.Errorf("%s is left", file)
		}
	}
}

func TestBuiltInProviderLogs(t *testing.T) {
	t.Parallel()
	program := traffic(t)
	mpiexec(2, "MPIGO_PROVIDER=tcp FI_LOG_LEVEL=Debug", program, "small").Succeed(t).Shows(t, "tcp: debug: calling peer", "tcp: trace: ")
	if r := mpiexec(2, "MPIGO_PROVIDER=tcp FI_LOG_LEVEL=warn", program, "small").Succeed(t); r.Stderr != "" {
		t.Errorf("a sound job warns: %s", r.Stderr)
	}
}

func TestOneSystemCallASmallSend(t *testing.T) {
	t.Parallel()
	log := filepath.Join(t.TempDir(), "calls")
	mpiexec(2, "MPIGO_PROVIDER=tcp", "strace", "--seccomp-bpf", "-ff", "-o", log, "-e", "trace=sendto,sendmsg,write,writev", traffic(t), "small").Succeed(t)
	files, _ := filepath.Glob(log + ".*")
	calls := 0
	for _, file := range files {
		text, _ := os.ReadFile(file)
		calls += len(regexp.MustCompile(`(?m)^(send|write)`).FindAll(text, -1))
	}
	if calls < 2000 || calls > 2100 {
		t.Errorf("2,000 messages took %d calls", calls)
	}
}

func TestABadBufferIsBlamedOnItsRank(t *testing.T) {
	t.Parallel()
	program := traffic(t)
	for _, rank := range []string{"0", "1"} {
		wantFailure(t, mpiexec(2, "MPIGO_PROVIDER=tcp", program, "overrun", rank).Run(t), "mpiexec: rank "+rank+" ")
	}
}

func TestABusyPeerIsNotALostOne(t *testing.T) {
	t.Parallel()
	mpiexec(2, "MPIGO_PROVIDER=tcp MPIGO_NETWORK_TIMEOUT=1", traffic(t), "busy").Succeed(t)
}

func TestABufferedSendIsNotLent(t *testing.T) {
	t.Parallel()
	run := mpiexec(2, "MPIGO_PROVIDER=tcp MPIGO_TCP_LEND_LIMIT=1", traffic(t), "buffered")
	run.Dir = t.TempDir()
	run.Succeed(t)
}
