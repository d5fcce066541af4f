package mpi

import (
	"cmp"
	"encoding/binary"
	"strconv"
	"strings"
	"time"

	"mpigo/runtime/boot"
	"mpigo/runtime/info"
	"mpigo/runtime/mpierr"
)

// A spawned job inherits the name of a port of its parent's root, and connects to it in Init.
const parentKey = "parent"

// A Command is one program of a job to spawn.
type Command struct {
	Program string
	Args    []string
	Ranks   int
	// Hints may hold wdir, path, host, soft, timeout, mpi_initial_errhandler and mpi_memory_alloc_kinds,
	// and under mpigo's mpiexec env, which is lines of NAME=value.
	Hints *info.Info
}

// Spawn starts the commands as one new job and returns an intercommunicator to its World. It is
// collective; commands counts only in root. started says, for each process that was asked for, whether it was.
func (c *Comm) Spawn(commands []Command, root int) (inter *Comm, started []bool, err error) {
	if err := cmp.Or(c.needIntra(), checkMeetingRoot(root, c)); err != nil {
		return nil, nil, err
	}
	var counts []byte // for each command, how many processes were asked for and how many are started
	inter, err = c.meetOthers(root, func() (*call, error) {
		launches, err := prepareLaunches(commands)
		if err != nil {
			return nil, err
		}
		for i, launch := range launches {
			counts = binary.LittleEndian.AppendUint64(counts, uint64(commands[i].Ranks)<<32|uint64(launch.Ranks))
		}
		return c.process.launch(launches, commands[0].Hints)
	})
	counts, spreadErr := c.process.newChannel(c.local, c.local, c.nextContext()).spread(counts, root)
	for ; len(counts) >= 8; counts = counts[8:] {
		for i := range binary.LittleEndian.Uint32(counts[4:]) {
			started = append(started, err == nil && i < binary.LittleEndian.Uint32(counts))
		}
	}
	return inter, started, cmp.Or(err, spreadErr)
}

// mostSpawned is far above what a launcher can start, and keeps an absurd number from costing memory.
const mostSpawned = 1 << 20

func prepareLaunches(commands []Command) (launches []boot.Command, err error) {
	total := 0
	for _, command := range commands {
		if total += command.Ranks; command.Ranks < 0 || total > mostSpawned {
			return nil, mpierr.Arg.New("cannot spawn %d processes of %s; a job has from 1 to %d", command.Ranks, command.Program, mostSpawned)
		}
		launch := boot.Command{Program: command.Program, Args: command.Args, Ranks: command.Ranks, Hints: map[string]string{}}
		for _, key := range command.Hints.Keys() {
			launch.Hints[key], _ = command.Hints.Get(key)
		}
		for _, key := range []string{"mpi_initial_errhandler", memoryKindsKey} { // each has a setting of its name
			if value, ok := launch.Hints[key]; ok {
				launch.Hints["env"] = strings.TrimSpace(launch.Hints["env"] + "\nMPIGO_" + strings.ToUpper(key[len("mpi_"):]) + "=" + value)
			}
		}
		if allowed, ok := launch.Hints["soft"]; ok {
			if launch.Ranks, err = largestAllowed(allowed, command.Ranks); err != nil {
				return nil, err
			}
		}
		launches = append(launches, launch)
	}
	if total == 0 {
		return nil, mpierr.Arg.New("there is nothing to spawn: at least one command with at least one process is needed")
	}
	return launches, nil
}

// largestAllowed returns the largest number up to most in a list of triplets such as "2:10:2,7".
func largestAllowed(list string, most int) (int, error) {
	best := -1
	for triplet := range strings.SplitSeq(list, ",") {
		var numbers []int
		for word := range strings.SplitSeq(triplet, ":") {
			n, err := strconv.ParseInt(strings.TrimSpace(word), 10, 32)
			if err != nil || len(numbers) == 3 || len(numbers) == 2 && n == 0 {
				return 0, mpierr.InfoValue.New("soft=%s: %q is not a number, first:last or first:last:step", list, triplet)
			}
			numbers = append(numbers, int(n))
		}
		first, last, step := numbers[0], numbers[min(1, len(numbers)-1)], 1
		if len(numbers) == 3 {
			step = numbers[2]
		}
		if step < 0 && last <= first {
			first, last, step = first-(first-last)/-step*-step, first, -step
		}
		if last = min(last, most); step > 0 && first <= last {
			best = max(best, last-(last-first)%step)
		}
	}
	if best < 0 {
		return 0, mpierr.Spawn.New("soft=%s allows no number of processes up to %d", list, most)
	}
	return best, nil
}

