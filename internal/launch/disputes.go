package launch

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"golang.org/x/sys/unix"

	"mpigo/internal/launch/wire"
)

// Two ranks that live and cannot reach each other would each take the other for dead. So mpiexec kills one of them.

// reportWindow is for the other ranks to report the same fault, which shows on which side it lies.
const reportWindow = 2 * time.Second

type dispute struct{ reporter, unreachable *rank }

func (d dispute) over() bool {
	return d.reporter.isDone() || d.reporter.dead || d.unreachable.isDone() || d.unreachable.dead
}

func (j *job) openDispute(reporter, unreachable *rank) {
	if j.disputes == nil {
		j.after(reportWindow, j.settleDisputes)
	}
	j.disputes = append(j.disputes, dispute{reporter, unreachable})
}

func (j *job) settleDisputes() {
	open := slices.DeleteFunc(j.disputes, dispute.over)
	j.disputes = nil
	for len(open) > 0 && !j.stopping {
		loser, other := j.findLoser(open)
		fmt.Fprintf(j.stderr.Writer(nil), "mpiexec: killing %v, which is cut off from %v\n", loser, other)
		loser.host.send(wire.Message{Kind: wire.Signal, Process: loser.process, Number: int(unix.SIGKILL)})
		open = slices.DeleteFunc(open, func(d dispute) bool { return d.reporter == loser || d.unreachable == loser })
	}
}

// findLoser returns a rank of the host that is in the most disputes, and one that it is cut off from. Among equals it is
// of the host with fewer ranks, and then of the later one: so one side of a cut loses, whichever reports first.
func (j *job) findLoser(open []dispute) (loser, other *rank) {
	disputes, living := map[*host]int{}, map[*host]int{}
	for _, d := range open {
		disputes[d.reporter.host]++
		disputes[d.unreachable.host]++
	}
	for _, r := range j.ranks {
		if !r.ended {
			living[r.host]++
		}
	}
	losesTo := func(a, b *rank) bool {
		return cmp.Or(disputes[a.host]-disputes[b.host], living[b.host]-living[a.host], slices.Index(j.hosts, a.host)-slices.Index(j.hosts, b.host)) > 0
	}
	for _, d := range open {
		for _, pair := range [][2]*rank{{d.unreachable, d.reporter}, {d.reporter, d.unreachable}} {
			if loser == nil || losesTo(pair[0], loser) {
				loser, other = pair[0], pair[1]
			}
		}
	}
	return loser, other
}
