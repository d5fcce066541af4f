package preload

import (
	"debug/elf"
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"

	"mpigo/tests/job"
)

type reason struct {
	names *regexp.Regexp
	why   string
}

func because(why string, patterns ...string) reason {
	return reason{regexp.MustCompile(`^(` + strings.Join(patterns, "|") + `)$`), why}
}

func reasonFor(name string, reasons []reason) string {
	if i := slices.IndexFunc(reasons, func(r reason) bool { return r.names.MatchString(name) }); i >= 0 {
		return reasons[i].why
	}
	return ""
}

// harmless lists the functions that a program may take from its own MPI.
var harmless = []reason{
	because("a predefined callback: we know it by its address, and called directly it only copies its arguments",
		`MPIR_Dup_fn`, `OMPI_C_MPI_\w+_FN`, `mpi_conversion_fn_null_f`),
	because("the C++ bindings, which call C procedures; TestVendorsBindingsCallOnlyUs shows whose",
		`_Z\w+`, `ompi_mpi_cxx_\w+`, `MPIR_(Grequest_c|C)all_\w+`, `MPIR_\w+_attr_cxx_proxy`),
	because("Open MPI's mpi_f08, which calls ompi_*_f; TestVendorsBindingsCallOnlyUs shows whose", `p?mpix?_\w+_f08_`),
	because("Fortran for an extension: it converts handles with C procedures and calls the C name, all of which are ours",
		`(?i:p?mpixr?_\w+_)`, `p?mpix_[a-z_]+`, `P?MPIX_[A-Z_]+`, `ompix_comm_\w+_f`, `(?i:p?mpi_[a-z]+_(to|from)int_*)`, `pmpir_delete_error_\w+_f08_`),
	because("a procedure of a Fortran module: a comparison, a copy, a size or a predefined callback", `__p?mpi\w*_MOD_\w+`, `p?mpi\w*_mp_\w+_`, `p?mpi\w*\._`),
	because("Intel's takes the address from a descriptor and calls MPI_Free_mem", `pmpir_free_mem_f08_`),
	because("it returns a constant", `(?i:p?mpi_sizeof\w*)`),
	because("arithmetic, or a call of MPI_Wtime or MPI_Wtick", `(?i:mpi_(aint_add|aint_diff|wtime|wtick)_f90_*)`),
}

// private lists the functions that only a vendor's own code calls, after an MPI_Init that never runs.
var private = []reason{
	because("no header or module of Open MPI names these spellings", `P?MPIX?_[A-Z][a-z0-9_]*_f(08)?`),
	because("Open MPI's inner parts; mpi.h declares none", `p?ompit?_\w+`, `mca_\w+`, `opal_\w+`, `mpiext_\w+`, `OMPI_TEST_FORTRAN_CONSTANTS`),
	because("inner parts of MPICH, Intel MPI and ROMIO; mpi.h declares none", `P?MPI(R|I|DI|O|OI|U)_\w+`, `mpirinit\w+`, `__I_MPI_.+`, `impi_\w+`, `mpi[ir]_\w+_f08_proxy`),
	because("Intel MPI's waiting loop calls it", `P?I_MPI_PW_Sched_yield`),
}

type symbols struct{ functions, data, imports map[string]bool }

var symbolsByPath sync.Map

func symbolsOf(t *testing.T, path string) symbols {
	if known, ok := symbolsByPath.Load(path); ok {
		return known.(symbols)
	}
	file, err := elf.Open(path)
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	list, err := file.DynamicSymbols()
	if err != nil {
		t.Fatal(err)
	}
	s := symbols{map[string]bool{}, map[string]bool{}, map[string]bool{}}
	for _, symbol := range list {
		switch {
		case symbol.Section == elf.SHN_UNDEF:
			s.imports[symbol.Name] = true
		case elf.ST_TYPE(symbol.Info) == elf.STT_OBJECT || elf.ST_TYPE(symbol.Info) == elf.STT_TLS:
			s.data[symbol.Name] = true
		default:
			s.functions[symbol.Name] = true
		}
	}
	symbolsByPath.Store(path, s)
	return s
}

