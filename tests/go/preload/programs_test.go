package preload

import (
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"mpigo/tests/job"
)

// tooNew matches the compiler's complaint of a name that the vendor's header lacks.
var tooNew = regexp.MustCompile(`error: (?:'(P?MPI_\w+)' undeclared|(?:implicit declaration of function|unknown type name) '(P?MPI_\w+)')`)

// leftOut gives the reason for each program, or program and vendor, that is not run although it compiles.
var leftOut = []reason{
	because("it takes gigabytes, and counts are decoded alike under every ABI", `\w+/\w*over_2gib \w+`),
	because("the two vendors declare this extension differently; survive_test.go has it", `survive/\w+ \w+`),
	because("UCX, which MPICH loads, has already given the thread a signal stack too small for its handler", `host/(large|own_fault)_handlers mpich`),
}

// TestCPrograms runs the programs of tests/c, each on the first of its numbers of ranks above 1. Those that
// use a name which the vendor's older header lacks are left out; go test -v lists them.
func TestCPrograms(t *testing.T) {
	eachVendor(t, func(t *testing.T, vendor string) {
		var all, ran atomic.Int32
		t.Cleanup(func() { t.Logf("%d of %d programs were run", ran.Load(), all.Load()) })
		for _, p := range job.Programs(t) {
			ranks := p.Ranks[max(0, slices.IndexFunc(p.Ranks, func(n int) bool { return n > 1 }))]
			t.Run(p.Name, func(t *testing.T) {
				t.Parallel()
				all.Add(1)
				if why := reasonFor(p.Name+" "+vendor, leftOut); why != "" {
					t.Log("left out:", why)
				} else if program := compileIfOldEnough(t, vendor, job.Path(p.Source())); program != "" {
					ran.Add(1)
					runWatched(t, preloaded(ranks, program)).Shows(t, "ok\n")
				}
			})
		}
	})
}

func compileIfOldEnough(t *testing.T, vendor, source string) (program string) {
	program = filepath.Join(t.TempDir(), strings.TrimSuffix(filepath.Base(source), ".c"))
	r := job.Command{Args: []string{"mpicc." + vendor, "-Werror=implicit-function-declaration", "-DOMPI_OMIT_MPI1_COMPAT_DECLS=0",
		"-I" + job.Path("tests/c"), source, "-o", program, "-lm", "-pthread"}}.With("LC_ALL=C").Run(t)
	if m := tooNew.FindStringSubmatch(r.Stderr); m != nil {
		t.Logf("left out: the header lacks %s", m[1]+m[2])
		return ""
	} else if r.Status != 0 {
		t.Fatal(r.Stderr)
	}
	return program
}

// onStandIns makes a job take the stand-ins for its MPI's libraries, and need every symbol from the start.
func onStandIns(c job.Command, vendor string) job.Command {
	return c.With("LD_LIBRARY_PATH="+job.Path("build/lib/mpigo/"+vendor), "LD_BIND_NOW=1")
}

func TestFortranPrograms(t *testing.T) {
	eachVendor(t, func(t *testing.T, vendor string) {
		age := map[string]string{"mpich": "-DMPICH_4", "openmpi": "-DBEFORE_MPI_4"}[vendor]
		for name, flag := range map[string]string{"mpif.h": "-fallow-argument-mismatch", "mpi": "-DUSE_MPI", "mpi_f08": "-DUSE_MPI_F08"} {
			t.Run(name, func(t *testing.T) {
				dir := t.TempDir()
				job.Command{Args: []string{"mpifort." + vendor, "-w", "-ffree-line-length-none", age, flag,
					job.Path("tests/fortran/everything.F90"), "-o", "program"}, Dir: dir}.Succeed(t)
				c := preloaded(2, filepath.Join(dir, "program"))
				runWatched(t, c).Shows(t, "ok\n")
				if r := onStandIns(c, vendor).Succeed(t); r.Stderr != "" || !strings.Contains(r.Stdout, "ok\n") {
					t.Errorf("on the stand-ins:\n%s%s", r.Stdout, r.Stderr)
				}
				behindAScript(2, filepath.Join(dir, "program")).Succeed(t).Shows(t, "mpigo", "ok\n")
			})
		}
	})
}

func TestCxxBindings(t *testing.T) {
	run := func(t *testing.T, compiler string, flags ...string) {
		flags = slices.Concat(flags, []string{"-O0", "-w", "-Wno-error"})
		program := job.CompileWith(t, compiler, "tests/c/preload/bindings.cpp", flags...)
		runWatched(t, preloaded(2, program)).Shows(t, "ok\n")
		behindAScript(2, program).Succeed(t).Shows(t, "mpigo", "ok\n")
	}
	eachVendor(t, func(t *testing.T, vendor string) { run(t, "mpicxx."+vendor) })
	for _, name := range []string{"mpich", "intel"} {
		if header := job.Peer(t, name+"/include/mpicxx.h"); header != "" {
			lib := job.Peer(t, name+"/lib")
			t.Run("peer "+name, func(t *testing.T) {
				run(t, "c++", "-I"+filepath.Dir(header), "-L"+lib, "-Wl,-rpath,"+lib, "-lmpicxx", "-lmpi")
			})
		}
	}
}

