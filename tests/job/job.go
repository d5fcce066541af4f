// Package job builds programs against the tree under build/ and runs them, for tests. Run make first.
package job

import (
	"bytes"
	"cmp"
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"
)

// Path returns the absolute path of a file of the project, given from its root.
func Path(name string) string {
	dir, _ := os.Getwd()
	for ; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if _, err := os.Stat(filepath.Join(dir, "go.mod")); err == nil {
			break
		}
	}
	return filepath.Join(dir, name)
}

// Peer returns the path of a file of the newer MPIs that scripts/bench/install-peers installs.
// They are optional: if it is not there, Peer logs that and returns "".
func Peer(t testing.TB, name string) string {
	t.Helper()
	home, _ := os.UserHomeDir()
	path := filepath.Join(cmp.Or(os.Getenv("MPI_PEERS"), filepath.Join(home, ".cache/mpi-peers")), name)
	if _, err := os.Stat(path); err != nil {
		t.Logf("left out: %v", err)
		return ""
	}
	return path
}

// Compile builds a C source of the project with our mpicc, warnings as errors, and returns the program.
func Compile(t testing.TB, source string, flags ...string) string {
	t.Helper()
	return CompileWith(t, Path("build/bin/mpicc"), source, flags...)
}

// CompileWith builds a source of the project with any compiler, warnings as errors, and returns the program.
func CompileWith(t testing.TB, compiler, source string, flags ...string) string {
	t.Helper()
	program := filepath.Join(t.TempDir(), strings.TrimSuffix(filepath.Base(source), filepath.Ext(source)))
	Command{Args: slices.Concat([]string{compiler, "-g", "-O1", "-Wall", "-Wextra", "-Werror", "-I" + Path("tests/c"),
		Path(source), "-o", program, "-lm", "-pthread"}, flags)}.Succeed(t)
	return program
}

// A Command is something to run. Only Args is required.
type Command struct {
	Args  []string
	Env   []string // added to the test's environment
	Dir   string   // default: a new temporary folder
	Stdin string
	Limit time.Duration // default: one minute
	// Isolated runs it in a network namespace that has only loopback, as other MPIs' programs must be.
	Isolated bool
}

// Mpiexec returns the command that runs a program on this many ranks under our launcher.
func Mpiexec(ranks int, args ...string) Command {
	return Command{Args: append([]string{Path("build/bin/mpiexec"), "-n", strconv.Itoa(ranks)}, args...)}
}

// WaysIn are the environments in which calls from C reach Go by the resident goroutine, and by cgo.
var WaysIn = [][]string{nil, {"MPIGO_RESIDENT=0"}}

// With returns the command with more environment variables.
func (c Command) With(env ...string) Command {
	c.Env = slices.Concat(c.Env, env)
	return c
}

// A Result is how a command ended.
type Result struct {
	Stdout, Stderr string
	Status         int // -1 if a signal ended it
}

// Run runs the command to its end. The test fails if it cannot start or outlasts its limit.
func (c Command) Run(t testing.TB) Result {
	t.Helper()
	if c.Limit == 0 {
		c.Limit = time.Minute
	}
	if c.Dir == "" {
		c.Dir = t.TempDir()
	}
	if c.Isolated {
		c.Args = slices.Concat([]string{"unshare", "-rn", "sh", "-c", `ip link set lo up && exec "$@"`, "-"}, c.Args)
	}
	limit, cancel := context.WithTimeout(t.Context(), c.Limit)
	defer cancel()
	var stdout, stderr bytes.Buffer
	cmd := exec.CommandContext(limit, c.Args[0], c.Args[1:]...)
	cmd.Dir, cmd.Env = c.Dir, append(os.Environ(), c.Env...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = strings.NewReader(c.Stdin), &stdout, &stderr
	cmd.SysProcAttr, cmd.WaitDelay = &syscall.SysProcAttr{Setpgid: true}, 5*time.Second
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
	err := cmd.Run()
	if limit.Err() != nil || cmd.ProcessState == nil {
		t.Fatalf("%q did not end by itself within %v: %v\n%s%s", c.Args, c.Limit, err, &stdout, &stderr)
	}
	return Result{stdout.String(), stderr.String(), cmd.ProcessState.ExitCode()}
}

// Succeed is Run, and the test fails unless the status is 0.
func (c Command) Succeed(t testing.TB) Result {
	t.Helper()
	r := c.Run(t)
	if r.Status != 0 {
		t.Fatalf("%q ended with status %d\n%s%s", c.Args, r.Status, r.Stdout, r.Stderr)
	}
	return r
}

// Shows fails the test unless the output, standard or error, contains every one of the texts.
func (r Result) Shows(t testing.TB, texts ...string) {
	t.Helper()
	for _, text := range texts {
		if !strings.Contains(r.Stdout, text) && !strings.Contains(r.Stderr, text) {
			t.Errorf("the output lacks %q:\n%s%s", text, r.Stdout, r.Stderr)
		}
	}
}

// EndedWith fails the test unless the command had this status, and its output contains every one of the texts.
func (r Result) EndedWith(t testing.TB, status int, texts ...string) {
	t.Helper()
	if r.Status != status {
		t.Errorf("status %d, want %d\n%s%s", r.Status, status, r.Stdout, r.Stderr)
	}
	r.Shows(t, texts...)
}
