package reduce

import (
	"bytes"
	"math"
	"math/rand/v2"
	"testing"
	"unsafe"

	"mpigo/internal/datatype"
)

func TestVectorAndPlainKernelsAgreeBitForBit(t *testing.T) {
	compareKernels(t)
	if haveWideVectors {
		haveWideVectors = false
		compareKernels(t)
		haveWideVectors = true
	}
}

func compareKernels(t *testing.T) {
	random := rand.NewChaCha8([32]byte{1})
	// Zeros of both signs, infinities and one NaN, as doubles and as pairs of floats.
	special := []uint64{0, 1 << 63, 0x7ff << 52, 0xfff << 52, 0x7f800000_ff800000, 0x80000000, math.MaxUint64}
	for _, typ := range datatype.AllPredefined() {
		for _, op := range AllPredefined() {
			if op.code >= minLoc || op.Check(typ) != nil || elementOf(typ).vector[op.code] == nil {
				continue
			}
			for _, count := range []int{1, 3, 4, 31, 32, 33, 129, 1000} {
				a, b := make([]uint64, count*4+1), make([]uint64, count*4+1)
				for i := range a {
					// Two NaNs that differ could come out as either, so random bits are kept finite.
					a[i], b[i] = random.Uint64()&^(1<<55|1<<23), random.Uint64()&^(1<<55|1<<23)
					if i%3 == 0 {
						a[i], b[i] = special[a[i]%4], special[b[i]%7]
					}
				}
				got, want := make([]byte, count*typ.Size()+1), make([]byte, count*typ.Size()+1)
				as := func(p unsafe.Pointer) datatype.Buffer { return datatype.Buffer{Base: p, Count: count, Type: typ} }
				op.Combine(as(unsafe.Pointer(&got[0])), as(unsafe.Pointer(&a[0])), as(unsafe.Pointer(&b[0])))
				elementOf(typ).plain[op.code](unsafe.Pointer(&want[0]), unsafe.Pointer(&a[0]), unsafe.Pointer(&b[0]), count)
				if !bytes.Equal(got, want) {
					t.Errorf("%s on %d of %s: the kernels differ", op, count, typ)
				}
			}
		}
	}
}

// The soft arithmetic is the same for every format, so the processor's doubles can check it.
func TestSoftArithmeticMatchesTheProcessor(t *testing.T) {
	f, random := format{precision: 53, exponent: 11}, rand.New(rand.NewPCG(1, 2))
	draw := func(near uint64) uint64 {
		bits := random.Uint64()
		switch random.IntN(6) {
		case 0:
			return bits &^ (0x7fe << 52) // subnormal, or nearly
		case 1:
			return near ^ bits&(1<<63|1<<random.IntN(58)-1)
		case 2:
			return bits & (0xfff<<52 | 3) // ties
		case 3:
			return pick[uint64](bits&1 == 0, 0x7ff<<52, 0) | bits&(1<<63)
		default:
			return bits
		}
	}
	for range 200000 {
		x := draw(0x3ff << 52)
		y := draw(x)
		a, b, p, q := f.decode(uint128{low: x}), f.decode(uint128{low: y}), math.Float64frombits(x), math.Float64frombits(y)
		for i, want := range []float64{p + q, p * q} {
			got := math.Float64frombits(f.encode(pick(i == 0, a.plus(b), a.times(b))).low)
			if math.Float64bits(got) != math.Float64bits(want) && !(math.IsNaN(got) && math.IsNaN(want)) {
				t.Fatalf("operation %d on %x and %x: got %x, want %x", i, p, q, got, want)
			}
		}
		if a.less(b) != (p < q) {
			t.Fatalf("%x < %x: got %t", p, q, a.less(b))
		}
	}
}

func TestByCodeInvertsCode(t *testing.T) {
	for _, op := range AllPredefined() {
		if ByCode(op.Code()) != op {
			t.Errorf("ByCode(%d) is not %s", op.Code(), op)
		}
	}
}
