// Package launch places, starts, watches and ends ranks, and serves them PMI.
//
// One goroutine, the loop in Run, owns the job's state. Each host has an agent process, which
// is the parent of its ranks and passes their output and requests along.
package launch

import (
	"time"

	"mpigo/internal/launch/place"
	"mpigo/internal/launch/preload"
)

// A Plan describes a job.
type Plan struct {
	Programs []Program
	Env      []string // of every rank, spawned ones included

	Hosts        []place.Host // default: this host
	NoLocal      bool         // leave this host out
	Policy       place.Policy
	UniverseSize int // default: the slots
	Show         Display
	ShowBinding  bool // each agent reports its ranks' CPUs
	DryRun       bool // place the ranks, and start none
	Preload      preload.Mode

	Launcher      Launcher
	RemoteShell   []string            // replaces ssh or srun
	SSH           []string            // replaces ssh alone
	ShellArgs     map[string][]string // more arguments for the command of a name, such as ssh; under "" for any
	HostTimeout   time.Duration       // how long a host may be silent
	Timeout       time.Duration       // 0 means none
	Grace         time.Duration       // from SIGTERM to SIGKILL; 0 means no limit
	KeepGoing     bool                // a rank's failure leaves the others running
	Survive       bool                // they are told of its death, and the job's status is theirs
	Output        Output
	ShowExitCodes bool
	Readers       []int // the ranks that read standard input
	AllRead       bool
	AdoptsParent  bool // the job is mpiexec's parent, a singleton that wants to spawn

	nodes map[string]string // the allocation's hosts, by their names and short names in lower case
}

// A Program is one part of a job.
type Program struct {
	Withheld []string // the entries of the job's environment that it does not get
	Ranks    int      // 0 means one for each slot
	Args     []string
	Env      []string
	Dir      string       // absolute
	Path     string       // folders to search before PATH
	Hosts    []place.Host // default: the plan's

	Binding *place.Binding // default: the policy's
}

// A Display is a set of things to print before the ranks start.
type Display int

// The things to print.
const (
	ShowHosts Display = 1 << iota
	ShowLayouts
	ShowMap
)

// A Launcher is a way to start an agent on another host.
type Launcher string

// The launchers.
const (
	SSH       Launcher = "ssh"
	Slurm     Launcher = "slurm"      // srun, unless all ranks are on this host
	SlurmOnly Launcher = "slurm-only" // srun even then
	PBS       Launcher = "pbs"        // pbs_tmrsh or pbsdsh
	LSF       Launcher = "lsf"        // blaunch
	SGE       Launcher = "sge"        // qrsh
	Fork      Launcher = "fork"       // every host is this one
)
