package broken

import (
	"strings"
	"testing"

	"mpigo/tests/job"
)

const verdict = "mpigo: deadlock: "

func TestDeadlocksAreExplained(t *testing.T) {
	t.Parallel()
	stuck := compile(t, "stuck.c")
	ring := []string{
		"rank 0: MPI_Recv @ring\n      waits to receive from rank 1, tag 3, on MPI_COMM_WORLD\n", "rank 0 -> 1 -> 2 -> 0", "rank 2 got this far",
	}
	for _, c := range []struct {
		ranks           int
		scene, settings string
		texts           []string
	}{
		{3, "ring", "", ring},
		{3, "ring", "MPIGO_PROVIDER=tcp", ring},
		{3, "ring", "MPIGO_PROVIDER=ofi FI_PROVIDER=tcp MPIGO_PREFER_BUILT_IN=0", ring},
		{7, "ring", "MPIGO_FAKE_HOSTS=3", []string{"ranks 0-6: MPI_Recv @ring\n      waits to receive from its own rank+1, tag 3"}},
		{1, "ring", "", []string{"rank 0 waits for itself"}},
		{2, "sends", "", []string{"rank 1: MPI_Send @send\n      waits to send to rank 0, tag 0", "Use MPI_Sendrecv"}},
		{2, "flood", "MPIGO_UNEXPECTED_LIMIT=1M", []string{"waits to send, past MPIGO_UNEXPECTED_LIMIT, to rank 0, tag 0"}},
		{4, "communicator", "", []string{
			`receive from rank 1, tag 5, on "halo\x1b[2J", where it is rank 2`, "ranks 1-3: MPI_Finalize @finalize",
			"near miss: a message of 4 bytes has come from rank 1, tag 5, on MPI_COMM_WORLD",
		}},
		{4, "collective", "", []string{"ranks 0, 1, 3: MPI_Allreduce @allreduce\n      waits for other ranks of MPI_COMM_WORLD", "rank 2: MPI_Recv", "The cycle"}},
		{2, "requests", "", []string{"MPI_Waitany @waitany", "receive from rank 1, tag 1", "send to rank 1, tag 2", "near miss"}},
		{2, "all-requests", "", []string{"rank 0: MPI_Waitall @waitall\n      waits to receive from rank 0, tag 1, on MPI_COMM_WORLD\n" +
			"      waits to receive from rank 1, tag 2, on MPI_COMM_WORLD\n      near miss"}},
		{2, "roots", "MPIGO_PROVIDER=tcp", []string{
			"collective mismatch: rank 0 called MPI_Reduce (root 0, MPI_SUM, 4 bytes) but rank 1 called MPI_Reduce (root 1, MPI_SUM, 4 bytes)",
		}},
		{2, "locks", "", []string{"ranks 0, 1: MPI_Win_lock @lock"}},
		{2, "multiple", "", []string{"rank 0: MPI_Recv @ring in 2 threads"}},
		{2, "funneled", "", []string{"rank 0 waits for rank 1, which waits for rank 0"}},
		{2, "session", "", []string{"ranks 0, 1: MPI_Probe @probe", "any rank, any tag, on unnamed communicator", "no single cycle"}},
	} {
		each(t, c.scene+" "+c.settings, func(t *testing.T) {
			stuck.on(c.ranks, c.scene, c.settings).Run(t).EndedWith(t, 1, stuck.expand(t, append(c.texts, verdict)...)...)
		})
	}
	for _, launcher := range []string{"mpiexec.mpich", "mpiexec.openmpi --allow-run-as-root --oversubscribe"} {
		each(t, launcher, func(t *testing.T) {
			c := job.Command{Args: append(strings.Fields(launcher), "-n", "3", stuck.path, "ring"), Env: []string{impatient}, Isolated: true}
			c.Run(t).EndedWith(t, 1, stuck.expand(t, append(ring, verdict)...)...)
		})
	}
	each(t, "a barrier is not MPI_Finalize", func(t *testing.T) {
		for _, before := range []string{"0", "2", "9"} {
			r := stuck.on(2, "extra-barrier "+before, "").Run(t)
			r.Shows(t, "collective mismatch", "rank 0 called MPI_Barrier", "rank 1 called MPI_Finalize")
			if r.Status == 0 {
				t.Errorf("after %s barriers it succeeded", before)
			}
		}
	})
	each(t, "turned off", func(t *testing.T) {
		r := stuck.on(2, "sends", "MPIGO_DETECT_DEADLOCK=0 MPIEXEC_TIMEOUT=4").Run(t)
		r.EndedWith(t, 124, stuck.expand(t, "rank 1: MPI_Send @send, for ", "Waiting in a cycle", "time limit of 4s")...)
	})
}

