// Package spawn starts a job from within another, and brings the two together.
//
// The spawned job inherits the name of a port of its parent's root, and calls there in MPI_Init.
package spawn

import (
	"strconv"
	"strings"
	"time"

	"mpigo/internal/boot"
	"mpigo/internal/boot/pmi"
	"mpigo/internal/contextid"
	"mpigo/internal/mpierr"
	"mpigo/internal/network"
	"mpigo/internal/port"
)

const parentKey = "parent"

// Start has the launcher start a job, and returns the call of its rank 0.
func Start(n *network.Network, ports *port.Ports, all []pmi.Command, limit time.Duration) (*port.Call, error) {
	var launches []pmi.Command
	var programs []string
	for _, launch := range all {
		programs = append(programs, launch.Program)
		if launch.Ranks > 0 {
			launches = append(launches, launch)
		}
	}
	what := strings.Join(programs, ", ")
	spawner, ok := n.Job().(boot.Spawner)
	if !ok {
		return nil, mpierr.Spawn.New("cannot spawn %s: this job's launcher starts no more processes; use mpigo's mpiexec", what)
	}
	name, err := ports.Open()
	if err != nil {
		return nil, err
	}
	defer ports.Close(name)
	if err := spawner.Spawn(launches, map[string]string{parentKey: name}); err != nil {
		return nil, mpierr.Spawn.New("cannot spawn %s: %w", what, err)
	}
	taken, err := ports.NextCall(name, limit, watchChildren(n, spawner, name, what))
	if taken == nil && err == nil {
		err = mpierr.Spawn.New("the processes of %s did not all call MPI_Init within %v; %s or the info key timeout allows longer",
			what, limit, port.Timeout.Variable())
	}
	return taken, err
}

// A child on another host cannot call a parent that has no network port. It leaves its own
// card with the launcher instead, under this name, and the parent calls it.
func distantChildService(token []byte) string {
	return "mpigo-child-" + strconv.FormatUint(contextid.Named(0, token), 16)
}

// watchChildren returns what a parent does while it waits: now and then it asks the launcher
// whether the children can still come, and whether they have left a card.
func watchChildren(n *network.Network, spawner boot.Spawner, ownPort, what string) func() error {
	const interval = 100 * time.Millisecond
	own, token, _ := port.Parse(ownPort)
	directory, seeking := n.Job().(boot.Directory)
	seeking = seeking && len(own.Addresses) == 0
	next := time.Now().Add(interval)
	return func() error {
		if time.Now().Before(next) {
			return nil
		}
		if err := spawner.CheckSpawned(parentKey, ownPort); err != nil {
			return mpierr.Spawn.New("cannot spawn %s: %w", what, err)
		}
		if seeking {
			name, _ := directory.Lookup(distantChildService(token)) // no port's name, until it is there
			if card, _, err := port.Parse(name); err == nil {
				n.MeetByCard(card)
				seeking = false
			}
		}
		next = time.Now().Add(interval)
		return nil
	}
}

// ParentPort returns the port that a spawned job has inherited, or "" in any other job.
func ParentPort(job boot.Job) string {
	spawner, ok := job.(boot.Spawner)
	if !ok || !job.Place().Spawned {
		return ""
	}
	name, _ := spawner.Inherited(parentKey) // another MPI's process leaves none
	return name
}

// HasDistantParent reports whether a job was spawned from another host, and so needs a network port.
func HasDistantParent(job boot.Job) bool {
	card, _, err := port.Parse(ParentPort(job))
	return err == nil && !card.Here()
}

// CallParent is for rank 0 of a spawned job.
func CallParent(n *network.Network, ports *port.Ports, name string) (*port.Call, error) {
	card, token, err := port.Parse(name)
	if err != nil {
		return nil, err
	}
	if directory, ok := n.Job().(boot.Directory); ok && !card.Here() && len(card.Addresses) == 0 {
		own, err := n.Card(n.Place.Rank)
		if err == nil {
			err = directory.Publish(distantChildService(token), port.Name(own, make([]byte, port.TokenSize)))
		}
		if err != nil {
			return nil, err
		}
		defer directory.Unpublish(distantChildService(token))
	}
	return ports.Dial(card, token, 0)
}
