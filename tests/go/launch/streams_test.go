package launch

import (
	"io"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

func TestLinesStayWhole(t *testing.T) {
	t.Parallel()
	r := mpiexec("-l", "-n", "4", "sh", "-c", `for i in $(seq 200); do printf "<$PMI_RANK"; printf "%9000s" ""; echo "$PMI_RANK>"; done`).Succeed(t)
	var want []string
	for _, rank := range []string{"0", "1", "2", "3"} {
		want = append(want, slices.Repeat([]string{"[" + rank + "] <" + rank + "_" + rank + ">"}, 200)...)
	}
	wantLines(t, strings.ReplaceAll(r.Stdout, strings.Repeat(" ", 9000), "_"), want...)
}

func TestPromptShows(t *testing.T) {
	t.Parallel()
	r := start(t, "-n", "2", "sh", "-c", `[ $PMI_RANK = 1 ] || printf 'name? '; if read name; then echo "hello $name"; fi`)
	r.expect("name? ")
	io.WriteString(r.input, "you\n")
	wantLines(t, r.end().Stdout, "hello you")
}

func TestInputArrivesWhole(t *testing.T) {
	t.Parallel()
	data := make([]byte, 3<<20)
	rand.NewChaCha8([32]byte{}).Read(data)
	for _, options := range [][]string{nil, {"--stdin", "2"}, {"-hosts", "far", "-launcher-exec", nearShell(t)}} {
		c := mpiexec(append(options, "-n", "3", "cat")...)
		c.Stdin = string(data)
		if c.Succeed(t).Stdout != c.Stdin {
			t.Errorf("with %q the bytes changed", options)
		}
	}
	loop := shell(`while read word; do "$0" echo $word; done`)
	loop.Stdin = "a\nb\n"
	wantLines(t, loop.Succeed(t).Stdout, "a", "b")
}

func TestTerminalInput(t *testing.T) {
	t.Parallel()
	c := shell(`script -qec "$0 -n 2 sed -n 's/ping/pong/p;q'" /dev/null`)
	c.Stdin = "ping\n"
	c.Succeed(t).Shows(t, "pong")
}

func TestLostOutputIsAFailure(t *testing.T) {
	t.Parallel()
	shell(`"$0" echo result >/dev/full`).Run(t).EndedWith(t, 1, "output was lost")
	wantLines(t, shell(`"$0" -n 2 yes | head -n 1`).Succeed(t).Stdout, "y")
}
