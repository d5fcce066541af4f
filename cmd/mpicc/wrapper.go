package main

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"mpigo/internal/tool"
)

type language struct {
	name      string
	compiler  string
	variables []string // that name another compiler; ours first, then those that other MPIs read
	option    string   // that does the same
	libraries []string
}

func languageOf(command string) language {
	switch {
	case strings.HasPrefix(command, "mpif"):
		return language{"Fortran", "gfortran", []string{"MPIGO_FC", "MPICH_FC", "OMPI_FC", "I_MPI_FC"}, "-fc=", []string{"mpifort_abi", "mpi_abi"}}
	case strings.HasPrefix(command, "mpicxx") || strings.HasPrefix(command, "mpic++") || strings.HasPrefix(command, "mpiCC"):
		return language{"C++", "c++", []string{"MPIGO_CXX", "MPICH_CXX", "OMPI_CXX", "I_MPI_CXX"}, "-cxx=", []string{"mpi_abi"}}
	}
	return language{"C", "cc", []string{"MPIGO_CC", "MPICH_CC", "OMPI_CC", "I_MPI_CC"}, "-cc=", []string{"mpi_abi"}}
}

type wrapper struct {
	name     string
	language language
	prefix   string // of the installed tree, found from this program's own place so that the tree can move
	getenv   func(string) string
}

const usage = `Usage: %[1]s [OPTION...] [COMPILER ARGUMENT...]
Compiles and links a %[2]s program against mpigo. Other arguments go to the compiler.

  -show, -showme            print the command and do not run it
  -compile-info, -link-info print the command that compiles, or links
  -showme:WHAT              print only: compile, link, command, incdirs, libdirs, libs or version
  %-25[3]s use another compiler, as %[4]s does
  --version, --help`

// plan returns what to print, and then what to run.
func (w wrapper) plan(args []string) (command []string, answer string, err error) {
	compiler, question, rest := w.language.compiler, "", []string(nil)
	for _, variable := range slices.Backward(w.language.variables) {
		compiler = cmp.Or(strings.TrimSpace(w.getenv(variable)), compiler)
	}
	for _, arg := range args {
		option := "-" + strings.TrimLeft(arg, "-")
		if other, ok := strings.CutPrefix(arg, w.language.option); ok && strings.TrimSpace(other) != "" {
			compiler = other
		} else if arg != "" && arg[0] == '-' && (strings.HasPrefix(option, "-showme") || slices.Contains(questions, option)) {
			question = strings.ReplaceAll(option[1:], "_", "-")
		} else {
			rest = append(rest, arg)
		}
	}
	program := strings.Fields(compiler)
	switch {
	case question != "":
		answer, err = w.answer(question, program, rest)
		return nil, answer, err
	case len(args) == 0 || slices.Equal(args, []string{"--help"}):
		return nil, fmt.Sprintf(usage, w.name, w.language.name, w.language.option+"COMPILER", w.language.variables[0]), nil
	case slices.Equal(rest, []string{"--version"}):
		// Build systems read the compiler's identity from the first line, so ours comes last.
		return slices.Concat([]string{"sh", "-c", `"$@" && echo "$0"`, w.version()}, program, rest), "", nil
	}
	return w.command(program, rest, links(rest)), "", nil
}

var questions = []string{"-show", "-compile-info", "-link-info", "-compile_info", "-link_info"}

func (w wrapper) version() string { return w.name + ": mpigo " + tool.Version + " (MPI 5.0)" }

func (w wrapper) answer(question string, program, rest []string) (string, error) {
	var words []string
	switch question {
	case "show", "showme":
		words = w.command(program, rest, rest == nil || links(rest))
	case "compile-info", "link-info":
		words = w.command(program, rest, question == "link-info")
	case "showme:compile":
		words = w.compileFlags()
	case "showme:link":
		words = w.linkFlags()
	case "showme:command":
		words = program
	case "showme:incdirs":
		words = []string{w.prefix + "/include"}
	case "showme:libdirs":
		words = []string{w.prefix + "/lib"}
	case "showme:libs":
		words = w.language.libraries
	case "showme:version":
		return w.version(), nil
	default:
		return "", fmt.Errorf("-%s is not an option; see %s --help", question, w.name)
	}
	return shellLine(words), nil
}

func (w wrapper) command(program, args []string, link bool) []string {
	command := slices.Concat(program, w.compileFlags())
	// FORTRAN 77 has no interfaces, so gfortran takes buffers of two types in one file for a mistake.
	if strings.HasPrefix(w.name, "mpif77") && strings.Contains(strings.Join(program, " "), "gfortran") {
		command = append(command, "-fallow-argument-mismatch")
	}
	command = append(command, args...)
	if link {
		command = append(command, w.linkFlags()...)
	}
	return command
}

func (w wrapper) compileFlags() []string { return []string{"-I" + w.prefix + "/include"} }

func (w wrapper) linkFlags() []string {
	flags := []string{"-L" + w.prefix + "/lib", "-Wl,-rpath," + w.prefix + "/lib"}
	for _, library := range w.language.libraries {
		flags = append(flags, "-l"+library)
	}
	return flags
}

// links reports whether the compiler would link: it has some input, and is not told to stop earlier.
func links(args []string) bool {
	stops := []string{"-c", "-E", "-S", "-M", "-MM", "-fsyntax-only"}
	isInput := func(arg string) bool {
		return arg == "-" || !strings.HasPrefix(arg, "-") || strings.HasPrefix(arg, "-l")
	}
	return slices.ContainsFunc(args, isInput) && !slices.ContainsFunc(args, func(arg string) bool { return slices.Contains(stops, arg) })
}

// shellLine quotes what a shell would split or expand. An option's letter stays outside the quotes, where CMake expects it.
func shellLine(words []string) string {
	escape := strings.NewReplacer(`\`, `\\`, `"`, `\"`, "$", `\$`, "`", "\\`")
	var line []string
	for _, word := range words {
		if word == "" || strings.ContainsAny(word, " \t\n\"'\\$`&|;<>()*?[]{}#~!") {
			lead := ""
			for _, option := range []string{"-I", "-L", "-Wl,"} {
				if strings.HasPrefix(word, option) {
					lead = option
				}
			}
			word = lead + `"` + escape.Replace(word[len(lead):]) + `"`
		}
		line = append(line, word)
	}
	return strings.Join(line, " ")
}
