package file

import (
	"cmp"
	"slices"

	"mpigo/internal/coll"
	"mpigo/internal/datatype"
	"mpigo/internal/engine"
)

// The tags of a file's messages.
const (
	descriptionTag = iota
	dataTag
	reportTag
	questionTag
	answerTag
)

func (f *File) send(r *engine.Request, rank int, tag int32, b datatype.Buffer) {
	envelope := engine.Envelope{Context: f.comm.Context(), Source: int32(f.comm.Rank()), Tag: tag}
	f.engine.Send(r, f.Group().Peer(rank), envelope, b, false)
}

func (f *File) receive(r *engine.Request, rank int, tag int32, b datatype.Buffer) {
	sender := f.comm.Process().Place().Rank // a receive from any rank serves all, and so must outlast the loss of one
	if rank != engine.AnySource {
		sender = int(f.comm.Peers()[rank])
	}
	f.engine.Receive(r, sender, engine.Envelope{Context: f.comm.Context(), Source: int32(rank), Tag: tag}, b)
}

// An exchange is a two-phase access. The file is cut into windows, which the aggregators take in
// turn. What a rank has in one window is one slice of its data, and travels as one message with
// no list of pieces: the aggregator holds a copy of the rank's filetype and works them out.
//
// Each side goes through its windows in rising order, so the lowest unfinished one never waits
// for a later one. A side that has failed goes on with empty messages. At the end each aggregator
// reports to each rank, which then knows that its data is in the file.
//
// This type is the side of a rank with data; an aggregator is the other.
type exchange struct {
	access *access
	window int
	ranks  []int // of the aggregators; beyond its length, the others in the order in which they would be chosen

	next, end   int // the data that is yet to start on its way
	slots       [8]slot
	head, count int
	cutShort    bool // a read has met the end of the file

	links      []*link // by aggregator
	aggregator aggregator
}

// A slot is one window's message.
type slot struct {
	transfer engine.Request
	data     []byte
	room     []byte
}

// A link is what a rank keeps for each aggregator.
type link struct {
	told              int // one more than the number of the view that it knows
	telling, awaiting engine.Request
	report            report
}

// aggregatorOrder spreads the first ranks over as many hosts as it can.
func aggregatorOrder(hosts [][]int) (ranks []int) {
	for turn := 0; len(hosts) > 0; turn++ {
		for _, host := range hosts {
			ranks = append(ranks, host[turn])
		}
		hosts = slices.DeleteFunc(hosts, func(host []int) bool { return len(host) == turn+1 })
	}
	return ranks
}

func (x *exchange) start(a *access, all summaries, first, end int) {
	f := a.file
	if x.ranks == nil {
		x.ranks = aggregatorOrder(coll.RanksByHost(f.Group()))
	}
	x.window, x.ranks = all.of(0)[windowField], x.ranks[:all.of(0)[aggregatorsField]]
	x.access, x.next, x.end, x.cutShort = a, a.start, a.start+a.size, false
	for len(x.links) < len(x.ranks) {
		x.links = append(x.links, new(link))
	}
	for i, rank := range x.ranks {
		if a.size > 0 {
			link := x.links[i]
			if link.told != a.view.number+1 {
				link.told = a.view.number + 1
				f.send(&link.telling, rank, descriptionTag, datatype.OfBytes(a.view.describe()))
			}
			f.receive(&link.awaiting, rank, reportTag, datatype.OfBytes(link.report[:]))
		}
	}
	if turn := slices.Index(x.ranks, f.comm.Rank()); turn >= 0 {
		x.aggregator.start(x, all, turn, first, end)
	}
}

func (x *exchange) step() (moved bool) {
	for x.count > 0 && x.slots[x.head].transfer.Done() {
		x.retire(&x.slots[x.head])
		x.head, x.count = (x.head+1)%len(x.slots), x.count-1
		moved = true
	}
	for x.count < len(x.slots) && x.next < x.end {
		x.launch(&x.slots[(x.head+x.count)%len(x.slots)])
		x.count++
		moved = true
	}
	moved = x.aggregator.step() || moved
	if x.count > 0 || x.aggregator.phase != idle || slices.ContainsFunc(x.links, (*link).busy) {
		return moved
	}
	if a := x.access; a.size > 0 {
		for i, rank := range x.ranks {
			a.err = cmp.Or(a.err, x.links[i].awaiting.Failure(), x.links[i].report.decode(x.links[i].awaiting.Received(), rank))
		}
	}
	x.access.finish()
	return true
}

func (l *link) busy() bool { return !l.awaiting.Done() || !l.telling.Done() }

// launch starts the message for the next window in which this rank has data.
func (x *exchange) launch(s *slot) {
	a := x.access
	l := &a.view.layout
	window := l.at(x.next) / x.window
	length := l.before((window+1)*x.window, x.next, x.end) - x.next
	s.data = a.stream.inPlace(x.next-a.start, length)
	if s.data == nil {
		s.room = resized(s.room, length)
		s.data = s.room
	}
	x.next += length
	rank := x.ranks[window%len(x.ranks)]
	if a.direction == reading {
		a.file.receive(&s.transfer, rank, dataTag, datatype.OfBytes(s.data))
		return
	}
	if a.err == nil {
		a.try(func() error { return a.stream.fill(s.data) })
	}
	if a.err != nil {
		s.data = nil
	}
	a.file.send(&s.transfer, rank, dataTag, datatype.OfBytes(s.data))
}

func (x *exchange) retire(s *slot) {
	if a := x.access; a.direction == reading && a.err == nil && !x.cutShort {
		got := s.transfer.Received()
		a.err = s.transfer.Err()
		if a.err == nil {
			a.try(func() error { return a.stream.drain(s.data[:got]) })
		}
		x.cutShort = got < len(s.data)
	}
}

func (x *exchange) needs() []engine.Need {
	needs := x.aggregator.needs()
	if x.count > 0 {
		return append(needs, x.slots[x.head].transfer.Needs()...)
	}
	for _, link := range x.links {
		needs = append(needs, link.awaiting.Needs()...)
	}
	return needs
}
