package port

import (
	"cmp"
	"errors"
	"strings"

	"golang.org/x/sys/unix"

	"mpigo/internal/mpierr"
)

// joinSize is what each side writes in each round of ExchangeNames: a port's name, padded.
const joinSize = 256

// ExchangeNames opens a port, and exchanges names with the process at the other end of a connected stream socket, which makes the same call.
func (p *Ports) ExchangeNames(fd int) (ours, theirs string, err error) {
	if kind, err := unix.GetsockoptInt(fd, unix.SOL_SOCKET, unix.SO_TYPE); err != nil || kind != unix.SOCK_STREAM {
		return "", "", mpierr.Arg.New("descriptor %d is not a stream socket", fd)
	}
	ours, theirs, err = p.exchangeOnce(fd)
	if err != nil {
		return "", "", err
	}
	if card, _, _ := Parse(theirs); card.Here() {
		return ours, theirs, nil
	}
	// The program has joined two hosts itself, which is leave enough to open a network port.
	if err := cmp.Or(p.Close(ours), p.network.Expose()); err != nil {
		return "", "", mpierr.Other.New("%w", err)
	}
	return p.exchangeOnce(fd)
}

func (p *Ports) exchangeOnce(fd int) (ours, theirs string, err error) {
	ours, err = p.Open()
	if err != nil {
		return "", "", err
	}
	unsent, heard := []byte(ours+strings.Repeat(" ", joinSize-len(ours))), make([]byte, 0, joinSize)
	p.network.AwaitPeer("join", -1, 0, func() bool {
		unsent, err = sendSome(fd, unsent)
		if err == nil {
			heard, err = receiveSome(fd, heard)
		}
		return err != nil || len(unsent) == 0 && len(heard) == joinSize
	})
	theirs = strings.TrimSpace(string(heard))
	if err == nil {
		if _, _, err = Parse(theirs); err != nil {
			err = errors.New("the other end is not mpigo's MPI_Comm_join, or the socket was not quiet")
		}
	}
	if err != nil {
		p.Close(ours)
		return "", "", mpierr.Other.New("joining through descriptor %d: %w", fd, err)
	}
	return ours, theirs, nil
}

func sendSome(fd int, b []byte) (rest []byte, err error) {
	if len(b) == 0 {
		return nil, nil
	}
	n, err := unix.SendmsgN(fd, b, nil, nil, unix.MSG_DONTWAIT|unix.MSG_NOSIGNAL)
	if err == unix.EAGAIN || err == unix.EINTR {
		return b, nil
	}
	return b[n:], err
}

// receiveSome appends to b what has arrived and fits its capacity.
func receiveSome(fd int, b []byte) ([]byte, error) {
	if len(b) == cap(b) {
		return b, nil
	}
	switch n, _, err := unix.Recvfrom(fd, b[len(b):cap(b)], unix.MSG_DONTWAIT); {
	case err == unix.EAGAIN || err == unix.EINTR:
		return b, nil
	case err != nil:
		return b, err
	case n == 0:
		return b, errors.New("the other end has closed the socket")
	default:
		return b[:len(b)+n], nil
	}
}
