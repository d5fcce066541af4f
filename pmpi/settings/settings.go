// Package settings lists every MPIGO_* setting, for programs that do not contain the whole library.
package settings

import (
	"fmt"
	"strings"

	// A package's settings are declared when it is linked in.
	_ "mpigo/capi/abi"
	_ "mpigo/internal/file"
	_ "mpigo/internal/launch"
	_ "mpigo/internal/rma"
	"mpigo/internal/tool"
	_ "mpigo/pmpi/tracer"
)

// All returns the settings, by name.
func All() []*tool.Setting { return tool.Declared() }

// Values says in words what a setting may be set to.
func Values(s *tool.Setting) string {
	noun := "a number"
	switch s.Kind {
	case tool.Boolean:
		return "0 or 1"
	case tool.Choice:
		return strings.Join(s.Choices, ", ")
	case tool.Text:
		return "text"
	case tool.Bytes:
		noun = "bytes"
	}
	switch {
	case s.Max != 0:
		return fmt.Sprintf("%s, %s to %s", noun, number(s, s.Min), number(s, s.Max))
	case s.Min != 0:
		return fmt.Sprintf("%s, from %s", noun, number(s, s.Min))
	}
	return noun
}

func number(s *tool.Setting, n int) string {
	unit := ""
	for _, larger := range []string{"K", "M", "G"} {
		if s.Kind == tool.Bytes && n != 0 && n%1024 == 0 {
			n, unit = n/1024, larger
		}
	}
	return fmt.Sprint(n, unit)
}

// When says in words when a program may change a setting through MPI_T.
func When(s *tool.Setting) string {
	return map[tool.Scope]string{
		tool.AtStart: "before MPI_Init", tool.Local: "at any time", tool.AllEqual: "at any time, alike in all ranks", tool.Constant: "never",
	}[s.Scope]
}
