// Package tools tests traces, the mpigo command and PMPI tools on real jobs.
package tools

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"mpigo/tests/job"
)

// An event is read without package report, as another viewer would.
type event struct {
	Name, Cat, Ph, ID string
	Pid, Tid          int
	Ts, Dur           float64
	Args              map[string]any
}

type traceFile struct {
	path        string
	OtherData   struct{ State string }
	TraceEvents []event
}

func load(t *testing.T, path string) traceFile {
	t.Helper()
	f := traceFile{path: path}
	text, err := os.ReadFile(path)
	if err == nil {
		err = json.Unmarshal(text, &f)
	}
	if err != nil {
		t.Fatal(err)
	}
	return f
}

func record(t *testing.T, ranks int, env []string, args ...string) traceFile {
	t.Helper()
	path := filepath.Join(t.TempDir(), "a trace.json")
	job.Mpiexec(ranks, append([]string{"--trace", path}, args...)...).With(env...).Succeed(t)
	return loadFinished(t, path, "complete")
}

func loadFinished(t *testing.T, path, state string) traceFile {
	t.Helper()
	f := load(t, path)
	if _, err := os.Stat(path + ".parts"); err == nil || f.OtherData.State != state {
		t.Fatalf("the trace is %s, and its parts: %v", f.OtherData.State, err)
	}
	return f
}

func mpigo(args ...string) job.Command {
	return job.Command{Args: append([]string{job.Path("build/bin/mpigo")}, args...)}
}

func (f traceFile) count(rank int, name string) (n int) {
	for _, e := range f.TraceEvents {
		if e.Pid == rank && e.Name == name {
			n++
		}
	}
	return n
}

func (f traceFile) inside(e event, procedure string) bool {
	return slices.ContainsFunc(f.TraceEvents, func(c event) bool {
		return c.Ph == "X" && strings.HasPrefix(c.Name, procedure) && c.Pid == e.Pid && c.Tid == e.Tid && c.Ts < e.Ts && e.Ts < c.Ts+c.Dur
	})
}

// flows returns "FROM>TO BYTES" for the messages sent in a procedure. It checks that all have two ends
// that agree and lie in calls, and that none arrives more than slack microseconds before it leaves.
func (f traceFile) flows(t *testing.T, procedure string, slack float64) (flows []string) {
	t.Helper()
	ends, bytes := map[string][]event{}, map[any][]any{}
	for _, e := range f.TraceEvents {
		if e.Ph == "s" {
			ends[e.ID] = slices.Insert(ends[e.ID], 0, e)
		} else if e.Ph == "f" {
			ends[e.ID] = append(ends[e.ID], e)
		}
		bytes[e.Args["flow"]] = append(bytes[e.Args["flow"]], e.Args["bytes"])
	}
	for id, e := range ends {
		if len(e) != 2 || e[0].Ph != "s" || e[1].Ph != "f" || e[0].Ts > e[1].Ts+slack || bytes[id][0] != bytes[id][1] || !f.inside(e[0], "MPI_") || !f.inside(e[1], "MPI_") {
			t.Fatalf("the flow %s of %v bytes has the ends %+v", id, bytes[id], e)
		}
		if f.inside(e[0], procedure) {
			flows = append(flows, fmt.Sprintf("%d>%d %v", e[0].Pid, e[1].Pid, bytes[id][0]))
		}
	}
	slices.Sort(flows)
	return flows
}

