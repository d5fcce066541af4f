package tool

import (
	"os"
	"slices"
	"strings"
	"syscall"
)

// goVariables are those that Go's runtime obeys.
var goVariables = []string{"GODEBUG", "GOGC", "GOMAXPROCS", "GOMEMLIMIT", "GOTRACEBACK"}

const heldPrefix = "_MPIGO_HELD_"

// IgnoreGoVariables keeps a command from obeying variables that are meant for some other program,
// such as the one that it starts, which still gets them. It must come first in main: the runtime
// has read them by then, so the command starts again with them held back under other names.
func IgnoreGoVariables() {
	environ, found := os.Environ(), false
	for i, entry := range environ {
		name, value, _ := strings.Cut(entry, "=")
		if original, held := strings.CutPrefix(name, heldPrefix); held {
			os.Unsetenv(name)
			os.Setenv(original, value)
		} else if slices.Contains(goVariables, name) {
			environ[i], found = heldPrefix+entry, true
		}
	}
	if self, err := os.Executable(); found && err == nil {
		syscall.Exec(self, os.Args, environ) // if that fails, the command works as it is
	}
}
