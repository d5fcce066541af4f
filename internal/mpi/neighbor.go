package mpi

import (
	"mpigo/internal/coll"
	"mpigo/runtime/info"
)

// meetNeighbors tells the team the topology, if there is one.
func (c *Comm) meetNeighbors() error {
	sources, destinations, err := c.Neighbors()
	if err == nil && c.collectives().Neighbors == nil {
		c.team.Neighbors = &coll.Neighbors{Sources: sources, Destinations: destinations, Cartesian: c.Topology() == Cartesian}
	}
	return err
}

func (c *Comm) runAmongNeighbors(call *coll.Call) error {
	if err := c.meetNeighbors(); err != nil {
		return err
	}
	return c.team.Run(call)
}

func (c *Comm) startAmongNeighbors(call *coll.Call) (*Request, error) {
	if err := c.meetNeighbors(); err != nil {
		return nil, err
	}
	return c.startCollective(call)
}

func (c *Comm) prepareAmongNeighbors(call *coll.Call, hints *info.Info) (*Request, error) {
	if err := c.meetNeighbors(); err != nil {
		return nil, err
	}
	return c.prepareCollective(call, hints)
}
