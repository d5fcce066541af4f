package launch

import (
	"fmt"
	"syscall"
	"time"

	"golang.org/x/sys/unix"

	"mpigo/internal/launch/wire"
)

const (
	failureGrace  = time.Second // from SIGTERM to SIGKILL, once a rank has failed
	timeoutStatus = 124         // as timeout(1)
)

// ending is how the job ends. The first cause stands.
type ending struct {
	status   int
	verdict  string
	snapshot string // of the ranks, to go before the verdict
	aborter  *rank  // if the verdict is an abort

	stopping, killed  bool
	graceful, echoing bool // the ranks have as long as they need after SIGTERM; it has only just come
	suspended         bool // the ranks are stopped, and mpiexec is to follow
	orphans           bool // an agent on this host has died
	abandoned         bool // stop waiting for agents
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
	j.killed, j.graceful = true, false
	j.broadcast(unix.SIGKILL)
	j.dropUnreached()
}

// dropUnreached gives up calling the hosts that have not answered yet.
func (j *job) dropUnreached() {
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

// handleExit decides what a rank's end means for the job.
func (j *job) handleExit(r *rank, end syscall.WaitStatus) {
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
		j.fail(shellStatus(end), "%v was killed by %s", r, describe(end))
	case r.joined && !r.left && status == 0:
		j.depart(r)
	case r.joined && !r.left:
		j.fail(status, "%v exited with status %d without calling MPI_Finalize", r, status)
	case status != 0 && !r.left:
		j.fail(status, "%v exited with status %d", r, status)
	default:
		if status != 0 { // the others need it no more, and may still be writing their results
			j.record(status, "%v exited with status %d", r, status)
		}
		j.noteAbsence(r)
	}
}

func (j *job) noteAbsence(r *rank) {
	r.world.absent = append(r.world.absent, r)
	j.checkBarrier(r.world)
	for _, s := range r.world.rosters {
		j.checkRoster(s, r)
	}
}

// shellStatus returns the status that a shell would give for a process's end.
func shellStatus(end syscall.WaitStatus) int {
	if end.Signaled() {
		return 128 + int(end.Signal())
	}
	return end.ExitStatus()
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
	if len(w.absent) > 0 && len(w.inBarrier) > 0 {
		j.failForAbsence(w.absent[0], w.inBarrier[0])
	}
}

func (j *job) failForAbsence(absent, waiting *rank) {
	if absent.dead && absent.world.spawner != nil {
		absent.world.discard() // its spawner is told when it next asks
		return
	}
	if absent.dead {
		j.fail(1, "%v died before it had started MPI, which no job survives", absent)
		return
	}
	cause := "without calling MPI_Init"
	if absent.departed() {
		cause = "without calling MPI_Finalize"
	} else if absent.joined {
		cause = "after MPI_Finalize"
	}
	j.fail(1, "%v exited %s, while rank %d waits for it", absent, cause, waiting.rank)
}

func (j *job) aborted(r *rank, status int) {
	if status != 0 && status&0xff == 0 {
		status = 1
	}
	if j.verdict == "" {
		j.aborter = r
	}
	r.left = true
	if j.graceful {
		j.after(failureGrace, j.kill)
	}
	j.fail(status&0xff, "%v aborted the job with status %d", r, status&0xff)
}

func (j *job) failedToStart(r *rank, status int, reason string) {
	if r.world.spawner != nil {
		j.withdraw(r.world, fmt.Sprintf("on %s: %s", r.host.name, reason))
	} else {
		j.fail(status, "cannot start %v: %s", r, reason)
	}
}

func (j *job) outcome() wire.Outcome {
	switch {
	case j.graceful:
		return wire.Terminated
	case j.stopping:
		return wire.Stopped
	case j.status == 0:
		return wire.Succeeded
	}
	return wire.Ended
}
