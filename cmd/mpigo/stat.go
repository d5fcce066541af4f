package main

import (
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"slices"
	"strconv"

	"mpigo/internal/hang"
	"mpigo/internal/symbol/debuginfo"
)

var _ = register(command{
	name: "stat", operands: "[PID]",
	summary: "Show what each rank is doing, in your jobs or in that of the launcher or rank PID.",
	prepare: func(*flag.FlagSet) action { return stat },
})

func stat(out io.Writer, operands []string) error {
	pid, err := chosenProcess(operands)
	if err != nil {
		return err
	}
	var ranks []hang.Rank
	for _, launcher := range hang.Launchers() {
		if pid == hang.Everybody || hang.Descends(launcher, pid) {
			theirs, err := hang.Inquire(launcher)
			ranks = append(ranks, theirs...)
			if err != nil {
				fmt.Fprintf(os.Stderr, "mpigo: mpiexec %d does not answer (%v); only ranks on this host are shown\n", launcher, err)
			}
		}
	}
	ranks = slices.Concat(ranks, hang.Survey(pid))
	switch {
	case len(ranks) > 0:
		hang.Resolve(ranks, debuginfo.Resolve)
		fmt.Fprint(out, hang.Snapshot(ranks))
		return nil
	case pid == hang.Everybody:
		return errors.New("none of your processes on this host is mpiexec with running ranks, or a rank that has started MPI")
	}
	return fmt.Errorf("neither process %d nor any that it started is a rank that has started MPI", pid)
}

func chosenProcess(operands []string) (pid int, err error) {
	if len(operands) == 0 {
		return hang.Everybody, nil
	}
	pid, err = strconv.Atoi(operands[0])
	if err != nil || pid <= 0 || len(operands) > 1 {
		return 0, misuse("stat takes one process number, or none for all your jobs")
	}
	if _, err := os.Stat(fmt.Sprint("/proc/", pid)); err != nil {
		return 0, fmt.Errorf("there is no process %d", pid)
	}
	if !hang.Owns(pid) {
		return 0, fmt.Errorf("process %d is another user's; only a job's own user may look at it", pid)
	}
	return pid, nil
}
