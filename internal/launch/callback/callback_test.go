package callback

import (
	"io"
	"net"
	"strings"
	"testing"
)

func TestOnlyAnAgentWithTheSecretIsHeard(t *testing.T) {
	l, err := Listen([]string{"ant", "bee"}, "COOKIE", "right", "")
	if err != nil {
		t.Fatal(err)
	}
	first, _, _ := strings.Cut(l.Arguments[0], ",")
	_, port, _ := net.SplitHostPort(first)
	args := []string{"127.0.0.1:" + port, l.Arguments[1], l.Arguments[2], "ant"}

	t.Setenv("COOKIE", "wrong")
	if _, err := Call(args); err == nil || !strings.Contains(err.Error(), "does not have the job's secret") {
		t.Errorf("with another secret: %v", err)
	}
	t.Setenv("COOKIE", "right")
	agent, err := Call(args)
	if err != nil {
		t.Fatal(err)
	}
	io.WriteString(l.Lines["ant"], "order")
	l.Lines["ant"].Close()
	if heard, _ := io.ReadAll(agent); string(heard) != "order" {
		t.Errorf("the agent heard %q", heard)
	}
	l.Lines["bee"].GiveUp()
	if _, err := l.Lines["bee"].Read(make([]byte, 1)); err != io.EOF {
		t.Errorf("reading a line that was given up: %v", err)
	}
}

func TestBadRangesOfPorts(t *testing.T) {
	for _, ports := range []string{"many", "9:3", "1:70000", "-5:3"} {
		if _, err := Listen(nil, "", "", ports); err == nil {
			t.Errorf("%q was taken", ports)
		}
	}
}
