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
	intels := []string{"FI_PROVIDER_PATH=" + libraries, "MPIGO_OFI_LIBRARY=" + libraries + "/libfabric.so.1", "PSM3_CLOSE_TIMEOUT=1"}
	onPSM3 := func(c job.Command) job.Command {
		c.Args = slices.Concat([]string{"unshare", "-nm", "sh", "-ec", `mount -t sysfs none /sys; ip link set lo up
			ip link add eth0 up type veth peer name eth1; ip link set eth1 up; ip addr add 192.0.2.1/24 dev eth0; exec "$@"`, "-"}, c.Args)
		return c.With(intels...)
	}
	buildProviderSuite(t, folder)
	onPSM3(providerSuite(folder, "psm3")).Succeed(t)

	traffic, busy := job.Compile(t, "tests/go/net/testdata/traffic.c"), job.Compile(t, "tests/go/net/testdata/busy.c")
	for _, run := range []job.Command{job.Mpiexec(3, traffic), job.Mpiexec(2, busy, "sender"), job.Mpiexec(3, busy, "callee")} {
		run = run.With("MPIGO_PROVIDER=ofi", "FI_PROVIDER=psm3", "MPIGO_NETWORK_TIMEOUT=3", "MPIGO_INTERFACES=eth0")
		pass(t, onPSM3(run))

		// Within a host it shares memory, so its sockets take two.
		const acrossHosts = `"$1" -launcher-exec "$REMOTE_SHELL" -hosts near,far "$2" "$3" unshare -m sh -c 'mount -t sysfs none /sys && exec "$@"' - "${@:4}"`
		run.Args, run.Isolated = slices.Concat([]string{job.Path("tests/go/net/testdata/two-hosts"), acrossHosts}, run.Args), true
		pass(t, run.With(intels...))
	}
}
