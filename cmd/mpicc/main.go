// Mpicc runs a compiler with what it takes to find mpigo's header and library.
// Called as mpicxx, it runs the C++ compiler.
package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"syscall"
)

func main() {
	if err := run(filepath.Base(os.Args[0]), os.Args[1:]); err != nil {
		fmt.Fprintln(os.Stderr, "mpigo:", err)
		os.Exit(1)
	}
}

func run(name string, args []string) error {
	self, err := os.Executable()
	if err != nil {
		return err
	}
	prefix, compiler := filepath.Dir(filepath.Dir(self)), "cc"
	if name == "mpicxx" {
		compiler = "c++"
	}
	command := slices.Concat([]string{compiler, "-I" + prefix + "/include"}, args)
	if !slices.ContainsFunc(args, func(arg string) bool { return arg == "-c" || arg == "-E" || arg == "-S" }) {
		command = append(command, "-L"+prefix+"/lib", "-Wl,-rpath,"+prefix+"/lib", "-lmpi_abi")
	}
	path, err := exec.LookPath(compiler)
	if err != nil {
		return err
	}
	return syscall.Exec(path, command, os.Environ())
}
