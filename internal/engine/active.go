package engine

// A Channel names who handles an active message.
type Channel uint8

// The channels. Each belongs to one package above.
const (
	WindowChannel Channel = iota
	PortChannel
	SurvivalChannel
	watchChannel
	CheckChannel
	channels
)

// A Handler takes an active message, aligned to 8 and valid until it returns. It runs during
// progress: it may start requests and post, but not wait or make progress.
type Handler func(from *Peer, message []byte)

// Handle sets a channel's handler. It must be set before any peer posts on that channel.
func (e *Engine) Handle(c Channel, h Handler) { e.handlers[c] = h }

// MaxActive returns the length of the longest active message to a peer.
func (e *Engine) MaxActive(p *Peer) int {
	if p.link == nil {
		e.dial(p)
	}
	return p.link.MaxFrame() - wordSize
}

// Post sends head and body as one active message, in order with all that was sent to the peer
// before. It never waits: what does not fit the link is copied, so a caller with much to
// send should hold back while the peer is Congested.
func (e *Engine) Post(p *Peer, c Channel, head, body []byte) {
	var room [128]byte
	room[0], room[1] = byte(activeFrame), byte(c)
	e.sendFrame(p, append(room[:wordSize], head...), body)
}

func (e *Engine) onActive(p *Peer, frame []byte) bool {
	c := Channel(frame[1])
	if c >= channels || e.handlers[c] == nil {
		return false
	}
	e.handlers[c](p, frame[wordSize:])
	return true
}
