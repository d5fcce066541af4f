package wire

import (
	"bytes"
	"io"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/google/go-cmp/cmp"
)

var sample = &Order{
	Args: []string{"a b", "", "\xff\n"}, Env: []string{"A=1"}, Dir: "/", Share: true, Threads: 4, Spawned: true,
	Size: 300, HostSize: 2, Ranks: []Rank{{Process: 299, Rank: 299, HostRank: 1, Input: ForwardedInput, CPUs: "0,4-7"}},
}

func TestOrderSurvives(t *testing.T) {
	got, err := DecodeOrder(sample.Encode())
	if diff := cmp.Diff(sample, got); diff != "" {
		t.Error(err, diff)
	}
}

func FuzzOrder(f *testing.F) {
	f.Add(sample.Encode())
	f.Add([]byte("\xff\xff\xff\xff\x07"))
	f.Fuzz(func(t *testing.T, data []byte) {
		if order, err := DecodeOrder(data); err == nil {
			if again, _ := DecodeOrder(order.Encode()); !cmp.Equal(order, again) {
				t.Errorf("%+v became %+v", order, again)
			}
		}
	})
}

// Whatever is taken for messages is exactly what those messages are written as.
func FuzzLink(f *testing.F) {
	var seed bytes.Buffer
	NewLink(nil, &seed).Send(Message{Signal, All, 9, []byte("x\n")})
	f.Add(seed.Bytes())
	f.Add([]byte("Last login: yesterday\n"))
	f.Fuzz(func(t *testing.T, data []byte) {
		var echo bytes.Buffer
		link := NewLink(bytes.NewReader(data), &echo)
		for m, err := link.Receive(); err == nil; m, err = link.Receive() {
			link.Send(m)
		}
		if !bytes.HasPrefix(data, echo.Bytes()) {
			t.Errorf("%q was read as %q", data, &echo)
		}
	})
}

func TestGreeting(t *testing.T) {
	var chatter strings.Builder
	if err := NewLink(strings.NewReader("hello\nno newline"+Greeting), nil).AwaitGreeting(&chatter); err != nil || chatter.String() != "hello\nno newline" {
		t.Errorf("%v, after %q", err, &chatter)
	}
	if err := NewLink(strings.NewReader(GreetingPrefix+"0.0.0\n"), nil).AwaitGreeting(io.Discard); err == nil || !strings.Contains(err.Error(), "0.0.0") {
		t.Errorf("another version gave %v", err)
	}
}

func TestWatchCountsOnlySilence(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		_, closed := io.Pipe()
		closed.Close()
		link, start := NewLink(nil, closed), time.Now()
		link.Patient.Store(true)
		time.AfterFunc(time.Minute+time.Millisecond, func() { link.Patient.Store(false) })
		link.Watch(10*time.Second, nil)
		if time.Since(start) != 70*time.Second {
			t.Errorf("it gave up after %v", time.Since(start))
		}
	})
}
