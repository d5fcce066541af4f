package shmem

import (
	"crypto/subtle"
	"encoding/hex"
	"errors"
	"fmt"
	"os"
	"strings"

	"golang.org/x/sys/unix"
)

// An Invitation is a new arena that its maker, rank 0 of the host, has yet to hand over.
type Invitation struct {
	host     *Host
	listener int
	secret   string
}

// Invite makes the arena for a host with this many ranks.
func Invite(ranks int) (*Invitation, error) {
	fd, err := createArena()
	if err != nil {
		return nil, err
	}
	name, secret := "mpigo-"+randomText(), randomText()
	host, err := attach(fd, name, 0, ranks)
	if err != nil {
		return nil, err
	}
	listener, err := unix.Socket(unix.AF_UNIX, unix.SOCK_SEQPACKET|unix.SOCK_CLOEXEC, 0)
	if err == nil {
		err = unix.Bind(listener, abstract(name))
	}
	if err == nil {
		err = unix.Listen(listener, ranks)
	}
	if err != nil {
		return nil, fmt.Errorf("offering shared memory: %w", err)
	}
	return &Invitation{host, listener, secret}, nil
}

// Ticket returns what the other ranks need to Join. It holds a secret.
func (i *Invitation) Ticket() string { return i.host.name + ":" + i.secret }

// Serve hands the arena to each of the other ranks and returns the maker's own access.
func (i *Invitation) Serve() (*Host, error) {
	defer unix.Close(i.listener)
	for waiting := i.host.ranks - 1; waiting > 0; {
		guest, _, err := unix.Accept4(i.listener, unix.SOCK_CLOEXEC)
		if err == unix.EINTR || err == unix.ECONNABORTED {
			continue
		}
		if err != nil {
			return nil, fmt.Errorf("handing over shared memory: %w", err)
		}
		if i.admits(guest) && unix.Sendmsg(guest, []byte{0}, unix.UnixRights(i.host.fd), nil, unix.MSG_NOSIGNAL) == nil {
			waiting--
		}
		unix.Close(guest)
	}
	return i.host, nil
}

func (i *Invitation) admits(guest int) bool {
	who, err := unix.GetsockoptUcred(guest, unix.SOL_SOCKET, unix.SO_PEERCRED)
	if err != nil || int(who.Uid) != os.Geteuid() {
		return false
	}
	unix.SetsockoptTimeval(guest, unix.SOL_SOCKET, unix.SO_RCVTIMEO, &unix.Timeval{Sec: 30})
	shown := make([]byte, len(i.secret))
	err = retry(func() error { _, err := unix.Read(guest, shown); return err })
	return err == nil && subtle.ConstantTimeCompare(shown, []byte(i.secret)) == 1
}

// Join fetches the arena from the rank that issued the ticket.
func Join(ticket string, rank, ranks int) (*Host, error) {
	name, secret, _ := strings.Cut(ticket, ":")
	fd, err := fetch(name, secret)
	if err != nil {
		return nil, fmt.Errorf("fetching shared memory from this host's first rank (ranks on a host need one user and one network namespace): %w", err)
	}
	return attach(fd, name, rank, ranks)
}

func fetch(name, secret string) (fd int, err error) {
	socket, err := unix.Socket(unix.AF_UNIX, unix.SOCK_SEQPACKET|unix.SOCK_CLOEXEC, 0)
	if err != nil {
		return -1, err
	}
	defer unix.Close(socket)
	if err := retry(func() error { return unix.Connect(socket, abstract(name)) }); err != nil {
		return -1, err
	}
	if err := retry(func() error { return unix.Send(socket, []byte(secret), unix.MSG_NOSIGNAL) }); err != nil {
		return -1, err
	}
	control, length := make([]byte, unix.CmsgSpace(4)), 0
	if err := retry(func() (err error) {
		_, length, _, _, err = unix.Recvmsg(socket, make([]byte, 1), control, unix.MSG_CMSG_CLOEXEC)
		return err
	}); err != nil {
		return -1, err
	}
	if messages, _ := unix.ParseSocketControlMessage(control[:length]); len(messages) == 1 {
		if fds, _ := unix.ParseUnixRights(&messages[0]); len(fds) == 1 {
			return fds[0], nil
		}
	}
	return -1, errors.New("refused, or too many files are open (ulimit -n)")
}

// abstract names a socket that has no file and vanishes with its process.
func abstract(name string) *unix.SockaddrUnix { return &unix.SockaddrUnix{Name: "@" + name} }

func retry(call func() error) error {
	for {
		if err := call(); err != unix.EINTR {
			return err
		}
	}
}

func randomText() string {
	var bits [16]byte
	if err := retry(func() error { _, err := unix.Getrandom(bits[:], 0); return err }); err != nil {
		panic(err)
	}
	return hex.EncodeToString(bits[:])
}
