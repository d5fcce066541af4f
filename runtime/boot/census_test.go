package boot

import (
	"math/big"
	"slices"
	"testing"
)

// The ranks' own masks count, so a wrapper that was bound with its rank changes nothing.
func TestTallyOfCPUs(t *testing.T) {
	for _, c := range []struct {
		masks []int64
		cores int
		cpus  []int
	}{
		{[]int64{0b0001, 0b0100}, 2, []int{0, 2}},
		{[]int64{0b1100, 0b0011, 0b1111}, 4, []int{2, 0, -1}},
		{[]int64{0b0010, 0b0010}, 1, []int{-1, -1}},
		{[]int64{0b1100}, 2, []int{2}},
	} {
		var entries []string
		for _, mask := range c.masks {
			entries = append(entries, string(append(circle(), big.NewInt(mask).Bytes()...)))
		}
		var r report
		if r.tallyCPUs(entries); r.cores != c.cores || !slices.Equal(r.cpus, c.cpus) {
			t.Errorf("masks %b: got %+v", c.masks, r)
		}
	}
}
