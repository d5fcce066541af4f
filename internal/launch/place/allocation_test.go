package place

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestAllocations(t *testing.T) {
	for _, c := range []struct{ environment, file, want string }{
		{"", "", "{ []}"},
		{"SLURM_JOB_ID=1;SLURM_JOB_NODELIST=n[1-2];SLURM_TASKS_PER_NODE=3,1;PBS_NODEFILE=@", "x\n", "{slurm [n1:3 n2:1]}"},
		{"PBS_NODEFILE=@", "a.site\r\na.site\r\n\r\nb\r\na.site", "{pbs [a.site:2 b:1 a.site:1]}"},
		{"LSB_JOBID=1;LSB_MCPU_HOSTS=a 4 b 2 ", "", "{lsf [a:4 b:2]}"},
		{"LSB_JOBID=1;LSB_DJOB_HOSTFILE=@", "a\nb\nb\n", "{lsf [a:1 b:2]}"},
		{"PE_HOSTFILE=@", "a 2 all.q@a UNDEFINED\na 1 long.q@a 0,1\nb 4 all.q@b <NULL>\n", "{sge [a:3 b:4]}"},

		{"PBS_NODEFILE=@", "\n", "it names no host"},
		{"PBS_NODEFILE=@", "a\n-oProxyCommand\n", `line 2: "-oProxyCommand" is not a host name`},
		{"PBS_NODEFILE=@.gone", "", "no such file"},
		{"LSB_JOBID=1;LSB_MCPU_HOSTS=a 4 b", "", `LSB_MCPU_HOSTS: "a 4 b" is not a list`},
		{"PE_HOSTFILE=@", "a many all.q\n", `line 1: "many" is not a number of slots`},
	} {
		file := filepath.Join(t.TempDir(), "nodes")
		os.WriteFile(file, []byte(c.file), 0o666)
		variables := map[string]string{}
		for variable := range strings.SplitSeq(c.environment, ";") {
			name, value, _ := strings.Cut(variable, "=")
			variables[name] = strings.Replace(value, "@", file, 1)
		}
		if got := fmt.Sprint(ReadAllocation(func(name string) string { return variables[name] })); !strings.Contains(got, c.want) {
			t.Errorf("%s with %q: got %s, want %s", c.environment, c.file, got, c.want)
		}
	}
}
