// Package tracer traces a process: it starts its recorder, aligns its clock with the job's,
// and at the end brings the records to rank 0, which needs no file system in common.
package tracer

import (
	"cmp"
	"fmt"
	"path/filepath"
	"strings"
	"sync/atomic"
	"time"

	"mpigo/internal/datatype"
	"mpigo/internal/mpi"
	"mpigo/internal/mpierr"
	"mpigo/internal/tool"
	"mpigo/pmpi/trace"
)

var (
	limit = tool.Declare(tool.Setting{
		Name: "TRACE_LIMIT", Kind: tool.Bytes, Default: "32M", Min: 4 << 10, Max: 1 << 30, Verbosity: tool.UserDetail,
		Help: "How much a rank records, at about 50 bytes a call and 50 for each end of a message. Later events are only counted.",
	})
	payload = tool.Declare(tool.Setting{
		Name: "TRACE_PAYLOAD", Kind: tool.Bytes, Default: "0", Max: trace.MaxPayload, Verbosity: tool.UserBasic,
		Help: "How many of the first bytes of each message a trace keeps.",
	})
)

// The tags of the tracer's messages.
const (
	clockTag = iota
	runTag
	partTag
	doneTag
)

// A Tracer is an mpi.Tracer that follows MPIGO_TRACE. Its zero value is ready for use.
type Tracer struct {
	recorder atomic.Pointer[trace.Recorder] // nil unless a trace is being recorded
	channel  *mpi.Comm
	path     string
}

// Recorder returns nil unless a trace is being recorded.
func (t *Tracer) Recorder() *trace.Recorder { return t.recorder.Load() }

// Joined starts the trace, if one is wanted.
func (t *Tracer) Joined(p *mpi.Process) error {
	name := strings.TrimSpace(p.Settings().Text(trace.Setting))
	if name == "" {
		return nil
	}
	p.Enter()
	defer p.Leave()
	if err := t.start(p, name); err != nil {
		return mpierr.Other.New("cannot write the trace %s: %w", name, err)
	}
	return nil
}

func (t *Tracer) start(p *mpi.Process, name string) (err error) {
	place := p.Place()
	if place.Spawned {
		name = strings.TrimSuffix(name, ".json") + "." + strings.ReplaceAll(place.Job, "/", "_") + ".json"
	}
	t.path, err = filepath.Abs(name)
	if err != nil {
		return err
	}
	if place.Rank == 0 {
		if err := trace.Begin(t.path, place.Size); err != nil {
			return err
		}
	}
	t.channel, err = p.Channel("trace")
	if err != nil {
		return err
	}
	o := trace.Options{Path: t.path, Rank: place.Rank, Ranks: place.Size, Limit: p.Settings().Int(limit), Payload: p.Settings().Int(payload)}
	o.Sync, err = synchronize(t.channel)
	if err != nil {
		return err
	}
	o.Run, o.Origin, err = t.agreeOnRun(trace.Began() + o.Sync.Offset)
	if err != nil {
		return err
	}
	recorder, err := trace.NewRecorder(o)
	if err == nil {
		p.Observe(recorder)
		t.recorder.Store(recorder)
	}
	return err
}

// agreeOnRun returns the run's number, and the earliest time at which a rank began.
func (t *Tracer) agreeOnRun(began int64) (run uint64, origin int64, err error) {
	c, shared := t.channel, []int64{time.Now().UnixNano(), began}
	if c.Rank() != 0 {
		_, err = c.Sendrecv(datatype.Of([]int64{began}), 0, runTag, datatype.Of(shared), 0, runTag)
		return uint64(shared[0]), shared[1], err
	}
	theirs := []int64{0}
	for rank := 1; rank < c.Size() && err == nil; rank++ {
		_, err = c.Recv(datatype.Of(theirs), rank, runTag)
		shared[1] = min(shared[1], theirs[0])
	}
	for rank := 1; rank < c.Size() && err == nil; rank++ {
		err = c.Send(datatype.Of(shared), rank, runTag)
	}
	return uint64(shared[0]), shared[1], err
}

// Finalizing writes the trace. Every rank waits for that, and keeps its part if it fails.
func (t *Tracer) Finalizing() {
	recorder := t.recorder.Swap(nil)
	if recorder == nil {
		return
	}
	recorder.Finish()
	everybody := t.channel.Group()
	if t.channel.Process().Survives() {
		t.channel = t.channel.Shrink()
	}
	if t.channel.Size() == everybody.Size() {
		if last, err := synchronize(t.channel); err == nil {
			recorder.Resynchronize(last)
		}
	}
	contents, err := recorder.Contents()
	t.complain(err)
	written := []int64{0}
	if c := t.channel; c.Rank() != 0 {
		_, err = c.Sendrecv(datatype.OfBytes(contents), 0, partTag, datatype.Of(written), 0, doneTag)
		t.complain(err)
	} else {
		err = t.gather(recorder, everybody, contents)
		t.complain(err)
		if err == nil {
			written[0] = 1
		}
		for rank := 1; rank < c.Size(); rank++ {
			t.complain(c.Send(datatype.Of(written), rank, doneTag))
		}
	}
	if written[0] == 1 {
		recorder.Remove()
	}
}

// gather takes every rank's part, even if the trace cannot be written, since the ranks wait for that.
// A dead rank's is there only if it lies in this host's folder.
func (t *Tracer) gather(recorder *trace.Recorder, everybody *mpi.Group, own []byte) error {
	var failure error
	next := 0
	parts := func(yield func(*trace.Part) bool) {
		for ; next < everybody.Size(); next++ {
			if survivor, _ := everybody.TranslateRanks([]int{next}, t.channel.Group()); survivor[0] == mpi.Undefined {
				if part := recorder.LeftBy(next); part != nil {
					yield(part)
				}
			} else if part, err := t.partOf(survivor[0], own); err != nil {
				failure = fmt.Errorf("rank %d: %w", next, err)
			} else {
				yield(part)
			}
		}
	}
	err := trace.Write(t.path, everybody.Size(), parts)
	parts(func(*trace.Part) bool { return true })
	return cmp.Or(err, failure)
}

func (t *Tracer) partOf(rank int, contents []byte) (*trace.Part, error) {
	if rank != 0 {
		status, err := t.channel.Probe(rank, partTag)
		if err != nil {
			return nil, err
		}
		contents = make([]byte, status.Bytes)
		if _, err := t.channel.Recv(datatype.OfBytes(contents), rank, partTag); err != nil {
			return nil, err
		}
	}
	return trace.ParsePart(contents)
}

// Leaving ends the trace of a program that has only sessions, whose ranks never meet to finish.
func (t *Tracer) Leaving() {
	if recorder := t.recorder.Swap(nil); recorder != nil {
		recorder.Finish()
		t.complain(recorder.ConcludeIfLast())
	}
}

// Aborting writes what the ranks have recorded so far, since the launcher may not be ours.
func (t *Tracer) Aborting() {
	if t.recorder.Swap(nil) != nil {
		t.complain(trace.Assemble(t.path))
	}
}

func (t *Tracer) complain(err error) {
	if err != nil {
		tool.Complain("cannot write the trace %s: %v; the records stay in %s", t.path, err, trace.Folder(t.path))
	}
}
