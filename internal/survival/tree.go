package survival

import "slices"

// A tree is the binomial tree of a communicator's members, without the dead. A member hangs from its nearest
// living ancestor or, if it has none, from the root. That is the lowest living member.
type tree struct {
	size int
	dead func(member int) bool
}

// parent returns the member itself for the root.
func (t tree) parent(member int) int {
	for ancestor := member; ancestor > 0; {
		ancestor &= ancestor - 1
		if !t.dead(ancestor) {
			return ancestor
		}
	}
	root := 0
	for root < member && t.dead(root) {
		root++
	}
	return root
}

func (t tree) children(member int) []int {
	children := t.appendBelow(nil, member)
	if member != 0 && t.parent(member) == member {
		orphans := t.appendBelow(nil, 0)
		children = append(children, slices.DeleteFunc(orphans, func(orphan int) bool { return orphan == member })...)
	}
	return children
}

// appendBelow appends the living descendants that have only dead ones between the member and them.
func (t tree) appendBelow(list []int, member int) []int {
	for step := 1; member&step == 0 && member+step < t.size; step *= 2 {
		if child := member + step; t.dead(child) {
			list = t.appendBelow(list, child)
		} else {
			list = append(list, child)
		}
	}
	return list
}
