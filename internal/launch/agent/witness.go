package agent

import (
	"os"
	"syscall"
	"time"

	"golang.org/x/sys/unix"

	"mpigo/internal/launch/wire"
)

// A batch system may send SIGTERM to every process of a job, or only to some. Ranks must get it once, since many programs
// take a second for an order to stop at once. So the agent keeps a child that stands where a rank does and dies of the signal.

// sameWarning is how long after one SIGTERM has reached the ranks no other is sent.
const sameWarning = 5 * time.Second

// A witness is that child. It is guarded by the agent's lock.
type witness struct {
	pid      int       // 0 if there is none
	pipe     [2]int    // it reads this, and so ends with the agent
	warnedAt time.Time // when the ranks last got SIGTERM, from whomever
}

func (a *agent) hireWitness() {
	a.mu.Lock()
	defer a.mu.Unlock()
	if unix.Pipe2(a.witness.pipe[:], unix.O_CLOEXEC) == nil {
		a.witness.start()
	}
}

// start may fail, and the agent then passes every signal on.
func (w *witness) start() {
	null, _ := os.OpenFile(os.DevNull, os.O_WRONLY, 0)
	defer null.Close()
	w.pid, _ = syscall.ForkExec("/bin/cat", []string{"cat"}, &syscall.ProcAttr{
		Files: []uintptr{uintptr(w.pipe[0]), null.Fd(), null.Fd()}, Sys: &syscall.SysProcAttr{Setpgid: true}})
}

func endedByTerm(status unix.WaitStatus) bool {
	return status.Signaled() && status.Signal() == unix.SIGTERM
}

// ended takes the witness's status, and starts the next unless all are being killed.
func (w *witness) ended(status unix.WaitStatus) {
	w.pid = 0
	if endedByTerm(status) {
		w.warnedAt = time.Now()
	}
	if status.Signaled() && status.Signal() != unix.SIGKILL {
		w.start()
	}
}

func (w *witness) ranksWereWarned() bool { return w.pid != 0 && time.Since(w.warnedAt) < sameWarning }

// sawWarningToAll is asked when a rank has died of SIGTERM. The witness's turn may come a moment later.
func (w *witness) sawWarningToAll() bool {
	for tries := 0; tries < 20 && w.pid != 0 && !w.ranksWereWarned(); tries++ {
		var status unix.WaitStatus
		if pid, _ := unix.Wait4(w.pid, &status, unix.WNOHANG, nil); pid == w.pid {
			w.ended(status)
		} else {
			time.Sleep(10 * time.Millisecond)
		}
	}
	return w.ranksWereWarned()
}

// relay passes on a signal that was sent to the agent itself, once a witness has had time to show that the ranks have it too.
func (a *agent) relay(s syscall.Signal) {
	a.mu.Lock()
	witnessed := a.witness.pid != 0
	a.mu.Unlock()
	if witnessed && s == unix.SIGTERM {
		time.Sleep(wire.BatchSignalTime)
	}
	a.signal(wire.All, s)
}
