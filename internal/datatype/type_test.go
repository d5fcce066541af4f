package datatype

import (
	"bytes"
	"errors"
	"math"
	"runtime"
	"slices"
	"testing"
	"unsafe"

	"mpigo/internal/mpierr"
)

func TestBadConstructorsAreRefused(t *testing.T) {
	refused := func(class mpierr.Class) func(*Type, error) {
		return func(typ *Type, err error) {
			t.Helper()
			if typ != nil || !errors.Is(err, class) {
				t.Errorf("got %v and %v, want %v", typ, err, class)
			}
		}
	}
	one, block := []int{1}, []Distribution{DistributeBlock}
	refused(mpierr.Count)(Contiguous(-1, Int))
	refused(mpierr.Type)(Contiguous(1, nil))
	refused(mpierr.Count)(Contiguous(math.MaxInt/4+1, Int))
	refused(mpierr.Count)(Vector(2, 1, math.MaxInt, Int))
	refused(mpierr.Count)(Hvector(1<<32, 1<<32, 0, Char))
	refused(mpierr.Count)(Hindexed([]int{1, 1}, []int{math.MinInt, 8}, Char))
	refused(mpierr.Count)(Resized(Int, math.MaxInt, 1))
	refused(mpierr.Arg)(Vector(1, -1, 1, Int))
	refused(mpierr.Arg)(Indexed([]int{-1}, one, Int))
	refused(mpierr.Arg)(Indexed(nil, one, Int))
	refused(mpierr.Arg)(Struct(one, one, nil))
	refused(mpierr.Dims)(Subarray(nil, nil, nil, OrderC, Int))
	refused(mpierr.Arg)(Subarray(one, one, one, OrderC, Int))
	refused(mpierr.Arg)(Subarray(one, one, []int{0}, 0, Int))
	refused(mpierr.Count)(Subarray([]int{1 << 40, 1 << 40}, []int{1, 1}, []int{0, 0}, OrderC, Int))
	refused(mpierr.Arg)(Darray(4, 0, []int{8}, block, []int{4}, []int{2}, OrderC, Int))
	refused(mpierr.Arg)(Darray(2, 0, []int{8}, block, []int{3}, []int{2}, OrderC, Int))
	refused(mpierr.Rank)(Darray(2, 2, []int{8}, block, []int{4}, []int{2}, OrderC, Int))
	refused(mpierr.Arg)(F90Real(34, Undefined))
	refused(mpierr.Arg)(F90Complex(Undefined, Undefined))
	refused(mpierr.Arg)(F90Integer(39))
	refused(mpierr.Arg)(MatchSize(ClassReal, 3))
}

func TestNestingHasALimit(t *testing.T) {
	typ := LongInt
	for range MaxDepth {
		typ = committed(Struct([]int{1, 1}, []int{0, typ.Extent()}, []*Type{typ, Short}))
	}
	if _, err := Dup(typ); !errors.Is(err, mpierr.Type) {
		t.Errorf("one more level: %v", err)
	}
	file := make([]byte, 8+2*MaxDepth)
	if end := must(External32.Pack(Scratch(1, must(Unmarshal(typ.Marshal(nil)))), file, 0)); end != len(file) {
		t.Errorf("the deepest type takes %d bytes, want %d", end, len(file))
	}
}

func TestMarkersSetBounds(t *testing.T) {
	for _, c := range []struct {
		types      []*Type
		disps      []int
		lb, extent int
	}{
		{[]*Type{LB, Int, UB}, []int{-3, 0, 6}, -3, 9},
		{[]*Type{LB, Int, LB}, []int{2, 0, 1}, 1, 4},
		{[]*Type{UB, Int, UB}, []int{2, 0, 1}, 0, 2},
		{[]*Type{UB, UB, UB}, []int{5, 5, 5}, 5, 0},
	} {
		typ := must(Dup(must(Struct([]int{1, 1, 1}, c.disps, c.types))))
		if typ.LowerBound() != c.lb || typ.Extent() != c.extent {
			t.Errorf("%v at %v: bound %d and extent %d, want %d and %d", c.types, c.disps, typ.LowerBound(), typ.Extent(), c.lb, c.extent)
		}
	}
}

func TestElementIsTheOnePredefinedType(t *testing.T) {
	two := func(a, b *Type, count int) *Type { return must(Struct([]int{1, count}, []int{0, 64}, []*Type{a, b})) }
	for i, c := range [][2]*Type{
		{must(Vector(2, 1, 2, DoubleInt)), DoubleInt}, {two(Int, must(Dup(Int)), 2), Int}, {two(Int, Float, 0), Int},
		{two(Int, UB, 1), Int}, {must(Contiguous(0, Long)), Long}, {two(Int, TwoInt, 1), nil}, {two(two(Int, Float, 1), Int, 1), nil},
	} {
		if got := c[0].Element(); got != c[1] {
			t.Errorf("case %d is made of %v, want %v", i, got, c[1])
		}
	}
}

func TestAdjacentBlocksAreContiguous(t *testing.T) {
	for i, typ := range []*Type{
		must(Vector(4, 3, 3, Int)), must(Indexed([]int{1, 0, 3}, []int{0, 9, 1}, Double)), TwoInt,
		must(Struct([]int{2, 1}, []int{0, 8}, []*Type{Int, Double})), must(Subarray([]int{3, 4}, []int{3, 4}, []int{0, 0}, OrderC, Char)),
	} {
		if !typ.Dense() {
			t.Errorf("case %d is not dense", i)
		}
	}
	values := []int32{1, 2, 3, 4}
	b := Of(values)
	b.Count, b.Type = 1, committed(Subarray([]int{2, 2}, []int{1, 2}, []int{1, 0}, OrderC, Int32))
	if row, ok := b.Contiguous(); !ok || len(row) != 8 || unsafe.Pointer(&row[0]) != unsafe.Pointer(&values[2]) {
		t.Errorf("the second row is %v, %t", row, ok)
	}
}

