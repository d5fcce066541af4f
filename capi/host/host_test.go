package host

import (
	"runtime"
	"sync/atomic"
	"testing"
)

// With too few processors, a thread's first call and the collector wait for the monitor's next look.
func TestEachThreadHasAProcessor(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(4))
	Serve(func() Server { return Server{Away: func() {}, Back: func() {}, Ticks: new(atomic.Uint32)} })
	mpigoAdoptThread(12)
	if got := runtime.GOMAXPROCS(0); got < 15 {
		t.Errorf("%d processors for 12 threads, the next one, the resident and the collector", got)
	}
}
