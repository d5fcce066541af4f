package mpi

import (
	"math"
	"slices"

	"mpigo/runtime/mpierr"
)

// BalanceDims returns dims with its zeros replaced by lengths that make a grid of this many nodes.
// They do not rise, and the longest and the shortest are as close as can be.
func BalanceDims(nodes int, dims []int) ([]int, error) {
	if nodes <= 0 || nodes > math.MaxInt32 {
		return nil, mpierr.Arg.New("the number of nodes is %d, outside 1 to %d", nodes, math.MaxInt32)
	}
	rest, open := nodes, 0
	for i, n := range dims {
		switch {
		case n < 0:
			return nil, mpierr.Dims.New("dimension %d has the negative length %d", i, n)
		case n == 0:
			open++
		case rest%n != 0:
			return nil, mpierr.Dims.New("the product of the given lengths in %v does not divide %d nodes", dims, nodes)
		default:
			rest /= n
		}
	}
	if open == 0 && rest != 1 {
		return nil, mpierr.Dims.New("the lengths %v are all given, but their product is not %d", dims, nodes)
	}
	s := factorSearch{divisors: divisorsOf(rest), spread: rest}
	s.extend(nil, rest, min(open, mostFactors))
	dims = slices.Clone(dims)
	for i := range dims {
		if dims[i] == 0 && len(s.best) > 0 {
			dims[i], s.best = s.best[0], s.best[1:]
		}
		dims[i] = max(dims[i], 1)
	}
	return dims, nil
}

// mostFactors is more than any number of nodes has prime factors, so further lengths are all 1.
const mostFactors = 32

// A factorSearch tries factorisations in rising order, so that of those with the least spread it
// keeps the one whose first factors are smallest.
type factorSearch struct {
	divisors []int
	best     []int
	spread   int // between the first and last of best
}

// extend tries every way to follow the chosen factors with slots more, whose product is rest.
func (s *factorSearch) extend(chosen []int, rest, slots int) {
	if slots == 0 {
		if len(chosen) > 0 && chosen[0]-chosen[len(chosen)-1] < s.spread {
			s.best, s.spread = slices.Clone(chosen), chosen[0]-chosen[len(chosen)-1]
		}
		return
	}
	for _, factor := range s.divisors {
		if len(chosen) > 0 && factor > chosen[len(chosen)-1] || factor > rest {
			return
		}
		if rest%factor != 0 || !powerReaches(factor, slots, rest) {
			continue
		}
		longer := append(chosen, factor)
		// To do better, all that follow must be at least this; a larger factor leaves even less for them.
		if least := longer[0] - s.spread + 1; slots > 1 && powerReaches(least, slots-1, rest/factor+1) {
			return
		}
		s.extend(longer, rest/factor, slots-1)
	}
}

func powerReaches(base, exponent, bound int) bool {
	power := 1
	for ; base > 1 && exponent > 0 && power < bound; exponent-- {
		power *= base
	}
	return power >= bound
}

// divisorsOf returns them in rising order.
func divisorsOf(n int) []int {
	divisors := []int{1}
	for prime := 2; n > 1; prime++ {
		if prime*prime > n {
			prime = n
		}
		known := divisors
		for power := prime; n%prime == 0; power, n = power*prime, n/prime {
			for _, d := range known {
				divisors = append(divisors, d*power)
			}
		}
	}
	slices.Sort(divisors)
	return divisors
}
