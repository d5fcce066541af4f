package main

import (
	"fmt"
	"strings"
	"testing"
)

func TestNoNameIsTakenTwice(t *testing.T) {
	names := spellings()
	for _, v := range launcherVariables() {
		names = append(names, strings.Fields(v.names)...)
	}
	seen := map[string]bool{}
	for _, name := range names {
		name = strings.TrimLeft(name, "-")
		if seen[name] {
			t.Errorf("%s is there twice", name)
		}
		seen[name] = true
	}
}

// Options and variables name others, and so a misspelt one would show only when it is used.
func TestEveryOptionAndVariableCanBeApplied(t *testing.T) {
	for _, value := range []string{"1", "0", "x"} {
		for _, v := range launcherVariables() {
			name := strings.Fields(v.names)[0]
			if _, err := parse([]string{"--mca", name, value, "x"}, nil); err != nil && !strings.Contains(err.Error(), name) {
				t.Errorf("%s: %v", name, err)
			}
		}
		for _, name := range spellings() {
			if _, err := parse([]string{name, value, value, "x"}, nil); err != nil && strings.HasPrefix(err.Error(), "unknown") {
				t.Errorf("%s: %v", name, err)
			}
		}
	}
}

func TestWhatCommandLinesMean(t *testing.T) {
	for _, c := range []struct {
		show  func(*commandLine) any
		lines map[string]string
	}{
		{func(c *commandLine) any { return c.plan.Env }, map[string]string{
			"AB=1 AC=2 B=3 -genvnone -x A* x":                                         "[AB=1 AC=2]",
			"A=1 B=2 C=3 -genvexcl A,C x":                                             "[B=2]",
			"P=a --prepend-env P[:] b --append-env P[,] c --set-env Q=1 x":            "[P=b:a,c Q=1]",
			"A=1 -genvnone --mca mca_base_env_list A;B=2 x":                           "[A=1 B=2]",
			"--mca mca_base_env_list A=1;2,B=3 --mca mca_base_env_list_delimiter , x": "[A=1;2 B=3]",
			"MPIGO_INTERFACES=eth0 -iface ib0 x":                                      "[MPIGO_INTERFACES=ib0]",
			"MPIGO_INTERFACES=eth0 --mca btl_tcp_if_include ib0 x":                    "[MPIGO_INTERFACES=eth0]",
			"--mca btl_tcp_if_exclude lo,docker0 --mca btl self,vader x":              "[MPIGO_INTERFACES=^lo,^docker0]",
			"-initial-errhandler mpi_errors_return --allow-run-as-root -- x":          "[MPIGO_INITIAL_ERRHANDLER=mpi_errors_return]",
			"-memory-alloc-kinds cuda:device,system x":                                "[MPIGO_MEMORY_ALLOC_KINDS=cuda:device,system]",
		}},
		{func(c *commandLine) any {
			return []any{c.plan.Launcher, c.plan.RemoteShell, c.plan.SSH, c.plan.ShellArgs}
		}, map[string]string{
			"--mca plm_rsh_agent 'missing : sh' --mca plm_rsh_args '-p 22' x":             "[ [] [sh] map[ssh:[-p 22]]]",
			"OMPI_MCA_plm_rsh_agent='ssh -J a:22' x":                                      "[ [] [ssh -J a:22] map[]]",
			"HYDRA_BOOTSTRAP=slurm HYDRA_LAUNCHER_EXTRA_ARGS=--external-launcher x":       "[slurm [] [] map[:[]]]",
			"I_MPI_HYDRA_BOOTSTRAP=slurm -bootstrap rsh x":                                "[ssh [] [rsh] map[]]",
			"I_MPI_HYDRA_BOOTSTRAP_EXEC=myssh I_MPI_HYDRA_BOOTSTRAP_EXEC_EXTRA_ARGS=-q x": "[ [myssh] [] map[:[-q]]]",
		}},
		{func(c *commandLine) any { return []any{c.plan.Env, c.plan.Programs[0].Env, c.plan.Programs[1].Env} }, map[string]string{
			"-x A=1 x : -x A=2 y":            "[[A=1] [] [A=2]]",
			"B=3 -genvnone x : -x B y :":     "[[] [] [B=3]]",
			"x : -x HYDRA_ENV=all y":         "[[HYDRA_ENV=all] [] []]",
			"--app testdata/programs -x C=4": "[[A=1 C=4] [] [B=2]]",
		}},
		{func(c *commandLine) any { return c.plan.Timeout }, map[string]string{
			"MPIEXEC_TIMEOUT=-1 x": "0s", "--timeo=7 x": "7s",
			"MPIEXEC_TIMEOUT=5 x": "5s", "I_MPI_JOB_TIMEOUT=5 --timeout 10m x": "10m0s", "--runtime-options timeout=1:2:3:4 x": "26h3m4s",
		}},
		{func(c *commandLine) any { return []any{c.plan.Readers, c.plan.AllRead} }, map[string]string{
			"x": "[[0] false]", "-s all x": "[[] true]", "-s 1,3-4 x": "[[1 3 4] false]", "--stdin none x": "[[] false]",
		}},
		{func(c *commandLine) any { return c.plan.Hosts }, map[string]string{
			"-hosts-group n[08-09],m x": "[n08:1 n09:1 m:1]", "-tune -hosts a x": "[a:1]",
			"-H a -H b:2 x": "[a:1 b:2]", "-H a x : -H b y": "[a:1]", "-f testdata/hosts x": "[Ada@a:2 b:3]",
			"SLURM_JOB_ID=1 SLURM_JOB_NODELIST=a --mca ras ^slurm x": "[]",
		}},
		{func(c *commandLine) any { return len(c.warnings) }, map[string]string{
			"I_MPI_ROOT=/a I_MPI_ADJUST_BCAST=1 I_MPI_HYDRA_TOPOLIB=ipl HYDRA_FULL_ERROR=1 OMPI_MCA_btl=self I_MPI_BIND_NUMA=0 x": "0",
			"--mca orte_base_help_aggregate 0 --mca plm_rsh_no_tree_spawn 1 --mca pml ob1 x":                                      "0",
			"I_MPI_PIN_DOMAIN=off I_MPI_PIN_PROCESSOR_LIST=0-7:map=bunch I_MPI_HYDRA_BOOTSTRAP=jmi -PSM2 x":                       "3",
			"--bind-to none -N 1 x : --bind-to core -ppn 1 y":                                                                     "1",
			"--bind-to none --bind-to core x":                                                                                     "0",
			"I_MPI_BIND_NUMA=localalloc I_MPI_PIN_DOMAIN=2:scatter I_MPI_PIN_NEW=1 --mca rmaps_new 1 x":                           "4",
		}},
	} {
		for line, want := range c.lines {
			if parsed, err := parseLine(line); err != nil {
				t.Errorf("%s: %v", line, err)
			} else if got := fmt.Sprint(c.show(parsed)); got != want {
				t.Errorf("%s\n got %s\nwant %s", line, got, want)
			}
		}
	}
}