func TestStepsOfReduce(t *testing.T) {
	t.Parallel()
	const ranks, bytes = 8, 128
	program := job.Compile(t, "examples/traced_reduce.c")
	var tree, scatterGather []string
	for rank := range ranks {
		for distance, share := 1, bytes/2; distance < ranks; distance, share = 2*distance, share/2 {
			scatterGather = append(scatterGather, fmt.Sprintf("%d>%d %d", rank, rank^distance, share))
			if rank&-rank == distance {
				tree = append(tree, fmt.Sprintf("%d>%d %d", rank, rank-distance, bytes))
			}
			if distance <= rank && rank < 2*distance { // the gather retraces the halving
				scatterGather = append(scatterGather, fmt.Sprintf("%d>%d %d", rank, rank-distance, share))
			}
		}
	}
	for algorithm, want := range map[string][]string{"auto": tree, "reduce_scatter_gather": scatterGather} {
		f := record(t, ranks, []string{"MPIGO_REDUCE_ALGORITHM=" + algorithm}, program)
		slices.Sort(want)
		if !cmp.Equal(want, f.flows(t, "MPI_Reduce", 0)) {
			t.Errorf("%s:\n%s", algorithm, cmp.Diff(want, f.flows(t, "MPI_Reduce", 0)))
		}
		drawn := mpigo("trace", f.path, "--call", "MPI_Reduce").Succeed(t).Stdout
		if manual, _ := os.ReadFile(job.Path("docs/tools.md")); algorithm == "auto" && !strings.Contains(string(manual), drawn) {
			t.Errorf("docs/tools.md does not show:\n%s", drawn)
		}
	}
}

func TestTraces(t *testing.T) {
	t.Parallel()
	program := job.Compile(t, "tests/c/tools/traced.c")
	for name, test := range map[string]func(*testing.T, string){
		"everything": everything, "clocks": clocks, "threads": threads, "limit": limit, "session": session,
		"bad ends": badEnds, "bad paths": badPaths, "other launcher": otherLauncher,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			test(t, program)
		})
	}
}

func everything(t *testing.T, program string) {
	for _, hosts := range []string{"2", "1"} {
		f := record(t, 4, []string{"MPIGO_TRACE_PAYLOAD=3", "MPIGO_FAKE_HOSTS=" + hosts}, program, "everything")
		if got := f.flows(t, "MPI_Sendrecv", 0); len(got) != 4*5 || f.count(2, "MPI_Comm_rank") != 6 || f.count(2, "MPI_Init_thread") != 1 {
			t.Errorf("%d calls of MPI_Comm_rank, and in the rings %q", f.count(2, "MPI_Comm_rank"), got)
		}
		if !slices.ContainsFunc(f.TraceEvents, func(e event) bool { return e.Args["payload"] == "616263" }) {
			t.Error("no message has the ring's payload")
		}
		profile := mpigo("trace", f.path).Succeed(t).Stdout
		if !strings.Contains(strings.Join(strings.Fields(profile), " "), "rank 1 rank 0 MPI_Recv") {
			t.Errorf("rank 1 did not wait for rank 0:\n%s", profile)
		}
		drawn := mpigo("trace", "--call", "allreduce", "--nth", "4", f.path).Succeed(t)
		drawn.Shows(t, "by shared cells", `\x1b[2J`)
		if strings.Contains(drawn.Stdout, "\x1b") {
			t.Error("a communicator's name reached the terminal as it was")
		}
		if hosts == "1" {
			checkPage(t, f.path)
		}
	}
}

func checkPage(t *testing.T, path string) {
	mpigo("trace", "--html", path).Succeed(t)
	browser := []string{"chromium", "--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking",
		"--disable-component-update", "--disable-sync", "--user-data-dir=" + t.TempDir(), "--dump-dom", strings.TrimSuffix(path, ".json") + ".html",
		"--no-sandbox"} // an isolated command runs as root of its own namespace
	page := job.Command{Args: browser, Isolated: true}.Succeed(t)
	// The script fills in the summary last.
	page.Shows(t, `class="quiet">4 ranks, `, "<title>a trace.json</title>", "</span>MPI_Allreduce</td><td>16</td>")
	if strings.Contains(page.Stdout, "<img") {
		t.Error("a communicator's name became markup")
	}
}

// clocks gives one rank a clock that is a day ahead.
func clocks(t *testing.T, program string) {
	path := filepath.Join(t.TempDir(), "t.json")
	c := job.Mpiexec(1, "--trace", path, program, "ring", ":", "-n", "1", "unshare", "-T", "--monotonic", "86400", "--fork", program, "ring")
	c.Isolated = true
	c.With("MPIGO_FAKE_HOSTS=2").Succeed(t)
	const slack = 1e6 // the error is at most half of the quickest round trip
	if f := load(t, path); len(f.flows(t, "MPI_Sendrecv", slack)) != 2 || slices.ContainsFunc(f.TraceEvents, func(e event) bool { return e.Ts > 60e6 }) {
		t.Errorf("%+v", f)
	}
}

