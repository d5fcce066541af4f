package launch

import (
	"fmt"
	"os"
	"os/signal"
	"syscall"
	"time"

	"golang.org/x/sys/unix"

	"mpigo/internal/hang"
	"mpigo/internal/launch/agent"
	"mpigo/internal/launch/console"
	"mpigo/internal/launch/place"
	"mpigo/internal/launch/wire"
)

// A job is everything that one mpiexec runs: the first world, and those spawned later.
type job struct {
	plan           Plan
	hostname       string
	events         chan func() // what other goroutines want the loop to do
	stdout, stderr *console.Console
	files          map[string]*console.Console // of the ranks' output, by path
	placer         *place.Placer
	unmeasured     map[*host]bool // those that the first world's placement waits for

	hosts      []*host
	hostNamed  map[string]*host
	worlds     int
	ranks      []*rank           // by process number
	running    int               // ranks that have not ended
	names      map[string]string // published services
	parent     *rank             // the adopted singleton, or nil
	parentPid  int
	surveys    []*survey // by number; nil once over
	suspension suspension

	ending
	departures
	deaths
}

// Run runs a job to its end and returns its exit status.
func Run(plan Plan) int {
	j := &job{
		plan: plan, events: make(chan func(), 256),
		hostNamed: map[string]*host{}, names: map[string]string{},
		files: map[string]*console.Console{},
	}
	j.hostname, _ = os.Hostname()
	j.openConsoles()
	unix.Prctl(unix.PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0) // for the ranks of an agent that is killed
	signals := listenForSignals()
	err := j.preparePlacer()
	if err == nil && plan.AdoptsParent {
		j.adoptParent()
	} else if err == nil {
		err = j.startFirstWorld()
	}
	if err != nil {
		j.fail(1, "%v", err)
	}
	if plan.Timeout > 0 {
		j.after(plan.Timeout, j.timeOut)
	}
	go hang.AnswerInquiries(j.survey)
	for !j.over() {
		select {
		case event := <-j.events:
			event()
		case s := <-signals:
			j.signalled(s.(syscall.Signal))
		}
	}
	signal.Reset(unix.SIGINT, unix.SIGTERM)
	return j.conclude()
}

func (j *job) after(delay time.Duration, event func()) {
	time.AfterFunc(delay, func() { j.events <- event })
}

// over dismisses the agents once the last rank has ended, and reports whether they have all gone.
func (j *job) over() bool {
	if placing := len(j.unmeasured) > 0 && !j.stopping; placing || j.running > 0 && !j.abandoned {
		return false
	}
	gone := true
	for _, h := range j.hosts {
		if !h.dismissed {
			h.dismissed = true
			h.send(wire.Message{Kind: wire.Finish, Number: int(j.outcome())})
		}
		gone = gone && h.gone
	}
	return gone || j.abandoned
}

// conclude gives the verdict last, where it is seen, after all that the ranks wrote.
func (j *job) conclude() int {
	if j.orphans {
		session, _ := unix.Getsid(0) // what a shell left to us before "exec mpiexec" is not ours
		agent.Sweep(session)
	}
	j.failIfNoneSurvived()
	if j.abandoned { // the consoles may be what is stuck
		time.AfterFunc(time.Second, func() { os.Exit(j.status) })
	}
	if err := j.flushOutput(); err != nil && j.verdict == "" {
		j.status, j.verdict = 1, fmt.Sprint("output was lost: ", err)
	}
	j.stderr.Flush()
	if j.plan.ShowExitCodes {
		fmt.Fprint(j.stderr.Writer(nil), j.exitCodes())
	}
	if j.verdict != "" {
		fmt.Fprintf(j.stderr.Writer(nil), "%smpiexec: %s\n", j.snapshot, j.verdict)
		j.stderr.Flush()
	}
	j.releaseParent()
	return j.status
}

// receive takes an agent's word about one of its processes.
func (j *job) receive(r *rank, m wire.Message) {
	switch m.Kind {
	case wire.Started:
		j.started(r.world)
	case wire.Failed:
		j.markEnded(r)
		j.failedToStart(r, m.Number, string(m.Data))
	case wire.Request:
		j.serve(r, m.Data)
	case wire.Warned: // it may be a script, behind which the program still writes its checkpoint
		if !j.stopping {
			j.signalled(syscall.SIGTERM)
		}
	case wire.Exited:
		j.markEnded(r)
		r.end, j.lastExit = new(syscall.WaitStatus(m.Number)), time.Now()
		if !r.dead && !j.outlives(r) && !j.tolerates(r) {
			j.handleExit(r, *r.end)
		}
	}
}

// tolerates reports whether a rank has failed and the plan has the others go on. Its failure is still the job's.
func (j *job) tolerates(r *rank) bool {
	if !j.plan.KeepGoing || j.stopping || r.world.withdrawn || *r.end == 0 {
		return false
	}
	if r.end.Signaled() {
		j.record(shellStatus(*r.end), "%v was killed by %s", r, describe(*r.end))
	} else {
		j.record(r.end.ExitStatus(), "%v exited with status %d", r, r.end.ExitStatus())
	}
	if r.joined && !r.left {
		j.depart(r)
	} else {
		j.noteAbsence(r)
	}
	return true
}

func (j *job) markEnded(r *rank) {
	if !r.ended {
		r.ended = true
		j.running--
	}
}
