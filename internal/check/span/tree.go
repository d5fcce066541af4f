package span

import "iter"

// A Tree finds, among values that each have a span, those that overlap another span. It is a treap
// in the order of Low, in which each node knows the greatest High beneath it. Its zero value is empty.
type Tree[T any] struct {
	root     *Node[T]
	inserted uint64
}

// A Node is a value's place in a tree.
type Node[T any] struct {
	Span
	value       T
	priority    uint64 // unique, so it also orders nodes of one Low
	reach       int
	left, right *Node[T]
}

// Insert adds a value.
func (t *Tree[T]) Insert(s Span, value T) *Node[T] {
	t.inserted++
	n := &Node[T]{Span: s, value: value, priority: scramble(t.inserted), reach: s.High}
	before, after := t.root.split(n)
	t.root = join(join(before, n), after)
	return n
}

func scramble(x uint64) uint64 {
	x *= 0x9e3779b97f4a7c15
	return (x ^ x>>32) * 0x9e3779b97f4a7c15
}

// Remove takes out a node of this tree.
func (t *Tree[T]) Remove(n *Node[T]) { t.root = t.root.without(n) }

// Overlapping yields the values whose spans overlap s. The tree must not change meanwhile.
func (t *Tree[T]) Overlapping(s Span) iter.Seq[T] {
	return func(yield func(T) bool) { t.root.visit(s, yield) }
}

func (n *Node[T]) visit(s Span, yield func(T) bool) bool {
	switch {
	case n == nil || n.reach <= s.Low:
		return true
	case !n.left.visit(s, yield), n.Overlaps(s) && !yield(n.value):
		return false
	}
	return n.Low >= s.High || n.right.visit(s, yield)
}

func (n *Node[T]) precedes(other *Node[T]) bool {
	return n.Low < other.Low || n.Low == other.Low && n.priority < other.priority
}

func (n *Node[T]) measured() *Node[T] {
	n.reach = n.High
	for _, child := range [...]*Node[T]{n.left, n.right} {
		if child != nil {
			n.reach = max(n.reach, child.reach)
		}
	}
	return n
}

func (n *Node[T]) split(at *Node[T]) (before, after *Node[T]) {
	switch {
	case n == nil:
		return nil, nil
	case n.precedes(at):
		n.right, after = n.right.split(at)
		return n.measured(), after
	}
	before, n.left = n.left.split(at)
	return before, n.measured()
}

func join[T any](before, after *Node[T]) *Node[T] {
	switch {
	case before == nil:
		return after
	case after == nil:
		return before
	case heavier(before, after):
		before.right = join(before.right, after)
		return before.measured()
	}
	after.left = join(before, after.left)
	return after.measured()
}

// heavier must not follow the order of precedes, or nodes of one Low would form a list.
func heavier[T any](a, b *Node[T]) bool { return scramble(a.priority) > scramble(b.priority) }

func (n *Node[T]) without(gone *Node[T]) *Node[T] {
	switch {
	case n == gone:
		return join(n.left, n.right)
	case gone.precedes(n):
		n.left = n.left.without(gone)
	default:
		n.right = n.right.without(gone)
	}
	return n.measured()
}
