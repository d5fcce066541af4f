package preload

import (
	"path/filepath"
	"slices"

	"mpigo/internal/boot"
)

// wrappers are the commands that run a program named among their arguments. Any other
// command's arguments are data, whose loader must not be run.
var wrappers = []string{"chrt", "env", "gdb", "hwloc-bind", "ionice", "ltrace", "nice", "nohup", "numactl", "perf",
	"setarch", "stdbuf", "strace", "taskset", "time", "timeout", "valgrind"}

// programsOf returns the programs that a command may turn out to run.
func programsOf(program string, args []string, dir string, environ []string) (programs []string) {
	if !slices.Contains(wrappers, filepath.Base(program)) {
		return []string{program}
	}
	for _, arg := range args {
		if found, err := boot.FindProgram(arg, dir, boot.Getenv(environ, "PATH")); err == nil {
			programs = append(programs, found)
			if filepath.Base(arg) != arg && !slices.Contains(wrappers, filepath.Base(arg)) {
				break // a path is no option or subcommand, so what follows it are the program's own arguments
			}
		}
	}
	return append(programs, program)
}
