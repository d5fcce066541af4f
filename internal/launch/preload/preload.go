// Package preload arranges for a program that was built for another MPI to run on mpigo.
package preload

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"mpigo/internal/boot"
)

// A Mode says when mpigo's library is preloaded.
type Mode string

// The modes.
const (
	Auto   Mode = ""       // if the program was linked with another MPI; one that shows no MPI is redirected
	Always Mode = "always" // also for a script, whose programs cannot be seen
	Never  Mode = "never"
)

const standardSoname = "libmpi_abi.so.1"

// StandIns lists, for each vendor's ABI, the libraries that its programs are linked with. Under
// lib/mpigo/ each ABI has a folder with stand-ins of these names, for hosts that lack the vendor's.
var StandIns = map[string][]string{
	"mpich": {"libmpi.so.12", "libmpich.so.12", "libmpifort.so.12", "libmpichfort.so.12", "libmpicxx.so.12", "libmpichcxx.so.12"},
	"openmpi": {"libmpi.so.40", "libmpi_mpifh.so.40", "libmpi_usempif08.so.40", "libmpi_usempi_ignore_tkr.so.40",
		"libmpi_usempi.so.40", "libmpi_cxx.so.40"},
}

func vendorOf(soname string) string {
	for vendor, sonames := range StandIns {
		if slices.Contains(sonames, soname) {
			return vendor
		}
	}
	return ""
}

// Variables returns what to add to the environment in which a program will run in dir, with args after its name.
// lib is the folder of mpigo's libmpi.so.
func Variables(mode Mode, program string, args []string, dir, lib string, environ []string) ([]string, error) {
	if mode == Never {
		return nil, nil
	}
	ours, searched := filepath.Join(lib, "libmpi.so"), boot.Getenv(environ, "LD_LIBRARY_PATH")
	anotherMPI := func(l library) bool {
		return vendorOf(l.soname) != "" || l.soname == standardSoname && !sameFile(l.path, ours)
	}
	var libraries []library
	at, showsMPI := -1, false
	for _, candidate := range programsOf(program, args, dir, environ) {
		libraries = loadOrder(candidate, dir, lib, environ)
		at = slices.IndexFunc(libraries, anotherMPI)
		showsMPI = at >= 0 || slices.ContainsFunc(libraries, func(l library) bool { return l.soname == standardSoname })
		if showsMPI {
			break
		}
	}
	var variables []string
	if !showsMPI {
		variables = redirection(mode, lib, environ)
	}
	if at < 0 && mode == Auto && (showsMPI || variables != nil) {
		return variables, nil
	}
	if _, err := os.Stat(ours); err != nil && at < 0 && mode == Auto {
		return nil, nil // mpiexec has been copied without the library, as for Go programs
	} else if err != nil {
		return nil, fmt.Errorf("cannot preload mpigo: %w", err)
	}
	folders := filepath.SplitList(searched)
	for _, l := range libraries {
		folder := filepath.Join(lib, "mpigo", vendorOf(l.soname))
		if l.path == "" && vendorOf(l.soname) != "" && !slices.Contains(folders, folder) {
			folders = append(folders, folder)
		}
	}
	// LD_PRELOAD cannot hold a path with a space, but LD_LIBRARY_PATH can.
	nameable := func(path string) string {
		if !strings.Contains(path, " ") {
			return path
		}
		folders = append([]string{filepath.Dir(path)}, folders...)
		return filepath.Base(path)
	}
	var list []string
	for _, l := range libraries {
		if strings.HasPrefix(l.soname, "libasan.so") { // refuses to run unless it comes first
			list = append(list, nameable(l.path))
		}
	}
	for _, given := range preloads(environ) {
		if !sameFile(given, ours) {
			list = append(list, given)
		}
	}
	for _, l := range libraries[:max(at, 0)] { // behind the MPI library, a tool never saw a call
		if isTool(l.path) {
			list = append(list, nameable(l.path))
		}
	}
	variables = append(variables, "LD_PRELOAD="+strings.Join(append(list, nameable(ours)), ":"))
	if path := strings.Join(folders, ":"); path != searched {
		variables = append(variables, "LD_LIBRARY_PATH="+path)
	}
	return variables, nil
}

func preloads(environ []string) []string {
	return strings.FieldsFunc(boot.Getenv(environ, "LD_PRELOAD"), func(r rune) bool { return r == ':' || r == ' ' })
}

func sameFile(a, b string) bool {
	first, firstErr := os.Stat(a)
	second, secondErr := os.Stat(b)
	return firstErr == nil && secondErr == nil && os.SameFile(first, second)
}
