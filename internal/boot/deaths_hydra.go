package boot

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"mpigo/internal/procfs"
)

// With -disable-auto-cleanup, Hydra sends the survivors SIGUSR1, and lists the dead under a key, as in "1,4-6".
type hydraWatch struct {
	*client
	dead map[int]bool
}

func (w *hydraWatch) Descriptor() int         { return -1 }
func (w *hydraWatch) Interval() time.Duration { return 50 * time.Millisecond }

func (w *hydraWatch) Deaths() (news []Death) {
	list, _ := w.get("PMI_dead_processes") // there is no such key before the first
	for run := range strings.SplitSeq(list, ",") {
		first, last := -1, -1
		fmt.Sscanf(run, "%d-%d", &first, &last)
		for rank := first; rank >= 0 && rank <= max(first, last) && rank < w.place.Size; rank++ {
			if !w.dead[rank] {
				w.dead[rank] = true
				news = append(news, Death{OwnJob, rank})
			}
		}
	}
	return news
}

func (w *hydraWatch) ReportUnreachable(Death) bool { return false }

// HydraSparesSurvivors reports whether this process descends from a Hydra that was given -disable-auto-cleanup.
// Hydra tells its ranks nothing of that, so only those on its own host can know.
func HydraSparesSurvivors(job Job) bool {
	if _, ok := DeathWatchOf(job).(*hydraWatch); !ok {
		return false
	}
	for pid := os.Getppid(); pid > 1; pid = procfs.Read(pid).Parent {
		text, _ := os.ReadFile(fmt.Sprintf("/proc/%d/cmdline", pid))
		words := strings.Split(string(text), "\x00")
		if strings.Contains(words[0], "mpiexec") || strings.Contains(words[0], "mpirun") {
			return slices.Contains(words, "-disable-auto-cleanup") || slices.Contains(words, "--disable-auto-cleanup")
		}
	}
	return false
}