func allocated(f func()) int {
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	f()
	runtime.ReadMemStats(&after)
	return int(after.TotalAlloc - before.TotalAlloc)
}

func TestHugeTypesStaySmall(t *testing.T) {
	var grid, doubled *Type
	memory := allocated(func() {
		grid = must(Hvector(1e5, 1, 1e7, must(Vector(1e5, 1, 2, Double))))
		doubled = ShortInt
		for range 40 {
			doubled = must(Struct([]int{1, 1, 1}, []int{0, doubled.Extent(), doubled.Extent() + 4}, []*Type{doubled, Char, doubled}))
		}
		must(External32.Twin(must(Unmarshal(doubled.Marshal(nil)))))
	})
	if memory > 1<<20 {
		t.Errorf("building took %d bytes", memory)
	}
	offset, disp := (77777*100000+55555)*8+3, 77777*10000000+55555*16+3
	if grid.Displacement(offset) != disp {
		t.Errorf("byte %d lies at %d, want %d", offset, grid.Displacement(offset), disp)
	}
	if _, extent := doubled.TrueExtent(); doubled.Displacement(doubled.Size()-1) != extent-1 {
		t.Errorf("the last byte lies at %d, want %d", doubled.Displacement(doubled.Size()-1), extent-1)
	}
}

func TestManyBlocksTakeLinearMemory(t *testing.T) {
	const n = 100000
	lengths, disps, types := make([]int, n), make([]int, n), make([]*Type, n)
	for i := range n {
		lengths[i], disps[i], types[i] = 1+i%3, 64*i+i%5, []*Type{Int, ShortInt}[i%2]
	}
	var typ *Type
	if memory := allocated(func() { typ = must(Struct(lengths, disps, types)) }); memory > 600*n {
		t.Errorf("building took %d bytes a block", memory/n)
	}
	if got, want := typ.Displacement(typ.Size()-4), disps[n-1]+4; got != want {
		t.Errorf("the last int lies at %d, want %d", got, want)
	}
}

func TestMovingAllocatesNothing(t *testing.T) {
	typ := committed(Hvector(500, 2, 100, must(Indexed([]int{1, 2}, []int{0, 2}, ShortInt))))
	src, dst, packed := Scratch(2, typ), Scratch(2, typ), make([]byte, 1001)
	walked := 0
	allocations := testing.AllocsPerRun(5, func() {
		src.Pack(packed, 77)
		dst.Unpack(packed, 77)
		Copy(dst, src)
		for _, length := range typ.Pieces(77, 1001) {
			walked += length
		}
		must(Native.Pack(OfBytes(packed[:8]), packed, 8))
	})
	if allocations != 0 || walked != 6*1001 {
		t.Errorf("%v allocations, %d bytes walked", allocations, walked)
	}
}

func TestAbsoluteAddresses(t *testing.T) {
	const farAway = 0x7f00_0000_0000
	typ := committed(Hindexed([]int{1, 1}, []int{farAway + 8, farAway}, Int32))
	if err := (Buffer{Count: 1, Type: typ}).Check(); err != nil {
		t.Errorf("addresses from MPI_BOTTOM: %v", err)
	}
	if err := (Buffer{Count: 1, Type: committed(Vector(2, 1, 2, Int))}).Check(); !errors.Is(err, mpierr.Buffer) {
		t.Errorf("displacements from NULL: %v", err)
	}
	scratch, got := Scratch(1, typ), make([]int32, 2)
	Copy(scratch, Of([]int32{5, 6}))
	runtime.GC()
	Copy(Of(got), scratch)
	if !slices.Equal(got, []int32{5, 6}) {
		t.Errorf("through scratch: %v", got)
	}
}

func TestStridedCopiesOfEveryLength(t *testing.T) {
	for length := 1; length <= 40; length++ {
		for _, gap := range []int{3, length} {
			for count := 1; count < 40; count++ {
				stride := length + gap
				spread, packed := noise(count*stride+1, 1), noise(count*length+1, 2)
				wantPacked, wantSpread := slices.Clone(packed), noise(len(spread), 3)
				back := slices.Clone(wantSpread)
				for i := range count {
					copy(wantPacked[i*length:], spread[i*stride:][:length])
					copy(wantSpread[i*stride:], spread[i*stride:][:length])
				}
				copyStrided(unsafe.Pointer(&packed[0]), unsafe.Pointer(&spread[0]), length, stride, length, count)
				copyStrided(unsafe.Pointer(&back[0]), unsafe.Pointer(&packed[0]), stride, length, length, count)
				if !bytes.Equal(packed, wantPacked) || !bytes.Equal(back, wantSpread) {
					t.Fatalf("%d pieces of %d bytes, %d apart, differ", count, length, stride)
				}
			}
		}
	}
}

func BenchmarkStrided(b *testing.B) {
	for name, typ := range map[string]*Type{
		"double": committed(Vector(1<<16, 1, 2, Double)), "int": committed(Vector(1<<17, 1, 2, Int)),
		"struct": committed(Contiguous(1<<16, ShortInt)), "contiguous": committed(Contiguous(1<<16, Double)),
	} {
		buffer, packed := Scratch(1, typ), make([]byte, typ.Size())
		for direction, move := range map[string]func([]byte, int){"pack": buffer.Pack, "unpack": buffer.Unpack} {
			b.Run(name+"/"+direction, func(b *testing.B) {
				b.SetBytes(int64(len(packed)))
				for b.Loop() {
					move(packed, 0)
				}
			})
		}
	}
}
