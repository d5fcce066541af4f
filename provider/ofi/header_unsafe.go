package ofi

import "unsafe"

// A header comes after a message's token, and starts a mailbox's letter. It is in the host's byte order, as frames are.
type header struct {
	length  uint32 // of a letter, with its header and its seal
	rank    uint32 // the sender's, perhaps with signalBit
	place   uint32 // in the link's sequence
	emptied uint32 // the position up to which the sender has read its own mailbox
}

const (
	tokenSize  = 8
	headerSize = int(unsafe.Sizeof(header{}))
	frameAt    = tokenSize + headerSize // in a message
)

// headerOf returns the header that starts b, which is aligned to 8.
func headerOf(b []byte) *header { return (*header)(unsafe.Pointer((*[headerSize]byte)(b))) }
