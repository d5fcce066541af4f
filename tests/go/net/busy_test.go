package net

import (
	"slices"
	"testing"

	"mpigo/tests/job"
)

func TestBusyRanksAreNotLostOnes(t *testing.T) {
	t.Parallel()
	const slowLoopback = "ip link set lo mtu 1500 && tc qdisc add dev lo root tbf rate 1mbit burst 1600 limit 10000000"
	program := job.Compile(t, "tests/go/net/testdata/busy.c")
	for name, c := range map[string]struct {
		ranks                    int
		setUp, environment, role string
	}{
		"a caller of many":           {70, slowLoopback, "MPIGO_PROVIDER=tcp", "caller"},
		"a caller that seldom tests": {2, slowLoopback, "MPIGO_PROVIDER=tcp", "caller"},
		"a callee on a fabric":       {4, "true", "MPIGO_PROVIDER=ofi FI_PROVIDER=tcp", "callee"},
		"a sender on a fabric":       {2, "true", "MPIGO_PROVIDER=ofi FI_PROVIDER=tcp;ofi_rxm FI_OFI_RXM_BUFFER_SIZE=16384 FI_OFI_RXM_SAR_LIMIT=16384", "sender"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			run := mpiexec(c.ranks, c.environment+" MPIGO_NETWORK_TIMEOUT=2", program, c.role)
			run.Args = slices.Concat([]string{"sh", "-c", c.setUp + ` && exec "$@"`, "-"}, run.Args)
			run.Succeed(t).Shows(t, "ok\n")
		})
	}
}

func TestAFullQueueOfCallersIsNotALostHost(t *testing.T) {
	t.Parallel()
	const script = `echo 2 >/proc/sys/net/core/somaxconn && "$1" -launcher-exec "$REMOTE_SHELL" -hosts near:1,far:11 "$2" callee`
	onTwoHosts("MPIGO_INTERFACES=eth0 MPIGO_NETWORK_TIMEOUT=2", script, job.Compile(t, "tests/go/net/testdata/busy.c")).Succeed(t).Shows(t, "ok\n")
}
