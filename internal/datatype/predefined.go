package datatype

import "slices"

// The basic types of C and C++.
var (
	Byte                 = basic("MPI_BYTE", Opaque, 1)
	Packed               = basic("MPI_PACKED", Opaque, 1)
	Char                 = basic("MPI_CHAR", Character, 1)
	Wchar                = basic("MPI_WCHAR", Character, 4)
	SignedChar           = basic("MPI_SIGNED_CHAR", Signed, 1)
	UnsignedChar         = basic("MPI_UNSIGNED_CHAR", Unsigned, 1)
	Short                = basic("MPI_SHORT", Signed, 2)
	UnsignedShort        = basic("MPI_UNSIGNED_SHORT", Unsigned, 2)
	Int                  = basic("MPI_INT", Signed, 4)
	UnsignedInt          = basic("MPI_UNSIGNED", Unsigned, 4)
	Long                 = basic("MPI_LONG", Signed, 8)
	UnsignedLong         = basic("MPI_UNSIGNED_LONG", Unsigned, 8)
	LongLong             = basic("MPI_LONG_LONG", Signed, 8)
	UnsignedLongLong     = basic("MPI_UNSIGNED_LONG_LONG", Unsigned, 8)
	Int8                 = basic("MPI_INT8_T", Signed, 1)
	Int16                = basic("MPI_INT16_T", Signed, 2)
	Int32                = basic("MPI_INT32_T", Signed, 4)
	Int64                = basic("MPI_INT64_T", Signed, 8)
	Uint8                = basic("MPI_UINT8_T", Unsigned, 1)
	Uint16               = basic("MPI_UINT16_T", Unsigned, 2)
	Uint32               = basic("MPI_UINT32_T", Unsigned, 4)
	Uint64               = basic("MPI_UINT64_T", Unsigned, 8)
	Aint                 = basic("MPI_AINT", Signed, 8)
	Count                = basic("MPI_COUNT", Signed, 8)
	Offset               = basic("MPI_OFFSET", Signed, 8)
	Float                = basic("MPI_FLOAT", Real, 4)
	Double               = basic("MPI_DOUBLE", Real, 8)
	LongDouble           = basic("MPI_LONG_DOUBLE", LongReal, 16)
	Bool                 = basic("MPI_C_BOOL", Logical, 1)
	FloatComplex         = basic("MPI_C_FLOAT_COMPLEX", Complex, 8)
	DoubleComplex        = basic("MPI_C_DOUBLE_COMPLEX", Complex, 16)
	LongDoubleComplex    = basic("MPI_C_LONG_DOUBLE_COMPLEX", LongComplex, 32)
	CxxBool              = basic("MPI_CXX_BOOL", Logical, 1)
	CxxFloatComplex      = basic("MPI_CXX_FLOAT_COMPLEX", Complex, 8)
	CxxDoubleComplex     = basic("MPI_CXX_DOUBLE_COMPLEX", Complex, 16)
	CxxLongDoubleComplex = basic("MPI_CXX_LONG_DOUBLE_COMPLEX", LongComplex, 32)
)

// The basic types of Fortran.
var (
	FortranCharacter     = basic("MPI_CHARACTER", Character, 1)
	FortranLogical       = basic("MPI_LOGICAL", Logical, 4)
	FortranInteger       = basic("MPI_INTEGER", Signed, 4)
	FortranReal          = basic("MPI_REAL", Real, 4)
	FortranDouble        = basic("MPI_DOUBLE_PRECISION", Real, 8)
	FortranComplex       = basic("MPI_COMPLEX", Complex, 8)
	FortranDoubleComplex = basic("MPI_DOUBLE_COMPLEX", Complex, 16)
	Logical1             = basic("MPI_LOGICAL1", Logical, 1)
	Logical2             = basic("MPI_LOGICAL2", Logical, 2)
	Logical4             = basic("MPI_LOGICAL4", Logical, 4)
	Logical8             = basic("MPI_LOGICAL8", Logical, 8)
	Logical16            = basic("MPI_LOGICAL16", Logical, 16)
	Integer1             = basic("MPI_INTEGER1", Signed, 1)
	Integer2             = basic("MPI_INTEGER2", Signed, 2)
	Integer4             = basic("MPI_INTEGER4", Signed, 4)
	Integer8             = basic("MPI_INTEGER8", Signed, 8)
	Integer16            = basic("MPI_INTEGER16", Signed, 16)
	Real2                = basic("MPI_REAL2", Real, 2)
	Real4                = basic("MPI_REAL4", Real, 4)
	Real8                = basic("MPI_REAL8", Real, 8)
	Real16               = basic("MPI_REAL16", Real, 16)
	Complex4             = basic("MPI_COMPLEX4", Complex, 4)
	Complex8             = basic("MPI_COMPLEX8", Complex, 8)
	Complex16            = basic("MPI_COMPLEX16", Complex, 16)
	Complex32            = basic("MPI_COMPLEX32", Complex, 32)
)

