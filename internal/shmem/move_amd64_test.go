package shmem

import (
	"testing"

	"golang.org/x/sys/cpu"
)

func TestFillAsOnSkylake(t *testing.T) {
	defer func(was bool) { claiming = was }(claiming)
	claiming = cpu.X86.HasAVX2
	TestFillIsCopyEvenWhereTheTwoOverlap(t)
}
