// Package launch places, starts, watches and ends ranks, and serves them PMI.
//
// One goroutine, the loop in Run, owns the job's state. Each host has an agent process, which
// is the parent of its ranks and passes their output and requests along.
package launch

import (
	"time"

	"mpigo/runtime/launch/place"
	"mpigo/runtime/launch/preload"
)

// A Plan describes a job.
type Plan struct {
	Programs []Program
	Env      []string // of every rank, spawned ones included

	Hosts        []place.Host // default: this host
	PerHost      int          // replaces every host's slots, if not 0
	Cyclic       bool         // deal ranks to hosts one at a time
	UniverseSize int          // default: the slots
	Binding      string       // as place.ParseBinding reads it
	ShowBinding  bool
	Preload      preload.Mode

	Launcher     Launcher
	RemoteShell  []string      // replaces ssh or srun
	HostTimeout  time.Duration // how long a host may be silent
	Timeout      time.Duration // 0 means none
	Grace        time.Duration // from SIGTERM to SIGKILL; 0 means no limit
	Tagged       bool          // start each line of output with the rank
	InputRank    int           // who reads standard input; -1 means nobody
	AdoptsParent bool          // the job is mpiexec's parent, a singleton that wants to spawn

	nodes map[string]string // the allocation's hosts, by their names and short names in lower case
}

// A Program is one part of a job.
type Program struct {
	Ranks int // 0 means one for each slot
	Args  []string
	Env   []string
	Dir   string       // absolute
	Path  string       // folders to search before PATH
	Hosts []place.Host // default: the plan's
}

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

func (p *Plan) slotted(hosts []place.Host) []place.Host {
	if len(hosts) == 0 {
		hosts = []place.Host{{Name: "localhost", Slots: 1}}
	}
	if p.PerHost == 0 {
		return hosts
	}
	var distinct []place.Host
	seen := map[string]bool{}
	for _, host := range hosts {
		if !seen[host.Name] {
			distinct, seen[host.Name] = append(distinct, place.Host{Name: host.Name, Slots: p.PerHost}), true
		}
	}
	return distinct
}
