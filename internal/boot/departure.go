package boot

import (
	"strconv"
	"strings"
	"time"

	"golang.org/x/sys/unix"

	"mpigo/internal/boot/pmi"
)

// A DepartureWatch is a Job whose launcher lets it go on when a rank departs, that is, exits with 0 and
// without finalising. The launcher ends the job if the others' waits show that they need that rank.
type DepartureWatch interface {
	// SomeoneDeparted reports whether the launcher has told of a departure. It does not wait.
	SomeoneDeparted() bool
	// MayBeGone reports whether a rank that is out of reach has departed or finished.
	MayBeGone(rank int) bool
	// ReportWait describes a long wait. It reports true to one in Finalize, once no rank has anything else to do.
	ReportWait(Wait) (released bool)
}

// A Wait is what a rank tells its launcher after a departure.
type Wait struct {
	For        []int // the ranks of which one must act; nil if they are not known
	Stuck      bool  // nothing has happened here for long, and no other thread is likely to call
	Finalizing bool
}

func (c *client) SomeoneDeparted() bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	if !c.departure && c.underMpiexec() {
		c.readNotice()
	}
	return c.departure
}

// readNotice does not wait for one. The lock is held.
func (c *client) readNotice() {
	if c.hasUnaskedLine() {
		line, _ := c.replies.ReadString('\n')
		c.takeNotice(line)
	}
}

// takeNotice reports whether a line is one that answers no waiting request.
func (c *client) takeNotice(line string) bool {
	if list, ok := strings.CutPrefix(line, pmi.DeathNotice); ok {
		c.deaths.add(list)
		return true
	}
	departure := line == pmi.DepartureNotice+"\n"
	c.departure = c.departure || departure
	return departure
}

func (c *client) hasUnaskedLine() bool {
	ready, _ := unix.Poll([]unix.PollFd{{Fd: int32(c.socket), Events: unix.POLLIN}}, 0)
	return ready > 0 || c.replies.Buffered() > 0
}

func (c *client) MayBeGone(rank int) bool {
	// The rank's connections close before its agent can see the exit.
	const patience, pause = time.Second, 10 * time.Millisecond
	for began := time.Now(); c.underMpiexec() && time.Since(began) < patience; time.Sleep(pause) {
		reply, err := c.ask("cmd=fate rank=%d", rank)
		if err != nil || reply["fate"] != "running" {
			return reply["fate"] == "excused"
		}
	}
	return false
}

func (c *client) ReportWait(w Wait) (released bool) {
	var ranks []string
	for _, rank := range w.For {
		ranks = append(ranks, strconv.Itoa(rank))
	}
	reply, _ := c.ask("cmd=waiting stuck=%t finalizing=%t for=%s", w.Stuck, w.Finalizing, strings.Join(ranks, ","))
	return reply["released"] == "true"
}
