package preload

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"mpigo/internal/boot"
)

// Redirect is the file under lib/mpigo/ that has the dynamic loader take a stand-in for any other MPI's library.
const Redirect = "redirect.so"

// auditPathLimit is the length from which the loader passes over an entry of LD_AUDIT, in silence.
const auditPathLimit = 255

// redirection returns the variables for a program that shows no MPI, such as a script: what it starts or opens later may
// have one. Preloading would give MPI's symbols to programs that have stubs of their own, and hide linked tools.
// It returns nil if the loader cannot be told.
func redirection(mode Mode, lib string, environ []string) []string {
	redirect := filepath.Join(lib, "mpigo", Redirect)
	if _, err := os.Stat(redirect); err != nil || len(redirect) >= auditPathLimit {
		return nil
	}
	audits := slices.DeleteFunc(filepath.SplitList(boot.Getenv(environ, "LD_AUDIT")), func(path string) bool {
		return path == "" || strings.HasSuffix(path, "/mpigo/"+Redirect)
	})
	variables := []string{"LD_AUDIT=" + strings.Join(append(audits, redirect), ":")}
	isOurs := func(path string) bool { return sameFile(path, filepath.Join(lib, "libmpi.so")) }
	if preloaded := mode == Always || slices.ContainsFunc(preloads(environ), isOurs); preloaded && boot.Getenv(environ, "MPI4PY_MPIABI") == "" {
		// mpi4py's wheels would find the standard ABI in the process, for which they have no module.
		variables = append(variables, "MPI4PY_MPIABI=mpich")
	}
	return variables
}
