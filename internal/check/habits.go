package check

import (
	"slices"

	"mpigo/internal/check/finding"
	"mpigo/internal/datatype"
	"mpigo/internal/reduce"
)

// Habit reports that the call at hand does something that mpigo accepts and the standard does not.
func (c *Checker) Habit(format string, args ...any) {
	c.report(finding.Habit, say(format, args...), c.own(c.caller(), ""))
}

// Failed is called when the library has an error with which it ends the job.
func (c *Checker) Failed(err error) {
	c.report(finding.FailedCall, say("%v", err), c.own(c.caller(), "fails"))
	c.Settle()
}

// BreaksThreadLevel reports that the call at hand may not be made by its thread, or not beside another, which may be nil.
func (c *Checker) BreaksThreadLevel(rule string, other *Caller) {
	parts := []part{c.own(c.caller(), "is called all the same")}
	if other != nil {
		parts = append(parts, c.own(other, "is under way in another thread"))
	}
	c.report(finding.ThreadLevel, say("%s", rule), parts...)
}

// notLogical are the integers on which the standard defines no logical operation.
var notLogical = []*datatype.Type{
	datatype.FortranInteger, datatype.Integer1, datatype.Integer2, datatype.Integer4, datatype.Integer8, datatype.Integer16,
	datatype.Aint, datatype.Offset, datatype.Count,
}

// checkOperation finds the pairs of an operation and a type that the library has a kernel for, and the standard lacks.
func (c *Checker) checkOperation(op *reduce.Op, t *datatype.Type, caller *Caller) {
	if t == nil || !op.Predefined() || op.AccumulateOnly() {
		return
	}
	logical := op == reduce.LogicalAnd || op == reduce.LogicalOr || op == reduce.LogicalXor
	switch kind := t.Kind(); {
	case kind == datatype.Character,
		kind == datatype.Logical && !logical,
		logical && kind != datatype.Logical && kind != datatype.Signed && kind != datatype.Unsigned,
		logical && slices.Contains(notLogical, datatype.Numbered(t.Number())):
		c.report(finding.Habit, say("the standard does not define %v on %v", op, t), c.own(caller, ""))
	}
}
