package hang

import (
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"

	"golang.org/x/sys/unix"
)

// Only a launcher reaches a job's other hosts, so mpiexec answers for its job on a socket that has
// no file and is named after its process. Both ends check that the other is of their user.

const inquiryPrefix = "@mpigo-stat-"

// inquiryTimeout is longer than mpiexec waits for its hosts.
const inquiryTimeout = 8 * time.Second

func inquiryAddress(pid int) unix.Sockaddr {
	return &unix.SockaddrUnix{Name: inquiryPrefix + strconv.Itoa(pid)}
}

// AnswerInquiries gives each process of this user that asks the result of survey. It returns only
// if the socket cannot be had, which leaves inquirers with the ranks of their own host.
func AnswerInquiries(survey func() []Rank) {
	listener, err := unix.Socket(unix.AF_UNIX, unix.SOCK_STREAM|unix.SOCK_CLOEXEC, 0)
	if err != nil {
		return
	}
	defer unix.Close(listener)
	if unix.Bind(listener, inquiryAddress(os.Getpid())) != nil || unix.Listen(listener, 16) != nil {
		return
	}
	for {
		fd, _, err := unix.Accept4(listener, unix.SOCK_CLOEXEC|unix.SOCK_NONBLOCK)
		if err != nil {
			time.Sleep(10 * time.Millisecond)
			continue
		}
		inquirer := os.NewFile(uintptr(fd), "inquirer")
		if _, ours := peerOf(fd); ours {
			answer := Append(nil, survey()...)
			inquirer.SetDeadline(time.Now().Add(inquiryTimeout))
			inquirer.Write(answer)
		}
		inquirer.Close()
	}
}

func peerOf(fd int) (pid int, ours bool) {
	who, err := unix.GetsockoptUcred(fd, unix.SOL_SOCKET, unix.SO_PEERCRED)
	if err != nil {
		return 0, false
	}
	return int(who.Pid), int(who.Uid) == os.Geteuid()
}

// Inquire asks the mpiexec with this process number for its ranks.
func Inquire(pid int) ([]Rank, error) {
	fd, err := unix.Socket(unix.AF_UNIX, unix.SOCK_STREAM|unix.SOCK_CLOEXEC|unix.SOCK_NONBLOCK, 0)
	if err != nil {
		return nil, err
	}
	err = unix.Connect(fd, inquiryAddress(pid))
	launcher := os.NewFile(uintptr(fd), fmt.Sprint("mpiexec ", pid))
	defer launcher.Close()
	if err != nil {
		return nil, err
	}
	if peer, ours := peerOf(fd); !ours || peer != pid {
		return nil, errors.New("another process answers in its name")
	}
	launcher.SetDeadline(time.Now().Add(inquiryTimeout))
	answer, err := io.ReadAll(launcher)
	if err != nil {
		return nil, err
	}
	return Decode(answer)
}

// Launchers returns the process numbers of this user's mpiexecs on this host.
func Launchers() (pids []int) {
	sockets, _ := os.ReadFile("/proc/net/unix")
	for line := range strings.Lines(string(sockets)) {
		_, number, _ := strings.Cut(line, " "+inquiryPrefix)
		if pid, err := strconv.Atoi(strings.TrimSpace(number)); err == nil && Owns(pid) {
			pids = append(pids, pid)
		}
	}
	slices.Sort(pids)
	return slices.Compact(pids)
}
