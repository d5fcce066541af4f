package file

import (
	"mpigo/internal/coll"
	"mpigo/internal/datatype"
	"mpigo/internal/engine"
)

// A sharedPointer keeps the offset that all ranks share. Setting a view resets it without a word
// to the others, because there is one pointer for each view, by number: a rank that is ahead
// already uses the next while the others still use the last.
type sharedPointer interface {
	// enter says that this rank has left all views before the one with this number.
	enter(view int)
	// move starts to change the pointer of this rank's view.
	move(m movement, q *question)
	needs() []engine.Need
	// close is called once no rank uses the pointer any more.
	close()
}

// A movement is a change of the shared pointer.
type movement struct {
	amount   int
	absolute bool
}

func by(amount int) movement { return movement{amount, false} }
func to(offset int) movement { return movement{offset, true} }

// A question is a movement under way. Once answering is done, answer holds the pointer's old value.
type question struct {
	text              [3]int // view, amount, and 1 if that is absolute
	answer            [1]int
	asking, answering engine.Request
}

func (q *question) done() bool { return q.asking.Done() && q.answering.Done() }

// newSharedPointer is collective.
func (f *File) newSharedPointer(offset int) (sharedPointer, error) {
	if len(coll.RanksByHost(f.Group())) == 1 && f.comm.Size() > 1 && !f.engine.Survives() { // a rank could die with a cell half reset
		if p, err := f.newMappedPointer(offset); p != nil || err != nil {
			return p, err
		}
	}
	p := &servedPointer{file: f}
	if f.comm.Rank() == 0 {
		p.offsets = map[int]int{0: offset}
		if f.comm.Size() > 1 {
			p.listening.OnDone = p.serve
			p.listen()
		}
	}
	return p, nil
}

// moveShared changes the shared pointer and returns its old value.
func (f *File) moveShared(m movement) (old int, err error) {
	q := new(question)
	f.shared.move(m, q)
	if !q.done() {
		f.engine.Await(q.done, f.shared.needs)
	}
	return q.answer[0], q.answering.Failure()
}

// A sharedAccess is a nonblocking access that waits to learn its offset.
type sharedAccess struct {
	access   *access
	question question
}

func (f *File) startShared(a *access) {
	s := &sharedAccess{access: a}
	f.asking++
	f.shared.move(by(a.etypes()), &s.question)
	if _, finished := s.Step(); !finished {
		f.engine.AddTask(s)
	}
}

func (s *sharedAccess) Step() (moved, finished bool) {
	if !s.question.done() {
		return false, false
	}
	s.access.fail(s.question.answering.Failure())
	s.access.place(s.question.answer[0])
	s.access.file.started.enqueue(s.access)
	s.access.file.asking--
	return true, true
}

// A servedPointer lives in rank 0, which answers the others whenever it is inside MPI.
type servedPointer struct {
	file *File
	view int

	offsets   map[int]int // by view; nil but on rank 0
	listening engine.Request
	heard     [3]int
}

func (p *servedPointer) enter(view int) {
	p.view = view
	if p.file.comm.Size() == 1 {
		clear(p.offsets)
	}
}

func (p *servedPointer) move(m movement, q *question) {
	if p.offsets != nil {
		q.answer[0] = p.apply(p.view, m)
		return
	}
	q.text = [3]int{p.view, m.amount}
	if m.absolute {
		q.text[2] = 1
	}
	p.file.receive(&q.answering, 0, answerTag, datatype.Of(q.answer[:]))
	p.file.send(&q.asking, 0, questionTag, datatype.Of(q.text[:]))
}

func (p *servedPointer) apply(view int, m movement) (old int) {
	old = p.offsets[view]
	if m.absolute {
		p.offsets[view] = m.amount
	} else if m.amount != 0 {
		p.offsets[view] += m.amount
	}
	return old
}

func (p *servedPointer) listen() {
	p.file.receive(&p.listening, engine.AnySource, questionTag, datatype.Of(p.heard[:]))
}

func (p *servedPointer) serve() {
	if !p.listening.Cancelled && p.listening.Failure() == nil {
		q := &question{answer: [1]int{p.apply(p.heard[0], movement{p.heard[1], p.heard[2] != 0})}}
		p.file.send(&q.answering, int(p.listening.Envelope.Source), answerTag, datatype.Of(q.answer[:]))
		p.listen()
	}
}

func (p *servedPointer) needs() []engine.Need {
	return []engine.Need{{Verb: "get a file's shared pointer from", Peer: p.file.Group().Peer(0)}}
}

func (p *servedPointer) close() { p.file.engine.Cancel(&p.listening) }
