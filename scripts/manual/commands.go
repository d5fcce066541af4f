package main

import (
	"fmt"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
)

var commands = []struct {
	name, summary string
	aliases       []string
}{
	{"mpicc", "compile and link C programs that use MPI", nil},
	{"mpicxx", "compile and link C++ programs that use MPI", []string{"mpic++", "mpiCC"}},
	{"mpifort", "compile and link Fortran programs that use MPI", []string{"mpif90", "mpif77"}},
	{"mpiexec", "start an MPI job", []string{"mpirun", "mpiexec.hydra"}},
	{"mpigo", "look inside mpigo and its jobs", nil},
}

func (m manual) addCommands(bin string) error {
	var names []string
	for _, c := range commands {
		names = append(names, c.name)
	}
	for i, c := range commands {
		p := m.add(c.name, 1, c.summary)
		help, err := helpOf(bin, c.name)
		if err != nil {
			return err
		}
		usage, description, _ := strings.Cut(help, "\n")
		p.section("SYNOPSIS")
		p.text(strings.TrimPrefix(usage, "Usage: "))
		p.section("DESCRIPTION")
		p.help(description)
		if c.name == "mpigo" {
			if err := p.subcommands(bin, description); err != nil {
				return err
			}
		}
		p.seeAlso(1, slices.Delete(slices.Clone(names), i, i+1))
		for _, alias := range c.aliases {
			m.alias(alias, c.name, 1)
		}
	}
	return nil
}

func helpOf(bin, name string, args ...string) (string, error) {
	help, err := exec.Command(filepath.Join(bin, name), append(args, "--help")...).Output()
	if err != nil {
		return "", fmt.Errorf("%s --help: %w", name, err)
	}
	return string(help), nil
}

func (p *page) subcommands(bin, list string) error {
	for line := range strings.Lines(list) {
		if strings.HasPrefix(line, "  ") {
			name := strings.Fields(line)[0]
			help, err := helpOf(bin, "mpigo", name)
			if err != nil {
				return err
			}
			p.section("MPIGO " + strings.ToUpper(name))
			p.help(help)
		}
	}
	return nil
}

// help sets a command's own text: its tables as they are, a line that ends in a colon as a heading.
func (p *page) help(text string) {
	for paragraph := range strings.SplitSeq(strings.Trim(text, "\n"), "\n\n") {
		if heading, rest, ok := strings.Cut(paragraph, ":\n"); ok && !strings.Contains(heading, "\n") {
			fmt.Fprintf(p, ".SS %s\n", escape(heading))
			paragraph = rest
		} else {
			p.WriteString(".sp\n")
		}
		p.verbatim(paragraph)
	}
}
