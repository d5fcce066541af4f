package mpit

import (
	"math"
	"strconv"
	"strings"

	"mpigo/internal/coll"
	"mpigo/internal/mpi"
	"mpigo/internal/mpierr"
	"mpigo/internal/tool"
	"mpigo/runtime/info"
)

// A Scope says how a control variable may be written.
type Scope int

// The scopes in use, numbered as in the standard ABI.
const (
	Constant   Scope = 1
	ReadOnly   Scope = 2
	Local      Scope = 3
	GroupEqual Scope = 5
	AllEqual   Scope = 7
)

// TextLength is the room for the value of a variable that is a string, with its NUL.
const TextLength = 4096

// A Control is a setting as a control variable.
type Control struct {
	Description
	Type  Type
	Enum  *Enum // nil unless the setting is a choice
	Scope Scope

	setting *tool.Setting
}

// controls describes the settings once and for all, as the standard demands. If the process has
// already joined its job, those that are read at the start can never be written, and say so.
func controls(joined bool) (all []*Control) {
	for _, s := range tool.Declared() {
		c := &Control{Description: Description{Name: s.Variable(), Help: s.Help, Verbosity: s.Verbosity, topic: s.Topic()}, setting: s}
		switch {
		case s.Kind == tool.Choice:
			c.Enum = &Enum{c.Name, s.Choices}
		case s.Kind == tool.Text:
			c.Type = Chars
		case s.Kind == tool.Bytes || s.Max > math.MaxInt32:
			c.Type = Unsigned
		}
		switch {
		case coll.IsHint(c.hint()):
			c.Scope, c.OfComm = GroupEqual, true
			c.Help += " Set it alike in all ranks of the communicator. With no communicator, it is the default for all."
		case s.Scope == tool.Constant:
			c.Scope = Constant
		case s.Scope == tool.Local:
			c.Scope = Local
		case s.Scope == tool.AllEqual:
			c.Scope, c.Help = AllEqual, c.Help+" Set it alike in all ranks."
		case joined:
			c.Scope, c.Help = ReadOnly, c.Help+beforeInit
		default:
			c.Scope, c.Help = AllEqual, c.Help+beforeInit
		}
		all = append(all, c)
	}
	return all
}

const beforeInit = " It can be set only before MPI is initialised, alike in all ranks."

func (c *Control) hint() string { return strings.ToLower(c.Name) }

// A ControlHandle is a control variable and, if it is not nil, the communicator that it is bound to.
type ControlHandle struct {
	*Control
	Comm *mpi.Comm
}

// Read returns the value in force.
func (t *Interface) Read(h *ControlHandle) tool.Value {
	if h.Comm != nil {
		if text, forced := h.Comm.Info().Get(h.hint()); forced {
			number, _ := h.setting.Parse(text)
			return tool.Value{Text: text, Number: number}
		}
	}
	return t.process.Settings().Value(h.setting)
}

// Write sets a variable to v.Text if it is a string, and else to v.Number.
func (t *Interface) Write(h *ControlHandle, v tool.Value) error {
	s := h.setting
	switch {
	case s.Scope == tool.Constant:
		return mpierr.ToolSetNever.New("%s can be set only in the environment", h.Name)
	case s.Scope == tool.AtStart && t.joined():
		return mpierr.ToolSetNever.New("%s can be set only before MPI is initialised", h.Name)
	case s.Kind == tool.Choice && uint(v.Number) >= uint(len(s.Choices)):
		return mpierr.ToolInvalid.New("%s has the values 0 to %d, not %d", h.Name, len(s.Choices)-1, v.Number)
	case s.Kind == tool.Choice:
		v.Text = s.Choices[v.Number]
	case s.Kind == tool.Text && len(v.Text) >= TextLength:
		return mpierr.ToolInvalid.New("%s holds at most %d bytes", h.Name, TextLength-1)
	case s.Kind == tool.Boolean:
		t.process.Settings().SetTruth(s, v.Number, source)
		return nil
	case s.Kind != tool.Text:
		v.Text = strconv.Itoa(v.Number)
	}
	if h.Comm != nil {
		h.Comm.SetInfo(info.Of(h.hint(), v.Text))
	} else if err := t.process.Settings().Set(s, v.Text, source); err != nil {
		return mpierr.ToolInvalid.New("%v", err)
	}
	return nil
}

const source = "MPI_T_cvar_write"