func TestExtensions(t *testing.T) {
	eachVendor(t, func(t *testing.T, vendor string) {
		program := job.CompileWith(t, "mpicc."+vendor, "tests/c/preload/extensions.c", "-Wno-deprecated-declarations")
		runWatched(t, preloaded(2, program)).Shows(t, "ok\n")
		r := preloaded(1, program, "fatal").Run(t)
		r.Shows(t, map[string]string{"mpich": "MPIX_Grequest_class_allocate", "openmpi": "OMPI_Affinity_str"}[vendor], "this is an extension of another MPI")
		if r.Status == 0 {
			t.Error("the job succeeded")
		}
	})
}

func TestNetPIPE(t *testing.T) {
	eachVendor(t, func(t *testing.T, vendor string) {
		program := map[string]string{"mpich": "NPmpich2", "openmpi": "NPopenmpi"}[vendor]
		r := runWatched(t, preloaded(2, program, "-i", "-n", "2", "-u", "300000"))
		r.Shows(t, "Integrity check passed")
		if strings.Contains(r.Stdout+r.Stderr, "failed") {
			t.Error(r.Stdout, r.Stderr)
		}
	})
}

// As Python does, the program opens a module privately, which brings in the vendor's library.
func TestLateLoading(t *testing.T) {
	eachVendor(t, func(t *testing.T, vendor string) {
		module := job.CompileWith(t, "mpicc."+vendor, "tests/c/preload/module.c", "-shared", "-fPIC")
		opener := job.CompileWith(t, "cc", "tests/c/preload/opener.c", "-ldl")
		runWatched(t, preloaded(2, opener, module)).Shows(t, "ok\n")
		onStandIns(preloaded(2, opener, module), vendor).With("LD_PRELOAD=").Succeed(t).Shows(t, "ok\n")
		behindAScript(2, opener, module).Succeed(t).Shows(t, "mpigo", "ok\n")

		tooEarly := preloaded(1, opener, module, "ask first")
		tooEarly.Run(t).Shows(t, "was loaded after an earlier MPI call had chosen the standard ABI; set MPIGO_ABI="+vendor)
	})
}

func TestStandardABIBothWays(t *testing.T) {
	t.Parallel()
	theirs := job.Peer(t, "mpich/lib/libmpi_abi.so.1")
	if theirs == "" {
		return
	}
	const source = "tests/c/preload/portable.c"
	onTheirs := job.Mpiexec(3, "--no-preload", job.Compile(t, source)).With("LD_LIBRARY_PATH=" + filepath.Dir(theirs))
	onTheirs.Isolated = true
	onTheirs.Succeed(t).Shows(t, "MPICH Version", "ok\n")

	program := filepath.Join(t.TempDir(), "portable")
	job.Command{Args: []string{job.Peer(t, "mpich/bin/mpicc_abi"), "-I" + job.Path("tests/c"), job.Path(source), "-o", program}}.With("MPICH_CC=cc").Succeed(t)
	runWatched(t, preloaded(3, program).With("LD_PRELOAD=")).Shows(t, "mpigo ", "standard ABI", "ok\n")
}

// The C library, and with it ours, is loaded before a deeper library asks for the Fortran one.
func TestEveryLibraryIsRedirected(t *testing.T) {
	eachVendor(t, func(t *testing.T, vendor string) {
		fortran := map[string]string{"mpich": "libmpichfort.so.12", "openmpi": "libmpi_mpifh.so.40"}[vendor]
		source := "tests/c/preload/module.c"
		inner := job.CompileWith(t, "mpicc."+vendor, source, "-shared", "-fPIC", "-Wl,--no-as-needed", "-l:"+fortran)
		outer := job.CompileWith(t, "cc", "tests/c/launch/serial.c", "-shared", "-fPIC", "-Wl,--no-as-needed", inner)
		program := job.CompileWith(t, "mpicc."+vendor, "tests/c/launch/fates.c", "-Wl,--no-as-needed", outer)
		r := behindAScript(1, "env", "LD_TRACE_LOADED_OBJECTS=1", program).Succeed(t)
		r.Shows(t, "/mpigo/"+vendor+"/")
		if strings.Contains(r.Stdout, "-gnu/"+fortran) {
			t.Errorf("the vendor's library was loaded:\n%s", r.Stdout)
		}
	})
}
