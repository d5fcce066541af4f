package ofi

import (
	"fmt"
	"math"
	"strings"

	"golang.org/x/sys/unix"
)

// lockedLimit returns ulimit -l, in bytes.
func lockedLimit() int {
	var limit unix.Rlimit
	if unix.Getrlimit(unix.RLIMIT_MEMLOCK, &limit) != nil {
		return math.MaxInt
	}
	return int(min(limit.Cur, math.MaxInt))
}

// lockedLimitHint ends an error that the limit may have caused.
func (o offering) lockedLimitHint() string {
	if limit := lockedLimit(); o.hardware() && limit < 4<<30 {
		return fmt.Sprintf("; locked memory is limited to %d KiB, so try ulimit -l unlimited", limit>>10)
	}
	return ""
}

// pinsLater returns about how much the provider will pin once there are messages, for up to 64 peers. Both layers pin
// buffers 1,024 at a time, for sending and for receiving. ofi_rxm's have 16 KiB, and each connection takes 128, unless they share.
func (o offering) pinsLater(peers int) int {
	switch {
	case o.datagramsOnly():
		return 2 * (5 << 20)
	case o.sharedReceives:
		return 2 * (18 << 20)
	case o.hardware() && strings.HasSuffix(o.provider, ";ofi_rxm"):
		return (1 + (min(peers, 64)+7)/8) * (18 << 20)
	}
	return 0
}

// checkLockedLimit finds out now, while another network can still be chosen, what would fail at the first message.
// It tries, since a privileged process may pass the limit.
func (e *endpoint) checkLockedLimit(peers int) error {
	needed := e.pinsLater(peers)
	if needed == 0 || needed <= lockedLimit()/2 {
		return nil
	}
	memory, err := mapMemory(needed)
	if err != nil {
		return err
	}
	defer unix.Munmap(memory)
	region, err := e.register(memory, localRead)
	if err != nil {
		return fmt.Errorf("it needs %d MiB more of locked memory%s", needed>>20, e.lockedLimitHint())
	}
	announceLoss(spanOf(memory))
	deregister(region)
	return nil
}
