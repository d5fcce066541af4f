package launch

import (
	"strings"
	"testing"

	"mpigo/tests/job"
)

func under(launcher string, args ...string) job.Command {
	return job.Command{Args: append(strings.Fields(launcher), args...)}
}

func TestOtherLaunchers(t *testing.T) {
	t.Parallel()
	program := fates(t)
	for _, launcher := range []string{
		"mpiexec.mpich -n 3",
		"mpiexec.mpich -pmi-port -n 3",
		"mpiexec.openmpi --allow-run-as-root --oversubscribe -n 3",
	} {
		isolated(under(launcher, program).With("MPIGO_DEBUG=4")).Succeed(t).Shows(t, "3 ranks agree", "MPI startup(): 2 ")
		isolated(under(launcher, program, "abort")).Run(t).EndedWith(t, 7)
	}
}

func TestALauncherThatWeCannotTalkTo(t *testing.T) {
	t.Parallel()
	program := fates(t)
	for env, text := range map[string]string{
		"OMPI_COMM_WORLD_SIZE=2":                                     "offers neither PMI nor PMIx; use mpigo's mpiexec",
		"PMI_FD=77 PMI_RANK=0 PMI_SIZE=2":                            "PMI_FD=77 is not open",
		"PMI_PORT=127.0.0.1:9 PMI_ID=0":                              "cannot reach the launcher at PMI_PORT=127.0.0.1:9",
		"PMIX_NAMESPACE=x PMIX_RANK=0 MPIGO_PMIX_LIBRARY=missing.so": "missing.so",
		"PMIX_NAMESPACE=x PMIX_RANK=0":                               "PMIx",
	} {
		r := isolated(under("env "+env, program)).Run(t)
		r.Shows(t, text)
		if r.Status == 0 {
			t.Errorf("with %s it ran: %s", env, r.Stdout)
		}
	}
}
