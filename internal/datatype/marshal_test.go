package datatype

import (
	"errors"
	"fmt"
	"testing"

	"mpigo/internal/mpierr"
)

// survive says what is wrong unless data is refused, or gives a type whose walks keep within its bounds.
func survive(data []byte) (problem string) {
	t, err := Unmarshal(data)
	if err != nil {
		if !errors.Is(err, mpierr.Type) {
			return fmt.Sprintf("%x is refused with %v", data, mpierr.ClassOf(err))
		}
		return ""
	}
	low, high := t.Span(1)
	n := min(t.Size(), 500)
	for _, offset := range []int{0, t.Size() / 2 &^ 511, t.Size() - n} {
		length, seen := min(n, t.Size()-offset), 0
		for disp, size := range t.Pieces(offset, length) {
			seen += size
			if disp < low || disp+size > high {
				return fmt.Sprintf("%x has %d bytes at %d, outside %d to %d", data, size, disp, low, high)
			}
		}
		if elements, _ := t.Elements(offset); seen != length || t.ElementBytes(elements) > offset {
			return fmt.Sprintf("%x has %d bytes from %d on, want %d", data, seen, offset, length)
		}
	}
	return ""
}

func FuzzUnmarshal(f *testing.F) {
	vector := must(Vector(3, 2, -5, DoubleInt))
	for _, t := range []*Type{
		Int, vector, ValueIndex(Double, Uint64), must(F90Real(10, Undefined)), must(F90Integer(5)),
		must(Hvector(1<<30, 1<<20, 1<<31, Double)), must(Resized(vector, -1<<61, 1<<62)),
		must(Struct([]int{1, 2, 1}, []int{0, 8, 400}, []*Type{LB, vector, UB})),
		must(Indexed([]int{1, 0, 3}, []int{9, 4, 0}, vector)), must(HindexedBlock(2, []int{0, 64, 8}, Short)),
		must(Subarray([]int{4, 5}, []int{2, 3}, []int{1, 1}, OrderC, Float)),
		must(Darray(4, 1, []int{9, 7}, []Distribution{DistributeCyclic, DistributeBlock}, []int{2, DefaultBlock}, []int{2, 2}, OrderFortran, Int)),
	} {
		data := t.Marshal(nil)
		f.Add(data)
		f.Add(data[:len(data)-1])
	}
	f.Add([]byte{})
	f.Fuzz(func(t *testing.T, data []byte) {
		if problem := survive(data); problem != "" {
			t.Fatal(problem)
		}
	})
}

func TestPredefinedTypesTravelAsThemselves(t *testing.T) {
	for _, typ := range append(AllPredefined(), LB, UB, ValueIndex(LongDouble, Int8), ValueIndex(Integer16, Uint64)) {
		if got := Numbered(typ.Number()); got != typ {
			t.Errorf("number %d is %v, want %v", typ.Number(), got, typ)
		}
		if got := must(Unmarshal(typ.Marshal(nil))); got != typ {
			t.Errorf("%v came back as %v", typ, got)
		}
	}
	for _, number := range []int{-1, 0, namedLimit - 1, namedLimit, namedLimit + 1, 1 << 40} {
		if got := Numbered(number); got != nil {
			t.Errorf("number %d is %v", number, got)
		}
	}
}
