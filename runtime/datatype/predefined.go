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

// predefined grows only while the package initialises.
var predefined []*Type

func basic(name string, kind Kind, size int) *Type {
	t := &Type{size: size, extent: size, dense: true, usable: true, kind: kind, name: name}
	predefined = append(predefined, t)
	return t
}

// AllPredefined returns every type that the standard names.
func AllPredefined() []*Type { return slices.Clone(predefined) }
