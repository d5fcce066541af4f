package reduce

import (
	"math/bits"
	"unsafe"

	"mpigo/internal/datatype"
)

// A Kernel sets dst[i] = a[i] op b[i] for n items; dst may be a or b.
type Kernel func(dst, a, b unsafe.Pointer, n int)

// An element holds the kernels for one sort of value.
type element struct {
	plain, vector [codes]Kernel
	bulk          [codes]Kernel // the two together
	// less orders two values, for the pair types.
	less func(a, b unsafe.Pointer) bool
}

// joinKernels makes the bulk kernels for values of 1<<shift bytes.
func (e *element) joinKernels(shift int) {
	for c, plain := range e.plain {
		e.bulk[c] = plain
		if vector := e.vector[c]; plain != nil && vector != nil && haveVectors {
			e.bulk[c] = func(dst, a, b unsafe.Pointer, n int) {
				if n <= fewItems {
					plain(dst, a, b, n)
				} else {
					inVectors(vector, plain, dst, a, b, n, shift)
				}
			}
		}
	}
}

// fewItems take less time one by one than the call into assembly does.
const fewItems = 4

// inVectors combines n items of 1<<shift bytes.
func inVectors(vector, plain Kernel, dst, a, b unsafe.Pointer, n, shift int) {
	done := n << (shift & 63) &^ (vectorBytes - 1)
	if done > 0 {
		vector(dst, a, b, done)
	}
	if left := n - done>>(shift&63); left > 0 {
		plain(unsafe.Add(dst, done), unsafe.Add(a, done), unsafe.Add(b, done), left)
	}
}

// bySize holds a kind's elements of 1, 2, 4, 8, 16 and 32 bytes.
type bySize [6]*element

var (
	signed = bySize{
		integers[int8](addI8, nil, minI8, maxI8), integers[int16](addI16, mulI16, minI16, maxI16),
		integers[int32](addI32, mulI32, minI32, maxI32), integers[int64](addI64, nil, nil, nil), wideIntegers(),
	}
	unsigned = bySize{
		integers[uint8](addI8, nil, minU8, maxU8), integers[uint16](addI16, mulI16, minU16, maxU16),
		integers[uint32](addI32, mulI32, minU32, maxU32), integers[uint64](addI64, nil, nil, nil),
	}
	logical = bySize{truths(signed[0]), truths(signed[1]), truths(signed[2]), truths(signed[3]), truths(signed[4])}
	reals   = bySize{
		1: binary16.reals(), 2: numbers[float32](addF32, mulF32, minF32, maxF32),
		3: numbers[float64](addF64, mulF64, minF64, maxF64), 4: binary128.reals(),
	}
	complexes = bySize{2: binary16.complexes(), 3: pairsOf[float32](addF32), 4: pairsOf[float64](addF64), 5: binary128.complexes()}

	rawBytes = only(unsigned[0], bitAnd, bitXor)

	longReals, longComplexes = longDouble().reals(), longDouble().complexes()

	brainReals = bfloat16.reals()
)

// elementOf returns the kernels for a type, or nil. The standard defines no arithmetic on MPI_CHAR,
// but other MPIs do, and programs count on it.
func elementOf(t *datatype.Type) *element {
	if number := t.Number(); number < len(byNumber) {
		return byNumber[number]
	}
	return nil
}

// byNumber has the kernels of each predefined type but the pairs.
var byNumber = func() (elements [128]*element) {
	for _, t := range datatype.AllPredefined() {
		if e := chooseElement(t); e != nil {
			e.joinKernels(bits.TrailingZeros(uint(t.Size())))
			elements[t.Number()] = e
		}
	}
	return elements
}()

func chooseElement(t *datatype.Type) *element {
	size := bits.TrailingZeros(uint(t.Size()))
	switch t.Kind() {
	case datatype.Signed:
		return signed[size]
	case datatype.Unsigned:
		return unsigned[size]
	case datatype.Real:
		return reals[size]
	case datatype.Logical:
		return logical[size]
	case datatype.Complex:
		return complexes[size]
	case datatype.BrainReal:
		return brainReals
	case datatype.LongReal:
		return longReals
	case datatype.LongComplex:
		return longComplexes
	case datatype.Character, datatype.Opaque:
		return byteElement(t)
	}
	return nil
}

func byteElement(t *datatype.Type) *element {
	switch {
	case t.Size() != 1 || t == datatype.Packed:
		return nil
	case t.Kind() == datatype.Opaque:
		return rawBytes
	case charIsSigned:
		return signed[0]
	}
	return unsigned[0]
}
