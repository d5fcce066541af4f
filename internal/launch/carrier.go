package launch

import (
	"fmt"
	"io"
	"os/exec"
	"path/filepath"
	"sync"
	"sync/atomic"
	"syscall"
	"time"
)

// A carrier is the process that leads to one agent or several: the agent itself, ssh, or a batch system's command.
type carrier struct {
	*exec.Cmd
	chatter io.Writer // takes what it says besides
	agents  atomic.Int64
	wait    func()
	ended   chan struct{}
}

func (j *job) startCarrier(cmd *exec.Cmd, hosts ...*host) (*carrier, error) {
	chatter := j.stderr.Writer(nil)
	chatter.End()
	// In a session of its own it gets signals only through us, and outlives a kill of our group.
	cmd.Stderr, cmd.SysProcAttr, cmd.WaitDelay = chatter, &syscall.SysProcAttr{Setsid: true}, 100*time.Millisecond
	if cmd.Stdout == nil {
		cmd.Stdout = chatter
	}
	if !hosts[0].local { // an ssh that is still calling would not notice that we are gone
		cmd.SysProcAttr.Pdeathsig = syscall.SIGTERM
	}
	if err := cmd.Start(); err != nil {
		return nil, fmt.Errorf("cannot reach host %s: %w", hosts[0].name, err)
	}
	c := &carrier{Cmd: cmd, chatter: chatter, ended: make(chan struct{})}
	c.agents.Store(int64(len(hosts)))
	c.wait = sync.OnceFunc(func() {
		cmd.Wait()
		close(c.ended)
	})
	return c, nil
}

// release counts out an agent whose link has ended. After the last, it waits for the carrier's own end.
func (c *carrier) release() {
	if c.agents.Add(-1) == 0 {
		stuck := time.AfterFunc(time.Second, func() { c.Process.Kill() })
		defer stuck.Stop()
		c.wait()
	}
}

// fate says why an agent's link has ended.
func (c *carrier) fate() string {
	select {
	case <-c.ended:
		return fmt.Sprintf("%s ended (%v)", filepath.Base(c.Args[0]), c.ProcessState)
	default:
		return "its agent has ended"
	}
}
