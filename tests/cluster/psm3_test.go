//go:build cluster

package cluster

import (
	"path/filepath"
	"slices"
	"testing"

	"mpigo/tests/job"
)

// psm3 runs over sockets too, on an interface that /sys lists and that is not the loopback.
func TestPSM3(t *testing.T) {
	folder, libraries := t.TempDir(), filepath.Join(*peers, "intel/lib")
	onPSM3 := func(c job.Command) job.Command {
		c.Args = slices.Concat([]string{"unshare", "-nm", "sh", "-ec", `mount -t sysfs none /sys; ip link set lo up
			ip link add eth0 up type veth peer name eth1; ip link set eth1 up; ip addr add 192.0.2.1/24 dev eth0; exec "$@"`, "-"}, c.Args)
		return c.With("FI_PROVIDER_PATH="+libraries, "MPIGO_OFI_LIBRARY="+libraries+"/libfabric.so.1", "PSM3_CLOSE_TIMEOUT=1")
	}
	buildProviderSuite(t, folder)
	onPSM3(providerSuite(folder, "psm3")).Succeed(t)

	traffic, busy := job.Compile(t, "tests/go/net/testdata/traffic.c"), job.Compile(t, "tests/go/net/testdata/busy.c")
	for _, devices := range []string{"self,shm,nic", "self,nic"} {
		for _, run := range []job.Command{job.Mpiexec(3, traffic), job.Mpiexec(2, busy, "sender"), job.Mpiexec(3, busy, "callee")} {
			pass(t, onPSM3(run).With("MPIGO_PROVIDER=ofi", "FI_PROVIDER=psm3", "PSM3_DEVICES="+devices, "MPIGO_NETWORK_TIMEOUT=3"))
		}
	}
}
