//go:build cluster

package cluster

import (
	"os"
	"path/filepath"
	"testing"
	"time"

	"mpigo/tests/job"
)

func TestGridEngine(t *testing.T) {
	packages, folder := t.TempDir(), t.TempDir()
	job.Command{Dir: packages, Limit: 10 * time.Minute, Args: []string{"sh", "-ec", `apt-get update -qq
		apt-get download -qq gridengine-common gridengine-client gridengine-exec gridengine-master libjemalloc2
		for package in *.deb; do dpkg -x "$package" .; done`}}.Succeed(t)
	const script = `"$1" "$2" && "$1" -l sh -c 'echo $(hostname) $MINE' && "$1" "$2" crash; echo status $?`
	os.WriteFile(filepath.Join(folder, "script"), []byte("export MINE=kept\n"+script+"\n"), 0o666)
	r := job.Command{Dir: folder, Limit: 3 * time.Minute, Env: []string{"GRID_ENGINE=" + packages}, Args: []string{
		"unshare", "--net", "--mount", "--uts", "--pid", "--mount-proc", "--kill-child",
		job.Path("tests/go/launch/testdata/with-three-hosts"), job.Path("tests/cluster/testdata/with-grid-engine"),
		"sh", "-c", `qsub -sync y -cwd -j y -o output -pe mpi 4 script "$@"; cat output`, "-",
		job.Path("build/bin/mpiexec"), job.Compile(t, "tests/c/launch/fates.c"),
	}}.Succeed(t)
	r.Shows(t, "4 ranks agree", "] ant kept", "] bee kept", "[3] ", "was killed by SIGSEGV", "status 139")
}
