package ofi

import (
	"encoding/binary"
	"fmt"
	"slices"
	"time"

	"mpigo/provider"
)

const (
	// linkShare keeps one slow peer from holding all the buffers.
	linkShare = 24
	// linger is how long a settling rank tries to reach a peer that has said its own farewell.
	linger = 200 * time.Millisecond
)

// A link is all that concerns one peer, in both directions.
type link struct {
	provider *Provider
	peer     int
	handle   uint64
	resolved bool
	gone     bool // frames are dropped
	severed  bool // and so are those that arrive

	sent          uint32
	outstanding   int            // buffers
	reserved      *buffer        // until it is committed
	held          *buffer        // until libfabric takes it
	farewellAt    time.Time      // when settling began; zero once a frame follows
	farewellOwed  bool           // it has yet to be committed
	remoteMailbox *remoteMailbox // if the peer has offered a mailbox

	nextExitCheck time.Time
	reach
	holds

	received uint32
	early    map[uint32][]byte
	finished bool              // the last message received was a farewell
	mailbox  *mailbox          // if the peer has been offered one
	orders   map[uint64]*order // not yet filled, by their target's key
}

func (l *link) resolve() error {
	if l.resolved {
		return nil
	}
	p := l.provider
	address, err := p.config.Address(l.peer)
	if err != nil {
		return err
	}
	if !p.Reaches(address) {
		return fmt.Errorf("it does not use %s", p.Describe())
	}
	l.handle, err = p.endpoint.insert(address[len(p.kind()):])
	l.resolved = err == nil
	p.log.Printf(provider.Trace, "addressing rank %d", l.peer)
	return err
}

func (l *link) greet() {
	if l.sent == 0 {
		l.sayHello()
	}
}

func (l *link) sayHello() {
	l.nextExitCheck = time.Now().Add(helloPatience)
	l.signal(hello)
}

func (l *link) MaxFrame() int   { return l.provider.maxFrame }
func (l *link) EagerLimit() int { return l.provider.maxFrame + frameAt - overhead }

func (l *link) FrameTime() time.Duration {
	if l.provider.endpoint.overStream() {
		return provider.SocketFrameTime
	}
	return 0
}

// Reserve takes a buffer, which the link keeps until it commits one.
func (l *link) Reserve(size int) []byte {
	if l.reserved == nil {
		if l.held != nil || l.outstanding >= linkShare {
			return nil
		}
		l.reserved = l.provider.take(l)
		if l.reserved == nil {
			return nil
		}
	}
	l.reserved.length = frameAt + size
	return l.reserved.message[frameAt:l.reserved.length]
}

func (l *link) Commit() {
	l.farewellAt = time.Time{}
	l.commit(0)
	if l.mailbox == nil && l.received >= framesBeforeMailbox {
		l.offerMailbox()
	}
}

func (l *link) commit(flag uint32) {
	p, b := l.provider, l.reserved
	binary.LittleEndian.PutUint64(b.message, p.config.Token)
	h := headerOf(b.message[tokenSize:])
	*h = header{length: uint32(b.length - tokenSize + sealSize), rank: uint32(p.config.Rank) | flag, place: l.sent}
	l.sent++
	if l.mailbox != nil {
		h.emptied = l.mailbox.position
	}
	if l.remoteMailbox != nil && !confirmed(b) && b.length < len(b.message) {
		if to, ok := l.remoteMailbox.claim(h.length); ok {
			b.message[b.length] = 1
			b.letter, b.to = b.message[tokenSize:][:h.length], to
		}
	}
	switch kind := signalIn(b.message[tokenSize:]); {
	case kind == hello:
		l.greeting, l.greetedAt = b, l.sent
		p.greetings++
	case kind == 0 && b.length > p.endpoint.injectSize:
		l.leaving = append(l.leaving, b)
	}
	l.reserved, p.active = nil, true
	if !l.post(b) {
		l.held = b
		p.holding = append(p.holding, l)
	}
}

// confirmed reports whether a message is to complete only when it has got there.
func confirmed(b *buffer) bool {
	kind := signalIn(b.message[tokenSize:])
	return kind == hello || kind == farewell
}

// note records whether libfabric has taken an operation.
func (l *link) note(result int) {
	l.refused = result == again
	l.moved = l.moved || !l.refused
}

// post hands a message to libfabric, and reports false if it has to be offered again.
func (l *link) post(b *buffer) bool {
	p, e := l.provider, l.provider.endpoint
	result, completes := 0, true
	switch {
	case l.gone:
		completes = false
	case b.letter != nil && len(b.letter) <= e.injectSize:
		result, completes = e.injectWrite(b.letter, l.handle, b.to), false
	case b.letter != nil:
		result = e.write(b, b.letter, l.handle, b.to)
	case confirmed(b):
		result = e.transmit(b, l.handle)
	case b.length <= e.injectSize:
		result, completes = e.inject(b, l.handle), false
	default:
		result = e.send(b, l.handle)
	}
	l.note(result)
	if result == again {
		return false
	}
	if result != 0 || !completes {
		p.recycle(b)
	}
	if result != 0 {
		l.lose(e.library.explain(result))
	}
	return true
}

// operate starts an RMA operation, lending it a buffer's context, and reports false if it has to be tried again.
func (l *link) operate(start func(*buffer) int) bool {
	p := l.provider
	if l.gone {
		return true
	}
	if l.outstanding >= linkShare || len(p.spare) == 0 {
		return false
	}
	b := p.take(l)
	result := start(b)
	l.note(result)
	p.active = true
	if result != 0 {
		p.recycle(b)
	}
	if result != 0 && result != again {
		l.lose(p.endpoint.library.explain(result))
	}
	return result != again
}

// receive takes a header and what follows it.
func (l *link) receive(message []byte, sink provider.Sink) {
	if l.severed {
		return
	}
	if place := headerOf(message).place; place != l.received {
		if l.early == nil {
			l.early = map[uint32][]byte{}
		}
		l.early[place] = slices.Clone(message)
		return
	}
	for ; message != nil; message = l.nextEarly() {
		l.received++
		if l.remoteMailbox != nil {
			l.remoteMailbox.emptied = headerOf(message).emptied
		}
		if kind := signalIn(message); kind != 0 {
			l.handleSignal(kind, message[headerSize+1:])
		} else {
			l.finished = false
			sink.Deliver(l.peer, message[headerSize:])
		}
	}
}

func (l *link) nextEarly() []byte {
	if len(l.early) == 0 {
		return nil
	}
	message := l.early[l.received]
	delete(l.early, l.received)
	return message
}

func (l *link) busy() bool {
	return !l.gone && (l.outstanding > 1 || l.outstanding == 1 && l.reserved == nil)
}

// settle reports whether the farewell, and so all before it, has got through or never needs to.
func (l *link) settle() bool {
	if l.gone || l.resolve() != nil || l.greeting != nil && l.Gone() {
		return true
	}
	if l.farewellAt.IsZero() {
		l.farewellAt = time.Now()
		l.farewellOwed = true
	}
	if l.farewellOwed {
		l.farewellOwed = !l.signal(farewell)
	}
	limit := l.provider.timeout
	if l.finished {
		limit = linger
	}
	through := !l.farewellOwed && !l.busy() && (l.received > 0 || !l.provider.endpoint.connectsInSend())
	// A peer that has been heard from will say farewell before it goes; any other may be long gone.
	return through || (l.finished || l.received == 0) && time.Since(l.farewellAt) > limit
}
