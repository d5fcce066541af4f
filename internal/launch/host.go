package launch

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"mpigo/internal/launch/wire"
)

// A host is mpiexec's side of one agent.
//
// The loop owns it, but for two goroutines. The one that listens finds a rank in ranks, where the loop has put it before
// ordering its start. The one that posts takes messages from outbox, under mu, whenever posted has a token.
type host struct {
	name  string
	node  string // its name in the allocation, or ""
	local bool
	ranks sync.Map // process number to *rank, for the goroutine that listens

	carrier                  *carrier
	greeted, dismissed, gone bool
	lost                     bool // the job has gone on without it

	mu     sync.Mutex
	outbox []wire.Message
	posted chan struct{}
	unsent atomic.Int64
}

// host returns the host of a name. All names of this machine, or of a node of the allocation, are one host.
func (j *job) host(name string) *host {
	local := j.plan.Launcher == Fork
	if j.plan.Launcher != SlurmOnly && j.isThisMachine(name) {
		name, local = j.hostname, true
	}
	node := j.plan.nodeOf(name)
	if j.plan.Launcher == SlurmOnly {
		node = cmp.Or(node, name)
	}
	key := cmp.Or(node, name)
	if j.hostNamed[key] == nil {
		j.hostNamed[key] = &host{name: name, node: node, local: local, posted: make(chan struct{}, 1)}
	}
	return j.hostNamed[key]
}

func (j *job) isThisMachine(name string) bool {
	names := []string{"localhost", "127.0.0.1", "::1", j.hostname, shortName(j.hostname), j.plan.nodeOf(j.hostname)}
	return slices.ContainsFunc(names, func(own string) bool { return strings.EqualFold(own, name) })
}

// attach serves a host's agent, which a carrier is starting, over two streams.
func (j *job) attach(h *host, c *carrier, from io.ReadCloser, to io.WriteCloser) {
	h.carrier = c
	j.hosts = append(j.hosts, h)
	link := wire.NewLink(from, to)
	go h.post(link)
	go func() {
		err := j.listen(h, link, c.chatter)
		to.Close()
		c.release()
		j.events <- func() { j.disconnected(h, err) }
	}()
	if j.plan.inBatchJob() {
		h.send(wire.Message{Kind: wire.InBatchJob})
	}
	if h.local {
		return
	}
	var excused func() bool
	h.send(wire.Message{Kind: wire.Watch, Number: int(j.plan.HostTimeout.Milliseconds())})
	switch j.launcherOf(h) {
	case Slurm:
		excused = j.suspension.holds
		h.send(wire.Message{Kind: wire.InStep, Data: []byte(strings.Join(c.Environ(), "\x00"))})
	case PBS, LSF, SGE:
		h.send(wire.Message{Kind: wire.InTask, Data: []byte(strings.Join(c.Environ(), "\x00"))})
	}
	go func() {
		link.Watch(j.plan.HostTimeout, excused)
		j.events <- func() {
			j.lose(h, fmt.Sprintf("no answer for %v (see --host-timeout)", j.plan.HostTimeout))
			from.Close()
		}
	}()
}

// send never blocks, so that a host that has vanished holds nobody up.
func (h *host) send(m wire.Message) {
	h.unsent.Add(1)
	h.mu.Lock()
	h.outbox = append(h.outbox, m)
	h.mu.Unlock()
	select {
	case h.posted <- struct{}{}:
	default:
	}
}

func (h *host) post(link *wire.Link) {
	for range h.posted {
		h.mu.Lock()
		messages := h.outbox
		h.outbox = nil
		h.mu.Unlock()
		for _, m := range messages {
			link.Send(m) // listen notices a broken link
			h.unsent.Add(-1)
		}
	}
}

// listen prints output itself, so that a slow reader of it slows the ranks but not the loop.
// It returns nil if the agent took its leave.
func (j *job) listen(h *host, link *wire.Link, chatter io.Writer) error {
	if err := link.AwaitGreeting(chatter); err != nil {
		return err
	}
	j.events <- func() { h.greeted = true }
	for {
		m, err := link.Receive()
		switch {
		case err != nil || m.Kind == wire.Finished:
			return err
		case m.Kind == wire.Ping:
			continue
		case m.Kind == wire.Surveyed:
			j.events <- func() { j.surveyed(h, m) }
			continue
		case m.Kind == wire.Measured:
			j.events <- func() { j.measured(h, m.Data) }
			continue
		}
		known, _ := h.ranks.Load(m.Process)
		r, ok := known.(*rank)
		switch {
		case !ok:
			return errors.New("its agent spoke of a process that it does not have")
		case m.Kind == wire.InputTaken:
			r.wantsInput <- true
		case m.Kind == wire.Stdout:
			r.stdout.Write(m.Data)
		case m.Kind == wire.Stderr:
			r.stderr.Write(m.Data)
		default:
			if m.Kind == wire.Exited {
				r.stdout.End()
				r.stderr.End()
				r.wantsInput <- false
			}
			j.events <- func() { j.receive(r, m) }
		}
	}
}

func (j *job) disconnected(h *host, err error) {
	switch {
	case err == nil:
	case errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF):
		j.lose(h, h.carrier.fate())
	default:
		j.lose(h, err.Error())
	}
	h.gone = true
}

// lose gives up a host, and with it the job unless that survives deaths. A host that only spawned ranks were to use fails that spawn.
func (j *job) lose(h *host, reason string) {
	if h.gone {
		return
	}
	j.orphans = j.orphans || h.local
	news := fmt.Sprintf("lost host %s: %s", h.name, reason)
	if !h.greeted {
		news = fmt.Sprintf("cannot reach host %s: %s", h.name, reason)
	}
	if j.unmeasured[h] {
		j.fail(1, "%s", news)
	}
	survives := j.plan.Survive && h.greeted && !j.stopping
	if survives && !h.lost {
		h.lost = true
		j.reportDeath("%s", news)
	}
	for _, r := range j.ranks {
		if r.host != h || r.ended || r == j.parent {
			continue
		}
		j.markEnded(r)
		switch {
		case r.world.spawner != nil && (!h.greeted || survives && r.world.starting > 0):
			j.withdraw(r.world, news)
		case survives:
			j.declareDead(r)
		default:
			j.fail(1, "%s", news)
		}
	}
}
