package tool

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"

	"mpigo/internal/mpierr"
)

// Settings holds one process's value of every declared setting. It is safe for concurrent use:
// a Value never changes, and to set one replaces the pointer.
type Settings struct {
	values  []atomic.Pointer[Value]
	changes atomic.Uint64
	unknown []string
}

// A Value is what a setting holds, and where that came from.
type Value struct {
	Text   string
	Number int
	Source string // "default", the name of an environment variable, or who set it later
}

// Read takes the settings from an environment of NAME=value strings. A malformed value
// is named in the error and leaves its setting at the default; an empty one counts as unset.
func Read(environ []string) (*Settings, error) {
	env := make(map[string]string)
	for _, entry := range environ {
		name, value, _ := strings.Cut(entry, "=")
		env[name] = value
	}
	s := &Settings{values: make([]atomic.Pointer[Value], len(declared))}
	var errs []error
	for _, setting := range declared {
		if err := s.Set(setting, setting.Default, "default"); err != nil {
			panic(err)
		}
		errs = append(errs, s.readOne(setting, env))
		delete(env, setting.Variable())
	}
	for name := range env {
		if strings.HasPrefix(name, Prefix) {
			s.unknown = append(s.unknown, name)
		}
	}
	slices.Sort(s.unknown)
	return s, errors.Join(errs...)
}

func (s *Settings) readOne(setting *Setting, env map[string]string) error {
	if text := env[setting.Variable()]; text != "" {
		return s.Set(setting, text, setting.Variable())
	}
	for _, alias := range setting.Aliases {
		// Another MPI's variable may carry flags after a comma, or a value that only it knows.
		text, _, _ := strings.Cut(env[alias], ",")
		if text != "" && s.Set(setting, text, alias) == nil {
			break
		}
	}
	return nil
}

// Set changes a setting, recording source as the origin of the value.
func (s *Settings) Set(setting *Setting, text, source string) error {
	number, err := setting.Parse(text)
	if err != nil {
		return mpierr.Arg.New("%s=%s: %w", setting.Variable(), text, err)
	}
	s.store(setting, Value{text, number, source})
	return nil
}

// SetTruth changes a Boolean setting to an int of C's, which reads back as it was written.
func (s *Settings) SetTruth(setting *Setting, truth int, source string) {
	s.store(setting, Value{strconv.FormatBool(truth != 0), truth, source})
}

func (s *Settings) store(setting *Setting, v Value) {
	s.values[setting.index].Store(&v)
	s.changes.Add(1)
}

// Changes counts the values stored so far. Whoever reads it first and the values next can keep what follows from them until it grows.
func (s *Settings) Changes() uint64 { return s.changes.Load() }

// Value returns the present value of a setting.
func (s *Settings) Value(setting *Setting) Value { return *s.values[setting.index].Load() }

// Int returns an Integer or Bytes setting, or the index of a Choice.
func (s *Settings) Int(setting *Setting) int { return s.values[setting.index].Load().Number }

// Bool returns a Boolean setting.
func (s *Settings) Bool(setting *Setting) bool { return s.Int(setting) != 0 }

// Text returns a Text setting, or the name of a Choice.
func (s *Settings) Text(setting *Setting) string {
	if setting.Kind == Choice {
		return setting.Choices[s.Int(setting)]
	}
	return s.Value(setting).Text
}

// Warnings returns a line for each MPIGO_* variable in the environment that nothing reads.
func (s *Settings) Warnings() []string {
	var names, lines []string
	for _, setting := range Declared() {
		names = append(names, setting.Variable())
	}
	for _, name := range s.unknown {
		lines = append(lines, fmt.Sprintf("%s is not a setting and is ignored; the nearest is %s", name, Nearest(name, names)))
	}
	return lines
}
