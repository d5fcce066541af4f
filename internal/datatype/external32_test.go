package datatype

import (
	"bytes"
	"encoding/binary"
	"encoding/hex"
	"errors"
	"math"
	"math/big"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"mpigo/internal/mpierr"
)

func as(t *Type, memory []byte) Buffer {
	b := OfBytes(memory)
	b.Type, b.Count = t, len(memory)/t.Extent()
	return b
}

func encoded(t *Type, memory []byte) ([]byte, error) {
	b := as(t, memory)
	file := noise(must(External32.PackedSize(b.Count, t)), 1)
	_, err := External32.Pack(b, file, 0)
	return file, err
}

// decoded fills memory that starts as a copy of dirt.
func decoded(t *Type, file, dirt []byte) ([]byte, error) {
	memory := slices.Clone(dirt)
	_, err := External32.Unpack(as(t, memory), file, 0)
	return memory, err
}

func inMemory(value any) []byte { return must(binary.Append(nil, binary.NativeEndian, value)) }
func inFile(value any) []byte   { return must(binary.Append(nil, binary.BigEndian, value)) }

// A form is one value in memory and in a file.
type form struct{ memory, file []byte }

func same(value any) form { return form{inMemory(value), inFile(value)} }

func wide(value *big.Int) form {
	f := form{file: value.FillBytes(make([]byte, 16))}
	f.memory = inMemory([]uint64{value.Uint64(), new(big.Int).Rsh(value, 64).Uint64()})
	return f
}

// binaryFloat encodes x with 15 bits of exponent. A format has fraction bits after its leading one,
// which it stores or not.
func binaryFloat(x *big.Float, fraction int, storesLeading bool) *big.Int {
	exponent, field := max(x.MantExp(nil)-1, -16382), fraction
	bits, _ := new(big.Float).SetMantExp(new(big.Float).Abs(x), fraction-exponent).Int(nil)
	head := int64(bits.Bit(fraction)) * int64(exponent+16383)
	if storesLeading {
		field++
	} else {
		bits.SetBit(bits, fraction, 0)
	}
	if x.Signbit() {
		head |= 0x8000
	}
	return bits.Or(bits, new(big.Int).Lsh(big.NewInt(head), uint(field)))
}

func quad(x *big.Float) form { return wide(binaryFloat(x, 112, false)) }

func longDouble(x *big.Float) form {
	if !x87 {
		return quad(x)
	}
	return form{wide(binaryFloat(x, 63, true)).memory, quad(x).file}
}

func join(a, b form) form {
	return form{slices.Concat(a.memory, b.memory), slices.Concat(a.file, b.file)}
}

func ratio(a, b float64, precision uint) *big.Float {
	return new(big.Float).SetPrec(precision).Quo(big.NewFloat(a), big.NewFloat(b))
}