func TestTheExampleWithDefaultSettings(t *testing.T) {
	t.Parallel()
	job.Mpiexec(4, job.Compile(t, "examples/deadlock.c")).Run(t).EndedWith(t, 1, verdict, "rank 1: MPI_Recv at deadlock.c:14\n",
		"near miss: a message of 4 bytes has come from rank 0, tag 7", "ranks 2, 3: MPI_Barrier at deadlock.c:17\n")
}

func TestWithoutDebugInformation(t *testing.T) {
	t.Parallel()
	compile(t, "stuck.c", "-g0").on(2, "sends", "").Run(t).EndedWith(t, 1, "rank 0: MPI_Send in main (stuck+0x")
}

func TestFortranCallersAreFound(t *testing.T) {
	t.Parallel()
	for _, module := range []string{"-DLEGACY", "-DMODERN"} {
		each(t, module, func(t *testing.T) {
			p := compile(t, "stuck.F90", module)
			p.on(1, "", "").Run(t).EndedWith(t, 1, p.expand(t, "rank 0: MPI_Recv @receive\n")...)
			p.on(1, "no-such-rank", "").Run(t).Shows(t, p.expand(t, "mpigo: rank 0: MPI_Recv @receive: ")...)
		})
	}
}

func TestJobsThatCanFinishDo(t *testing.T) {
	t.Parallel()
	slow := compile(t, "slow.c")
	for _, c := range [][2]string{
		{"cheap 15"}, {"turns"}, {"poll"}, {"port"}, {"child"}, {"operation"},
		{"multiple-send"}, {"multiple-generalized"}, {"multiple-partition"},
		{"turns", "MPIGO_PROVIDER=tcp"}, {"finalize", "MPIGO_PROVIDER=tcp"}, {"cheap 3", "MPIGO_FAKE_HOSTS=2"},
	} {
		each(t, c[0]+" "+c[1], func(t *testing.T) {
			if r := slow.on(4, c[0], c[1]).Succeed(t); r.Stderr != "" || !strings.HasPrefix(r.Stdout, "ok\n") {
				t.Errorf("it printed\n%s%s", r.Stdout, r.Stderr)
			}
		})
	}
}

func TestAJobThatThreadsMightEndIsShownOnceAndGoesOn(t *testing.T) {
	t.Parallel()
	const script = `"$@" 2>log & until grep -q 'rank 1' log; do sleep 0.1; done; sleep 1; touch go; wait $! && cat log`
	run := job.Mpiexec(2, job.Compile(t, "tests/c/broken/stalled.c")).With("MPIGO_DEADLOCK_PATIENCE=250")
	run.Args = append([]string{"sh", "-c", script, "-"}, run.Args...)
	r := run.Succeed(t)
	r.Shows(t, "ok\n", "rank 1: MPI_Recv at stalled.c:", "waits to receive from rank 0, tag 5")
	if n := strings.Count(r.Stdout, "The job goes on"); n != 1 {
		t.Errorf("the picture came %d times:\n%s", n, r.Stdout)
	}
}
