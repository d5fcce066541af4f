package file

import (
	"cmp"
	"math"
	"slices"

	"mpigo/internal/datatype"
	"mpigo/internal/engine"
	"mpigo/internal/mpi"
	"mpigo/internal/mpierr"
	"mpigo/internal/reduce"
)

// ReadAll is a Read that all ranks make together.
func (f *File) ReadAll(at Position, b datatype.Buffer) (mpi.Status, error) {
	return f.runCollective(reading, at, b, nil)
}

// WriteAll is a Write that all ranks make together.
func (f *File) WriteAll(at Position, b datatype.Buffer) (mpi.Status, error) {
	return f.runCollective(writing, at, b, nil)
}

// IreadAll starts a ReadAll, which cannot be at the shared pointer.
func (f *File) IreadAll(at Position, b datatype.Buffer) (*mpi.Request, error) {
	return f.startCollective(reading, at, b, nil)
}

// IwriteAll starts a WriteAll, which cannot be at the shared pointer.
func (f *File) IwriteAll(at Position, b datatype.Buffer) (*mpi.Request, error) {
	return f.startCollective(writing, at, b, nil)
}

// A CollectiveAccess says which of the collective calls is meant.
type CollectiveAccess struct{ Writes, Ordered, Nonblocking bool }

// Refuse takes part, with no data, in a collective access whose arguments could not be decoded.
func (f *File) Refuse(access CollectiveAccess, err error) {
	d, at, nothing := reading, At(0), datatype.OfBytes(nil)
	if access.Writes {
		d = writing
	}
	if access.Ordered {
		at = Shared()
	}
	if access.Nonblocking {
		f.startCollective(d, at, nothing, err)
	} else {
		f.runCollective(d, at, nothing, err)
	}
}

func (f *File) runCollective(d direction, at Position, b datatype.Buffer, refusal error) (mpi.Status, error) {
	f.awaitNonblocking()
	c := &f.collectives
	a := &c.blocking
	a.prepare(f, d, at, b, cmp.Or(refusal, f.checkNoSplit()))
	switch {
	case at.pointer == groupPointer:
		f.runOrdered(a)
	case f.comm.Size() == 1:
		a.run()
	default:
		if err := f.comm.Allgather(c.summarise(a)); err != nil {
			return mpi.EmptyStatus, err
		}
		c.launch(a)
		if !a.finished {
			c.enqueue(a)
			f.awaitNonblocking()
		}
	}
	if f.comm.Size() > 1 {
		a.applyVerdict(&c.verdict, f.comm.Allreduce(mpi.InPlace, c.verdict.of(a), reduce.Max))
	}
	return a.Result()
}

func (f *File) startCollective(d direction, at Position, b datatype.Buffer, refusal error) (*mpi.Request, error) {
	if at.pointer == groupPointer {
		return nil, mpierr.UnsupportedOperation.New("a nonblocking collective access cannot use the shared pointer")
	}
	a := new(access)
	a.prepare(f, d, at, b, cmp.Or(refusal, f.checkNoSplit()))
	refusal, a.unconfirmed = a.err, true
	f.collectives.enqueue(a)
	if refusal != nil {
		return nil, refusal // it still takes part, with nothing, during later calls
	}
	return f.comm.Process().NewRequest(f, a), nil
}

// collectives runs a file's collective accesses one after another, so that they share their
// tags and their memory. The ranks first tell each other what they will touch, and each then
// draws the same conclusion: to go on alone, or to exchange data. At the end they agree on a verdict.
type collectives struct {
	queue     []*access
	blocking  access
	own       summary
	summaries summaries
	gathering *mpi.Request
	verdict   verdict
	closing   *mpi.Request // the verdict of a nonblocking access
	exchange  exchange
}

// A summary is what a rank tells the others of its access.
type summary [summaryFields]int

const (
	startField = iota
	sizeField
	firstField
	endField
	displacementField
	viewField        // the view's number
	descriptionField // the length of the filetype's description
	preferenceField
	windowField
	aggregatorsField
	summaryFields
)

// Whether a rank would have an exchange, in rising order of weight.
const (
	indifferent = iota
	wantsExchange
	refusesExchange
)

// summaries holds all ranks'.
type summaries []int

func (s summaries) of(rank int) *summary { return (*summary)(s[rank*summaryFields:]) }

