package report

import (
	"bytes"
	"io"
	"os"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

// version1 is examples/traced_reduce.c on 8 ranks. It must open in every later release.
func version1(t testing.TB) []byte {
	text, err := os.ReadFile("testdata/version1.json")
	if err != nil {
		t.Fatal(err)
	}
	return text
}

func TestVersion1Opens(t *testing.T) {
	saved := append([]byte("\ufeff"), bytes.ReplaceAll(version1(t), []byte("\n"), []byte("\r\n"))...)
	trace, err := Read(bytes.NewReader(saved))
	if err != nil {
		t.Fatal(err)
	}
	if found, err := trace.Find("reduce"); err != nil || len(found) != 1 || len(found[0].moves()) != 7 || len(trace.Calls) != 8*9 || trace.Notes() != nil {
		t.Errorf("%d calls, notes %q, reductions %v, %v", len(trace.Calls), trace.Notes(), found, err)
	}
}

func TestBadFilesAreNamed(t *testing.T) {
	good := string(version1(t))
	cases := map[string]string{
		"": "empty", "\x7fELF": "not a trace", "[1]": "not a trace", `{"traceEvents":[]}`: "not a trace",
		strings.Replace(good, `"version":1`, `"version":2`, 1): "version 2",
		strings.Replace(good, `"ranks":8`, `"ranks":7`, 1):     "rank 7 of 7",
		strings.Replace(good, `"ts":`, `"ts"`, 1):              "damaged near byte",
	}
	for length := 1; length < len(good)-1; length += 1 + length/16 {
		cases[good[:length]] = "cut short"
	}
	for text, want := range cases {
		if _, err := Read(strings.NewReader(text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%d bytes give %v; want %q", len(text), err, want)
		}
	}
}

// Rank 0 waits for two senders in one call, and rank 2 waits for rank 1 to take a rendezvous.
const lateRanks = `{"otherData":{"format":"mpigo-trace","version":1,"ranks":3},"traceEvents":[
{"name":"MPI_Waitall","ph":"X","pid":0,"ts":10,"dur":90},
{"name":"send","ph":"i","pid":1,"ts":30,"args":{"flow":"a"}},{"name":"receive","ph":"i","pid":0,"ts":31,"args":{"flow":"a"}},
{"name":"send","ph":"i","pid":2,"ts":80,"args":{"flow":"b"}},{"name":"receive","ph":"i","pid":0,"ts":81,"args":{"flow":"b"}},
{"name":"MPI_Ssend","ph":"X","pid":2,"ts":200,"dur":50},{"name":"MPI_Recv","ph":"X","pid":1,"ts":240,"dur":5},
{"name":"send","ph":"i","pid":2,"ts":201,"args":{"flow":"c","rendezvous":true}},{"name":"receive","ph":"i","pid":1,"ts":244,"args":{"flow":"c"}}]}`

func TestWhoWaitedForWhom(t *testing.T) {
	trace, err := Read(strings.NewReader(lateRanks))
	if err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff([]Wait{{0, 2, "MPI_Waitall", 50}, {2, 1, "MPI_Ssend", 40}, {0, 1, "MPI_Waitall", 20}}, trace.Waits()); diff != "" {
		t.Error(diff)
	}
}

// FuzzRead holds that whatever opens can be reported, and that no report acts on the terminal.
func FuzzRead(f *testing.F) {
	f.Add(version1(f))
	f.Add([]byte(lateRanks))
	f.Add([]byte(`{"otherData":{"format":"mpigo-trace","ranks":2},"traceEvents":[{"name":"algorithm","ph":"i","args":{"call":"c","reason":"\u001b"}},
{"name":"send","ph":"i","args":{"call":"c","flow":"f","peer":1}},{"name":"receive","ph":"i","pid":1,"args":{"call":"c","flow":"f"}}]}`))
	f.Fuzz(func(t *testing.T, text []byte) {
		trace, err := Read(bytes.NewReader(text))
		if err != nil {
			return
		}
		var out bytes.Buffer
		trace.Profile(&out)
		for _, c := range trace.Collectives {
			trace.Draw(&out, c)
		}
		if err := trace.Page(io.Discard, "fuzz"); err != nil || bytes.ContainsRune(out.Bytes(), '\x1b') {
			t.Errorf("%v\n%q", err, &out)
		}
	})
}
