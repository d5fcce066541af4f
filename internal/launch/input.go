package launch

import (
	"errors"
	"os"
	"os/signal"
	"slices"
	"sync"
	"time"

	"golang.org/x/sys/unix"

	"mpigo/internal/launch/wire"
)

// inputOf gives a sole reader on this host the file or pipe itself, so that what it does not read stays
// for the next command. A terminal is read by mpiexec, which is subject to the shell's job control.
func (j *job) inputOf(r *rank) wire.InputSource {
	if r.world.number > 0 || !j.plan.AllRead && !slices.Contains(j.plan.Readers, r.rank) {
		return wire.NoInput
	}
	sole := len(j.plan.Readers) == 1 && !j.plan.AllRead
	if _, err := unix.IoctlGetTermios(0, unix.TCGETS); err != nil && sole && r.host.local {
		return wire.InheritedInput
	}
	return wire.ForwardedInput
}

// A piece is some standard input; none means its end. The first reader to need the next reads it,
// and it stays in memory until the slowest has passed it.
type piece struct {
	data []byte
	next func() *piece
}

func unreadInput() func() *piece {
	return sync.OnceValue(func() *piece { return &piece{readInput(), unreadInput()} })
}

// forwardInput sends a piece of standard input whenever the rank's agent has room for one.
func forwardInput(r *rank, next func() *piece) {
	for <-r.wantsInput {
		p := next()
		r.host.send(wire.Message{Kind: wire.Input, Process: r.process, Data: p.data})
		next = p.next
	}
}

func readInput() []byte {
	signal.Ignore(unix.SIGTTIN) // in the background, get EIO in place of being stopped
	data := make([]byte, 64<<10)
	n, err := os.Stdin.Read(data)
	for errors.Is(err, unix.EIO) && inBackground() {
		time.Sleep(200 * time.Millisecond) // "fg" sends a running job no signal
		n, err = os.Stdin.Read(data)
	}
	return slices.Clone(data[:n])
}

func inBackground() bool {
	foreground, err := unix.IoctlGetUint32(0, unix.TIOCGPGRP)
	return err == nil && int(foreground) != unix.Getpgrp()
}
