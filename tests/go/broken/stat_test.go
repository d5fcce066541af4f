package broken

import (
	"bufio"
	"bytes"
	"context"
	"fmt"
	"io"
	"os"
	"os/exec"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"mpigo/tests/job"
)

var mpigo = job.Path("build/bin/mpigo")

// statUntil asks about a process until the answer has all the texts.
func statUntil(t *testing.T, pid int, texts ...string) {
	t.Helper()
	var r job.Result
	for limit := time.Now().Add(20 * time.Second); time.Now().Before(limit); time.Sleep(200 * time.Millisecond) {
		r = job.Command{Args: []string{mpigo, "stat", fmt.Sprint(pid)}}.Run(t)
		if !slices.ContainsFunc(texts, func(text string) bool { return !strings.Contains(r.Stdout, text) }) {
			break
		}
	}
	r.EndedWith(t, 0, texts...)
}

func TestStatOfARunningAndAStoppedJob(t *testing.T) {
	t.Parallel()
	slow := compile(t, "slow.c")
	limit, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	cmd := exec.CommandContext(limit, job.Path("build/bin/mpiexec"), "-n", "3", slow.path, "told")
	var errors bytes.Buffer
	cmd.Env = append(os.Environ(), impatient)
	cmd.Stderr = &errors
	input, _ := cmd.StdinPipe()
	output, _ := cmd.StdoutPipe()
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	rank1 := 0
	for lines := bufio.NewScanner(output); rank1 == 0 && lines.Scan(); {
		fmt.Sscanf(lines.Text(), "rank 1 is process %d", &rank1)
	}
	if rank1 == 0 {
		t.Fatalf("the job ended early: %v\n%s", cmd.Wait(), &errors)
	}
	statUntil(t, cmd.Process.Pid, slow.expand(t, "A job of 3 ranks", "rank 0: computing or polling; last called MPI @latest\n",
		"ranks 1, 2: MPI_Recv @told", "waits to receive from rank 0, tag 4, on MPI_COMM_WORLD")...)
	statUntil(t, rank1, "rank 1: MPI_Recv", "no word from 2 ranks")

	stranger := asRoot(append(asNobody, publicCopy(t, "bin/mpigo")+"/bin/mpigo", "stat", fmt.Sprint(cmd.Process.Pid))...)
	stranger.Run(t).EndedWith(t, 1, "only a job's own user may look at it")

	// All three then wait, but one only because it is stopped with its message in reach.
	syscall.Kill(rank1, syscall.SIGSTOP)
	input.Close()
	statUntil(t, cmd.Process.Pid, "rank 1: STOPPED by a signal or a debugger; MPI_Recv", "ranks 0, 2: MPI_Barrier")
	time.Sleep(2 * time.Second)
	syscall.Kill(rank1, syscall.SIGCONT)
	io.Copy(io.Discard, output)
	if err := cmd.Wait(); err != nil || errors.Len() > 0 {
		t.Errorf("the job ended with %v\n%s", err, &errors)
	}
}

// The far host's agent is no descendant of mpiexec, so its rank can be learnt of only through mpiexec.
func TestStatFindsJobsAndTheirHosts(t *testing.T) {
	t.Parallel()
	const script = `ip link set lo up; "$1" stat; "$1" stat 1; "$1" stat 99999; "$1" stat x
		mkfifo command to from go
		printf '#!/bin/sh\necho "$2" >command; cat from & exec cat >to\n' >shell; chmod +x shell
		(sh -c "$(cat command)" <to >from) &
		"$0" -launcher-exec ./shell -hosts localhost,far -n 2 "$2" told <go & exec 3>go
		until "$1" stat $! 2>&1 | grep -q "rank 1: MPI_Recv"; do sleep 0.2; done
		"$1" stat; exec 3>&-; wait $!`
	job.Command{Args: []string{
		"unshare", "-rnpf", "--mount-proc", "--kill-child", "sh", "-c", script, job.Path("build/bin/mpiexec"), mpigo, compile(t, "slow.c").path,
	}}.Succeed(t).Shows(t, "none of your processes", "neither process 1 nor", "there is no process 99999",
		"stat takes one process number", "A job of 2 ranks:\n  rank 0: computing", "ok\n")
}
