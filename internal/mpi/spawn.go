package mpi

import (
	"cmp"
	"encoding/binary"

	"mpigo/internal/boot/pmi"
	"mpigo/internal/mpierr"
	"mpigo/internal/port"
	"mpigo/internal/spawn"
	"mpigo/internal/tool"
	"mpigo/runtime/info"
)

// A Command is one program of a job to spawn.
type Command struct {
	Program string
	Args    []string
	Ranks   int
	// Hints may hold wdir, path, host, soft, timeout, mpi_initial_errhandler and mpi_memory_alloc_kinds,
	// and under mpigo's mpiexec env, which is lines of NAME=value.
	Hints *info.Info
}

func (c Command) forLauncher() pmi.Command {
	hints := map[string]string{}
	for _, key := range c.Hints.Keys() {
		hints[key], _ = c.Hints.Get(key)
	}
	return pmi.Command{Program: c.Program, Args: c.Args, Ranks: c.Ranks, Hints: hints}
}

// Spawn starts the commands as one new job and returns an intercommunicator to its World. It is
// collective; commands counts only in root. started says, for each process that was asked for, whether it was.
func (c *Comm) Spawn(commands []Command, root int) (inter *Comm, started []bool, err error) {
	if err := cmp.Or(c.needIntra(), checkMeetingRoot(root, c)); err != nil {
		return nil, nil, err
	}
	var counts []byte // for each command, how many processes were asked for and how many are started
	p := c.process
	inter, err = c.meetOthers(root, nil, func() (*port.Call, error) {
		var given []pmi.Command
		for _, command := range commands {
			given = append(given, command.forLauncher())
		}
		launches, err := spawn.Prepare(given)
		if err != nil {
			return nil, err
		}
		for i, launch := range launches {
			counts = binary.LittleEndian.AppendUint64(counts, uint64(commands[i].Ranks)<<32|uint64(launch.Ranks))
		}
		limit, err := port.TimeLimit(commands[0].Hints, p.settings.Int(port.Timeout))
		if err != nil {
			return nil, err
		}
		return spawn.Start(p.network, p.ports, launches, limit)
	})
	channel := p.newChannel(c.local, c.local, c.nextContext())
	defer c.Tie(channel)()
	counts, spreadErr := channel.bcastOutcome(counts, nil, root)
	if spreadErr != nil && inter != nil {
		inter.Revoke() // the others that have it must not wait for this rank
		inter.release()
		inter = nil
	}
	for ; len(counts) >= 8; counts = counts[8:] {
		for i := range binary.LittleEndian.Uint32(counts[4:]) {
			started = append(started, err == nil && i < binary.LittleEndian.Uint32(counts))
		}
	}
	return inter, started, cmp.Or(err, spreadErr)
}

// meetParent is the last step of Init.
func (p *Process) meetParent() error {
	name := spawn.ParentPort(p.job)
	if name == "" {
		return nil
	}
	parent, err := p.world.meetOthers(0, nil, func() (*port.Call, error) { return spawn.CallParent(p.network, p.ports, name) })
	if err != nil && p.Survives() { // an error would abort the parent's survivors too
		tool.Complain("rank %d of a spawned job cannot reach its parent: %v", p.place.Rank, err)
		p.config.Exit(1)
	}
	if err != nil {
		return mpierr.Spawn.New("this job was spawned, but cannot reach its parent: %w", err)
	}
	parent.name, p.parent = "MPI_COMM_PARENT", parent
	return nil
}

// Parent returns the intercommunicator to the group that spawned this job, or nil if none did or
// it has been freed.
func (p *Process) Parent() *Comm {
	if parent := p.parent; parent != nil && !parent.freed {
		return parent
	}
	return nil
}
