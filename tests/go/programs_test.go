// Package tests runs real jobs against the tree under build/.
package tests

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"mpigo/tests/job"
)

var (
	ranksLine = regexp.MustCompile(`\A/\* ranks: ([\d ]+) \*/`)
	alsoLine  = regexp.MustCompile(`(?m)^/\* also with: (.+) \*/$`)
)

// TestC runs every program under tests/c whose first line is "/* ranks: 1 2 5 */", on each of those
// numbers of ranks: by both ways into Go, and again for each line "/* also with: NAME=value ... */". It must print "ok".
// Programs without that first line are run by tests of their own.
func TestC(t *testing.T) {
	sources, _ := filepath.Glob(job.Path("tests/c/*/*.c"))
	for _, source := range sources {
		text, err := os.ReadFile(source)
		if err != nil {
			t.Fatal(err)
		}
		ranks := ranksLine.FindSubmatch(text)
		if ranks == nil {
			continue
		}
		name, _ := filepath.Rel(job.Path("tests/c"), source)
		t.Run(strings.TrimSuffix(name, ".c"), func(t *testing.T) {
			t.Parallel()
			program, environments := job.Compile(t, "tests/c/"+name), slices.Clone(job.WaysIn)
			for _, also := range alsoLine.FindAllSubmatch(text, -1) {
				environments = append(environments, strings.Fields(string(also[1])))
			}
			for word := range strings.FieldsSeq(string(ranks[1])) {
				n, _ := strconv.Atoi(word)
				for _, env := range environments {
					if r := job.Mpiexec(n, program).With(env...).Run(t); r.Status != 0 || !slices.Contains(strings.Split(r.Stdout, "\n"), "ok") {
						t.Errorf("on %d ranks with %q: status %d\n%s%s", n, env, r.Status, r.Stdout, r.Stderr)
					}
				}
			}
		})
	}
}
