package datatype

import (
	"bytes"
	"math/rand/v2"
	"slices"
	"testing"
	"unsafe"

	"pgregory.net/rapid"
)

func checkShape(t *rapid.T, typ *Type, m typeMap) {
	t.Helper()
	lb, extent := m.bounds()
	low, high := m.trueBounds()
	trueLB, trueExtent := typ.TrueExtent()
	want := [5]int{len(m.bytes()), lb, extent, low, high - low}
	if got := [5]int{typ.Size(), typ.LowerBound(), typ.Extent(), trueLB, trueExtent}; got != want {
		t.Fatalf("size, bound, extent, true bound and true extent are %v, want %v", got, want)
	}
	if got, want := walked(typ, 0, 2*typ.Size()), m.times(2).bytes(); !slices.Equal(got, want) {
		t.Fatalf("the bytes of two items lie at %v, want %v", got, want)
	}
}

func walked(t *Type, offset, length int) (disps []int) {
	for run := range t.Runs(offset, length) {
		for i := range run.Count * run.Length {
			disps = append(disps, run.Disp+i/run.Length*run.Stride+i%run.Length)
		}
	}
	return disps
}

// drawCount keeps the items small, yet often many enough to be moved in batches.
func drawCount(t *rapid.T, s sample) int {
	return rapid.IntRange(1, max(2, min(700, 6000/max(s.Size(), 1)))).Draw(t, "count")
}

func drawRange(t *rapid.T, size int) (from, to int) {
	from = rapid.IntRange(0, size).Draw(t, "from")
	return from, size - rapid.IntRange(0, size-from).Draw(t, "short")
}

// memoryFor returns random memory with a margin around the items, and the index of displacement 0.
func memoryFor(s sample, count int, seed byte) (b Buffer, memory []byte, origin int) {
	low, high := s.maps[0].times(count).trueBounds()
	low, high = min(low, 0)-64, max(high, 0)+64
	memory = noise(high-low, seed)
	return Buffer{Base: unsafe.Pointer(&memory[-low]), Count: count, Type: s.Type}, memory, -low
}

func noise(n int, seed byte) []byte {
	data := make([]byte, n)
	must(rand.NewChaCha8([32]byte{seed}).Read(data))
	return data
}

func overlaps(disps []int) bool {
	return len(slices.Compact(slices.Sorted(slices.Values(disps)))) < len(disps)
}

func TestShapeAndTwinMatchTheTypeMap(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		s := drawSample(t)
		checkShape(t, s.Type, s.maps[0])
		checkShape(t, must(External32.Twin(s.Type)), s.maps[1])
	})
}

func TestWalksMatchTheTypeMap(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		s := drawSample(t)
		count := drawCount(t, s)
		all := s.maps[0].times(count)
		disps := all.bytes()
		from, to := drawRange(t, len(disps))
		if got := walked(s.Type, from, to-from); !slices.Equal(got, disps[from:to]) {
			t.Fatalf("the runs hold %v, want %v", got, disps[from:to])
		}
		var got []int
		for disp, length := range s.Pieces(from, to-from) {
			if len(got) > 0 && got[len(got)-1]+1 == disp {
				t.Fatalf("two pieces touch at %d", disp)
			}
			for i := range length {
				got = append(got, disp+i)
			}
		}
		if !slices.Equal(got, disps[from:to]) {
			t.Fatalf("the pieces hold %v, want %v", got, disps[from:to])
		}
		for offset := from; offset < to; offset++ {
			if got := s.Displacement(offset); got != disps[offset] {
				t.Fatalf("byte %d lies at %d, want %d", offset, got, disps[offset])
			}
		}
		wantLow, wantHigh := all.trueBounds()
		if low, high := s.Span(count); low != wantLow || high != wantHigh {
			t.Fatalf("the span is %d to %d, want %d to %d", low, high, wantLow, wantHigh)
		}
	})
}

func TestOrderMatchesTheTypeMap(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		s, count := drawSample(t), rapid.IntRange(1, 3).Draw(t, "count")
		all := s.maps[0].times(count)
		monotonic, ascending := true, true
		for i, e := range all.entries {
			before := all.entries[max(i-1, 0)]
			monotonic = monotonic && e.disp >= 0 && e.disp >= before.disp
			ascending = ascending && (i == 0 || e.disp >= before.disp+before.size)
		}
		if s.Monotonic(count) != monotonic || s.Ascending(count) != ascending {
			t.Fatalf("monotonic %t and ascending %t, want %t and %t", s.Monotonic(count), s.Ascending(count), monotonic, ascending)
		}
	})
}

func TestElementsMatchTheTypeMap(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		s, offset := drawSample(t), 0
		for i, e := range s.maps[0].times(2).entries {
			if got := s.ElementBytes(i); got != offset {
				t.Fatalf("%d elements take %d bytes, want %d", i, got, offset)
			}
			for _, part := range []int{0, e.size - 1} {
				if got, exact := s.Elements(offset + part); got != i || exact != (part == 0) {
					t.Fatalf("%d bytes hold %d elements (exactly: %t), want %d", offset+part, got, exact, i)
				}
			}
			if element := s.Element(); element != nil && element.Kind() != Pair && element != e.basic {
				t.Fatalf("the type claims to be all %v but holds %v", element, e.basic)
			}
			offset += e.size
		}
	})
}

