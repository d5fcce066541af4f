package watch

import (
	"runtime"
	"strings"
)

// programsGoroutines counts those of a Go program's goroutines that may make a call, or are in one. Not among them are the
// library's, and those that wait for a sync.WaitGroup, which only another of them can release.
func programsGoroutines(most int) (count int) {
	const slack = 64 // for those that do not count
	if runtime.NumGoroutine() > 2*most+slack {
		return most + 1
	}
	stacks := make([]byte, runtime.NumGoroutine()<<13)
	length := runtime.Stack(stacks, true)
	if length == len(stacks) {
		return most + 1
	}
	for stack := range strings.SplitSeq(string(stacks[:length]), "\n\n") {
		if mayCall(stack) {
			count++
		}
	}
	return count
}

// mayCall takes a goroutine's stack, as the runtime prints it.
func mayCall(stack string) bool {
	state, _, _ := strings.Cut(stack, "\n")
	_, creator, _ := strings.Cut(stack, "\ncreated by ")
	switch {
	case strings.Contains(state, "[sync.WaitGroup.Wait"):
		return false
	case strings.Contains(stack, "internal/mpi.(*Request).Done"): // the program may be in a select with other cases
		return true
	}
	return !strings.HasPrefix(creator, "mpigo/internal/") && !strings.HasPrefix(creator, "mpigo/provider/") && !strings.HasPrefix(creator, "os/signal.")
}