// The pair types of MPI_MINLOC and MPI_MAXLOC, laid out as C structs.
var (
	FloatInt          = namedPair("MPI_FLOAT_INT", Float, Int)
	DoubleInt         = namedPair("MPI_DOUBLE_INT", Double, Int)
	LongInt           = namedPair("MPI_LONG_INT", Long, Int)
	TwoInt            = namedPair("MPI_2INT", Int, Int)
	ShortInt          = namedPair("MPI_SHORT_INT", Short, Int)
	LongDoubleInt     = namedPair("MPI_LONG_DOUBLE_INT", LongDouble, Int)
	TwoFortranReal    = namedPair("MPI_2REAL", FortranReal, FortranReal)
	TwoFortranDouble  = namedPair("MPI_2DOUBLE_PRECISION", FortranDouble, FortranDouble)
	TwoFortranInteger = namedPair("MPI_2INTEGER", FortranInteger, FortranInteger)
)

// The markers of MPI-1, which set a bound of the struct that holds them.
var (
	LB = named("MPI_LB", &Type{shape: shape{joined: unbounded, bounds: bounds{lbMarked: true}}})
	UB = named("MPI_UB", &Type{shape: shape{joined: unbounded, bounds: bounds{ubMarked: true}}})
)

// The types of half precision, which the standard lacks and other MPIs have.
var (
	Float16           = basic("MPIX_C_FLOAT16", Real, 2)
	BFloat16          = basic("MPIX_BFLOAT16", BrainReal, 2)
	Float16Complex    = basic("MPIX_C_SHORT_FLOAT_COMPLEX", Complex, 4)
	CxxFloat16Complex = basic("MPIX_CXX_SHORT_FLOAT_COMPLEX", Complex, 4)
)

// predefined holds the named types by number, from 1. It grows only while the package initialises.
var predefined []*Type

// An unnamed pair's number is its value's times this, plus its index's.
const namedLimit = 128

func named(name string, t *Type) *Type {
	predefined = append(predefined, t)
	t.name, t.combiner, t.number, t.usable, t.element = name, CombinerNamed, uint16(len(predefined)), true, t
	return t
}

func basic(name string, kind Kind, size int) *Type {
	align := size
	if kind == Complex || kind == LongComplex {
		align /= 2
	}
	return named(name, newBasic(kind, size, align))
}

func newBasic(kind Kind, size, align int) *Type {
	t := &Type{shape: shape{size: size, extent: size, bounds: bounds{ub: size, trueUB: size, align: align}}, usable: true, kind: kind}
	t.element, t.basic, t.elements = t, t, 1
	t.layout = loop{count: 1, length: size}
	t.setTiling()
	return t
}

// AllPredefined returns every named type that holds data.
func AllPredefined() []*Type {
	return slices.DeleteFunc(slices.Clone(predefined), func(t *Type) bool { return t.size == 0 })
}

// Number returns what stands for a predefined type in every process of one build, or 0 for a
// derived type. It is below 128 but for unnamed pairs, and always below 1<<14. A type of a given
// Fortran precision has the number of the named type that it equals.
func (t *Type) Number() int { return int(t.number) }

// Numbered returns the predefined type that has a number, or nil.
func Numbered(number int) *Type {
	switch {
	case number > 0 && number <= len(predefined):
		return predefined[number-1]
	case number > namedLimit && number < namedLimit*namedLimit:
		return ValueIndex(Numbered(number/namedLimit), Numbered(number%namedLimit))
	}
	return nil
}
