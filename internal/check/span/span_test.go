package span

import (
	"math/rand/v2"
	"slices"
	"testing"

	"mpigo/internal/datatype"
)

func TestTreeAgreesWithAList(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	some := func() Span {
		low := random.IntN(200)
		return Span{low, low + 1 + random.IntN(1<<random.IntN(7))}
	}
	var tree Tree[int]
	var nodes []*Node[int]
	for step := range 2000 {
		if len(nodes) > 0 && random.IntN(5) < 2 {
			i := random.IntN(len(nodes))
			tree.Remove(nodes[i])
			nodes = slices.Delete(nodes, i, i+1)
		} else {
			nodes = append(nodes, tree.Insert(some(), step))
		}
		asked, want := some(), []int(nil)
		for _, n := range nodes {
			if n.Overlaps(asked) {
				want = append(want, n.value)
			}
		}
		if got := slices.Sorted(tree.Overlapping(asked)); !slices.Equal(got, want) {
			t.Fatalf("step %d: %v overlaps %v; want %v", step, asked, got, want)
		}
	}
}

func (n *Node[T]) depth() int {
	if n == nil {
		return 0
	}
	return 1 + max(n.left.depth(), n.right.depth())
}

func TestTreeStaysShallow(t *testing.T) {
	for _, stride := range []int{0, 8} {
		var tree Tree[int]
		for i := range 1 << 14 {
			tree.Insert(Span{i * stride, i*stride + 8}, i)
		}
		if depth := tree.root.depth(); depth > 60 {
			t.Errorf("spans %d apart give a depth of %d", stride, depth)
		}
	}
}

func TestFootprintsAreExact(t *testing.T) {
	column, _ := datatype.Vector(3, 1, 4, datatype.Int)
	for shift, want := range map[int]bool{0: true, 3: true, 4: false, 12: false, 13: true, 32: true, 36: false} {
		a, b := Of(1000, 1, column), Of(1000+shift, 1, column)
		if _, found := a.Common(&b); found != want {
			t.Errorf("columns %d bytes apart: overlap is %v", shift, found)
		}
	}
}
