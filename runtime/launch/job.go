package launch

import (
	"fmt"
	"os"
	"os/signal"
	"syscall"
	"time"

	"golang.org/x/sys/unix"

	"mpigo/runtime/hang"
	"mpigo/runtime/launch/agent"
	"mpigo/runtime/launch/console"
	"mpigo/runtime/launch/place"
	"mpigo/runtime/launch/wire"
)

// A job is everything that one mpiexec runs: the first world, and those spawned later.
type job struct {
	plan           Plan
	hostname       string
	events         chan func() // what other goroutines want the loop to do
	stdout, stderr *console.Console
	dealer         *place.Dealer
	inputWanted    chan *host

	hosts     []*host
	hostNamed map[string]*host
	worlds    int
	ranks     []*rank           // by process number
	running   int               // ranks that have not ended
	names     map[string]string // published services
	parent    *rank             // the adopted singleton, or nil
	parentPid int
	surveys   []*survey // by number; nil once over

	ending
}

// Run runs a job to its end and returns its exit status.
func Run(plan Plan) int {
	j := &job{
		plan: plan, events: make(chan func(), 256), inputWanted: make(chan *host, 1),
		hostNamed: map[string]*host{}, names: map[string]string{},
		dealer: place.NewDealer(plan.slotted(plan.Hosts), plan.Cyclic),
	}
	j.hostname, _ = os.Hostname()
	j.openConsoles()
	unix.Prctl(unix.PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0) // for the ranks of an agent that is killed
	signals := listenForSignals()
	if plan.AdoptsParent {
		j.adoptParent()
	} else if err := j.startWorld(&world{}, plan.Programs); err != nil {
		j.fail(1, "%v", err)
	}
	if plan.Timeout > 0 {
		j.after(plan.Timeout, j.timeOut)
	}
	go j.forwardInput()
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

// openConsoles keeps lines whole across both streams when they go to one place.
func (j *job) openConsoles() {
	j.stdout, j.stderr = console.New(os.Stdout), console.New(os.Stderr)
	out, outErr := os.Stdout.Stat()
	errs, errsErr := os.Stderr.Stat()
	if outErr == nil && errsErr == nil && os.SameFile(out, errs) {
		j.stderr = j.stdout
	}
}

// over dismisses the agents once the last rank has ended, and reports whether they have all gone.
func (j *job) over() bool {
	if j.running > 0 && !j.abandoned {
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
	if j.abandoned { // the consoles may be what is stuck
		time.AfterFunc(time.Second, func() { os.Exit(j.status) })
	}
	if err := j.stdout.Flush(); err != nil && j.verdict == "" {
		j.status, j.verdict = 1, fmt.Sprint("output was lost: ", err)
	}
	j.stderr.Flush()
	if j.verdict != "" {
		fmt.Fprintf(j.stderr.Writer(""), "%smpiexec: %s\n", j.picture, j.verdict)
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
	case wire.Exited:
		j.markEnded(r)
		j.judge(r, syscall.WaitStatus(m.Number))
	}
}

func (j *job) markEnded(r *rank) {
	if !r.ended {
		r.ended = true
		j.running--
	}
}
