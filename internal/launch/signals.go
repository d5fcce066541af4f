package launch

import (
	"fmt"
	"os"
	"os/signal"
	"syscall"
	"time"

	"golang.org/x/sys/unix"

	"mpigo/internal/launch/wire"
)

const (
	signalGrace = 5 * time.Second // from a signal other than SIGTERM to SIGKILL
	lastWait    = 5 * time.Second // for agents, after an interrupted job's SIGKILL

	// echoTime is how soon another SIGTERM is still the first: timeout(1) sends one to its child and one to its group.
	echoTime = 50 * time.Millisecond
)

func listenForSignals() chan os.Signal {
	signals := make(chan os.Signal, 8)
	for _, s := range []os.Signal{unix.SIGHUP, unix.SIGINT, unix.SIGQUIT, unix.SIGTERM, unix.SIGUSR1, unix.SIGUSR2, unix.SIGTSTP, unix.SIGCONT} {
		if s != unix.SIGHUP || !signal.Ignored(s) { // as under nohup
			signal.Notify(signals, s)
		}
	}
	return signals
}

func (j *job) signalled(s syscall.Signal) {
	switch {
	case s == unix.SIGUSR1 || s == unix.SIGUSR2:
		j.broadcast(s)
	case s == unix.SIGCONT:
		j.suspended = false
		j.broadcast(s)
	case s == unix.SIGTSTP:
		j.suspended = true
		j.broadcast(unix.SIGSTOP)
		j.after(100*time.Millisecond, j.suspendSelf)
	case s == unix.SIGTERM && j.echoing:
	case j.stopping:
		j.kill()
		j.after(time.Second, func() { j.abandoned = true })
	case s == unix.SIGTERM:
		j.record(128+int(s), "the job was ended by SIGTERM")
		j.stopGracefully()
	default:
		j.record(128+int(s), "the job was ended by %s", unix.SignalName(s))
		j.stop(s, signalGrace)
		j.after(signalGrace+lastWait, func() { j.abandoned = true })
	}
}

// stopGracefully passes SIGTERM on, which is how a batch system warns of a job's end, and lets the ranks write their checkpoint.
func (j *job) stopGracefully() {
	j.stopping, j.graceful, j.echoing = true, true, true
	echo := echoTime
	if j.plan.inBatchJob() { // the agents must first know whether their ranks have it already
		echo = wire.BatchSignalTime
	}
	j.after(echo, func() {
		j.echoing = false
		j.broadcast(unix.SIGTERM)
	})
	j.after(signalGrace, func() {
		if j.graceful {
			go fmt.Fprintln(j.stderr.Writer(nil), "mpiexec: waiting for the ranks that handle SIGTERM; a second signal kills them")
		}
	})
	if j.plan.Grace > 0 {
		j.after(j.plan.Grace, j.kill)
	}
	if j.parent != nil {
		j.markEnded(j.parent)
	}
	j.dropUnreached()
}

// suspendSelf stops mpiexec once the order to stop the ranks has left it.
func (j *job) suspendSelf() {
	for _, h := range j.hosts {
		if h.unsent.Load() > 0 && !h.gone {
			j.after(100*time.Millisecond, j.suspendSelf)
			return
		}
	}
	if j.suspended {
		j.suspended = false
		unix.Kill(os.Getpid(), unix.SIGSTOP)
	}
}
