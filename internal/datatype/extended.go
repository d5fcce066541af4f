package datatype

import "encoding/binary"

// The x87's extended format and IEEE binary128 share their sign and 15 bits of exponent. The first
// then has an explicit leading bit and 63 bits of fraction, the second 112 bits of fraction.
const (
	topExponent = 0x7fff
	leadingBit  = 1 << 63
	quietBit    = 1 << 62
	extraBits   = 112 - 63
)

// extendedToQuad is exact. It ignores the six bytes of padding.
func extendedToQuad(file, native []byte) {
	significand, head := binary.LittleEndian.Uint64(native), binary.LittleEndian.Uint16(native[8:])
	switch exponent, leading := head&topExponent, significand&leadingBit != 0; {
	case exponent == 0 && leading: // a pseudo-denormal has the value of the lowest exponent
		head++
	case exponent != 0 && !leading: // the processor takes these for NaNs
		head, significand = head|topExponent, quietBit
	}
	fraction := significand &^ leadingBit
	binary.BigEndian.PutUint64(file, uint64(head)<<48|fraction>>(64-extraBits))
	binary.BigEndian.PutUint64(file[8:], fraction<<extraBits)
}

// quadToExtended rounds to nearest, ties to even, and reports whether a finite value stayed finite.
func quadToExtended(native, file []byte) bool {
	const half = 1 << (extraBits - 1)
	high, low := binary.BigEndian.Uint64(file), binary.BigEndian.Uint64(file[8:])
	head, fraction, rest := uint16(high>>48), high<<16>>1|low>>extraBits, low&(2*half-1)
	if head&topExponent == topExponent {
		if fraction == 0 && rest != 0 {
			fraction = quietBit
		}
	} else if rest > half || rest == half && fraction&1 != 0 {
		fraction++
		if fraction == leadingBit {
			head, fraction = head+1, 0
			if head&topExponent == topExponent {
				return false
			}
		}
	}
	if head&topExponent != 0 {
		fraction |= leadingBit
	}
	binary.LittleEndian.PutUint64(native, fraction)
	binary.LittleEndian.PutUint64(native[8:], uint64(head))
	return true
}