func TestExternal32BytesOfEveryType(t *testing.T) {
	padding := func(n int) form { return form{memory: make([]byte, n)} }
	long, index := form{inMemory(int64(-0x12345678)), inFile(int32(-0x12345678))}, same(int32(0x01020304))
	third, seventh := longDouble(ratio(-1, 3, 64)), longDouble(ratio(1e300, 7, 64))
	forms := map[string]form{
		"BYTE PACKED CHAR SIGNED_CHAR UNSIGNED_CHAR INT8_T UINT8_T CHARACTER INTEGER1": same(uint8(0xe9)),
		"SHORT UNSIGNED_SHORT INT16_T UINT16_T INTEGER2":                               same(int16(-0x1234)),
		"INT UNSIGNED INT32_T UINT32_T INTEGER INTEGER4":                               same(int32(-0x12345678)),
		"LONG_LONG UNSIGNED_LONG_LONG INT64_T UINT64_T AINT COUNT OFFSET INTEGER8":     same(int64(-0x123456789abcdef)),

		"INTEGER16":     wide(new(big.Int).Exp(big.NewInt(3), big.NewInt(80), nil)),
		"LONG":          long,
		"UNSIGNED_LONG": {inMemory(uint64(0xfedcba98)), inFile(uint32(0xfedcba98))},
		"WCHAR":         {inMemory('\uff21'), inFile(uint16('\uff21'))},

		"C_BOOL CXX_BOOL LOGICAL1": same(true),
		"LOGICAL2":                 same(int16(1)),
		"LOGICAL LOGICAL4":         same(int32(1)),
		"LOGICAL8":                 same(int64(1)),
		"LOGICAL16":                wide(big.NewInt(1)),

		"REAL2 C_FLOAT16 BFLOAT16":      same(uint16(0x3555)),
		"FLOAT REAL REAL4":              same(float32(math.Pi)),
		"DOUBLE DOUBLE_PRECISION REAL8": same(-math.E),
		"REAL16":                        quad(ratio(1, 3, 113)),
		"LONG_DOUBLE":                   third,

		"COMPLEX4 C_SHORT_FLOAT_COMPLEX CXX_SHORT_FLOAT_COMPLEX":                         same([]uint16{0x3555, 0xc248}),
		"C_FLOAT_COMPLEX CXX_FLOAT_COMPLEX COMPLEX COMPLEX8 2REAL":                       same(complex64(complex(math.Pi, -math.E))),
		"C_DOUBLE_COMPLEX CXX_DOUBLE_COMPLEX DOUBLE_COMPLEX COMPLEX16 2DOUBLE_PRECISION": same(complex(math.Pi, -math.E)),
		"COMPLEX32": join(quad(ratio(1, 3, 113)), quad(ratio(-5, 7, 113))),
		"C_LONG_DOUBLE_COMPLEX CXX_LONG_DOUBLE_COMPLEX": join(third, seventh),

		"FLOAT_INT":       join(same(float32(math.Pi)), index),
		"DOUBLE_INT":      join(same(math.Pi), join(index, padding(4))),
		"LONG_INT":        join(long, join(index, padding(4))),
		"2INT 2INTEGER":   join(same(int32(-7)), index),
		"SHORT_INT":       join(same(int16(-7)), join(padding(2), index)),
		"LONG_DOUBLE_INT": join(third, join(index, padding(12))),
	}
	byName := map[string]form{}
	for names, f := range forms {
		for name := range strings.FieldsSeq(names) {
			byName["MPI_"+name], byName["MPIX_"+name] = f, f
		}
	}
	for _, typ := range AllPredefined() {
		const count = 67 // both vectors and a rest
		memory, want := bytes.Repeat(byName[typ.String()].memory, count), bytes.Repeat(byName[typ.String()].file, count)
		if file := must(encoded(typ, memory)); len(memory) != count*typ.Extent() || !bytes.Equal(file, want) {
			t.Errorf("%v is encoded as %x, want %x", typ, file, want)
		}
		dirt := make([]byte, len(memory))
		as(typ, dirt).Unpack(noise(count*typ.Size(), 2), 0)
		if back := must(decoded(typ, want, dirt)); !bytes.Equal(back, memory) {
			t.Errorf("%v is decoded as %x, want %x", typ, back, memory)
		}
	}
}

func TestValuesThatDoNotFit(t *testing.T) {
	for _, c := range []struct {
		typ          *Type
		fits, cannot any
	}{
		{Long, int64(math.MaxInt32), int64(math.MaxInt32 + 1)}, {Long, int64(math.MinInt32), int64(math.MinInt32 - 1)},
		{UnsignedLong, uint64(math.MaxUint32), uint64(math.MaxUint32 + 1)}, {Wchar, '\uffff', '\U00010000'}, {Wchar, int32(0), int32(-1)},
		{LongInt, []int64{1, 1}, []int64{1 << 40, 1}},
	} {
		must(encoded(c.typ, inMemory(c.fits)))
		if _, err := encoded(c.typ, inMemory(c.cannot)); !errors.Is(err, mpierr.Conversion) {
			t.Errorf("%v %v: %v", c.typ, c.cannot, err)
		}
	}
}

func TestAnyNonzeroByteIsTrue(t *testing.T) {
	if got, want := must(decoded(FortranLogical, inFile([]uint32{1 << 31, 0, 1 << 8}), noise(12, 1))), inMemory([]int32{1, 0, 1}); !bytes.Equal(got, want) {
		t.Errorf("got %x, want %x", got, want)
	}
}

func TestExtendedPrecisionAgainstBigFloats(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		high := rapid.OneOf(rapid.Uint64(), rapid.Just[uint64](math.MaxUint64)).Draw(t, "high") | 1<<63
		low := rapid.OneOf(rapid.Uint64Range(0, 1<<49-1), rapid.Uint64Range(1<<48-1, 1<<48+1)).Draw(t, "low")
		significand := new(big.Int).Lsh(new(big.Int).SetUint64(high), 49)
		x := new(big.Float).SetInt(significand.Or(significand, new(big.Int).SetUint64(low)))
		exponent := rapid.OneOf(rapid.IntRange(-16382, 16382), rapid.IntRange(-16440, -16380)).Draw(t, "exponent")
		lost := uint(max(0, -16382-exponent)) // by being subnormal
		x.SetPrec(113-lost).SetMantExp(x, exponent-112)
		if rapid.Bool().Draw(t, "negative") {
			x.Neg(x)
		}
		rounded := new(big.Float).SetPrec(64 - uint(max(0, -16382-(x.MantExp(nil)-1)))).Set(x)
		want, got := wide(binaryFloat(rounded, 63, true)).memory, noise(16, 1)
		if !quadToExtended(got, quad(x).file) || !bytes.Equal(got, want) {
			t.Fatalf("%x became %x, want %x", quad(x).file, got, want)
		}
		copy(want[10:], "litter")
		extendedToQuad(got, want)
		if !bytes.Equal(got, quad(rounded).file) {
			t.Fatalf("%x became %x, want %x", want, got, quad(rounded).file)
		}
	})
}

