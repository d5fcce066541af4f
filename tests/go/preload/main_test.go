// Package preload shows that programs built with other MPIs run on ours, and that no call reaches theirs.
package preload

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"mpigo/tests/job"
)

var ours = job.Path("build/lib/libmpi.so")

// eachVendor runs a test for each of Debian's MPIs, by the suffix of its commands.
func eachVendor(t *testing.T, test func(t *testing.T, vendor string)) {
	t.Parallel()
	for _, vendor := range []string{"mpich", "openmpi"} {
		t.Run(vendor, func(t *testing.T) {
			t.Parallel()
			test(t, vendor)
		})
	}
}

// preloaded returns the command that runs a job with our library in front of the program's own.
func preloaded(ranks int, args ...string) job.Command {
	c := job.Mpiexec(ranks, args...).With("LD_PRELOAD=" + ours)
	c.Isolated, c.Limit = true, 2*time.Minute
	return c
}

// behindAScript returns the command that runs a job whose program the launcher cannot see, and which prints our banner.
func behindAScript(ranks int, args ...string) job.Command {
	c := job.Mpiexec(ranks, append([]string{"sh", "-c", `"$@"`, "-"}, args...)...).With("MPIGO_DEBUG=1")
	c.Isolated = true
	return c
}

var (
	binding        = regexp.MustCompile("binding file (\\S+) \\[\\d+\\] to (\\S+) \\[\\d+\\]: normal symbol `([^']+)'")
	vendorsLibrary = regexp.MustCompile(`/lib(mpi|mpich|mpichfort|mpifort|mpichcxx|mpicxx|mpi_cxx|mpi_mpifh|mpi_usempi\w*)\.so\.\d+$`)
)

// runWatched runs a job that must succeed, and checks where the dynamic linker bound the program's symbols.
func runWatched(t *testing.T, c job.Command) job.Result {
	t.Helper()
	logs := t.TempDir()
	r := c.With("LD_DEBUG=bindings", "LD_DEBUG_OUTPUT="+filepath.Join(logs, "process")).Succeed(t)
	toUs, strays := 0, map[string]string{}
	files, _ := filepath.Glob(filepath.Join(logs, "process.*"))
	for _, file := range files {
		text, err := os.ReadFile(file)
		if err != nil {
			t.Fatal(err)
		}
		for line := range strings.Lines(string(text)) {
			if _, symbol, _ := strings.Cut(line, "`"); !strings.Contains(strings.ToLower(symbol), "mpi") {
				continue
			}
			m := binding.FindStringSubmatch(line)
			switch {
			case m == nil || vendorsLibrary.MatchString(m[1]): // TestVendorsBindingsCallOnlyUs covers those
			case m[2] == ours && m[1] != ours:
				toUs++
			case vendorsLibrary.MatchString(m[2]) && !isData(t, m[2], m[3]) && reasonFor(m[3], harmless) == "":
				strays[m[3]] = m[2]
			}
		}
	}
	if toUs == 0 || len(strays) > 0 {
		t.Errorf("%d symbols were bound to us, and these to the vendor: %v", toUs, strays)
	}
	return r
}
