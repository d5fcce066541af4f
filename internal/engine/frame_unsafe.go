package engine

import (
	"unsafe"

	"mpigo/provider"
)

// Every frame starts with a word whose low byte is its kind. All ranks of a job share a byte order.
type kind uint8

const (
	eagerFrame       kind = iota + 1 // header, then the whole message
	openingFrame                     // offer, then the first piece of an eager message; data frames follow
	offerFrame                       // offer, then the whole message if it is small; awaits an answer
	acceptFrame                      // control: the sender is to supply these bytes
	takenFrame                       // control: the receiver has, or does not want, this many bytes
	dataFrame                        // control, then bytes
	withdrawFrame                    // offer: the sender asks to cancel it
	withdrawnFrame                   // control: it is cancelled
	creditFrame                      // control: this many more bytes may be sent eagerly
	activeFrame                      // a word, then an active message
	streamFrame                      // control: a body with these bytes follows
	exposedFrame                     // offer, whose message the receiver may read
	withholdingFrame                 // header: the sender withholds messages of this context
	releaseFrame                     // header: it is to send some of them
)

// A header is 24 bytes, which leaves 32 for data in the first cache line of a ring.
type header struct {
	word uint64 // the kind, and above it the envelope's stamp
	key  key
}

// eagerHead is an eager frame's header, as a little-endian processor has it in registers.
func (v Envelope) eagerHead() provider.Head {
	return provider.Head{A: v.Stamp<<8 | uint64(eagerFrame), B: v.Context, C: uint64(uint32(v.Source)) | uint64(v.Tag)<<32}
}

// An offer is as long as a control.
type offer struct {
	header
	size    int
	sender  uint64 // the id of the send
	address uint64 // of contiguous data, for a direct copy; else 0
	region  uint64 // the key of exposed data
}

// A control is 56 bytes, which starts the data after it on a cache line of a ring.
type control struct {
	word             uint64
	sender, receiver uint64 // request ids; receiver 0 means the eager message being opened
	offset, length   int
	unreadable       bool // the data is zeros, since the sender's buffer has faulted
	_                [15]byte
}

const (
	wordSize    = 8
	headerSize  = int(unsafe.Sizeof(header{}))
	offerSize   = int(unsafe.Sizeof(offer{}))
	controlSize = int(unsafe.Sizeof(control{}))
)

// shortestFrame is the length below which a frame of each kind is malformed.
var shortestFrame = [256]int{
	eagerFrame: headerSize, openingFrame: offerSize, offerFrame: offerSize, withdrawFrame: offerSize,
	acceptFrame: controlSize, takenFrame: controlSize, dataFrame: controlSize,
	withdrawnFrame: controlSize, creditFrame: controlSize, activeFrame: wordSize,
	streamFrame: controlSize, exposedFrame: offerSize,
	withholdingFrame: headerSize, releaseFrame: headerSize,
}

// front views the start of a frame, which is long enough, as a T.
func front[T any](frame []byte) *T { return (*T)(unsafe.Pointer(unsafe.SliceData(frame))) }

func bytesOf[T any](v *T) []byte { return unsafe.Slice((*byte)(unsafe.Pointer(v)), unsafe.Sizeof(*v)) }
