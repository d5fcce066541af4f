// Package boot tells a process who it is and where the others are, through whatever launched it.
package boot

import (
	"errors"
	"fmt"
	"strconv"
	"strings"

	"mpigo/internal/tool"
)

// A Job is a process's connection to its launcher. It is not safe for concurrent use,
// except for Abort. It may also be a Spawner and a Directory.
type Job interface {
	// Place says where this process stands in the job.
	Place() Place
	// Put publishes a value under this rank's key. Others see it after the next Fence.
	Put(key, value string) error
	// Fence returns when every rank of the job has called it.
	Fence() error
	// Get returns what a rank put before the last Fence.
	Get(rank int, key string) (string, error)
	// Abort asks the launcher to end the job with this exit status.
	Abort(status int)
	// Close tells the launcher that this rank has finished with MPI.
	Close() error
}

// A Place is a process's position in its job.
type Place struct {
	Job          string // the same in all ranks, and in no other job of this launcher
	Rank, Size   int
	App          int   // which of the launcher's programs this is
	UniverseSize int   // 0 if unknown
	Hosts        []int // for each rank, the number of its host
	Cores        int   // how many of this host's ranks can run at once; 0 if the launcher does not say
	Spawned      bool  // another job spawned this one
}

// Neighbours returns the ranks on this process's host, itself included, in ascending order.
func (p Place) Neighbours() []int {
	var ranks []int
	for rank, host := range p.Hosts {
		if host == p.Hosts[p.Rank] {
			ranks = append(ranks, rank)
		}
	}
	return ranks
}

// NumberHosts returns the Hosts of a Place, given the name of each rank's host.
func NumberHosts(size int, hostOf func(rank int) (string, error)) ([]int, error) {
	hosts, numbers := make([]int, size), map[string]int{}
	for rank := range hosts {
		name, err := hostOf(rank)
		if err != nil {
			return nil, fmt.Errorf("looking up the host of rank %d: %w", rank, err)
		}
		if _, known := numbers[name]; !known {
			numbers[name] = len(numbers)
		}
		hosts[rank] = numbers[name]
	}
	return hosts, nil
}

// Join connects to the launcher that the environment tells of. Without one, the process is a job
// of its own. PMIx needs cgo, so its client is handed in; it may be nil.
func Join(environ []string, settings *tool.Settings, joinPMIx func(*tool.Settings) (Job, error)) (Job, error) {
	byPort := Getenv(environ, "PMI_PORT") != ""
	byPMIx := Getenv(environ, "PMIX_NAMESPACE") != "" && Getenv(environ, "PMIX_RANK") != ""
	// Our agent removes the variables of both, so they are those of a launcher that a rank has started.
	nested := (byPort || byPMIx) && Getenv(environ, tool.AgentVariable) != ""
	switch {
	case Getenv(environ, "PMI_FD") != "" && !nested:
		return joinByDescriptor(environ)
	case (byPort || byPMIx) && startedByRank(environ, "PMI_PORT", "PMI_ID", "PMIX_NAMESPACE", "PMIX_RANK"):
		return newSingleton(environ), nil
	case byPort:
		return joinByPort(environ)
	case byPMIx:
		if joinPMIx == nil {
			return nil, errors.New("the launcher speaks PMIx, which this program was built without; use mpigo's mpiexec or srun --mpi=pmi2")
		}
		return joinPMIx(settings)
	}
	for _, sign := range sizeVariables {
		if n, _ := strconv.Atoi(Getenv(environ, sign.size)); n > 1 {
			return nil, fmt.Errorf("%s started this process as one of %d (%s), but offers neither PMI nor PMIx; %s",
				sign.launcher, n, sign.size, advice)
		}
	}
	return newSingleton(environ), nil
}

const advice = "use mpigo's mpiexec, srun --mpi=pmi2 or srun --mpi=pmix"

// sizeVariables are the variables in which launchers give the size of a job. Such a job must not run
// as so many singletons.
var sizeVariables = []struct{ launcher, size string }{
	{"srun", "SLURM_STEP_NUM_TASKS"},
	{"Open MPI's mpirun", "OMPI_COMM_WORLD_SIZE"},
	{"mpirun_rsh", "MV2_COMM_WORLD_SIZE"},
	{"jsrun", "JSM_NAMESPACE_SIZE"},
	{"Flux", "FLUX_JOB_SIZE"},
	{"PALS", "PALS_LOCAL_SIZE"},
	{"a launcher", "PMI_SIZE"},
}

// Getenv returns the value of a variable in an environment, or "".
func Getenv(environ []string, name string) string {
	for _, entry := range environ {
		if key, value, _ := strings.Cut(entry, "="); key == name {
			return value
		}
	}
	return ""
}
