package launch

import (
	"context"
	"os"
	"os/exec"
	"strings"
	"sync"
	"time"
)

// A suspension says whether Slurm has stopped the job, as to let another run. Under salloc that stops the agents, but not mpiexec.
// The watchers of all silent hosts share one answer, under mu.
type suspension struct {
	mu        sync.Mutex
	askedAt   time.Time
	suspended bool
}

func (s *suspension) holds() bool {
	const answerLife, patience = time.Second, 2 * time.Second
	s.mu.Lock()
	defer s.mu.Unlock()
	if time.Since(s.askedAt) > answerLife {
		limit, cancel := context.WithTimeout(context.Background(), patience)
		defer cancel()
		state, _ := exec.CommandContext(limit, "scontrol", "show", "job", "--oneliner", os.Getenv("SLURM_JOB_ID")).Output()
		s.suspended = strings.Contains(string(state), " JobState=SUSPENDED ")
		s.askedAt = time.Now()
	}
	return s.suspended
}
