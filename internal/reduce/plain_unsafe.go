package reduce

import (
	"runtime"
	"unsafe"
)

const charIsSigned = runtime.GOARCH == "amd64"

type integer interface {
	int8 | int16 | int32 | int64 | uint8 | uint16 | uint32 | uint64
}

type float interface{ float32 | float64 }

func operands[T any](dst, a, b unsafe.Pointer, n int) (d, x, y []T) {
	return unsafe.Slice((*T)(dst), n), unsafe.Slice((*T)(a), n), unsafe.Slice((*T)(b), n)
}

// each makes a kernel of a function. The common kernels have loops of their own, which spare the call.
func each[T any](f func(a, b T) T) Kernel {
	return func(dst, a, b unsafe.Pointer, n int) {
		d, x, y := operands[T](dst, a, b, n)
		for i := range d {
			d[i] = f(x[i], y[i])
		}
	}
}

func add[T integer | float](dst, a, b unsafe.Pointer, n int) {
	d, x, y := operands[T](dst, a, b, n)
	for i := range d {
		d[i] = x[i] + y[i]
	}
}

// smaller and greater give b unless a wins the comparison, as the vector instructions do with NaN and -0.
func smaller[T integer | float](dst, a, b unsafe.Pointer, n int) {
	d, x, y := operands[T](dst, a, b, n)
	for i := range d {
		d[i] = pick(x[i] < y[i], x[i], y[i])
	}
}

func greater[T integer | float](dst, a, b unsafe.Pointer, n int) {
	d, x, y := operands[T](dst, a, b, n)
	for i := range d {
		d[i] = pick(x[i] > y[i], x[i], y[i])
	}
}

func pick[T any](first bool, a, b T) T {
	if first {
		return a
	}
	return b
}

func numbers[T integer | float](vectorAdd, vectorMul, vectorMin, vectorMax Kernel) *element {
	return &element{
		plain:  [codes]Kernel{sum: add[T], product: each(func(a, b T) T { return a * b }), minimum: smaller[T], maximum: greater[T]},
		vector: [codes]Kernel{sum: vectorAdd, product: vectorMul, minimum: vectorMin, maximum: vectorMax},
		less:   func(a, b unsafe.Pointer) bool { return *(*T)(a) < *(*T)(b) },
	}
}

func integers[T integer](vectorAdd, vectorMul, vectorMin, vectorMax Kernel) *element {
	e := numbers[T](vectorAdd, vectorMul, vectorMin, vectorMax)
	e.plain[bitAnd], e.vector[bitAnd] = each(func(a, b T) T { return a & b }), andBits
	e.plain[bitOr], e.vector[bitOr] = each(func(a, b T) T { return a | b }), orBits
	e.plain[bitXor], e.vector[bitXor] = each(func(a, b T) T { return a ^ b }), xorBits
	addLogic(e, T(1))
	return e
}

func addLogic[T comparable](e *element, yes T) {
	var no T
	e.plain[logicalAnd] = each(func(a, b T) T { return pick(a != no && b != no, yes, no) })
	e.plain[logicalOr] = each(func(a, b T) T { return pick(a != no || b != no, yes, no) })
	e.plain[logicalXor] = each(func(a, b T) T { return pick((a != no) != (b != no), yes, no) })
}

// only returns the operations of an element from first to last, and no others.
func only(of *element, first, last code) *element {
	e := new(element)
	copy(e.plain[first:last+1], of.plain[first:])
	copy(e.vector[first:last+1], of.vector[first:])
	return e
}

func truths(of *element) *element { return only(of, logicalAnd, logicalXor) }

// pairsOf returns the kernels of a complex type.
func pairsOf[T float](vectorAdd Kernel) *element {
	multiply := func(a, b [2]T) [2]T {
		// The conversions forbid fusing a product with the sum, which only some processors would.
		return [2]T{T(a[0]*b[0]) - T(a[1]*b[1]), T(a[0]*b[1]) + T(a[1]*b[0])}
	}
	return &element{
		plain:  [codes]Kernel{sum: func(dst, a, b unsafe.Pointer, n int) { add[T](dst, a, b, 2*n) }, product: each(multiply)},
		vector: [codes]Kernel{sum: vectorAdd},
	}
}

// wideIntegers returns the kernels of Fortran's INTEGER*16.
func wideIntegers() *element {
	less := func(a, b uint128) bool { return a.plus(bit(127)).less(b.plus(bit(127))) }
	e := &element{plain: [codes]Kernel{
		sum:     each(uint128.plus),
		product: each(func(a, b uint128) uint128 { return wide(a.low, b.low).plus(uint128{0, a.low*b.high + a.high*b.low}) }),
		minimum: each(func(a, b uint128) uint128 { return pick(less(a, b), a, b) }),
		maximum: each(func(a, b uint128) uint128 { return pick(less(b, a), a, b) }),
		bitAnd:  each(func(a, b uint128) uint128 { return uint128{a.low & b.low, a.high & b.high} }),
		bitOr:   each(func(a, b uint128) uint128 { return uint128{a.low | b.low, a.high | b.high} }),
		bitXor:  each(func(a, b uint128) uint128 { return uint128{a.low ^ b.low, a.high ^ b.high} }),
	}}
	e.less = func(a, b unsafe.Pointer) bool { return less(*(*uint128)(a), *(*uint128)(b)) }
	addLogic(e, bit(0))
	return e
}
