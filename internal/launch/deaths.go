package launch

import (
	"encoding/binary"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"mpigo/internal/boot/pmi"
)

// In a job that survives deaths, mpiexec alone says who is dead. It keeps one list for all worlds,
// and a rank that has asked is sent what it lacks of that. See boot.DeathWatch.

// mostDeathsInNotice keeps a notice within pmi.MaxLine.
const mostDeathsInNotice = 128

// deaths is the job's part of the state.
type deaths struct {
	dead       []string // as notices name them
	firstDeath *rank
	disputes   []dispute
}

// deathState is a rank's part of the state.
type deathState struct {
	dead         bool
	awaitsDeaths bool
	heardDeaths  int
}

// jobNumber returns what ranks know the roster's job by.
func (s *roster) jobNumber() uint64 { return binary.LittleEndian.Uint64(s.secret) }

// outlives reports whether a rank's end is a death that the job goes on after.
func (j *job) outlives(r *rank) bool {
	end := *r.end
	unfinished := r.joined && !r.left || !r.joined && end.Signaled()
	if !j.plan.Survive || j.stopping || !unfinished {
		return false
	}
	j.declareDead(r)
	switch {
	case r.world.withdrawn:
	case end.Signaled():
		j.reportDeath("%v was killed by %s", r, describe(end))
	default:
		j.reportDeath("%v exited with status %d without calling MPI_Finalize", r, end.ExitStatus())
	}
	return true
}

func (j *job) reportDeath(format string, args ...any) {
	fmt.Fprintf(j.stderr.Writer(nil), "mpiexec: %s; the job goes on without it\n", fmt.Sprintf(format, args...))
}

func (j *job) declareDead(r *rank) {
	r.dead = true
	if j.firstDeath == nil {
		j.firstDeath = r
	}
	j.announceDeath(r.roster().jobNumber(), r.rank)
	j.noteAbsence(r)
}

func (j *job) announceDeath(jobNumber uint64, rank int) {
	name := fmt.Sprintf("%x:%d", jobNumber, rank)
	if slices.Contains(j.dead, name) {
		return
	}
	j.dead = append(j.dead, name)
	for _, r := range j.ranks {
		j.tellOfDeaths(r)
	}
}

func (j *job) awaitDeaths(r *rank, request pmi.Line) {
	r.awaitsDeaths, r.heardDeaths = true, max(0, request.Int("heard", 0))
	j.tellOfDeaths(r)
}

func (j *job) tellOfDeaths(r *rank) {
	if r.awaitsDeaths && !r.left && r.heardDeaths < len(j.dead) {
		r.awaitsDeaths = false
		r.reply(pmi.DeathNotice + strings.Join(j.dead[r.heardDeaths:min(len(j.dead), r.heardDeaths+mostDeathsInNotice)], ","))
	}
}

// handleUnreachable takes a rank's word that another is out of its reach. If that is of another launcher, the word is all there is.
func (j *job) handleUnreachable(reporter *rank, request pmi.Line) {
	jobNumber, _ := strconv.ParseUint(request["job"], 16, 64)
	number := request.Int("rank", -1)
	known := slices.IndexFunc(j.ranks, func(r *rank) bool { return r.rank == number && r.roster().jobNumber() == jobNumber })
	if known < 0 {
		j.announceDeath(jobNumber, number)
	} else {
		j.openDispute(reporter, j.ranks[known])
	}
}

// failIfNoneSurvived gives a job whose ranks have all died the status of the first, which is 0 only if all just left.
func (j *job) failIfNoneSurvived() {
	if j.firstDeath == nil || slices.ContainsFunc(j.ranks, func(r *rank) bool { return !r.dead || r.end != nil && *r.end == 0 }) {
		return
	}
	status := 1
	if end := j.firstDeath.end; end != nil {
		status = shellStatus(*end)
	}
	j.record(status, "no rank has survived")
}
