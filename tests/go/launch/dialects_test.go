package launch

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"mpigo/internal/launch/place"
	"mpigo/tests/job"
)

// TestEveryOptionOfTheInstalledLaunchersIsSorted finds each in our help, which lists the honoured, the harmless and the refused.
func TestEveryOptionOfTheInstalledLaunchersIsSorted(t *testing.T) {
	t.Parallel()
	ours := map[string]bool{}
	for _, name := range regexp.MustCompile(`[ ,]--?([\w-]+)`).FindAllStringSubmatch(mpiexec("--help").Succeed(t).Stdout, -1) {
		ours[name[1]] = true
	}
	commands := []string{"mpiexec.mpich --help", "mpiexec.openmpi --allow-run-as-root --help all"}
	for _, name := range []string{"mpich/bin/mpiexec", "intel/bin/mpiexec.hydra", "openmpi/bin/prterun"} {
		if path := job.Peer(t, name); path != "" {
			commands = append(commands, path+" --help")
		}
	}
	listed := regexp.MustCompile(`(?m)^[ |"]{0,4}((?:[|/]?--?[a-zA-Z][\w-]*)+)(?:[" ]|$)`)
	for _, command := range commands {
		r := isolated(job.Command{Args: strings.Fields(command)}).Run(t)
		matches := listed.FindAllStringSubmatch(r.Stdout+r.Stderr, -1)
		if len(matches) < 30 {
			t.Errorf("%s shows only %d options", command, len(matches))
		}
		for _, match := range matches {
			for name := range strings.FieldsFuncSeq(match[1], func(r rune) bool { return r == '|' || r == '/' }) {
				// A table cuts long names at a dash.
				if !ours[strings.TrimLeft(name, "-")] && !strings.HasSuffix(name, "-") {
					t.Errorf("%s has %s", command, name)
				}
			}
		}
	}
}

var showCPUs = []string{"awk", "/Cpus_allowed_list/ { print $2 }", "/proc/self/status"}

func TestMeasuredHostsBindTheirRanks(t *testing.T) {
	t.Parallel()
	machine := place.ThisMachine()
	cores, all := machine.Layout()[place.Core], place.FormatCPUs(machine.CPUs)
	first, last := place.FormatCPUs(cores[0]), place.FormatCPUs(cores[len(cores)-1])
	ranks := filepath.Join(t.TempDir(), "ranks")
	os.WriteFile(ranks, fmt.Appendf(nil, "rank 0=far slot=%d\nrank 1=localhost slot=0\n", len(cores)-1), 0o666)
	r := mpiexec(append([]string{"-l", "-launcher-exec", nearShell(t), "--display-map", "--rankfile", ranks}, showCPUs...)...).Succeed(t)
	wantLines(t, r.Stdout, "[0] "+last, "[1] "+first,
		"mpiexec: rank 0: host far, CPUs "+last+", program awk", "mpiexec: rank 1: host "+host+", CPUs "+first+", program awk")

	r = mpiexec("-launcher", "fork", "-hosts", "a,b,localhost", "--nolocal", "--map-by", "ppr:1:core", "printenv", "PMI_SIZE").Succeed(t)
	if want := strings.Repeat(fmt.Sprintln(2*len(cores)), 2*len(cores)); r.Stdout != want {
		t.Errorf("got %q, want %q", r.Stdout, want)
	}
	for _, variable := range []string{"I_MPI_PIN=0", "OMPI_MCA_hwloc_base_binding_policy=none", "OMP_NUM_THREADS=1024"} {
		wantLines(t, job.Mpiexec(2, showCPUs...).With(variable).Succeed(t).Stdout, all, all)
	}
	wantLines(t, mpiexec("--display-allocation", "--do-not-launch", "-H", "localhost:3", "false").Succeed(t).Stdout, "mpiexec: host "+host+", slots 3")
	mpiexec("-H", "far", "-launcher-exec", "false", "--map-by", "core", "true").Run(t).EndedWith(t, 1, "cannot reach host far")
}

func TestOutputOptions(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		options, stdout, stderr string
		files                   map[string]string
	}{
		{"-outfile-pattern o.%r -errfile-pattern e/all", "", "", map[string]string{"o.0": "out0", "o.1": "out1", "e/all": "err0\nerr1"}},
		{"--output-filename logs", "out0\nout1", "err0\nerr1", map[string]string{"logs/1/rank.1/stdout": "out1", "logs/1/rank.0/stderr": "err0"}},
		{"--output merge,file=f:nocopy", "", "", map[string]string{"f.1.0.out": "out0\nerr0"}},
		{"--merge-stderr-to-stdout -output-from 1", "out1\nerr1", "", nil},
		{"-prepend-pattern %g.%r@%h: -print-all-exitcodes -output-from 0", "0.0@" + host + ":out0", "0.0@" + host + ":err0\nmpiexec: exit codes: 0 0", nil},
	} {
		command := job.Mpiexec(2, append(strings.Fields(c.options), "sh", "-c", "echo out$PMI_RANK; echo err$PMI_RANK >&2")...)
		command.Dir = t.TempDir()
		r := command.Succeed(t)
		wantLines(t, r.Stdout, strings.Split(c.stdout, "\n")...)
		wantLines(t, r.Stderr, strings.Split(c.stderr, "\n")...)
		for name, want := range c.files {
			text, _ := os.ReadFile(filepath.Join(command.Dir, name))
			wantLines(t, string(text), strings.Split(want, "\n")...)
		}
	}
	stamped := mpiexec("--timestamp-output", "-l", "echo", "a").Succeed(t).Stdout
	if !regexp.MustCompile(`^\[\d{4}-\d\d-\d\d \d\d:\d\d:\d\d\.\d{3}\] \[0\] a\n$`).MatchString(stamped) {
		t.Errorf("got %q", stamped)
	}
	mpiexec("-outfile-pattern", "/dev/null/out", "true").Run(t).EndedWith(t, 1, "cannot write the output of rank 0")
	mpiexec("-outfile-pattern", "/dev/full", "echo").Run(t).EndedWith(t, 1, "output was lost")
}

func TestSeveralRanksReadInput(t *testing.T) {
	t.Parallel()
	c := job.Mpiexec(3, "--stdin", "all", "sh", "-c", `[ $PMI_RANK = 0 ] && until [ -e 1 ]; do sleep 0.05; done; wc -c; touch $PMI_RANK`)
	c.Stdin = strings.Repeat("x", 1<<20)
	wantLines(t, c.Succeed(t).Stdout, "1048576", "1048576", "1048576")
}

func TestOtherRanksMayOutliveAFailure(t *testing.T) {
	t.Parallel()
	r := job.Mpiexec(2, "-disable-auto-cleanup", "sh", "-c", `[ $PMI_RANK = 0 ] && exit 3; sleep 0.3; echo survived`).Run(t)
	r.EndedWith(t, 3, "survived\n", "rank 0 on "+host+" exited with status 3")
}

func TestTheRemoteShellOfOtherLaunchersVariables(t *testing.T) {
	t.Parallel()
	r := mpiexec("-H", "far", "--mca", "plm_rsh_args", "'"+nearShell(t)+"'", "true").With("OMPI_MCA_plm_rsh_agent=env").Succeed(t)
	r.Shows(t, "Welcome to")
	mpiexec("true").With("I_MPI_BIND_NUMA=localalloc").Succeed(t).Shows(t, "I_MPI_BIND_NUMA=localalloc is ignored", "numactl")
}