func TestExtendedPrecisionAtItsEdges(t *testing.T) {
	const both, in, out = 3, 1, 2
	for name, c := range map[string]struct {
		ways           int
		quad, extended string // most significant byte first
	}{
		"minus zero":      {both, "8000", "8000"},
		"infinity":        {both, "7fff", "7fff80"},
		"quiet NaN":       {both, "ffff8001", "ffffc00080"},
		"largest":         {both, "7ffefffffffffffffffe", "7ffeffffffffffffffff"},
		"smallest":        {both, "00000000000000000002", "00000000000000000001"},
		"low NaN":         {in, "7fff0000000000000000000000000001", "7fffc0"},
		"underflow":       {in, "00000000000000000001", "0000"},
		"pseudo-denormal": {out, "0001", "000080"},
		"unnormal":        {out, "7fff80", "3fff40"},
	} {
		file, native, got := make([]byte, 16), make([]byte, 16), make([]byte, 16)
		copy(file, must(hex.DecodeString(c.quad)))
		copy(native, must(hex.DecodeString(c.extended)))
		slices.Reverse(native[:10])
		if c.ways&in != 0 && (!quadToExtended(got, file) || !bytes.Equal(got, native)) {
			t.Errorf("%s is decoded as %x, want %x", name, got, native)
		}
		extendedToQuad(got, native)
		if c.ways&out != 0 && !bytes.Equal(got, file) {
			t.Errorf("%s is encoded as %x, want %x", name, got, file)
		}
	}
	largest := must(hex.DecodeString("7ffe" + strings.Repeat("ff", 14)))
	if _, err := decoded(LongDouble, largest, make([]byte, 16)); errors.Is(err, mpierr.Conversion) != x87 {
		t.Errorf("the largest binary128: %v", err)
	}
}

func TestVectorSwapsEqualPlainOnes(t *testing.T) {
	for width := 2; width <= 16; width *= 2 {
		for n := 0; n < 300; n += width {
			src, got, want := noise(n+1, 1)[1:], noise(n+6, 2), noise(n+6, 2)
			swapBytes(got[3:], src, width)
			swapPlain(want[3:], src, width)
			if !bytes.Equal(got, want) {
				t.Fatalf("%d bytes in groups of %d: %x, want %x", n, width, got, want)
			}
		}
	}
}

func TestUsersRepresentation(t *testing.T) {
	var calls [][3]int
	record := func(_ Buffer, count int, file []byte, position int) error {
		calls = append(calls, [3]int{position, count, len(file)})
		return nil
	}
	tripled := func(t *Type) (int, error) { return 3 * t.Size(), nil }
	b := Scratch(2, committed(Vector(2, 1, 3, ShortInt)))
	c := must(NewRepresentation("tripled", tripled, nil, record).Converter(b))
	for offset := 0; offset < c.Size(); {
		file := noise(25, 1)
		n := must(c.Encode(file, offset))
		offset += n
		if slices.Max(file[:n]) != 0 {
			t.Errorf("unwritten bytes are %x", file[:n])
		}
	}
	if want := [][3]int{{0, 3, 24}, {3, 2, 18}, {5, 2, 18}, {7, 1, 12}}; !slices.Equal(calls, want) {
		t.Errorf("positions, counts and lengths are %v, want %v", calls, want)
	}
	if _, err := c.Decode(make([]byte, 18), 0); !errors.Is(err, mpierr.Conversion) {
		t.Errorf("other sizes without a function: %v", err)
	}
	if twin := must(NewRepresentation("tripled", tripled, nil, nil).Twin(b.Type)); twin.Extent() != 4*18 {
		t.Errorf("the extent is %d", twin.Extent())
	}
	for size, class := range map[int]mpierr.Class{Undefined: mpierr.ValueTooLarge, 0: mpierr.Conversion} {
		if _, err := NewRepresentation("bad", func(*Type) (int, error) { return size, nil }, nil, nil).Twin(Int); !errors.Is(err, class) {
			t.Errorf("an extent of %d: %v", size, err)
		}
	}
}
