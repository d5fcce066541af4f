package boot

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"strconv"

	"golang.org/x/sys/unix"

	"mpigo/internal/boot/pmi"
	"mpigo/internal/procfs"
	"mpigo/internal/tool"
)

// Every process that a rank starts inherits the launcher's variables. The first to start MPI is the rank, although a
// wrapper may have closed its descriptor. Those that it starts in turn are jobs of their own.

// claimRank returns this process's line to the launcher that PMI_FD tells of, or -1 if another process is the rank.
func claimRank(environ []string) (int, error) {
	fd, err := strconv.Atoi(Getenv(environ, "PMI_FD"))
	var inode uint64
	if err == nil && isInheritedSocket(fd) {
		inode = tool.Inode(fd)
	}
	connection, answer, err := tool.CallAgent(Getenv(environ, tool.AgentVariable), "claim", inode, "")
	if answer == pmi.UseConnection {
		return connection, nil
	}
	if err == nil {
		unix.Close(connection)
	}
	switch {
	case answer == pmi.Taken, errors.Is(err, tool.ErrJobOver):
		return -1, nil
	case inode != 0:
		unix.CloseOnExec(fd)
		return fd, nil
	case startedByRank(environ, "PMI_FD", "PMI_RANK", "PMI_SIZE"):
		return -1, nil
	}
	return -1, fmt.Errorf("PMI_FD=%s is not open to a launcher; a wrapper must pass that descriptor on, "+
		"as Python's subprocess does with close_fds=False", Getenv(environ, "PMI_FD"))
}

// isInheritedSocket tells the launcher's socket from one that the program has since opened under the same number.
func isInheritedSocket(fd int) bool {
	if _, err := unix.GetsockoptInt(fd, unix.SOL_SOCKET, unix.SO_TYPE); err != nil {
		return false
	}
	flags, _ := unix.FcntlInt(uintptr(fd), unix.F_GETFD, 0)
	return flags&unix.FD_CLOEXEC == 0
}

// startedByRank reports whether an ancestor was started with the same values of these variables, and has joined a job.
func startedByRank(environ []string, names ...string) bool {
	for pid := os.Getppid(); pid > 1; pid = procfs.Read(pid).Parent {
		theirs := procfs.Environ(pid)
		if slices.ContainsFunc(names, func(name string) bool { return Getenv(theirs, name) != Getenv(environ, name) }) {
			return false
		}
		if hasJoined(pid) {
			return true
		}
	}
	return false
}

// hasJoined looks for the memory files that every rank keeps open from then on.
func hasJoined(pid int) bool { return procfs.FindOpenFile(pid, "/memfd:mpigo") != "" }
