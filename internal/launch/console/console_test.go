package console

import (
	"strings"
	"testing"
	"testing/synctest"
	"time"
)

func TestTheFloor(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var out strings.Builder
		c := New(&out)
		a, b := c.Writer(func() string { return "a:" }), c.Writer(func() string { return "b:" })
		shows := func(want string) {
			t.Helper()
			c.mu.Lock()
			defer c.mu.Unlock()
			if out.String() != want {
				t.Fatalf("got %q, want %q", &out, want)
			}
			out.Reset()
		}
		a.Write([]byte("name? "))
		b.Write([]byte("one\ntw"))
		shows("a:name? ")
		a.Write([]byte("me\nmore"))
		shows("me\nb:one\nb:tw")
		time.Sleep(Patience + time.Millisecond)
		shows("\na:more")
		b.Write([]byte("o\n"))
		a.End()
		shows("\nb:o\n")
	})
}
