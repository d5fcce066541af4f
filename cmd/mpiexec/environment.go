package main

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"mpigo/internal/boot"
	"mpigo/internal/launch/agent"
)

// addVariable takes NAME and VALUE, or NAME=VALUE.
func addVariable(variables *[]string, operands []string) error {
	variable := strings.Join(operands, "=")
	if strings.HasPrefix(variable, "=") {
		return errors.New("the variable has no name")
	}
	*variables = append(*variables, variable)
	return nil
}

// isNamed reports whether a variable has one of these names, each of which may end in *.
func isNamed(variable string, names []string) bool {
	own, _, _ := strings.Cut(variable, "=")
	return slices.ContainsFunc(names, func(name string) bool {
		start, open := strings.CutSuffix(name, "*")
		return own == name || open && strings.HasPrefix(own, start)
	})
}

func (c *commandLine) named(names []string) []string {
	return slices.DeleteFunc(slices.Clone(c.environ), func(variable string) bool { return !isNamed(variable, names) })
}

// export takes -x. As in Open MPI 5, the first program's are the job's, and a later program's are its own.
func (c *commandLine) export(operands []string) error {
	name, _, _ := strings.Cut(operands[0], "=")
	if c.plan.Programs == nil || isForLauncher(name) {
		return c.exportTo(&c.variables, operands[0])
	}
	return c.exportTo(&c.program.Env, operands[0])
}

func (c *commandLine) exportTo(variables *[]string, entry string) error {
	if !strings.Contains(entry, "=") {
		*variables = append(*variables, c.named([]string{entry})...)
		return nil
	}
	return addVariable(variables, []string{entry})
}

func (c *commandLine) exportList(operands []string) error {
	for entry := range strings.SplitSeq(operands[0], cmp.Or(c.listDelimiter, ";")) {
		if err := c.exportTo(&c.variables, entry); err != nil {
			return err
		}
	}
	return nil
}

func (c *commandLine) inheritOnly(operands []string) error {
	c.inherited = nil
	c.variables = append(c.named(strings.Split(operands[0], ",")), c.variables...)
	return nil
}

func (c *commandLine) inheritOnlyHere(operands []string) error {
	c.program.Withheld = slices.Clone(c.environ)
	c.program.Env = append(c.named(strings.Split(operands[0], ",")), c.program.Env...)
	return nil
}

func (c *commandLine) withhold(operands []string) error {
	names := strings.Split(operands[0], ",")
	c.inherited = slices.DeleteFunc(slices.Clone(c.inherited), func(variable string) bool { return isNamed(variable, names) })
	return nil
}

func (c *commandLine) inheritance(operands []string) error {
	if strings.EqualFold(operands[0], "none") {
		c.inherited = nil
	}
	return nil
}

// extend takes a name with its separator in brackets, such as PATH[:], and a text.
func extend(inFront bool) action {
	return func(c *commandLine, operands []string) error {
		name, separator, given := strings.Cut(strings.TrimSuffix(operands[0], "]"), "[")
		if !given {
			separator = ":"
		}
		value := operands[1]
		switch old := boot.Getenv(agent.Override(c.inherited, c.variables), name); {
		case old == "":
		case inFront:
			value += separator + old
		default:
			value = old + separator + value
		}
		return addVariable(&c.variables, []string{name, value})
	}
}
