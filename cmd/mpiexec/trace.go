package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"mpigo/internal/boot"
	"mpigo/internal/launch"
	"mpigo/pmpi/trace"
)

func (c *commandLine) traceTo(operands []string) error {
	path, err := readOutputPath(operands[0], "trace.json")
	if err != nil {
		return err
	}
	return addVariable(&c.variables, []string{trace.Setting.Variable(), path})
}

// runTraced runs the job, and writes its trace if it has one and its ranks could not.
func runTraced(plan launch.Plan) int {
	path := strings.TrimSpace(boot.Getenv(plan.Env, trace.Setting.Variable()))
	if path == "" || len(plan.Programs) == 0 {
		return launch.Run(plan)
	}
	if !filepath.IsAbs(path) {
		path = filepath.Join(plan.Programs[0].Dir, path)
	}
	before, _ := os.Stat(path)
	status := launch.Run(plan)
	if err := trace.Conclude(path); err != nil {
		fmt.Fprintf(os.Stderr, "mpiexec: cannot write the trace %s: %v; the records stay in %s\n", path, err, trace.Folder(path))
	} else if after, err := os.Stat(path); status == 0 && (err != nil || before != nil && after.ModTime().Equal(before.ModTime())) {
		fmt.Fprintf(os.Stderr, "mpiexec: no trace was written to %s here: the program did not start mpigo, or rank 0 ran on another file system\n", path)
	}
	return status
}
