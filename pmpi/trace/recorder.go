package trace

import (
	"errors"
	"os"
	"sync"

	"golang.org/x/sys/unix"

	"mpigo/internal/coll"
	"mpigo/internal/datatype"
	"mpigo/internal/engine"
	"mpigo/internal/shmem"
)

// MaxPayload is the most that is recorded of a message's data.
const MaxPayload = 4 << 10

// Options describe one rank's part.
type Options struct {
	Path        string // of the trace
	Run         uint64 // the same in all ranks, and greater than in earlier runs
	Origin      int64  // by the clock of rank 0
	Rank, Ranks int
	Sync        Sync
	Limit       int // bytes of records, after which events are only counted
	Payload     int
}

// A Recorder writes one rank's part. It is safe for concurrent use.
//
// The header and the window are mapped from a file that mpiexec or mpigo may read at any time, and after the rank's death.
// Only the holder of mu writes there. It raises atRecorded after a record is whole, and atFlushed after the window is
// in the file and before it is used again. So the counts in a header never cover a record that is half written.
type Recorder struct {
	options Options
	file    *os.File
	// collectives belongs to the gate of the process, inside which Step is called.
	collectives [1 << 8][coll.Persistent + 1]Label

	mu             sync.Mutex
	header, window []uint64
	used, flushed  int // words
	room           int // of the window: 0 once the part is full or finished
	paused         bool
	latest         int64
	labels         map[string]Label
}

// A Label stands for a text. The zero value is the empty one.
type Label uint32

// NewRecorder makes a rank's part.
func NewRecorder(o Options) (*Recorder, error) {
	if err := os.Mkdir(Folder(o.Path), 0o777); err != nil && !errors.Is(err, os.ErrExist) {
		return nil, err
	}
	name := partPath(o.Path, o.Rank)
	os.Remove(name) // truncating would fault a rank of another job that has it mapped
	file, err := os.OpenFile(name, os.O_RDWR|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return nil, err
	}
	// Written first, so that a full disk is an error now and not a fault later.
	mapped := make([]byte, (headerWords+windowWords)*wordSize)
	if _, err = file.Write(mapped); err == nil {
		mapped, err = unix.Mmap(int(file.Fd()), 0, len(mapped), unix.PROT_READ|unix.PROT_WRITE, unix.MAP_SHARED)
	}
	if err != nil {
		file.Close()
		return nil, err
	}
	words := wordsOf(mapped)
	r := &Recorder{options: o, file: file, header: words[:headerWords], window: words[headerWords:],
		room: min(windowWords, o.Limit/wordSize), labels: map[string]Label{"": 0}}
	h := r.header
	h[atRun], h[atOrigin], h[atRank], h[atRanks] = o.Run, uint64(o.Origin), uint64(o.Rank), uint64(o.Ranks)
	h[atSync], h[atSync+1], h[atMagic] = uint64(o.Sync.Local), uint64(o.Sync.Offset), partMagic
	return r, nil
}

// reserve returns room for a record, or nil if it is not to be kept. commit must follow either way.
func (r *Recorder) reserve(k kind, words int, rest uint64) []uint64 {
	r.mu.Lock()
	return r.reserveLocked(k, words, rest)
}

func (r *Recorder) reserveLocked(k kind, words int, rest uint64) []uint64 {
	if r.paused && k > leaveRecord || r.used+words > r.room && !r.flush(words) {
		return nil
	}
	record := r.window[r.used:][:words]
	r.used += words
	record[0] = head(k, words, rest)
	return record
}

func (r *Recorder) commit() {
	shmem.Publish(atomicWord(&r.header[atRecorded]), uint64(r.flushed+r.used))
	r.mu.Unlock()
}

// flush empties the window, and reports whether a record of this length may follow.
func (r *Recorder) flush(words int) bool {
	if r.room > 0 {
		r.room = 0
		if left := r.options.Limit/wordSize - r.flushed - r.used; left >= words {
			if _, err := r.file.WriteAt(bytesOf(r.window[:r.used]), int64(headerWords+windowWords+r.flushed)*wordSize); err == nil {
				r.flushed, r.used, r.room = r.flushed+r.used, 0, min(windowWords, left)
				atomicWord(&r.header[atFlushed]).Store(uint64(r.flushed))
				return true
			}
		}
	}
	if r.header[atFinished] == 0 {
		r.header[atDropped]++
	}
	return false
}

// stamp keeps a rank's times distinct and in order, which viewers need to nest its events.
func (r *Recorder) stamp(now int64) uint64 {
	r.latest = max(now, r.latest+1)
	return uint64(r.latest)
}

// Label returns the label of a text, of which it keeps the first kilobyte.
func (r *Recorder) Label(text string) Label {
	r.mu.Lock()
	defer r.commit()
	label, known := r.labels[text]
	if known || r.room == 0 || len(r.labels) == 1<<labelBits {
		return label
	}
	label = Label(len(r.labels))
	kept := text[:min(len(text), 1<<10)]
	if w := r.reserveLocked(labelRecord, 1+dataWords(len(kept)), uint64(label)); w != nil {
		w[1], r.labels[text] = uint64(len(kept)), label
		copy(bytesOf(w[2:]), kept)
	}
	return label
}

// dataWords is the room for so many bytes after a word with their number.
func dataWords(bytes int) int { return 1 + (bytes+wordSize-1)/wordSize }

