// Package launch tests mpiexec, and starting under other launchers, with real jobs.
package launch

import (
	"bufio"
	"bytes"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"mpigo/tests/job"
)

var (
	launcher = job.Path("build/bin/mpiexec")
	self, _  = os.Executable()
	host, _  = os.Hostname()
)

// TestMain lets this binary be a rank, too.
func TestMain(m *testing.M) {
	if len(os.Args) > 1 && roles[os.Args[1]] != nil {
		playRole(roles[os.Args[1]], os.Args[2:])
		return
	}
	os.Unsetenv("PYTHONUNBUFFERED") // what mpiexec does without it is under test
	os.Exit(m.Run())
}

func mpiexec(args ...string) job.Command {
	return job.Command{Args: append([]string{launcher}, args...)}
}

func shell(script string, args ...string) job.Command {
	return job.Command{Args: append([]string{"sh", "-c", script, launcher}, args...)}
}

func isolated(c job.Command) job.Command {
	c.Isolated = true
	return c
}

func fates(t *testing.T) string { return job.Compile(t, "tests/c/launch/fates.c") }

func wantLines(t *testing.T, text string, want ...string) {
	t.Helper()
	got := strings.Split(strings.TrimSuffix(text, "\n"), "\n")
	slices.Sort(got)
	slices.Sort(want)
	if !slices.Equal(got, want) {
		t.Errorf("got the lines %q, want %q", got, want)
	}
}

// A running job is one that a test acts on. All its processes carry a mark in their environment.
type running struct {
	*exec.Cmd
	t      *testing.T
	mark   string
	input  io.WriteCloser
	output *bufio.Reader
	errors bytes.Buffer
}

func start(t *testing.T, args ...string) *running {
	t.Helper()
	r := &running{Cmd: exec.CommandContext(t.Context(), launcher, args...), t: t, mark: fmt.Sprint("MARK=", os.Getpid(), t.Name(), "/")}
	r.Env = append(os.Environ(), r.mark)
	r.Stderr = &r.errors
	r.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	r.input, _ = r.StdinPipe()
	output, _ := r.StdoutPipe()
	r.output = bufio.NewReader(output)
	if err := r.Start(); err != nil {
		t.Fatal(err)
	}
	limit := time.AfterFunc(time.Minute, func() { r.Process.Kill() })
	t.Cleanup(func() { limit.Stop() })
	return r
}

// expect reads standard output up to the end of a text.
func (r *running) expect(text string) {
	r.t.Helper()
	for seen := ""; !strings.HasSuffix(seen, text); {
		b, err := r.output.ReadByte()
		seen += string(b)
		if err != nil {
			r.Wait()
			r.t.Fatalf("the output ended without %q:\n%s%s", text, seen, &r.errors)
		}
	}
}

func (r *running) end() job.Result {
	rest, _ := io.ReadAll(r.output)
	r.Wait()
	return job.Result{Stdout: string(rest), Stderr: r.errors.String(), Status: r.ProcessState.ExitCode()}
}

// processes returns the marked processes' names by their ids.
func (r *running) processes() map[int]string {
	found := map[int]string{}
	files, _ := filepath.Glob("/proc/[0-9]*/environ")
	for _, file := range files {
		if environ, _ := os.ReadFile(file); bytes.Contains(environ, []byte(r.mark+"\x00")) {
			var pid int
			fmt.Sscanf(file, "/proc/%d", &pid)
			name, _ := os.ReadFile(filepath.Join(file, "../comm"))
			found[pid] = strings.TrimSpace(string(name))
		}
	}
	return found
}

func (r *running) wantNothingLeft() {
	r.t.Helper()
	if !eventually(func() bool { return len(r.processes()) == 0 }) {
		r.t.Errorf("left running: %v", r.processes())
	}
}

func eventually(holds func() bool) bool {
	for limit := time.Now().Add(20 * time.Second); !holds(); time.Sleep(20 * time.Millisecond) {
		if time.Now().After(limit) {
			return false
		}
	}
	return true
}

// inside reports whether the test is in the world that a script of testdata sets up. If not, it
// runs the test again in there.
func inside(t *testing.T, script string) bool {
	if os.Getenv("INSIDE") == script {
		return true
	}
	t.Parallel()
	args := []string{"env", "INSIDE=" + script, "unshare", "--net", "--mount", "--pid", "--mount-proc", "--kill-child",
		job.Path("tests/go/launch/testdata/" + script), self, "-test.v", "-test.run", "^" + t.Name() + "$"}
	if os.Getuid() != 0 {
		args = append([]string{"sudo", "-n"}, args...)
	}
	job.Command{Args: args, Dir: job.Path("."), Limit: 3 * time.Minute}.Succeed(t).Shows(t, "--- PASS: "+t.Name())
	return false
}

func procFile(pid int, name string) string { return fmt.Sprintf("/proc/%d/%s", pid, name) }
