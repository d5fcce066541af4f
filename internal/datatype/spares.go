package datatype

import "slices"

// Spares are types that a program has freed. Many programs make the same few in each step, and
// get the old ones back, which is safe while operations still use them, since a layout never changes.
type Spares struct {
	types [8]*Type
	next  int
}

// longestSpare bounds the numbers in the recipe of a spare, and so its memory.
const longestSpare = 64

// Keep takes a type that the program has no handle to any more. Not kept is one that the program could get back
// as the contents of another, or one that would keep others alive.
func (s *Spares) Keep(t *Type) {
	if len(t.numbers) <= longestSpare && !t.isPart.Load() && !slices.ContainsFunc(t.types, isDerived) {
		s.next = (s.next + 1) % len(s.types)
		s.types[s.next] = t
	}
}

func isDerived(t *Type) bool { return !t.Predefined() }

// Make returns the uncommitted type of a constructor's call, whose numbers come in any number of lists.
func (s *Spares) Make(combiner Combiner, olds []*Type, lists ...[]int) (*Type, error) {
	for age := range uint(len(s.types)) {
		slot := &s.types[(uint(s.next)-age)%uint(len(s.types))]
		if t := *slot; t != nil && t.combiner == combiner && slices.Equal(t.types, olds) && t.hasNumbers(lists) {
			*slot, t.usable, t.large = nil, false, false
			return t, nil
		}
	}
	return construct(combiner, olds, lists...)
}

func (r *recipe) hasNumbers(lists [][]int) bool {
	numbers := r.numbers
	for _, list := range lists {
		if len(list) > len(numbers) || !slices.Equal(numbers[:len(list)], list) {
			return false
		}
		numbers = numbers[len(list):]
	}
	return len(numbers) == 0
}