// summarise returns the buffers for gathering all ranks' summaries.
func (c *collectives) summarise(a *access) (send, recv datatype.Buffer) {
	f := a.file
	c.own = summary{
		startField: a.start, sizeField: a.size, firstField: a.first, endField: a.end,
		viewField: a.view.number, windowField: f.hints.window, aggregatorsField: f.hints.aggregators,
		displacementField: a.view.Displacement, descriptionField: len(a.view.describe()), preferenceField: a.preference(),
	}
	if c.summaries == nil {
		c.summaries = make(summaries, f.comm.Size()*summaryFields)
	}
	recv = datatype.Of([]int(c.summaries))
	recv.Count = summaryFields
	return datatype.Of(c.own[:]), recv
}

func (a *access) preference() int {
	f, l := a.file, &a.view.layout
	switch {
	case f.atomic || !f.hints.buffering || a.size > 0 && (!a.ordered || a.view.describe() == nil):
		return refusesExchange
	case a.size == 0 || a.end-a.first == a.size:
		return indifferent
	}
	// Through one page cache, long pieces are moved as fast by their owner.
	if sample := min(a.size, cachedWindow); f.storage.local && !l.worthSieving(a.start, sample, sample) {
		return indifferent
	}
	return wantsExchange
}

// sparsest is the most bytes of file for one of data at which joining the ranks' pieces still pays.
const sparsest = 16

// launch does an access alone, or starts its exchange, once the summaries are in.
func (c *collectives) launch(a *access) {
	first, end, data, spans, preference := math.MaxInt, 0, uint(0), uint(0), indifferent
	for rank := range a.file.comm.Size() {
		s := c.summaries.of(rank)
		preference = max(preference, s[preferenceField])
		if s[sizeField] > 0 {
			first, end = min(first, s[firstField]), max(end, s[endField])
			data, spans = data+uint(s[sizeField]), spans+uint(s[endField]-s[firstField])
		}
	}
	span := uint(end - first)
	if interleaved := spans > span; preference == wantsExchange && interleaved && span/sparsest <= data && data <= span {
		c.exchange.start(a, c.summaries, first, end)
	} else {
		a.run()
	}
}

func (c *collectives) enqueue(a *access) {
	c.queue = append(c.queue, a)
	if len(c.queue) == 1 {
		c.gather(a)
		a.file.engine.AddTask(c)
	}
}

// gather starts the first access in the queue, unless it is a blocking one and further on.
func (c *collectives) gather(a *access) {
	if a != &c.blocking {
		var err error
		c.gathering, err = a.file.comm.Iallgather(c.summarise(a))
		if err != nil {
			a.fail(err)
			a.finish()
		}
	}
}

// Step makes the queue an engine.Task.
func (c *collectives) Step() (moved, finished bool) {
	switch a := c.queue[0]; {
	case a.finished:
	case a.callsProgram() && a.file.engine.InBackground():
	case c.gathering == nil:
		moved = c.exchange.step()
	case c.gathering.Finished():
		_, err := c.gathering.Wait()
		c.gathering.Recycle()
		c.gathering, moved = nil, true
		if err == nil {
			c.launch(a)
		} else {
			a.fail(err)
			a.finish()
		}
	}
	if a := c.queue[0]; !a.finished || !c.confirm(a) {
		return moved, false
	}
	c.queue = slices.Delete(c.queue, 0, 1)
	if len(c.queue) > 0 {
		c.gather(c.queue[0])
	}
	return true, len(c.queue) == 0
}

// confirm reports whether an access that has finished has its verdict, unless its caller is to wait for that.
func (c *collectives) confirm(a *access) bool {
	var err error
	if a.unconfirmed && c.closing == nil {
		c.closing, err = a.file.comm.Iallreduce(mpi.InPlace, c.verdict.of(a), reduce.Max)
	}
	if c.closing != nil {
		if !c.closing.Finished() {
			return false
		}
		_, err = c.closing.Wait()
		c.closing.Recycle()
		c.closing = nil
	}
	if a.unconfirmed {
		a.applyVerdict(&c.verdict, err)
		a.unconfirmed = false
	}
	return true
}

func (c *collectives) needs() []engine.Need {
	if c.gathering != nil {
		return []engine.Need{{Verb: "start a collective file access with"}}
	}
	if c.closing != nil {
		return []engine.Need{{Verb: "end a collective file access with"}}
	}
	return c.exchange.needs()
}
