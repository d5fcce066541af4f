package launch

import (
	"fmt"
	"os"
	"os/signal"
	"syscall"
	"time"

	"golang.org/x/sys/unix"

	"mpigo/runtime/launch/wire"
)

const (
	failureGrace      = time.Second     // from SIGTERM to SIGKILL, once a rank has failed
	signalGrace       = 5 * time.Second // from a signal passed on to SIGKILL
	stragglerPatience = 2 * time.Second // for what the ranks of a good job left running
	lastWait          = 5 * time.Second // for agents, after an interrupted job's SIGKILL
	timeoutStatus     = 124             // as timeout(1)
)

// ending is how the job ends. The first cause stands.
type ending struct {
	status  int
	verdict string
	picture string // of the ranks, to go before the verdict
	aborter *rank  // if the verdict is an abort

	stopping, killed bool
	suspended        bool // the ranks are stopped, and mpiexec is to follow
	orphans          bool // an agent on this host has died
	abandoned        bool // stop waiting for agents
}

func (j *job) record(status int, format string, args ...any) {
	if j.verdict == "" {
		j.status, j.verdict = status, fmt.Sprintf(format, args...)
	}
}

func (j *job) fail(status int, format string, args ...any) {
	j.record(status, format, args...)
	j.stop(unix.SIGTERM, failureGrace)
}

func (j *job) stop(s syscall.Signal, grace time.Duration) {
	if !j.stopping {
		j.stopping = true
		j.broadcast(s)
		j.after(grace, j.kill)
		if j.parent != nil { // it is ended last, when the verdict has been printed
			j.markEnded(j.parent)
		}
	}
}

func (j *job) kill() {
	j.killed = true
	j.broadcast(unix.SIGKILL)
	for _, h := range j.hosts {
		if !h.greeted && !h.local {
			h.carrier.Process.Kill()
		}
	}
}

func (j *job) broadcast(s syscall.Signal) {
	for _, h := range j.hosts {
		h.send(wire.Message{Kind: wire.Signal, Process: wire.All, Number: int(s)})
	}
}

// judge decides what a rank's end means for the job.
func (j *job) judge(r *rank, end syscall.WaitStatus) {
	if r.world.withdrawn {
		return
	}
	if j.aborter != nil && j.aborter != r && !j.killed && end.Signaled() && end.Signal() != unix.SIGTERM {
		j.verdict, j.aborter = "", nil // a peer noticed this death before we did
	} else if j.stopping {
		return
	}
	switch status := end.ExitStatus(); {
	case end.Signaled():
		j.fail(128+int(end.Signal()), "%v was killed by %s", r, describe(end))
	case r.joined && !r.left:
		j.fail(max(status, 1), "%v exited with status %d without calling MPI_Finalize", r, status)
	case status != 0 && !r.left:
		j.fail(status, "%v exited with status %d", r, status)
	default:
		if status != 0 { // the others need it no more, and may still be writing their results
			j.record(status, "%v exited with status %d", r, status)
		}
		if r.world.absent == nil {
			r.world.absent = r
		}
		j.checkBarrier(r.world)
	}
}

func describe(end syscall.WaitStatus) string {
	text := fmt.Sprintf("signal %d", end.Signal())
	if name := unix.SignalName(end.Signal()); name != "" {
		text = fmt.Sprintf("%s (%v)", name, end.Signal())
	}
	if end.Signal() == unix.SIGKILL {
		text = "SIGKILL (by someone's kill -9, or by the kernel for lack of memory)"
	}
	if end.CoreDump() {
		text += ", and dumped core"
	}
	return text
}

// checkBarrier ends a job whose ranks wait for one that will never come.
func (j *job) checkBarrier(w *world) {
	if w.absent == nil || len(w.inBarrier) == 0 {
		return
	}
	cause := "without calling MPI_Init"
	if w.absent.joined {
		cause = "after MPI_Finalize"
	}
	j.fail(1, "%v exited %s, while rank %d waits for it", w.absent, cause, w.inBarrier[0].rank)
}

func (j *job) aborted(r *rank, status int) {
	if status != 0 && status&0xff == 0 {
		status = 1
	}
	if j.verdict == "" {
		j.aborter = r
	}
	r.left = true
	j.fail(status&0xff, "%v aborted the job with status %d", r, status&0xff)
}

func (j *job) failedToStart(r *rank, status int, reason string) {
	if r.world.spawner != nil {
		j.withdraw(r.world, fmt.Sprintf("on %s: %s", r.host.name, reason))
	} else {
		j.fail(status, "cannot start %v: %s", r, reason)
	}
}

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
	case j.stopping:
		j.kill()
		j.after(time.Second, func() { j.abandoned = true })
	default:
		j.record(128+int(s), "the job was ended by %s", unix.SignalName(s))
		j.stop(s, signalGrace)
		j.after(signalGrace+lastWait, func() { j.abandoned = true })
	}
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
