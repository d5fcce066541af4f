//go:build cluster

// Package cluster runs jobs on what a cluster has and a workstation lacks: a verbs device, NFS and many cores, in an
// emulated machine; psm3; and Grid Engine. It needs root, and is run by "make test-cluster".
package cluster

import (
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"mpigo/tests/job"
)

var (
	peers = flag.String("peers", "", "the folder of scripts/bench/install-peers, which has libfabric 2 and psm3")
	built = flag.String("built", "", "inside the emulated machine: the folder of the programs")
)

// A guest is one boot of the emulated machine.
type guest struct {
	cores    int
	programs []job.Program
	others   []string // sources of further programs, each built under its base name
	suite    bool     // the providers' is needed too
}

// inside reports whether the test is in the machine. If not, it builds the programs and runs the test again in there.
func (g guest) inside(t *testing.T) bool {
	if *built != "" {
		return true
	}
	folder := t.TempDir()
	for _, p := range g.programs {
		if err := os.Rename(job.Compile(t, p.Source()), binary(folder, p)); err != nil {
			t.Fatal(err)
		}
	}
	for _, source := range g.others {
		program := job.Compile(t, source, "-rdynamic") // it may stand in for a function of a library's
		if err := os.Rename(program, filepath.Join(folder, filepath.Base(program))); err != nil {
			t.Fatal(err)
		}
	}
	if g.suite {
		buildProviderSuite(t, folder)
	}
	self, _ := os.Executable()
	machine := exec.CommandContext(t.Context(), job.Path("tests/cluster/testdata/guest"), self, "-test.v", "-test.timeout=0",
		"-test.run", "^"+t.Name()+"$"+subtests(), "-built", folder, "-peers", *peers)
	machine.Env = append(os.Environ(), fmt.Sprint("CORES=", g.cores), "LIMIT=5400")
	machine.Stdout, machine.Stderr = os.Stdout, os.Stderr
	if err := machine.Run(); err != nil {
		t.Errorf("in the emulated machine: %v", err)
	}
	return false
}

// subtests returns the part of -run that chooses among them.
func subtests() string {
	_, pattern, _ := strings.Cut(flag.Lookup("test.run").Value.String(), "/")
	return "/" + pattern
}

func binary(folder string, p job.Program) string {
	return filepath.Join(folder, strings.ReplaceAll(p.Name, "/", "-"))
}

func buildProviderSuite(t *testing.T, folder string) {
	job.Command{Args: []string{"go", "test", "-c", "-o", folder, "./provider/ofi"}, Dir: job.Path("."), Limit: 10 * time.Minute}.Succeed(t)
}

func providerSuite(folder, provider string) job.Command {
	return job.Command{Args: []string{filepath.Join(folder, "ofi.test"), "-test.skip", "Headers|Mailbox", "-providers", provider}, Limit: 10 * time.Minute}
}

// programs returns those of the C tests that are wanted, less those that are too much for emulation.
func programs(t *testing.T, wanted func(job.Program) bool) []job.Program {
	return slices.DeleteFunc(job.Programs(t), func(p job.Program) bool { return tooMuch(p) || !wanted(p) })
}

var tooMuch = named("p2p/over_2gib", "coll/ialltoallv_over_2gib", "p2p/flood_late_receiver")

func named(names ...string) func(job.Program) bool {
	return func(p job.Program) bool {
		return slices.ContainsFunc(names, func(name string) bool { return strings.HasPrefix(p.Name, name) })
	}
}

// pass runs a job, which must print "ok", and returns all that it printed.
func pass(t *testing.T, c job.Command) string {
	t.Helper()
	c.Limit = 5 * time.Minute
	r := c.Succeed(t)
	if !slices.Contains(strings.Split(r.Stdout, "\n"), "ok") {
		t.Errorf("%q did not print ok:\n%s%s", c.Args, r.Stdout, r.Stderr)
	}
	return r.Stdout + r.Stderr
}
