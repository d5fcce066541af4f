package rma

import (
	"os"
	"strings"
)

// underMemcheck reports whether Valgrind tracks which of this process's bytes are initialised.
func underMemcheck() bool { return strings.Contains(os.Getenv("LD_PRELOAD"), "vgpreload_memcheck") }

// avoidKernelCopyUnderMemcheck sends messages to the ranks under Memcheck, which cannot see the kernel's copies arrive.
func (w *Win) avoidKernelCopyUnderMemcheck(offers []offer) {
	for rank, o := range offers {
		if o.memchecked {
			w.targets[rank].kernel = false
		}
	}
}
