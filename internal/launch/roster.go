package launch

import (
	"crypto/rand"
	"encoding/base64"
	"fmt"
	"strings"

	"mpigo/internal/boot"
	"mpigo/internal/boot/pmi"
)

// A roster is the launcher's side of boot.Roster: how far each rank of a world has come in joining it.
type roster struct {
	secret  []byte
	stages  []boot.Stage              // by rank
	reached [boot.Exposed + 1]int     // how many ranks have come at least that far
	waiting [boot.Exposed + 1][]*rank // for all to do so
	tallies map[*host]*boot.Tally
	domains map[int]int
}

// roster returns the one that the rank's present program belongs to. A script may run several, one after another.
func (r *rank) roster() *roster {
	w, program := r.world, max(r.programs, 1)
	for len(w.rosters) < program {
		w.rosters = append(w.rosters, newRoster(w.ranks))
	}
	return w.rosters[program-1]
}

func newRoster(ranks []*rank) *roster {
	s := &roster{secret: make([]byte, boot.SecretSize), stages: make([]boot.Stage, len(ranks)), tallies: map[*host]*boot.Tally{}, domains: map[int]int{}}
	rand.Read(s.secret)
	residents := map[*host][]int{}
	for _, r := range ranks {
		residents[r.host] = append(residents[r.host], r.rank)
	}
	for h, numbers := range residents {
		s.tallies[h] = boot.NewTally(numbers)
	}
	return s
}

func (s *roster) censusFor(r *rank) []byte { return s.tallies[r.host].Census(s.domains).Encode() }

const reachResult = "reach_result rc=0"

func (j *job) reach(r *rank, request pmi.Line) (reply string) {
	s, stage := r.roster(), boot.Stage(request.Int("stage", 0))
	if stage < boot.Arrived || stage > boot.Exposed {
		return "reach_result rc=-1 msg=no_such_stage"
	}
	if s.stages[r.rank] == boot.Absent {
		entry, _ := base64.RawURLEncoding.DecodeString(request["entry"])
		if s.tallies[r.host].Add(r.rank, string(entry), s.domains) != nil {
			return "reach_result rc=-1 msg=bad_entry"
		}
	}
	for s.stages[r.rank] < stage {
		s.stages[r.rank]++
		s.count(s.stages[r.rank])
	}
	if request["together"] != "true" || s.reached[stage] == len(s.stages) {
		return reachResult
	}
	s.waiting[stage] = append(s.waiting[stage], r)
	for _, absent := range r.world.absent {
		j.checkRoster(s, absent)
	}
	return ""
}

// count notes one more rank at a stage, and answers those that wait there once it is the last.
func (s *roster) count(stage boot.Stage) {
	s.reached[stage]++
	if s.reached[stage] < len(s.stages) {
		return
	}
	for _, waiting := range s.waiting[stage] {
		waiting.reply("cmd=" + reachResult)
	}
	s.waiting[stage] = nil
}

// checkRoster ends a job whose ranks wait for a stage that a rank which has exited will never reach.
func (j *job) checkRoster(s *roster, absent *rank) {
	for _, waiting := range s.waiting[s.stages[absent.rank]+1:] {
		if len(waiting) > 0 {
			j.failForAbsence(absent, waiting[0])
		}
	}
}

// countReached returns how many ranks at the front of a request's list have reached its stage.
func (j *job) countReached(r *rank, request pmi.Line) (count int) {
	s, stage := r.roster(), boot.Stage(request.Int("stage", 0))
	for run := range strings.SplitSeq(request["ranks"], ",") {
		var first, length int
		fmt.Sscanf(run, "%d:%d", &first, &length)
		for number := max(first, 0); number < min(first+length, len(s.stages)); number++ {
			if s.stages[number] >= stage {
				count++
				continue
			}
			if late := r.world.ranks[number]; late.end != nil && request["needed"] == "true" {
				j.failForAbsence(late, r)
			}
			return count
		}
	}
	return count
}
