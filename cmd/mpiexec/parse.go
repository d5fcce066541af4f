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

	"mpigo/internal/boot/pmi"
	"mpigo/internal/launch"
	"mpigo/internal/launch/agent"
	"mpigo/internal/launch/place"
	"mpigo/internal/tool"
)

// A commandLine is what the options have said so far.
type commandLine struct {
	ignoredFindings string // by the options so far

	plan     launch.Plan
	program  launch.Program // the one being read
	hostList string         // what its -host options have said
	answer   string         // to print in place of running a job
	warnings []string

	environ   []string
	inherited []string // the part of environ that ranks get
	variables []string

	listDelimiter string // between the variables of mca_base_env_list

	// An option for the job must win over a variable, which may be set further on, by -genv. So it waits here.
	parameters []func() error // from --mca
	deferred   []func() error
	given      map[string]jobOption // the last use of each such option, by its spellings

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

// A jobOption is an option for the whole job as it was typed, before the program of this index.
type jobOption struct {
	typed    string
	operands []string
	program  int
}

func parse(args, environ []string) (*commandLine, error) {
	c := &commandLine{environ: environ, inherited: environ, given: map[string]jobOption{},
		plan: launch.Plan{HostTimeout: 30 * time.Second, Readers: []int{0}}}
	if slices.Equal(args, []string{pmi.AdoptionOption}) {
		err := c.complete()
		c.plan.AdoptsParent, c.plan.Timeout = true, 0
		return c, err
	}
	if err := c.readPrograms(args); err != nil || c.answer != "" {
		return c, err
	}
	if c.plan.Programs == nil {
		return nil, errNoProgram
	}
	return c, c.complete()
}

var errNoProgram = errors.New("no program to run; write, for example, mpiexec -n 4 ./program, or see mpiexec --help")

// readPrograms reads programs, each after its options, with colons between them. A colon may end the list, as loops in scripts leave it.
func (c *commandLine) readPrograms(args []string) (err error) {
	for len(args) > 0 {
		before := len(c.plan.Programs)
		args, err = c.readOptions(args)
		if err != nil || c.answer != "" {
			return err
		}
		end := slices.Index(args, ":")
		if end < 0 {
			end = len(args)
		}
		if end > 0 {
			c.addProgram(args[:end])
		} else if len(c.plan.Programs) == before { // not even from a file
			return errNoProgram
		}
		args = args[min(end+1, len(args)):]
	}
	return nil
}

func (c *commandLine) addProgram(args []string) {
	c.program.Args, c.hostList = args, ""
	c.plan.Programs = append(c.plan.Programs, c.program)
	c.program = launch.Program{}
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
	args = args[1:]
	if attached {
		args = append([]string{value}, args...)
	}
	o, isForJob := find(meaningOf(strings.TrimLeft(typed, "-"), args))
	if o == nil {
		o, isForJob = find(expand(typed))
	}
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
		c.noteReplaced(o, jobOption{typed, operands, len(c.plan.Programs)})
		c.deferred = append(c.deferred, apply)
		return args[wanted:], nil
	}
	return args[wanted:], apply()
}

// noteReplaced warns of an option for the job that two programs give differently, since only the last counts.
func (c *commandLine) noteReplaced(o *option, use jobOption) {
	if last, ok := c.given[o.names]; ok && last.program != use.program && !slices.Equal(last.operands, use.operands) {
		c.warnings = append(c.warnings, fmt.Sprintf("%s %s is ignored: the option is for the whole job, and %s %s follows",
			last.typed, strings.Join(last.operands, " "), use.typed, strings.Join(use.operands, " ")))
	}
	c.given[o.names] = use
}

// expand returns the name of the only option that starts as typed, with two dashes, or "". Open MPI 5 takes its options so.
func expand(typed string) string {
	started := slices.DeleteFunc(spellings(), func(spelling string) bool { return !strings.HasPrefix(spelling, typed) })
	if !strings.HasPrefix(typed, "--") || len(started) != 1 {
		return ""
	}
	return started[0][2:]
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
	c.variables = append(c.variables, c.program.Env...) // of options that no program follows, as after a file of programs
	if c.interfaces != "" {
		c.variables = append(c.variables, interfacesVariable+"="+c.interfaces)
	}
	c.shareSurvival()
	plan.Env = agent.Override(c.inherited, c.variables)
	for i := range plan.Programs {
		program := &plan.Programs[i]
		program.Path = cmp.Or(program.Path, c.defaultPath)
		program.Withheld = slices.DeleteFunc(program.Withheld, func(variable string) bool { return slices.Contains(c.variables, variable) })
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
