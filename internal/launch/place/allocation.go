package place

import (
	"fmt"
	"os"
	"strings"
)

// An Allocation is the hosts that a batch system has given to the job that we are in.
type Allocation struct {
	System string // "slurm", "pbs", "lsf" or "sge"; "" outside any job
	Hosts  []Host
}

// ReadAllocation finds the allocation that an environment tells of.
// Slurm comes first, because it can set PBS's variables too.
func ReadAllocation(getenv func(name string) string) (a Allocation, err error) {
	switch {
	case getenv("SLURM_JOB_ID") != "" && getenv("SLURM_JOB_NODELIST") != "":
		a.System = "slurm"
		a.Hosts, err = SlurmHosts(getenv("SLURM_JOB_NODELIST"), getenv("SLURM_TASKS_PER_NODE"))
		if err != nil {
			err = fmt.Errorf("the Slurm allocation: %w", err)
		}
	case getenv("PBS_NODEFILE") != "":
		a.System = "pbs"
		a.Hosts, err = readNodeFile("PBS_NODEFILE", getenv)
	case getenv("LSB_JOBID") != "" && getenv("LSB_MCPU_HOSTS") != "":
		a.System = "lsf"
		a.Hosts, err = lsfHosts(getenv("LSB_MCPU_HOSTS"))
		if err != nil {
			err = fmt.Errorf("LSB_MCPU_HOSTS: %w", err)
		}
	case getenv("LSB_JOBID") != "" && getenv("LSB_DJOB_HOSTFILE") != "":
		a.System = "lsf"
		a.Hosts, err = readNodeFile("LSB_DJOB_HOSTFILE", getenv)
	case getenv("LSB_JOBID") != "" && getenv("LSB_HOSTS") != "":
		a.System = "lsf"
		a.Hosts, err = lsfHosts(strings.Join(strings.Fields(getenv("LSB_HOSTS")), " 1 ") + " 1")
		if err != nil {
			err = fmt.Errorf("LSB_HOSTS: %w", err)
		}
	case getenv("PE_HOSTFILE") != "":
		a.System = "sge"
		a.Hosts, err = readNodeFile("PE_HOSTFILE", getenv)
	}
	return a, err
}

// readNodeFile reads the file that a variable names.
func readNodeFile(variable string, getenv func(name string) string) (hosts []Host, err error) {
	data, err := os.ReadFile(getenv(variable))
	if err == nil {
		hosts, err = parseNodeFile(data)
	}
	if err != nil {
		return nil, fmt.Errorf("%s=%s: %w", variable, getenv(variable), err)
	}
	return hosts, nil
}

// parseNodeFile reads a line for each slot, as PBS and LSF write, or SGE's "host slots queue processors".
func parseNodeFile(data []byte) (hosts []Host, err error) {
	for i, line := range Lines(data) {
		switch words := strings.Fields(line); len(words) {
		case 0:
		case 1:
			hosts, err = addSlots(hosts, words[0], "1")
		default:
			hosts, err = addSlots(hosts, words[0], words[1])
		}
		if err != nil {
			return nil, fmt.Errorf("line %d: %w", i+1, err)
		}
	}
	if len(hosts) == 0 {
		return nil, ErrNoHost
	}
	return hosts, nil
}

// lsfHosts reads a list such as "ant 4 bee 2".
func lsfHosts(list string) (hosts []Host, err error) {
	words := strings.Fields(list)
	if len(words) == 0 || len(words)%2 != 0 {
		return nil, fmt.Errorf("%.40q is not a list of hosts and their slots", list)
	}
	for ; len(words) > 0 && err == nil; words = words[2:] {
		hosts, err = addSlots(hosts, words[0], words[1])
	}
	return hosts, err
}

// addSlots joins an entry to the one before it if that is of the same host.
func addSlots(hosts []Host, name, slots string) ([]Host, error) {
	host, err := parseHost(name)
	if err == nil {
		host.Slots, err = parseSlots(slots)
		host.Uncounted = false
	}
	if err != nil {
		return nil, err
	}
	if last := len(hosts) - 1; last >= 0 && hosts[last].Name == host.Name {
		hosts[last].Slots += host.Slots
		return hosts, nil
	}
	return append(hosts, host), nil
}
