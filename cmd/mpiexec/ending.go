package main

import (
	"cmp"
	"strings"
	"time"

	"mpigo/internal/boot"
	"mpigo/internal/launch/agent"
)

func timeoutOf(c *commandLine) *time.Duration { return &c.plan.Timeout }
func graceOf(c *commandLine) *time.Duration   { return &c.plan.Grace }

// readTimeout takes Hydra's -1 for no limit.
func readTimeout(text string) (time.Duration, error) {
	if text == "-1" {
		return 0, nil
	}
	return readDuration(text)
}

func (c *commandLine) faultTolerance(operands []string) error {
	on, err := readTruth(operands[0])
	if err != nil {
		_, err = choose("kind of fault tolerance", operands[0], "ulfm", "mpi", "no")
		on = true
	}
	c.setSurvival(on)
	return err
}

func (c *commandLine) setSurvival(on bool) { c.plan.Survive, c.plan.KeepGoing = on, on }

// shareSurvival makes the launcher and the ranks agree, whether an option or the variable has asked for it.
func (c *commandLine) shareSurvival() {
	name := boot.Survive.Variable()
	if on, _ := readTruth(boot.Getenv(agent.Override(c.inherited, c.variables), name)); on {
		c.setSurvival(true)
	} else if c.plan.Survive {
		c.variables = append(c.variables, name+"=1")
	}
}

// runtimeOptions reads Open MPI 5's list, such as "timeout=1:30:00,recoverable".
func (c *commandLine) runtimeOptions(operands []string) error {
	for entry := range strings.SplitSeq(operands[0], ",") {
		word, value, _ := strings.Cut(entry, "=")
		word, err := choose("runtime option", word, "timeout", "donotlaunch", "recoverable", "error-nonzero-status", "abort-nonzero-status",
			"show-progress", "notifyerrors", "spawn-timeout", "report-state-on-timeout", "get-stack-traces", "aggregate-help-messages",
			"fwd-environment", "default-exec-agent", "autorestart", "continuous", "max-restarts", "exec-agent", "output-proctable",
			"stop-on-exec", "stop-in-init", "stop-in-app", "report-child-jobs-separately")
		on, notTruth := readTruth(cmp.Or(value, "true"))
		switch o, _ := find(word); {
		case word == "timeout":
			c.plan.Timeout, err = readDuration(value)
		case word == "donotlaunch":
			c.plan.DryRun, err = on, notTruth
		case word == "recoverable":
			c.setSurvival(on)
			err = notTruth
		case strings.HasSuffix(word, "nonzero-status"):
			c.plan.KeepGoing, err = !on, notTruth
		case !on && notTruth == nil:
		case word == "autorestart":
			err = refusal(useRestart)
		case o != nil && o.apply == nil:
			err = refusal(o.help)
		}
		if err != nil {
			return err
		}
	}
	return nil
}
