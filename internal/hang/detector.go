package hang

import (
	"encoding/binary"
	"slices"
	"time"
)

// A Tally sums what ranks have done. Every count only grows, so equal sums mean that no rank's changed.
type Tally struct {
	Sent, Received uint64 // frames, but for the detectors' own
	Events         uint64 // all else that could end a wait, such as the end of another
	Doubts         uint64 // the ranks that have other threads, which might yet call; it may also fall
}

// A Subject is the rank that a Detector watches.
type Subject interface {
	// Stuck reports whether every thread that could call MPI, or with a doubt every one that is in it, has long been waiting, with nothing
	// to do, and has looked again at what it waits for since Stuck was first asked in this round.
	Stuck(round int) (Tally, bool)
	// Describe returns the rank's state, for a report.
	Describe() Rank
	// Post sends a message to the Detector of another rank.
	Post(rank int, message []byte)
	// Deadlocked is called in rank 0 alone, with all ranks.
	Deadlocked([]Rank)
	// Stalled is called in its place, once, if only doubts stand in the way of the proof.
	Stalled([]Rank)
}

// A Detector proves deadlocks, together with those of the job's other ranks.
//
// They form a binomial tree, whose edges most collectives use too. In each round a rank answers
// its parent once its children have answered and it is stuck itself; a rank that works, polls or is
// stopped just never answers, and nobody sends anything meanwhile. Suppose that two rounds in a row
// give one tally, with as many frames received as sent. Then at the moment between them all ranks
// were waiting and no frame was in flight. Only a flag in shared memory, set before that moment,
// could still end a wait, and every thread has looked at its flags since. So no rank will ever move.
type Detector struct {
	subject  Subject
	rank     int
	children []int
	pause    time.Duration // between rounds

	round     int // the first needs no question, so that a job that never waits long sends nothing
	task      messageKind
	forwarded bool // the children have been given the task
	missing   int  // answers of children
	tally     Tally
	pieces    map[int][]byte // of each child's description of its subtree

	previous  Tally // in rank 0: of the round before
	notBefore time.Time
	stalled   bool // has been reported
}

// A messageKind is the first byte of a message.
type messageKind byte

const (
	idle messageKind = iota
	// From a parent.
	count
	describe
	// From a child.
	counted
	piece
	lastPiece
)

// pieceSize fits the smallest frame of any provider.
const pieceSize = 2000

// NewDetector returns the detector of one rank of a job.
func NewDetector(subject Subject, rank, size int, pause time.Duration) *Detector {
	d := &Detector{subject: subject, rank: rank, pause: pause, round: 1, task: count, forwarded: true}
	for step := 1; rank&step == 0 && rank+step < size; step *= 2 {
		d.children = append(d.children, rank+step)
	}
	d.missing = len(d.children)
	return d
}

func (d *Detector) parent() int { return d.rank & (d.rank - 1) }

func (d *Detector) begin(task messageKind) {
	d.round++
	d.task, d.forwarded, d.missing, d.tally, d.pieces = task, false, len(d.children), Tally{}, map[int][]byte{}
}

// Resume has rank 0 search again after Deadlocked, which has removed the cause.
func (d *Detector) Resume() {
	d.previous, d.notBefore = Tally{}, time.Now().Add(d.pause)
	d.begin(count)
}

// Receive notes another detector's message, and leaves acting on it to Step. It drops one that makes no sense.
func (d *Detector) Receive(from int, message []byte) {
	if len(message) == 0 {
		return
	}
	kind, body := messageKind(message[0]), message[1:]
	answers := d.missing > 0 && slices.Contains(d.children, from)
	switch {
	case (kind == count || kind == describe) && d.task == idle && from == d.parent():
		d.begin(kind)
	case kind == counted && answers && d.task == count && len(body) == 4*8:
		number := binary.LittleEndian.Uint64
		d.add(Tally{number(body), number(body[8:]), number(body[16:]), number(body[24:])})
		d.missing--
	case (kind == piece || kind == lastPiece) && answers && d.task == describe:
		d.pieces[from] = append(d.pieces[from], body...)
		if kind == lastPiece {
			d.missing--
		}
	}
}

func (d *Detector) add(t Tally) {
	d.tally = Tally{d.tally.Sent + t.Sent, d.tally.Received + t.Received, d.tally.Events + t.Events, d.tally.Doubts + t.Doubts}
}

// Step does what is due. A rank calls it now and then while it waits.
func (d *Detector) Step() {
	if d.task == idle || time.Now().Before(d.notBefore) {
		return
	}
	if !d.forwarded {
		d.forwarded = true
		for _, child := range d.children {
			d.subject.Post(child, []byte{byte(d.task)})
		}
	}
	if d.task == count {
		if own, stuck := d.subject.Stuck(d.round); stuck && d.missing == 0 {
			d.add(own)
			d.passTally()
		}
	} else if d.missing == 0 {
		d.passDescriptions()
	}
}

func (d *Detector) passTally() {
	switch t := d.tally; {
	case d.rank != 0:
		d.task = idle
		message := []byte{byte(counted)}
		for _, n := range [...]uint64{t.Sent, t.Received, t.Events, t.Doubts} {
			message = binary.LittleEndian.AppendUint64(message, n)
		}
		d.subject.Post(d.parent(), message)
	case d.round > 1 && t == d.previous && t.Sent == t.Received && (t.Doubts == 0 || !d.stalled):
		d.begin(describe)
	default:
		d.previous, d.notBefore = t, time.Now().Add(d.pause)
		d.begin(count)
	}
}

func (d *Detector) passDescriptions() {
	d.task = idle
	all := Append(nil, d.subject.Describe())
	for _, child := range d.children {
		all = append(all, d.pieces[child]...)
	}
	if d.rank == 0 {
		ranks, _ := Decode(all) // the verdict stands without them
		if d.previous.Doubts == 0 {
			d.subject.Deadlocked(ranks)
		} else {
			d.stalled = true
			d.subject.Stalled(ranks)
			d.begin(count)
		}
		return
	}
	for ; len(all) > pieceSize; all = all[pieceSize:] {
		d.subject.Post(d.parent(), append([]byte{byte(piece)}, all[:pieceSize]...))
	}
	d.subject.Post(d.parent(), append([]byte{byte(lastPiece)}, all...))
}
