package tool

import (
	"time"

	"golang.org/x/sys/unix"
)

// Drain waits, for a second at most, until the reader of a pipe has taken all that was written.
// Hydra ends a job that aborts without reading the rest, which would lose the reason.
func (s Stream) Drain() {
	var file unix.Stat_t
	if unix.Fstat(int(s), &file) != nil || file.Mode&unix.S_IFMT != unix.S_IFIFO {
		return
	}
	for began := time.Now(); time.Since(began) < time.Second; time.Sleep(time.Millisecond) {
		if unread, err := unix.IoctlGetInt(int(s), unix.TIOCINQ); err != nil || unread == 0 {
			return
		}
	}
}