func TestRefusalsSayWhatToDo(t *testing.T) {
	for line, want := range map[string]string{
		"--xml x":                      "--xml: mpigo does not offer this; use --tag-output",
		"-s ./x":                       "put the files in a folder that all hosts share",
		"-membind interleave:0,1 x":    "numactl",
		"-bind-to gpu1 x":              "--bind-to user:LIST",
		"--mca orte_xml_output 1 x":    "--mca orte_xml_output 1: mpigo does not offer this",
		"--rtos exec-agent=env x":      "put that command before the program",
		"-binding domain=sockets x":    "-binding domain=sockets: not core",
		"--bind-to numa:limit=1 x":     "no such modifier",
		"--disp x":                     "unknown option --disp",
		"-H a:2:ib0 x":                 `"a:2:ib0" is not a host name`,
		"-n 2 x : -n 2":                "no program to run",
		"x : -env I_MPI_PERHOST 2 y":   "use -genv",
		"--map-by ppr:2 x":             "a number and a level must follow",
		"--map-by socket:PF=2 x":       "no such modifier; choose from pe,",
		"--bind-to cpu-list:ordered x": "needs a --cpu-list",
		"-ifac lo x":                   "unknown option -ifac (did you mean -iface?); see",
		"-interleave x":                "unknown option -interleave; see",
	} {
		if _, err := parseLine(line); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s gave %v; want %s", line, err, want)
		}
	}
}
