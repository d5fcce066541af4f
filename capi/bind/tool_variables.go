package bind

import (
	"math"
	"slices"

	"mpigo/capi/abi"
	"mpigo/internal/mpierr"
	"mpigo/internal/tool"
	"mpigo/pmpi/mpit"
)

func (l *Library) bindControl(c *mpit.Control, object word) (handle, count int) {
	count = 1
	if c.Type == mpit.Chars {
		count = mpit.TextLength
	}
	return l.newToolObject(&mpit.ControlHandle{Control: c, Comm: l.boundComm(&c.Description, object)}), count
}

func (l *Library) readControl(h *mpit.ControlHandle, buffer word) {
	v := l.tools.Read(h)
	switch h.Type {
	case mpit.Chars:
		storeString(buffer, mpit.TextLength, v.Text)
	case mpit.Int:
		store(buffer, 4, word(min(v.Number, math.MaxInt32)))
	default:
		store(buffer, 8, word(v.Number))
	}
}

func (l *Library) writeControl(h *mpit.ControlHandle, buffer word) error {
	var v tool.Value
	switch h.Type {
	case mpit.Chars:
		v.Text = loadString(buffer)
	case mpit.Int:
		v.Number = int(*at[int32](buffer))
	default:
		v.Number = int(min(*at[uint64](buffer), math.MaxInt))
	}
	return l.tools.Write(h, v)
}

func variableIndex(name string, class mpit.Class) (int, error) {
	index, err := mpit.Index(mpit.Variables, name)
	if err == nil && mpit.Variables[index].Class != class {
		err = mpierr.ToolInvalidName.New("%s is of another class", name)
	}
	return index, err
}

func (l *Library) variableSession(handle int) *mpit.Session {
	s := findToolObject[mpit.Session](l, handle)
	if s == nil {
		refuse(mpierr.ToolInvalidSession, "%#x is not a live session of performance variables", handle)
	}
	return s
}

func (l *Library) freeVariableSession(handle int) int {
	for _, h := range l.variableSession(handle).Handles {
		freeToolObject[mpit.VariableHandle](l, int(l.tools.handles[h]))
	}
	return freeToolObject[mpit.Session](l, handle)
}

func (l *Library) bindVariable(s *mpit.Session, v *mpit.Variable, object word) (handle, count int) {
	h := orRefuse(l.tools.Add(s, v, l.boundComm(&v.Description, object)))
	return l.newToolObject(h), h.Len()
}

func (l *Library) variable(session, handle int) *mpit.VariableHandle {
	s, h := l.variableSession(session), toolObjectAt[mpit.VariableHandle](l, handle)
	if !slices.Contains(s.Handles, h) {
		refuse(mpierr.ToolInvalidHandle, "the handle of %s belongs to another session", h.Name)
	}
	return h
}

// onVariables changes one handle or, for MPI_T_PVAR_ALL_HANDLES, those of the session that allow it.
func (l *Library) onVariables(session, handle int, change func(*mpit.VariableHandle) error) error {
	if findToolObject[mpit.VariableHandle](l, handle) != nil || word(handle) != l.sentinel(abi.AllHandles) {
		return change(l.variable(session, handle))
	}
	for _, h := range l.variableSession(session).Handles {
		change(h) // only levels refuse, and the standard has them passed over
	}
	return nil
}
