package agent

import (
	"bufio"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"time"

	"golang.org/x/sys/unix"

	"mpigo/internal/boot/pmi"
	"mpigo/internal/launch/wire"
	"mpigo/internal/procfs"
)

// A process that descends from a rank may have lost the descriptors that the rank was given. It calls the agent at an
// abstract socket, as tool.CallAgent describes, to claim to be the rank or to have a report shown.

// callers is how many are served at once. Each takes a descriptor.
const callers = 2

// listen sets the name of the socket. Without one, ranks have only their descriptors.
func (a *agent) listen() {
	name := fmt.Sprintf("@mpigo-agent-%016x", rand.Uint64())
	fd, err := unix.Socket(unix.AF_UNIX, unix.SOCK_STREAM|unix.SOCK_CLOEXEC, 0)
	if err != nil || unix.Bind(fd, &unix.SockaddrUnix{Name: name}) != nil || unix.Listen(fd, unix.SOMAXCONN) != nil {
		return
	}
	a.socket = name
	for range callers {
		go func() {
			for {
				if caller, _, err := unix.Accept4(fd, unix.SOCK_CLOEXEC|unix.SOCK_NONBLOCK); err == nil {
					a.answer(caller)
				} else {
					time.Sleep(10 * time.Millisecond) // for a descriptor to be closed
				}
			}
		}()
	}
}

// answer serves one call of this user, or of root.
func (a *agent) answer(fd int) {
	file := os.NewFile(uintptr(fd), "caller")
	defer file.Close()
	peer, err := unix.GetsockoptUcred(fd, unix.SOL_SOCKET, unix.SO_PEERCRED)
	if err != nil || int(peer.Uid) != os.Geteuid() && peer.Uid != 0 {
		return
	}
	file.SetDeadline(time.Now().Add(10 * time.Second))
	var verb string
	var number, length int
	var inode uint64
	request := bufio.NewReader(io.LimitReader(file, wire.MaxData))
	if _, err := fmt.Fscanln(request, &verb, &number, &inode, &length); err != nil {
		return
	}
	text, _ := io.ReadAll(io.LimitReader(request, int64(length)))
	a.mu.Lock()
	p := a.processes[number]
	a.mu.Unlock()
	switch {
	case p == nil:
	case verb == "claim":
		file.Write([]byte{a.claim(p, int(peer.Pid), inode, fd)})
	case verb == "report":
		a.report(p, inode, text)
		file.Write([]byte{'\n'})
	}
}

// claim makes a process the rank, unless another still is. One program may follow another, as in a script.
func (a *agent) claim(p *process, pid int, inode uint64, connection int) byte {
	a.mu.Lock()
	defer a.mu.Unlock()
	if inode != 0 && inode != p.inodes[pmiChannel] {
		return pmi.Foreign
	}
	if ended := a.byPid[p.pid] != p; p.member.PID != 0 && (ended || p.member.PID != pid && p.member.Alive()) {
		return pmi.Taken
	}
	p.member = procfs.Read(pid)
	if inode != 0 && !p.reconnected {
		return pmi.UseDescriptor
	}
	kept, err := unix.FcntlInt(uintptr(connection), unix.F_DUPFD_CLOEXEC, 0)
	if err != nil {
		return pmi.Foreign // the caller then says that it has no line
	}
	old := p.pmi.Swap(a.forward(kept, wire.Request, p.number, func() {}))
	p.reconnected = true
	go old.file.Close()
	return pmi.UseConnection
}

// report shows a text that the caller has written to the file with this inode, unless that leads to the user anyway.
func (a *agent) report(p *process, inode uint64, text []byte) {
	if inode != p.inodes[outputChannel] && inode != p.inodes[errorChannel] {
		p.drain()
		a.link.Send(wire.Message{Kind: wire.Stderr, Process: p.number, Data: text})
	}
}
