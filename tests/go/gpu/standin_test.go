// Package gpu runs the tests of GPU buffers with a stand-in for the driver. make test-gpu runs them on a real GPU.
package gpu

import (
	"testing"
	"time"

	"mpigo/tests/job"
)

func withStandIn(env ...string) job.Command {
	return job.Command{Args: []string{job.Path("tests/gpu/run"), "standin"}, Env: env, Limit: 8 * time.Minute}
}

func TestWithAStandInDriver(t *testing.T) {
	withStandIn().Succeed(t).Shows(t, "ok   gpu/lifetimes.c", "ok   c/coll/every_form.c", " 0 failed")
}

// The tests above would prove nothing if their buffers could be reached without the driver.
func TestTheHostCannotTouchTheBuffers(t *testing.T) {
	withStandIn("MPIGO_CUDA=0", "ONLY=p2p/modes").Run(t).Shows(t, "FAIL c/p2p/modes.c", "cannot be accessed")
}
