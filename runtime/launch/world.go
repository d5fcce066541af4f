package launch

import (
	"cmp"
	"fmt"
	"maps"
	"math/rand/v2"
	"runtime"
	"slices"

	"mpigo/runtime/boot/pmi"
	"mpigo/runtime/launch/agent"
	"mpigo/runtime/launch/console"
	"mpigo/runtime/launch/place"
	"mpigo/runtime/launch/wire"
)

// A world is the ranks of one MPI_COMM_WORLD.
type world struct {
	number    int // 0 for the first; spawned worlds count up
	name      string
	ranks     []*rank
	values    map[string]string
	inBarrier []*rank
	absent    *rank // one that has ended, and so will join no barrier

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
	stdout, stderr *console.Writer

	reply    func(line string)
	requests pmi.Reader
	spawning []Program // the commands of a spawn request, which come one by one
	spawnErr error
	dir      string
	joined   bool // it has begun to use MPI
	left     bool // and has finished
	ended    bool
}

func (r *rank) String() string {
	if r.world.number > 0 {
		return fmt.Sprintf("rank %d of spawned job %d on %s", r.rank, r.world.number, r.host.name)
	}
	return fmt.Sprintf("rank %d on %s", r.rank, r.host.name)
}

func (j *job) register(w *world) {
	w.number, w.name = j.worlds, fmt.Sprintf("%s%016x", pmi.OwnJobPrefix, rand.Uint64())
	if j.worlds++; w.values == nil {
		w.values = map[string]string{}
	}
}

func (j *job) addRank(w *world, h *host, app int) *rank {
	r := &rank{world: w, host: h, process: len(j.ranks), rank: len(w.ranks), app: app}
	tag := ""
	if j.plan.Tagged && w.number > 0 {
		tag = fmt.Sprintf("[%d:%d] ", w.number, r.rank)
	} else if j.plan.Tagged {
		tag = fmt.Sprintf("[%d] ", r.rank)
	}
	r.stdout, r.stderr = j.stdout.Writer(tag), j.stderr.Writer(tag)
	r.reply = func(line string) {
		h.send(wire.Message{Kind: wire.Reply, Process: r.process, Data: []byte(line + "\n")})
	}
	j.ranks, w.ranks = append(j.ranks, r), append(w.ranks, r)
	j.running++
	return r
}

// deal returns the host of each rank of each program, and how many ranks each host gets.
func (j *job) deal(programs []Program) (dealt [][]*host, sizes map[*host]int, err error) {
	sizes = map[*host]int{}
	total := 0
	for _, program := range programs {
		dealer, hosts := j.dealer, j.plan.Hosts
		if program.Hosts != nil {
			dealer, hosts = place.NewDealer(j.plan.slotted(program.Hosts), j.plan.Cyclic), program.Hosts
		}
		var own []*host
		for range cmp.Or(program.Ranks, place.Slots(j.plan.slotted(hosts))) {
			h := j.host(dealer.Next())
			if sizes[h]++; sizes[h] > place.MaxHostRanks {
				return nil, nil, fmt.Errorf("%s would get more than %d ranks, the most that a host can have", h.name, place.MaxHostRanks)
			}
			if total++; total > place.MaxRanks {
				return nil, nil, fmt.Errorf("a job can have at most %d ranks", place.MaxRanks)
			}
			own = append(own, h)
		}
		dealt = append(dealt, own)
	}
	if j.worlds == 0 && j.plan.InputRank >= total {
		return nil, nil, fmt.Errorf("there is no rank %d to read standard input", j.plan.InputRank)
	}
	return dealt, sizes, nil
}

// startWorld places the programs' ranks and orders the agents to start them.
func (j *job) startWorld(w *world, programs []Program) error {
	dealt, sizes, err := j.deal(programs)
	if err != nil {
		return err
	}
	if err := j.connect(slices.Collect(maps.Keys(sizes))); err != nil {
		return err
	}
	j.register(w)
	var mapping []int
	hostNumbers, placed := map[*host]int{}, map[*host]int{}
	for _, h := range slices.Concat(dealt...) {
		if _, ok := hostNumbers[h]; !ok {
			hostNumbers[h] = len(hostNumbers)
		}
		mapping = append(mapping, hostNumbers[h])
	}
	if text := pmi.FormatMapping(mapping); len(text) < pmi.MaxValue {
		w.values[pmi.MappingKey] = text
	}
	w.starting = len(mapping)
	for app, program := range programs {
		orders, common := map[*host]*wire.Order{}, j.order(w, program)
		for _, h := range dealt[app] {
			if orders[h] == nil {
				order := common
				order.Size, order.HostSize, order.Remote = len(mapping), sizes[h], !h.local
				orders[h] = &order
			}
			r := j.addRank(w, h, app)
			r.dir = program.Dir
			h.ranks.Store(r.process, r)
			orders[h].Ranks = append(orders[h].Ranks, wire.Rank{Process: r.process, Rank: r.rank, HostRank: placed[h], Input: j.inputOf(r)})
			placed[h]++
		}
		for h, order := range orders {
			h.send(wire.Message{Kind: wire.Start, Data: order.Encode()})
		}
	}
	return nil
}

func (j *job) order(w *world, program Program) wire.Order {
	order := wire.Order{
		Args: program.Args, Env: agent.Override(j.plan.Env, program.Env), Dir: program.Dir, Path: program.Path,
		Binding: j.plan.Binding, Preload: string(j.plan.Preload), Report: j.plan.ShowBinding, Spawned: w.spawner != nil,
	}
	if order.Spawned { // the first world has been given the cores
		order.Binding = "none"
	}
	return order
}

func (j *job) universeSize(w *world) int {
	slots := place.Slots(j.plan.slotted(j.plan.Hosts))
	if j.plan.Hosts == nil && j.plan.PerHost == 0 {
		slots = runtime.NumCPU()
	}
	running := len(w.ranks)
	if first := j.ranks[0].world; first != w {
		running += len(first.ranks)
	}
	return cmp.Or(j.plan.UniverseSize, max(slots, running))
}
