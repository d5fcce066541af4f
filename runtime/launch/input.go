package launch

import (
	"errors"
	"os"
	"os/signal"
	"time"

	"golang.org/x/sys/unix"

	"mpigo/runtime/launch/wire"
)

// inputOf gives a rank on this host the file or pipe itself, so that what it does not read stays
// for the next command. A terminal is read by mpiexec, which is subject to the shell's job control.
func (j *job) inputOf(r *rank) wire.InputSource {
	if r.world.number > 0 || r.rank != j.plan.InputRank {
		return wire.NoInput
	}
	if _, err := unix.IoctlGetTermios(0, unix.TCGETS); err != nil && r.host.local {
		return wire.InheritedInput
	}
	return wire.ForwardedInput
}

// forwardInput sends a piece of standard input whenever the rank's agent has room for one.
func (j *job) forwardInput() {
	for h := range j.inputWanted {
		signal.Ignore(unix.SIGTTIN) // in the background, get EIO in place of being stopped
		data := make([]byte, 64<<10)
		n, err := os.Stdin.Read(data)
		for errors.Is(err, unix.EIO) && inBackground() {
			time.Sleep(200 * time.Millisecond) // "fg" sends a running job no signal
			n, err = os.Stdin.Read(data)
		}
		h.send(wire.Message{Kind: wire.Input, Data: data[:n]})
	}
}

func inBackground() bool {
	foreground, err := unix.IoctlGetUint32(0, unix.TIOCGPGRP)
	return err == nil && int(foreground) != unix.Getpgrp()
}
