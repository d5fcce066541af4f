package ofi

import (
	"encoding/binary"
	"fmt"
	"slices"
	"time"

	"mpigo/provider"
)

// A message whose rank has signalBit set holds one of these in place of a frame.
const (
	signalBit = 1 << 31

	hello    = 1 // comes first, so that no frame is taken before libfabric has its connection
	farewell = 2 // the sender may exit now, and needs nothing more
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

	sent         uint32
	outstanding  int       // buffers
	reserved     *buffer   // until it is committed
	held         *buffer   // until libfabric takes it
	farewellAt   time.Time // when settling began; zero once a frame follows
	farewellOwed bool      // it has yet to be committed

	received uint32
	early    map[uint32][]byte
	finished bool // the last message received was a farewell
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

func (l *link) MaxFrame() int   { return l.provider.maxFrame }
func (l *link) EagerLimit() int { return l.provider.maxFrame + headerSize - overhead }

// Reserve takes a buffer, which the link keeps until it commits one.
func (l *link) Reserve(size int) []byte {
	if l.reserved == nil {
		if l.held != nil || l.outstanding >= linkShare {
			return nil
		}
		if l.reserved = l.provider.take(l); l.reserved == nil {
			return nil
		}
	}
	l.reserved.length = headerSize + size
	return l.reserved.message[headerSize:l.reserved.length]
}

func (l *link) Commit() {
	l.farewellAt = time.Time{}
	l.commit(0)
}

func (l *link) signal(kind byte) bool {
	message := l.Reserve(1)
	if message != nil {
		message[0] = kind
		l.commit(signalBit)
	}
	return message != nil
}

func (l *link) commit(flag uint32) {
	p, b := l.provider, l.reserved
	binary.LittleEndian.PutUint64(b.message, p.config.Token)
	binary.LittleEndian.PutUint32(b.message[8:], uint32(p.config.Rank)|flag)
	binary.LittleEndian.PutUint32(b.message[12:], l.sent)
	l.sent++
	if l.reserved, p.active = nil, true; !l.post(b) {
		l.held, p.holding = b, append(p.holding, l)
	}
}

func signalIn(message []byte) byte {
	if binary.LittleEndian.Uint32(message[8:])&signalBit == 0 {
		return 0
	}
	return message[headerSize]
}

// post hands a message to libfabric, and reports false if it has to be offered again.
func (l *link) post(b *buffer) bool {
	p, e := l.provider, l.provider.endpoint
	result, completes := 0, true
	switch {
	case l.gone:
		completes = false
	case signalIn(b.message) == farewell:
		result = e.transmit(b, l.handle)
	case b.length <= e.injectSize:
		result, completes = e.inject(b, l.handle), false
	default:
		result = e.send(b, l.handle)
	}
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

func (l *link) lose(cause error) {
	p := l.provider
	if p.log.Printf(provider.Trace, "rank %d is gone: %v", l.peer, cause); !l.gone && !l.finished && l.farewellAt.IsZero() {
		p.doom(fmt.Errorf("rank %d on host %s is out of reach through %s: %w", l.peer, p.config.Host(l.peer), p.Describe(), cause))
	}
	l.gone = true
}

func (l *link) receive(message []byte, sink provider.Sink) {
	if place := binary.LittleEndian.Uint32(message[12:]); place != l.received {
		if l.early == nil {
			l.early = map[uint32][]byte{}
		}
		l.early[place] = slices.Clone(message)
		return
	}
	for ; message != nil; message = l.nextEarly() {
		l.received++
		switch signalIn(message) {
		case 0:
			l.finished = false
			sink.Deliver(l.peer, message[headerSize:])
		case farewell:
			l.finished = true
			l.provider.farewells++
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
	if l.gone || l.resolve() != nil {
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
	// A peer that has been heard from will say farewell before it goes; any other may be long gone.
	return !l.farewellOwed && !l.busy() || (l.finished || l.received == 0) && time.Since(l.farewellAt) > limit
}
