package trace

import (
	"encoding/hex"
	"fmt"
	"maps"
	"slices"
	"strings"
)

// A converter turns one rank's records into events. It needs no other rank's: both ends of a
// message work out the same id for its flow.
type converter struct {
	line
	part        *Part
	rank, ranks int64
	labels      map[uint64]string
	threads     map[uint64]int64 // numbered in order of appearance
	calls       []openCall
	collectives map[uint64]*openCollective
	repeats     map[uint64]uint64 // how often a persistent collective has begun
	now         int64
}

type openCall struct {
	procedure, object string
	thread, start     int64
}

type openCollective struct {
	id    uint64
	flows map[[2]int64]uint64 // so far, by peer and direction
}

func convert(out line, p *Part) {
	c := &converter{line: out, part: p, rank: int64(p.header[atRank]), ranks: int64(p.header[atRanks]), labels: map[uint64]string{},
		threads: map[uint64]int64{}, collectives: map[uint64]*openCollective{}, repeats: map[uint64]uint64{}}
	for records := p.records; len(records) > 0; {
		k, words := kind(records[0]), int(uint16(records[0]>>8))
		if k == 0 || k >= kinds || words < leastWords[k] || words > len(records) {
			break
		}
		c.record(k, records[0]>>24, records[:words])
		records = records[words:]
	}
	// MPI_Finalize is still under way when a trace ends as it should.
	finished, dropped := int64(p.header[atFinished]), int64(p.header[atDropped])
	c.now++
	if finished != 0 && dropped == 0 {
		c.now = max(c.now, p.aligned(finished))
	}
	for _, call := range slices.Backward(c.calls) {
		c.slice(call, 0, finished == 0 || dropped != 0)
	}
	c.describeRank(dropped, finished == 0)
}

func (c *converter) describeRank(dropped int64, unfinished bool) {
	c.begin("M", "", "process_name", c.rank, 0, 0).args().string("name", fmt.Sprint("rank ", c.rank)).
		number("dropped", dropped).flag("unfinished", unfinished).endArgs()
	c.begin("M", "", "process_sort_index", c.rank, 0, 0).args().number("sort_index", c.rank).endArgs()
	for _, thread := range slices.Sorted(maps.Values(c.threads)) {
		c.begin("M", "", "thread_name", c.rank, c.tid(thread), 0).args().string("name", fmt.Sprint("thread ", thread)).endArgs()
	}
}

// tid numbers threads across the job, as the threads of one host are.
func (c *converter) tid(thread int64) int64 { return thread*c.ranks + c.rank }

func (c *converter) record(k kind, rest uint64, w []uint64) {
	if k == labelRecord {
		c.labels[rest] = string(data(w[1:]))
		return
	}
	c.now = max(c.now+1, c.part.aligned(int64(w[1])))
	switch k {
	case enterRecord:
		c.calls = append(c.calls, openCall{c.labels[rest&(1<<labelBits-1)], c.labels[rest>>labelBits], c.thread(w[2]), c.now})
	case leaveRecord:
		c.leave(c.thread(w[2]), int64(int32(rest)))
	case sendRecord, receiveRecord:
		c.message(k == sendRecord, rest != 0, w)
	case chosenRecord:
		c.chosen(rest, w)
	case finishedRecord:
		delete(c.collectives, w[2])
	default:
		c.step(k, rest, w)
	}
}

// data returns the bytes that follow a word with their number.
func data(w []uint64) []byte {
	if len(w) == 0 {
		return nil
	}
	all := bytesOf(w[1:])
	return all[:min(uint64(len(all)), w[0])]
}

func (c *converter) thread(id uint64) int64 {
	if _, known := c.threads[id]; !known {
		c.threads[id] = int64(len(c.threads))
	}
	return c.threads[id]
}

func (c *converter) leave(thread, code int64) {
	for i, call := range slices.Backward(c.calls) {
		if call.thread == thread {
			c.slice(call, code, false)
			c.calls = slices.Delete(c.calls, i, i+1)
			return
		}
	}
}

func (c *converter) slice(call openCall, code int64, unfinished bool) {
	c.begin("X", "call", call.procedure, c.rank, c.tid(call.thread), call.start).microseconds("dur", c.now-call.start)
	if call.object == "" && code == 0 && !unfinished {
		c.end()
		return
	}
	c.args().string("object", call.object).flag("unfinished", unfinished)
	if code != 0 {
		c.number("error", code)
	}
	c.endArgs()
}

// inside begins an event in the call that was entered last. With several threads in MPI, any does the work of all.
func (c *converter) inside(phase, category, name string) *line {
	thread := int64(0)
	if len(c.calls) > 0 {
		thread = c.calls[len(c.calls)-1].thread
	}
	return c.begin(phase, category, name, c.rank, c.tid(thread), c.now)
}

var verbs = map[bool]string{true: "send", false: "receive"}

// flow writes one end of an arrow and returns its id, which is 0 for a process of another job.
func (c *converter) flow(category string, sends bool, peer int64, which uint64) uint64 {
	if peer >= c.ranks {
		return 0
	}
	id := mix(which, pair(int(c.rank), int(peer)))
	if sends {
		c.inside("s", category, "message").id("id", id).end()
	} else {
		id = mix(which, pair(int(peer), int(c.rank)))
		c.inside("f", category, "message").string("bp", "e").id("id", id).end()
	}
	return id
}

func (c *converter) message(sends, rendezvous bool, w []uint64) {
	peer, tag := unpair(w[2])
	flow := c.flow("message", sends, peer, w[4])
	c.inside("i", "message", verbs[sends]).args().number("peer", peer).number("tag", tag).number("bytes", int64(w[3])).
		flag("rendezvous", rendezvous).string("payload", hex.EncodeToString(data(w[5:]))).id("flow", flow).endArgs()
}

func (c *converter) chosen(how uint64, w []uint64) {
	label, flags := unpair(w[3])
	rank, size := unpair(w[4])
	procedure, id := c.labels[uint64(label)], w[2]
	if strings.HasSuffix(procedure, "_init") {
		c.repeats[w[2]]++
		id = mix(id, c.repeats[w[2]])
	}
	c.collectives[w[2]] = &openCollective{id, map[[2]int64]uint64{}}
	c.inside("i", "collective", "algorithm").args().id("call", id).string("procedure", procedure).
		string("algorithm", c.labels[how&(1<<labelBits-1)]).string("reason", c.labels[how>>labelBits]).
		number("rank", rank).number("size", size).flag("shared", flags&1 != 0).flag("by_host", flags&2 != 0).endArgs()
}

func (c *converter) step(k kind, rest uint64, w []uint64) {
	call := c.collectives[w[2]]
	if call == nil { // it began while tracing was paused
		return
	}
	if k == stepReduceRecord {
		c.inside("i", "collective", "reduce").args()
	} else {
		sends := k == stepSendRecord
		process, peer := unpair(w[3])
		way := [2]int64{process, int64(k)}
		call.flows[way]++
		flow := c.flow("collective", sends, process, mix(call.id, call.flows[way]))
		c.inside("i", "collective", verbs[sends]).args().number("peer", process).number("peer_in_comm", peer).id("flow", flow)
	}
	c.id("call", call.id).number("round", int64(rest>>2)).number("bytes", int64(w[4])).number("first", int64(w[5])).
		number("count", int64(w[6])).flag("shared", rest&1 != 0).flag("kernel", rest&2 != 0).
		string("payload", hex.EncodeToString(data(w[7:]))).endArgs()
}
