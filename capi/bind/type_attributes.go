package bind

import "mpigo/internal/datatype"

func (l *Library) dupType(t *datatype.Type) (*datatype.Type, error) {
	duplicate, err := datatype.Dup(t)
	if err == nil {
		err = l.process.CopyTypeAttributes(t, duplicate)
	}
	if err != nil {
		return nil, err
	}
	return duplicate, nil
}

// freeType deletes the attributes with the last handle; MPI_Type_get_contents hands out more.
func (l *Library) freeType(t *datatype.Type, handle word) error {
	if err := checkDerived(t); err != nil || !l.datatypes.last(handle) {
		return err
	}
	if err := l.process.ForgetType(t); err != nil {
		return err
	}
	if l.datatypes.last(handle) { // a callback may have taken another
		l.spareTypes.Keep(t)
	}
	return nil
}
