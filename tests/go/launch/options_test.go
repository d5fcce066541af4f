package launch

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"mpigo/internal/launch/place"
	"mpigo/internal/tool"
	"mpigo/tests/job"
)

func TestBothDialects(t *testing.T) {
	t.Parallel()
	const show = `echo $PMI_RANK/$OMPI_COMM_WORLD_SIZE/$MPI_LOCALNRANKS $A $B $(pwd)`
	for _, options := range []string{
		"-n 2 -genv A 1 -env B 2 -wdir /usr -bind-to core -prepend-rank",
		"-np 2 -genv A=1 -env B=2 -wdir=/usr -l -ppn 2 -hosts localhost",
		"--allow-run-as-root --oversubscribe --mca btl self --np=2 -x A=1 -x B --wd /usr --bind-to none --tag-output --map-by socket",
		"-n2 -genvlist B -x A=1 --host localhost:2 -wdir /usr -l --",
	} {
		r := mpiexec(append(strings.Fields(options), "/bin/sh", "-c", show)...).With("B=2", "A=0").Succeed(t)
		wantLines(t, r.Stdout, "[0] 0/2/2 1 2 /usr", "[1] 1/2/2 1 2 /usr")
	}
	r := mpiexec("-n", "1", "-env", "A", "x", "sh", "-c", show, ":", "-n", "2", "-wdir", "/", "sh", "-c", show).With("A=y", "B=z")
	r.Dir = "/usr"
	wantLines(t, r.Succeed(t).Stdout, "0/3/3 x z /usr", "1/3/3 y z /", "2/3/3 y z /")
	hydra := mpiexec("-n", "1", "-x", "A=1", "printenv", "A", ":", "-n", "1", "-x", "A=2", "printenv", "A", ":")
	hydra.Args[0] += ".hydra"
	wantLines(t, hydra.Succeed(t).Stdout, "1", "2")
	mpiexec("--version").Succeed(t).Shows(t, "mpigo", tool.Version)
	mpiexec("--help").Succeed(t).Shows(t, "Usage", "-hostfile")
}

func TestConfigFile(t *testing.T) {
	t.Parallel()
	file := filepath.Join(t.TempDir(), "parts")
	os.WriteFile(file, []byte("\ufeff# two parts\r\n-n 2 echo \\\r\n 'a  b' # remark\r\n\r\n-n 1 echo \":\" c#d\r\n"), 0o666)
	wantLines(t, mpiexec("-l", "-configfile", file).Succeed(t).Stdout, "[0] a  b", "[1] a  b", "[2] : c#d")
}

func TestMistakesAreNamed(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		args   string
		status int
		text   string
	}{
		{"", 2, "no program"},
		{"true : -n 2", 2, "no program"},
		{"--hostfiel x true", 2, "unknown option --hostfiel (did you mean -hostfile?)"},
		{"-n 0 true", 2, "-n 0: not a whole number"},
		{"-n", 2, "-n must be followed by N"},
		{"--bind-to cores true", 2, "did you mean core?"},
		{"--map-by noed true", 2, "did you mean node?"},
		{"-f missing true", 2, "-f missing: no such file"},
		{"-hosts -oProxyCommand=x true", 2, "not a host name"},
		{"--timeout soon true", 2, "not a time"},
		{"-n 5000 true", 1, "more than 4096 ranks"},
		{"--bind-to user:1023 true", 1, "CPU 1023 is not among"},
		{"-wdir /missing true", 1, "cannot enter the folder /missing"},
		{"-n 3 ./missing", 127, "./missing: no such program"},
		{"/etc/passwd", 126, "not an executable file"},
	} {
		mpiexec(strings.Fields(c.args)...).Run(t).EndedWith(t, c.status, c.text)
	}
}

func TestPlacement(t *testing.T) {
	t.Parallel()
	for options, want := range map[string]string{
		"-hosts a:2,b":                   "0/2 1/2 0/1",
		"-n 4 -hosts a,b":                "0/2 0/2 1/2 1/2",
		"-n 3 -hosts a,b -ppn 2":         "0/2 1/2 0/1",
		"-n 3 -H a:2,b:2 --map-by node":  "0/2 0/1 1/2",
		"-hosts a,b --map-by ppr:2:node": "0/2 1/2 0/2 1/2",
	} {
		var lines []string
		for rank, text := range strings.Fields(want) {
			lines = append(lines, fmt.Sprintf("[%d] %s", rank, text))
		}
		args := append(strings.Fields("-l -launcher fork "+options), "sh", "-c", "echo $MPI_LOCALRANKID/$MPI_LOCALNRANKS")
		wantLines(t, mpiexec(args...).Succeed(t).Stdout, lines...)
	}
}

func TestRanksAreBoundBeforeTheyStart(t *testing.T) {
	t.Parallel()
	cpus := place.ThisMachine().CPUs
	first, last, all := fmt.Sprint(cpus[0]), fmt.Sprint(cpus[len(cpus)-1]), place.FormatCPUs(cpus)
	wantLines(t, mpiexec(append([]string{"-l", "-n", "2", "--bind-to", "user:" + last + "," + first}, showCPUs...)...).Succeed(t).Stdout,
		"[0] "+last, "[1] "+first)
	wantLines(t, mpiexec(append([]string{"-n", "2", "--bind-to", "none"}, showCPUs...)...).Succeed(t).Stdout, all, all)
	wantLines(t, shell(`taskset -c `+last+` "$0" -n 2 "$@"`, showCPUs...).Succeed(t).Stdout, last, last)
	wantLines(t, shell(`taskset -c `+last+` "$0" printenv MPIEXEC_HOST_CORES`).Succeed(t).Stdout, "1")
}

func TestBanner(t *testing.T) {
	t.Parallel()
	program := fates(t)
	if r := job.Mpiexec(2, program).Succeed(t); r.Stdout+r.Stderr != "2 ranks agree\n" {
		t.Errorf("unasked, it printed %q", r.Stdout+r.Stderr)
	}
	wantLines(t, job.Mpiexec(2, program).With("MPIGO_DEBUG=1").Succeed(t).Stdout, "2 ranks agree",
		"[0] MPI startup(): mpigo "+tool.Version, "[0] MPI startup(): ABI: standard", "[0] MPI startup(): provider: shm")
	row := regexp.MustCompile(`(?m)^\[0\] MPI startup\(\): \d +\d+ +` + regexp.QuoteMeta(host) + ` +\{[\d,-]+\}$`)
	if r := job.Mpiexec(3, program).With("I_MPI_DEBUG=4").Succeed(t); len(row.FindAllString(r.Stdout, -1)) != 3 {
		t.Errorf("no table of 3 ranks in\n%s", r.Stdout)
	}
	job.Mpiexec(2, job.Compile(t, "tests/c/launch/session_only.c")).With("MPIGO_DEBUG=1").Succeed(t).Shows(t, "MPI startup(): mpigo")
	mpiexec("-env", "MPIGO_DEBUG", "4", program, ":", program).Succeed(t).Shows(t, "Pin cpu", "2 ranks agree")
}
