package main

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"mpigo/runtime/boot/pmi"
	"mpigo/runtime/launch"
	"mpigo/runtime/launch/agent"
	"mpigo/runtime/launch/place"
	"mpigo/runtime/tool"
)

// A commandLine is what the options have said so far.
type commandLine struct {
	plan     launch.Plan
	program  launch.Program // the one being read
	answer   string         // to print in place of running a job
	warnings []string

	environ   []string
	inherited []string // the part of environ that ranks get
	variables []string

	// An option for the job must win over a variable, which may be set further on, by -genv. So it waits here.
	parameters []func() error // from --mca
	deferred   []func() error

	defaultHosts []place.Host
	ownHosts     bool // the batch system's do not count
	defaultPath  string
	interfaces   string
	sequential   bool  // each entry of the hosts takes one rank
	rankMap      []int // the index of each rank's host
	rankFile     []place.RankLine
	physical     bool   // the rank file's numbers are the kernel's
	pidFile      string // or "-" or "+", for standard output or error

	tuneFiles  int // how many have been read
	configLine int // of the file of programs that is being read, or 0
}

func parse(args, environ []string) (*commandLine, error) {
	c := &commandLine{environ: environ, inherited: environ, plan: launch.Plan{HostTimeout: 30 * time.Second, Readers: []int{0}}}
	if slices.Equal(args, []string{pmi.AdoptionOption}) {
		err := c.complete()
		c.plan.AdoptsParent, c.plan.Timeout = true, 0
		return c, err
	}
	for {
		var err error
		before := len(c.plan.Programs)
		if args, err = c.readOptions(args); err != nil || c.answer != "" {
			return c, err
		}
		end := slices.Index(args, ":")
		if end < 0 {
			end = len(args)
		}
		if end > 0 {
			c.addProgram(args[:end])
		} else if len(c.plan.Programs) == before { // not even from a file
			return nil, errors.New("no program to run; write, for example, mpiexec -n 4 ./program, or see mpiexec --help")
		}
		if end == len(args) {
			return c, c.complete()
		}
		args = args[end+1:]
	}
}

func (c *commandLine) addProgram(args []string) {
	c.program.Args = args
	c.plan.Programs, c.program = append(c.plan.Programs, c.program), launch.Program{}
}

// readOptions returns the arguments from the program on. One dash is as good as two.
func (c *commandLine) readOptions(args []string) (rest []string, err error) {
	for len(args) > 0 && strings.HasPrefix(args[0], "-") && c.answer == "" && err == nil {
		if args[0] == "--" {
			return args[1:], nil
		}
		args, err = c.readOption(args)
	}
	return args, err
}

func (c *commandLine) readOption(args []string) (rest []string, err error) {
	typed, value, attached := strings.Cut(args[0], "=")
	if count := strings.TrimPrefix(strings.TrimPrefix(typed, "-np"), "-n"); count != "" && strings.Trim(count, "0123456789") == "" {
		typed, value, attached = "-n", count, true
	}
	if args = args[1:]; attached {
		args = append([]string{value}, args...)
	}
	o, isForJob := find(meaningOf(strings.TrimLeft(typed, "-"), args))
	if o == nil {
		return nil, fmt.Errorf("unknown option %s%s; see mpiexec --help", typed, tool.Suggest(typed, spellings()))
	}
	if o.apply == nil {
		return nil, fmt.Errorf("%s: %w", typed, refusal(o.help))
	}
	wanted := len(strings.Fields(o.operands))
	if o.operands == "NAME VALUE" && len(args) > 0 && strings.Contains(args[0], "=") {
		wanted = 1
	}
	switch {
	case attached && wanted == 0:
		return nil, fmt.Errorf("%s takes no value", typed)
	case len(args) < wanted:
		return nil, fmt.Errorf("%s must be followed by %s", typed, o.operands)
	}
	operands, where := args[:wanted], ""
	if isForJob && c.configLine > 0 {
		where = fmt.Sprintf("line %d of the file of programs: ", c.configLine)
	}
	apply := func() error {
		if err := o.apply(c, operands); err != nil {
			return fmt.Errorf("%s%s: %w", where, strings.Join(append([]string{typed}, operands...), " "), err)
		}
		return nil
	}
	if isForJob {
		c.deferred = append(c.deferred, apply)
		return args[wanted:], nil
	}
	return args[wanted:], apply()
}

// meaningOf tells apart the options that Open MPI and Intel MPI spell alike, by what follows them.
func meaningOf(name string, following []string) string {
	next := ""
	if len(following) > 0 {
		next = following[0]
	}
	switch name {
	case "s":
		if next == "all" || next == "none" || place.ParseCPUs(next) != nil {
			return "stdin"
		}
		return "preload-binary"
	case "tune":
		if file, err := os.Stat(next); strings.HasPrefix(next, "-") || err == nil && file.Mode()&0o111 != 0 {
			return "autotune"
		}
	}
	return name
}

// complete fills in what follows from the whole command line.
func (c *commandLine) complete() error {
	if err := c.readVariables(); err != nil {
		return err
	}
	for _, queue := range []*[]func() error{&c.parameters, &c.deferred} {
		for i := 0; i < len(*queue); i++ { // a file of parameters adds more
			if err := (*queue)[i](); err != nil {
				return err
			}
		}
	}
	plan := &c.plan
	if c.interfaces != "" {
		c.variables = append(c.variables, interfacesVariable+"="+c.interfaces)
	}
	plan.Env = agent.Override(c.inherited, c.variables)
	for i := range plan.Programs {
		program := &plan.Programs[i]
		program.Path = cmp.Or(program.Path, c.defaultPath)
		if program.Dir == "" && i > 0 {
			program.Dir = plan.Programs[0].Dir
		}
		if !filepath.IsAbs(program.Dir) {
			here, err := os.Getwd()
			if err != nil {
				return fmt.Errorf("the working folder is gone: %w", err)
			}
			program.Dir = filepath.Join(here, program.Dir)
		}
		if i == 0 && plan.Hosts == nil {
			plan.Hosts, program.Hosts = program.Hosts, nil
		}
	}
	if plan.Policy.Binding.Listed && plan.Policy.CPUSet == nil {
		return errors.New("--bind-to cpu-list:ordered needs a --cpu-list")
	}
	return c.completeHosts()
}
