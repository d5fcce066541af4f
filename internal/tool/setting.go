// Package tool holds what users and tools can see and tune: settings, counters and events.
//
// Each is declared once, in a package-level variable beside its use. A declaration is
// immutable; the values belong to a process.
package tool

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
)

// Version is mpigo's version.
const Version = "0.1.0"

// Prefix starts the name of every setting's environment variable.
const Prefix = "MPIGO_"

// A Verbosity says who a variable is meant for, from 1 to 9.
type Verbosity int

// The standard's nine verbosity levels.
const (
	UserBasic Verbosity = iota + 1
	UserDetail
	UserAll
	TunerBasic
	TunerDetail
	TunerAll
	DeveloperBasic
	DeveloperDetail
	DeveloperAll
)

// A Scope says when, and with whom, a setting may be changed.
type Scope int

// The scopes in use.
const (
	AtStart  Scope = iota // read once, when the process joins its job
	Local                 // at any time, by one process alone
	AllEqual              // at any time, but to the same value in all processes concerned
	Constant              // read before any call could change it
)

// A Kind is the type of a setting's value.
type Kind int

// The kinds of setting.
const (
	Integer Kind = iota
	Bytes        // an integer that may end in K, M or G
	Boolean
	Choice // one of Choices, stored as its index
	Text
)

// A Setting declares one MPIGO_* variable.
type Setting struct {
	Name      string // without the prefix, in capitals
	Kind      Kind
	Default   string // as a user would write it
	Min, Max  int    // for Integer and Bytes; a Max of 0 means no upper limit
	Choices   []string
	Aliases   []string // other variables that are read when the setting's own is unset
	Verbosity Verbosity
	Scope     Scope
	Help      string

	index int
}

// declared grows only while packages initialise.
var declared []*Setting

// Declare adds a setting to the catalogue. Call it to initialise a package-level variable.
func Declare(s Setting) *Setting {
	s.index = len(declared)
	declared = append(declared, &s)
	return &s
}

// Declared returns the settings of all linked packages, by name.
func Declared() []*Setting {
	return slices.SortedFunc(slices.Values(declared), func(a, b *Setting) int { return strings.Compare(a.Name, b.Name) })
}

// Variable returns the name of the setting's environment variable.
func (s *Setting) Variable() string { return Prefix + s.Name }

// Parse checks text as a value of the setting and returns its number: the integer,
// 0 or 1, or the index of the choice.
func (s *Setting) Parse(text string) (int, error) {
	text = strings.TrimSpace(text)
	switch s.Kind {
	case Boolean:
		return parseBoolean(text)
	case Choice:
		if i := slices.Index(s.Choices, strings.ToLower(text)); i >= 0 {
			return i, nil
		}
		return 0, fmt.Errorf("no such choice%s; choose from %s", Suggest(text, s.Choices), strings.Join(s.Choices, ", "))
	case Text:
		return 0, nil
	}
	return s.parseNumber(text)
}

func parseBoolean(text string) (int, error) {
	switch strings.ToLower(text) {
	case "1", "true", "yes", "on", "enable":
		return 1, nil
	case "0", "false", "no", "off", "disable":
		return 0, nil
	}
	return 0, fmt.Errorf("not a truth value; use 1 or 0")
}

func (s *Setting) parseNumber(text string) (int, error) {
	unit, expected := 1, "a whole number"
	if s.Kind == Bytes {
		expected = "a size in bytes, such as 4096, 64K or 2M"
		text = strings.TrimSuffix(strings.TrimSuffix(strings.ToUpper(text), "B"), "I")
		if at := strings.IndexAny(text, "KMG"); at >= 0 && at == len(text)-1 {
			unit, text = 1<<(10*(1+strings.IndexByte("KMG", text[at]))), text[:at]
		}
	}
	n, err := strconv.Atoi(strings.TrimSpace(text))
	if err != nil || n > math.MaxInt/unit || n < math.MinInt/unit {
		return 0, fmt.Errorf("not %s", expected)
	}
	n *= unit
	switch {
	case n < s.Min:
		return 0, fmt.Errorf("too low; the least is %d", s.Min)
	case s.Max != 0 && n > s.Max:
		return 0, fmt.Errorf("too high; the most is %d", s.Max)
	}
	return n, nil
}
