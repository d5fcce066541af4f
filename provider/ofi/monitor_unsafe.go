package ofi

// #include <stdlib.h>
// #include "monitor.h"
import "C"

import (
	"fmt"
	"os"
	"sync/atomic"
	"unsafe"

	"golang.org/x/sys/unix"
)

// A span is a range of addresses.
type span struct{ start, end uintptr }

func spanOf(data []byte) span { return span{addressOf(data), addressOf(data) + uintptr(len(data))} }

func (s span) size() int            { return int(s.end - s.start) }
func (s span) overlaps(o span) bool { return s.start < o.end && o.start < s.end }
func (s span) contains(o span) bool { return s.start <= o.start && o.end <= s.end }

func (s span) pages() span {
	slack := uintptr(os.Getpagesize() - 1)
	return span{s.start &^ slack, (s.end + slack) &^ slack}
}

// announceLoss makes the caches inside libfabric forget a span.
func announceLoss(s span) { C.mpigo_announce_loss(C.uintptr_t(s.start), C.uintptr_t(s.end)) }

// A monitor learns from the kernel, through a userfaultfd, that watched pages have been unmapped, moved or
// discarded. Unlike hooks in libc, it sees raw system calls too: ours, and those of Go's collector.
type monitor struct{ c *C.struct_monitor }

// startMonitor is called with all signals blocked, which its thread inherits.
func startMonitor() (*monitor, error) {
	m := &monitor{(*C.struct_monitor)(C.calloc(1, C.sizeof_struct_monitor))}
	if errno := C.mpigo_monitor_start(m.c); errno != 0 {
		C.free(unsafe.Pointer(m.c))
		return nil, fmt.Errorf("userfaultfd: %w", unix.Errno(errno))
	}
	return m, nil
}

// watch reports false for pages that the kernel cannot watch, or that another library does.
func (m *monitor) watch(pages span) bool {
	return C.mpigo_monitor_watch(m.c, C.uintptr_t(pages.start), C.uintptr_t(pages.end)) == 0
}

// watches reports whether the pages lie in one mapping that is watched, by this monitor or another.
func (m *monitor) watches(pages span) bool {
	return C.mpigo_monitor_watches(m.c, C.uintptr_t(pages.start), C.uintptr_t(pages.end)) != 0
}

func (m *monitor) unwatch(pages span) {
	C.mpigo_monitor_unwatch(m.c, C.uintptr_t(pages.start), C.uintptr_t(pages.end))
}

// hasNews costs one load, and may lag.
func (m *monitor) hasNews() bool { return atomic.LoadUint32((*uint32)(&m.c.count)) != 0 }

// takeLosses tells of the pages lost since the last call. It reports false if it cannot yet tell of all.
func (m *monitor) takeLosses(each func(pages span)) (complete bool) {
	count := int(C.mpigo_monitor_take(m.c))
	for _, change := range m.c.taken[:max(count, 0)] {
		each(span{uintptr(change.start), uintptr(change.end)})
	}
	return count >= 0
}

func (m *monitor) stop() {
	C.mpigo_monitor_stop(m.c)
	C.free(unsafe.Pointer(m.c))
}
