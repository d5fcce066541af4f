package broken

import (
	"strings"
	"testing"

	"mpigo/tests/job"
)

func TestCrashesAndErrorsNameTheirLines(t *testing.T) {
	t.Parallel()
	crash := compile(t, "crash.c")
	const segv = "mpigo: rank 1: SIGSEGV (segmentation fault) at address 0x"
	for scene, c := range map[string]struct {
		status int
		texts  []string
	}{
		"segv":     {139, []string{segv + "0\n  #0  scribble @scribble\n  #1  main @main\n", "was killed by SIGSEGV"}},
		"assert":   {134, []string{"mpigo: rank 1: SIGABRT", " main @assert\n", "was killed by SIGABRT"}},
		"overflow": {139, []string{segv, "#9  descend @descend\n"}},
		"operation": {139, []string{
			"#1  scribbling_sum @operation\n", " main @reduce\n",
		}},
		"truncate": {15, []string{"mpigo: rank 1: MPI_Recv @truncate: message of 8 bytes from rank 0 (tag 7) does not fit the 4-byte buffer"}},
		"buffer":   {1, []string{"mpigo: rank 1: MPI_Recv @buffer: ", "0x1000", "MPI_ERR_BUFFER"}},
	} {
		each(t, scene, func(t *testing.T) {
			crash.on(2, scene, "").Run(t).EndedWith(t, c.status, crash.expand(t, c.texts...)...)
		})
	}
	each(t, "handled", func(t *testing.T) {
		r := crash.on(2, "handled", "").Run(t)
		r.EndedWith(t, 42)
		if strings.Contains(r.Stderr, "#0") {
			t.Errorf("the program handles the signal, yet:\n%s", r.Stderr)
		}
	})
	each(t, "without the mpigo command", func(t *testing.T) {
		alone := "LD_PRELOAD=" + publicCopy(t, "lib/libmpi.so") + "/lib/libmpi.so"
		job.Command{Args: []string{crash.path, "segv"}}.With(alone).Run(t).EndedWith(t, -1, "SIGSEGV", "#0  ? ("+crash.path+"+0x", "__libc_start_main")
		job.Command{Args: []string{crash.path, "truncate"}}.With(alone).Run(t).EndedWith(t, 15, "mpigo: rank 0: MPI_Recv: message of 8 bytes")
	})
}

func TestNamesOfCxxAreDemangled(t *testing.T) {
	t.Parallel()
	p := compile(t, "crash.cpp")
	p.on(1, "", "").Run(t).EndedWith(t, 134, p.expand(t, " mesh::Grid<double>::refine @throw\n")...)
}
