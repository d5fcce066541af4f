package trace

import (
	"math"
	"time"

	"golang.org/x/sys/unix"
)

// Go's clock is quicker to read than the system call, but counts from a moment of its own.
var clockBase, clockAtBase = calibrate()

// calibrate tries a few times, since the process may lose its core between the readings.
func calibrate() (base time.Time, atBase int64) {
	narrowest := time.Duration(math.MaxInt64)
	for range 4 {
		var system unix.Timespec
		before := time.Now()
		unix.ClockGettime(unix.CLOCK_MONOTONIC, &system)
		if took := time.Since(before); took < narrowest {
			narrowest, base, atBase = took, before, system.Nano()-int64(took/2)
		}
	}
	return base, atBase
}

// Now returns the nanoseconds of the clock that MPI_Wtime reads.
func Now() int64 { return clockAtBase + int64(time.Since(clockBase)) }

// Began returns the time at which the library started.
func Began() int64 { return clockAtBase }
