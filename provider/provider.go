// Package provider defines how bytes move between processes.
//
// A provider carries frames: byte strings that arrive whole, once, and in the order in which
// they were committed to their link. It knows nothing of tags or communicators. It has no
// thread of its own and is not safe for concurrent use: the caller's thread drives it.
//
// Peers are numbered by the engine: the ranks of this job first, then processes met later.
package provider

import (
	"time"
)

// MinFrame is the least that any link's MaxFrame may be.
const MinFrame = 2000

// A Provider is one process's end of a transport.
type Provider interface {
	// Name is what users call the provider, such as "shm".
	Name() string
	// Dial returns the link to a peer. It is called at most once a peer, on first use, and
	// does not wait for the peer.
	Dial(peer int) (Link, error)
	// Poll hands frames that have arrived to sink, and pushes out what is buffered. It does not
	// block, does a bounded amount of work, and reports whether anything happened. An error
	// means that frames were lost. It is final, unless it is a *Loss.
	Poll(sink Sink) (busy bool, err error)
	// Arm prepares for sleep. Until Disarm, the descriptor becomes readable when Poll has work
	// or a full link has room. Poll may be called in between. -1 means that there is no descriptor.
	Arm() (fd int)
	// Disarm ends the sleep; readable says whether the descriptor was seen so.
	Disarm(readable bool)
	// Close releases everything. Frames already committed still arrive.
	Close() error
}

// AnyPeer stands for the peer of a failure that names none.
const AnyPeer = -1

// A Loss says that one peer is out of reach, or has ended without settling. Nothing more arrives from it, and
// frames to it are dropped. The provider goes on serving the others.
type Loss struct {
	Peer  int
	Cause error
}

func (l *Loss) Error() string { return l.Cause.Error() }

// A Severer is a provider that can be told of a peer's death.
type Severer interface {
	// Sever gives a peer up for good. Nothing more is delivered from it, no Loss names it, no memory that
	// was to go to it or come from it is touched again, and Settle does not wait for it. It is not called within Poll.
	Sever(peer int)
}

// A Polled is a provider that gets no sign of an arrival, so that the descriptor of its Arm is a timer.
type Polled interface {
	WakesByTimer()
}

// A Link sends frames to one peer.
type Link interface {
	// MaxFrame returns the size of the largest frame, which never shrinks.
	MaxFrame() int
	// Reserve returns memory for a frame of size bytes, aligned to 8, or nil if the link is
	// full for now. A reservation that is not committed lapses at the next.
	Reserve(size int) []byte
	// Commit sends the frame that was last reserved.
	Commit()
}

// A Sink takes the frames that arrive.
type Sink interface {
	// Deliver is given a frame, aligned to 8, that is its own to read and overwrite until it returns. It may dial and
	// send, but not poll. It returns false to ask that Poll return soon.
	Deliver(peer int, frame []byte) (more bool)
}

// A Head is the first three words of a frame.
type Head struct{ A, B, C uint64 }

// ShortBody is the most that a Poster takes after the head.
const ShortBody = 32

// A Poster is a link that is so fast that its calls would be most of a short frame's cost.
type Poster interface {
	// Post is Reserve, filling and Commit in one. It returns false if the link is full for now.
	Post(head Head, body []byte) bool
}

// A Copier is a link that can read the peer's private memory without the peer's help.
type Copier interface {
	// Read copies from an address in the peer. After an error the caller sends frames instead.
	Read(address uint64, into []byte) error
	// Waiting reports whether the peer is waiting in MPI, as its provider was last told by ShowWaiting.
	Waiting() bool
}

// A WaitPublisher is a provider whose peers can see whether this process is waiting in MPI.
type WaitPublisher interface {
	ShowWaiting(bool)
}

// An ExitDetector is a link that can tell when its peer has exited.
type ExitDetector interface {
	// Gone reports whether the peer has exited and all its frames have been delivered. It may cost system calls.
	Gone() bool
}

// SocketFrameTime is the FrameTime of a link over a socket.
const SocketFrameTime = time.Microsecond

// A Remote is a link on which each frame costs a system call or a trip through a network card,
// so that few large frames beat many small ones and a handshake is dear.
type Remote interface {
	// EagerLimit returns the size up to which a message is best sent without a handshake.
	EagerLimit() int
	// FrameTime returns a lower bound on how long the peer takes to send a frame.
	FrameTime() time.Duration
}

// MaxBody is the length of the longest body that a Streamer takes.
const MaxBody = 1 << 30

// A Streamer is a link that sends straight from the caller's memory. Both ends' Sinks must be BodySinks.
type Streamer interface {
	// Stream sends head as a frame and body right after it, unless the link is full for now. The link
	// needs body until Streaming returns false and, if that is lent, until this end's sink has had it Returned.
	Stream(head, body []byte, mayLend bool) (taken, lent bool)
	// Streaming reports whether the link is still sending the last body.
	Streaming() bool
}

// A BodySink takes a Streamer's bodies. Each follows its head, in pieces of any length and
// alignment, before any other frame of that peer. The results mean what Deliver's does.
type BodySink interface {
	Sink
	// Space returns the memory where the next bytes of the body belong, or nil if there is none.
	Space(peer int) []byte
	// Filled says that the next n bytes are now at the start of that memory.
	Filled(peer, n int) (more bool)
	// DeliverBody is given the next bytes, which are its own until it returns.
	DeliverBody(peer int, piece []byte) (more bool)
	// Returned says that the oldest body that was lent to the peer has been read, or never will be; or that the oldest hold is over.
	Returned(peer int) (more bool)
}

// A Holder is a link whose frames may need further polls of their sender in order to leave. That end's Sink must be a BodySink.
type Holder interface {
	// Hold reports whether some frame committed so far still does. If so, the sink has Returned once none of them does.
	Hold() bool
}

// A Region is how a peer names memory that was exposed to it.
type Region struct{ Address, Key uint64 }

// A Fetcher is a link whose peer can read exposed memory in the background, as with a fabric's RMA.
type Fetcher interface {
	// Expose lets the peer read data until conceal is called. After an error the caller sends frames instead.
	Expose(data []byte) (r Region, conceal func(), err error)
	// Fetch starts to copy from the peer's region. A later Poll calls done, which may send but
	// not poll. After an error the caller asks for frames instead.
	Fetch(r Region, into []byte, done func()) error
}

// A Network is a provider whose Poll is dear, and whose frames may be lost if the process exits too soon.
type Network interface {
	Provider
	// Describe names the provider and what it runs on, for the banner.
	Describe() string
	// Settle reports whether all that was committed would arrive if the process exited now, and
	// lets peers know that it may. The caller polls until it does, and may send again afterwards.
	Settle() bool
}