// Pause stops or resumes recording. Calls that have been entered are still left.
func (r *Recorder) Pause(paused bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.paused = paused
}

// Enter records that a thread began a call on a named object, and reports whether Leave should follow.
func (r *Recorder) Enter(now int64, thread int, procedure, object Label) bool {
	var w []uint64
	r.mu.Lock()
	if !r.paused {
		w = r.reserveLocked(enterRecord, 3, uint64(procedure)|uint64(object)<<labelBits)
	}
	if w != nil {
		w[1], w[2] = r.stamp(now), uint64(thread)
	}
	r.commit()
	return w != nil
}

// Leave records the end of a thread's innermost call.
func (r *Recorder) Leave(thread int, code int32) {
	if w := r.reserve(leaveRecord, 3, uint64(uint32(code))); w != nil {
		w[1], w[2] = r.stamp(Now()), uint64(thread)
	}
	r.commit()
}

// Message records a message.
func (r *Recorder) Message(t engine.Transfer) {
	if t.Phase != engine.Moved {
		return
	}
	// A send is reported once it has left, when it may already have been received. So it takes the
	// time of the event before it, which is usually the start of its call.
	k, now, payload := sendRecord, int64(0), min(t.Size, r.options.Payload)
	if t.Received {
		k, now, payload = receiveRecord, Now(), 0
	}
	r.mu.Lock()
	if payload > 0 {
		defer r.commit() // the program's buffer may fault
	}
	if w := r.reserveLocked(k, withPayload(5, payload), bit(t.Rendezvous)); w != nil {
		w[1], w[2], w[3], w[4] = r.stamp(now), pair(t.Peer, int(t.Envelope.Tag)), uint64(t.Size), t.Number
		storePayload(w[5:], t.Data, payload)
	}
	if payload == 0 {
		r.commit()
	}
}

// Step records an event inside a collective.
func (r *Recorder) Step(e coll.Event) {
	call := mix(e.Context, pair(e.Leader, int(e.Tag)))
	switch e.Action {
	case coll.Chosen:
		procedure, how := r.collectiveLabel(e.Kind, e.Mode), uint64(r.Label(e.Algorithm))|uint64(r.Label(e.Reason))<<labelBits
		if w := r.reserve(chosenRecord, 5, how); w != nil {
			w[1], w[2], w[3], w[4] = r.stamp(Now()), call, pair(int(procedure), int(bit(e.Shared)|bit(e.ByHost)<<1)), pair(e.Rank, e.Size)
		}
		r.commit()
	case coll.Finished:
		if w := r.reserve(finishedRecord, 3, 0); w != nil {
			w[1], w[2] = r.stamp(Now()), call
		}
		r.commit()
	default:
		r.step(&e, call)
	}
}

func (r *Recorder) collectiveLabel(k coll.Kind, m coll.Mode) Label {
	label := &r.collectives[k][m]
	if *label == 0 {
		*label = r.Label(k.Procedure(m))
	}
	return *label
}

func (r *Recorder) step(e *coll.Event, call uint64) {
	k, payload := stepSendRecord+kind(e.Action-coll.Sent), 0
	if k == stepSendRecord {
		payload = min(e.Bytes, r.options.Payload)
	}
	var now int64
	if k != stepSendRecord || !e.Shared { // a cell, like a message, is reported once it can be read
		now = Now()
	}
	w := r.reserve(k, withPayload(7, payload), uint64(uint32(e.Round))<<2|bit(e.ByKernel)<<1|bit(e.Shared))
	defer r.commit()
	if w != nil {
		w[1], w[2], w[3] = r.stamp(now), call, pair(e.Process, e.Peer)
		w[4], w[5], w[6] = uint64(e.Bytes), uint64(e.First), uint64(e.Count)
		storePayload(w[7:], e.Data, payload)
	}
}

func withPayload(words, payload int) int {
	if payload == 0 {
		return words
	}
	return words + dataWords(payload)
}

func storePayload(w []uint64, data datatype.Buffer, bytes int) {
	if bytes > 0 {
		w[0] = uint64(bytes)
		data.Pack(bytesOf(w[1:])[:bytes], 0)
	}
}

func bit(b bool) uint64 {
	if b {
		return 1
	}
	return 0
}

// mix hashes two words into one.
func mix(a, b uint64) uint64 {
	const odd = 0x9e3779b97f4a7c15
	a = (a ^ a>>31) * odd
	a = (a ^ a>>29 + b) * odd
	return a ^ a>>32
}

// Finish ends recording.
func (r *Recorder) Finish() {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.room, r.header[atFinished] = 0, r.stamp(Now())
}

// Resynchronize adds a second reading of the clocks, which shows their drift.
func (r *Recorder) Resynchronize(last Sync) {
	r.header[atSync+2], r.header[atSync+3] = uint64(last.Local), uint64(last.Offset)
}

// Contents returns what ParsePart takes.
func (r *Recorder) Contents() ([]byte, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	contents := make([]byte, (headerWords+windowWords+r.flushed)*wordSize)
	_, err := r.file.ReadAt(contents, 0)
	return contents, err
}

// Remove deletes the part, and the folder if it was the last one there.
func (r *Recorder) Remove() {
	r.file.Close()
	os.Remove(r.file.Name())
	os.Remove(Folder(r.options.Path))
}
