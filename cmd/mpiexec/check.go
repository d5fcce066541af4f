package main

import (
	"errors"

	"mpigo/internal/check/finding"
)

func checkOptions() []option {
	return []option{
		{"--check -check_mpi -check-mpi", "", "look for mistakes in the program's use of MPI, and fail if there is one", (*commandLine).check},
		{"--check-ignore", "LIST", "check, but silence KIND, KIND:LIBRARY or all:LIBRARY, with commas between", (*commandLine).ignoreFindings},
		{"--check-sarif", "FILE", "check, and write the findings as SARIF too", (*commandLine).writeFindingsTo},
	}
}

func (c *commandLine) check([]string) error {
	return addVariable(&c.variables, []string{finding.CheckSetting.Variable(), "1"})
}

// ignoreFindings adds to what earlier options have silenced.
func (c *commandLine) ignoreFindings(operands []string) error {
	if _, err := finding.ParseRules(operands[0]); err != nil {
		return err
	}
	c.ignoredFindings += operands[0] + ","
	return errors.Join(c.check(nil), addVariable(&c.variables, []string{finding.IgnoreSetting.Variable(), c.ignoredFindings}))
}

func (c *commandLine) writeFindingsTo(operands []string) error {
	path, err := readOutputPath(operands[0], "findings.sarif")
	if err != nil {
		return err
	}
	return errors.Join(c.check(nil), addVariable(&c.variables, []string{finding.SARIFSetting.Variable(), path}))
}
