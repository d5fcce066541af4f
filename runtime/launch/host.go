package launch

import (
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"time"

	"mpigo/runtime/boot"
	"mpigo/runtime/launch/wire"
)

// A host is mpiexec's side of one agent.
type host struct {
	name  string
	local bool
	ranks sync.Map // process number to *rank, for the goroutine that listens

	carrier                  *exec.Cmd // the agent, or the ssh or srun that leads to it
	greeted, dismissed, gone bool

	mu     sync.Mutex
	outbox []wire.Message
	posted chan struct{}
	unsent atomic.Int64
}

// host returns the host of a name. All names of this machine are one host.
func (j *job) host(name string) *host {
	short, _, _ := strings.Cut(j.hostname, ".")
	local := slices.Contains([]string{"localhost", "127.0.0.1", "::1", strings.ToLower(j.hostname), strings.ToLower(short)}, strings.ToLower(name))
	if local && j.plan.Launcher != SlurmOnly {
		name = j.hostname
	} else {
		local = j.plan.Launcher == Fork
	}
	if j.hostNamed[name] == nil {
		j.hostNamed[name] = &host{name: name, local: local, posted: make(chan struct{}, 1)}
	}
	return j.hostNamed[name]
}

// agentCommand holds nothing of the job: all of that goes through the agent's standard input.
func (j *job) agentCommand(h *host) (*exec.Cmd, error) {
	if h.local {
		cmd := exec.Command("/proc/self/exe", wire.AgentOption)
		cmd.Args[0], cmd.ExtraFiles = "mpigo-agent", []*os.File{os.Stdin}
		return cmd, nil
	}
	self, err := os.Executable()
	if err != nil {
		return nil, err
	}
	words := slices.Clone(j.plan.RemoteShell)
	if j.plan.Launcher == Slurm || j.plan.Launcher == SlurmOnly {
		if words == nil {
			words = []string{"srun"}
		}
		words = append(words, "--nodes=1", "--ntasks=1", "--ntasks-per-node=1", "--nodelist="+h.name, "--overlap", "--whole",
			"--cpu-bind=none", "--mpi=none", "--quiet", self, wire.AgentOption)
	} else {
		if words == nil {
			words = []string{"ssh"}
		}
		if filepath.Base(words[0]) == "ssh" {
			words = append(words, "-T", "-x", "-o", "BatchMode=yes")
		}
		words = append(words, h.name, "exec "+boot.ShellQuote(self)+" "+wire.AgentOption)
	}
	return exec.Command(words[0], words[1:]...), nil
}

// connect starts a host's agent, if it has none, and does not wait for it.
func (j *job) connect(h *host) error {
	if h.gone {
		return fmt.Errorf("host %s has been lost", h.name)
	} else if h.carrier != nil {
		return nil
	}
	cmd, err := j.agentCommand(h)
	if err != nil {
		return err
	}
	chatter := j.stderr.Writer("")
	chatter.End()
	// In a session of its own it gets signals only through us, and outlives a kill of our group.
	cmd.Stderr, cmd.SysProcAttr, cmd.WaitDelay = chatter, &syscall.SysProcAttr{Setsid: true}, 100*time.Millisecond
	if !h.local { // an ssh that is still calling would not notice that we are gone
		cmd.SysProcAttr.Pdeathsig = syscall.SIGTERM
	}
	to, toErr := cmd.StdinPipe()
	from, fromErr := cmd.StdoutPipe()
	if err = errors.Join(toErr, fromErr); err == nil {
		err = cmd.Start()
	}
	if err != nil {
		return fmt.Errorf("cannot reach host %s: %w", h.name, err)
	}
	h.carrier, j.hosts = cmd, append(j.hosts, h)
	link := wire.NewLink(from, to)
	go h.post(link)
	go func() {
		err := j.listen(h, link, chatter)
		to.Close()
		stuck := time.AfterFunc(time.Second, func() { cmd.Process.Kill() })
		cmd.Wait()
		stuck.Stop()
		j.events <- func() { j.disconnected(h, err) }
	}()
	if !h.local {
		h.send(wire.Message{Kind: wire.Watch, Number: int(j.plan.HostTimeout.Milliseconds())})
		go func() {
			link.Watch(j.plan.HostTimeout)
			j.events <- func() {
				j.lose(h, fmt.Sprintf("no answer for %v (see --host-timeout)", j.plan.HostTimeout))
				cmd.Process.Kill()
				from.Close()
			}
		}()
	}
	return nil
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
		case m.Kind == wire.InputTaken:
			j.inputWanted <- h
			continue
		}
		known, _ := h.ranks.Load(m.Process)
		r, ok := known.(*rank)
		switch {
		case !ok:
			return errors.New("its agent spoke of a process that it does not have")
		case m.Kind == wire.Stdout:
			r.stdout.Write(m.Data)
		case m.Kind == wire.Stderr:
			r.stderr.Write(m.Data)
		default:
			if m.Kind == wire.Exited {
				r.stdout.End()
				r.stderr.End()
			}
			j.events <- func() { j.receive(r, m) }
		}
	}
}

func (j *job) disconnected(h *host, err error) {
	switch {
	case err == nil:
	case errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF):
		j.lose(h, fmt.Sprintf("%s ended (%v)", filepath.Base(h.carrier.Args[0]), h.carrier.ProcessState))
	default:
		j.lose(h, err.Error())
	}
	h.gone = true
}

// lose gives up a host, and with it the job. A host that only spawned ranks were to use fails that spawn.
func (j *job) lose(h *host, reason string) {
	if h.gone {
		return
	}
	j.orphans = j.orphans || h.local
	news := fmt.Sprintf("lost host %s: %s", h.name, reason)
	if !h.greeted {
		news = fmt.Sprintf("cannot reach host %s: %s", h.name, reason)
	}
	for _, r := range j.ranks {
		if r.host != h || r.ended || r == j.parent {
			continue
		}
		if j.markEnded(r); r.world.spawner != nil && !h.greeted {
			j.withdraw(r.world, news)
		} else {
			j.fail(1, "%s", news)
		}
	}
}
