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

	"mpigo/runtime/boot"
	"mpigo/runtime/boot/pmi"
	"mpigo/runtime/launch"
	"mpigo/runtime/launch/agent"
	"mpigo/runtime/tool"
)

// A commandLine is what the options have said so far.
type commandLine struct {
	plan    launch.Plan
	program launch.Program // the one being read
	answer  string         // to print in place of running a job

	environ   []string
	inherited []string // the part of environ that ranks get
	variables []string
	width     string // CPUs a rank, from -map-by
	spread    bool

	inConfigFile bool
}

func parse(args, environ []string) (*commandLine, error) {
	c := &commandLine{environ: environ, inherited: environ, plan: launch.Plan{HostTimeout: 30 * time.Second}}
	if err := c.readEnvironment(); err != nil {
		return nil, err
	}
	if slices.Equal(args, []string{pmi.AdoptionOption}) {
		c.plan.AdoptsParent, c.plan.Timeout = true, 0
		return c, c.complete()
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

// readEnvironment takes the defaults that MPICH's users set.
func (c *commandLine) readEnvironment() error {
	for variable, name := range map[string]string{"MPIEXEC_TIMEOUT": "timeout", "MPIEXEC_UNIVERSE_SIZE": "usize"} {
		if value := boot.Getenv(c.environ, variable); value != "" {
			if err := find(name).apply(c, []string{value}); err != nil {
				return fmt.Errorf("%s=%s: %w", variable, value, err)
			}
		}
	}
	return nil
}

// readOptions returns the arguments from the program on. One dash is as good as two.
func (c *commandLine) readOptions(args []string) ([]string, error) {
	for len(args) > 0 && strings.HasPrefix(args[0], "-") && c.answer == "" {
		if args[0] == "--" {
			return args[1:], nil
		}
		typed, value, attached := strings.Cut(args[0], "=")
		if count := strings.TrimPrefix(strings.TrimPrefix(typed, "-np"), "-n"); count != "" && strings.Trim(count, "0123456789") == "" {
			typed, value, attached = "-n", count, true
		}
		o := find(strings.TrimLeft(typed, "-"))
		if o == nil {
			return nil, fmt.Errorf("unknown option %s%s; see mpiexec --help", typed, tool.Suggest(typed, spellings()))
		}
		wanted := len(strings.Fields(o.operands))
		if args = args[1:]; attached && wanted == 0 {
			return nil, fmt.Errorf("%s takes no value", typed)
		} else if attached {
			args = append([]string{value}, args...)
		}
		if o.operands == "NAME VALUE" && len(args) > 0 && strings.Contains(args[0], "=") {
			wanted = 1
		}
		if len(args) < wanted {
			return nil, fmt.Errorf("%s must be followed by %s", typed, o.operands)
		}
		if err := o.apply(c, args[:wanted]); err != nil {
			return nil, fmt.Errorf("%s %s: %w", typed, strings.Join(args[:wanted], " "), err)
		}
		args = args[wanted:]
	}
	return args, nil
}

// complete fills in what follows from the whole command line.
func (c *commandLine) complete() error {
	plan := &c.plan
	plan.Env = agent.Override(c.inherited, c.variables)
	if c.width != "" && plan.Binding != "none" {
		plan.Binding = cmp.Or(plan.Binding, "core") + ":" + c.width
	}
	if c.spread {
		plan.Binding += ":spread"
	}
	for i := range plan.Programs {
		program := &plan.Programs[i]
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
	return plan.UseAllocation(c.environ)
}
