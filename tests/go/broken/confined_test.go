package broken

import (
	"slices"
	"testing"
	"time"

	"mpigo/tests/job"
)

// patient is for a job that needs seconds of a processor, which a busy machine makes minutes.
func patient(c job.Command) job.Command {
	c.Limit = 3 * time.Minute
	return c
}

func TestConfinedJobsWork(t *testing.T) {
	t.Parallel()
	everyone := compile(t, "everyone.c")
	run := job.Mpiexec(4, everyone.path).Args
	for name, command := range map[string]func(t *testing.T) job.Command{
		"256 ranks": func(*testing.T) job.Command { return patient(job.Mpiexec(256, everyone.path)) },
		"no process_vm_readv": func(*testing.T) job.Command {
			return job.Mpiexec(4, everyone.path, "forbid")
		},
		"1 MiB of shm": func(*testing.T) job.Command {
			const script = `mount -t tmpfs -o size=1m none /dev/shm && "$@" && test -z "$(ls -A /dev/shm)"`
			return job.Command{Args: slices.Concat([]string{"unshare", "-rm", "sh", "-c", script, "-"}, run)}
		},
		// The quota is shown, not enforced: few machines let a test make a cgroup.
		"half a CPU": func(*testing.T) job.Command {
			const script = `mount -t tmpfs none /sys/fs/cgroup && echo 50000 100000 >/sys/fs/cgroup/cpu.max &&
				test "$("$1" -n 1 printenv MPIEXEC_HOST_CORES)" = 1 && exec "$@"`
			return job.Command{Args: slices.Concat([]string{"unshare", "-rmC", "sh", "-c", script, "-"}, run)}
		},
		"not root": func(t *testing.T) job.Command {
			public := publicCopy(t, "bin/mpiexec", "lib/libmpi.so")
			job.Command{Args: []string{"ln", "-s", "libmpi.so", public + "/lib/libmpi_abi.so.1"}}.Succeed(t)
			job.Command{Args: []string{"install", everyone.path, public}}.Succeed(t)
			c := asRoot(append(asNobody, "env", "LD_LIBRARY_PATH="+public+"/lib", "bin/mpiexec", "-n", "4", "./everyone")...)
			c.Dir = public
			return c
		},
	} {
		each(t, name, func(t *testing.T) { command(t).Succeed(t).Shows(t, "ok\n") })
	}
}

func TestPastALimitComesAClearError(t *testing.T) {
	t.Parallel()
	limits := compile(t, "limits.c")
	for scene, text := range map[string]string{
		"handles": "are live, which is the limit",
		"nesting": "nests 10001 levels deep, and the limit is 10000",
		"tag":     "tag -2147483648",
		"info":    "has 1025 bytes; the limit is",
		"size":    "more than memory can hold",
	} {
		each(t, scene, func(t *testing.T) {
			r := patient(limits.on(1, scene, "")).Run(t)
			r.Shows(t, "reached\n", text)
			if r.Status == 0 {
				t.Error("the job succeeded")
			}
		})
	}
	job.Mpiexec(4097, "true").Run(t).Shows(t, "more than 4096 ranks, the most that a host can have")
	job.Mpiexec(1<<20+1, "true").Run(t).Shows(t, "1048576")
}
