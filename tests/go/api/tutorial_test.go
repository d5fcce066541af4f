package api

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"mpigo/tests/job"
)

// TestTutorial types the page's commands, and looks for each line that it shows after them.
func TestTutorial(t *testing.T) {
	t.Parallel()
	page, err := os.ReadFile(job.Path("docs/tutorial.md"))
	if err != nil {
		t.Fatal(err)
	}
	dir := t.TempDir()
	program := regexp.MustCompile("(?s)```c\n(.*?)```").FindSubmatch(page)[1]
	if err := os.WriteFile(filepath.Join(dir, "ring.c"), program, 0o666); err != nil {
		t.Fatal(err)
	}
	for _, console := range regexp.MustCompile("(?s)```console\n(.*?)```").FindAllSubmatch(page, -1) {
		var last job.Result
		for line := range strings.Lines(string(console[1])) {
			if command, typed := strings.CutPrefix(line, "$ "); typed {
				last = job.Command{Args: []string{"sh", "-c", command}, Dir: dir}.With("PATH=" + job.Path("build/bin") + ":" + os.Getenv("PATH")).Run(t)
			} else {
				last.Shows(t, line)
			}
		}
	}
}
