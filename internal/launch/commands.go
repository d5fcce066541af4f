package launch

import (
	"cmp"
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"mpigo/internal/boot"
	"mpigo/internal/launch/wire"
)

// pbsSecret is what PBS gives to all processes of a job, and checks their requests by.
const pbsSecret = "PBS_JOBCOOKIE"

// launcherOf returns how a host's agent is started.
func (j *job) launcherOf(h *host) Launcher {
	switch {
	case h.local:
		return Fork
	case j.plan.Launcher == SlurmOnly:
		return Slurm
	case h.node == "":
		return SSH
	}
	return cmp.Or(j.plan.Launcher, SSH)
}

// remoteShell returns the user's command, or else the named one, which may be in a folder outside PATH, with the user's arguments.
func (j *job) remoteShell(name string, folders ...string) []string {
	return slices.Concat(j.shellCommand(name, folders), j.plan.ShellArgs[""], j.plan.ShellArgs[name])
}

func (j *job) shellCommand(name string, folders []string) []string {
	if j.plan.RemoteShell != nil {
		return j.plan.RemoteShell
	}
	if name == "ssh" && j.plan.SSH != nil {
		return j.plan.SSH
	}
	for _, folder := range folders {
		if path, err := exec.LookPath(filepath.Join(folder, name)); err == nil && filepath.IsAbs(path) {
			return []string{path}
		}
	}
	return []string{name}
}

// agentCommand holds nothing of the job: all of that goes through the agent's standard input.
func (j *job) agentCommand(h *host) (*exec.Cmd, error) {
	var words []string
	switch j.launcherOf(h) {
	case Fork:
		cmd := exec.Command("/proc/self/exe", wire.AgentOption)
		cmd.Args[0], cmd.ExtraFiles = "mpigo-agent", []*os.File{os.Stdin}
		return cmd, nil
	case LSF:
		words = append(j.remoteShell("blaunch", os.Getenv("LSF_BINDIR")), h.node)
	case SGE:
		words = append(j.remoteShell("qrsh", filepath.Join(os.Getenv("SGE_ROOT"), "bin", os.Getenv("ARC"))), "-inherit", h.node)
	default:
		words = j.remoteShell("ssh")
		if filepath.Base(words[0]) == "ssh" {
			words = append(words, "-T", "-x", "-o", "BatchMode=yes")
		}
		words = append(words, h.name)
	}
	self, err := os.Executable()
	return exec.Command(words[0], append(words[1:], "exec "+boot.ShellQuote(self)+" "+wire.AgentOption)...), err
}

// callerCommand starts agents that call back as the arguments say.
func (j *job) callerCommand(hosts []*host, arguments []string) (*exec.Cmd, error) {
	self, err := os.Executable()
	words := append([]string{self, wire.AgentOption}, arguments...)
	if j.plan.Launcher == PBS {
		words = slices.Concat(j.pbsCommand(), []string{hosts[0].node}, words, []string{hosts[0].node})
	} else {
		count := strconv.Itoa(len(hosts))
		words = slices.Concat(j.remoteShell("srun"), []string{"--nodes=" + count, "--ntasks=" + count, "--ntasks-per-node=1",
			"--nodelist=" + strings.Join(nodesOf(hosts), ","), "--overlap", "--whole", "--cpu-bind=none", "--mpi=none",
			"--export=ALL", "--input=none", "--wait=0", "--kill-on-bad-exit=0", "--quiet"}, words)
	}
	cmd := exec.Command(words[0], words[1:]...)
	cmd.Env = slices.DeleteFunc(os.Environ(), srunOption.MatchString)
	return cmd, err
}

// srunOption matches the variables that srun would take for options, and that are meant for ranks and not for agents.
var srunOption = regexp.MustCompile(`^(SLURM|SRUN)_(LABELIO|UNBUFFEREDIO|STD(IN|OUT|ERR)MODE|INPUT|OUTPUT|ERROR|EXACT|EXCLUSIVE|HINT|` +
	`DISTRIBUTION|HOSTFILE|NTASKS_PER_\w+|(CPUS|GPUS|TRES)_PER_TASK|(CPU|GPU|MEM|TRES)_BIND\w*)=`)

// pbsCommand returns what runs a program on the host that follows. Torque lacks the command of OpenPBS and PBS Professional.
func (j *job) pbsCommand() []string {
	configuration, _ := os.ReadFile(cmp.Or(os.Getenv("PBS_CONF_FILE"), "/etc/pbs.conf"))
	home := cmp.Or(os.Getenv("PBS_EXEC"), boot.Getenv(strings.Fields(string(configuration)), "PBS_EXEC"))
	words := j.remoteShell("pbs_tmrsh", filepath.Join(home, "bin"))
	if _, err := exec.LookPath(words[0]); err != nil && j.plan.RemoteShell == nil {
		words = []string{"pbsdsh"}
	}
	if filepath.Base(words[0]) == "pbsdsh" {
		words = append(words, "-h")
	}
	return words
}

// openPorts returns the range of ports at which other hosts can call this one, or "" for any.
// A site whose firewall lets in only some has told Slurm, since srun is called back too.
func (j *job) openPorts() string {
	if ports := os.Getenv("MPIEXEC_PORT_RANGE"); ports != "" || j.plan.Launcher == PBS {
		return ports
	}
	limit, cancel := context.WithTimeout(context.Background(), j.plan.HostTimeout)
	defer cancel()
	configuration, _ := exec.CommandContext(limit, "scontrol", "show", "config").Output()
	if found := regexp.MustCompile(`(?m)^SrunPortRange\s*= (\d+-\d+)`).FindSubmatch(configuration); found != nil {
		return string(found[1])
	}
	return ""
}
