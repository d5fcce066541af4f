package mpi

import "mpigo/internal/datatype"

// typeNotes are what a user has attached to a datatype. They live in the process, because
// predefined types are shared by all processes of a simulated job.
type typeNotes struct {
	name       string
	attributes Attributes
}

func (p *Process) notesOn(t *datatype.Type) *typeNotes {
	if p.typeNotes[t] == nil {
		p.typeNotes[t] = &typeNotes{name: p.TypeName(t)}
	}
	return p.typeNotes[t]
}

// TypeName returns what SetTypeName was last given. A named type starts with its C name.
func (p *Process) TypeName(t *datatype.Type) string {
	if notes := p.typeNotes[t]; notes != nil {
		return notes.name
	}
	switch {
	case t == datatype.FloatComplex: // the standard makes MPI_C_FLOAT_COMPLEX the synonym
		return "MPI_C_COMPLEX"
	case t == datatype.LongLong: // and so MPI_LONG_LONG
		return "MPI_LONG_LONG_INT"
	case t.Named():
		return t.String()
	}
	return ""
}

// SetTypeName names a datatype in this process.
func (p *Process) SetTypeName(t *datatype.Type, name string) { p.notesOn(t).name = name }

// TypeAttributes returns the values cached on a datatype.
func (p *Process) TypeAttributes(t *datatype.Type) *Attributes { return &p.notesOn(t).attributes }

// CopyTypeAttributes gives a new duplicate of t the attributes that their keys choose to copy.
func (p *Process) CopyTypeAttributes(t, duplicate *datatype.Type) error {
	notes := p.typeNotes[t]
	if notes == nil {
		return nil
	}
	err := notes.attributes.CopyTo(t, p.TypeAttributes(duplicate))
	if err != nil {
		p.TypeAttributes(duplicate).discard(duplicate)
		delete(p.typeNotes, duplicate)
	}
	return err
}

// ForgetType deletes the attributes and the name of a datatype that is being freed.
func (p *Process) ForgetType(t *datatype.Type) error {
	if notes := p.typeNotes[t]; notes != nil {
		if err := notes.attributes.Clear(t); err != nil {
			return err
		}
		delete(p.typeNotes, t)
	}
	return nil
}
