package rma

import (
	"slices"
	"strconv"
	"strings"

	"mpigo/runtime/info"
)

const noncontiguousHint = "alloc_shared_noncontig"

// A usageHint is one of the standard's hints on how a window will be used. Each is kept and
// reported; operations are ordered and atomic whatever it says.
type usageHint struct {
	key, preset string
	valid       func(string) bool
}

var usageHints = []usageHint{
	{"no_locks", "false", isTruth},
	{"accumulate_ordering", "rar,raw,war,waw", isOrdering},
	{"accumulate_ops", "same_op_no_op", func(v string) bool { return v == "same_op" || v == "same_op_no_op" }},
	{"mpi_accumulate_granularity", "0", func(v string) bool { _, err := strconv.ParseUint(v, 10, 63); return err == nil }},
	{"same_size", "false", isTruth},
	{"same_disp_unit", "false", isTruth},
}

func isTruth(v string) bool { return v == "true" || v == "false" }

func isOrdering(v string) bool {
	return v == "none" || !slices.ContainsFunc(strings.Split(v, ","), func(order string) bool {
		return !slices.Contains([]string{"rar", "raw", "war", "waw"}, strings.TrimSpace(order))
	})
}

func (w *Win) initHints(given *info.Info) {
	w.hints = info.New()
	for _, p := range usageHints {
		w.hints.Set(p.key, p.preset)
	}
	if w.allocates() {
		w.hints.Set(noncontiguousHint, strconv.FormatBool(!w.memory.contiguous))
		w.hints.Set(alignmentHint, strconv.Itoa(alignmentOf(given)))
	}
	w.SetInfo(given)
}

// SetInfo changes the hints that are in hints. It ignores keys that it does not know, values
// that make no sense, and hints on the layout of memory.
func (w *Win) SetInfo(hints *info.Info) {
	for _, p := range usageHints {
		if value, _ := hints.Get(p.key); p.valid(strings.TrimSpace(value)) {
			w.hints.Set(p.key, strings.TrimSpace(value))
		}
	}
	w.comm.SetInfo(hints)
}

// Info returns the hints in use.
func (w *Win) Info() *info.Info {
	used, ofComm := w.hints.Dup(), w.comm.Info()
	for _, key := range []string{"mpi_memory_alloc_kinds", "mpi_assert_memory_alloc_kinds"} {
		if value, ok := ofComm.Get(key); ok {
			used.Set(key, value)
		}
	}
	return used
}
