// Mpigo looks inside the library and its jobs. Each subcommand has a file of its own.
package main

import (
	"bufio"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"mpigo/internal/tool"
)

// A command is one subcommand.
type command struct {
	name, operands, summary string
	// prepare declares the command's options and returns what runs once they have been read.
	prepare func(options *flag.FlagSet) action
}

// An action does a command's work. What it writes is buffered until it returns.
type action func(out io.Writer, operands []string) error

// commands grows only while the package initialises.
var commands []command

func register(c command) bool {
	commands = append(commands, c)
	return true
}

// A usageError is a mistake in the command line. It has an exit status of its own.
type usageError struct{ error }

func misuse(format string, args ...any) error { return usageError{fmt.Errorf(format, args...)} }

func main() {
	tool.IgnoreGoVariables()
	out := bufio.NewWriter(os.Stdout)
	err := run(out, os.Args[1:])
	err = errors.Join(err, out.Flush())
	if err == nil {
		return
	}
	fmt.Fprintln(os.Stderr, "mpigo:", err)
	if _, ok := errors.AsType[usageError](err); ok {
		os.Exit(2)
	}
	os.Exit(1)
}

func run(out io.Writer, args []string) error {
	if len(args) == 0 {
		args = []string{"help"}
	}
	switch strings.TrimLeft(args[0], "-") {
	case "version", "V":
		fmt.Fprintln(out, "mpigo", tool.Version)
		return nil
	case "help", "h":
		if len(args) == 1 {
			printCommands(out)
			return nil
		}
		args = []string{args[1], "--help"}
	}
	var names []string
	for _, c := range commands {
		names = append(names, c.name)
		if c.name == args[0] {
			return c.run(out, args[1:])
		}
	}
	return misuse("no command %q%s; see mpigo --help", args[0], tool.Suggest(args[0], names))
}

func printCommands(out io.Writer) {
	fmt.Fprint(out, "Usage: mpigo COMMAND [OPTIONS]\nLooks inside mpigo and its jobs.\n\n")
	for _, c := range slices.SortedFunc(slices.Values(commands), func(a, b command) int { return strings.Compare(a.name, b.name) }) {
		fmt.Fprintf(out, "  %-10s %s\n", c.name, c.summary)
	}
	fmt.Fprint(out, "\nmpigo COMMAND --help describes a command; mpigo --version prints the version.\n")
}

// run takes options before, between and after the operands.
func (c command) run(out io.Writer, args []string) error {
	options := flag.NewFlagSet(c.name, flag.ContinueOnError)
	options.SetOutput(io.Discard)
	act := c.prepare(options)
	var operands []string
	for len(args) > 0 {
		if err := options.Parse(args); errors.Is(err, flag.ErrHelp) {
			c.printUsage(out, options)
			return nil
		} else if err != nil {
			return misuse("%w; see mpigo %s --help", err, c.name)
		}
		args = options.Args()
		if len(args) > 0 {
			operands = append(operands, args[0])
			args = args[1:]
		}
	}
	return act(out, operands)
}

func (c command) printUsage(out io.Writer, options *flag.FlagSet) {
	fmt.Fprintf(out, "Usage: mpigo %s [OPTIONS] %s\n%s\n\n", c.name, c.operands, c.summary)
	options.VisitAll(func(f *flag.Flag) {
		operand, help := flag.UnquoteUsage(f)
		fmt.Fprintf(out, "  %-18s%s\n", "--"+f.Name+" "+operand, help)
	})
}
