package rma

import (
	"unsafe"

	"mpigo/internal/engine"
)

// A header starts every active message.
//
// A target only reacts: each message is dealt with when it arrives, and gets at most its own
// answer. So operations take effect, and answers come back, in the order of the calls, and the
// origin alone paces the traffic.
type header struct {
	window uint64 // the context of the window's communicator
	rank   int32  // the sender's
	kind   messageKind
	flags  flags
	op     uint8 // the code of an atomic access's operation; 0 for a put or a get
	basic  uint8 // the number of an access's target datatype, unless that was described
}

type messageKind uint8

const (
	accessMessage   messageKind = iota // an access, then the origin's data for that chunk
	describeMessage                    // part of the target datatype of the accesses that follow
	flushMessage                       // asks for an empty answer
	unlockMessage                      // likewise, after giving up the lock
	answerMessage                      // an answer, then that many bytes unless refused
	refusalMessage                     // the address of an unanswered access that was refused
	lockMessage
	verdictMessage // on a lockMessage
	postMessage
	completeMessage
	goneMessage // the sender has no such window
)

type flags uint8

const (
	fetchFlag     flags = 1 << iota // answer with the chunk's former contents
	swapFlag                        // the data is a new value and one to compare with
	describedFlag                   // the target datatype is the one last described
	lastFlag                        // the description is complete
	refusedFlag
	exclusiveFlag
	tryFlag     // refuse rather than wait
	taintedFlag // the lock's last writer has died
)

func flagIf(condition bool, f flags) flags {
	if condition {
		return f
	}
	return 0
}

// An access is one chunk of an operation.
type access struct {
	header
	offset, count int // of the whole target buffer
	at, length    int // of the chunk, in that buffer's packed form
}

// An answer is the next bytes that the oldest unanswered operation fetches.
type answer struct {
	header
	length int
}

type refusal struct {
	header
	offset int
}

// bodyLimit returns the most that a message to a peer carries after its head.
func (w *Win) bodyLimit(t *target) int {
	return min(chunkSize, (w.engine.MaxActive(t.peer)-int(unsafe.Sizeof(access{})))&^63)
}

func (w *Win) header(kind messageKind, f flags) header {
	return header{window: w.comm.Context(), rank: int32(w.self.rank), kind: kind, flags: f}
}

func (w *Win) post(t *target, head, body []byte) {
	w.engine.Post(t.peer, engine.WindowChannel, head, body)
}

// signal sends a message that is only a header. It does not wait behind operations that are held back.
func (w *Win) signal(t *target, kind messageKind, f flags) {
	h := w.header(kind, f)
	w.post(t, bytesOf(&h), nil)
}
