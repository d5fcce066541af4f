package tool

import (
	"errors"
	"fmt"
	"io"
	"strings"

	"golang.org/x/sys/unix"
)

// AgentVariable tells a rank, and all that it starts, how to call mpiexec's agent on its host without an inherited descriptor.
// It holds the name of an abstract socket, the inode of that socket's network namespace and the rank's number, between commas.
const AgentVariable = "MPIEXEC_AGENT"

// ErrJobOver says that the agent has gone.
var ErrJobOver = errors.New("the job is over")

// Inode returns the inode of the file behind a descriptor, or 0 if that is closed.
func Inode(fd int) uint64 {
	var file unix.Stat_t
	unix.Fstat(fd, &file)
	return file.Ino
}

// AgentAddress returns the value of AgentVariable for a rank of this network namespace.
func AgentAddress(socket string, process int) string {
	return fmt.Sprintf("%s,%s,%d", socket, networkNamespace(), process)
}

func networkNamespace() string {
	var namespace unix.Stat_t
	unix.Stat("/proc/self/ns/net", &namespace)
	return fmt.Sprint(namespace.Ino)
}

// CallAgent sends the agent a request: a line of the verb, the rank's number and an inode, and then the text.
// It returns the connection, which the caller closes, and the agent's answer of one byte.
func CallAgent(address, verb string, inode uint64, text string) (fd int, answer byte, err error) {
	parts := strings.Split(address, ",")
	if len(parts) != 3 {
		return -1, 0, fmt.Errorf("%s=%s is not the address of an agent", AgentVariable, address)
	}
	fd, err = unix.Socket(unix.AF_UNIX, unix.SOCK_STREAM|unix.SOCK_CLOEXEC, 0)
	if err != nil {
		return -1, 0, err
	}
	for err = unix.EINTR; err == unix.EINTR; {
		err = unix.Connect(fd, &unix.SockaddrUnix{Name: parts[0]})
	}
	if err == unix.ECONNREFUSED && parts[1] == networkNamespace() {
		err = ErrJobOver
	}
	if err == nil {
		answer, err = exchange(fd, fmt.Appendf(nil, "%s %s %d %d\n%s", verb, parts[2], inode, len(text), text))
	}
	if err != nil {
		unix.Close(fd)
		return -1, 0, err
	}
	return fd, answer, nil
}

func exchange(fd int, request []byte) (answer byte, err error) {
	for len(request) > 0 {
		n, err := unix.SendmsgN(fd, request, nil, nil, unix.MSG_NOSIGNAL)
		if err != nil && err != unix.EINTR {
			return 0, err
		}
		request = request[n:]
	}
	var reply [1]byte
	for {
		switch n, err := unix.Read(fd, reply[:]); {
		case n == 1:
			return reply[0], nil
		case err == nil:
			return 0, io.EOF
		case err != unix.EINTR:
			return 0, err
		}
	}
}

// Echo takes a report that has been written to standard error, and shows it to the user if the program has redirected that.
// agent is the value of AgentVariable, and parent the process that started the program.
func Echo(text, agent string, parent int) {
	if agent != "" {
		if fd, _, err := CallAgent(agent, "report", Inode(int(Stderr)), text); err == nil {
			unix.Close(fd)
			return
		}
	}
	// pytest captures into a file without a name, which nobody can read once the process has ended.
	var file unix.Stat_t
	if unix.Fstat(int(Stderr), &file) != nil || file.Mode&unix.S_IFMT != unix.S_IFREG || file.Nlink > 0 {
		return
	}
	fd, err := unix.Open(fmt.Sprintf("/proc/%d/fd/2", parent), unix.O_WRONLY|unix.O_APPEND|unix.O_NOCTTY|unix.O_NONBLOCK|unix.O_CLOEXEC, 0)
	if err != nil {
		return
	}
	defer unix.Close(fd)
	if Inode(fd) != file.Ino {
		Stream(fd).Write([]byte(text))
	}
}
