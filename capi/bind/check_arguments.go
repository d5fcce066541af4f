package bind

import (
	"slices"
	"strings"

	"mpigo/capi/host"
	"mpigo/capi/spec"
	"mpigo/internal/check"
	"mpigo/internal/datatype"
)

// roles say what the checker has to look at among a procedure's arguments. They follow from the API table.
type roles struct {
	anyThread bool // it may be called whatever the thread level
	receives  bool
	removed   bool
	handles   []handleRole
	arrays    []arrayRole
	buffers   []bufferRole
	request   int // the argument for a new request, or -1
}

// A handleRole is an argument by which an object is made, or may be freed.
type handleRole struct {
	argument int
	kind     handleKind
	freed    bool
}

// An arrayRole is an array whose length is another argument.
type arrayRole struct {
	argument, length int
	kind             *spec.Kind
	large            bool
}

// A bufferRole is a buffer that is followed by its count and its datatype.
type bufferRole struct {
	argument int
	use      check.Use
	large    bool
	unseen   bool // by the checker's hooks in the runtime
}

var kindsToFree = map[string]handleKind{
	"comm": commKind, "group": groupKind, "datatype": datatypeKind, "op": opKind, "info": infoKind, "win": winKind, "file": fileKind,
}

func readRoles() []roles {
	chapters, err := spec.Load()
	if err != nil {
		panic(err)
	}
	byName := map[string]roles{}
	for _, chapter := range chapters {
		for _, p := range chapter.Procedures {
			byName[p.Name] = rolesOf(p, chapter.Name == "io_access" || chapter.Name == "datatypes_pack")
		}
	}
	all := make([]roles, len(procedures))
	for number, p := range procedures {
		all[number] = byName[p.name]
	}
	return all
}

func rolesOf(p *spec.Procedure, unseen bool) roles {
	named := func(name string) int {
		return slices.IndexFunc(p.Params, func(p spec.Param) bool { return p.Name == name })
	}
	r := roles{
		anyThread: p.Name == "MPI_Query_thread" || p.Name == "MPI_Is_thread_main",
		receives:  named("source") >= 0 && named("comm") >= 0 && !strings.Contains(p.Name, "robe") || strings.HasPrefix(p.Name, "MPI_Start"),
		removed:   p.Has(spec.Removed), request: -1,
	}
	for i, param := range p.Params {
		kind, toFree := kindsToFree[param.Kind.Name]
		switch {
		case param.Array && named(param.Length) >= 0 && param.Direction != spec.Out && !param.Weights && param.Kind.Form != spec.Status:
			r.arrays = append(r.arrays, arrayRole{i, named(param.Length), param.Kind, p.Large})
		case param.Array:
		case toFree && param.Direction != spec.In && p.Name != "MPI_Comm_get_parent":
			r.handles = append(r.handles, handleRole{i, kind, param.Direction != spec.Out})
		case param.Kind.Name == "request" && param.Direction == spec.Out:
			r.request = i
		case param.Kind.Form == spec.Buffer && i+2 < len(p.Params) && p.Params[i+1].Kind.Name == "count" && p.Params[i+2].Kind.Name == "datatype" &&
			!p.Params[i+1].Array && (unseen || named("root") < 0 && named("op") < 0):
			r.buffers = append(r.buffers, bufferRole{i, useOf(param), p.Large, unseen})
		}
	}
	return r
}

func useOf(p spec.Param) check.Use {
	if p.Direction == spec.In {
		return check.Reads
	}
	return check.Writes
}

// An objectKey names an object that the program has to free.
type objectKey struct {
	kind   handleKind
	handle word
}

func (v *checkedCall) objectAt(a *host.Args, role handleRole) objectKey {
	if a[role.argument] == 0 {
		return objectKey{}
	}
	return objectKey{role.kind, load(a[role.argument], v.library.handleWidth(role.kind))}
}

func (l *Library) handleWidth(kind handleKind) int {
	return l.owners[kind].(handleChecker).handleWidth()
}

// A handleChecker is a table, as the search for leaks sees it.
type handleChecker interface {
	handleWidth() int
	// hasIssued reports whether a handle is valid, and not predefined.
	hasIssued(handle word) bool
}

func (t *table[T]) handleWidth() int           { return t.width }
func (t *table[T]) hasIssued(handle word) bool { return !t.isFixed(handle) && t.find(handle) != nil }

func (l *Library) mustBeFreed(key objectKey) bool {
	if key.kind == 0 || !l.owners[key.kind].(handleChecker).hasIssued(key.handle) {
		return false
	}
	return key.kind != datatypeKind || !l.datatypes.find(key.handle).Predefined()
}

// before checks the arguments, and returns the object that the call may free, if any.
func (v *checkedCall) before(a *host.Args) (freed objectKey) {
	l := v.library
	if v.roles.removed {
		l.check.Habit("the procedure has been removed from the standard")
	}
	for _, role := range v.roles.arrays {
		v.checkArray(a, role)
	}
	for _, role := range v.roles.buffers {
		b := v.bufferAt(a, role)
		if b.Type == nil && b.Count == 0 && a[role.argument] != l.inPlace {
			l.check.Habit("an empty buffer is given no valid datatype")
		} else if role.unseen && b.Check() == nil {
			l.check.Touches(b, role.use)
		}
	}
	for _, role := range v.roles.handles {
		if role.freed {
			freed = v.objectAt(a, role)
		}
	}
	if v.procedure.name == "MPI_Free_mem" {
		host.NoteFreeMem(a[0], v.origin)
	}
	return freed
}

func (v *checkedCall) checkArray(a *host.Args, role arrayRole) {
	l, width := v.library, 8
	if role.kind.Form == spec.Handle {
		width = l.datatypes.width
	} else if role.kind.CType(role.large) == "int" {
		width = 4
	}
	if length := int(int32(a[role.length])); length > 0 && a[role.argument] != 0 && role.kind.Form != spec.Literal {
		l.check.Spans(datatype.Buffer{Base: l.address(a[role.argument]), Count: length * width, Type: datatype.Byte})
	}
}

func (v *checkedCall) bufferAt(a *host.Args, role bufferRole) datatype.Buffer {
	l, count := v.library, int(a[role.argument+1])
	if !role.large {
		count = int(int32(count))
	}
	t := l.datatypes.find(a[role.argument+2])
	if t == nil {
		return datatype.Buffer{Count: count}
	}
	return buffer(l.address(a[role.argument]), count, t)
}

// after follows a call that has succeeded.
func (v *checkedCall) after(a *host.Args) {
	l := v.library
	for _, role := range v.roles.handles {
		if key := v.objectAt(a, role); !role.freed && l.mustBeFreed(key) {
			l.check.Made(key)
		}
	}
	for _, role := range v.roles.buffers {
		if b := v.bufferAt(a, role); role.unseen && v.roles.request >= 0 && b.Check() == nil {
			if r := l.requests.find(load(a[v.roles.request], l.requests.width)); r != nil && r.Checked() != nil {
				r.Checked().Uses(b, role.use)
			}
		}
	}
	if v.procedure.name == "MPI_Alloc_mem" {
		host.NoteAllocMem(load(a[2], 8), a[0], v.origin)
	}
}
