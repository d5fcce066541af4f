package engine

import "slices"

// A queue is first in, first out, and keeps its memory.
type queue[T any] struct {
	items []T
	head  int
}

func (q *queue[T]) empty() bool { return len(q.items) == 0 }
func (q *queue[T]) first() *T   { return &q.items[q.head] }

func (q *queue[T]) push(item T) {
	if len(q.items) == cap(q.items) && q.head > len(q.items)/2 {
		q.items, q.head = slices.Delete(q.items, 0, q.head), 0
	}
	q.items = append(q.items, item)
}

func (q *queue[T]) pop() T {
	var zero T
	item := q.items[q.head]
	q.items[q.head] = zero
	q.head++
	q.rewind()
	return item
}

func (q *queue[T]) rewind() {
	if q.head == len(q.items) {
		q.items, q.head = q.items[:0], 0
	}
}

func (q *queue[T]) removeFunc(remove func(T) bool) {
	q.items = q.items[:q.head+len(slices.DeleteFunc(q.items[q.head:], remove))]
	q.rewind()
}
