package launch

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"mpigo/internal/boot/pmi"
)

// A rank departs when it exits with 0 and without MPI_Finalize. The job goes on, and the others are told,
// once. From then on they report their long waits, and the job fails if those show that it is needed.

const (
	// settling is the time in which what a rank sent before its exit surely arrives.
	settling = time.Second
	// A rank repeats its report several times within reportLife, for as long as it waits.
	reportLife = 500 * time.Millisecond
)

// departures is the job's part of the state.
type departures struct {
	firstDeparted *rank
	lastExit      time.Time // of any rank
}

// departureState is a rank's part of the state.
type departureState struct {
	reportsWaits bool // it runs mpigo, and understands the notice
	departedAt   time.Time
	stuckAt      time.Time // of its latest report, if that said so
	finalizing   bool
}

func (r *rank) departed() bool { return !r.departedAt.IsZero() }
func (r *rank) isDone() bool   { return r.left || r.end != nil }
func (r *rank) finished() bool { return r.left && r.end != nil }

func (r *rank) longDeparted() bool { return r.departed() && time.Since(r.departedAt) >= settling }

func (j *job) depart(r *rank) {
	r.departedAt = time.Now()
	if !j.plan.KeepGoing && slices.ContainsFunc(r.world.ranks, func(other *rank) bool { return other.joined && !other.reportsWaits && !other.isDone() }) {
		j.failForNeedOf(r) // another MPI's ranks could wait for ever
		return
	}
	if j.firstDeparted == nil {
		j.firstDeparted = r
		fmt.Fprintf(j.stderr.Writer(nil), "mpiexec: warning: %v exited without calling MPI_Finalize; the job goes on unless another rank needs it\n", r)
		for _, other := range j.ranks {
			j.tellOfDeparture(other)
		}
	}
	j.noteAbsence(r)
}

func (j *job) tellOfDeparture(r *rank) {
	if j.firstDeparted != nil && r.reportsWaits && !r.isDone() {
		r.reply(pmi.DepartureNotice)
	}
}

func (j *job) failForNeedOf(departed *rank) {
	j.fail(1, "%v exited with status 0 without calling MPI_Finalize", departed)
}

// failForNeedOfAny is for waits that do not say which rank they need.
func (j *job) failForNeedOfAny() {
	departed := slices.DeleteFunc(slices.Clone(j.ranks), func(r *rank) bool { return !r.departed() })
	if len(departed) == 1 {
		j.failForNeedOf(departed[0])
		return
	}
	j.fail(1, "%v exited with status 0 without calling MPI_Finalize, as did %d more; the ranks that remain wait for one of them", departed[0], len(departed)-1)
}

// fateOf answers a rank that has lost its connection to another.
func (j *job) fateOf(w *world, number int) string {
	if number < 0 || number >= len(w.ranks) {
		return "unknown"
	}
	switch r := w.ranks[number]; {
	case r.departed() || j.graceful || r.left && !j.stopping:
		return "excused"
	case r.end == nil:
		return "running"
	}
	return "failed"
}

// handleWaitReport judges a rank's report, and returns whether it may leave MPI_Finalize without the departed.
func (j *job) handleWaitReport(r *rank, report pmi.Line) (released bool) {
	r.finalizing, r.stuckAt = report["finalizing"] == "true", time.Time{}
	if report["stuck"] == "true" {
		r.stuckAt = time.Now()
	}
	busy := func(other *rank) bool { return !other.isDone() && !other.finalizing }
	if r.finalizing {
		return slices.ContainsFunc(r.world.ranks, (*rank).departed) && !slices.ContainsFunc(r.world.ranks, busy)
	}
	awaited := strings.Split(report["for"], ",")
	if needed := r.world.oneIfAll(awaited, (*rank).longDeparted); needed != nil {
		j.failForNeedOf(needed)
	} else if needed := r.world.oneIfAll(awaited, (*rank).finished); needed != nil && j.firstDeparted == nil && time.Since(j.lastExit) > settling {
		j.fail(1, "%v waits for %v, which has finished with MPI and exited", r, needed)
	} else if j.firstDeparted != nil && j.allStuck() {
		j.failForNeedOfAny()
	} else if j.firstDeparted == nil && r.isLastOf(j.ranks) && j.allStuck() {
		j.fail(1, "%v waits, but all other ranks have finished with MPI and exited", r)
	}
	return false
}

// oneIfAll returns one of these ranks if they all meet a condition.
func (w *world) oneIfAll(numbers []string, condition func(*rank) bool) (one *rank) {
	for _, text := range numbers {
		n, err := strconv.Atoi(text)
		if err != nil || n < 0 || n >= len(w.ranks) || !condition(w.ranks[n]) {
			return nil
		}
		one = w.ranks[n]
	}
	return one
}

// isLastOf reports whether there are other ranks, and all have finished.
func (r *rank) isLastOf(ranks []*rank) bool {
	return len(ranks) > 1 && !slices.ContainsFunc(ranks, func(other *rank) bool { return other != r && !other.finished() })
}

func (j *job) allStuck() bool {
	return time.Since(j.lastExit) > settling &&
		!slices.ContainsFunc(j.ranks, func(r *rank) bool { return !r.isDone() && time.Since(r.stuckAt) > reportLife })
}
