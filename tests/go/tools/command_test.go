package tools

import (
	"encoding/json"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"mpigo/tests/job"
)

func TestInfo(t *testing.T) {
	mpigo("info").With("I_MPI_DEBUG=4").Succeed(t).Shows(t, "ABIs: standard, mpich, openmpi", "Provider shm", "MPIGO_DEBUG=4  (from the environment's I_MPI_DEBUG")
	if basic := mpigo("info", "--level=1").Succeed(t).Stdout; strings.Contains(basic, "MPIGO_EAGER_LIMIT") || !strings.Contains(basic, "MPIGO_TRACE=") {
		t.Errorf("level 1:\n%s", basic)
	}
	if found := mpigo("info", "tcp-eager").Succeed(t).Stdout; strings.Count(found, "level") != 1 {
		t.Errorf("one setting should match:\n%s", found)
	}
	mpigo("info").With("MPIGO_EAGER_LIMIT=big", "MPIGO_TRAEC=t").Run(t).Shows(t, "MPIGO_EAGER_LIMIT=big: not a size", "the nearest is MPIGO_TRACE")
}

func TestInfoListsTheLibrarysSettings(t *testing.T) {
	t.Parallel()
	var info struct{ Settings []struct{ Name string } }
	if err := json.Unmarshal([]byte(mpigo("info", "--json").Succeed(t).Stdout), &info); err != nil {
		t.Fatal(err)
	}
	var listed []string
	for _, s := range info.Settings {
		listed = append(listed, s.Name)
	}
	controls := job.Command{Args: []string{job.Compile(t, "tests/c/tools/list_controls.c")}}.Succeed(t).Stdout
	if diff := cmp.Diff(strings.Fields(controls), listed); diff != "" {
		t.Errorf("pmpi/settings and the library link different settings:\n%s", diff)
	}
}

func TestMistakesAreNamed(t *testing.T) {
	for args, want := range map[string]string{
		"tarce": "did you mean trace?", "info --level 0": "1 to 9", "info --jsno": "see mpigo info --help", "info EAGER_LIMTI": "did you mean MPIGO_EAGER_LIMIT?",
		"trace": "name one trace", "trace none.json": "no such file", "trace .": "is a folder", "wrap MPI_Sned": "did you mean MPI_Send?",
	} {
		r := mpigo(strings.Fields(args)...).Run(t)
		r.Shows(t, want)
		if r.Status == 0 || r.Stdout != "" {
			t.Errorf("mpigo %s: status %d, output %q", args, r.Status, r.Stdout)
		}
	}
	mpigo("--help").Succeed(t).Shows(t, "info", "trace", "wrap")
	mpigo("help", "trace").Succeed(t).Shows(t, "--call PROCEDURE")
}

// writeTool returns the source of a tool that prints its name in place of "enter".
func writeTool(t *testing.T, name string, procedures ...string) string {
	source := strings.Replace(mpigo(append([]string{"wrap"}, procedures...)...).Succeed(t).Stdout, `"enter %s`, `"`+name+` %s`, 1)
	path := filepath.Join(t.TempDir(), name+".c")
	if err := os.WriteFile(path, []byte(source), 0o644); err != nil {
		t.Fatal(err)
	}
	return path
}

func buildTool(t *testing.T, compiler, source string) string {
	job.Command{Args: []string{compiler, "-Wall", "-Wextra", "-Werror", "-shared", "-fPIC", "-Wl,--no-undefined", source, "-o", source + ".so"}}.Succeed(t)
	return source + ".so"
}

func TestWrapBuildsAgainstOtherMPIs(t *testing.T) {
	t.Parallel()
	source := writeTool(t, "all")
	buildTool(t, "mpicc.mpich", source)
	buildTool(t, "mpicc.openmpi", source)
}

// The tool that wraps everything also shows that the library never calls its own MPI_ names.
func TestToolsStack(t *testing.T) {
	t.Parallel()
	ours := job.Path("build/bin/mpicc")
	program := job.Compile(t, "tests/c/tools/traced.c", writeTool(t, "linked", "sendrecv"))
	preload := "LD_PRELOAD=" + buildTool(t, ours, writeTool(t, "first", "MPI_Send*")) + ":" + buildTool(t, ours, writeTool(t, "all"))
	said := job.Mpiexec(1, "env", preload, program, "ring").Succeed(t).Stderr
	want := []string{"all MPI_Init_thread", "all MPI_Comm_rank", "all MPI_Comm_size", "linked MPI_Sendrecv", "first MPI_Sendrecv", "all MPI_Sendrecv",
		"all MPI_Comm_rank", "all MPI_Barrier", "all MPI_Finalize"}
	if diff := cmp.Diff(want, regexp.MustCompile(`(linked|first|all) MPI_\w+`).FindAllString(said, -1)); diff != "" || strings.Count(said, "leave") != len(want) {
		t.Errorf("%s\n%s", diff, said)
	}
}