func TestPackAndUnpackMatchTheTypeMap(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		s := drawSample(t)
		b, memory, origin := memoryFor(s, drawCount(t, s), 1)
		disps := s.maps[0].times(b.Count).bytes()
		from, to := drawRange(t, len(disps))
		disps = disps[from:to]

		packed := noise(len(disps)+32, 2)
		want := slices.Clone(packed)
		for i, disp := range disps {
			want[16+i] = memory[origin+disp]
		}
		b.Pack(packed[16:16+len(disps)], from)
		if !bytes.Equal(packed, want) {
			t.Fatalf("packed %x, want %x", packed, want)
		}
		if overlaps(disps) {
			return
		}
		packed, want = noise(len(disps), 3), slices.Clone(memory)
		for i, disp := range disps {
			want[origin+disp] = packed[i]
		}
		b.Unpack(packed, from)
		if !bytes.Equal(memory, want) {
			t.Fatalf("unpacked to %x, want %x", memory, want)
		}
	})
}

func TestCopyMatchesTheTypeMaps(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		from, to := drawSample(t), drawSample(t)
		src, source, srcOrigin := memoryFor(from, drawCount(t, from), 1)
		dst, target, dstOrigin := memoryFor(to, drawCount(t, to), 2)
		srcDisps, dstDisps := from.maps[0].times(src.Count).bytes(), to.maps[0].times(dst.Count).bytes()
		if overlaps(dstDisps) {
			return
		}
		want := slices.Clone(target)
		for i := range min(len(srcDisps), len(dstDisps)) {
			want[dstOrigin+dstDisps[i]] = source[srcOrigin+srcDisps[i]]
		}
		Copy(dst, src)
		if !bytes.Equal(target, want) {
			t.Fatalf("copied to %x, want %x", target, want)
		}
	})
}

func TestScratchHoldsItsItems(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		s := drawSample(t)
		count := drawCount(t, s)
		b := Scratch(count, s.Type)
		if uintptr(b.Base)%16 != 0 {
			t.Fatalf("the base %p is not aligned", b.Base)
		}
		low, high := s.maps[0].times(count).trueBounds()
		start := int(uintptr(b.scratch) - uintptr(b.Base))
		if start > min(low, 0) {
			t.Fatalf("the memory starts at %d, after the base or the data at %d", start, low)
		}
		// Under the race detector, this fails if the slice leaves its allocation.
		if memory := unsafe.Slice((*byte)(b.scratch), high-start); slices.Max(append(memory[:len(memory):len(memory)], 0)) != 0 {
			t.Fatal("the memory is not zeroed")
		}
	})
}

func TestMarshalledTypesComeBackEqual(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		s := drawSample(t)
		data := s.Marshal(nil)
		back := must(Unmarshal(data))
		checkShape(t, back, s.maps[0])
		if !back.Committed() || back.Element() != s.Element() || !bytes.Equal(back.Marshal(nil), data) {
			t.Fatalf("the copy is of %v and marshals as %x, want %v and %x", back.Element(), back.Marshal(nil), s.Element(), data)
		}
		for range 20 {
			damaged := slices.Clone(data)
			damaged[rapid.IntRange(0, len(data)-1).Draw(t, "at")] = rapid.Byte().Draw(t, "byte")
			if problem := survive(damaged); problem != "" {
				t.Fatal(problem)
			}
		}
	})
}

func TestStreamedExternal32MatchesTheTypeMap(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		s := drawSample(t)
		b, memory, origin := memoryFor(s, drawCount(t, s), 1)
		all := s.maps[0].times(b.Count)
		if overlaps(all.bytes()) {
			return
		}
		var want []byte
		for i, e := range all.entries {
			value, size := memory[origin+e.disp:][:e.size], s.maps[1].entries[i%len(s.maps[1].entries)].size
			if size < e.size {
				clear(value[size:])
				value[size-1] &= 0x7f
			}
			for part := range slices.Chunk(value[:size], e.align) {
				want = append(want, part...)
				slices.Reverse(want[len(want)-len(part):])
			}
		}
		c, room := must(External32.Converter(b)), 16<<rapid.IntRange(0, 10).Draw(t, "room")+rapid.IntRange(0, 15).Draw(t, "odd")
		var file []byte
		for len(file) < c.Size() {
			chunk := noise(room, 2)
			n := must(c.Encode(chunk, len(file)))
			fitting, _ := c.twin.Elements(min(len(file)+room, c.Size()))
			if end := len(file) + n; end != c.twin.ElementBytes(fitting) || n == 0 {
				t.Fatalf("encoding stopped at %d", end)
			}
			file = append(file, chunk[:n]...)
		}
		if !bytes.Equal(file, want) || c.NativeBytes(len(file)) != b.Size() {
			t.Fatalf("encoded %d bytes as %x, want %d as %x", c.NativeBytes(len(file)), file, b.Size(), want)
		}
		original := slices.Clone(memory)
		for _, disp := range all.bytes() {
			memory[origin+disp] ^= 0xff
		}
		for offset := 0; offset < len(file); {
			offset += must(c.Decode(file[offset:min(offset+room, len(file))], offset))
		}
		if !bytes.Equal(memory, original) {
			t.Fatalf("decoded to %x, want %x", memory, original)
		}
	})
}
