// Package provider defines how bytes move between processes.
//
// A provider carries frames: byte strings that arrive whole, once, and in the order in which
// they were committed to their link. It knows nothing of tags or communicators. It has no
// thread of its own and is not safe for concurrent use: the caller's thread drives it.
//
// Peers are numbered by the engine: the ranks of this job first, then processes met later.
package provider

// MinFrame is the least that any link's MaxFrame may be.
const MinFrame = 2048

// A Provider is one process's end of a transport.
type Provider interface {
	// Name is what users call the provider, such as "shm".
	Name() string
	// Dial returns the link to a peer. It is called at most once a peer, on first use, and
	// does not wait for the peer.
	Dial(peer int) (Link, error)
	// Poll hands frames that have arrived to sink, and pushes out what is buffered. It does not
	// block, does a bounded amount of work, and reports whether anything happened. An error
	// means that frames were lost, and is final.
	Poll(sink Sink) (busy bool, err error)
	// Arm prepares for sleep. Until Disarm, the descriptor becomes readable when Poll has work
	// or a full link has room. Poll may be called in between. -1 means that there is no descriptor.
	Arm() (fd int)
	// Disarm ends the sleep; readable says whether the descriptor was seen so.
	Disarm(readable bool)
	// Close releases everything. Frames already committed still arrive.
	Close() error
}

// A Link sends frames to one peer.
type Link interface {
	// MaxFrame returns the size of the largest frame, which never changes.
	MaxFrame() int
	// Reserve returns memory for a frame of size bytes, aligned to 8, or nil if the link is
	// full for now. A reservation that is not committed lapses at the next.
	Reserve(size int) []byte
	// Commit sends the frame that was last reserved.
	Commit()
}

// A Sink takes the frames that arrive.
type Sink interface {
	// Deliver is given a frame, aligned to 8, that is valid until it returns. It may dial and
	// send, but not poll. It returns false to ask that Poll return soon.
	Deliver(peer int, frame []byte) (more bool)
}

// A Copier is a link that can reach the peer's private memory without the peer's help.
type Copier interface {
	// Read copies from an address in the peer. After an error the caller sends frames instead.
	Read(address uint64, into []byte) error
	// Write copies to an address in the peer.
	Write(address uint64, from []byte) error
}
