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
		tally := NewTally([]int{0, 1, 2}[:len(c.masks)])
		for rank, mask := range c.masks {
			tally.Add(rank, string(append(OwnDomain(), big.NewInt(mask).Bytes()...)), nil)
		}
		r, err := decodeCensus(string(tally.Census(nil).Encode()))
		if err != nil || r.cores != c.cores || !slices.Equal(r.cpus, c.cpus) {
			t.Errorf("masks %b: got %+v", c.masks, r)
		}
	}
}

func TestDomainsKeepTheirNumbersWhoeverComesFirst(t *testing.T) {
	tally, domains := NewTally([]int{2, 3, 5, 8}), map[int]int{}
	tally.Add(5, "domain-b\x01", domains)
	tally.Add(2, "domain-a\x02", domains)
	tally.Add(8, "domain-a\x04", domains)
	c, err := decodeCensus(string(tally.Census(domains).Encode()))
	if got := []int{c.Domain(2), c.Domain(5), c.Domain(8)}; err != nil || !slices.Equal(got, []int{1, 0, 1}) {
		t.Errorf("domains %v, %v", got, err)
	}
	if !slices.Equal(c.CPUs(), []int{1, -1, 0, 2}) {
		t.Errorf("CPUs %v", c.CPUs())
	}
}
