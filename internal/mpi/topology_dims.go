package mpi

import (
	"math"
	"slices"

	"mpigo/internal/mpierr"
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
	primes := primeFactors(rest)
	s := factorSearch{best: primes}
	if open < len(primes) { // with a length for each prime, no product of two could do better
		s = factorSearch{divisors: divisorsOf(primes), spread: rest}
		s.extend(nil, rest, open)
	}
	dims = slices.Clone(dims)
	for i := range dims {
		if dims[i] == 0 && len(s.best) > 0 {
			dims[i], s.best = s.best[0], s.best[1:]
		}
		dims[i] = max(dims[i], 1)
	}
	return dims, nil
}

// A factorSearch looks for the factors, in falling order, with the least spread between the first
// and the last. A tie goes to those whose last is larger, then whose last but one is, and so on.
type factorSearch struct {
	divisors []int
	best     []int
	spread   int // of best
}

// extend tries every way to follow the chosen factors with slots more, whose product is rest.
func (s *factorSearch) extend(chosen []int, rest, slots int) {
	if slots == 0 {
		if s.improvedBy(chosen) {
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
		if slots > 1 && powerReaches(longer[0]-s.spread, slots-1, rest/factor+1) {
			return // too little is left for the others, and a larger factor leaves even less
		}
		s.extend(longer, rest/factor, slots-1)
	}
}

func (s *factorSearch) improvedBy(factors []int) bool {
	if spread := factors[0] - factors[len(factors)-1]; spread != s.spread {
		return spread < s.spread
	}
	for i, factor := range slices.Backward(factors) {
		if factor != s.best[i] {
			return factor > s.best[i]
		}
	}
	return false
}

func powerReaches(base, exponent, bound int) bool {
	power := 1
	for ; base > 1 && exponent > 0 && power < bound; exponent-- {
		power *= base
	}
	return power >= bound
}

// primeFactors returns them in falling order, each as often as it divides n.
func primeFactors(n int) (primes []int) {
	for prime := 2; n > 1; prime++ {
		if prime*prime > n {
			prime = n
		}
		for ; n%prime == 0; n /= prime {
			primes = append(primes, prime)
		}
	}
	slices.Reverse(primes)
	return primes
}

// divisorsOf returns, in rising order, the divisors of the product of some primes.
func divisorsOf(primes []int) []int {
	divisors := []int{1}
	for _, prime := range primes {
		for _, d := range divisors {
			divisors = append(divisors, d*prime)
		}
		slices.Sort(divisors)
		divisors = slices.Compact(divisors)
	}
	return divisors
}
