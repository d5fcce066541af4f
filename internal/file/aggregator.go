package file

import (
	"bytes"
	"cmp"
	"iter"
	"math"
	"slices"

	"mpigo/internal/datatype"
	"mpigo/internal/engine"
)

// An aggregator is the side of an exchange that touches the file.
type aggregator struct {
	exchange *exchange
	file     *File
	phase    phase
	sources  []source  // by rank
	involved []*source // those with data in this access
	pending  []*source // those with a message in this phase

	window, lastWindow int
	first, end         int    // the part of the window that holds data
	image              []byte // of that part
	messages           []byte // all sources' data for it
	allMarked          []byte

	err    error
	report report
}

type phase uint8

const (
	idle      phase = iota
	learning        // the sources' filetypes
	moving          // one window's data
	reporting       // the outcome
)

// A source is a rank as an aggregator sees it.
type source struct {
	rank        int
	summary     *summary
	known       int // one more than the number of the view that layout belongs to
	layout      layout
	description []byte

	offset   int // of data, in the bytes that the view shows
	length   int
	data     []byte
	transfer engine.Request
}

func (g *aggregator) start(x *exchange, all summaries, turn, first, end int) {
	f := x.access.file
	if g.sources == nil {
		g.sources = make([]source, f.comm.Size())
	}
	g.exchange, g.file, g.phase, g.err = x, f, learning, nil
	g.involved, g.pending = g.involved[:0], g.pending[:0]
	round := len(x.ranks)
	g.window, g.lastWindow = first/x.window/round*round+turn, (end-1)/x.window
	for rank := range g.sources {
		s := &g.sources[rank]
		s.rank, s.summary = rank, all.of(rank)
		if s.summary[sizeField] == 0 {
			continue
		}
		g.involved = append(g.involved, s)
		if s.known != s.summary[viewField]+1 {
			s.known, s.description = s.summary[viewField]+1, make([]byte, s.summary[descriptionField])
			f.receive(&s.transfer, rank, descriptionTag, datatype.OfBytes(s.description))
			g.pending = append(g.pending, s)
		}
	}
}

// step handles at most one window, so that this rank's own messages keep flowing.
func (g *aggregator) step() (moved bool) {
	if g.phase == idle || slices.ContainsFunc(g.pending, func(s *source) bool { return !s.transfer.Done() }) {
		return false
	}
	switch {
	case g.phase == learning && g.lacksDescription():
		g.window = g.lastWindow + 1
	case g.phase == learning:
		for _, s := range g.pending {
			s.layout, s.description = describedLayout(s.description, s.summary[displacementField]), nil
		}
	case g.phase == reporting:
		g.phase, g.pending = idle, g.pending[:0]
		return true
	case g.exchange.access.direction == writing && len(g.pending) > 0:
		g.store()
		g.pending = g.pending[:0]
		return true
	}
	for g.pending = g.pending[:0]; len(g.pending) == 0 && g.window <= g.lastWindow; g.window += len(g.exchange.ranks) {
		g.divide()
	}
	g.phase = moving
	switch {
	case len(g.pending) == 0:
		g.phase, g.pending = reporting, append(g.pending, g.involved...)
		outcome := datatype.OfBytes(g.report.encode(g.err))
		for _, s := range g.pending {
			g.file.send(&s.transfer, s.rank, reportTag, outcome)
		}
	case g.exchange.access.direction == writing:
		for _, s := range g.pending {
			g.file.receive(&s.transfer, s.rank, dataTag, datatype.OfBytes(s.data))
		}
	default:
		g.load()
	}
	return true
}

// lacksDescription reports whether one has failed to arrive, and makes that the access's error.
func (g *aggregator) lacksDescription() bool {
	for _, s := range g.pending {
		g.err = cmp.Or(g.err, s.transfer.Failure())
	}
	return g.err != nil
}

