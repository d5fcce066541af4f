package launch

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"runtime"
	"slices"
	"strconv"
	"strings"

	"mpigo/internal/boot"
	"mpigo/internal/launch/agent"
	"mpigo/internal/launch/place"
	"mpigo/internal/launch/wire"
)

// By default each agent binds its own ranks, so the orders can leave before any agent has answered.
// Any other placement is worked out here, once the agents have measured their hosts.

// Parts returns what placement needs to know of programs.
func (p *Plan) Parts(programs []Program) (parts []place.Part) {
	for _, program := range programs {
		parts = append(parts, place.Part{Ranks: program.Ranks, Hosts: program.Hosts, Binding: program.Binding,
			Threads: Threads(agent.Override(p.Env, program.Env))})
	}
	return parts
}

// Threads returns how many threads OpenMP is told to use at the outermost level, or 0.
func Threads(environ []string) int {
	outermost, _, _ := strings.Cut(boot.Getenv(environ, "OMP_NUM_THREADS"), ",")
	threads, _ := strconv.Atoi(strings.TrimSpace(outermost))
	return min(max(0, threads), 1<<20)
}

// usable gives each host its one name, and leaves this host out if the plan says so.
func (j *job) usable(hosts []place.Host) (named []place.Host, err error) {
	for _, entry := range hosts {
		if !j.plan.NoLocal || !j.isThisMachine(entry.Name) {
			entry.Name = j.host(entry.Name).name
			named = append(named, entry)
		}
	}
	if hosts != nil && named == nil {
		return nil, errors.New("--nolocal leaves no host to run on")
	}
	return named, nil
}

func (j *job) parts(programs []Program) (parts []place.Part, err error) {
	parts = j.plan.Parts(programs)
	for i := range parts {
		parts[i].Hosts, err = j.usable(parts[i].Hosts)
		if err != nil {
			return nil, err
		}
	}
	return parts, nil
}

func (j *job) preparePlacer() (err error) {
	hosts := j.plan.Hosts
	if hosts == nil {
		hosts = []place.Host{{Name: "localhost", Slots: 1, Uncounted: true}}
	}
	j.placer = &place.Placer{Policy: j.plan.Policy, Layouts: map[string]place.Layout{}}
	j.placer.Hosts, err = j.usable(hosts)
	return err
}

// leftToAgents reports whether the first world can start without a look at its hosts.
func (j *job) leftToAgents(parts []place.Part) bool {
	alike := !slices.ContainsFunc(parts, func(p place.Part) bool { return p.Binding != nil || p.Threads != parts[0].Threads })
	return alike && j.plan.Show == 0 && !j.plan.DryRun && (j.placer.Shares() || j.placer.Unbound())
}

// startFirstWorld starts the plan's programs, or has their hosts measured.
func (j *job) startFirstWorld() error {
	parts, err := j.parts(j.plan.Programs)
	if err != nil {
		return err
	}
	if j.leftToAgents(parts) {
		return j.startUnmeasured(&world{}, j.plan.Programs)
	}
	names, err := j.hostsToMeasure(parts)
	if err != nil {
		return err
	}
	j.unmeasured = map[*host]bool{}
	for _, name := range names {
		j.unmeasured[j.host(name)] = true
	}
	if err := j.connect(slices.Collect(maps.Keys(j.unmeasured))); err != nil {
		return err
	}
	for h := range j.unmeasured {
		h.send(wire.Message{Kind: wire.Measure})
	}
	return nil
}

// hostsToMeasure leaves alone the hosts that are known to get no rank.
func (j *job) hostsToMeasure(parts []place.Part) (names []string, err error) {
	if !j.placer.NeedsLayouts(parts) {
		trial := *j.placer
		assignments, err := trial.AssignHosts(parts)
		for _, assignment := range assignments {
			names = append(names, assignment.Host)
		}
		return names, err
	}
	for _, part := range parts {
		if part.Hosts == nil {
			part.Hosts = j.placer.Hosts
		}
		for _, entry := range part.Hosts {
			names = append(names, entry.Name)
		}
	}
	return names, nil
}

