package launch

import (
	"cmp"
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"slices"

	"mpigo/internal/launch/callback"
)

// connect starts the agents of the hosts that have none, and does not wait for them.
func (j *job) connect(hosts []*host) error {
	slices.SortFunc(hosts, func(a, b *host) int { return cmp.Compare(a.name, b.name) })
	if i := slices.IndexFunc(hosts, func(h *host) bool { return h.gone }); i >= 0 {
		return fmt.Errorf("host %s has been lost", hosts[i].name)
	}
	hosts = slices.DeleteFunc(hosts, func(h *host) bool { return h.carrier != nil })
	if j.plan.Launcher == Slurm && slices.ContainsFunc(hosts, func(h *host) bool { return j.launcherOf(h) == Slurm }) {
		// The fabric may let only the processes of one step talk, so this host joins it.
		for _, h := range hosts {
			h.local = h.local && h.node == ""
		}
	}
	var calling []*host
	for _, h := range hosts {
		if launcher := j.launcherOf(h); launcher == Slurm || launcher == PBS {
			calling = append(calling, h)
		} else if err := j.connectByPipes(h); err != nil {
			return err
		}
	}
	if calling == nil {
		return nil
	}
	return j.connectByCallback(calling)
}

// connectByPipes talks to an agent over its carrier's standard input and output.
func (j *job) connectByPipes(h *host) error {
	cmd, err := j.agentCommand(h)
	if err != nil {
		return err
	}
	to, toErr := cmd.StdinPipe()
	from, fromErr := cmd.StdoutPipe()
	if err := errors.Join(toErr, fromErr); err != nil {
		return fmt.Errorf("cannot reach host %s: %w", h.name, err)
	}
	c, err := j.startCarrier(cmd, h)
	if err == nil {
		j.attach(h, c, from, to)
	}
	return err
}

// connectByCallback has agents call us: in Slurm from one step, and in PBS from a task each.
func (j *job) connectByCallback(hosts []*host) error {
	variable, secret, perCarrier := callback.SecretVariable, rand.Text(), len(hosts)
	if j.plan.Launcher == PBS {
		perCarrier = 1
		if cookie := os.Getenv(pbsSecret); cookie != "" { // PBS passes on no variable of ours
			variable, secret = pbsSecret, cookie
		}
	}
	listener, err := callback.Listen(nodesOf(hosts), variable, secret, j.openPorts())
	if err != nil {
		return fmt.Errorf("opening a port for the agents: %w", err)
	}
	for group := range slices.Chunk(hosts, perCarrier) {
		cmd, err := j.callerCommand(group, listener.Arguments)
		if err != nil {
			return err
		}
		cmd.Env = append(cmd.Env, variable+"="+secret)
		c, err := j.startCarrier(cmd, group...)
		if err != nil {
			return err
		}
		for _, h := range group {
			j.attach(h, c, listener.Lines[h.node], listener.Lines[h.node])
		}
		go func() {
			c.wait()
			for _, h := range group {
				listener.Lines[h.node].GiveUp()
			}
		}()
	}
	return nil
}

func nodesOf(hosts []*host) (nodes []string) {
	for _, h := range hosts {
		nodes = append(nodes, h.node)
	}
	return nodes
}
