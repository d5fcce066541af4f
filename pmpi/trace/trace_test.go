package trace

import (
	"bufio"
	"bytes"
	"encoding/json"
	"path/filepath"
	"slices"
	"testing"

	"mpigo/internal/coll"
	"mpigo/internal/datatype"
	"mpigo/internal/engine"
)

func newRecorder(t testing.TB, payload int) *Recorder {
	r, err := NewRecorder(Options{Path: filepath.Join(t.TempDir(), "t.json"), Ranks: 2, Limit: 1 << 30, Payload: payload})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(r.Remove)
	return r
}

var message = engine.Transfer{Peer: 1, Size: 5, Data: datatype.OfBytes([]byte("hello"))}

func TestRecordingAllocatesNothing(t *testing.T) {
	r := newRecorder(t, 4)
	name := r.Label("MPI_Send")
	if n := testing.AllocsPerRun(5000, func() {
		r.Enter(Now(), 1, name, 0)
		r.Message(message)
		r.Step(coll.Event{Action: coll.Chosen, Kind: coll.Reduce, Algorithm: "binomial"})
		r.Step(coll.Event{Action: coll.Received})
		r.Leave(1, 0)
	}); n > 0 {
		t.Errorf("%v allocations a call", n)
	}
}

func TestDriftIsSpreadEvenly(t *testing.T) {
	const second = 1 << 30
	p := Part{header: make([]uint64, headerWords)}
	copy(p.header[atSync:], []uint64{second, 500, 5 * second, 900})
	if got := p.aligned(2*second) - 2*second; got != 600 {
		t.Errorf("the offset a quarter of the way from 500 to 900 is %d", got)
	}
}

// FuzzRecords holds that a damaged part still becomes JSON.
func FuzzRecords(f *testing.F) {
	r := newRecorder(f, 3)
	r.Enter(Now(), 1, r.Label("MPI_Send"), r.Label("\"\\\n\xff"))
	r.Message(message)
	for action := range coll.Finished + 1 {
		r.Step(coll.Event{Action: action, Kind: coll.Reduce, Bytes: 5, Data: message.Data})
	}
	r.Leave(1, 5)
	header := slices.Clone(r.header)
	f.Add(slices.Clone(bytesOf(r.window[:r.used])))
	f.Fuzz(func(t *testing.T, records []byte) {
		words := make([]uint64, len(records)/wordSize)
		copy(bytesOf(words), records)
		text := bytes.NewBufferString("[0")
		out := bufio.NewWriter(text)
		convert(line{out: out}, &Part{header, words})
		out.Flush()
		if !json.Valid(append(text.Bytes(), ']')) {
			t.Errorf("not JSON: %s", text)
		}
	})
}

func BenchmarkEvent(b *testing.B) {
	r := newRecorder(b, 0)
	name := r.Label("MPI_Send")
	for i := 0; i < b.N; i += 2 {
		r.Enter(Now(), 1, name, 0)
		r.Leave(1, 0)
	}
}
