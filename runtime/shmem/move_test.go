package shmem

import (
	"bytes"
	"math/rand/v2"
	"testing"
)

func TestFillIsCopyEvenWhereTheTwoOverlap(t *testing.T) {
	for _, n := range []int{0, 1, fillAbove, fillAbove + 1, 3000} {
		for _, to := range []int{0, 2999, 3000, 3001, 3000 + n/2, 3000 + n} {
			got := make([]byte, 9000)
			rand.NewChaCha8([32]byte{1}).Read(got)
			want := bytes.Clone(got)
			Fill(got[to:], got[3000:3000+n])
			if copy(want[to:], want[3000:3000+n]); !bytes.Equal(got, want) {
				t.Errorf("%d bytes from 3000 to %d differ from a copy", n, to)
			}
		}
	}
}
