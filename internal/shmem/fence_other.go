//go:build !arm64

package shmem

import "sync/atomic"

// Fence keeps later loads from passing earlier stores, as any locked instruction does on x86-64.
func Fence() {
	var word atomic.Uint32
	word.Swap(1)
}
