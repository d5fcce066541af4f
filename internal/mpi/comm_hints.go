package mpi

import (
	"cmp"
	"strconv"

	"mpigo/runtime/info"
)

// assertions are the standard's boolean hints for communicators. They are kept and reported;
// matching is no faster for them.
var assertions = []string{
	"mpi_assert_no_any_tag", "mpi_assert_no_any_source", "mpi_assert_exact_length",
	"mpi_assert_allow_overtaking", "mpi_assert_strict_persistent_collective_ordering",
}

// SetInfo changes the hints that are in hints, and ignores keys that it does not know.
func (c *Comm) SetInfo(hints *info.Info) {
	if hints == nil {
		return
	}
	c.applyCollectiveHints(hints)
	if c.hints == nil {
		c.hints = info.New()
	}
	for _, key := range assertions {
		if value, ok := hints.Bool(key); ok {
			c.hints.Set(key, strconv.FormatBool(value))
		}
	}
	if kinds, ok := hints.Get(assertedMemoryKindsKey); ok && c.supportsMemoryKinds(kinds) {
		c.hints.Set(assertedMemoryKindsKey, kinds)
	}
}

// withHints ends a constructor that takes hints. c may be nil.
func (c *Comm) withHints(hints *info.Info) *Comm {
	if c != nil {
		c.SetInfo(hints)
	}
	return c
}

// Info returns the hints in use.
func (c *Comm) Info() *info.Info {
	used := c.hints.Dup()
	for _, key := range assertions {
		value, _ := used.Get(key)
		used.Set(key, cmp.Or(value, "false"))
	}
	used.Set(memoryKindsKey, c.MemoryKinds())
	if c.team != nil {
		for key, algorithm := range c.team.Hints {
			used.Set(key, algorithm)
		}
	}
	return used
}
