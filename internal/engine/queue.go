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

// remove takes one item out, in a time that grows with its distance from the nearer end.
func (q *queue[T]) remove(is func(*T) bool) {
	for front, back := q.head, len(q.items)-1; front <= back; front, back = front+1, back-1 {
		if is(&q.items[back]) {
			q.items = slices.Delete(q.items, back, back+1)
			q.rewind()
			return
		}
		if is(&q.items[front]) {
			copy(q.items[q.head+1:], q.items[q.head:front])
			q.pop()
			return
		}
	}
}
