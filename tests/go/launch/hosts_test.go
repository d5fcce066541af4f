package launch

import (
	"os"
	"path/filepath"
	"syscall"
	"testing"

	"mpigo/tests/job"
)

// nearShell returns a stand-in for ssh that stays on this host, and has a talkative login script.
func nearShell(t *testing.T) string {
	script := filepath.Join(t.TempDir(), "near shell")
	syscall.ForkLock.RLock() // or a fork might hold it open, and it could not be run
	defer syscall.ForkLock.RUnlock()
	if err := os.WriteFile(script, []byte("#!/bin/sh\nprintf 'Welcome to\\n%s' \"$1\"; cd /; exec env -i sh -c \"$2\"\n"), 0o777); err != nil {
		t.Fatal(err)
	}
	return script
}

const awkward = "a b\t'c' \"d\" $HOME `e` \\ * ;\n%41=\xff"

// checkIntact sends an awkward argument, variable and folder to a host.
func checkIntact(t *testing.T, options ...string) {
	c := mpiexec(append(options, "sh", "-c", `printf '%s|' "$1" "$2" "$ODD" "$(pwd)"`, "-", awkward, "")...).With("ODD=" + awkward)
	c.Dir = filepath.Join(t.TempDir(), awkward)
	os.Mkdir(c.Dir, 0o777)
	if got, want := c.Succeed(t).Stdout, awkward+"||"+awkward+"|"+c.Dir+"|"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestAGivenCommandReachesHosts(t *testing.T) {
	t.Parallel()
	checkIntact(t, "-hosts", "far", "-launcher-exec", nearShell(t))
	mpiexec("-hosts", "far", "-launcher-exec", "false", "true").Run(t).EndedWith(t, 1, "cannot reach host far: false ended")
	mpiexec("-hosts", "far", "-launcher-exec", "missing", "true").Run(t).EndedWith(t, 1, "cannot reach host far")
}

func TestOneHostOpensNoPort(t *testing.T) {
	t.Parallel()
	const script = `sh -c 'echo $$ >pid; exec "$@"' - "$0" -n 2 "$1" linger | { head -n 1; ss -Hatu; kill $(cat pid); }`
	wantLines(t, isolated(shell(script, fates(t))).Succeed(t).Stdout, "2 ranks agree")
}

func TestThreeHosts(t *testing.T) {
	if !inside(t, "with-three-hosts") {
		return
	}
	program, hostFile := fates(t), filepath.Join(t.TempDir(), "hosts")
	os.WriteFile(hostFile, []byte("\ufeff# the cluster\r\nant:2\r\n\r\nbee slots=1\r\ncat\r\n"), 0o666)
	over := func(args ...string) []string {
		return append([]string{"-launcher-exec", "ssh -F /run/hosts/config"}, args...)
	}

	wantLines(t, mpiexec(over("-l", "-f", hostFile, "hostname")...).Succeed(t).Stdout, "[0] ant", "[1] ant", "[2] bee", "[3] cat")
	mpiexec(over("-f", hostFile, program)...).With("MPIGO_DEBUG=1").Succeed(t).Shows(t, "4 ranks agree", "shm, tcp")
	checkIntact(t, over("-hosts", "bee")...)
	mpiexec(over("-f", hostFile, program, "crash")...).Run(t).EndedWith(t, 139, "rank 3 on cat was killed by SIGSEGV")
	mpiexec(over("--host-timeout", "1", "-hosts", "absent", program)...).Run(t).EndedWith(t, 1, "cannot reach host absent")

	r := start(t, over("--host-timeout", "4", "-f", hostFile, program, "linger")...)
	r.expect("4 ranks agree\n")
	job.Command{Args: []string{"ip", "link", "set", "bee", "down"}}.Succeed(t)
	r.end().EndedWith(t, 1, "lost host bee: no answer for 4s")
	r.wantNothingLeft() // on bee too, whose agent hears nothing either
}
