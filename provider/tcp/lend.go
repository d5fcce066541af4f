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

// A splicePipe is the pipe through which the caller's pages pass into a socket by reference. They stay in
// use until the peer has read them, which it says with a receipt. While one link has pages in the pipe, others copy.
type splicePipe struct {
	out, in int
	open    bool
	holder  *link // whose body starts with the bytes that are held
	held    int
}

// splicePipeSize is small, so that the peer can start to read, and a host's ranks stay within the user's allowance of pipe pages.
const splicePipeSize = 256 << 10

// lends reports whether a body of this size is to be lent.
func (l *link) lends(size int) bool {
	p := l.provider
	if p.lendLimit == 0 || size < p.lendLimit || l.state != open {
		return false
	}
	if !p.splicePipe.open {
		var ends [2]int
		if err := unix.Pipe2(ends[:], unix.O_NONBLOCK|unix.O_CLOEXEC); err != nil {
			p.stopLending(err)
			return false
		}
		p.splicePipe = splicePipe{out: ends[0], in: ends[1], open: true}
		if _, err := unix.FcntlInt(uintptr(ends[1]), unix.F_SETPIPE_SZ, splicePipeSize); err != nil {
			p.stopLending(err)
			return false
		}
	}
	return true
}

func (p *Provider) stopLending(cause error) {
	p.log.Printf(provider.Info, "copying long messages into sockets, since their pages cannot be lent: %v", cause)
	p.lendLimit = 0
	p.splicePipe.close()
}

func (c *splicePipe) close() {
	if c.open {
		unix.Close(c.out)
		unix.Close(c.in)
	}
	*c = splicePipe{}
}

// spliceBody sends a head and the rest of a lent body, and returns how much the socket has taken.
// The body's pages go through the pipe by reference; if that is in use or refuses them, they are copied.
func (l *link) spliceBody(head, body []byte) (sent int, err error) {
	c, fd := &l.provider.splicePipe, l.socket.fd
	if !c.open || c.holder != nil && c.holder != l {
		return send(fd, head, body)
	}
	for len(body) > 0 {
		if c.held == 0 {
			c.held, err = vmsplice(c.in, body)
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
	for l.receiptsOwed > 0 && l.state == open && !l.waiting() {
		settled := l.settled
		l.receiptsOwed--
		l.send(receipt[:], nil)
		l.settled = settled // a receipt does not undo a farewell
	}
}

// cancelLoans has the next pollEpoll return what a peer that is gone will never acknowledge.
func (l *link) cancelLoans() {
	p := l.provider
	if p.splicePipe.holder == l {
		p.splicePipe.close()
	}
	for ; l.loans > 0; l.loans-- {
		p.cancelledLoans = append(p.cancelledLoans, l.peer)
		p.untilEpoll = 0
	}
}

func (p *Provider) returnCancelledLoans(sink provider.Sink) (busy bool) {
	cancelledLoans := p.cancelledLoans
	p.cancelledLoans = nil
	for _, peer := range cancelledLoans {
		sink.(provider.BodySink).Returned(peer)
	}
	return len(cancelledLoans) > 0
}
