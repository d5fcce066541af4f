package ofi

import (
	"encoding/binary"

	"mpigo/provider"
)

// A message whose rank has signalBit set holds a signal in place of a frame: one byte for its kind, and a few words.
const signalBit = 1 << 31

const (
	hello        = 1 + iota // comes first, so that no frame is taken before libfabric has its connection; see also checkReach
	farewell                // the sender may exit now, and needs nothing more
	mailboxOffer            // its address and key
	ordered                 // the source's key, the target's address and key, the length
	filled                  // the target's key
)

// signal reports false if the link is full for now.
func (l *link) signal(kind byte, words ...uint64) bool {
	if l.severed {
		return true
	}
	message := l.Reserve(1 + 8*len(words))
	if message == nil {
		return false
	}
	message[0] = kind
	for i, word := range words {
		binary.LittleEndian.PutUint64(message[1+8*i:], word)
	}
	l.commit(signalBit)
	return true
}

// signalIn returns the kind of signal that follows a header, or 0 for a frame.
func signalIn(message []byte) byte {
	if headerOf(message).rank&signalBit == 0 {
		return 0
	}
	return message[headerSize]
}

// handleSignal acts on a peer's signal.
func (l *link) handleSignal(kind byte, rest []byte) {
	var words [4]uint64
	for i := range min(len(words), len(rest)/8) {
		words[i] = binary.LittleEndian.Uint64(rest[8*i:])
	}
	switch kind {
	case farewell:
		l.finished = true
		l.provider.farewells++
	case mailboxOffer:
		l.remoteMailbox = &remoteMailbox{at: provider.Region{Address: words[0], Key: words[1]}}
	case ordered:
		l.takeOrder(words[0], provider.Region{Address: words[1], Key: words[2]}, words[3])
	case filled:
		l.finishOrder(words[0])
	}
}
