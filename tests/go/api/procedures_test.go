package api

import (
	"io/fs"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"mpigo/capi/spec"
	"mpigo/tests/job"
)

func procedures(t *testing.T) (all []*spec.Procedure) {
	t.Helper()
	chapters, err := spec.Load()
	if err != nil {
		t.Fatal(err)
	}
	for _, chapter := range chapters {
		all = append(all, chapter.Procedures...)
	}
	return all
}

// standard.txt lists the procedures of the MPI Forum's header for the standard ABI.
func TestTableHoldsTheWholeStandard(t *testing.T) {
	var ours []string
	for _, p := range procedures(t) {
		if p.Standard() {
			ours = append(ours, p.Name)
		}
	}
	slices.Sort(ours)
	standard := linesOf(t, "testdata/standard.txt")
	if missing := without(standard, ours); missing != nil || len(standard) != 664 {
		t.Errorf("of %d procedures, the API table lacks %d: %s", len(standard), len(missing), missing)
	}
}

// TestEveryProcedureIsCalled asks the compiler, since tests also build names with macros.
func TestEveryProcedureIsCalled(t *testing.T) {
	t.Parallel()
	called := map[string]bool{}
	err := filepath.WalkDir(job.Path("tests"), func(path string, _ fs.DirEntry, err error) error {
		if err == nil && strings.HasSuffix(path, ".c") {
			for _, name := range callsIn(t, path) {
				called[name] = true
			}
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	var uncalled []string
	for _, p := range procedures(t) {
		if !called[p.Name] {
			uncalled = append(uncalled, p.Name)
		}
	}
	if uncalled != nil {
		t.Errorf("no C program under tests/ calls these %d: %s", len(uncalled), uncalled)
	}
}

// callsIn returns the MPI names in a source's own lines, once macros are expanded and texts dropped.
func callsIn(t *testing.T, source string) (names []string) {
	preprocess := []string{"cc", "-E", "-I" + job.Path("build/include"), "-I" + job.Path("tests/c"), source}
	// A program for another MPI's header may not pass. What it calls is then not counted.
	ours := false
	for line := range strings.Lines(job.Command{Args: preprocess}.Run(t).Stdout) {
		if strings.HasPrefix(line, "# ") {
			ours = strings.Contains(line, `"`+job.Path("tests")+"/")
			continue
		}
		for i, code := range strings.Split(strings.ReplaceAll(line, `\"`, ""), `"`) {
			if ours && i%2 == 0 {
				names = append(names, strings.FieldsFunc(code, func(r rune) bool { return strings.ContainsRune(" \t\n(){}[],;=!&|*<>?:+-", r) })...)
			}
		}
	}
	return names
}
