package mpi

import (
	"slices"
	"testing"
)

// leastSpread tries every factorisation into factors no larger than limit.
func leastSpread(n, slots, limit, first int) int {
	if slots == 0 && n == 1 {
		return first - limit
	}
	least := 1 << 40
	for factor := 1; slots > 0 && factor <= min(n, limit); factor++ {
		if n%factor == 0 {
			least = min(least, leastSpread(n/factor, slots-1, factor, max(first, factor)))
		}
	}
	return least
}

func TestBalancedDimsHaveTheLeastSpread(t *testing.T) {
	for nodes := 1; nodes <= 1000; nodes++ {
		for ndims := 1; ndims <= 5; ndims++ {
			dims, err := BalanceDims(nodes, make([]int, ndims))
			if err != nil {
				t.Fatal(err)
			}
			slices.Reverse(dims)
			size, _ := Grid{dims, make([]bool, ndims)}.size(nodes)
			if size != nodes || !slices.IsSorted(dims) || dims[ndims-1]-dims[0] != leastSpread(nodes, ndims, nodes, 0) {
				t.Fatalf("%d nodes became %v, reversed", nodes, dims)
			}
		}
	}
}

func TestBalancedDimsOfHardCases(t *testing.T) {
	for nodes, c := range map[int]struct{ given, want []int }{
		1:         {nil, nil},
		6:         {[]int{0, 3, 0}, []int{2, 3, 1}},
		5040:      {make([]int, 3), []int{21, 16, 15}},
		98784:     {make([]int, 5), []int{14, 14, 9, 8, 7}},
		1<<31 - 1: {make([]int, 2), []int{1<<31 - 1, 1}},
		1 << 30:   {make([]int, 40), append(slices.Repeat([]int{2}, 30), slices.Repeat([]int{1}, 10)...)},
		// The int with the most divisors.
		2095133040: {make([]int, 16), []int{19, 17, 13, 11, 7, 5, 3, 3, 3, 3, 2, 2, 2, 2, 1, 1}},
	} {
		if got, err := BalanceDims(nodes, c.given); err != nil || !slices.Equal(got, c.want) {
			t.Errorf("%d nodes became %v, %v; want %v", nodes, got, err, c.want)
		}
	}
}
