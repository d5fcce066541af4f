package agent

import (
	"fmt"
	"os"
	"slices"
	"strings"

	"mpigo/internal/boot/pmi"
	"mpigo/internal/launch/wire"
)

func nameOf(variable string) string {
	name, _, _ := strings.Cut(variable, "=")
	return name
}

// Override returns an environment with more variables, which replace those of the same name.
func Override(environ, variables []string) []string {
	result := slices.Clone(environ)
	for _, variable := range variables {
		prefix := nameOf(variable) + "="
		result = append(slices.DeleteFunc(result, func(old string) bool { return strings.HasPrefix(old, prefix) }), variable)
	}
	return result
}

// ofOuterLauncher reports whether a variable would tie a rank to the launcher that started mpiexec.
func ofOuterLauncher(variable string) bool {
	return slices.Contains([]string{"PMI_PORT", "PMI_ID", "PMI_SPAWNED", "PMI_JOBID", "PMIX_NAMESPACE", "PMIX_RANK"}, nameOf(variable))
}

// describesHost reports whether a variable is true only of the host or login where it was set.
func describesHost(variable string) bool {
	return slices.Contains([]string{"HOSTNAME", "HOST", "SSH_AUTH_SOCK", "SSH_CLIENT", "SSH_CONNECTION", "SSH_TTY",
		"XDG_SESSION_ID", "SLURMD_NODENAME", "SLURM_NODEID", "SLURM_CPUS_ON_NODE"}, nameOf(variable))
}

// sharedVariables includes those by which libraries such as h5py see that they are in a parallel job.
func (a *agent) sharedVariables(order *wire.Order) []string {
	environ := slices.DeleteFunc(order.Env, ofOuterLauncher)
	if order.Remote {
		environ = append(slices.DeleteFunc(environ, describesHost),
			slices.DeleteFunc(os.Environ(), func(variable string) bool { return !describesHost(variable) })...)
	}
	for _, g := range a.batchVariables {
		environ = g.apply(environ)
	}
	if order.Spawned {
		environ = append(environ, "PMI_SPAWNED=1")
	}
	return Override(environ, slices.Concat(
		[]string{"PWD=" + order.Dir},
		numbered(pmiDescriptor, "PMI_FD"),
		numbered(order.Size, "PMI_SIZE", "OMPI_COMM_WORLD_SIZE"),
		numbered(order.HostSize, "MPI_LOCALNRANKS", "OMPI_COMM_WORLD_LOCAL_SIZE"),
		numbered(a.machine.Capacity(), pmi.CoresVariable),
	))
}

func rankVariables(rank wire.Rank) []string {
	return append(numbered(rank.Rank, "PMI_RANK", "OMPI_COMM_WORLD_RANK"),
		numbered(rank.HostRank, "MPI_LOCALRANKID", "OMPI_COMM_WORLD_LOCAL_RANK", "OMPI_COMM_WORLD_NODE_RANK")...)
}

func numbered(value int, names ...string) (variables []string) {
	for _, name := range names {
		variables = append(variables, fmt.Sprintf("%s=%d", name, value))
	}
	return variables
}
