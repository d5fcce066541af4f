// Mpicc runs a compiler with what it takes to find mpigo's header, modules and libraries.
// The name that it is called by chooses the language: mpicxx for C++, mpifort for Fortran.
package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"

	"mpigo/internal/tool"
)

func main() {
	tool.IgnoreGoVariables()
	name := filepath.Base(os.Args[0])
	if err := run(name, os.Args[1:]); err != nil {
		fmt.Fprintf(os.Stderr, "%s: %v\n", name, err)
		os.Exit(1)
	}
}

func run(name string, args []string) error {
	self, err := os.Executable()
	if err != nil {
		return err
	}
	w := wrapper{name: name, language: languageOf(name), prefix: filepath.Dir(filepath.Dir(self)), getenv: os.Getenv}
	command, answer, err := w.plan(args)
	if err != nil {
		return err
	}
	if answer != "" {
		fmt.Println(answer)
	}
	if command == nil {
		return nil
	}
	path, err := exec.LookPath(command[0])
	if err != nil {
		return fmt.Errorf("the %s compiler %q was not found; install it, or name another in %s", w.language.name, command[0], w.language.variables[0])
	}
	if target, _ := filepath.EvalSymlinks(path); target == self {
		return fmt.Errorf("the compiler %q is this wrapper itself; name a real one in %s", command[0], w.language.variables[0])
	}
	return syscall.Exec(path, command, os.Environ())
}
