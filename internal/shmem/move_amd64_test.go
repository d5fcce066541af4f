package shmem

import (
	"testing"

	"golang.org/x/sys/cpu"
)

func TestCopyToSharedAsOnSkylake(t *testing.T) {
	defer func(was bool) { prefetchesForWrite = was }(prefetchesForWrite)
	prefetchesForWrite = cpu.X86.HasAVX2
	TestCopyToSharedWhereTheTwoOverlap(t)
}
