package tests

import (
	"slices"
	"testing"

	"mpigo/tests/job"
)

func TestAFullDiskIsAnErrorOnEveryPath(t *testing.T) {
	t.Parallel()
	const onSmallDisk = `mkdir small && mount -t tmpfs -o size=1500k none small && cd small && exec "$@"`
	run := job.Mpiexec(2, job.Compile(t, "tests/c/io/full_disk.c"))
	run.Args = slices.Concat([]string{"unshare", "-rm", "sh", "-c", onSmallDisk, "-"}, run.Args)
	run.Succeed(t).Shows(t, "ok")
}
