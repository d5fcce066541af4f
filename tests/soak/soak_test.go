// Package soak runs random traffic for long, and kills jobs at random. With the defaults it only
// shows that it still runs; "make soak" is the real thing.
package soak

import (
	"bufio"
	"context"
	"flag"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"os/exec"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"mpigo/tests/job"
)

var (
	duration = flag.Duration("duration", 0, "of the traffic over each provider; 0 is one bout")
	kills    = flag.Int("kills", 4, "how many jobs to kill")
	seed     = flag.Uint64("seed", 1, "of the traffic and the kills")
)

const ranks = 4

var providers = []string{
	"MPIGO_PROVIDER=shm",
	"MPIGO_PROVIDER=tcp",
	"MPIGO_FAKE_HOSTS=2",
	"MPIGO_PROVIDER=ofi FI_PROVIDER=tcp",
}

func traffic(program, provider string, d time.Duration) job.Command {
	c := job.Mpiexec(ranks, program, fmt.Sprint(d.Seconds()), fmt.Sprint(*seed)).With("MPIGO_DEADLOCK_PATIENCE=250").With(strings.Fields(provider)...)
	c.Isolated, c.Limit = true, d+2*time.Minute
	return c
}

func TestTraffic(t *testing.T) {
	program := job.Compile(t, "tests/soak/testdata/traffic.c")
	for _, provider := range providers {
		t.Run(provider, func(t *testing.T) {
			r := traffic(program, provider, *duration).Succeed(t)
			r.Shows(t, "ok\n")
			if r.Stderr != "" {
				t.Errorf("it printed %s", r.Stderr)
			}
			var resident []int
			for line := range strings.Lines(r.Stdout) {
				var kib int
				if _, err := fmt.Sscanf(line, "resident %d", &kib); err == nil {
					resident = append(resident, kib)
				}
			}
			// The first third fills buffers, pools and the collector's heap.
			if third := len(resident) / 3; third >= 10 {
				middle, last := slices.Max(resident[third:2*third]), slices.Max(resident[2*third:])
				t.Logf("%d bouts; at most %d KiB resident in the middle third, %d in the last", len(resident), middle, last)
				if last > middle+middle/5 {
					t.Error("memory grows")
				}
			}
		})
	}
}

func TestRandomKills(t *testing.T) {
	program, random := job.Compile(t, "tests/soak/testdata/traffic.c"), rand.New(rand.NewPCG(*seed, 0))
	for i := range *kills {
		t.Run(fmt.Sprint(i), func(t *testing.T) {
			killOne(t, traffic(program, providers[i%len(providers)], time.Hour), random.IntN(ranks+1), time.Duration(random.IntN(300))*time.Millisecond)
		})
	}
}

// killOne kills a rank, or mpiexec if victim is past them. The job has its own network, /dev/shm
// and temporary folder.
func killOne(t *testing.T, c job.Command, victim int, delay time.Duration) {
	limit, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	folder := t.TempDir()
	const script = `ip link set lo up && mount --bind . /dev/shm && exec "$@"`
	cmd := exec.CommandContext(limit, "unshare", append([]string{"-rnm", "sh", "-c", script, "-"}, c.Args...)...)
	cmd.Dir, cmd.Env = folder, slices.Concat(os.Environ(), c.Env, []string{"TMPDIR=" + folder})
	output, _ := cmd.StdoutPipe()
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	var pids []int
	for lines := bufio.NewScanner(output); len(pids) < ranks && lines.Scan(); {
		var pid int
		if _, err := fmt.Sscanf(lines.Text(), "process %d", &pid); err == nil {
			pids = append(pids, pid)
		}
	}
	if len(pids) < ranks {
		t.Fatalf("the job ended by itself: %v", cmd.Wait())
	}
	pids = append(pids, cmd.Process.Pid)
	time.Sleep(delay)
	syscall.Kill(pids[victim], syscall.SIGKILL)
	deadline := time.Now().Add(10 * time.Second)
	io.Copy(io.Discard, output)
	cmd.Wait()
	if victim < ranks && cmd.ProcessState.ExitCode() != 128+int(syscall.SIGKILL) {
		t.Errorf("mpiexec ended with %v", cmd.ProcessState)
	}
	for slices.ContainsFunc(pids, running) && time.Now().Before(deadline) {
		time.Sleep(10 * time.Millisecond)
	}
	if time.Now().After(deadline) {
		t.Errorf("the job outlived the kill of process %d of %v by 10 s", pids[victim], pids)
	}
	if left, _ := os.ReadDir(folder); len(left) > 0 {
		t.Errorf("left behind: %v", left)
	}
}

func running(pid int) bool {
	_, err := os.Readlink(fmt.Sprintf("/proc/%d/exe", pid)) // a zombie has none
	return err == nil
}
