package install

import (
	"bytes"
	"debug/elf"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"mpigo/tests/job"
)

// Whether Memcheck objects to a system call depends on where Go happens to put its arguments, so a run
// seldom shows that a suppression is missing. This holds them against every call that is linked in.
func TestValgrindKnowsEveryCall(t *testing.T) {
	t.Parallel()
	suppressions, err := exec.Command(job.Path("scripts/packaging/suppressions")).Output()
	if err != nil {
		t.Fatal(err)
	}
	linked, checked := linkedSystemCalls(t), 0
	parameter := regexp.MustCompile(`^(?:socketcall\.|sys_)?([a-z0-9_]+)\([^ %]+\)$`)
	for text := range bytes.SplitSeq(memcheckProgram(t), []byte{0}) {
		m := parameter.FindSubmatch(text)
		if m == nil || !linked[plainName(string(m[1]))] {
			continue
		}
		checked++
		if !bytes.Contains(suppressions, slices.Concat([]byte(" "), text, []byte("\n"))) {
			t.Errorf("scripts/packaging/system-calls.txt lacks %s", text)
		}
	}
	if checked < 100 {
		t.Errorf("only %d of Memcheck's parameters were recognised", checked)
	}
}

func plainName(call string) string { return strings.ToLower(strings.ReplaceAll(call, "_", "")) }

func linkedSystemCalls(t *testing.T) map[string]bool {
	library, err := elf.Open(job.Path("build/lib/libmpi.so"))
	if err != nil {
		t.Fatal(err)
	}
	defer library.Close()
	symbols, err := library.Symbols()
	if err != nil {
		t.Fatal(err)
	}
	linked := map[string]bool{}
	for _, symbol := range symbols {
		for _, wrappers := range []string{"syscall.", "golang.org/x/sys/unix."} {
			if name, ok := strings.CutPrefix(symbol.Name, wrappers); ok {
				linked[plainName(name)] = true
			}
		}
	}
	delete(linked, "ioctl") // Memcheck has names for a thousand drivers' requests
	return linked
}

func memcheckProgram(t *testing.T) []byte {
	paths, _ := filepath.Glob("/usr/lib*/valgrind/memcheck-*64-linux")
	if len(paths) == 0 {
		t.Fatal("Valgrind's Memcheck is not installed")
	}
	program, err := os.ReadFile(paths[0])
	if err != nil {
		t.Fatal(err)
	}
	return program
}