// Data runs no code. We compare its address, or read it.
func isData(t *testing.T, library, name string) bool { return symbolsOf(t, library).data[name] }

// installations returns the libraries of each MPI on this machine.
func installations(t *testing.T) map[string][]string {
	system := filepath.Join("/usr/lib", strings.TrimSpace(job.Command{Args: []string{"cc", "-print-multiarch"}}.Succeed(t).Stdout))
	patterns := map[string]string{"Debian's MPICH": system + "/libmpich*.so.12", "Debian's Open MPI": system + "/libmpi*.so.40"}
	for _, name := range []string{"mpich", "openmpi", "intel"} {
		if lib := job.Peer(t, name+"/lib"); lib != "" {
			patterns["peer "+name] = lib + "/libmpi*.so.*"
		}
	}
	found := map[string][]string{}
	for name, pattern := range patterns {
		paths, _ := filepath.Glob(pattern)
		found[name] = slices.DeleteFunc(paths, func(p string) bool { return !vendorsLibrary.MatchString(p) })
		if len(found[name]) < 3 {
			t.Fatalf("%s has only the libraries %q", name, found[name])
		}
	}
	return found
}

func TestEveryVendorsNameIsOursOrHarmless(t *testing.T) {
	t.Parallel()
	exported, reasons := symbolsOf(t, ours).functions, slices.Concat(harmless, private)
	bare := symbolsOf(t, job.Path("build/lib/libmpifort_abi.so.1")).functions
	for name, libraries := range installations(t) {
		counts := map[string]int{}
		for _, library := range libraries {
			for _, function := range slices.Sorted(maps.Keys(symbolsOf(t, library).functions)) {
				if exported[function] {
					counts["ours"]++
				} else if bare[function] {
					counts["ours, in libmpifort_abi: a Fortran spelling that a C program may use for itself"]++
				} else if !strings.Contains(strings.ToLower(function), "mpi") {
					counts["not named as a part of MPI"]++
				} else if why := reasonFor(function, reasons); why != "" {
					counts[why]++
				} else {
					t.Errorf("%s would reach %s", function, library)
				}
			}
		}
		for _, why := range slices.Sorted(maps.Keys(counts)) {
			t.Logf("%s: %5d: %s", name, counts[why], why)
		}
	}
}

// The C++ libraries and Open MPI's mpi_f08 stay in use, so what they take from the vendor's other libraries must be ours.
func TestVendorsBindingsCallOnlyUs(t *testing.T) {
	t.Parallel()
	exported, inUse := symbolsOf(t, ours).functions, regexp.MustCompile(`cxx|usempi`)
	allowed := []reason{because("Fortran for an extension, as in the list of harmless names", `ompix_comm_\w+_f`)}
	for _, libraries := range installations(t) {
		for _, library := range libraries {
			if !inUse.MatchString(filepath.Base(library)) {
				continue
			}
			for name := range symbolsOf(t, library).imports {
				theirs := slices.ContainsFunc(libraries, func(other string) bool { return symbolsOf(t, other).functions[name] })
				if theirs && !exported[name] && reasonFor(name, allowed) == "" {
					t.Errorf("%s calls its vendor's %s", library, name)
				}
			}
		}
	}
}

// PETSc aborts if it finds both of the first two, and mpi4py takes the third to mean Open MPI.
func TestWeLookLikeNoVendor(t *testing.T) {
	t.Parallel()
	s := symbolsOf(t, ours)
	for _, name := range []string{"ompi_mpi_init", "MPID_Abort", "ompi_mpi_comm_self", "MPI_UNWEIGHTED", "MPI_F_STATUS_IGNORE", "MPIR_Dup_fn"} {
		if s.functions[name] || s.data[name] {
			t.Errorf("libmpi.so defines %s", name)
		}
	}
}
