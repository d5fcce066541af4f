// Standins builds, under the folder given, the libraries that let a program start whose own MPI
// is not installed. They have that MPI's names and data objects; libmpi.so has the procedures.
package main

import (
	"cmp"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"mpigo/capi/abi"
	"mpigo/runtime/launch/preload"
)

func main() {
	for _, a := range []abi.ABI{abi.MPICH, abi.OpenMPI} {
		if err := build(filepath.Join(os.Args[1], a.String()), preload.StandIns[a.String()], source(a)); err != nil {
			fmt.Fprintln(os.Stderr, "standins:", err)
			os.Exit(1)
		}
	}
}

func build(folder string, sonames []string, source string) error {
	if err := cmp.Or(os.RemoveAll(folder), os.MkdirAll(folder, 0o777)); err != nil {
		return err
	}
	for _, soname := range sonames[1:] {
		if err := os.Symlink(sonames[0], filepath.Join(folder, soname)); err != nil {
			return err
		}
	}
	cc := exec.Command("cc", "-shared", "-fPIC", "-Wall", "-Wextra", "-Werror", "-Wl,-soname,"+sonames[0],
		"-x", "c", "-", "-o", filepath.Join(folder, sonames[0]))
	cc.Stdin, cc.Stderr = strings.NewReader(source), os.Stderr
	return cc.Run()
}

// source makes an object that is known by its address one byte long: the dynamic loader warns
// of one that is larger than the program's copy, but not of one that is smaller.
func source(a abi.ABI) string {
	definitions := map[string]string{}
	for _, s := range abi.Sentinels {
		if name := s.Symbols[a]; strings.Contains(s.Type, "function") {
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
		objects = strings.Fields("ompi_mpi_2cplex ompi_mpi_2dblcplex")
		// Open MPI 4's mpi.h makes every C++ program refer to these, whether it uses the C++ bindings or not.
		for name := range strings.FieldsSeq("_ZN3MPI3Win4FreeEv _ZN3MPI4CommC2Ev _ZN3MPI8Datatype4FreeEv ompi_mpi_cxx_op_intercept ompi_op_set_cxx_callback") {
			definitions[name] = `void NAME(void) { fputs("mpigo: NAME: the C++ bindings need Open MPI's libmpi_cxx\n", stderr); exit(1); }`
		}
		for name := range strings.FieldsSeq("argv_null argvs_null bottom errcodes_ignore in_place status_ignore statuses_ignore unweighted weights_empty") {
			objects = append(objects, "mpi_fortran_"+name+"_")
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
	b.WriteString("#include <stdio.h>\n#include <stdlib.h>\n")
	for _, name := range slices.Sorted(maps.Keys(definitions)) {
		fmt.Fprintln(&b, strings.ReplaceAll(definitions[name], "NAME", name))
	}
	return b.String()
}
