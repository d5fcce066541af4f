package file

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"math/big"
	"runtime"
	"slices"
	"strings"
	"testing"

	"mpigo/internal/datatype"
	"mpigo/internal/mpi"
	"mpigo/internal/mpi/mpitest"
)

// externalSizes copies the standard's tables: the bytes of each part, and the types.
var externalSizes = map[int]string{
	1: "PACKED BYTE CHAR UNSIGNED_CHAR SIGNED_CHAR C_BOOL INT8_T UINT8_T CHARACTER CXX_BOOL INTEGER1 LOGICAL1",
	2: "WCHAR SHORT UNSIGNED_SHORT INT16_T UINT16_T INTEGER2 LOGICAL2 REAL2 COMPLEX4 " +
		"MPIX_C_FLOAT16 MPIX_BFLOAT16 MPIX_C_SHORT_FLOAT_COMPLEX MPIX_CXX_SHORT_FLOAT_COMPLEX",
	4: "INT LONG UNSIGNED UNSIGNED_LONG FLOAT INT32_T UINT32_T C_FLOAT_COMPLEX LOGICAL INTEGER REAL COMPLEX " +
		"CXX_FLOAT_COMPLEX INTEGER4 LOGICAL4 REAL4 COMPLEX8",
	8: "LONG_LONG UNSIGNED_LONG_LONG DOUBLE INT64_T UINT64_T AINT COUNT OFFSET C_DOUBLE_COMPLEX DOUBLE_PRECISION " +
		"DOUBLE_COMPLEX CXX_DOUBLE_COMPLEX INTEGER8 LOGICAL8 REAL8 COMPLEX16",
	16: "LONG_DOUBLE C_LONG_DOUBLE_COMPLEX CXX_LONG_DOUBLE_COMPLEX INTEGER16 LOGICAL16 REAL16 COMPLEX32",
}

func externalSize(t *datatype.Type) int {
	for size, names := range externalSizes {
		if slices.Contains(strings.Fields(names), strings.TrimPrefix(t.String(), "MPI_")) {
			return size
		}
	}
	panic(t.String() + " is not in the tables")
}

// sample returns the bytes of one value in memory and in the file.
func sample(t *datatype.Type, n int) (memory, file []byte) {
	if value, index, disp := t.Pair(); value != nil {
		memory, file = sample(value, n)
		indexMemory, indexFile := sample(index, n+1)
		return slices.Concat(memory, make([]byte, disp-len(memory)), indexMemory, make([]byte, t.Extent()-disp-index.Size())),
			append(file, indexFile...)
	}
	parts := 1
	if t.Kind() == datatype.Complex || t.Kind() == datatype.LongComplex {
		parts = 2
	}
	for part := range parts {
		m, f := samplePart(t.Kind(), t.Size()/parts, externalSize(t), 2*n+part)
		memory, file = append(memory, m...), append(file, f...)
	}
	return memory, file
}

func samplePart(kind datatype.Kind, native, external, n int) (memory, file []byte) {
	number := new(big.Int)
	for i := range external {
		number.Lsh(number, 8).Add(number, big.NewInt(int64(1+(7*n+i)%120)))
	}
	switch {
	case kind == datatype.Logical:
		number.SetInt64(int64(n / 2 % 2))
	case kind == datatype.Signed && n%4 == 0:
		number.Neg(number)
	case (kind == datatype.LongReal || kind == datatype.LongComplex) && runtime.GOARCH == "amd64":
		// The value is significand * 2^(n-63): x87 spells out the leading one, and binary128 does not.
		significand, exponent := uint64(1)<<63|number.Uint64(), uint16(16383+n)
		memory = append(binary.LittleEndian.AppendUint16(binary.LittleEndian.AppendUint64(nil, significand), exponent), make([]byte, 6)...)
		fraction := new(big.Int).Lsh(new(big.Int).SetUint64(significand-1<<63), 112-63)
		return memory, fraction.Add(fraction, new(big.Int).Lsh(big.NewInt(int64(exponent)), 112)).FillBytes(make([]byte, 16))
	}
	bigEndian := func(size int) []byte {
		return new(big.Int).Mod(number, new(big.Int).Lsh(big.NewInt(1), uint(8*size))).FillBytes(make([]byte, size))
	}
	memory = bigEndian(native)
	slices.Reverse(memory)
	return memory, bigEndian(external)
}

func TestEveryTypeInExternal32(t *testing.T) {
	const ranks, items = 2, 70
	for _, basic := range datatype.AllPredefined() {
		if basic.Size() == 0 {
			continue
		}
		t.Run(basic.String(), func(t *testing.T) {
			var memories [ranks][]byte
			var expected []byte
			for n := range ranks * items {
				memory, file := sample(basic, n)
				memories[n%ranks], expected = append(memories[n%ranks], memory...), append(expected, file...)
			}
			extent := len(expected) / (ranks * items)
			got := withFile(t, mpitest.Job{Ranks: ranks}, nil, func(world *mpi.Comm, f *File) error {
				filetype := committed(datatype.Vector(items, 1, ranks, basic))
				must(0, f.SetView(View{world.Rank() * extent, basic, filetype, "external32"}, nil, nil))
				mine := memories[world.Rank()]
				back := make([]byte, len(mine))
				must(f.WriteAll(At(0), datatype.Buffer{Base: datatype.OfBytes(mine).Base, Count: items, Type: basic}))
				must(f.Read(At(0), datatype.Buffer{Base: datatype.OfBytes(back).Base, Count: items, Type: basic}))
				if inFile := must(f.TypeExtent(basic)); inFile != extent || !bytes.Equal(back, mine) {
					return fmt.Errorf("extent %d, expected %d; read %.32x, expected %.32x", inFile, extent, back, mine)
				}
				return nil
			})
			expect(t, got, expected)
		})
	}
}