// divide finds the sources that have data in the window, and gives each room for it.
func (g *aggregator) divide() {
	low := g.window * g.exchange.window
	high, total := low+g.exchange.window, 0
	g.first, g.end = math.MaxInt, 0
	for _, s := range g.involved {
		if s.summary[firstField] >= high || s.summary[endField] <= low {
			continue
		}
		end := s.summary[startField] + s.summary[sizeField]
		s.offset = s.layout.before(low, s.summary[startField], end)
		s.length = s.layout.before(high, s.offset, end) - s.offset
		if s.length > 0 {
			g.first, g.end = min(g.first, s.layout.at(s.offset)), max(g.end, s.layout.at(s.offset+s.length-1)+1)
			g.pending, total = append(g.pending, s), total+s.length
		}
	}
	if total > 0 {
		g.image, g.messages = resized(g.image, g.end-g.first), resized(g.messages, max(total, g.end-g.first))
	}
	room := g.messages
	for _, s := range g.pending {
		s.data, room = room[:s.length], room[s.length:]
	}
}

// load reads the window and sends each source its data, which is shorter at the end of the file.
func (g *aggregator) load() {
	got := 0
	if g.err == nil {
		got, g.err = g.file.storage.read(g.image, g.first)
	}
	for _, s := range g.pending {
		if got < len(g.image) {
			s.data = s.data[:s.layout.before(g.first+got, s.offset, s.offset+s.length)-s.offset]
		}
		s.layout.gather(g.image, g.first, s.data, s.offset)
		g.file.send(&s.transfer, s.rank, dataTag, datatype.OfBytes(s.data))
	}
}

// store writes the data that has arrived for the window, and no byte between.
func (g *aggregator) store() {
	if g.err != nil {
		return
	}
	for _, s := range g.pending {
		s.length = s.transfer.Received()
		s.layout.scatter(g.image, g.first, s.data[:s.length], s.offset)
	}
	// Adding up the lengths would not show that there is no hole, since views may overlap.
	mask := g.messages[:len(g.image)]
	clear(mask)
	marks := g.marks()
	for _, s := range g.pending {
		for done := 0; done < s.length; done += len(marks) {
			s.layout.scatter(mask, g.first, marks[:min(len(marks), s.length-done)], s.offset+done)
		}
	}
	g.err = g.file.storage.writeMarked(g.image, mask, g.first)
}

const marked = 1

func (g *aggregator) marks() []byte {
	if g.allMarked == nil {
		g.allMarked = bytes.Repeat([]byte{marked}, 16<<10)
	}
	return g.allMarked
}

// markedRuns yields the start and the end of each run of marked bytes.
func markedRuns(mask []byte) iter.Seq2[int, int] {
	return func(yield func(start, end int) bool) {
		for end := 0; end < len(mask); {
			gap := bytes.IndexByte(mask[end:], marked)
			if gap < 0 {
				return
			}
			start := end + gap
			end = start + bytes.IndexByte(mask[start:], 0)
			if end < start {
				end = len(mask)
			}
			if !yield(start, end) {
				return
			}
		}
	}
}

// writeMarked writes those bytes of an image of the file that are marked in mask.
func (s *storage) writeMarked(image, mask []byte, position int) error {
	if bytes.IndexByte(mask, 0) < 0 {
		_, err := s.write(image, position)
		return err
	}
	runs, span := 0, 0
	for _, end := range markedRuns(mask) {
		runs, span = runs+1, end
	}
	if manyPieces(runs, span) && s.patch(position, span, image[span-1:span], func(window []byte) {
		for start, end := range markedRuns(mask) {
			copy(window[start:end], image[start:])
		}
	}) {
		return nil
	}
	for start, end := range markedRuns(mask) {
		if _, err := s.write(image[start:end], position+start); err != nil {
			return err
		}
	}
	return nil
}

func (g *aggregator) needs() (needs []engine.Need) {
	for _, s := range g.pending {
		needs = append(needs, s.transfer.Needs()...)
	}
	return needs
}
