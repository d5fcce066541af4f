package launch

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"syscall"

	"mpigo/internal/boot/pmi"
	"mpigo/internal/launch/agent"
	"mpigo/internal/launch/place"
	"mpigo/internal/launch/wire"
)

// A world is the ranks of one MPI_COMM_WORLD.
type world struct {
	number    int // 0 for the first; spawned worlds count up
	name      string
	ranks     []*rank
	values    map[string]string
	inBarrier []*rank
	rosters   []*roster
	absent    []*rank // those that have ended, and so will join no barrier

	spawner   *rank // waits to hear that all have started; nil for the first world
	starting  int
	withdrawn bool // a spawn that failed: its ranks' ends are no news
}

// A rank is one process. Only the loop touches the fields after the writers.
type rank struct {
	world          *world
	host           *host
	process        int // its number in the job
	rank, app      int
	hostNumber     int // in its world
	stdout, stderr outlet
	wantsInput     chan bool // its agent has room for more, or false once it has ended

	reply    func(line string)
	requests pmi.Reader
	spawning []Program // the commands of a spawn request, which come one by one
	spawnErr error
	dir      string
	programs int  // how many have begun to use MPI as this rank
	joined   bool // one has
	left     bool // and has finished
	ended    bool
	end      *syscall.WaitStatus // nil until its agent has told

	departureState
	deathState
}

func (r *rank) String() string {
	if r.world.number > 0 {
		return fmt.Sprintf("rank %d of spawned job %d on %s", r.rank, r.world.number, r.host.name)
	}
	return fmt.Sprintf("rank %d on %s", r.rank, r.host.name)
}

func (j *job) register(w *world) {
	w.number, w.name = j.worlds, fmt.Sprintf("%s%016x", pmi.OwnJobPrefix, rand.Uint64())
	j.worlds++
	if w.values == nil {
		w.values = map[string]string{}
	}
}

func (j *job) addRank(w *world, h *host, app int) *rank {
	r := &rank{world: w, host: h, process: len(j.ranks), rank: len(w.ranks), app: app, wantsInput: make(chan bool, 2)}
	r.reply = func(line string) {
		h.send(wire.Message{Kind: wire.Reply, Process: r.process, Data: []byte(line + "\n")})
	}
	j.ranks = append(j.ranks, r)
	w.ranks = append(w.ranks, r)
	j.running++
	return r
}

// startWorld orders the agents to start a rank for each assignment.
func (j *job) startWorld(w *world, programs []Program, assignments []place.Assignment) error {
	for _, reader := range j.plan.Readers {
		if j.worlds == 0 && reader >= len(assignments) {
			return fmt.Errorf("there is no rank %d to read standard input", reader)
		}
	}
	var hosts []*host
	var mapping []int
	numbers := map[string]int{}
	for _, assignment := range assignments {
		if _, ok := numbers[assignment.Host]; !ok {
			numbers[assignment.Host], hosts = len(hosts), append(hosts, j.host(assignment.Host))
		}
		mapping = append(mapping, numbers[assignment.Host])
	}
	if err := j.connect(slices.Clone(hosts)); err != nil {
		return err
	}
	j.register(w)
	if text := pmi.FormatMapping(mapping); len(text) < pmi.MaxValue {
		w.values[pmi.MappingKey] = text
	}
	for i, assignment := range assignments {
		r := j.addRank(w, hosts[mapping[i]], assignment.Part)
		r.hostNumber, r.dir = mapping[i], programs[assignment.Part].Dir
		if err := j.openOutlets(r, len(assignments)); err != nil {
			for _, unstarted := range w.ranks {
				j.markEnded(unstarted)
			}
			return err
		}
	}
	w.starting = len(assignments)
	j.sendOrders(w, programs, assignments)
	return nil
}

// sendOrders sends each host an order for each program that it has.
func (j *job) sendOrders(w *world, programs []Program, assignments []place.Assignment) {
	sizes, placed, cpus := map[*host]int{}, map[*host]int{}, map[*host]map[int]bool{}
	for _, r := range w.ranks {
		sizes[r.host]++
		if cpus[r.host] == nil {
			cpus[r.host] = map[int]bool{}
		}
		for _, cpu := range assignments[r.rank].CPUs {
			cpus[r.host][cpu] = true
		}
	}
	input, unordered := unreadInput(), w.ranks
	for app, program := range programs {
		orders, common := map[*host]*wire.Order{}, j.order(w, program)
		for ; len(unordered) > 0 && unordered[0].app == app; unordered = unordered[1:] {
			r := unordered[0]
			h := r.host
			if orders[h] == nil {
				order := common
				order.Size, order.HostSize, order.HostCPUs, order.Remote = len(assignments), sizes[h], len(cpus[h]), !h.local
				orders[h] = &order
			}
			h.ranks.Store(r.process, r)
			source := j.inputOf(r)
			if source == wire.ForwardedInput {
				go forwardInput(r, input)
			}
			orders[h].Ranks = append(orders[h].Ranks,
				wire.Rank{Process: r.process, Rank: r.rank, HostRank: placed[h], Input: source, CPUs: place.FormatCPUs(assignments[r.rank].CPUs)})
			placed[h]++
		}
		for h, order := range orders {
			h.send(wire.Message{Kind: wire.Start, Data: order.Encode()})
		}
	}
}

func (j *job) order(w *world, program Program) wire.Order {
	environ := slices.DeleteFunc(slices.Clone(j.plan.Env), func(variable string) bool { return slices.Contains(program.Withheld, variable) })
	environ = agent.Override(environ, program.Env)
	return wire.Order{
		Args: program.Args, Env: environ, Dir: program.Dir, Path: program.Path,
		Preload: string(j.plan.Preload), Report: j.plan.ShowBinding, Spawned: w.spawner != nil, Threads: Threads(environ),
		// Spawned ranks stay unbound: the first world has been given the cores.
		Share: w.spawner == nil && len(j.placer.Layouts) == 0 && j.placer.Shares(),
	}
}