// launch has the launcher start a job, and returns the call of its rank 0.
func (p *Process) launch(all []boot.Command, hints *info.Info) (*call, error) {
	var launches []boot.Command
	var programs []string
	for _, launch := range all {
		if programs = append(programs, launch.Program); launch.Ranks > 0 {
			launches = append(launches, launch)
		}
	}
	what := strings.Join(programs, ", ")
	spawner, ok := p.job.(boot.Spawner)
	if !ok {
		return nil, mpierr.Spawn.New("cannot spawn %s: this job's launcher starts no more processes; use mpigo's mpiexec", what)
	}
	limit, err := p.patience(hints, p.settings.Int(connectTimeout))
	if err != nil {
		return nil, err
	}
	port, err := p.OpenPort()
	if err != nil {
		return nil, err
	}
	defer p.ClosePort(port)
	if err := spawner.Spawn(launches, map[string]string{parentKey: port}); err != nil {
		return nil, mpierr.Spawn.New("cannot spawn %s: %w", what, err)
	}
	taken, err := p.takeCall(port, limit, p.watchChildren(spawner, port, what))
	if taken == nil && err == nil {
		err = mpierr.Spawn.New("the processes of %s did not all call MPI_Init within %v; %s or the info key timeout allows longer",
			what, limit, connectTimeout.Variable())
	}
	return taken, err
}

// A child on another host cannot call a parent that has no network port. It leaves its own
// card with the launcher instead, under this name, and the parent calls it.
func distantChildService(token []byte) string {
	return "mpigo-child-" + strconv.FormatUint(textContext(0, token), 16)
}

// watchChildren returns what a parent does while it waits: now and then it asks the launcher
// whether the children can still come, and whether they have left a card.
func (p *Process) watchChildren(spawner boot.Spawner, port, what string) func() error {
	const interval = 100 * time.Millisecond
	own, token, _ := parsePort(port)
	directory, seeking := p.job.(boot.Directory)
	seeking = seeking && len(own.Addresses) == 0
	next := time.Now().Add(interval)
	return func() error {
		if time.Now().Before(next) {
			return nil
		}
		if err := spawner.CheckSpawned(parentKey, port); err != nil {
			return mpierr.Spawn.New("cannot spawn %s: %w", what, err)
		}
		if seeking {
			name, _ := directory.Lookup(distantChildService(token)) // no port's name, until it is there
			if card, _, err := parsePort(name); err == nil {
				p.network.meet(card)
				seeking = false
			}
		}
		next = time.Now().Add(interval)
		return nil
	}
}

// parentPort returns the port that a spawned job has inherited, or "" in any other job.
func (p *Process) parentPort() string {
	spawner, ok := p.job.(boot.Spawner)
	if !ok || !p.place.Spawned {
		return ""
	}
	port, _ := spawner.Inherited(parentKey) // another MPI's process leaves none
	return port
}

// hasDistantParent reports whether this job was spawned from another host, and so needs a network port.
func (p *Process) hasDistantParent() bool {
	card, _, err := parsePort(p.parentPort())
	return err == nil && !card.Here()
}

// meetParent is the last step of Init.
func (p *Process) meetParent() error {
	port := p.parentPort()
	if port == "" {
		return nil
	}
	p.Enter()
	defer p.Leave()
	parent, err := p.world.meetOthers(0, func() (*call, error) {
		card, token, err := parsePort(port)
		if err != nil {
			return nil, err
		}
		if directory, ok := p.job.(boot.Directory); ok && !card.Here() && len(card.Addresses) == 0 {
			service := distantChildService(token)
			if err := directory.Publish(service, portName(p.network.stream.Card(), make([]byte, tokenSize))); err != nil {
				return nil, err
			}
			defer directory.Unpublish(service)
		}
		return p.makeCall(card, token, 0)
	})
	if err != nil {
		return mpierr.Spawn.New("this job was spawned, but cannot reach its parent: %w", err)
	}
	parent.name, p.dynamic.parent = "MPI_COMM_PARENT", parent
	return nil
}

// Parent returns the intercommunicator to the group that spawned this job, or nil if none did or
// it has been freed.
func (p *Process) Parent() *Comm {
	if parent := p.dynamic.parent; parent != nil && !parent.freed {
		return parent
	}
	return nil
}
