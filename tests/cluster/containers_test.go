//go:build cluster

package cluster

import (
	"testing"

	"mpigo/tests/job"
)

// Rootless containers share the host's network, and call different users root. Each user must be able to read the program and the library.
func TestContainersOfDifferentUsers(t *testing.T) {
	const script = `ip link set lo up; mount -t tmpfs none /mnt; cp "$2" /mnt/program; cp -L "$3" /mnt; cd /mnt; chmod a+rx ./*
		LD_LIBRARY_PATH=/mnt "$1" -n 3 sh -c 'exec setpriv --reuid $((1000 + PMI_RANK / 2)) --regid 1000 --clear-groups unshare -Ur ./program'`
	job.Command{Args: []string{"unshare", "-nm", "sh", "-ec", script, "-", job.Path("build/bin/mpiexec"),
		job.Compile(t, "tests/go/net/testdata/neighbours.c"), job.Path("build/lib/libmpi_abi.so.1")}}.Succeed(t).Shows(t, "2 2 1 ok\n")
}
