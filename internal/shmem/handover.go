package shmem

import (
	"crypto/subtle"
	"errors"
	"fmt"
	"os"
	"time"

	"golang.org/x/sys/unix"
)

// Ranks enter an arena in any order, and none waits for a particular other. The first to bind a socket of the arena's name
// makes the arena. Each later one calls there, and is given the arena and the listening socket too, so that it can
// admit still later ones after the maker has exited.

// A Key is what the ranks of one arena have in common.
type Key struct {
	Name   string // other users can read it once it is in use
	Secret string
}

const (
	// entryPatience bounds the tries of a rank that finds the name taken and nobody answering.
	entryPatience = 30 * time.Second
	entryPause    = 100 * time.Microsecond
)

var errNoAnswer = errors.New("the ranks that have it do not answer, or too many files are open (ulimit -n)")

// Enter returns a rank's access to the arena with this key. If it is the maker, or mayLeaveEarly is set,
// it admits other ranks in the background until StopAdmitting.
func Enter(key Key, rank, ranks int, mayLeaveEarly bool) (*Host, error) {
	arena, listener, made, err := obtain(key, ranks)
	if err != nil {
		return nil, fmt.Errorf("entering this host's shared memory: %w", err)
	}
	h, err := attach(arena, key.Name, rank, ranks)
	if err != nil || ranks == 1 || !made && !mayLeaveEarly {
		unix.Close(listener)
		return h, err
	}
	h.listener, h.admitting = listener, make(chan struct{})
	go h.admit(key.Secret)
	return h, nil
}

func obtain(key Key, ranks int) (arena, listener int, made bool, err error) {
	for began := time.Now(); ; time.Sleep(entryPause) {
		listener, err = listen(key.Name, ranks)
		if err == nil {
			arena, err = createArena()
			return arena, listener, true, err
		}
		if err == unix.EADDRINUSE {
			arena, listener, err = fetch(key)
		}
		if err != errNoAnswer || time.Since(began) > entryPatience {
			return arena, listener, false, err
		}
	}
}

func listen(name string, ranks int) (listener int, err error) {
	listener, err = unix.Socket(unix.AF_UNIX, unix.SOCK_SEQPACKET|unix.SOCK_CLOEXEC, 0)
	if err != nil {
		return -1, err
	}
	if err = unix.Bind(listener, abstract(name)); err == nil {
		err = unix.Listen(listener, ranks)
	}
	if err != nil {
		unix.Close(listener)
	}
	return listener, err
}

// fetch fails with errNoAnswer if the name's owner is not listening yet, or has just exited.
func fetch(key Key) (arena, listener int, err error) {
	socket, err := unix.Socket(unix.AF_UNIX, unix.SOCK_SEQPACKET|unix.SOCK_CLOEXEC, 0)
	if err != nil {
		return -1, -1, err
	}
	defer unix.Close(socket)
	if retry(func() error { return unix.Connect(socket, abstract(key.Name)) }) != nil {
		return -1, -1, errNoAnswer
	}
	if !SameUser(socket) {
		return -1, -1, errors.New("another user has taken its name")
	}
	retry(func() error { return unix.Send(socket, []byte(key.Secret), unix.MSG_NOSIGNAL) }) // a failure shows below
	control, length := make([]byte, unix.CmsgSpace(2*4)), 0
	retry(func() (err error) {
		_, length, _, _, err = unix.Recvmsg(socket, make([]byte, 1), control, unix.MSG_CMSG_CLOEXEC)
		return err
	})
	var fds []int
	if messages, _ := unix.ParseSocketControlMessage(control[:length]); len(messages) == 1 {
		fds, _ = unix.ParseUnixRights(&messages[0])
	}
	if len(fds) == 2 {
		return fds[0], fds[1], nil
	}
	for _, fd := range fds {
		unix.Close(fd)
	}
	return -1, -1, errNoAnswer
}

func (h *Host) admit(secret string) {
	defer close(h.admitting)
	for {
		guest, _, err := unix.Accept4(h.listener, unix.SOCK_CLOEXEC)
		if err == unix.EINVAL || err == unix.EBADF { // it has been shut down
			return
		}
		if err != nil {
			time.Sleep(time.Millisecond)
			continue
		}
		if SameUser(guest) && shows(guest, secret) {
			unix.Sendmsg(guest, []byte{0}, unix.UnixRights(h.fd, h.listener), nil, unix.MSG_NOSIGNAL)
		}
		unix.Close(guest)
	}
}

// StopAdmitting is for when all ranks have entered. It ends the admitting in every one of them.
func (h *Host) StopAdmitting() {
	if h.admitting != nil {
		unix.Shutdown(h.listener, unix.SHUT_RDWR)
		<-h.admitting
		unix.Close(h.listener)
		h.admitting = nil
	}
}

// SameUser reports whether the process at the other end of a Unix socket runs as this one's user.
func SameUser(socket int) bool {
	who, err := unix.GetsockoptUcred(socket, unix.SOL_SOCKET, unix.SO_PEERCRED)
	return err == nil && int(who.Uid) == os.Geteuid()
}

func shows(guest int, secret string) bool {
	unix.SetsockoptTimeval(guest, unix.SOL_SOCKET, unix.SO_RCVTIMEO, &unix.Timeval{Sec: 30})
	shown := make([]byte, len(secret))
	err := retry(func() error { _, err := unix.Read(guest, shown); return err })
	return err == nil && subtle.ConstantTimeCompare(shown, []byte(secret)) == 1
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
