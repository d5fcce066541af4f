package datatype

import (
	"flag"
	"os"
	"slices"
	"testing"

	"pgregory.net/rapid"
)

func TestMain(m *testing.M) {
	for name, value := range map[string]string{"rapid.seed": "1", "rapid.checks": "150", "rapid.nofailfile": "true"} {
		if err := flag.Set(name, value); err != nil {
			panic(err)
		}
	}
	os.Exit(m.Run())
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func committed(t *Type, err error) *Type {
	must(t, err).Commit()
	return t
}

// A typeMap is a datatype spelled out as the standard defines it.
type typeMap struct {
	entries  []entry
	lbs, ubs []int
}

type entry struct {
	basic             *Type
	disp, size, align int
}

func (m typeMap) trueBounds() (low, high int) {
	for i, e := range m.entries {
		if i == 0 {
			low, high = e.disp, e.disp
		}
		low, high = min(low, e.disp), max(high, e.disp+e.size)
	}
	return low, high
}

func (m typeMap) bounds() (lb, extent int) {
	if m.lbs != nil {
		return slices.Min(m.lbs), slices.Max(m.ubs) - slices.Min(m.lbs)
	}
	low, high := m.trueBounds()
	for _, e := range m.entries {
		for (high-low)%e.align != 0 {
			high++
		}
	}
	return low, high - low
}

func (m typeMap) extent() int {
	_, extent := m.bounds()
	return extent
}

func (m *typeMap) add(old typeMap, disp, count int) {
	extent := old.extent()
	for i := range count {
		shift := disp + i*extent
		for _, e := range old.entries {
			e.disp += shift
			m.entries = append(m.entries, e)
		}
		if old.lbs != nil {
			m.lbs, m.ubs = append(m.lbs, slices.Min(old.lbs)+shift), append(m.ubs, slices.Max(old.ubs)+shift)
		}
	}
}

func (m typeMap) times(count int) (all typeMap) {
	all.add(m, 0, count)
	return all
}

func (m typeMap) resized(lb, extent int) typeMap {
	return typeMap{m.entries, []int{lb}, []int{lb + extent}}
}

// bytes returns the displacement of each packed byte.
func (m typeMap) bytes() (disps []int) {
	for _, e := range m.entries {
		for i := range e.size {
			disps = append(disps, e.disp+i)
		}
	}
	return disps
}

// A sample is a type with its map in memory and its map in external32.
type sample struct {
	*Type
	maps [2]typeMap
}

var sampleBasics = []struct {
	t        *Type
	external int
}{{Char, 1}, {Short, 2}, {Int, 4}, {Double, 8}, {Long, 4}, {Wchar, 2}, {DoubleComplex, 16}, {Integer16, 16}}

func basicSample(t *Type, external int) sample {
	align := t.Size()
	if t.Kind() == Complex {
		align /= 2
	}
	return sample{t, [2]typeMap{{entries: []entry{{t, 0, t.Size(), align}}}, {entries: []entry{{t, 0, external, 1}}}}}
}

func drawPredefined(t *rapid.T) sample {
	i := rapid.IntRange(0, len(sampleBasics)+1).Draw(t, "predefined")
	if i < len(sampleBasics) {
		return basicSample(sampleBasics[i].t, sampleBasics[i].external)
	}
	s, value, index := sample{Type: ShortInt}, basicSample(Short, 2), basicSample(Int, 4)
	disps := [2]int{4, 2}
	if i == len(sampleBasics) {
		s.Type, value, disps = LongInt, basicSample(Long, 4), [2]int{8, 4}
	}
	for r := range s.maps {
		s.maps[r].add(value.maps[r], 0, 1)
		s.maps[r].add(index.maps[r], disps[r], 1)
	}
	return s
}

func derived(t *Type, old sample, fill func(m *typeMap, old typeMap)) sample {
	s := sample{Type: t}
	for r := range s.maps {
		fill(&s.maps[r], old.maps[r])
	}
	return s
}

// drawSample draws a nested type. Half are tame: their displacements tend to ascend, as in a file's view.
func drawSample(t *rapid.T) sample {
	d := drawer{t, rapid.Bool().Draw(t, "tame")}
	s := d.sample(rapid.IntRange(1, 4).Draw(t, "depth"))
	s.Commit()
	return s
}

type drawer struct {
	*rapid.T
	tame bool
}

func (d drawer) number(low, high int) int { return rapid.IntRange(low, high).Draw(d.T, "n") }

func (d drawer) length() int { return (d.number(0, 10) + 2) % 11 % 4 }

// gap returns a displacement, which in a tame type is at least reach.
func (d drawer) gap(reach, spread int) int {
	if d.tame {
		return reach + d.number(0, spread)
	}
	return d.number(-spread, spread)
}

func (d drawer) sample(depth int) sample {
	if depth == 0 {
		return drawPredefined(d.T)
	}
	old := d.sample(depth - 1)
	if len(old.maps[0].entries) > 200 {
		return old
	}
	switch d.number(0, 8) {
	case 0:
		return d.structure(old, depth)
	case 1:
		return d.vector(old)
	case 2, 3:
		return d.indexed(old)
	case 4:
		lb, extent := d.gap(0, 8), d.gap(old.Extent(), 24)
		return derived(must(Resized(old.Type, lb, extent)), old, func(m *typeMap, old typeMap) { *m = old.resized(lb, extent) })
	case 5:
		return d.subarray(old)
	case 6:
		return d.darray(old)
	case 7:
		count := d.number(0, 20)
		return derived(must(Contiguous(count, old.Type)), old, func(m *typeMap, old typeMap) { m.add(old, 0, count) })
	}
	return sample{must(Dup(old.Type)), old.maps}
}

func (d drawer) vector(old sample) sample {
	count, length, inBytes := (d.number(0, 9)+2)%10, d.length(), d.number(0, 1) == 1
	construct, stride := Vector, d.gap(length, 4)
	if inBytes {
		construct, stride = Hvector, d.gap(length*old.Extent(), 40)
	}
	return derived(must(construct(count, length, stride, old.Type)), old, func(m *typeMap, old typeMap) {
		for i := range count {
			m.add(old, i*stride*unitOf(old, inBytes), length)
		}
	})
}

func unitOf(old typeMap, inBytes bool) int {
	if inBytes {
		return 1
	}
	return old.extent()
}

func (d drawer) indexed(old sample) sample {
	inBytes, equal, length := d.number(0, 1) == 1, d.number(0, 1) == 1, d.length()
	var lengths, disps []int
	for i, end := (d.number(0, 12)+3)%13, 0; i > 0; i-- {
		if !equal {
			length = d.length()
		}
		disp, size := d.gap(end, 6), length
		if inBytes {
			disp, size = d.gap(end, 40), length*old.Extent()
		}
		lengths, disps, end = append(lengths, length), append(disps, disp), disp+size
	}
	var t *Type
	switch {
	case equal && inBytes:
		t = must(HindexedBlock(length, disps, old.Type))
	case equal:
		t = must(IndexedBlock(length, disps, old.Type))
	case inBytes:
		t = must(Hindexed(lengths, disps, old.Type))
	default:
		t = must(Indexed(lengths, disps, old.Type))
	}
	return derived(t, old, func(m *typeMap, old typeMap) {
		for i, disp := range disps {
			m.add(old, disp*unitOf(old, inBytes), lengths[i])
		}
	})
}

func (d drawer) structure(member sample, depth int) (s sample) {
	var lengths, disps []int
	var types []*Type
	for i, end := d.number(1, 4), 0; i > 0; i-- {
		length, disp := d.length(), d.gap(end, 24)
		lengths, disps, types, end = append(lengths, length), append(disps, disp), append(types, member.Type), disp+length*member.Extent()
		for r := range s.maps {
			s.maps[r].add(member.maps[r], disp, length)
		}
		if d.number(0, 3) < 3 {
			member = d.sample(d.number(0, depth-1))
		}
	}
	s.Type = must(Struct(lengths, disps, types))
	return s
}

func (d drawer) order() Order { return []Order{OrderC, OrderFortran}[d.number(0, 1)] }

// selection tests every index of an array in storage order.
func selection(t *Type, old sample, sizes []int, order Order, takes func(dimension, index int) bool) sample {
	total, dimensions := 1, []int{}
	for i, size := range sizes {
		total, dimensions = total*size, append(dimensions, i)
	}
	if order == OrderC {
		slices.Reverse(dimensions)
	}
	return derived(t, old, func(m *typeMap, old typeMap) {
		extent := old.extent()
		for position := range total {
			rest, taken := position, true
			for _, i := range dimensions {
				rest, taken = rest/sizes[i], taken && takes(i, rest%sizes[i])
			}
			if taken {
				m.add(old, position*extent, 1)
			}
		}
		*m = m.resized(0, total*extent)
	})
}

func (d drawer) subarray(old sample) sample {
	var sizes, subsizes, starts []int
	for range d.number(1, 3) {
		size := d.number(1, 4)
		subsize := size - d.number(0, size-1)
		sizes, subsizes, starts = append(sizes, size), append(subsizes, subsize), append(starts, d.number(0, size-subsize))
	}
	order := d.order()
	return selection(must(Subarray(sizes, subsizes, starts, order, old.Type)), old, sizes, order, func(i, index int) bool {
		return index >= starts[i] && index < starts[i]+subsizes[i]
	})
}

func (d drawer) darray(old sample) sample {
	var sizes, arguments, lengths, grid, place []int
	var distributions []Distribution
	processes, rank := 1, 0
	for range d.number(1, 2) {
		size, p, distribution := 12-d.number(1, 11), d.number(1, 3), DistributeCyclic-Distribution(d.number(0, 2))
		length := map[Distribution]int{DistributeNone: size, DistributeBlock: (size + p - 1) / p, DistributeCyclic: 1}[distribution]
		argument := DefaultBlock
		if more := d.number(-1, 3); more >= 0 && distribution != DistributeNone {
			length += more
			argument = length
		}
		r := d.number(0, p-1)
		sizes, arguments, lengths, grid, place = append(sizes, size), append(arguments, argument), append(lengths, length), append(grid, p), append(place, r)
		distributions, processes, rank = append(distributions, distribution), processes*p, rank*p+r
	}
	order := d.order()
	t := must(Darray(processes, rank, sizes, distributions, arguments, grid, order, old.Type))
	return selection(t, old, sizes, order, func(i, index int) bool { return index/lengths[i]%grid[i] == place[i] })
}
