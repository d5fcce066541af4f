package shmem

import (
	"bytes"
	"math/rand/v2"
	"testing"
)

func TestCopyToSharedWhereTheTwoOverlap(t *testing.T) {
	for _, n := range []int{0, 1, fillAbove, fillAbove + 1, 2047, 2048, 2111, 2112, 2113, 3000} {
		for _, to := range []int{0, 3000 - n, 3001 - n, 2999, 3000, 3001, 3000 + n/2, 3000 + n} {
			got := make([]byte, 9000)
			rand.NewChaCha8([32]byte{1}).Read(got)
			want := bytes.Clone(got)
			CopyToShared(got[to:], got[3000:3000+n])
			copy(want[to:], want[3000:3000+n])
			if !bytes.Equal(got, want) {
				t.Errorf("%d bytes from 3000 to %d differ from a copy", n, to)
			}
		}
	}
}

func TestCopyAndDirtyTouchesNothingElse(t *testing.T) {
	for n := range 5 * LineSize {
		for _, from := range []int{LineSize, LineSize + 1, LineSize + 32, 2*LineSize - 1} {
			memory, got := make([]byte, 9*LineSize), make([]byte, n+1)
			rand.NewChaCha8([32]byte{2}).Read(memory)
			was := bytes.Clone(memory)
			CopyAndDirty(got, memory[from:from+n])
			DirtyLines(memory[from : from+n])
			if !bytes.Equal(got[:n], was[from:from+n]) || got[n] != 0 {
				t.Errorf("%d bytes from %d differ from a copy", n, from)
			}
			if !bytes.Equal(memory[:from], was[:from]) || !bytes.Equal(memory[from+n:], was[from+n:]) {
				t.Errorf("%d bytes from %d: their neighbours have changed", n, from)
			}
		}
	}
}
