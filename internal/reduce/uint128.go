package reduce

import "math/bits"

// A uint128 is a significand, the bits of a wide float, or Fortran's INTEGER*16.
type uint128 struct{ low, high uint64 }

func bit(n int) uint128 { return uint128{low: 1}.left(n) }

func (a uint128) length() int { return pick(a.high != 0, 64+bits.Len64(a.high), bits.Len64(a.low)) }

func (a uint128) less(b uint128) bool { return a.high < b.high || a.high == b.high && a.low < b.low }

func (a uint128) left(n int) uint128 {
	if n >= 64 {
		return uint128{0, a.low << (n - 64)}
	}
	return uint128{a.low << n, a.high<<n | a.low>>(64-n)}
}

func (a uint128) right(n int) uint128 {
	if n >= 64 {
		return uint128{a.high >> (n - 64), 0}
	}
	return uint128{a.low>>n | a.high<<(64-n), a.high >> n}
}

func (a uint128) lowest(n int) uint128 { return a.minus(a.right(n).left(n)) }

// rightSticky sets the last bit if any that were shifted out was set, which is all that rounding needs.
func (a uint128) rightSticky(n int) uint128 {
	shifted := a.right(n)
	shifted.low |= pick[uint64](a.lowest(n) != uint128{}, 1, 0)
	return shifted
}

func (a uint128) plus(b uint128) uint128 {
	low, carry := bits.Add64(a.low, b.low, 0)
	return uint128{low, a.high + b.high + carry}
}

func (a uint128) minus(b uint128) uint128 {
	low, borrow := bits.Sub64(a.low, b.low, 0)
	return uint128{low, a.high - b.high - borrow}
}

// timesSticky returns the upper half of the product of two numbers below 2^127, sticky as in rightSticky.
func (a uint128) timesSticky(b uint128) uint128 {
	bottom := wide(a.low, b.low)
	middle := wide(a.low, b.high).plus(wide(a.high, b.low)).plus(bottom.right(64))
	top := wide(a.high, b.high).plus(middle.right(64))
	top.low |= pick[uint64](bottom.low|middle.low != 0, 1, 0)
	return top
}

func wide(a, b uint64) uint128 {
	high, low := bits.Mul64(a, b)
	return uint128{low, high}
}