// measured takes a host's layout, and starts the first world with the last.
func (j *job) measured(h *host, data []byte) {
	var layout place.Layout
	if err := json.Unmarshal(data, &layout); err != nil || len(layout) != len(place.Levels) {
		j.lose(h, "its agent gave no layout")
	}
	if !j.unmeasured[h] || j.stopping {
		return
	}
	j.placer.Layouts[h.name] = layout
	delete(j.unmeasured, h)
	if len(j.unmeasured) > 0 {
		return
	}
	if err := j.startMeasured(); err != nil {
		j.fail(1, "%v", err)
	}
}

func (j *job) startMeasured() error {
	parts, _ := j.parts(j.plan.Programs)
	assignments, err := j.placer.AssignHosts(parts)
	if err == nil {
		assignments, err = j.placer.Bind(parts, assignments)
	}
	if err != nil {
		return err
	}
	j.show(assignments)
	if j.plan.DryRun {
		return nil
	}
	return j.startWorld(&world{}, j.plan.Programs, assignments)
}

// startUnmeasured starts a world whose binding, if any, is left to the agents.
func (j *job) startUnmeasured(w *world, programs []Program) error {
	parts, err := j.parts(programs)
	if err != nil {
		return err
	}
	if err := j.avoidLostHosts(parts); err != nil {
		return err
	}
	assignments, err := j.placer.AssignHosts(parts)
	if err != nil {
		return err
	}
	return j.startWorld(w, programs, assignments)
}

// avoidLostHosts takes the hosts that the job has gone on without out of the parts' choices.
func (j *job) avoidLostHosts(parts []place.Part) error {
	lost := func(entry place.Host) bool { return j.host(entry.Name).lost }
	for i := range parts {
		hosts := parts[i].Hosts
		if hosts == nil {
			hosts = j.placer.Hosts
		}
		if !slices.ContainsFunc(hosts, lost) {
			continue
		}
		parts[i].Hosts = slices.DeleteFunc(slices.Clone(hosts), lost)
		if len(parts[i].Hosts) == 0 {
			return fmt.Errorf("host %s has been lost, and there is no other", hosts[0].Name)
		}
	}
	return nil
}

// show prints what the plan asks for, before any rank can.
func (j *job) show(assignments []place.Assignment) {
	var text strings.Builder
	if j.plan.Show&ShowHosts != 0 {
		hosts, _ := j.placer.Slotted(j.placer.Hosts, true)
		for _, entry := range hosts {
			fmt.Fprintf(&text, "mpiexec: host %s, slots %d\n", entry.Name, entry.Slots)
		}
	}
	if j.plan.Show&ShowLayouts != 0 {
		for _, name := range slices.Sorted(maps.Keys(j.placer.Layouts)) {
			for _, level := range place.Levels[1 : len(place.Levels)-1] {
				fmt.Fprintf(&text, "mpiexec: host %s, %s:", name, level)
				for _, unit := range j.placer.Layouts[name][level] {
					fmt.Fprintf(&text, " {%s}", place.FormatCPUs(unit))
				}
				text.WriteString("\n")
			}
		}
	}
	if j.plan.Show&ShowMap != 0 {
		for rank, assignment := range assignments {
			fmt.Fprintf(&text, "mpiexec: rank %d: host %s, CPUs %s, program %s\n",
				rank, assignment.Host, place.FormatCPUs(assignment.CPUs), j.plan.Programs[assignment.Part].Args[0])
		}
	}
	j.stdout.Writer(nil).Write([]byte(text.String()))
}

func (j *job) universeSize(w *world) int {
	hosts, _ := j.placer.Slotted(j.placer.Hosts, true)
	slots := place.Slots(hosts)
	if j.plan.Hosts == nil && j.placer.PerHost == 0 && j.placer.Mapping.PerUnit == 0 {
		slots = runtime.NumCPU()
	}
	running := len(w.ranks)
	if first := j.ranks[0].world; first != w {
		running += len(first.ranks)
	}
	return cmp.Or(j.plan.UniverseSize, max(slots, running))
}
