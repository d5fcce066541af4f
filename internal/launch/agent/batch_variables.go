package agent

import (
	"slices"
	"strings"

	"mpigo/internal/launch/wire"
)

// A batchVariable is a variable that the batch system has set, changed or removed for this host, such as
// the job's GPUs there or its network id. The last two fields are "NAME=value", or "" for none.
type batchVariable struct{ name, mpiexecs, own string }

func byName(environ []string) map[string]string {
	variables := map[string]string{}
	for _, variable := range environ {
		variables[nameOf(variable)] = variable
	}
	return variables
}

// batchVariablesOf compares the agent's environment with the one that mpiexec gave the batch system. Slurm passes that on,
// so every difference is its doing. The others may start from a login's, so only what they are known to set counts.
func batchVariablesOf(m wire.Message, environ []string) (batchVariables []batchVariable) {
	given, own := byName(strings.Split(string(m.Data), "\x00")), byName(environ)
	for name, variable := range own {
		if variable != given[name] && (m.Kind == wire.InStep && !describesAgents(name) || namesResources(name)) {
			batchVariables = append(batchVariables, batchVariable{name, given[name], variable})
		}
	}
	for name, variable := range given {
		if m.Kind == wire.InStep && own[name] == "" && namesResources(name) {
			batchVariables = append(batchVariables, batchVariable{name, variable, ""})
		}
	}
	return batchVariables
}

// namesResources reports whether a variable tells a job's devices on one host, or that host's place in the job.
func namesResources(name string) bool {
	return strings.HasSuffix(name, "_VISIBLE_DEVICES") || strings.HasPrefix(name, "SLINGSHOT_") || slices.Contains([]string{
		"ZE_AFFINITY_MASK", "GPU_DEVICE_ORDINAL", "SLURM_STEP_GPUS", "SLURM_GPUS_ON_NODE", "SLURM_STEP_ID", "SLURM_STEPID",
		"PBS_NODENUM", "PBS_VNODENUM", "PBS_TASKNUM"}, name)
}

// describesAgents reports whether a variable of the step may count its tasks, which a rank would take for the ranks.
func describesAgents(name string) bool {
	return strings.HasPrefix(name, "SLURM_") || strings.HasPrefix(name, "SRUN_")
}

// apply leaves alone a variable that mpiexec's options have changed.
func (g batchVariable) apply(environ []string) []string {
	at := slices.IndexFunc(environ, func(variable string) bool { return nameOf(variable) == g.name })
	switch {
	case at < 0 && g.own != "":
		return append(environ, g.own)
	case at < 0 || environ[at] != g.mpiexecs:
		return environ
	case g.own == "":
		return slices.Delete(environ, at, at+1)
	}
	environ[at] = g.own
	return environ
}
