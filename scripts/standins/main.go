// Standins builds, under the folder given, the libraries that let a program start whose own MPI
// is not installed. They have that MPI's names and data objects; libmpi.so, in the folder above,
// has the procedures. It also builds capi/redirect, and runs in the project's root.
package main

import (
	"cmp"
	"debug/elf"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"mpigo/capi/abi"
	"mpigo/internal/launch/preload"
)

func main() {
	if err := run(os.Args[1]); err != nil {
		fmt.Fprintln(os.Stderr, "standins:", err)
		os.Exit(1)
	}
}

func run(folder string) error {
	ours := filepath.Join(folder, "..", "libmpi.so")
	exported, err := exports(ours)
	if err != nil {
		return err
	}
	for _, a := range []abi.ABI{abi.MPICH, abi.OpenMPI} {
		if err := build(filepath.Join(folder, a.String()), preload.StandIns[a.String()], source(a, exported), ours); err != nil {
			return err
		}
	}
	return buildRedirect(folder)
}

func exports(library string) (map[string]bool, error) {
	file, err := elf.Open(library)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	symbols, err := file.DynamicSymbols()
	names := map[string]bool{}
	for _, symbol := range symbols {
		names[symbol.Name] = symbol.Section != elf.SHN_UNDEF
	}
	return names, err
}

// build links a stand-in with our library, so that a program that opens it by name finds the procedures through it.
func build(folder string, sonames []string, source, ours string) error {
	if err := cmp.Or(os.RemoveAll(folder), os.MkdirAll(folder, 0o777)); err != nil {
		return err
	}
	for _, soname := range sonames[1:] {
		if err := os.Symlink(sonames[0], filepath.Join(folder, soname)); err != nil {
			return err
		}
	}
	cc := exec.Command("cc", "-shared", "-fPIC", "-Wall", "-Wextra", "-Werror", "-Wl,-soname,"+sonames[0],
		"-Wno-unused-parameter", "-x", "c", "-", "-x", "none", "-Wl,--no-as-needed,-rpath,$ORIGIN/../..", ours, "-Wl,--as-needed", "-ldl", "-o", filepath.Join(folder, sonames[0]))
	cc.Stdin, cc.Stderr = strings.NewReader(source), os.Stderr
	return cc.Run()
}

// inCxxLibrary passes a call on to Open MPI's own C++ library, which may come after the stand-in.
const inCxxLibrary = `void NAME(word a, word b, word c, word d, word e) {
	void (*next)(word, word, word, word, word) = dlsym(RTLD_NEXT, "NAME");
	if (!next) fputs("mpigo: NAME: the C++ bindings need Open MPI's libmpi_cxx\n", stderr), exit(1);
	next(a, b, c, d, e);
}`

// source makes an object that is known by its address one byte long: the dynamic loader warns
// of one that is larger than the program's copy, but not of one that is smaller.
func source(a abi.ABI, exported map[string]bool) string {
	definitions := fortranModules(a, exported)
	for _, s := range abi.Sentinels {
		name := s.Symbols[a]
		if strings.Contains(s.Type, "function") {
			definitions[name] = "int NAME(void) { return 0; }" // recognised by its address, and never called
		} else {
			definitions[name] = "static int NAME_target; void *NAME = &NAME_target;"
		}
	}
	for _, name := range []string{"MPI_F_STATUS_IGNORE", "MPI_F_STATUSES_IGNORE", "MPI_F08_STATUS_IGNORE", "MPI_F08_STATUSES_IGNORE"} {
		definitions[name] = "static int NAME_target[8]; void *NAME = NAME_target;"
	}
	objects := strings.Fields("MPIR_F08_MPI_BOTTOM MPIR_F08_MPI_IN_PLACE MPIR_F08_MPI_STATUS_IGNORE_OBJ MPIR_F08_MPI_STATUSES_IGNORE_OBJ")
	if a == abi.OpenMPI {
		objects = strings.Fields("ompi_mpi_2cplex ompi_mpi_2dblcplex ompi_mpi_real2 ompi_mpi_complex4 ompi_mpi_integer16 ompi_mpi_errors_throw_exceptions")
		// Open MPI's own C++ library refers to these, which stay zero as long as its C library is not initialised.
		for name := range strings.FieldsSeq("ompi_errcode_intern_lastused ompi_errcodes_intern ompi_registered_datareps") {
			definitions[name] = "word NAME[64];"
		}
		// Older releases of PETSc look in the library's version for the one that they were built with.
		definitions["ompi_version_string"] = `const char NAME[] = "3.0, v3.1, v4.0, v4.1 or v5.0";`
		// Open MPI 4's mpi.h makes every C++ program refer to these, whether it uses the C++ bindings or not.
		for name := range strings.FieldsSeq("_ZN3MPI3Win4FreeEv _ZN3MPI4CommC2Ev _ZN3MPI8Datatype4FreeEv ompi_mpi_cxx_op_intercept") {
			definitions[name] = inCxxLibrary
		}
		for _, t := range abi.HandleTypes {
			for _, h := range t.Handles {
				objects = append(objects, h.OpenMPI)
			}
		}
	}
	for _, name := range objects {
		definitions[name] = "char NAME __attribute__((aligned(64)));"
	}
	delete(definitions, "")
	var b strings.Builder
	b.WriteString("#define _GNU_SOURCE\n#include <dlfcn.h>\n#include <stdint.h>\n#include <stdio.h>\n#include <stdlib.h>\ntypedef uintptr_t word;\n")
	for _, name := range slices.Sorted(maps.Keys(definitions)) {
		fmt.Fprintln(&b, strings.ReplaceAll(definitions[name], "NAME", name))
	}
	return b.String()
}
