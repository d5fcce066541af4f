package ofi

import (
	"golang.org/x/sys/unix"

	"mpigo/provider"
)

// A mailbox is a ring that one peer writes letters into by RMA, and that its owner watches. A letter is
// a header, a frame and a seal: one byte that is not zero. Room that has been read is cleared.
//
// A letter raises no completion at its receiver. That matters to libfabric 1's tcp, which wakes itself
// through a socket pair for each completion, at half as much again as the message costs. A seal proves a
// letter whole only because that provider places a write's bytes in order, and within our own calls.
//
// A frame that finds no room goes as a message, and the link's sequence keeps the two in order.
type mailbox struct {
	link     *link
	memory   []byte
	region   *region
	position uint32
}

// A remoteMailbox is the sender's end of a mailbox.
type remoteMailbox struct {
	at       provider.Region
	position uint32
	emptied  uint32
}

const (
	// A letter starts within the ring and may run past its end, where there is room for the longest.
	ringSize      = 256 << 10
	longestLetter = ringSize / 2
	sealSize      = 1

	// Each mailbox lengthens every poll, so only the first few peers that talk both ways get one.
	mostMailboxes       = 16
	framesBeforeMailbox = 16
)

// after returns the position of the letter that follows one of this length.
func after(position, length uint32) uint32 {
	return position + min((length+7)&^7, ringSize-position%ringSize)
}

// claim returns where a letter may be written, or false if that room has not been emptied.
func (s *remoteMailbox) claim(length uint32) (to provider.Region, ok bool) {
	next := after(s.position, length)
	if length > longestLetter || next-s.emptied > ringSize {
		return to, false
	}
	to = provider.Region{Address: s.at.Address + uint64(s.position%ringSize), Key: s.at.Key}
	s.position = next
	return to, true
}

// next returns the next letter without its seal, or nil if that has not all arrived.
func (m *mailbox) next() []byte {
	rest := m.memory[m.position%ringSize:]
	length := int(headerOf(rest).length) // a part of this is a smaller number, and finds no seal
	if length <= headerSize+sealSize || length > longestLetter || rest[length-sealSize] == 0 {
		return nil
	}
	return rest[:length-sealSize]
}

// discard frees the room of the letter that next returned.
func (m *mailbox) discard(letter []byte) {
	length := len(letter) + sealSize
	clear(letter[:length])
	m.position = after(m.position, uint32(length))
}

// empty delivers the letters that have arrived, and reports whether there were any.
func (m *mailbox) empty(sink provider.Sink) (any bool) {
	for letter := m.next(); letter != nil; letter = m.next() {
		m.link.receive(letter, sink)
		m.discard(letter)
		any = true
	}
	return any
}

// offerMailbox opens a mailbox for the peer and tells it so. Without one, the peer goes on sending messages.
func (l *link) offerMailbox() {
	p := l.provider
	if len(p.mailboxes) >= p.mailboxLimit || l.Reserve(0) == nil {
		return
	}
	m, err := openMailbox(l)
	if err != nil {
		p.log.Printf(provider.Warn, "doing without mailboxes: %v", err)
		p.mailboxLimit = 0
		return
	}
	l.mailbox = m
	p.mailboxes = append(p.mailboxes, m)
	at := p.endpoint.nameOf(m.region, m.memory)
	l.signal(mailboxOffer, at.Address, at.Key)
}

func openMailbox(l *link) (m *mailbox, err error) {
	m = &mailbox{link: l}
	m.memory, err = mapMemory(ringSize + longestLetter)
	if err != nil {
		return nil, err
	}
	m.region, err = l.provider.endpoint.register(m.memory, remoteWrite)
	if err != nil {
		unix.Munmap(m.memory)
		return nil, err
	}
	return m, nil
}

func (m *mailbox) close() {
	deregister(m.region)
	unix.Munmap(m.memory)
}
