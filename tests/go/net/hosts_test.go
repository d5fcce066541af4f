package net

import (
	"strings"
	"testing"

	"mpigo/tests/job"
)

// onTwoHosts runs a script of testdata/two-hosts, in which $1 is mpiexec and $2 the program.
func onTwoHosts(environment, script, program string) job.Command {
	return job.Command{Args: []string{job.Path("tests/go/net/testdata/two-hosts"), script, job.Path("build/bin/mpiexec"), program},
		Env: strings.Fields(environment), Isolated: true}
}

const acrossHosts = `"$1" -launcher-exec "$REMOTE_SHELL" -hosts near,far `

func TestTheAddressThatWorksIsFound(t *testing.T) {
	t.Parallel()
	program := traffic(t)
	for environment, text := range map[string]string{
		"":                           " at 10.77.0.",
		"MPIGO_INTERFACES=fd77::/64": " at [fd77::",
		"MPIGO_PROVIDER=ofi FI_PROVIDER=tcp MPIGO_INTERFACES=^dead*": " on eth0)",
	} {
		onTwoHosts(environment+" MPIGO_PROVIDER_LOG=info", acrossHosts+`"$2" small`, program).Succeed(t).Shows(t, text, "ok\n")
	}
}

// The launcher's own channel stays up in these, so the provider has to notice.
func TestAHostOutOfReachIsNamed(t *testing.T) {
	t.Parallel()
	program := traffic(t)
	const cut = ` "nsenter -t $FAR -n ip addr flush dev eth0"`
	for name, c := range map[string]struct{ environment, args string }{
		"never reached":    {"MPIGO_INTERFACES=dead0", "small"},
		"never on ofi":     {"MPIGO_INTERFACES=eth0,dead0 MPIGO_PROVIDER=ofi FI_PROVIDER=tcp FI_TCP_IFACE=dead0", "small"},
		"cut off, talking": {"MPIGO_INTERFACES=eth0", "talk-after" + cut},
		"cut off, waiting": {"MPIGO_INTERFACES=eth0", "wait-after" + cut},
		"cut off, on ofi":  {"MPIGO_INTERFACES=eth0 MPIGO_PROVIDER=ofi FI_PROVIDER=tcp", "talk-after" + cut},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			command := onTwoHosts(c.environment+" MPIGO_NETWORK_TIMEOUT=1", acrossHosts+`"$2" `+c.args, program)
			wantFailure(t, command.Run(t), " on host ", " is out of reach")
		})
	}
}

func TestOneSideOfACutIsKilled(t *testing.T) {
	t.Parallel()
	program := job.Compile(t, "tests/c/survive/deaths.c")
	const script = `CUT="nsenter -t $FAR -n ip addr flush dev eth0" "$1" --with-ft ulfm -launcher-exec "$REMOTE_SHELL" -hosts near:2,far "$2" cut`
	for _, provider := range []string{"shm,tcp", "ofi"} {
		t.Run(provider, func(t *testing.T) {
			t.Parallel()
			environment := "MPIGO_INTERFACES=eth0 MPIGO_NETWORK_TIMEOUT=1 FI_PROVIDER=tcp MPIGO_PROVIDER=" + provider
			onTwoHosts(environment, script, program).Succeed(t).Shows(t, "killing rank 2 on far, which is cut off from", "ok\nok\n")
		})
	}
}

// The launcher takes the ranks for neighbours, but a wrapper moves some into far's namespaces, as a container would.
func TestRanksInSeparateContainers(t *testing.T) {
	t.Parallel()
	program := job.Compile(t, "tests/go/net/testdata/neighbours.c")
	const wrapped = ` bash -c 'case $PMI_RANK in [$MOVED]) far "$0" ;; *) "$0" ;; esac' "$2"`
	for _, c := range []struct{ environment, options, want string }{
		{"MOVED=1", "-n 2", "1 1 "},
		{"MOVED=134", "-n 5", "2 3 2 3 3 "},
		{"MOVED=1 MPIGO_PROVIDER=tcp", "-n 3", "1 1 1 "},
		{"MOVED=45", "-launcher fork -hosts a:3,b:4", "3 3 3 2 2 2 2 "},
	} {
		if got := onTwoHosts(c.environment, `"$1" `+c.options+wrapped, program).Succeed(t).Stdout; got != c.want+"ok\n" {
			t.Errorf("%+v: got %q", c, got)
		}
	}
}

func TestSessionsInSeparateContainers(t *testing.T) {
	t.Parallel()
	program := job.Compile(t, "tests/c/launch/late_sessions.c")
	const wrapped = ` -n 5 bash -c 'case $PMI_RANK in [24]) far "$0" bystanders ;; *) "$0" bystanders ;; esac' "$2"`
	for environment, want := range map[string]string{"": "2 near\n", "MPIGO_PROVIDER=tcp": "1 near\n"} {
		onTwoHosts(environment, `"$1" -wdir `+t.TempDir()+wrapped, program).Succeed(t).Shows(t, want)
	}
}

func TestOpenMPIsLauncherOnTwoHosts(t *testing.T) {
	t.Parallel()
	const script = `mpiexec.openmpi --allow-run-as-root --mca plm_rsh_agent "$REMOTE_SHELL" --mca oob_tcp_if_include eth0 --bind-to none -H localhost:2,far:3 "$2"`
	r := onTwoHosts("MPIGO_INTERFACES=eth0", script, job.Compile(t, "tests/go/net/testdata/neighbours.c")).Succeed(t)
	r.Shows(t, "2 2 3 3 3 ok\n")
}
