package tcp

import (
	"golang.org/x/sys/unix"

	"mpigo/internal/tool"
	"mpigo/provider"
)

var lendLimit = tool.Declare(tool.Setting{
	Name: "TCP_LEND_LIMIT", Kind: tool.Bytes, Default: "256K", Max: provider.MaxBody, Verbosity: tool.TunerDetail,
	Help: "From this size, a socket sends from the message's own pages with no copy, and the send ends when the peer has read them. 0 is never.",
})

// A conduit is the pipe through which the caller's pages pass into a socket by reference. They stay in
// use until the peer has read them, which it says with a receipt. While one link has pages in the pipe, others copy.
type conduit struct {
	out, in int
	open    bool
	holder  *link // whose body starts with the bytes that are held
	held    int
}

// conduitSize is small, so that the peer can start to read, and a host's ranks stay within the user's allowance of pipe pages.
const conduitSize = 256 << 10

// lends reports whether a body of this size is to be lent.
func (l *link) lends(size int) bool {
	p := l.provider
	if p.lendLimit == 0 || size < p.lendLimit || l.state != open {
		return false
	}
	if !p.conduit.open {
		var ends [2]int
		if err := unix.Pipe2(ends[:], unix.O_NONBLOCK|unix.O_CLOEXEC); err != nil {
			p.stopLending(err)
			return false
		}
		p.conduit = conduit{out: ends[0], in: ends[1], open: true}
		if _, err := unix.FcntlInt(uintptr(ends[1]), unix.F_SETPIPE_SZ, conduitSize); err != nil {
			p.stopLending(err)
			return false
		}
	}
	return true
}

func (p *Provider) stopLending(cause error) {
	p.log.Printf(provider.Info, "copying long messages into sockets, since their pages cannot be lent: %v", cause)
	p.lendLimit = 0
	p.conduit.close()
}

func (c *conduit) close() {
	if c.open {
		unix.Close(c.out)
		unix.Close(c.in)
	}
	*c = conduit{}
}

// passPages is send for the rest of a lent body.
func (l *link) passPages(head, body []byte) (sent int, err error) {
	c, fd := &l.provider.conduit, l.socket.fd
	if !c.open || c.holder != nil && c.holder != l {
		return send(fd, head, body)
	}
	for len(body) > 0 {
		if c.held == 0 {
			c.held, err = referTo(c.in, body)
			if c.held == 0 {
				if err != unix.EFAULT { // which only these pages are to blame for, as a device's would be
					l.provider.stopLending(err)
				}
				n, err := send(fd, head, body)
				return sent + n, err
			}
		}
		c.holder = l
		if len(head) > 0 {
			sent, err = sendWith(fd, head, unix.MSG_MORE)
			if sent < len(head) {
				return sent, err
			}
			head = nil
		}
		n, err := spliceQuietly(c.out, fd, c.held)
		sent, body, c.held = sent+n, body[n:], c.held-n
		if c.held > 0 {
			return sent, err
		}
		c.holder = nil
	}
	return sent, nil
}

// sendReceipts acknowledges the lent bodies that have been read, as soon as that is between two records.
func (l *link) sendReceipts() {
	for settled := l.settled; l.receiptsOwed > 0 && l.state == open && !l.waiting(); l.settled = settled {
		l.receiptsOwed--
		l.send(receipt[:], nil)
	}
}

// forgiveLoans has the next survey return what a peer that is gone will never acknowledge.
func (l *link) forgiveLoans() {
	p := l.provider
	if p.conduit.holder == l {
		p.conduit.close()
	}
	for ; l.loans > 0; l.loans-- {
		p.forgiven, p.untilSurvey = append(p.forgiven, l.peer), 0
	}
}

func (p *Provider) returnForgiven(sink provider.Sink) (busy bool) {
	forgiven := p.forgiven
	p.forgiven = nil
	for _, peer := range forgiven {
		sink.(provider.BodySink).Returned(peer)
	}
	return len(forgiven) > 0
}
