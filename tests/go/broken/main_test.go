// Package broken runs jobs that hang, crash or are confined, and reads what they print.
package broken

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"mpigo/tests/job"
)

// TestMain runs many tests at once, since their jobs mostly sleep.
func TestMain(m *testing.M) {
	flag.Set("test.parallel", "12")
	os.Exit(m.Run())
}

const impatient = "MPIGO_DEADLOCK_PATIENCE=250"

// A program is a compiled source of tests/c/broken.
type program struct{ path, source string }

func compile(t *testing.T, name string, flags ...string) program {
	source, compiler := "tests/c/broken/"+name, map[string]string{".c": "mpicc", ".cpp": "mpicxx", ".F90": "mpifort"}[filepath.Ext(name)]
	return program{job.CompileWith(t, job.Path("build/bin/"+compiler), source, flags...), job.Path(source)}
}

// expand replaces each @name in the texts by the place of the line that the source marks so.
func (p program) expand(t *testing.T, texts ...string) []string {
	source, err := os.ReadFile(p.source)
	if err != nil {
		t.Fatal(err)
	}
	texts = slices.Clone(texts)
	for number, line := range strings.Split(string(source), "\n") {
		if _, mark, ok := strings.Cut(line, "/* @"); ok {
			for i := range texts {
				texts[i] = strings.ReplaceAll(texts[i], "@"+strings.TrimSuffix(mark, " */"), fmt.Sprintf("at %s:%d", filepath.Base(p.source), number+1))
			}
		}
	}
	return texts
}

// on returns the command for a scene, with settings that are separated by blanks.
func (p program) on(ranks int, scene, settings string) job.Command {
	c := job.Mpiexec(ranks, append([]string{p.path}, strings.Fields(scene)...)...).With(impatient).With(strings.Fields(settings)...)
	c.Isolated = settings != ""
	return c
}

func each(t *testing.T, name string, test func(t *testing.T)) {
	t.Run(name, func(t *testing.T) {
		t.Parallel()
		test(t)
	})
}

// asRoot returns a command that runs with the privileges to make namespaces, users and cgroups.
func asRoot(args ...string) job.Command {
	if os.Getuid() != 0 {
		args = append([]string{"sudo", "-n"}, args...)
	}
	return job.Command{Args: args}
}

var asNobody = []string{"setpriv", "--reuid=65534", "--regid=65534", "--clear-groups"}

// publicCopy copies files of the build, such as bin/mpigo, to a folder that any user can enter.
func publicCopy(t *testing.T, files ...string) (folder string) {
	folder, err := os.MkdirTemp("", "mpigo-test")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { os.RemoveAll(folder) })
	job.Command{Args: slices.Concat([]string{"cp", "-L", "--parents"}, files, []string{folder}), Dir: job.Path("build")}.Succeed(t)
	job.Command{Args: []string{"chmod", "-R", "a+rX", folder}}.Succeed(t)
	return folder
}
