package datatype

import (
	"fmt"
	"runtime"
	"slices"

	"mpigo/internal/mpierr"
)

// A Class is a sort of Fortran number.
type Class int

// The classes.
const (
	ClassInteger Class = 192 + iota
	ClassReal
	ClassComplex
)

// Undefined is MPI_UNDEFINED, for a precision or range that does not matter.
const Undefined = -32766

// x87 says that C's long double, which is also Fortran's REAL(10), has 80 bits. Elsewhere it is binary128.
const x87 = runtime.GOARCH == "amd64"

var sizedTypes = [...]struct {
	class   Class
	choices []*Type
}{
	{ClassInteger, []*Type{Integer1, Integer2, Integer4, Integer8, Integer16}},
	{ClassReal, []*Type{Real2, Real4, Real8, Real16}},
	{ClassComplex, []*Type{Complex4, Complex8, Complex16, Complex32}},
}

// MatchSize returns the named Fortran type of a class that takes size bytes.
func MatchSize(class Class, size int) (*Type, error) {
	for _, sized := range &sizedTypes {
		if sized.class != class {
			continue
		}
		if i := slices.IndexFunc(sized.choices, func(t *Type) bool { return t.size == size }); i >= 0 {
			return sized.choices[i], nil
		}
		return nil, mpierr.Arg.New("no datatype of the class takes %d bytes; there are %v", size, sized.choices)
	}
	return nil, mpierr.Arg.New("%d is not a valid type class", class)
}

// F90Integer returns the predefined type of Fortran's selected_int_kind(digits).
func F90Integer(digits int) (*Type, error) {
	for _, kind := range []struct {
		digits int
		like   *Type
	}{{2, Integer1}, {4, Integer2}, {9, Integer4}, {18, Integer8}, {38, Integer16}} {
		if digits <= kind.digits && digits != Undefined {
			return parameterized(CombinerF90Integer, kind.like, digits), nil
		}
	}
	return nil, mpierr.Arg.New("no Fortran integer has a range of %d digits; the most is 38", digits)
}

// F90Real returns the predefined type of Fortran's selected_real_kind(precision, exponent).
// One of the two may be Undefined.
func F90Real(precision, exponent int) (*Type, error) {
	return floating(CombinerF90Real, precision, exponent, [4]*Type{Real4, Real8, LongDouble, Real16})
}

// F90Complex is F90Real for complex numbers.
func F90Complex(precision, exponent int) (*Type, error) {
	return floating(CombinerF90Complex, precision, exponent, [4]*Type{Complex8, Complex16, LongDoubleComplex, Complex32})
}

func floating(combiner Combiner, precision, exponent int, kinds [4]*Type) (*Type, error) {
	if precision == Undefined && exponent == Undefined {
		return nil, mpierr.Arg.New("the precision and the range are both MPI_UNDEFINED")
	}
	for i, most := range [4][2]int{{6, 37}, {15, 307}, {18, 4931}, {33, 4931}} {
		if precision <= most[0] && exponent <= most[1] && (x87 || i != 2) {
			return parameterized(combiner, kinds[i], precision, exponent), nil
		}
	}
	return nil, mpierr.Arg.New("no Fortran real has a precision of %d and a range of %d; the most are 33 and 4931", precision, exponent)
}

func parameterized(combiner Combiner, like *Type, numbers ...int) *Type {
	return intern([3]int{int(combiner), numbers[0], numbers[len(numbers)-1]}, func() *Type {
		t := newBasic(like.kind, like.size, like.align)
		t.name, t.number = fmt.Sprintf("the Fortran kind %v, like %s", numbers, like.name), like.number
		t.recipe = recipe{combiner: combiner, numbers: numbers}
		return t
	})
}
