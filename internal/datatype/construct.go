package datatype

import (
	"slices"

	"mpigo/internal/mpierr"
)

func derive(combiner Combiner, old *Type, lists ...[]int) (*Type, error) {
	return construct(combiner, []*Type{old}, lists...)
}

// construct keeps none of the slices.
func construct(combiner Combiner, olds []*Type, lists ...[]int) (*Type, error) {
	t := new(Type)
	t.combiner, t.types = combiner, append(t.onlyOldType[:0], olds...)
	t.setNumbers(lists...)
	return t.buildFromRecipe()
}

func (t *Type) setNumbers(lists ...[]int) {
	length := 0
	for _, list := range lists {
		length += len(list)
	}
	t.numbers = t.fewNumbers[:0]
	if length > len(t.fewNumbers) {
		t.numbers = make([]int, 0, length)
	}
	for _, list := range lists {
		t.numbers = append(t.numbers, list...)
	}
}

// Dup returns a derived type equal to old, and committed if old is.
func Dup(old *Type) (*Type, error) {
	t, err := derive(CombinerDup, old)
	if err == nil {
		t.usable = old.usable
	}
	return t, err
}

// Contiguous returns the type of count items of old.
func Contiguous(count int, old *Type) (*Type, error) {
	return derive(CombinerContiguous, old, []int{count})
}

// Vector returns the type of count blocks of length items, which start stride items apart.
func Vector(count, length, stride int, old *Type) (*Type, error) {
	return derive(CombinerVector, old, []int{count, length, stride})
}

// Hvector is Vector with a stride in bytes.
func Hvector(count, length, stride int, old *Type) (*Type, error) {
	return derive(CombinerHvector, old, []int{count, length, stride})
}

// Indexed returns the type of blocks of lengths[i] items, each displaced by disps[i] items.
func Indexed(lengths, disps []int, old *Type) (*Type, error) {
	return blocks(CombinerIndexed, lengths, disps, old)
}

// Hindexed is Indexed with displacements in bytes.
func Hindexed(lengths, disps []int, old *Type) (*Type, error) {
	return blocks(CombinerHindexed, lengths, disps, old)
}

// IndexedBlock is Indexed with one length for all blocks.
func IndexedBlock(length int, disps []int, old *Type) (*Type, error) {
	return derive(CombinerIndexedBlock, old, []int{len(disps), length}, disps)
}

// HindexedBlock is IndexedBlock with displacements in bytes.
func HindexedBlock(length int, disps []int, old *Type) (*Type, error) {
	return derive(CombinerHindexedBlock, old, []int{len(disps), length}, disps)
}

// Struct is Hindexed with a type for each block.
func Struct(lengths, disps []int, types []*Type) (*Type, error) {
	if len(types) != len(disps) {
		return nil, mpierr.Arg.New("there are %d datatypes for %d displacements", len(types), len(disps))
	}
	if err := checkBlocks(lengths, disps); err != nil {
		return nil, err
	}
	return construct(CombinerStruct, types, []int{len(disps)}, lengths, disps)
}

// Resized returns old with a new lower bound and extent.
func Resized(old *Type, lb, extent int) (*Type, error) {
	return derive(CombinerResized, old, []int{lb, extent})
}

func blocks(combiner Combiner, lengths, disps []int, old *Type) (*Type, error) {
	if err := checkBlocks(lengths, disps); err != nil {
		return nil, err
	}
	return derive(combiner, old, []int{len(disps)}, lengths, disps)
}

func checkBlocks(lengths, disps []int) error {
	if len(lengths) != len(disps) {
		return mpierr.Arg.New("there are %d block lengths for %d displacements", len(lengths), len(disps))
	}
	return nil
}

// assemble places the recipe's type map.
func (r *recipe) assemble(a *assembly) error {
	n := r.numbers
	switch r.combiner {
	case CombinerDup:
		a.place(&r.types[0].shape, 0, 1)
	case CombinerResized:
		a.place(&r.types[0].shape, 0, 1)
		a.resize(n[0], n[1])
	case CombinerContiguous:
		return a.vector(n[0], 1, r.types[0].extent, r.types[0])
	case CombinerVector:
		return a.vector(n[0], n[1], a.mul(n[2], r.types[0].extent), r.types[0])
	case CombinerHvector:
		return a.vector(n[0], n[1], n[2], r.types[0])
	case CombinerIndexedBlock, CombinerHindexedBlock:
		return r.assembleBlocks(a, n[1:2], n[2:])
	case CombinerSubarray:
		return a.subarray(n, r.types[0])
	case CombinerDarray:
		return a.darray(n, r.types[0])
	default:
		return r.assembleBlocks(a, n[1:1+n[0]], n[1+n[0]:])
	}
	return nil
}

func (a *assembly) vector(count, length, stride int, old *Type) error {
	switch {
	case count < 0:
		return mpierr.Count.New("count %d is negative", count)
	case length < 0:
		return mpierr.Arg.New("block length %d is negative", length)
	}
	a.placeBlocks(&old.shape, length, 0, count, stride)
	return nil
}

// placeBlocks appends count blocks of length items of t, which start stride bytes apart.
func (a *assembly) placeBlocks(t *shape, length, disp, count, stride int) {
	switch {
	case length == 1:
		a.placeApart(t, disp, count, stride)
	case count == 1:
		a.place(t, disp, length)
	default:
		var block shape
		a.makeBlock(&block, t, length)
		a.placeApart(&block, disp, count, stride)
	}
}

// makeBlock gives a zero shape that of count items of t, and leaves the assembly as it is.
func (a *assembly) makeBlock(block, t *shape, count int) {
	if count == 0 || !t.dense || t.lbMarked || t.ubMarked {
		inner := assembly{checked: a.checked}
		inner.place(t, 0, count)
		inner.store(block)
		a.checked = inner.checked
		return
	}
	size := a.mul(count, t.size)
	block.size, block.extent, block.ub, block.trueUB = size, size, size, size
	block.last, block.align = size-t.size+t.last, t.align
	block.layout.count, block.layout.length = 1, size
}

// assembleBlocks takes one length or type to stand for all.
func (r *recipe) assembleBlocks(a *assembly, lengths, disps []int) error {
	if i := slices.IndexFunc(lengths, func(length int) bool { return length < 0 }); i >= 0 {
		return mpierr.Arg.New("the length of block %d is negative (%d)", i, lengths[i])
	}
	if len(disps) > len(a.few) {
		a.many = make([]loop, 0, len(disps))
	}
	for i, disp := range disps {
		old := r.types[min(i, len(r.types)-1)]
		if r.combiner == CombinerIndexed || r.combiner == CombinerIndexedBlock {
			disp = a.mul(disp, old.extent)
		}
		a.place(&old.shape, disp, lengths[min(i, len(lengths)-1)])
	}
	return nil
}