func threads(t *testing.T, program string) {
	f := record(t, 2, nil, program, "threads")
	calls := map[int]int{}
	for _, e := range f.TraceEvents {
		if e.Name == "MPI_Sendrecv" {
			calls[e.Tid]++
		}
	}
	if got := f.flows(t, "MPI_", 0); len(got) < 400 || !cmp.Equal(calls, map[int]int{0: 100, 1: 100, 2: 100, 3: 100}) {
		t.Errorf("%d messages; calls by thread: %v", len(got), calls)
	}
}

func limit(t *testing.T, program string) {
	f := record(t, 2, []string{"MPIGO_TRACE_LIMIT=200K"}, program)
	if n := f.count(0, "MPI_Sendrecv"); n < 1500 || n > 1600 {
		t.Errorf("%d calls of 128 bytes each were kept", n)
	}
	mpigo("trace", f.path).Succeed(t).Shows(t, "Rank 1 filled MPIGO_TRACE_LIMIT")
}

func session(t *testing.T, program string) {
	if got := record(t, 2, nil, program, "session").flows(t, "MPI_Barrier", 0); len(got) != 2 {
		t.Errorf("the barrier has the messages %q", got)
	}
}

func badEnds(t *testing.T, program string) {
	for end, want := range map[string]string{"abort": "it was in MPI_Abort", "kill": "its last call was MPI_Barrier"} {
		c := job.Mpiexec(2, program, end).With("MPIGO_TRACE=t.json")
		c.Dir = t.TempDir()
		r, f := c.Run(t), loadFinished(t, filepath.Join(c.Dir, "t.json"), "partial")
		if r.Status == 0 || f.count(0, "MPI_Sendrecv") != 2000 || f.count(1, "MPI_Sendrecv") != 2000 {
			t.Errorf("%s: status %d, and %d and %d calls", end, r.Status, f.count(0, "MPI_Sendrecv"), f.count(1, "MPI_Sendrecv"))
		}
		mpigo("trace", f.path).Succeed(t).Shows(t, "Rank 1 did not finish: "+want)
	}
}

func badPaths(t *testing.T, program string) {
	input := filepath.Join(t.TempDir(), "input.dat")
	os.WriteFile(input, []byte("precious"), 0o644)
	for path, want := range map[string]string{input: "is not a trace", filepath.Dir(input): "not a regular file", input + ".d/t.json": "no such file"} {
		r := job.Mpiexec(2, "--trace", path, program, "ring").Run(t)
		r.Shows(t, "cannot write the trace "+path, want)
		if r.Status == 0 {
			t.Errorf("%s: the job ran", path)
		}
	}
	if kept, _ := os.ReadFile(input); string(kept) != "precious" {
		t.Errorf("the input now holds %q", kept)
	}
}

// otherLauncher traces a program built for MPICH, under MPICH's launcher.
func otherLauncher(t *testing.T, _ string) {
	program := job.CompileWith(t, "mpicc.mpich", "tests/c/tools/traced.c")
	for end, state := range map[string]string{"": "complete", "abort": "partial", "kill": "pending"} {
		path := filepath.Join(t.TempDir(), "t.json")
		job.Command{Args: []string{"mpiexec.mpich", "-n", "2", "env", "LD_PRELOAD=" + job.Path("build/lib/libmpi.so"), "MPIGO_TRACE=" + path, program, end}, Isolated: true}.Run(t)
		if f := load(t, path); f.OtherData.State != state {
			t.Errorf("after %q the trace is %s", end, f.OtherData.State)
		}
		mpigo("trace", path).Succeed(t)
		if load(t, path).count(1, "MPI_Sendrecv") != 2000 {
			t.Errorf("after %q the trace lacks calls", end)
		}
	}
}
