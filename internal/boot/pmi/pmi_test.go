package pmi

import (
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestMappingText(t *testing.T) {
	for want, hosts := range map[string][]int{
		"(vector,(0,1,3))":         {0, 0, 0},
		"(vector,(0,2,2))":         {0, 0, 1, 1, 0},
		"(vector,(0,3,1))":         {0, 1, 2, 0, 1, 2},
		"(vector,(0,1,2),(1,2,1))": {0, 0, 1, 2},
	} {
		if got := FormatMapping(hosts); got != want {
			t.Errorf("%v is %s, want %s", hosts, got, want)
		}
	}
}

func FuzzMapping(f *testing.F) {
	f.Add([]byte{0, 0, 1, 2, 2, 0, 1})
	f.Add([]byte("(vector,(0,9223372036854775807,1),(0,0,0))"))
	f.Fuzz(func(t *testing.T, data []byte) {
		if hosts, err := ParseMapping(string(data), 7); err == nil && len(hosts) != 7 {
			t.Errorf("%q placed %d ranks of 7", data, len(hosts))
		}
		hosts := []int{0}
		for _, b := range data {
			hosts = append(hosts, int(b%4))
		}
		if got, err := ParseMapping(FormatMapping(hosts), len(hosts)); !slices.Equal(got, hosts) {
			t.Errorf("%v came back as %v, %v", hosts, got, err)
		}
	})
}

// How a stream is cut into pieces makes no difference to its requests.
func FuzzReader(f *testing.F) {
	f.Add("cmd=put kvsname=a key=b value=c d\n\ncmd=barrier_in\n", uint(9))
	f.Add("mcmd=spawn\nnprocs=2\nargcnt=99999999999\npreput_num=-1\narg1= a=b \nendcmd\n=\n", uint(14))
	f.Fuzz(func(t *testing.T, text string, cut uint) {
		cut %= uint(len(text) + 1)
		var whole, pieces Reader
		want, _ := whole.Feed([]byte(text))
		first, _ := pieces.Feed([]byte(text[:cut]))
		second, _ := pieces.Feed([]byte(text[cut:]))
		if diff := cmp.Diff(want, append(first, second...)); diff != "" {
			t.Error(diff)
		}
		for _, request := range want {
			ParseCommand(request)
		}
	})
}

func FuzzCommand(f *testing.F) {
	f.Add("a b\nendcmd\n%41=\xff%")
	f.Add("")
	f.Fuzz(func(t *testing.T, text string) {
		pairs := map[string]string{text: text}
		want := Command{Program: text, Args: []string{text, ""}, Ranks: 3, Hints: pairs}
		requests, err := new(Reader).Feed([]byte(want.Format(0, 1, pairs, true)))
		if len(requests) != 1 {
			t.Fatal(requests, err)
		}
		got, preput := ParseCommand(requests[0])
		if diff := cmp.Diff(want, got) + cmp.Diff(pairs, preput); diff != "" {
			t.Error(diff)
		}
	})
}

func TestEndlessRequestIsRefused(t *testing.T) {
	if _, err := new(Reader).Feed(make([]byte, maxRequest+1)); err == nil {
		t.Error("it was taken")
	}
}

// MPICH 5's Hydra takes a backslash for an escape of its own.
func TestEscape(t *testing.T) {
	if got, want := Escape("a b=\\%\n"), "a%20b%3D%5C%25%0A"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}
