package soak

import (
	"bufio"
	"bytes"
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

var deaths = flag.Int("deaths", 8, "how many ranks to kill in jobs that survive it, two in each")

func TestRandomDeaths(t *testing.T) {
	const victims = 2
	program := job.Compile(t, "tests/soak/testdata/survivors.c")
	for i := range *deaths / victims {
		t.Run(fmt.Sprint(i), func(t *testing.T) {
			t.Parallel()
			c := job.Mpiexec(ranks+1, "--with-ft", "ulfm", program, fmt.Sprint(victims)).With(strings.Fields(providers[i%len(providers)])...)
			killSome(t, c.With("MPIGO_FILE_SYNC_ON_CLOSE=0"), ranks+1, victims, rand.New(rand.NewPCG(*seed, uint64(i))))
		})
	}
}

// killSome kills ranks at random moments; often the second during the recovery from the first.
func killSome(t *testing.T, c job.Command, size, victims int, random *rand.Rand) {
	limit, cancel := context.WithTimeout(t.Context(), 30*time.Second)
	defer cancel()
	var complaints bytes.Buffer
	temporary := t.TempDir()
	const script = `ip link set lo up && mount --bind "$TMPDIR" /dev/shm && exec "$@"`
	cmd := exec.CommandContext(limit, "unshare", append([]string{"-rnm", "sh", "-c", script, "-"}, c.Args...)...)
	cmd.Dir, cmd.Env, cmd.Stderr = t.TempDir(), slices.Concat(os.Environ(), c.Env, []string{"TMPDIR=" + temporary}), &complaints
	pipe, _ := cmd.StdoutPipe()
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	output, pids := bufio.NewReader(pipe), make([]int, size)
	for i := range pids {
		if _, err := fmt.Fscanf(output, "process %d\n", &pids[i]); err != nil {
			t.Fatalf("the job ended by itself: %v\n%s", cmd.Wait(), &complaints)
		}
	}
	longest := 60 * time.Millisecond
	for _, victim := range random.Perm(size)[:victims] {
		time.Sleep(time.Duration(random.Int64N(int64(longest))))
		syscall.Kill(pids[victim], syscall.SIGKILL)
		longest >>= random.IntN(6)
	}
	rest, _ := io.ReadAll(output)
	if err := cmd.Wait(); err != nil || string(rest) != strings.Repeat("ok\n", size-victims) || strings.Count(complaints.String(), "\n") != victims {
		t.Errorf("with %s the job ended with %v, and printed:\n%s%s", c.Env, err, rest, &complaints)
	}
	if left, _ := os.ReadDir(temporary); len(left) > 0 || slices.ContainsFunc(pids, running) {
		t.Errorf("left behind: the files %v, or one of the processes %v", left, pids)
	}
}
