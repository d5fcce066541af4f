package reduce

import "runtime"

// A format is a binary floating-point format that Go has no type for. Its arithmetic is done on
// integers, rounding to nearest and even, and raises no trap.
type format struct {
	size      int  // in memory
	precision int  // bits of significand, the leading one included
	exponent  int  // bits of exponent
	explicit  bool // the leading bit is stored, as in the x87 format
}

var (
	binary16  = format{size: 2, precision: 11, exponent: 5}
	bfloat16  = format{size: 2, precision: 8, exponent: 8}
	binary128 = format{size: 16, precision: 113, exponent: 15}
	x87       = format{size: 16, precision: 64, exponent: 15, explicit: true}
)

func longDouble() format { return pick(runtime.GOARCH == "amd64", x87, binary128) }

type class uint8

const (
	zero class = iota
	finite
	infinite
	notANumber
)

// A number is ±significand × 2^scale. A finite one has bit leadingBit set, and none above:
// that leaves a bit for a carry, and 13 or more below any format's last.
type number struct {
	class       class
	negative    bool
	scale       int
	significand uint128
}

const leadingBit = 126

func (f format) fractionBits() int { return pick(f.explicit, f.precision, f.precision-1) }
func (f format) topExponent() int  { return 1<<f.exponent - 1 }

// leastScale is the weight of a subnormal's last bit.
func (f format) leastScale() int { return 2 - f.topExponent()/2 - f.precision }

func (f format) decode(raw uint128) number {
	head := raw.right(f.fractionBits()).low
	exponent, fraction := int(head)&f.topExponent(), raw.lowest(f.precision-1)
	n := number{class: finite, negative: head>>f.exponent&1 != 0, scale: f.leastScale() + max(exponent-1, 0), significand: fraction}
	switch {
	case exponent == f.topExponent():
		n.class = pick(fraction == uint128{}, infinite, notANumber)
		return n
	case exponent != 0:
		n.significand = fraction.plus(bit(f.precision - 1))
	}
	return n.normalised()
}

func (n number) normalised() number {
	if n.significand == (uint128{}) {
		n.class = zero
	} else if excess := n.significand.length() - 1 - leadingBit; excess > 0 {
		n.significand, n.scale = n.significand.rightSticky(excess), n.scale+excess
	} else {
		n.significand, n.scale = n.significand.left(-excess), n.scale+excess
	}
	return n
}

func (f format) encode(n number) uint128 {
	exponent, kept := 0, uint128{}
	if n.class == finite {
		scale := max(n.scale+leadingBit+1-f.precision, f.leastScale())
		kept = n.significand.rightSticky(scale - n.scale - 2)
		if rest := kept.low & 7; rest == 3 || rest >= 6 {
			kept = kept.plus(bit(2))
		}
		kept = kept.right(2)
		if kept.length() > f.precision {
			kept, scale = kept.right(1), scale+1
		}
		if kept.length() == f.precision {
			exponent = scale - f.leastScale() + 1
		}
	}
	if n.class >= infinite || exponent >= f.topExponent() {
		exponent, kept = f.topExponent(), bit(f.precision-1)
		if n.class == notANumber {
			kept = kept.plus(bit(f.precision - 2))
		}
	}
	head := uint128{low: uint64(exponent | pick(n.negative, 1<<f.exponent, 0))}
	return head.left(f.fractionBits()).plus(kept.lowest(f.fractionBits()))
}

func (a number) smallerThan(b number) bool {
	if a.class != finite || b.class != finite {
		return a.class < b.class
	}
	return a.scale < b.scale || a.scale == b.scale && a.significand.less(b.significand)
}

func (a number) less(b number) bool {
	switch {
	case a.class == notANumber || b.class == notANumber || a.class == zero && b.class == zero:
		return false
	case a.negative != b.negative:
		return a.negative
	}
	return pick(a.negative, b.smallerThan(a), a.smallerThan(b))
}

func (a number) negated() number {
	a.negative = !a.negative
	return a
}

func (a number) plus(b number) number {
	if a.smallerThan(b) {
		a, b = b, a
	}
	switch {
	case b.class == infinite && a.negative != b.negative:
		return number{class: notANumber}
	case a.class == zero:
		return number{negative: a.negative && b.negative}
	case a.class >= infinite || b.class == zero:
		return a
	}
	aligned := b.significand.rightSticky(a.scale - b.scale)
	if a.negative == b.negative {
		a.significand = a.significand.plus(aligned)
	} else {
		a.significand = a.significand.minus(aligned)
		if a.significand == (uint128{}) {
			a.negative = false
		}
	}
	return a.normalised()
}

func (a number) times(b number) number {
	n := number{class: max(a.class, b.class), negative: a.negative != b.negative}
	if a.class == zero || b.class == zero {
		n.class = pick(n.class >= infinite, notANumber, zero)
	}
	if n.class != finite {
		return n
	}
	n.significand, n.scale = a.significand.timesSticky(b.significand), a.scale+b.scale+128
	return n.normalised()
}
