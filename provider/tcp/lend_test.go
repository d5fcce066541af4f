package tcp

import (
	"bytes"
	"os"
	"os/signal"
	"runtime"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"mpigo/provider"
)

// A borrower keeps the bodies that arrive, and counts the ones that come back.
type borrower struct {
	drain
	got      []byte
	returned int
}

func (b *borrower) DeliverBody(_ int, piece []byte) bool {
	b.got = append(b.got, piece...)
	return true
}

func (b *borrower) Returned(int) bool {
	b.returned++
	return true
}

type lenders struct {
	t         *testing.T
	providers []provider.Provider
	sinks     []borrower
	bodies    [][]byte // kept from the collector while they are lent
}

// connectedToFirst returns ranks that each have an open connection to rank 0.
func connectedToFirst(t *testing.T, ranks int, w way, environ ...string) *lenders {
	providers, _ := openAll(t, ranks, w, environ...)
	j := &lenders{t: t, providers: providers, sinks: make([]borrower, ranks)}
	for rank := 1; rank < ranks; rank++ {
		providers[0].Dial(rank)
	}
	j.until(func() bool { return len(providers[0].(*Provider).open) == ranks-1 })
	return j
}

func (j *lenders) until(reached func() bool) {
	j.t.Helper()
	for deadline := time.Now().Add(20 * time.Second); !reached(); {
		for rank, p := range j.providers {
			p.Poll(&j.sinks[rank])
		}
		if time.Now().After(deadline) {
			j.t.Fatal("still waiting")
		}
	}
}

func (j *lenders) stream(from, to int, body []byte) (lent bool) {
	j.bodies = append(j.bodies, body)
	link, _ := j.providers[from].Dial(to)
	taken, lent := link.(provider.Streamer).Stream([]byte("head"), body, true)
	if !taken {
		j.t.Fatal("an idle link is full")
	}
	return lent
}

func TestBodiesLentAtOnceAllArriveAndComeBack(t *testing.T) {
	for _, w := range []way{overIPv4, overUnix} {
		j := connectedToFirst(t, 3, w)
		long := func(word string) []byte { return bytes.Repeat([]byte(word), 3<<20) }
		if !j.stream(0, 1, long("one")) || !j.stream(0, 2, long("three")) || !j.stream(1, 0, long("eleventh")[1:]) {
			t.Fatal("a long body was not lent")
		}
		j.until(func() bool { return j.sinks[0].returned == 2 && j.sinks[1].returned == 1 })
		for rank, want := range [][]byte{long("eleventh")[1:], long("one"), long("three")} {
			if !bytes.Equal(j.sinks[rank].got, want) {
				t.Errorf("rank %d has %d bytes that are not the %d sent", rank, len(j.sinks[rank].got), len(want))
			}
		}
	}
}

func TestLendingCanBeSwitchedOff(t *testing.T) {
	if connectedToFirst(t, 2, overIPv4, "MPIGO_TCP_LEND_LIMIT=0").stream(0, 1, make([]byte, 1<<20)) {
		t.Error("a body was lent")
	}
}

func TestLendingLeavesTheProgramsOwnSignalPending(t *testing.T) {
	runtime.LockOSThread() // for good, so that the signal ends with the thread
	unix.PthreadSigmask(unix.SIG_BLOCK, &brokenPipe, nil)
	unix.Tgkill(unix.Getpid(), unix.Gettid(), unix.SIGPIPE)
	j := connectedToFirst(t, 2, overIPv4)
	j.stream(0, 1, make([]byte, 32<<20))
	j.until(func() bool { return j.sinks[0].returned == 1 })
	if !brokenPipePending() {
		t.Error("the SIGPIPE is gone")
	}
}

func TestALoanToAPeerThatHasDiedComesBackWithNoSignal(t *testing.T) {
	signals := make(chan os.Signal, 1)
	signal.Notify(signals, unix.SIGPIPE)
	defer signal.Stop(signals)
	for _, w := range []way{overIPv4, overUnix} {
		j := connectedToFirst(t, 3, w)
		j.stream(0, 2, make([]byte, 32<<20))
		dead := j.providers[2].(*Provider)
		for _, s := range dead.watched {
			unix.Shutdown(s.fd, unix.SHUT_RDWR)
			dead.release(s)
		}
		j.providers = j.providers[:2]
		j.until(func() bool { return j.sinks[0].returned == 1 })
		body := bytes.Repeat([]byte{7}, 1<<20)
		j.stream(0, 1, body)
		j.until(func() bool { return j.sinks[0].returned == 2 })
		if !bytes.Equal(j.sinks[1].got, body) {
			t.Error("the next body holds what was left in the pipe")
		}
	}
	select {
	case <-signals:
		t.Error("the process got SIGPIPE")
	case <-time.After(50 * time.Millisecond):
	}
}
