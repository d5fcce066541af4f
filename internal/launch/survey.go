package launch

import (
	"cmp"
	"time"

	"golang.org/x/sys/unix"

	"mpigo/internal/hang"
	"mpigo/internal/launch/wire"
	"mpigo/internal/symbol"
)

// surveyPatience is how long a silent host holds up the picture of the others.
const surveyPatience = 4 * time.Second

// A survey collects what the ranks of every host are doing.
type survey struct {
	silent map[*host]bool
	ranks  []hang.Rank
	done   chan []hang.Rank
}

// survey is called outside the loop, and returns the ranks whose hosts answer in time.
func (j *job) survey() []hang.Rank {
	s := &survey{silent: map[*host]bool{}, done: make(chan []hang.Rank, 1)}
	j.events <- func() {
		number := len(j.surveys)
		j.surveys = append(j.surveys, s)
		for _, h := range j.hosts {
			if h.greeted && !h.gone {
				s.silent[h] = true
				h.send(wire.Message{Kind: wire.Survey, Number: number})
			}
		}
		j.surveyed(nil, wire.Message{Number: number})
		j.after(surveyPatience, func() {
			clear(s.silent)
			j.surveyed(nil, wire.Message{Number: number})
		})
	}
	return <-s.done
}

// surveyed takes a host's answer, and ends the survey with the last.
func (j *job) surveyed(h *host, m wire.Message) {
	if uint(m.Number) >= uint(len(j.surveys)) || j.surveys[m.Number] == nil {
		return
	}
	s := j.surveys[m.Number]
	ranks, _ := hang.Decode(m.Data) // they then count as out of reach
	s.ranks = append(s.ranks, ranks...)
	delete(s.silent, h)
	if len(s.silent) == 0 {
		j.surveys[m.Number] = nil
		s.done <- s.ranks
	}
}

// timeOut shows a job that has outlasted --timeout as it is, and then ends it.
func (j *job) timeOut() {
	if j.graceful {
		j.kill()
	}
	if j.running == 0 && len(j.unmeasured) == 0 || j.stopping {
		return
	}
	j.record(timeoutStatus, "the job was ended at its time limit of %v, with %d of %d ranks running", j.plan.Timeout, j.running, len(j.ranks))
	go func() {
		ranks := j.survey()
		hang.Resolve(ranks, symbol.Resolve)
		j.events <- func() {
			j.snapshot = hang.Snapshot(ranks)
			j.stop(unix.SIGTERM, cmp.Or(j.plan.Grace, failureGrace))
		}
	}()
}
