package launch

import (
	"bytes"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"mpigo/tests/job"
)

func TestAnotherMPIsProgramRunsOnOurs(t *testing.T) {
	t.Parallel()
	for vendor, soname := range map[string]string{"mpich": "libmpich.so.12", "openmpi": "libmpi.so.40"} {
		t.Run(vendor, func(t *testing.T) {
			t.Parallel()
			run := func(c job.Command) job.Result {
				r := isolated(c.With("MPIGO_DEBUG=1")).Succeed(t)
				r.Shows(t, "ABI: "+vendor, "2 ranks agree")
				if r.Stderr != "" {
					t.Errorf("%q complained: %s", c.Args, r.Stderr)
				}
				return r
			}
			compiler, preloaded := "mpicc."+vendor, "LD_PRELOAD="+job.Path("build/lib/libmpi.so")
			program := job.CompileWith(t, compiler, "tests/c/launch/fates.c")
			run(job.Mpiexec(2, program))
			run(job.Mpiexec(2, program).With(preloaded))
			run(job.Mpiexec(2, "env", "A=b", "nice", "-n", "1", program))
			run(job.Mpiexec(2, "--preload", "sh", "-c", program))
			run(job.Mpiexec(2, "sh", "-c", program))

			tool := job.CompileWith(t, compiler, "tests/c/launch/tool.c", "-shared", "-fPIC")
			traced := job.CompileWith(t, compiler, "tests/c/launch/fates.c", tool)
			for _, env := range []string{"LD_PRELOAD=", preloaded} {
				if r := run(job.Mpiexec(2, traced).With(env)); strings.Count(r.Stdout, "the tool saw") != 2 {
					t.Errorf("with %s the tool was passed over:\n%s", env, r.Stdout)
				}
			}
			if r := run(job.Mpiexec(2, "sh", "-c", traced)); strings.Count(r.Stdout, "the tool saw") != 2 {
				t.Errorf("behind a script the tool was passed over:\n%s", r.Stdout)
			}

			// This copy needs a library of the vendor's that Debian does not have.
			absent := map[string]string{"mpich": "libmpi.so.12", "openmpi": "libmpi_usempi.so.40"}[vendor]
			scratch := t.TempDir()
			job.Command{Args: []string{"cc", "-shared", "-x", "c", "/dev/null", "-Wl,-soname," + absent, "-o", "libabsent.so"}, Dir: scratch}.Succeed(t)
			stranded := job.CompileWith(t, "mpicxx."+vendor, "tests/c/launch/fates.c", "-Wno-cast-function-type",
				"-Wl,--no-as-needed", filepath.Join(scratch, "libabsent.so"), "-Wl,--as-needed")
			if vendor == "mpich" { // and nothing of the installed one
				image, _ := os.ReadFile(stranded)
				os.WriteFile(stranded, bytes.ReplaceAll(image, []byte(soname), []byte(absent+"\x00\x00")), 0o777)
			}
			run(job.Mpiexec(2, stranded))
			run(job.Mpiexec(2, "sh", "-c", stranded))
			r := isolated(mpiexec("-genv", "LD_DEBUG", "libs", stranded)).Succeed(t)
			if !strings.Contains(r.Stderr, "calling init: "+job.Path("build/lib/mpigo/"+vendor)) || strings.Contains(r.Stderr, "-gnu/"+soname) {
				t.Errorf("the stand-in did not take the library's place:\n%s", r.Stderr)
			}
		})
	}
}

func TestOurOwnProgramIsLeftAlone(t *testing.T) {
	t.Parallel()
	wantLines(t, mpiexec("sh", "-c", `echo "<$LD_PRELOAD>"`).Succeed(t).Stdout, "<>")
	r := start(t, fates(t), "linger")
	r.expect("agree\n")
	for pid := range r.processes() {
		if environ, _ := os.ReadFile(procFile(pid, "environ")); bytes.Contains(environ, []byte("LD_PRELOAD")) {
			t.Errorf("process %d has LD_PRELOAD", pid)
		}
	}
}

func TestMPICHsOwnLibraryRunsUnderOurLauncher(t *testing.T) {
	t.Parallel()
	program := job.CompileWith(t, "mpicc.mpich", "tests/c/launch/names.c")
	r := isolated(mpiexec("--no-preload", "-usize", "9", program, ":", program).With("MPIGO_DEBUG=1")).Succeed(t)
	wantLines(t, r.Stdout, "ok")
}
