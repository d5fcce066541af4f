package boot

import (
	"fmt"
	"strings"
	"time"
)

// A Death names a process that has ended without finalising, and will send nothing more.
type Death struct {
	Job  uint64 // the first 8 bytes of its job's secret, or OwnJob
	Rank int
}

// OwnJob stands for the job of the rank that hears of a death.
const OwnJob = 0

// A DeathWatch is the line to a launcher that lets a job outlive its ranks. The launcher alone says who
// is dead, and says so to all. So no rank takes a living one for dead, and each learns of every death.
type DeathWatch interface {
	// Deaths returns those that it has not returned before. It waits for none, but costs a system call.
	Deaths() []Death
	// Descriptor returns what becomes readable when there are some, or -1.
	Descriptor() int
	// Interval returns how often Deaths is worth calling.
	Interval() time.Duration
	// ReportUnreachable reports a process that is out of reach. The launcher then sees to it that one of the two dies, unless it returns false.
	ReportUnreachable(Death) (heard bool)
}

// DeathWatchOf returns nil if the job's launcher reports no deaths.
func DeathWatchOf(job Job) DeathWatch {
	switch c, ok := job.(*client); {
	case !ok || c.underSlurm:
		return nil
	case c.underMpiexec():
		return mpiexecWatch{c}
	default:
		return &hydraWatch{client: c, dead: map[int]bool{}}
	}
}

// A deathLog is what mpigo's mpiexec has told. A rank has one question open at a time, so answers never pile up unread.
type deathLog struct {
	all      []Death
	returned int
	asked    bool
}

func (l *deathLog) add(list string) {
	for entry := range strings.SplitSeq(list, ",") {
		var d Death
		fmt.Sscanf(entry, "%x:%d", &d.Job, &d.Rank)
		l.all = append(l.all, d)
	}
	l.asked = false
}

type mpiexecWatch struct{ *client }

func (w mpiexecWatch) Descriptor() int         { return int(w.socket) }
func (w mpiexecWatch) Interval() time.Duration { return 20 * time.Microsecond }

func (w mpiexecWatch) Deaths() []Death {
	w.mu.Lock()
	defer w.mu.Unlock()
	l := &w.deaths
	w.readNotice()
	if !l.asked {
		l.asked = true
		fmt.Fprintf(w.socket, "cmd=await_deaths heard=%d\n", len(l.all))
	}
	news := l.all[l.returned:]
	l.returned = len(l.all)
	return news
}

func (w mpiexecWatch) ReportUnreachable(d Death) bool {
	_, err := w.ask("cmd=out_of_reach job=%x rank=%d", d.Job, d.Rank)
	return err == nil
}
