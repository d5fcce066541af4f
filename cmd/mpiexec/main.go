// Mpiexec starts an MPI job. It takes the options of the launchers of Open MPI, MPICH and Intel MPI.
package main

import (
	"fmt"
	"os"

	"mpigo/internal/launch/agent"
	"mpigo/internal/launch/wire"
	"mpigo/internal/tool"
)

const usageStatus = 2

func main() {
	tool.IgnoreGoVariables()
	if len(os.Args) >= 2 && os.Args[1] == wire.AgentOption {
		agent.Serve(os.Args[2:])
	}
	c, err := parse(os.Args[1:], os.Environ())
	if err == nil {
		err = reportPid(c.pidFile)
	}
	switch {
	case err != nil:
		fmt.Fprintln(os.Stderr, "mpiexec:", err)
		os.Exit(usageStatus)
	case c.answer != "":
		fmt.Print(c.answer)
	default:
		for _, warning := range c.warnings {
			fmt.Fprintln(os.Stderr, "mpiexec:", warning)
		}
		os.Exit(runTraced(c.plan))
	}
}
