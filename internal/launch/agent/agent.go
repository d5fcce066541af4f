// Package agent starts, watches and ends the ranks of one host, as mpiexec tells it.
//
// It is a process of its own even on mpiexec's host, and adopts every orphan among its
// descendants. So when mpiexec goes, however it goes, somebody is left who can end them all.
package agent

import (
	"encoding/json"
	"fmt"
	"io"
	"os"
	"os/signal"
	"runtime"
	"sync"
	"syscall"
	"time"

	"golang.org/x/sys/unix"

	"mpigo/internal/hang"
	"mpigo/internal/launch/callback"
	"mpigo/internal/launch/place"
	"mpigo/internal/launch/wire"
)

// An agent is the state of the process.
//
// The goroutine of Serve alone starts ranks and adds to processes, under mu; so it alone may read that without the lock.
type agent struct {
	link           *wire.Link
	machine        place.Machine
	batchVariables []batchVariable
	socket         string         // at which the ranks' processes can call
	streams        sync.WaitGroup // the ranks' open outputs
	childStarted   chan struct{}  // wakes the reaper when it has no child to wait for

	calledBack bool
	hungUp     chan struct{} // closed when mpiexec has

	mu        sync.Mutex // held from fork until the process is listed, and from reaping until it is not
	byPid     map[int]*process
	processes map[int]*process
	witness   witness
	killed    bool // all have been sent SIGKILL
}

// Serve obeys mpiexec, and then ends the process. Arguments say how to call it; without any, it is at standard input and output.
func Serve(args []string) {
	in, out := connectToMpiexec(args)
	runtime.LockOSThread() // ranks die with the thread that started them, and inherit its CPUs
	unix.Prctl(unix.PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
	os.WriteFile("/proc/self/comm", []byte("mpigo-agent"), 0) // "killall -9 mpiexec" must spare it
	a := &agent{
		link: wire.NewLink(in, out), machine: place.ThisMachine(),
		childStarted: make(chan struct{}, 1),
		byPid:        map[int]*process{}, processes: map[int]*process{},
	}
	a.hungUp, a.calledBack = make(chan struct{}), len(args) > 0
	a.relaySignals()
	a.listen()
	io.WriteString(out, wire.Greeting)
	go a.reap()
	for {
		m, err := a.link.Receive()
		if err == nil {
			err = a.handle(m)
		}
		if err != nil {
			close(a.hungUp)
			a.abandon()
		}
	}
}

func connectToMpiexec(args []string) (io.Reader, io.Writer) {
	if len(args) == 0 {
		return os.Stdin, os.Stdout
	}
	line, err := callback.Call(args)
	if err != nil {
		fmt.Fprintln(os.Stderr, "mpiexec:", err)
		os.Exit(1)
	}
	return line, line
}

func (a *agent) handle(m wire.Message) error {
	switch m.Kind {
	case wire.Ping:
	case wire.Watch:
		go func() {
			a.link.Watch(time.Duration(m.Number)*time.Millisecond, nil)
			a.abandon()
		}()
	case wire.InStep, wire.InTask:
		a.batchVariables = batchVariablesOf(m, os.Environ())
	case wire.InBatchJob:
		a.hireWitness()
	case wire.Start:
		order, err := wire.DecodeOrder(m.Data)
		if err != nil {
			return err
		}
		a.start(order)
	case wire.Reply:
		if p := a.processes[m.Process]; p != nil {
			p.pmi.Load().reply(m.Data)
		}
	case wire.Input:
		if p := a.processes[m.Process]; p != nil {
			p.input <- m.Data
		}
	case wire.Measure:
		layout, _ := json.Marshal(a.machine.Layout())
		return a.link.Send(wire.Message{Kind: wire.Measured, Data: layout})
	case wire.Signal:
		a.link.Patient.Store(m.Number == int(unix.SIGSTOP))
		a.signal(m.Process, syscall.Signal(m.Number))
	case wire.Survey:
		go func() {
			a.link.Send(wire.Message{Kind: wire.Surveyed, Number: m.Number, Data: hang.Append(nil, hang.Survey(os.Getpid())...)})
		}()
	case wire.Finish:
		go a.finish(wire.Outcome(m.Number))
	default:
		return fmt.Errorf("unexpected message %d", m.Kind)
	}
	return nil
}

// relaySignals keeps the agent alive through signals that are meant for the job.
func (a *agent) relaySignals() {
	signals := make(chan os.Signal, 4)
	for _, s := range []os.Signal{unix.SIGPIPE, unix.SIGHUP, unix.SIGINT, unix.SIGQUIT, unix.SIGTERM} {
		if s != unix.SIGHUP || !signal.Ignored(s) { // under nohup, ranks ignore it too
			signal.Notify(signals, s)
		}
	}
	go func() {
		for s := range signals {
			if s != unix.SIGPIPE {
				a.relay(s.(syscall.Signal))
			}
		}
	}()
}

// signal reaches a rank's process group, so that it gets past a wrapping script, and its MPI program if that has left the group.
func (a *agent) signal(number int, s syscall.Signal) {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.killed = a.killed || number == wire.All && s == unix.SIGKILL
	if number == wire.All && s == unix.SIGTERM {
		if a.witness.ranksWereWarned() {
			return
		}
		a.witness.warnedAt = time.Now()
	}
	for pid, p := range a.byPid {
		if number != wire.All && number != p.number {
			continue
		}
		if unix.Kill(-pid, s) != nil {
			unix.Kill(pid, s)
		} else if p.member.PID != 0 && p.member.Group != pid && p.member.Alive() {
			unix.Kill(p.member.PID, s)
		}
	}
}

// reap reports each rank's end, after all that it wrote.
func (a *agent) reap() {
	for {
		var info unix.Siginfo
		if unix.Waitid(unix.P_ALL, 0, &info, unix.WEXITED|unix.WNOWAIT, nil) == unix.ECHILD {
			<-a.childStarted
			continue
		}
		var status unix.WaitStatus
		a.mu.Lock()
		pid, _ := unix.Wait4(-1, &status, unix.WNOHANG, nil)
		p := a.byPid[pid]
		delete(a.byPid, pid)
		if pid > 0 && pid == a.witness.pid {
			a.witness.ended(status)
		}
		warned := p != nil && endedByTerm(status) && a.witness.sawWarningToAll()
		a.mu.Unlock()
		if warned {
			a.link.Send(wire.Message{Kind: wire.Warned, Process: p.number})
		}
		if p != nil {
			p.drain()
			a.link.Send(wire.Message{Kind: wire.Exited, Process: p.number, Number: int(status)})
		}
	}
}
