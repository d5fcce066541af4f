// Package launch places, starts, watches and ends ranks, and serves them PMI.
package launch

import (
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"syscall"
)

// Run starts a job on this host and returns its exit status. The first rank to fail ends it.
func Run(ranks int, command []string) (status int, err error) {
	runtime.LockOSThread() // ranks die with the thread that started them
	defer runtime.UnlockOSThread()
	server, ended := newServer(ranks), make(chan error, ranks)
	for rank := range ranks {
		pair, err := syscall.Socketpair(syscall.AF_UNIX, syscall.SOCK_STREAM|syscall.SOCK_CLOEXEC, 0)
		if err != nil {
			return 1, err
		}
		ours, theirs := os.NewFile(uintptr(pair[0]), "pmi"), os.NewFile(uintptr(pair[1]), "pmi")
		cmd := exec.Command(command[0], command[1:]...)
		cmd.Stdout, cmd.Stderr, cmd.ExtraFiles = os.Stdout, os.Stderr, []*os.File{theirs}
		cmd.Env = append(os.Environ(), "PMI_FD=3", fmt.Sprint("PMI_RANK=", rank), fmt.Sprint("PMI_SIZE=", ranks))
		cmd.SysProcAttr = &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL}
		if err := cmd.Start(); err != nil {
			return 127, err
		}
		defer cmd.Process.Kill()
		theirs.Close()
		go server.serve(ours)
		go func() { ended <- cmd.Wait() }()
	}
	for range ranks {
		if err := <-ended; err != nil {
			return 1, err
		}
	}
	return 0, nil
}
