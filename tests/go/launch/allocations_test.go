package launch

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"mpigo/tests/job"
)

// allocated runs a script, in which $0 is mpiexec, with two slots on each of Slurm's nodes.
func allocated(script string, args ...string) job.Command {
	return under("salloc -Q -N2 --ntasks-per-node=2", shell(script, args...).Args...)
}

// onAnt starts a script on the first node, as sbatch does.
const onAnt = `unshare -u sh -c 'hostname ant && exec "$@"' - `

func TestSlurm(t *testing.T) {
	if !inside(t, "with-slurm") {
		return
	}
	program := fates(t)
	for _, protocol := range []string{"pmi2", "pmix"} {
		for _, c := range [][2]string{{"-N1 -n4", "provider: shm\n"}, {"-N2 -n4", "provider: shm, tcp"}} {
			under("srun --mpi="+protocol+" "+c[0], program).With("MPIGO_DEBUG=4").Succeed(t).Shows(t, "4 ranks agree", "MPI startup(): 3 ", c[1])
		}
	}
	if r := under("srun -n 2 --mpi=none", program).Run(t); r.Status == 0 || !strings.Contains(r.Stderr, "srun --mpi=pmi2") {
		t.Errorf("without PMI: %+v", r)
	}

	c := allocated(`"$0" "$1" </dev/null && "$0" -n 1 cat`, program).With("SLURM_LABELIO=1", "SLURM_UNBUFFEREDIO=1", "SLURM_EXPORT_ENV=NONE")
	c.Stdin = "bytes\x00\r\xff\n"
	if r := c.Succeed(t); r.Stdout != "4 ranks agree\n"+c.Stdin {
		t.Errorf("in an allocation: %+v", r)
	}

	const show = `sh -c 'echo $(hostname) step ${SLINGSHOT_VNIS#*.} $CUDA_VISIBLE_DEVICES $SITE_SCRATCH $SLURM_NTASKS$MPIEXEC_AGENT_SECRET'`
	wantLines(t, allocated(onAnt+`"$0" -ppn 1 `+show+` && "$0" -n 1 -env SITE_SCRATCH own `+show+` && `+onAnt+`"$0" -n 1 `+show).
		With("CUDA_VISIBLE_DEVICES=outer", "SITE_SCRATCH=outer").Succeed(t).Stdout,
		"ant step 0 ant /scratch/ant 4", "bee step 0 bee /scratch/bee 4", "ant step 1 ant own 4", "ant step outer outer 4")

	if got := allocated(`"$0" -ppn 1 seq 500000 | { sleep 1; wc -l; }`).Succeed(t).Stdout; got != "1000000\n" {
		t.Errorf("a slow reader got %s lines", got)
	}
	allocated(`"$0" "$1" crash`, program).Run(t).EndedWith(t, 139, "rank 3 on bee was killed by SIGSEGV")
	allocated(`"$0" -launcher slurm -launcher-exec false true`).Run(t).EndedWith(t, 1, "cannot reach host ", "false ended")
	allocated(`"$0" -ppn 1 sh -c '[ $(hostname) = ant ] || kill -9 $PPID; sleep 60'`).Run(t).EndedWith(t, 1, "lost host bee")
}

func TestSlurmsSignals(t *testing.T) {
	if !inside(t, "with-slurm") {
		return
	}
	// It submits a script, and gives an order once the ranks run.
	const submit = `id=$(sbatch --parsable -o output $1 --wrap "$2")
		until grep -qs running output; do sleep 0.1; done; eval "$3"
		while [ -n "$(squeue -h -j $id)" ]; do sleep 0.2; done; cat output`
	program := job.Compile(t, "tests/c/launch/checkpoint.c") + " 3"
	for name, c := range map[string]struct{ size, script, order string }{
		"to all":                  {"-N2 -n2", "trap : TERM; " + launcher + " " + program, "scancel $id"},
		"to all of one node":      {"-N1 -n2", "trap : TERM; " + launcher + " " + program, "scancel $id"},
		"to the step, and script": {"-N2 -n2", launcher + " sh -c '" + program + "; exit'", "scancel -s TERM $id"},
		"to mpiexec":              {"-N2 -n2", "exec " + launcher + " " + program, "scancel -b -s TERM $id"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			shell(submit, c.size, c.script, c.order).Succeed(t).Shows(t, "saved\n")
		})
	}
}

func TestASuspendedJobIsNotLost(t *testing.T) {
	if !inside(t, "with-slurm") {
		return
	}
	const script = `(until [ -e running ]; do sleep 0.1; done
		scontrol suspend $SLURM_JOB_ID; sleep 14; scontrol resume $SLURM_JOB_ID; touch resumed) &
		"$0" --host-timeout 8 -ppn 1 sh -c 'touch running; until [ -e resumed ]; do sleep 0.1; done; echo done'`
	wantLines(t, allocated(script).Succeed(t).Stdout, "done", "done")
}

// The commands of PBS and LSF are stood in for by testdata/batch-command.
func TestOtherAllocations(t *testing.T) {
	t.Parallel()
	program := fates(t)
	for command, variables := range map[string][]string{
		"pbs_tmrsh": {"PBS_NODEFILE=nodes", "PBS_JOBCOOKIE=31415926"},
		"pbsdsh":    {"PBS_NODEFILE=nodes", "PBS_JOBCOOKIE=31415926"},
		"blaunch":   {"LSB_JOBID=1", "LSB_MCPU_HOSTS=ant 2 bee 1"},
	} {
		c := isolated(shell(`"$0" "$1" && "$0" sh -c 'echo $PMI_RANK $CUDA_VISIBLE_DEVICES $MINE'`, program))
		c.Dir = t.TempDir()
		os.WriteFile(filepath.Join(c.Dir, "nodes"), []byte("ant\nant\nbee\n"), 0o666)
		os.Symlink(job.Path("tests/go/launch/testdata/batch-command"), filepath.Join(c.Dir, command))
		c = c.With(variables...).With("PATH="+c.Dir+":"+os.Getenv("PATH"), "CUDA_VISIBLE_DEVICES=outer", "MINE=kept")
		wantLines(t, c.Succeed(t).Stdout, "3 ranks agree", "0 ant kept", "1 ant kept", "2 bee kept")
	}
	mpiexec("true").With("PBS_NODEFILE=/gone").Run(t).EndedWith(t, 2, "PBS_NODEFILE=/gone", "name the hosts with -hosts")
}
