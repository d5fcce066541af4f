package spawn

import (
	"maps"
	"strconv"
	"strings"

	"mpigo/internal/boot/pmi"
	"mpigo/internal/mpierr"
)

// mostSpawned is far above what a launcher can start, and keeps an absurd number from costing memory.
const mostSpawned = 1 << 20

// Prepare checks the commands, and returns what the launcher is to start.
func Prepare(commands []pmi.Command) (launches []pmi.Command, err error) {
	total := 0
	for _, command := range commands {
		total += command.Ranks
		if command.Ranks < 0 || total > mostSpawned {
			return nil, mpierr.Arg.New("cannot spawn %d processes of %s; a job has from 1 to %d", command.Ranks, command.Program, mostSpawned)
		}
		launch := command
		launch.Hints = maps.Clone(command.Hints)
		for _, key := range []string{"mpi_initial_errhandler", "mpi_memory_alloc_kinds"} { // each has a setting of its name
			if value, ok := launch.Hints[key]; ok {
				launch.Hints["env"] = strings.TrimSpace(launch.Hints["env"] + "\nMPIGO_" + strings.ToUpper(key[len("mpi_"):]) + "=" + value)
			}
		}
		if allowed, ok := launch.Hints["soft"]; ok {
			launch.Ranks, err = largestAllowed(allowed, command.Ranks)
			if err != nil {
				return nil, err
			}
		}
		launches = append(launches, launch)
	}
	if total == 0 {
		return nil, mpierr.Arg.New("there is nothing to spawn: at least one command with at least one process is needed")
	}
	return launches, nil
}

// largestAllowed returns the largest number up to most in a list of triplets such as "2:10:2,7".
func largestAllowed(list string, most int) (int, error) {
	best := -1
	for triplet := range strings.SplitSeq(list, ",") {
		var numbers []int
		for word := range strings.SplitSeq(triplet, ":") {
			n, err := strconv.ParseInt(strings.TrimSpace(word), 10, 32)
			if err != nil || len(numbers) == 3 || len(numbers) == 2 && n == 0 {
				return 0, mpierr.InfoValue.New("soft=%s: %q is not a number, first:last or first:last:step", list, triplet)
			}
			numbers = append(numbers, int(n))
		}
		first, last, step := numbers[0], numbers[min(1, len(numbers)-1)], 1
		if len(numbers) == 3 {
			step = numbers[2]
		}
		if step < 0 && last <= first {
			first, last, step = first-(first-last)/-step*-step, first, -step
		}
		last = min(last, most)
		if step > 0 && first <= last {
			best = max(best, last-(last-first)%step)
		}
	}
	if best < 0 {
		return 0, mpierr.Spawn.New("soft=%s allows no number of processes up to %d", list, most)
	}
	return best, nil
}
